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
    kept: Vec<(Weak<StateCell>, Stamp)>,
}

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
        Self { time }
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
        Self { time: self.time }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut timeline = lock();
        let index = timeline.position(self.time);
        let moment = &mut timeline.moments[index];
        moment.leases -= 1;
        if moment.leases > 0 {
            return;
        }
        let mut kept = std::mem::take(&mut moment.kept);
        if index + 1 == timeline.moments.len() {
            timeline.moments.pop_back();
        } else {
            timeline.moments.remove(index);
        }
        if kept.is_empty() {
            return;
        }
        if let Some(older) = index
            .checked_sub(1)
            .map(|index| &mut timeline.moments[index])
        {
            let time = older.time;
            for (cell, stamp) in kept.extract_if(.., |(_, stamp)| *stamp <= time) {
                older.keep(cell, stamp);
            }
        }
        drop(timeline);
        // Retire them all before any is dropped, in case a destructor panics.
        let retire = |(cell, stamp): (Weak<StateCell>, _)| {
            cell.upgrade().map(|cell| (cell.retire(stamp), cell))
        };
        drop(kept.into_iter().filter_map(retire).collect::<Vec<_>>());
    }
}
