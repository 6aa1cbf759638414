//! The clock, and which past moments open snapshots still look at.

use std::collections::VecDeque;
use std::mem;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Weak};

use slab::Slab;

use super::inbox::Queue;
use super::listeners::Listeners;
use super::{Stamp, StateCell};
use crate::snapshot::sync::{AtomicU64, ShortGuard, ShortLock, global};

/// Everything behind the commit lock. No user code runs while it is held.
pub(super) struct Timeline {
    /// The leases on the present. They get a moment only if a commit comes while they are open.
    present: usize,
    /// Oldest first.
    moments: VecDeque<Moment>,
    pub(super) inboxes: Slab<Queue>,
    pub(super) listeners: Option<Listeners>,
}

/// A past time that at least one snapshot looks at.
struct Moment {
    time: Stamp,
    leases: usize,
    /// The superseded versions for which this is the newest moment that sees them.
    kept: Kept,
}

type Kept = Vec<(Weak<StateCell>, Stamp)>;

/// Versions that nobody sees any more. Dropping this frees them, so it needs every lock released.
pub(super) struct Unseen(Kept);

global! {
    static TIMELINE: ShortLock<Timeline> = ShortLock::new(Timeline {
        present: 0,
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

/// The time of the newest commit, which may still be under way.
#[inline]
pub(crate) fn now() -> Stamp {
    Stamp(CLOCK.load(Acquire))
}

impl Timeline {
    #[inline]
    pub(super) fn tick(&mut self) -> Stamp {
        let time = Stamp(CLOCK.load(Relaxed));
        if self.present > 0 {
            self.leave_behind(time);
        }
        CLOCK.store(time.next().0, Release);
        time.next()
    }

    #[inline(never)]
    fn leave_behind(&mut self, time: Stamp) {
        self.moments.push_back(Moment {
            time,
            leases: mem::take(&mut self.present),
            kept: Kept::new(),
        });
    }

    #[inline]
    pub(super) fn lease(&mut self) -> Lease {
        self.present += 1;
        Lease { time: now(), is_open: true }
    }

    /// Whether a snapshot sees the version that `cell` is giving up. If so, it will be retired
    /// when the last such snapshot closes.
    #[inline]
    pub(super) fn claim(&mut self, cell: &Arc<StateCell>, stamp: Stamp) -> bool {
        let newest = self.moments.back_mut().filter(|moment| moment.time >= stamp);
        newest.map(|moment| moment.keep(Arc::downgrade(cell), stamp)).is_some()
    }

    /// Ends one lease on a past time.
    #[inline(never)]
    fn release(&mut self, time: Stamp) -> Option<Unseen> {
        let index = self.position(time);
        self.moments[index].leases -= 1;
        if self.moments[index].leases > 0 {
            return None;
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
        (!kept.is_empty()).then(|| Unseen(kept))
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
    #[inline(never)]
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
    is_open: bool,
}

impl Lease {
    pub(crate) const ENDED: Self = Self { time: Stamp::INITIAL, is_open: false };

    #[inline]
    pub(crate) fn now() -> Self {
        lock().lease()
    }

    /// Ends the lease, which is open, under the commit lock.
    #[inline]
    pub(super) fn end(&mut self, timeline: &mut Timeline) -> Option<Unseen> {
        self.is_open = false;
        if self.time != now() {
            return timeline.release(self.time);
        }
        timeline.present -= 1;
        None
    }

    #[inline]
    pub(crate) fn time(&self) -> Stamp {
        self.time
    }
}

impl Clone for Lease {
    fn clone(&self) -> Self {
        let mut timeline = lock();
        if self.time == now() {
            return timeline.lease();
        }
        let index = timeline.position(self.time);
        timeline.moments[index].leases += 1;
        Self { ..*self }
    }
}

impl Drop for Lease {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_open {
            let Some(unseen) = self.end(&mut lock()) else {
                return;
            };
            drop(unseen);
        }
    }
}

impl Drop for Unseen {
    fn drop(&mut self) {
        let retired = self.0.drain(..).filter_map(|(cell, stamp)| {
            let cell = cell.upgrade()?;
            let version = cell.lock().core.links.retire(stamp);
            Some((version, cell))
        });
        // All of them leave their cells before any is dropped, in case a destructor panics.
        drop(retired.collect::<Vec<_>>());
    }
}
