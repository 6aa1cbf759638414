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

const RULES: Rules = Rules {
    type_name: || "parameter or local",
    ..Rules::new::<(), NeverEqual>(Kind::Trigger)
};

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
        if is_tracking() {
            let made_at = Location::caller();
            let cell = self
                .0
                .get_or_init(|| StateCell::new(Value::new(()), &RULES, made_at));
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
