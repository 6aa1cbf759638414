//! What changed between two versions of a list, found by skipping what they share.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;

use super::tree::{Tree, total_len};

/// One difference between two copies of a list: the elements at `old` gave way to those at `new`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    /// Indices in the older copy. Empty for an insertion.
    pub old: Range<usize>,
    /// Indices in the newer copy. Empty for a removal.
    pub new: Range<usize>,
}

/// Neighbouring subtrees of one height, and the index of their first element.
struct Run<'a, T> {
    trees: Vec<&'a Tree<T>>,
    start: usize,
}

impl<'a, T> Run<'a, T> {
    fn range(&self) -> Range<usize> {
        self.start..self.start + total_len(self.trees.iter().copied())
    }

    fn descend(&mut self) {
        self.trees = self.trees.iter().flat_map(|tree| tree.children()).collect();
    }

    fn addresses(&self) -> Vec<u64> {
        self.trees.iter().map(|tree| Arc::as_ptr(&tree.node).addr() as u64).collect()
    }

    fn ids(&self) -> Vec<u64> {
        let mut ids = Vec::with_capacity(self.range().len());
        self.trees.iter().for_each(|leaf| ids.extend(leaf.items().iter().map(|item| item.id)));
        ids
    }

    /// Returns a function that cuts out runs, to be given ascending ranges of subtrees.
    fn cutter(&self) -> impl FnMut(Range<usize>) -> Self {
        let (mut passed, mut start) = (0, self.start);
        move |range| {
            start += total_len(self.trees[passed..range.start].iter().copied());
            passed = range.start;
            Self { trees: self.trees[range].to_vec(), start }
        }
    }
}

pub(super) fn diff<T>(old: &Tree<T>, new: &Tree<T>) -> Vec<Splice> {
    let mut splices = Vec::new();
    if !Arc::ptr_eq(&old.node, &new.node) {
        let height = old.height().min(new.height());
        let run = |tree| {
            let mut run = Run { trees: vec![tree], start: 0 };
            (height..tree.height()).for_each(|_| run.descend());
            run
        };
        diff_runs(&run(old), &run(new), height, &mut splices);
    }
    splices
}

fn diff_runs<T>(old: &Run<'_, T>, new: &Run<'_, T>, height: usize, splices: &mut Vec<Splice>) {
    let (mut cut_old, mut cut_new) = (old.cutter(), new.cutter());
    for gap in gaps(&old.addresses(), &new.addresses()) {
        let (mut old, mut new) = (cut_old(gap.old), cut_new(gap.new));
        let whole = Splice { old: old.range(), new: new.range() };
        if whole.old.is_empty() != whole.new.is_empty() {
            splices.push(whole);
        } else if height == 0 {
            let shift = |range: Range<usize>, by| range.start + by..range.end + by;
            splices.extend(gaps(&old.ids(), &new.ids()).into_iter().map(|gap| Splice {
                old: shift(gap.old, old.start),
                new: shift(gap.new, new.start),
            }));
        } else {
            old.descend();
            new.descend();
            diff_runs(&old, &new, height - 1, splices);
        }
    }
}

/// The stretches between the keys that both sides have, which are in the same order on both.
fn gaps(old: &[u64], new: &[u64]) -> Vec<Splice> {
    let same = |(a, b): &(&u64, &u64)| a == b;
    let prefix = old.iter().zip(new).take_while(same).count();
    let (old_rest, new_rest) = (&old[prefix..], &new[prefix..]);
    let suffix = old_rest.iter().rev().zip(new_rest.iter().rev()).take_while(same).count();
    let rest = Splice { old: prefix..old.len() - suffix, new: prefix..new.len() - suffix };
    if rest.old.is_empty() && rest.new.is_empty() {
        return Vec::new();
    }
    // Ids grow with time, so this spots a plain insertion, removal or replacement without hashing.
    let (old_rest, new_rest) = (&old[rest.old.clone()], &new[rest.new.clone()]);
    if new_rest.is_empty() || old_rest.iter().max() < new_rest.iter().min() {
        return vec![rest];
    }

    let in_old: HashSet<_> = old_rest.iter().collect();
    let mut gaps = Vec::new();
    let (mut old_start, mut new_start) = (prefix, prefix);
    let common = rest.new.clone().filter(|&index| in_old.contains(&new[index]));
    for new_end in common.chain([rest.new.end]) {
        let old_end = (old_start..rest.old.end)
            .find(|&index| Some(&old[index]) == new.get(new_end))
            .unwrap_or(rest.old.end);
        if old_start < old_end || new_start < new_end {
            gaps.push(Splice { old: old_start..old_end, new: new_start..new_end });
        }
        (old_start, new_start) = (old_end + 1, new_end + 1);
    }
    gaps
}
