//! Pieces of content by key: a store for each that is shown, and records for each that is away.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use super::record::Records;
use super::store::{Calls, Provided, Report, STORE, Store};
use crate::{Composer, Lifecycle};

#[derive(Default)]
pub(super) struct Shelves(RefCell<BTreeMap<String, Shelf>>);

#[derive(Clone)]
enum Shelf {
    Shown(Rc<Showing>),
    Away(Records),
}

struct Showing {
    store: Rc<Store>,
    is_removed: Cell<bool>,
}

impl Shelves {
    pub(super) fn put_away(&self, key: &str, records: Records) {
        if !records.is_empty() {
            self.0.borrow_mut().insert(key.to_owned(), Shelf::Away(records));
        }
    }

    pub(super) fn keys(&self) -> Vec<String> {
        self.0.borrow().keys().cloned().collect()
    }

    pub(super) fn save(&self, key: &str, calls: Calls) -> Records {
        match self.get(key) {
            Some(Shelf::Away(records)) => records,
            Some(Shelf::Shown(shown)) if !shown.is_removed.get() => shown.store.save(calls),
            _ => Records::new(),
        }
    }

    pub(super) fn remove(&self, key: &str) {
        match self.get(key) {
            Some(Shelf::Shown(shown)) => shown.is_removed.set(true),
            _ => drop(self.0.borrow_mut().remove(key)),
        }
    }

    fn get(&self, key: &str) -> Option<Shelf> {
        self.0.borrow().get(key).cloned()
    }

    /// Runs `content` with the state of `key`. `shown_twice` words the error for a second place.
    #[track_caller]
    pub(super) fn show<A, R>(
        self: &Rc<Self>,
        cx: &mut Composer<A>,
        key: &str,
        report: Report,
        shown_twice: fn(&str) -> String,
        content: impl FnOnce(&mut Composer<A>) -> R,
    ) -> R {
        // The records are copied, from a former place that is about to leave if need be.
        let visit = cx.remember_lifecycle((self.clone(), key), |(shelves, _)| Visit {
            showing: Rc::new(Showing {
                store: Rc::new(Store::new(self.save(key, Calls::Present), report)),
                is_removed: Cell::new(false),
            }),
            shelves,
            key: key.into(),
            shown_twice,
        });
        let store = Some(Provided(visit.showing.store.clone()));
        cx.start_key_path(|cx| cx.provide(&STORE, store, content))
    }
}

/// One stay of a key's content in one place.
#[derive(Clone)]
struct Visit {
    shelves: Rc<Shelves>,
    key: Rc<str>,
    showing: Rc<Showing>,
    shown_twice: fn(&str) -> String,
}

impl Lifecycle for Visit {
    fn remembered(&self) {
        if let Some(Shelf::Shown(_)) = self.shelves.get(&self.key) {
            panic!("{}", (self.shown_twice)(&self.key));
        }
        let shelf = Shelf::Shown(self.showing.clone());
        self.shelves.0.borrow_mut().insert(self.key.to_string(), shelf);
    }

    fn forgotten(&self) {
        let shelf = self.shelves.get(&self.key);
        if matches!(shelf, Some(Shelf::Shown(shown)) if Rc::ptr_eq(&shown, &self.showing)) {
            self.shelves.0.borrow_mut().remove(&*self.key);
            if !self.showing.is_removed.get() {
                let records = self.showing.store.save(Calls::PresentOrLeaving);
                self.shelves.put_away(&self.key, records);
            }
        }
    }
}
