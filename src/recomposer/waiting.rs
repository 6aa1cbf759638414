//! Waiting in real time until a frame is due.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use futures_timer::Delay;

use super::pace::DISPLAY_FRAME;
use super::{NextFrame, Recomposer};
use crate::composer::Demand;

/// A longer delay is taken in steps, since it might not fit into an `Instant`.
const LONGEST_DELAY: Duration = Duration::from_secs(24 * 60 * 60);

impl<A> Recomposer<A> {
    /// Blocks, using no CPU, until a frame is due: at once for a change or a task that is awake, at
    /// its end for a sleep, and about 60 times a second for an animation or for frames that keep
    /// causing each other.
    ///
    /// The times given to [`frame`](Self::frame) are taken to pass like real time, from any origin.
    /// A waker from [`set_waker`](Self::set_waker) stays in use. Not on wasm.
    pub fn wait(&self) {
        self.wait_timeout(Duration::MAX);
    }

    /// Like [`wait`](Self::wait), for at most `timeout`. Returns whether a frame is due.
    pub fn wait_timeout(&self, timeout: Duration) -> bool {
        let (start, mut wait) = (Instant::now(), Wait::new(self));
        loop {
            let until_due = self.time_until_due().unwrap_or(Duration::MAX);
            let nap = until_due.min(timeout.saturating_sub(start.elapsed()));
            if nap.is_zero() {
                return until_due.is_zero();
            } else if wait.alarm.waker.is_some() {
                thread::park_timeout(nap);
            } else {
                wait.alarm.listen(self, &Arc::new(Unpark(thread::current())).into());
            }
        }
    }

    /// The async form of [`wait`](Self::wait). It works on any executor, and can be dropped at any
    /// point.
    ///
    /// Sleeps and animations are timed by one thread for the whole process, which starts when it is
    /// first needed. A host that wants its own timer uses [`set_waker`](Self::set_waker) and
    /// [`next_frame`](Self::next_frame) instead, as one on wasm must.
    pub async fn changed(&self) {
        let mut wait = Wait::new(self);
        poll_fn(|task| wait.alarm.poll(self, task)).await;
    }

    fn time_until_due(&self) -> Option<Duration> {
        self.scheduler.is_attended.set(true);
        let (mut pace, clock) =
            (self.scheduler.pace.borrow_mut(), &self.scheduler.services.parts().clock);
        let demand = match self.runtime.demand() {
            Demand::Change if pace.is_restless() => Demand::FollowUp,
            demand => demand,
        };
        let due = match self.next_frame_given(demand) {
            NextFrame::Now => Duration::ZERO,
            NextFrame::Display => {
                let refresh = clock.now().saturating_add(DISPLAY_FRAME);
                clock.next_alarm().map_or(refresh, |alarm| alarm.min(refresh))
            }
            NextFrame::At(time) => time,
            NextFrame::Never => return None,
        };
        Some(pace.time_until(due, clock.now(), Instant::now()))
    }
}

/// Wakes one waiter when a frame may be due.
#[derive(Default)]
pub(super) struct Alarm {
    /// With its key among the recomposer's wakers.
    waker: Option<(usize, Waker)>,
    delay: Option<Delay>,
}

impl Alarm {
    /// Ready when a frame is due, and then nothing of it is left in the recomposer.
    pub(super) fn poll<A>(
        &mut self,
        recomposer: &Recomposer<A>,
        task: &mut Context<'_>,
    ) -> Poll<()> {
        let mut is_listening = false;
        loop {
            self.delay = None;
            let until_due = recomposer.time_until_due();
            if until_due == Some(Duration::ZERO) {
                self.cancel(recomposer);
                return Poll::Ready(());
            }
            if !std::mem::replace(&mut is_listening, true) {
                self.listen(recomposer, task.waker());
                // A change may have come before the waker was in place.
                continue;
            }
            self.delay = until_due.map(|delay| Delay::new(delay.min(LONGEST_DELAY)));
            if self.delay.as_mut().is_none_or(|delay| Pin::new(delay).poll(task).is_pending()) {
                return Poll::Pending;
            }
        }
    }

    fn listen<A>(&mut self, recomposer: &Recomposer<A>, waker: &Waker) {
        if self.waker.as_ref().is_none_or(|(_, known)| !known.will_wake(waker)) {
            self.cancel(recomposer);
            self.waker = Some((recomposer.add_waker(waker.clone()), waker.clone()));
        }
    }

    fn cancel<A>(&mut self, recomposer: &Recomposer<A>) {
        if let Some((key, _)) = self.waker.take() {
            recomposer.remove_waker(key);
        }
    }
}

/// An alarm that ends with its waiter.
struct Wait<'a, A> {
    recomposer: &'a Recomposer<A>,
    alarm: Alarm,
}

impl<'a, A> Wait<'a, A> {
    fn new(recomposer: &'a Recomposer<A>) -> Self {
        let alarm = Alarm::default();
        Self { recomposer, alarm }
    }
}

impl<A> Drop for Wait<'_, A> {
    fn drop(&mut self) {
        self.alarm.cancel(self.recomposer);
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}
