//! A source without a value.

use std::cell::OnceCell;
use std::iter;
use std::panic::Location;
use std::sync::Arc;

use super::{cell_read, is_tracking};
use crate::snapshot::policy::{Kind, NeverEqual, Rules};
use crate::snapshot::store::{Commit, StateCell};
use crate::snapshot::value::Value;
use crate::snapshot::view::{Current, Pin};

/// What a trigger stands for. Its name takes the place of a state's type.
pub(crate) struct Subject(Rules);

impl Subject {
    const ANY: Self = Self::named(|| "parameter or local");
    pub(crate) const CLOSURE: Self = Self::named(|| "closure parameter");
    pub(crate) const LATEST: Self = Self::named(|| "latest value");
    pub(crate) const LOCAL: Self = Self::named(|| "provided local");
    pub(crate) const LOCALS: Self = Self::named(|| "set of locals");
    pub(crate) const INVALIDATOR: Self = Self::named(|| "scope invalidator");
    pub(crate) const BOUNDARY: Self = Self::named(|| "error boundary");

    const fn named(type_name: fn() -> &'static str) -> Self {
        Self(Rules { type_name, ..Rules::new::<(), NeverEqual>(Kind::Trigger) })
    }

    #[cfg(feature = "inspect")]
    pub(crate) fn name(&self) -> &'static str {
        (self.0.type_name)()
    }
}

/// Invalidates its readers on demand, for something that lives on one thread and outside the
/// snapshots. It allocates nothing until it is tracked.
#[derive(Default)]
pub(crate) struct Trigger(OnceCell<Arc<StateCell>>);

impl Trigger {
    pub(crate) const fn new() -> Self {
        Self(OnceCell::new())
    }

    /// Subscribes whoever is reading.
    #[inline]
    #[track_caller]
    pub(crate) fn track(&self) {
        self.track_as(&Subject::ANY);
    }

    /// Like [`track`](Self::track). Only an inspector tells subjects apart.
    #[inline]
    #[track_caller]
    pub(crate) fn track_as(&self, subject: &'static Subject) {
        if is_tracking() {
            let rules = || {
                if cfg!(feature = "inspect") { &subject.0 } else { &Subject::ANY.0 }
            };
            let made_at = Location::caller();
            let cell = self.0.get_or_init(|| StateCell::new(Value::new(()), rules(), made_at));
            cell_read(cell, cell.latest_stamp());
        }
    }

    /// Invalidates the readers, whichever pin they look through.
    #[inline]
    #[track_caller]
    pub(crate) fn notify(&self) {
        // Whoever depends on the cell holds it.
        if let Some(cell) = self.0.get().filter(|cell| Arc::strong_count(cell) > 1) {
            fire(cell);
        }
    }
}

#[track_caller]
fn fire(cell: &Arc<StateCell>) {
    let (current, written_at) = (Current::get(), Location::caller());
    let mut commit = Commit::default();
    Pin::as_author(current.pin(), |author| {
        commit.begin().touch(cell, written_at, author);
    });
    commit.announce(iter::empty());
}
