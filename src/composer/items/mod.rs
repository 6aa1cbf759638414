//! A keyed list whose work is in proportion to the rows that changed.

mod edit;
mod tree;

use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};
use std::rc::Rc;

use foldhash::HashMap;

use super::chains::Chains;
use super::context::Composer;
use super::core::Core;
use super::env::Env;
use super::erased::Erased;
use super::info::{Info, Site};
use super::layout::Remembered;
use super::scope::{Body, Flags, Marks, ScopeId};
use crate::slot_table::Cursor;
use crate::snapshot::{FrozenList, Splice, StateList};
use crate::sorting::sort_by_number;
pub(super) use edit::ListEdit;
use edit::{Plan, RowSplice};
use tree::Rows;
pub(super) use tree::rows_in;

static ITEMS: Info = Info::built_in("items");
static ITEM: Info = Info::built_in("item");

impl<A: 'static> Composer<A> {
    /// Runs `content` for each element of `list`, with the same result as a `for` loop over
    /// [`key`](Self::key). But the caller does not read the list, each row restarts on its own, and
    /// an edit of the list costs O(log n) for each row that it changes.
    ///
    /// If the closures capture anything, every row runs again when the caller does. An edit that
    /// involves a duplicate key costs O(n).
    ///
    /// ```
    /// # use reprise::prelude::*;
    /// # use reprise::testing::{RecordingTree, text};
    /// #[composable]
    /// fn guests(cx: &mut Composer<RecordingTree>, guests: &StateList<(u32, String)>) {
    ///     cx.items(guests, |(id, _)| *id, |cx, (_, name)| text(cx, name));
    /// }
    /// ```
    #[track_caller]
    pub fn items<T, K, KeyOf, F>(&mut self, list: &StateList<T>, key_of: KeyOf, content: F)
    where
        T: Clone + PartialEq + Send + Sync + 'static,
        K: Hash + Eq + 'static,
        KeyOf: Fn(&T) -> K + 'static,
        F: Fn(&mut Self, &T) + 'static,
    {
        let site = Location::caller();
        let id = self.core.declare(
            (site, &ITEMS),
            (key_of, content),
            |_, (key_of, content)| Items::<A, T, K, KeyOf, F> {
                site,
                list: list.clone(),
                key_of,
                content: Rc::new(content),
                shown: None,
                rows_env: None,
                key_counts: HashMap::default(),
                marker: PhantomData,
            },
            |_, items, (key_of, content)| {
                let may_differ = size_of::<KeyOf>() + size_of::<F>() > 0;
                if may_differ {
                    items.rows_env = None;
                    (items.key_of, items.content) = (key_of, Rc::new(content));
                }
                let other_list = items.list != *list;
                if other_list {
                    (items.shown, items.list) = (None, list.clone());
                }
                may_differ || other_list
            },
        );
        self.core.table[id].marks |= Marks::BRANCHING;
        self.core.call(id);
    }
}

struct Items<A, T, K, KeyOf, F> {
    site: Site,
    list: StateList<T>,
    key_of: KeyOf,
    content: Rc<F>,
    /// What the rows show, if that is certain.
    shown: Option<FrozenList<T>>,
    /// The environment that the rows have run in. `None` when all must run again.
    rows_env: Option<Rc<Env>>,
    /// How many rows there are for each hash of a key.
    key_counts: HashMap<u64, u32>,
    marker: PhantomData<fn(&mut A) -> K>,
}

/// A row gets its content from its list, which keeps it small enough to need no allocation.
struct Row<List, T, K> {
    key: K,
    element: T,
    list: PhantomData<fn() -> List>,
}

impl<A, T, K, KeyOf, F> Body for Row<Items<A, T, K, KeyOf, F>, T, K>
where
    Items<A, T, K, KeyOf, F>: Body,
    T: 'static,
    K: Hash + 'static,
    F: Fn(&mut Composer<A>, &T),
{
    fn run(&mut self, core: &mut Core) {
        let list = core.ancestry(core.scope()).skip(1).find(|&id| !core.table[id].is(Flags::CHUNK));
        let list = list.and_then(|id| core.table[id].body::<Items<A, T, K, KeyOf, F>>());
        let list = list.expect("a row runs after its list has");
        let (site, content, label) = (list.site, list.content.clone(), core.label(&self.key));
        Composer::of(core).under_key(site, label, |cx| content(cx, &self.element));
    }
}

impl<A, T, K, KeyOf, F> Body for Items<A, T, K, KeyOf, F>
where
    A: 'static,
    T: Clone + PartialEq + Send + Sync + 'static,
    K: Hash + Eq + 'static,
    KeyOf: Fn(&T) -> K + 'static,
    F: Fn(&mut Composer<A>, &T) + 'static,
{
    fn run(&mut self, core: &mut Core) {
        let (list, elements) = (core.scope(), self.list.read());
        let rerun_all = !self.rows_env.as_ref().is_some_and(|env| Rc::ptr_eq(env, &core.env));
        let shown = self.shown.take().filter(|_| !rerun_all);
        let mut rows = Rows { core, list, site: self.site };
        let mut draft = Draft::default();
        let changes = shown.map(|shown| elements.changes_since(&shown));
        let whole = !changes
            .is_some_and(|changes| self.draft_changes(&rows, &elements, &changes, &mut draft));
        if whole {
            draft = Draft::default();
            Self::draft(
                &rows,
                &[Splice { old: 0..usize::MAX, new: 0..elements.len() }],
                &mut draft,
            );
        }
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| {
            self.pair(&mut rows, &elements, &mut draft, rerun_all)
        })) {
            rows.discard_unplaced(&draft.plan.new);
            resume_unwind(payload);
        }
        self.count_keys(&draft);
        rows.carry_out(draft.plan, whole);
        self.rows_env = Some(core.env.clone());
        core.cursor = Cursor::at_start_of(&core.table, list);
        core.cursor.index = core.cursor.end;
        self.shown = Some(elements);
    }

    fn reset(&mut self) -> Option<Remembered> {
        self.rows_env = None;
        None
    }
}

