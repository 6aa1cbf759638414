//! How the host learns that a frame is needed.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::Duration;

use slab::Slab;

use super::Recomposer;
use crate::composer::{Demand, Parent};
use crate::effect::{Schedule, Services};

/// When a [`Recomposer`] next needs a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NextFrame {
    /// Something has changed, or a task is awake.
    Now,
    /// At the display's next refresh: an animation runs, or a frame has left work for the next one.
    Display,
    /// When the time that the host gives to `frame` reaches this.
    At(Duration),
    /// Not until the host is woken.
    Never,
}

#[derive(Default)]
pub(super) struct Scheduler {
    pub(super) services: Services,
    /// The host's waker, and one for each wait that is under way.
    wakers: RefCell<Slab<Waker>>,
    host_waker: Cell<Option<usize>>,
    /// Whether anyone has ever asked to be woken. Until then a frame's end is of no interest.
    pub(super) is_attended: Cell<bool>,
    /// What the last frame left to do.
    announced: Cell<Option<NextFrame>>,
    #[cfg(not(target_family = "wasm"))]
    pub(super) pace: RefCell<super::pace::Pace>,
}

impl Parent for Scheduler {
    fn wake(&self) {
        self.services.bell.ring();
    }

    fn services(&self) -> &dyn Any {
        &self.services
    }
}

struct WakeAll(Vec<Waker>);

impl Wake for WakeAll {
    fn wake(self: Arc<Self>) {
        self.0.iter().for_each(Waker::wake_by_ref);
    }
}

impl<A> Recomposer<A> {
    /// When the next frame is needed.
    #[inline]
    #[must_use]
    pub fn next_frame(&self) -> NextFrame {
        self.next_frame_given(self.runtime.demand())
    }

    #[inline]
    pub(super) fn next_frame_given(&self, demand: Demand) -> NextFrame {
        let schedule = self.scheduler.services.schedule();
        if demand == Demand::Change || schedule.is_some_and(Schedule::has_awake_tasks) {
            NextFrame::Now
        } else if demand == Demand::FollowUp || schedule.is_some_and(Schedule::awaits_frame) {
            NextFrame::Display
        } else {
            let alarm = schedule.and_then(|schedule| schedule.parts().clock.next_alarm());
            alarm.map_or(NextFrame::Never, NextFrame::At)
        }
    }

    /// Sets the waker of a host that has an event loop of its own, in place of the last one.
    ///
    /// It is called, from any thread, whenever a frame may be needed sooner than before, and at the
    /// end of a frame that leaves a need for another. The host then asks
    /// [`next_frame`](Self::next_frame), after the call that woke it has returned.
    pub fn set_waker(&self, waker: Waker) {
        let former = self.scheduler.host_waker.replace(Some(self.add_waker(waker)));
        former.into_iter().for_each(|key| self.remove_waker(key));
        if self.next_frame() != NextFrame::Never {
            self.scheduler.wake();
        }
    }

    pub(super) fn add_waker(&self, waker: Waker) -> usize {
        self.scheduler.is_attended.set(true);
        let key = self.scheduler.wakers.borrow_mut().insert(waker);
        self.publish_wakers();
        key
    }

    pub(super) fn remove_waker(&self, key: usize) {
        let _removed = self.scheduler.wakers.borrow_mut().remove(key);
        self.publish_wakers();
    }

    pub(super) fn remove_wakers(&self) {
        let _removed = self.scheduler.wakers.take();
        self.publish_wakers();
    }

    /// Without any waker, a write pays nothing for waking.
    fn publish_wakers(&self) {
        let wakers = self.scheduler.wakers.borrow();
        let mut all: Vec<_> = wakers.iter().map(|(_, waker)| waker.clone()).collect();
        drop(wakers);
        let waker = match all.len() {
            0 | 1 => all.pop(),
            _ => Some(Arc::new(WakeAll(all)).into()),
        };
        self.runtime.subscriber.set_waker(waker.clone());
        self.scheduler.services.bell.connect(waker);
    }

    /// Tells the host of what a frame has left to do: a wake-up during the frame may have been
    /// spent on the frame itself.
    pub(super) fn announce_next_frame(&self) {
        let demand = self.runtime.demand();
        #[cfg(not(target_family = "wasm"))]
        self.scheduler.pace.borrow_mut().frame_ended(demand);
        let next = self.next_frame_given(demand);
        let is_news = self.scheduler.announced.replace(Some(next)) != Some(next);
        match next {
            NextFrame::Now | NextFrame::Display => self.scheduler.wake(),
            // Only once, or a host that answers each wake-up with a frame would spin.
            NextFrame::At(_) if is_news => self.scheduler.wake(),
            NextFrame::At(_) | NextFrame::Never => {}
        }
    }
}
