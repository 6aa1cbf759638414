//! Works out which rows a list's elements get. It runs user code, and changes no row's place.

use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::ops::Range;

use super::edit::{Few, Plan, RowSplice};
use super::tree::Rows;
use super::{ITEM, Items, Row};
use crate::composer::chains::Chains;
use crate::composer::context::Composer;
use crate::composer::core::Core;
use crate::composer::scope::{Body, Flags, ScopeId};
use crate::erased::Erased;
use crate::snapshot::{FrozenList, Splice};
use crate::sorting::sort_by_number;

/// In a pass that may pause, one run adds at most this many rows to the end of a list.
const ROWS_IN_A_STEP: usize = 64;
/// Up to this many old rows are looked through without an index.
const UNINDEXED: usize = 8;

/// A plan in the making.
#[derive(Default)]
pub(super) struct Draft {
    pub(super) plan: Plan,
    /// Whether the plan covers all rows.
    pub(super) is_whole: bool,
    /// The elements that each splice of the plan brings.
    ranges: Few<Range<usize>>,
    /// For each old row, the hash of its key, until an element claims it.
    pub(super) unclaimed: Few<Option<u64>>,
    /// The hashes of the keys of the rows that were made.
    pub(super) made: Few<u64>,
    /// The rows of the plan that have to run, in order.
    pub(super) stale: Few<ScopeId>,
}

impl<A, T, K, KeyOf, F> Items<A, T, K, KeyOf, F>
where
    Self: Body,
    T: Clone + PartialEq + 'static,
    K: Hash + Eq + 'static,
    KeyOf: Fn(&T) -> K,
    F: Fn(&mut Composer<A>, &T),
{
    /// Drafts the way from `shown`, or from any rows, to the first elements of `elements`, and says
    /// to how many.
    pub(super) fn draft(
        &self,
        rows: &Rows<'_>,
        elements: &FrozenList<T>,
        shown: Option<&FrozenList<T>>,
    ) -> (Draft, usize) {
        let len = elements.len();
        let changes = shown.map(|shown| (elements.changes_since(shown), shown.len()));
        let appended_to = match &changes {
            None => rows.is_empty().then_some(0),
            Some((changes, shown)) => match (&changes[..], self.undeclared) {
                ([], undeclared) => Some(shown - undeclared),
                ([only], 0) if only.old.start == *shown => Some(*shown),
                _ => None,
            },
        };
        if let Some(start) = appended_to {
            let end = if rows.core.pass.is_sliced { len.min(start + ROWS_IN_A_STEP) } else { len };
            let mut draft = Self::outline(rows, &[Splice { old: start..start, new: start..end }]);
            draft.is_whole = start == 0;
            return (draft, end);
        }
        let changes = changes.filter(|_| self.undeclared == 0);
        let partial = changes.and_then(|(changes, _)| self.draft_changes(rows, elements, &changes));
        let whole = || Draft {
            is_whole: true,
            ..Self::outline(rows, &[Splice { old: 0..usize::MAX, new: 0..len }])
        };
        (partial.unwrap_or_else(whole), len)
    }

    /// Drafts a plan for `changes` alone, unless going through all rows is needed or as quick.
    fn draft_changes(
        &self,
        rows: &Rows<'_>,
        elements: &FrozenList<T>,
        changes: &[Splice],
    ) -> Option<Draft> {
        let changed: usize = changes.iter().map(|splice| splice.old.len() + splice.new.len()).sum();
        if changed * 4 > elements.len() {
            return None;
        }
        let draft = Self::outline(rows, changes);
        // Equal keys pair up in order, so a change to one of them concerns the others.
        let mut leaving: Few<u64> = draft.unclaimed.iter().flatten().copied().collect();
        sort_by_number(&mut leaving, |&hash| hash);
        let arriving = changes.iter().flat_map(|splice| elements.range(splice.new.clone()));
        let mut arriving =
            arriving.map(|element| rows.core.hasher.hash_one((self.key_of)(element)));
        let are_unique = leaving.iter().all(|&hash| self.key_counts.get(hash) == 1)
            && arriving
                .all(|hash| leaving.binary_search(&hash).is_ok() || self.key_counts.get(hash) == 0);
        are_unique.then_some(draft)
    }

    /// A draft that lists the old rows of `changes`.
    fn outline(rows: &Rows<'_>, changes: &[Splice]) -> Draft {
        let mut draft = Draft::of(rows, changes);
        let hash = |row: &Row<Self, T, K>| rows.core.hasher.hash_one(&row.key);
        let old = draft.plan.old.iter();
        draft.unclaimed.extend(old.map(|&row| Self::row(rows.core, row).map(hash)));
        draft
    }

    /// Finds or makes the row of each element that the draft brings.
    pub(super) fn pair(
        &self,
        core: &mut Core,
        elements: &FrozenList<T>,
        draft: &mut Draft,
        rerun_all: bool,
    ) {
        let Draft { plan: Plan { old, new, .. }, ranges, unclaimed, made, stale, .. } = draft;
        let (old, unclaimed) = (&old[..], &mut unclaimed[..]);
        let mut index = Chains::default();
        if old.len() > UNINDEXED {
            index.build(unclaimed.iter().map(|hash| hash.unwrap_or(0) as u32));
        }
        for element in ranges.iter().flat_map(|range| elements.range(range.clone())) {
            let key = (self.key_of)(element);
            let hash = core.hasher.hash_one(&key);
            let is_match = |at: usize| {
                unclaimed[at] == Some(hash)
                    && Self::row(core, old[at]).is_some_and(|row| row.key == key)
            };
            let found = match index.is_empty() {
                true => (0..old.len()).find(|&at| is_match(at)),
                false => index.claim(hash as u32, is_match),
            };
            let Some(found) = found else {
                let row = Row::<Self, T, K> { key, element: element.clone(), list: PhantomData };
                let id = core.create_scope(&ITEM, Erased::new(row));
                new.push(id);
                stale.push(id);
                made.push(hash);
                continue;
            };
            unclaimed[found] = None;
            let id = old[found];
            new.push(id);
            if rerun_all || Self::row(core, id).is_some_and(|row| row.element != *element) {
                core.hand_env_to(id);
                core.table[id].flags |= Flags::STALE;
                if let Some(row) = core.table[id].body_mut::<Row<Self, T, K>>() {
                    row.element = element.clone();
                }
            }
            if core.table[id].is(Flags::STALE) {
                stale.push(id);
            }
        }
    }

    #[inline]
    fn row(core: &Core, id: ScopeId) -> Option<&Row<Self, T, K>> {
        core.table[id].body()
    }
}

impl Draft {
    fn of(rows: &Rows<'_>, changes: &[Splice]) -> Self {
        let mut draft = Self::default();
        let Self { plan, ranges, .. } = &mut draft;
        let (mut old_end, mut new_count) = (None, 0);
        for change in changes {
            let (start, first) = (change.old.start, plan.old.len());
            if old_end.replace(change.old.end) == Some(start) {
                rows.collect(start, change.old.len(), &mut plan.old);
            } else {
                let before = usize::from(start > 0);
                rows.collect(start - before, change.old.len() + before, &mut plan.old);
                let after = (start > 0).then(|| plan.old.remove(first));
                plan.splices.push(RowSplice {
                    after,
                    old: first..first,
                    new: new_count..new_count,
                });
            }
            new_count += change.new.len();
            ranges.push(change.new.clone());
            if let Some(splice) = plan.splices.last_mut() {
                (splice.old.end, splice.new.end) = (plan.old.len(), new_count);
            }
        }
        plan.new.reserve(new_count);
        draft
    }
}