/// A plan in the making.
#[derive(Default)]
struct Draft {
    plan: Plan,
    /// The elements that each splice of the plan brings.
    ranges: Vec<std::ops::Range<usize>>,
    /// For each old row, the hash of its key, until an element claims it.
    unclaimed: Vec<Option<u64>>,
    /// The hashes of the keys of the rows that were made.
    made: Vec<u64>,
}

impl<A, T, K, KeyOf, F> Items<A, T, K, KeyOf, F>
where
    Self: Body,
    T: Clone + PartialEq + 'static,
    K: Hash + Eq + 'static,
    KeyOf: Fn(&T) -> K,
    F: Fn(&mut Composer<A>, &T),
{
    /// Drafts a plan for `changes` alone, unless going through all rows is needed or as quick.
    fn draft_changes(
        &self,
        rows: &Rows<'_>,
        elements: &FrozenList<T>,
        changes: &[Splice],
        draft: &mut Draft,
    ) -> bool {
        let changed: usize = changes.iter().map(|splice| splice.old.len() + splice.new.len()).sum();
        if changed * 4 > elements.len() {
            return false;
        }
        Self::draft(rows, changes, draft);
        // Equal keys pair up in order, so a change to one of them concerns the others.
        let count = |hash: &u64| self.key_counts.get(hash).copied().unwrap_or(0);
        let mut leaving: smallvec::SmallVec<[u64; 8]> =
            draft.unclaimed.iter().flatten().copied().collect();
        sort_by_number(&mut leaving, |&hash| hash);
        let arriving = changes.iter().flat_map(|splice| elements.range(splice.new.clone()));
        let mut arriving =
            arriving.map(|element| rows.core.hasher.hash_one((self.key_of)(element)));
        leaving.iter().all(|hash| count(hash) == 1)
            && arriving.all(|hash| count(&hash) == 0 || leaving.binary_search(&hash).is_ok())
    }

    fn draft(rows: &Rows<'_>, changes: &[Splice], draft: &mut Draft) {
        let Draft { plan, ranges, unclaimed, .. } = draft;
        let (mut old_end, mut new_count) = (None, 0);
        for change in changes {
            if old_end.replace(change.old.end) != Some(change.old.start) {
                let before = change.old.start.checked_sub(1).and_then(|index| {
                    rows.collect(index, 1, &mut plan.old);
                    plan.old.pop()
                });
                let old = plan.old.len()..plan.old.len();
                plan.splices.push(RowSplice { after: before, old, new: new_count..new_count });
            }
            rows.collect(change.old.start, change.old.len(), &mut plan.old);
            new_count += change.new.len();
            ranges.push(change.new.clone());
            if let Some(splice) = plan.splices.last_mut() {
                (splice.old.end, splice.new.end) = (plan.old.len(), new_count);
            }
        }
        plan.new.reserve(new_count);
        let core = &*rows.core;
        unclaimed.extend(
            plan.old
                .iter()
                .map(|&row| Self::row(core, row).map(|row| core.hasher.hash_one(&row.key))),
        );
    }

    /// Finds or makes the row of each element that the draft brings.
    fn pair(
        &self,
        rows: &mut Rows<'_>,
        elements: &FrozenList<T>,
        draft: &mut Draft,
        rerun_all: bool,
    ) {
        let Draft { plan, ranges, unclaimed, made } = draft;
        let core = &mut *rows.core;
        let mut index = Chains::default();
        index.build(unclaimed.iter().map(|hash| hash.unwrap_or(0) as u32));
        for element in ranges.iter().flat_map(|range| elements.range(range.clone())) {
            let key = (self.key_of)(element);
            let hash = core.hasher.hash_one(&key);
            let is_match = |at: usize| {
                unclaimed[at] == Some(hash)
                    && Self::row(core, plan.old[at]).is_some_and(|row| row.key == key)
            };
            let Some(found) = index.claim(hash as u32, is_match) else {
                let row = Row::<Self, T, K> { key, element: element.clone(), list: PhantomData };
                plan.new.push(core.create_scope(&ITEM, Erased::new(row)));
                made.push(hash);
                continue;
            };
            unclaimed[found] = None;
            let id = plan.old[found];
            plan.new.push(id);
            if rerun_all || Self::row(core, id).is_some_and(|row| row.element != *element) {
                core.hand_env_to(id);
                core.table[id].flags |= Flags::STALE;
                if let Some(row) = core.table[id].body_mut::<Row<Self, T, K>>() {
                    row.element = element.clone();
                }
            }
        }
    }

    fn count_keys(&mut self, draft: &Draft) {
        for &hash in draft.unclaimed.iter().flatten() {
            if let Entry::Occupied(mut count) = self.key_counts.entry(hash) {
                *count.get_mut() -= 1;
                if *count.get() == 0 {
                    count.remove();
                }
            }
        }
        self.key_counts.reserve(draft.made.len());
        draft.made.iter().for_each(|&hash| *self.key_counts.entry(hash).or_default() += 1);
        if self.key_counts.len() < self.key_counts.capacity() / 8 {
            self.key_counts.shrink_to_fit();
        }
    }

    #[inline]
    fn row(core: &Core, id: ScopeId) -> Option<&Row<Self, T, K>> {
        core.table[id].body()
    }
}
