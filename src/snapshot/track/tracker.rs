//! Whom the current thread's reads are charged to.

use std::cell::{Cell, RefCell};
use std::mem::{self, ManuallyDrop};
use std::sync::Arc;

use super::{Reader, Subscriber};
use crate::snapshot::derived::{self, Dependency, DerivedRead};
use crate::snapshot::store::{Stamp, StateCell};
use crate::snapshot::sync::thread_local;

enum Tracker {
    Nobody,
    /// Inside `untracked`, which also silences snapshots' read observers.
    Muted,
    Reader(Subscriber, Reader),
    /// A derived value's calculation.
    Calculation,
}

/// Guards empty it again, so it needs no destructor.
struct Tracking {
    is_tracking: Cell<bool>,
    tracker: ManuallyDrop<RefCell<Tracker>>,
}

thread_local! {
    static TRACKING: Tracking = const {
        Tracking {
            is_tracking: Cell::new(false),
            tracker: ManuallyDrop::new(RefCell::new(Tracker::Nobody)),

        }
    };
}

#[inline]
fn swap_tracker(tracker: &mut Tracker) {
    TRACKING.with(|tracking| {
        tracking.is_tracking.set(matches!(
            tracker,
            Tracker::Reader(..) | Tracker::Calculation
        ));
        mem::swap(&mut *tracking.tracker.borrow_mut(), tracker);
    });
}

/// Charges reads to one reader, or to nobody, until it is dropped. The innermost one wins, and
/// they must be dropped in the reverse order of their making.
pub(crate) struct Observation {
    /// The tracker to go back to.
    outer: Tracker,
}

impl Observation {
    #[inline]
    fn start(mut tracker: Tracker) -> Self {
        swap_tracker(&mut tracker);
        Self { outer: tracker }
    }

    /// The guard form of [`untracked`].
    #[inline]
    pub(crate) fn untracked() -> Self {
        Self::start(Tracker::Muted)
    }

    #[inline]
    pub(super) fn of(subscriber: Subscriber, reader: Reader) -> Self {
        Self::start(Tracker::Reader(subscriber, reader))
    }

    /// Collects what is read, for a derived value's calculation.
    #[inline]
    pub(in crate::snapshot) fn of_calculation() -> Self {
        Self::start(Tracker::Calculation)
    }
}

impl Drop for Observation {
    #[inline]
    fn drop(&mut self) {
        swap_tracker(&mut self.outer);
        if let Tracker::Reader(subscriber, reader) = &self.outer {
            subscriber.end_run(*reader);
        }
    }
}

/// Runs `block` without subscribing anyone to what it reads. An observation that starts inside it
/// works as usual, and a transaction still checks the reads.
pub fn untracked<R>(block: impl FnOnce() -> R) -> R {
    let _muted = Observation::untracked();
    block()
}

#[inline]
pub(crate) fn is_tracking() -> bool {
    TRACKING.with(|tracking| tracking.is_tracking.get())
}

#[inline]
pub(crate) fn is_calculating() -> bool {
    TRACKING.with(|tracking| matches!(*tracking.tracker.borrow(), Tracker::Calculation))
}

pub(crate) fn is_muted() -> bool {
    TRACKING.with(|tracking| matches!(*tracking.tracker.borrow(), Tracker::Muted))
}

/// Charges a read of the version `stamp` of `cell` to whoever is reading.
#[inline]
pub(crate) fn cell_read(cell: &Arc<StateCell>, stamp: Stamp) {
    if is_tracking() {
        charge_cell(cell, stamp);
    }
}

fn charge_cell(cell: &Arc<StateCell>, stamp: Stamp) {
    let behind = TRACKING.with(|tracking| match &*tracking.tracker.borrow() {
        Tracker::Reader(subscriber, reader) => subscriber
            .track_cell(*reader, cell, stamp)
            .then(|| subscriber.clone()),
        _ => {
            derived::collect(Dependency::Cell(cell.clone(), stamp));
            None
        }
    });
    // This can call a waker, so the tracker is no longer borrowed.
    if let Some(subscriber) = behind {
        subscriber.remind(cell);
    }
}

/// Charges a read of a derived result to whoever is reading.
#[inline]
pub(crate) fn derived_read(read: DerivedRead) {
    let charged = TRACKING.with(|tracking| match &*tracking.tracker.borrow() {
        Tracker::Calculation => {
            derived::collect(Dependency::Derived(read));
            None
        }
        Tracker::Reader(subscriber, reader) => Some((subscriber.clone(), *reader, read)),
        Tracker::Nobody | Tracker::Muted => None,
    });
    if let Some((subscriber, reader, read)) = charged {
        subscriber.track_derived(reader, &read);
    }
}

pub(crate) fn dependency_read(dependency: Dependency) {
    match dependency {
        Dependency::Cell(cell, stamp) => cell_read(&cell, stamp),
        Dependency::Derived(read) => derived_read(read),
    }
}
