//! How a commit on any thread reaches a subscriber.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::task::Waker;

use smallvec::SmallVec;

use super::{StateCell, timeline};
use crate::snapshot::info::Place;
use crate::snapshot::sync::AtomicBool;
use crate::sorting::sort_by_number;

pub(crate) type InboxId = u32;

/// Wakers to call once the commit lock is released. Cloning a bare `Waker` would run user code.
pub(super) type Wakers = SmallVec<[Arc<Waker>; 2]>;

/// Tells a subscriber to look at the source in one of its slots. A needless one does no harm.
#[derive(Clone, Copy)]
pub(crate) struct Notice {
    pub(crate) slot: u32,
    pub(crate) written_at: Place,
}

/// A cell's edge to one subscriber. It is only numbers, so it keeps nothing alive.
pub(super) struct Watcher {
    pub(super) inbox: InboxId,
    pub(super) slot: u32,
    /// Where its last notice went. If that is still there, another write needs no new one.
    position: u32,
}

impl Watcher {
    pub(super) fn new(inbox: InboxId, slot: u32) -> Self {
        Self {
            inbox,
            slot,
            position: u32::MAX,
        }
    }
}

/// The side of an inbox that lives behind the commit lock.
pub(super) struct Queue {
    notices: Vec<Notice>,
    has_notices: Arc<AtomicBool>,
    waker: Option<Arc<Waker>>,
}

impl Queue {
    #[inline]
    pub(super) fn post(&mut self, watcher: &mut Watcher, written_at: Place, wakers: &mut Wakers) {
        let notice = Notice {
            slot: watcher.slot,
            written_at,
        };
        match self.notices.get_mut(watcher.position as usize) {
            Some(queued) if queued.slot == notice.slot => return *queued = notice,
            _ => {}
        }
        if self.notices.is_empty() {
            self.has_notices.store(true, Release);
            if let Some(waker) = &self.waker {
                wakers.push(waker.clone());
            }
        } else if self.notices.len() == self.notices.capacity() {
            self.compact();
        }
        watcher.position = self.notices.len() as u32;
        self.notices.push(notice);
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
        let queue = Queue {
            notices: Vec::new(),
            has_notices: has_notices.clone(),
            waker: None,
        };
        Self {
            id: timeline::lock().inboxes.insert(queue) as InboxId,
            has_notices,
        }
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
        mem::swap(
            &mut timeline::lock().inboxes[self.id as usize].waker,
            &mut waker,
        );
    }

    /// Trades an empty buffer for the queued notices.
    #[inline]
    pub(crate) fn take(&self, buffer: &mut Vec<Notice>) {
        let mut timeline = timeline::lock();
        mem::swap(&mut timeline.inboxes[self.id as usize].notices, buffer);
        self.has_notices.store(false, Release);
    }

    /// Gives back the room that a burst of notices took.
    pub(crate) fn trim(&self) {
        timeline::lock().inboxes[self.id as usize]
            .notices
            .shrink_to_fit();
    }

    /// Queues a notice for a watched cell that has a newer version than its reader could see.
    #[cold]
    pub(crate) fn remind(&self, cell: &StateCell) {
        let mut wakers = Wakers::new();
        {
            let mut timeline = timeline::lock();
            let core = &mut *cell.lock();
            if let Ok(index) = core.find(self.id) {
                let queue = &mut timeline.inboxes[self.id as usize];
                queue.post(&mut core.watchers[index], core.written_at, &mut wakers);
            }
        }
        wakers.iter().for_each(|waker| waker.wake_by_ref());
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        let queue = timeline::lock().inboxes.remove(self.id as usize);
        drop(queue);
    }
}
