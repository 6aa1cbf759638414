//! The clock, and which past moments open snapshots still look at.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Weak};

use slab::Slab;

use super::inbox::Queue;
use super::listeners::Listeners;
use super::{Stamp, StateCell};
use crate::snapshot::sync::{AtomicU64, ShortGuard, ShortLock, global};

/// Everything behind the commit lock. No user code runs while it is held.
pub(super) struct Timeline {
    /// Oldest first.
    moments: VecDeque<Moment>,
    pub(super) inboxes: Slab<Queue>,
    pub(super) listeners: Option<Listeners>,
}

/// A time that at least one snapshot looks at.
struct Moment {
    time: Stamp,
    leases: usize,
    /// The superseded versions for which this is the newest moment that sees them.
    kept: Kept,
}

type Kept = Vec<(Weak<StateCell>, Stamp)>;

global! {
    static TIMELINE: ShortLock<Timeline> = ShortLock::new(Timeline {
        moments: VecDeque::new(),
        inboxes: Slab::new(),
        listeners: None,
    });
}
global! {
    /// Changes only under the commit lock.
    static CLOCK: AtomicU64 = AtomicU64::new(Stamp::INITIAL.0);
}

#[inline]
pub(super) fn lock() -> ShortGuard<'static, Timeline> {
    TIMELINE.lock()
}

/// Waits for a commit that is under way. Whoever takes a cell's writer lock calls this next: a
/// commit that found the lock free may not have installed its version yet.
#[inline]
pub(crate) fn await_commit() {
    drop(lock());
}

/// The time of the newest commit, which may still be under way.
#[inline]
pub(crate) fn now() -> Stamp {
    Stamp(CLOCK.load(Acquire))
}

impl Timeline {
    #[inline]
    pub(super) fn tick(&mut self) -> Stamp {
        let time = Stamp(CLOCK.load(Relaxed)).next();
        CLOCK.store(time.0, Release);
        time
    }

    /// Whether a snapshot sees the version that `cell` is giving up. If so, it will be retired
    /// when the last such snapshot closes.
    #[inline]
    pub(super) fn claim(&mut self, cell: &Arc<StateCell>, stamp: Stamp) -> bool {
        let newest = self
            .moments
            .back_mut()
            .filter(|moment| moment.time >= stamp);
        newest
            .map(|moment| moment.keep(Arc::downgrade(cell), stamp))
            .is_some()
    }

    /// Ends one lease, and returns the versions that nobody sees any more.
    #[inline]
    fn release(&mut self, time: Stamp) -> Kept {
        let index = self.position(time);
        self.moments[index].leases -= 1;
        if self.moments[index].leases > 0 {
            return Kept::new();
        }
        let closed = if index + 1 == self.moments.len() {
            self.moments.pop_back()
        } else {
            self.moments.remove(index)
        };
        let mut kept = closed.expect("a lease has its moment").kept;
        if let Some(older) = index.checked_sub(1).map(|index| &mut self.moments[index]) {
            let time = older.time;
            for (cell, stamp) in kept.extract_if(.., |(_, stamp)| *stamp <= time) {
                older.keep(cell, stamp);
            }
        }
        kept
    }

    #[inline]
    fn position(&self, time: Stamp) -> usize {
        match self.moments.back() {
            Some(newest) if newest.time == time => self.moments.len() - 1,
            _ => self.moments.partition_point(|moment| moment.time < time),
        }
    }
}

impl Moment {
    fn keep(&mut self, cell: Weak<StateCell>, stamp: Stamp) {
        // States that came and went must not pile up behind a long-lived snapshot.
        if self.kept.len() == self.kept.capacity() {
            self.kept.retain(|(cell, _)| cell.strong_count() > 0);
            self.kept.reserve(self.kept.len());
        }
        self.kept.push((cell, stamp));
    }
}

/// Keeps the versions of one moment readable.
pub(crate) struct Lease {
    time: Stamp,
    /// Set once it has ended: the versions that it was the last to see.
    unseen: Option<Kept>,
}

impl Lease {
    #[inline]
    pub(crate) fn now() -> Self {
        let mut timeline = lock();
        let time = now();
        match timeline.moments.back_mut() {
            Some(newest) if newest.time == time => newest.leases += 1,
            _ => timeline.moments.push_back(Moment {
                time,
                leases: 1,
                kept: Vec::new(),
            }),
        }
        Self { time, unseen: None }
    }

    /// Ends the lease under the commit lock, so that the commit keeps no version for it.
    pub(super) fn end(&mut self, timeline: &mut Timeline) {
        self.unseen
            .get_or_insert_with(|| timeline.release(self.time));
    }

    #[inline]
    pub(crate) fn time(&self) -> Stamp {
        self.time
    }
}

impl Clone for Lease {
    fn clone(&self) -> Self {
        let mut timeline = lock();
        let index = timeline.position(self.time);
        timeline.moments[index].leases += 1;
        Self {
            time: self.time,
            unseen: None,
        }
    }
}

impl Drop for Lease {
    #[inline]
    fn drop(&mut self) {
        let unseen = self
            .unseen
            .take()
            .unwrap_or_else(|| lock().release(self.time));
        if !unseen.is_empty() {
            retire(unseen);
        }
    }
}

fn retire(unseen: Kept) {
    let retired = unseen
        .into_iter()
        .filter_map(|(cell, stamp)| cell.upgrade().map(|cell| (cell.retire(stamp), cell)));
    // All of them leave their cells before any is dropped, in case a destructor panics.
    drop(retired.collect::<Vec<_>>());
}
