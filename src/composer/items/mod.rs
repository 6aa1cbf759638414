//! A keyed list whose work is in proportion to the rows that changed.

mod draft;
mod edit;
mod keys;
mod tree;

use std::hash::Hash;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};
use std::rc::Rc;

use super::context::Composer;
use super::core::Core;
use super::env::Env;
use super::info::{Info, Site};
use super::layout::Remembered;
use super::scope::{Body, Flags, Marks, Role, reader};
use crate::slot_table::Cursor;
use crate::snapshot::{FrozenList, StateList};
pub(super) use edit::ListEdit;
use keys::KeyCounts;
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
    /// involves a duplicate key costs O(n), and so does every edit while `key_of` reads state.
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
                undeclared: 0,
                key_counts: KeyCounts::default(),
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
    /// How many of its last elements have yet to get a row.
    undeclared: usize,
    /// The environment that the rows have run in. `None` when all must run again.
    rows_env: Option<Rc<Env>>,
    key_counts: KeyCounts,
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
        let list =
            core.ancestry(core.scope()).skip(1).find(|&id| core.table[id].role != Role::Chunk);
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
        // After a panic some rows may have been handed one environment, and the rest another.
        let rerun_all = !self.rows_env.take().is_some_and(|env| Rc::ptr_eq(&env, &core.env));
        let shown = self.shown.take().filter(|_| !rerun_all);
        let mut rows = Rows { core, list, site: self.site };
        let (mut draft, declared) = self.draft(&rows, &elements, shown.as_ref());
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| {
            self.pair(rows.core, &elements, &mut draft, rerun_all)
        })) {
            rows.abandon(&draft);
            resume_unwind(payload);
        }
        self.undeclared = elements.len() - declared;
        self.key_counts.update(&draft, elements.len());
        rows.carry_out(draft);
        if self.undeclared > 0 {
            core.table[list].flags |= Flags::DUE;
        }
        self.rows_env = Some(core.env.clone());
        core.cursor = Cursor::at_start_of(&core.table, list);
        core.cursor.index = core.cursor.end;
        // A key that has read state can change while its element does not.
        self.shown = (!core.subscriber.has_read_several(reader(list))).then_some(elements);
    }

    fn reset(&mut self) -> Option<Remembered> {
        self.rows_env = None;
        None
    }
}
