//! The time that the host gives to its frames, and the ways to wait for it.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::task::Waker;
use std::time::Duration;

use super::agenda::{ANY_FRAME, Agenda, Key};
use super::bell::Bell;
use super::services::Services;
use crate::composer::handle::handle;
use crate::composer::{Composer, Error};

/// The frame clock of one recomposer. From [`Composer::clock`] or
/// [`Recomposer::clock`](crate::Recomposer::clock).
///
/// It reads no clock of the system: its time is what the host gives to each frame, so a test or a
/// game can run it at any speed.
///
/// ```
/// # use reprise::prelude::*;
/// # use std::time::Duration;
/// fn fade_in(cx: &mut Composer<()>) -> State<f32> {
///     let clock = cx.clock();
///     cx.produce_state(|| 0.0, (), async move |opacity, ()| {
///         clock.sleep(Duration::from_millis(200)).await;
///         let start = clock.now();
///         while opacity.get() < 1.0 {
///             let elapsed = clock.next_frame().await - start;
///             opacity.set(elapsed.as_secs_f32().min(1.0));
///         }
///     })
/// }
/// ```
pub struct Clock(Rc<Inner>);

handle!(Clock);

struct Inner {
    now: Cell<Duration>,
    is_paused: Cell<bool>,
    /// Whether the recomposer has been dropped.
    has_stopped: Cell<bool>,
    sleepers: Agenda<Waker>,
    frame_waiters: Agenda<Waker>,
    frame_end: Agenda<Box<dyn FnOnce()>>,
    bell: Bell,
}

impl Clock {
    /// The time of the running or the last frame. It stands still if the host's time goes back.
    #[inline]
    pub fn now(&self) -> Duration {
        self.0.now.get()
    }

    /// Waits for the next frame and returns its time. What the task then writes shows in that frame.
    pub fn next_frame(&self) -> impl Future<Output = Duration> + use<> {
        let clock = self.clone();
        async move {
            clock.0.frame_waiters.wait_until(ANY_FRAME).await;
            clock.now()
        }
    }

    /// Waits for `duration`, counted from the frame that first polls it, and for one frame at least.
    pub fn sleep(&self, duration: Duration) -> impl Future<Output = ()> + use<> {
        let clock = self.clone();
        async move {
            let end = clock.now().saturating_add(duration);
            clock.0.sleepers.wait_until(end).await;
        }
    }

    /// Waits for the first later frame whose time is `time` or more. A timer that repeats with this
    /// does not drift.
    pub fn sleep_until(&self, time: Duration) -> impl Future<Output = ()> + use<> {
        let clock = self.clone();
        async move { clock.0.sleepers.wait_until(time).await }
    }

    /// Holds whoever waits for [`next_frame`](Self::next_frame), as for a hidden window. State
    /// changes still recompose, and sleeps still end.
    pub fn pause(&self) {
        self.0.is_paused.set(true);
    }

    /// Ends a [`pause`](Self::pause).
    pub fn resume(&self) {
        if self.0.is_paused.replace(false) && !self.0.frame_waiters.is_empty() {
            self.0.bell.ring();
        }
    }

    /// Whether it is [paused](Self::pause).
    pub fn is_paused(&self) -> bool {
        self.0.is_paused.get()
    }

    /// Calls `callback` once, when the running or the next frame has committed and run its effects.
    /// An idle recomposer asks for that frame. A panic in it is an error of the frame.
    pub fn at_frame_end(&self, callback: impl FnOnce() + 'static) -> FrameEnd {
        let is_running = !self.0.has_stopped.get();
        FrameEnd {
            clock: self.clone(),
            key: is_running.then(|| self.0.frame_end.add(ANY_FRAME, Box::new(callback))),
        }
    }
}

impl Clock {
    pub(super) fn new(bell: &Bell) -> Self {
        Self(Rc::new(Inner {
            now: Cell::default(),
            is_paused: Cell::new(false),
            has_stopped: Cell::new(false),
            sleepers: Agenda::new(bell),
            frame_waiters: Agenda::new(bell),
            frame_end: Agenda::new(bell),
            bell: bell.clone(),
        }))
    }

    /// Sets the time, and returns whether anyone has waited for it.
    #[inline]
    pub(super) fn advance_to(&self, time: Duration) -> bool {
        let now = self.now().max(time);
        self.0.now.set(now);
        self.next_alarm().is_some_and(|alarm| alarm <= now) || self.is_animating()
    }

    pub(super) fn wake_due(&self) {
        self.0.sleepers.take_due(self.now()).for_each(Waker::wake);
        if !self.is_paused() {
            let waiters = self.0.frame_waiters.take_due(ANY_FRAME);
            waiters.for_each(Waker::wake);
        }
    }

    /// When the first sleep ends.
    #[inline]
    pub(crate) fn next_alarm(&self) -> Option<Duration> {
        self.0.sleepers.earliest()
    }

    #[inline]
    pub(super) fn is_animating(&self) -> bool {
        !(self.0.frame_waiters.is_empty() || self.is_paused())
    }

    #[inline]
    pub(crate) fn has_frame_end_callbacks(&self) -> bool {
        !self.0.frame_end.is_empty()
    }

    /// Runs the callbacks, and returns their panics.
    pub(crate) fn end_frame(&self) -> Vec<Error> {
        let callbacks = self.0.frame_end.take_due(ANY_FRAME);
        callbacks
            .filter_map(|callback| catch_unwind(AssertUnwindSafe(callback)).err())
            .map(Error::from_panic)
            .collect()
    }

    /// Drops the callbacks, which may hold this clock.
    pub(crate) fn stop(&self) {
        self.0.has_stopped.set(true);
        self.0.frame_end.take_due(ANY_FRAME).for_each(drop);
    }
}

/// A callback given to [`Clock::at_frame_end`]. Dropping this does not cancel it.
#[derive(Clone, Debug)]
pub struct FrameEnd {
    clock: Clock,
    key: Option<Key>,
}

impl FrameEnd {
    /// Drops the callback, unless it has run.
    pub fn cancel(&self) {
        drop(self.key.and_then(|key| self.clock.0.frame_end.remove(key)));
    }
}

impl<A> Composer<A> {
    /// The recomposer's frame clock.
    pub fn clock(&self) -> Clock {
        Services::of(&self.core).clock.clone()
    }
}
