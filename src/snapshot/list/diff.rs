//! What changed between two versions of a list, found by skipping what they share.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;
use smallvec::SmallVec;

use super::tree::{Tree, total_len};

/// One difference between two copies of a list: the elements at `old` gave way to those at `new`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Splice {
    /// Indices in the older copy. Empty for an insertion.
    pub old: Range<usize>,
    /// Indices in the newer copy. Empty for a removal.
    pub new: Range<usize>,
}

/// An edit in one place involves at most this many subtrees or elements of one height, so that
/// finding it allocates nothing and hashes nothing.
const FEW: usize = 32;

type Few<T> = SmallVec<[T; FEW]>;

/// Neighbouring subtrees of one height, and the index of their first element.
struct Run<'a, 'tree, T> {
    trees: &'a [&'tree Tree<T>],
    start: usize,
}

impl<'tree, T> Run<'_, 'tree, T> {
    fn range(&self) -> Range<usize> {
        self.start..self.start + total_len(self.trees.iter().copied())
    }

    fn list_children(&self, children: &mut Few<&'tree Tree<T>>) {
        self.trees.iter().for_each(|tree| children.extend(tree.children()));
    }

    fn list_addresses(&self, keys: &mut Few<u64>) {
        keys.extend(self.trees.iter().map(|tree| Arc::as_ptr(&tree.node).addr() as u64));
    }

    fn list_ids(&self, keys: &mut Few<u64>) {
        self.trees.iter().for_each(|leaf| keys.extend(leaf.items().iter().map(|item| item.id)));
    }

    /// Returns a function that cuts out runs, to be given ascending ranges of subtrees.
    fn cutter(&self) -> impl FnMut(Range<usize>) -> Self {
        let (mut passed, mut start) = (0, self.start);
        move |range| {
            start += total_len(self.trees[passed..range.start].iter().copied());
            passed = range.start;
            Self { trees: &self.trees[range], start }
        }
    }
}

pub(super) fn diff<T>(old: &Tree<T>, new: &Tree<T>) -> Vec<Splice> {
    let mut splices = Vec::new();
    if !Arc::ptr_eq(&old.node, &new.node) {
        let heights = [old.height(), new.height()];
        diff_below(
            Run { trees: &[old], start: 0 },
            Run { trees: &[new], start: 0 },
            heights,
            &mut splices,
        );
    }
    splices
}

/// Compares two runs that share no subtree, by what is below them.
fn diff_below<T>(
    old: Run<'_, '_, T>,
    new: Run<'_, '_, T>,
    heights: [usize; 2],
    splices: &mut Vec<Splice>,
) {
    let (mut old_keys, mut new_keys) = (Few::new(), Few::new());
    let Some(height) = heights[0].max(heights[1]).checked_sub(1) else {
        old.list_ids(&mut old_keys);
        new.list_ids(&mut new_keys);
        let shift = |range: Range<usize>, by| range.start + by..range.end + by;
        return for_each_gap(&old_keys, &new_keys, &mut |gap| {
            splices.push(Splice { old: shift(gap.old, old.start), new: shift(gap.new, new.start) });
        });
    };
    // The lower side waits until the other is down to its height.
    let (mut old_trees, mut new_trees) = (Few::new(), Few::new());
    match heights[0] > height {
        true => old.list_children(&mut old_trees),
        false => old_trees.extend_from_slice(old.trees),
    }
    match heights[1] > height {
        true => new.list_children(&mut new_trees),
        false => new_trees.extend_from_slice(new.trees),
    }
    let (old, new) = (Run { trees: &old_trees, ..old }, Run { trees: &new_trees, ..new });
    old.list_addresses(&mut old_keys);
    new.list_addresses(&mut new_keys);
    let (mut cut_old, mut cut_new) = (old.cutter(), new.cutter());
    for_each_gap(&old_keys, &new_keys, &mut |gap| {
        let (old, new) = (cut_old(gap.old), cut_new(gap.new));
        let whole = Splice { old: old.range(), new: new.range() };
        if whole.old.is_empty() != whole.new.is_empty() {
            splices.push(whole);
        } else {
            diff_below(old, new, heights.map(|own| own.min(height)), splices);
        }
    });
}

/// Reports the stretches between the keys that both sides have, which are in the same order on both.
fn for_each_gap(old: &[u64], new: &[u64], report: &mut dyn FnMut(Splice)) {
    let same = |(a, b): &(&u64, &u64)| a == b;
    let prefix = old.iter().zip(new).take_while(same).count();
    let (old_rest, new_rest) = (&old[prefix..], &new[prefix..]);
    let suffix = old_rest.iter().rev().zip(new_rest.iter().rev()).take_while(same).count();
    let (old_end, new_end) = (old.len() - suffix, new.len() - suffix);
    let (old_rest, new_rest) = (&old[prefix..old_end], &new[prefix..new_end]);

    // Ids grow with time, so this spots a plain insertion or replacement without hashing.
    let is_all_new = old_rest.iter().max() < new_rest.iter().min();
    let is_many = !is_all_new && old_rest.len().min(new_rest.len()) > FEW;
    let hashed = is_many.then(|| old_rest.iter().collect::<HashSet<_>>());
    let (mut old_start, mut new_start) = (prefix, prefix);
    for (new_at, key) in (prefix..).zip(if is_all_new { &[] } else { new_rest }) {
        if hashed.as_ref().is_none_or(|in_old| in_old.contains(key))
            && let Some(passed) = old[old_start..old_end].iter().position(|old| old == key)
        {
            if passed > 0 || new_start < new_at {
                report(Splice { old: old_start..old_start + passed, new: new_start..new_at });
            }
            (old_start, new_start) = (old_start + passed + 1, new_at + 1);
        }
    }
    if old_start < old_end || new_start < new_end {
        report(Splice { old: old_start..old_end, new: new_start..new_end });
    }
}
