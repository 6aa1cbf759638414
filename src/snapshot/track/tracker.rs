//! Whom the current thread's reads are charged to.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::sync::Arc;

use super::{Reader, Subscriber};
use crate::snapshot::derived::{self, Dependency, DerivedRead};
use crate::snapshot::store::{Stamp, StateCell};
use crate::snapshot::sync::thread_local;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Nobody,
    /// Inside `untracked`, which also silences snapshots' read observers.
    Muted,
    Reader,
    /// A derived value's calculation.
    Calculation,
}

struct Tracking {
    mode: Cell<Mode>,
    /// The innermost running reader. Guards empty it again, so it needs no destructor.
    subscriber: ManuallyDrop<RefCell<Option<Subscriber>>>,
    reader: Cell<Reader>,
}

thread_local! {
    static TRACKING: Tracking = const {
        Tracking {
            mode: Cell::new(Mode::Nobody),
            subscriber: ManuallyDrop::new(RefCell::new(None)),
            reader: Cell::new(0),
        }
    };
}

#[inline]
fn mode() -> Mode {
    TRACKING.with(|tracking| tracking.mode.get())
}

/// Charges reads to one reader, or to nobody, until it is dropped. The innermost one wins, and
/// they must be dropped in the reverse order of their making.
pub(crate) struct Observation {
    /// What to go back to. The reader is kept only by an observation that replaces it.
    mode: Mode,
    reader: Option<(Option<Subscriber>, Reader)>,
}

impl Observation {
    #[inline]
    fn start(mode: Mode, reader: Option<(Subscriber, Reader)>) -> Self {
        TRACKING.with(|tracking| Self {
            mode: tracking.mode.replace(mode),
            reader: reader.map(|(subscriber, reader)| tracking.replace(Some(subscriber), reader)),
        })
    }

    /// The guard form of [`untracked`].
    #[inline]
    pub(crate) fn untracked() -> Self {
        Self::start(Mode::Muted, None)
    }

    #[inline]
    pub(super) fn of(subscriber: Subscriber, reader: Reader) -> Self {
        Self::start(Mode::Reader, Some((subscriber, reader)))
    }

    /// Collects what is read, for a derived value's calculation.
    #[inline]
    pub(in crate::snapshot) fn of_calculation() -> Self {
        Self::start(Mode::Calculation, None)
    }
}

impl Tracking {
    #[inline]
    fn replace(
        &self,
        subscriber: Option<Subscriber>,
        reader: Reader,
    ) -> (Option<Subscriber>, Reader) {
        (
            self.subscriber.replace(subscriber),
            self.reader.replace(reader),
        )
    }
}

impl Drop for Observation {
    #[inline(always)]
    fn drop(&mut self) {
        TRACKING.with(|tracking| tracking.mode.set(self.mode));
        if let Some((outer, reader)) = self.reader.take()
            && let (Some(subscriber), reader) =
                TRACKING.with(|tracking| tracking.replace(outer, reader))
        {
            subscriber.end_run(reader);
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
    matches!(mode(), Mode::Reader | Mode::Calculation)
}

#[inline]
pub(crate) fn is_calculating() -> bool {
    mode() == Mode::Calculation
}

pub(crate) fn is_muted() -> bool {
    mode() == Mode::Muted
}

#[inline]
fn with_reader<R>(f: impl FnOnce(&Subscriber, Reader) -> R) -> R {
    TRACKING.with(|tracking| {
        let subscriber = tracking.subscriber.borrow();
        let subscriber = subscriber.as_ref().expect("a reader is running");
        f(subscriber, tracking.reader.get())
    })
}

/// Charges a read of the version `stamp` of `cell` to whoever is reading.
#[inline]
pub(crate) fn cell_read(cell: &Arc<StateCell>, stamp: Stamp) {
    if is_tracking() {
        charge_cell(cell, stamp);
    }
}

fn charge_cell(cell: &Arc<StateCell>, stamp: Stamp) {
    if is_calculating() {
        derived::collect(Dependency::Cell(cell.clone(), stamp));
    } else if with_reader(|subscriber, reader| subscriber.track_cell(reader, cell, stamp)) {
        // This can call a waker, so the tracker is no longer borrowed.
        with_reader(|subscriber, _| subscriber.clone()).remind(cell);
    }
}

/// Charges a read of a derived result to whoever is reading.
#[inline]
pub(crate) fn derived_read(read: DerivedRead) {
    match mode() {
        Mode::Calculation => derived::collect(Dependency::Derived(read)),
        Mode::Reader => {
            let (subscriber, reader) =
                with_reader(|subscriber, reader| (subscriber.clone(), reader));
            subscriber.track_derived(reader, &read);
        }
        Mode::Nobody | Mode::Muted => {}
    }
}

pub(crate) fn dependency_read(dependency: Dependency) {
    match dependency {
        Dependency::Cell(cell, stamp) => cell_read(&cell, stamp),
        Dependency::Derived(read) => derived_read(read),
    }
}
