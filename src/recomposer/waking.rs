//! How the host learns that a frame is needed.

use std::any::Any;
use std::cell::RefCell;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::Duration;

use super::Recomposer;
use crate::composer::{Demand, Parent};

/// When a [`Recomposer`] next needs a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextFrame {
    /// Something has changed.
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
    waker: RefCell<Option<Waker>>,
}

impl Scheduler {
    #[inline]
    pub(super) fn has_waker(&self) -> bool {
        self.waker.borrow().is_some()
    }

    pub(super) fn wake_host(&self) {
        let waker = self.waker.borrow().clone();
        waker.into_iter().for_each(Waker::wake);
    }
}

impl Parent for Scheduler {
    fn wake(&self) {
        self.wake_host();
    }

    fn services(&self) -> &dyn Any {
        self
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

impl<A> Recomposer<A> {
    /// When the next frame is needed.
    pub fn next_frame(&self) -> NextFrame {
        match self.runtime.demand() {
            Demand::Change => NextFrame::Now,
            Demand::FollowUp => NextFrame::Display,
            Demand::Nothing => NextFrame::Never,
        }
    }

    /// Sets the waker that is called, from any thread, whenever a frame becomes needed.
    pub fn set_waker(&self, waker: Waker) {
        self.swap_waker(Some(waker));
        if self.next_frame() != NextFrame::Never {
            self.scheduler.wake_host();
        }
    }

    /// Blocks until a frame is needed.
    pub fn wait(&self) {
        let former = self.swap_waker(Some(Arc::new(Unpark(thread::current())).into()));
        while self.next_frame() == NextFrame::Never {
            thread::park();
        }
        self.swap_waker(former);
    }

    /// Resolves when a frame is needed.
    pub async fn changed(&self) {
        poll_fn(|task| {
            self.swap_waker(Some(task.waker().clone()));
            if self.next_frame() == NextFrame::Never {
                Poll::Pending
            } else {
                Poll::Ready(())
            }
        })
        .await;
    }

    fn swap_waker(&self, waker: Option<Waker>) -> Option<Waker> {
        self.runtime.subscriber.set_waker(waker.clone());
        self.scheduler.waker.replace(waker)
    }
}
