//! Whom the current thread's reads are charged to.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::sync::Arc;

use super::{Reader, Subscriber};
use crate::snapshot::derived::{self, DerivedNode, DerivedRead, Input};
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

/// Sets the mode until it is dropped.
pub(crate) struct ModeGuard(Mode);

impl ModeGuard {
    #[inline]
    fn set(mode: Mode) -> Self {
        Self(TRACKING.with(|tracking| tracking.mode.replace(mode)))
    }

    /// The guard form of [`untracked`].
    #[inline]
    pub(crate) fn untracked() -> Self {
        Self::set(Mode::Muted)
    }

    /// Collects what is read, for a derived value's calculation.
    #[inline]
    pub(crate) fn calculation() -> Self {
        Self::set(Mode::Calculation)
    }
}

impl Drop for ModeGuard {
    #[inline]
    fn drop(&mut self) {
        TRACKING.with(|tracking| tracking.mode.set(self.0));
    }
}

/// Charges reads to one reader until it is dropped. The innermost one wins, and they must be
/// dropped in the reverse order of their making.
pub(crate) struct Observation {
    /// What to go back to.
    mode: Mode,
    subscriber: Option<Subscriber>,
    reader: Reader,
}

impl Observation {
    #[inline(always)]
    pub(super) fn of(subscriber: Subscriber, reader: Reader) -> Self {
        // One closure for all three would be too large to be inlined without LTO.
        Self {
            subscriber: swap_subscriber(Some(subscriber)),
            mode: TRACKING.with(|tracking| tracking.mode.replace(Mode::Reader)),
            reader: TRACKING.with(|tracking| tracking.reader.replace(reader)),
        }
    }

    /// Like dropping it, without the call.
    #[inline(always)]
    pub(crate) fn end(self) {
        ManuallyDrop::new(self).restore();
    }

    #[inline(always)]
    fn restore(&mut self) {
        TRACKING.with(|tracking| tracking.mode.set(self.mode));
        let subscriber = swap_subscriber(self.subscriber.take());
        let reader = TRACKING.with(|tracking| tracking.reader.replace(self.reader));
        if let Some(subscriber) = subscriber {
            subscriber.end_run(reader);
        }
    }
}

#[inline(always)]
fn swap_subscriber(subscriber: Option<Subscriber>) -> Option<Subscriber> {
    TRACKING.with(|tracking| tracking.subscriber.replace(subscriber))
}

impl Drop for Observation {
    fn drop(&mut self) {
        self.restore();
    }
}

/// Runs `block` without subscribing anyone to what it reads. An observation that starts inside it
/// works as usual, and a transaction still checks the reads.
///
/// ```
/// use reprise::{Derived, State, clone, untracked};
///
/// let (price, rate) = (State::new(10), State::new(2));
/// let total = Derived::new(clone!(rate, move || price.get() * untracked(|| rate.get())));
/// assert_eq!(total.get(), 20);
/// rate.set(3);
/// assert_eq!(total.get(), 20);
/// ```
pub fn untracked<R>(block: impl FnOnce() -> R) -> R {
    let _muted = ModeGuard::untracked();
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

#[inline(never)]
fn charge_cell(cell: &Arc<StateCell>, stamp: Stamp) {
    if is_calculating() {
        derived::collect(Input::Cell(cell.clone()), stamp);
    } else if with_reader(|subscriber, reader| subscriber.track_cell(reader, cell, stamp)) {
        // This can call a waker, so the tracker is no longer borrowed.
        with_reader(|subscriber, _| subscriber.clone()).remind(cell);
    }
}

/// Charges a read of a derived result to the running reader, if there is one.
#[inline]
pub(crate) fn derived_read(node: &Arc<DerivedNode>, read: &DerivedRead) {
    if mode() == Mode::Reader {
        let (subscriber, reader) = with_reader(|subscriber, reader| (subscriber.clone(), reader));
        subscriber.track_derived(reader, node, read);
    }
}
