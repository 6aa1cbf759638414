//! How a commit on any thread reaches a subscriber.

use std::mem;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::task::Waker;

use smallvec::SmallVec;

use super::{Lease, StateCell, timeline};
use crate::snapshot::info::Place;
use crate::snapshot::sync::AtomicBool;
use crate::sorting::sort_by_number;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct InboxId(NonZeroU32);

impl InboxId {
    #[inline]
    pub(super) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// Wakers to call once the commit lock is released. Cloning a bare `Waker` would run user code.
pub(super) type Wakers = SmallVec<[Arc<Waker>; 2]>;

/// Tells a subscriber to look at the source in one of its slots. A needless one does no harm.
#[derive(Clone, Copy)]
pub(crate) struct Notice {
    pub(crate) slot: u32,
    pub(crate) likely_reader: u32,
    pub(crate) written_at: Place,
}

/// A cell's edge to one subscriber. It is only numbers, so it keeps nothing alive.
pub(crate) struct Watcher {
    pub(super) inbox: InboxId,
    pub(super) slot: u32,
    /// The first reader. A guess that lets the subscriber load it while it looks up the slot.
    likely_reader: u32,
    /// Where its last notice went. If that is still there, another write needs no new one.
    position: u32,
}

impl Watcher {
    #[inline]
    pub(crate) fn new(inbox: InboxId, slot: u32, likely_reader: u32) -> Self {
        Self { inbox, slot, likely_reader, position: u32::MAX }
    }
}

/// The side of an inbox that lives behind the commit lock.
pub(super) struct Queue {
    notices: Vec<Notice>,
    has_notices: Arc<AtomicBool>,
    waker: Option<Arc<Waker>>,
}

impl Queue {
    /// Returns the waker that the notice calls for.
    #[inline(always)]
    pub(super) fn post(&mut self, watcher: &mut Watcher, written_at: Place) -> Option<Arc<Waker>> {
        let notice =
            Notice { slot: watcher.slot, likely_reader: watcher.likely_reader, written_at };
        if let Some(queued) = self.notices.get_mut(watcher.position as usize)
            && queued.slot == notice.slot
        {
            *queued = notice;
            return None;
        }
        if self.notices.len() == self.notices.capacity() {
            self.compact();
        }
        watcher.position = self.notices.len() as u32;
        self.notices.push(notice);
        if watcher.position > 0 {
            return None;
        }
        self.has_notices.store(true, Release);
        self.waker.clone()
    }

    /// Bounds the queue of a subscriber that keeps changing its sources and never looks here.
    #[cold]
    fn compact(&mut self) {
        sort_by_number(&mut self.notices, |notice| notice.slot.into());
        self.notices.dedup_by_key(|notice| notice.slot);
        self.notices.reserve(self.notices.len());
    }
}

/// The subscriber's side of an inbox. Its owner unwatches every cell before dropping it.
pub(crate) struct Inbox {
    id: InboxId,
    has_notices: Arc<AtomicBool>,
}

impl Inbox {
    pub(crate) fn new() -> Self {
        let has_notices = Arc::new(AtomicBool::new(false));
        let queue = Queue { notices: Vec::new(), has_notices: has_notices.clone(), waker: None };
        let index = timeline::lock().inboxes.insert(queue);
        Self { id: InboxId(NonZeroU32::MIN.saturating_add(index as u32)), has_notices }
    }

    #[inline]
    pub(crate) fn id(&self) -> InboxId {
        self.id
    }

    #[inline]
    pub(crate) fn has_notices(&self) -> bool {
        self.has_notices.load(Acquire)
    }

    pub(crate) fn set_waker(&self, waker: Option<Waker>) {
        let mut waker = waker.map(Arc::new);
        mem::swap(&mut timeline::lock().inboxes[self.id.index()].waker, &mut waker);
    }

    /// Adds the queued notices to `buffer`.
    pub(crate) fn take(&self, buffer: &mut Vec<Notice>) {
        let mut timeline = timeline::lock();
        if buffer.is_empty() {
            return self.take_from(&mut timeline, buffer);
        }
        buffer.append(&mut timeline.inboxes[self.id.index()].notices);
        self.has_notices.store(false, Release);
    }

    /// Takes a lease on the present and, if `buffer` is empty, the notices, under one lock.
    #[inline]
    pub(crate) fn lease_and_take(&self, buffer: &mut Vec<Notice>) -> Lease {
        let mut timeline = timeline::lock();
        if buffer.is_empty() {
            self.take_from(&mut timeline, buffer);
        }
        timeline.lease()
    }

    #[inline]
    fn take_from(&self, timeline: &mut timeline::Timeline, buffer: &mut Vec<Notice>) {
        mem::swap(&mut timeline.inboxes[self.id.index()].notices, buffer);
        self.has_notices.store(false, Release);
    }

    /// Gives back the room that a burst of notices took.
    pub(crate) fn trim(&self) {
        timeline::lock().inboxes[self.id.index()].notices.shrink_to_fit();
    }

    /// Queues a notice for a watched cell that has a newer version than its reader could see.
    #[cold]
    pub(crate) fn remind(&self, cell: &Arc<StateCell>) {
        let mut timeline = timeline::lock();
        let mut locked = cell.lock();
        let written_at = locked.core.links.written_at().unwrap_or(cell.made_at);
        let watcher = locked.core.links.watcher(self.id);
        let queue = &mut timeline.inboxes[self.id.index()];
        let waker = watcher.and_then(|watcher| queue.post(watcher, written_at));
        drop((locked, timeline));
        waker.iter().for_each(|waker| waker.wake_by_ref());
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        let queue = timeline::lock().inboxes.remove(self.id.index());
        drop(queue);
    }
}
