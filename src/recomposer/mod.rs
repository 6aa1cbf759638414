//! Schedules frames, and tells the host when it needs one.

#[cfg(not(target_family = "wasm"))]
mod pace;
#[cfg(not(target_family = "wasm"))]
mod presenter;
#[cfg(not(target_family = "wasm"))]
mod waiting;
mod waking;

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;
use std::rc::Rc;
use std::time::Duration;

use crate::applier::Applier;
use crate::composer::{Composer, Composition, Error, Present, Runtime, ShouldPause, Warning};
use crate::effect::Clock;
#[cfg(not(target_family = "wasm"))]
pub use presenter::{Presenter, ThreadPresenter};
pub use waking::NextFrame;
use waking::Scheduler;

/// Keeps compositions on a tree of type `A` up to date, one [`frame`](Self::frame) at a time.
///
/// It stays on its thread, while state may be written from any. Dropping it runs every cleanup,
/// and leaves the nodes to the tree's owner. A panic in one of those cleanups stops no other, and
/// only the panic hook reports it: to get it as an error, [dispose](Composition::dispose) first.
///
/// ```
/// use reprise::prelude::*;
/// use reprise::testing::{RecordingTree, text};
/// use std::time::{Duration, Instant};
///
/// let (mut tree, mut recomposer) = (RecordingTree::new(), Recomposer::new());
/// let _app = recomposer.compose(tree.root(), |cx| {
///     let clock = cx.clock();
///     let status = cx.produce_state(|| "waiting", (), async move |status, ()| {
///         clock.sleep(Duration::from_millis(5)).await;
///         status.set("done");
///     });
///     text(cx, status.get());
/// });
/// let start = Instant::now();
/// while tree.text() != "done" {
///     recomposer.wait();
///     recomposer.frame(&mut tree, start.elapsed())?;
/// }
/// # Ok::<(), reprise::Error>(())
/// ```
pub struct Recomposer<A> {
    pub(crate) runtime: Rc<Runtime>,
    scheduler: Rc<Scheduler>,
    tree: PhantomData<fn(&mut A)>,
}

impl<A: Applier> Recomposer<A> {
    /// A recomposer without compositions.
    pub fn new() -> Self {
        let scheduler = Rc::new(Scheduler::default());
        Self { runtime: Runtime::new::<A>(scheduler.clone()), scheduler, tree: PhantomData }
    }

    /// Starts a composition whose nodes become the children of `root`. The next frame composes it.
    #[track_caller]
    pub fn compose(
        &self,
        root: A::Node,
        content: impl FnMut(&mut Composer<A>) + 'static,
    ) -> Composition<A> {
        self.runtime.compose(Location::caller(), root, content)
    }

    /// Runs one frame: sets the clock to `now`, polls the tasks that are awake, pins a snapshot,
    /// runs the invalid scopes, edits `tree`, and runs the effects.
    ///
    /// Returns whether the tree changed, or has [subcomposed](crate::Subcomposer) items that wait
    /// for a layout.
    ///
    /// # Errors
    /// If a composable, an effect or a task fails outside any [boundary](Composer::boundary), or the
    /// applier panics. The recomposer can still be used. A composition whose pass failed keeps its
    /// last good tree; the others have gone on, so the tree may have changed.
    ///
    /// Also if it has to compose while the thread unwinds from a panic. The work is then left as it is.
    #[inline]
    pub fn frame(&mut self, tree: &mut A, now: Duration) -> Result<bool, Error> {
        self.run_frame(tree, now, None, None)
    }

    /// Like [`frame`](Self::frame), and then calls `present` under the frame's snapshot, so that
    /// layout and draw see the very state that was composed. It is told whether the tree changed.
    ///
    /// # Errors
    /// As for [`frame`](Self::frame). `present` is called all the same.
    pub fn frame_and(
        &mut self,
        tree: &mut A,
        now: Duration,
        present: impl FnOnce(&mut A, bool),
    ) -> Result<bool, Error> {
        let mut present = Some(present);
        let mut present = |tree: &mut dyn Any, changed| {
            present
                .take()
                .zip(tree.downcast_mut())
                .into_iter()
                .for_each(|(present, tree)| present(tree, changed));
        };
        self.run_frame(tree, now, None, Some(&mut present))
    }

    /// Like [`frame`](Self::frame), with a budget. `should_pause` is asked between restartable
    /// composables, and at least one runs. If it says yes, nothing shows, and the next frame goes on
    /// with the work on the same snapshot: however busy the writers are, the work comes to an end.
    ///
    /// # Errors
    /// As for [`frame`](Self::frame).
    pub fn frame_within(
        &mut self,
        tree: &mut A,
        now: Duration,
        mut should_pause: impl FnMut() -> bool,
    ) -> Result<bool, Error> {
        self.run_frame(tree, now, Some(&mut should_pause), None)
    }

    /// The frame clock, which the host may [pause](Clock::pause).
    pub fn clock(&self) -> Clock {
        self.scheduler.services.parts().clock.clone()
    }

    /// Whether the last frame ran out of budget before it could commit.
    pub fn is_paused(&self) -> bool {
        self.runtime.is_paused()
    }

    /// Makes the next frame run every failed scope again, though none of its inputs has changed.
    pub fn retry(&self) {
        self.runtime.retry_all();
    }

    /// The warnings since the last call. Each composable and place is reported once.
    pub fn take_warnings(&self) -> Vec<Warning> {
        self.runtime.take_warnings()
    }

    #[inline]
    fn run_frame(
        &mut self,
        tree: &mut A,
        now: Duration,
        should_pause: ShouldPause<'_, '_>,
        present: Present<'_>,
    ) -> Result<bool, Error> {
        let _span = crate::trace::frame(now);
        let services = &self.scheduler.services;
        let mut result = if services.begin_frame(tree, now) {
            self.run_visited_frame(tree, should_pause, present)
        } else {
            self.runtime.frame(tree, should_pause, present)
        };
        if let Some(schedule) = services.schedule()
            && schedule.parts().clock.has_frame_end_callbacks()
            && !self.is_paused()
        {
            result = with_panics(result, schedule.end_frame());
        }
        if self.scheduler.is_attended.get() {
            self.announce_next_frame();
        }
        result
    }

    /// The rest of a frame in which a task has used the tree, which so counts as changed.
    #[cold]
    fn run_visited_frame(
        &self,
        tree: &mut A,
        should_pause: ShouldPause<'_, '_>,
        present: Present<'_>,
    ) -> Result<bool, Error> {
        let mut present = present.map(|present| move |tree: &mut dyn Any, _| present(tree, true));
        let result =
            self.runtime.frame(tree, should_pause, present.as_mut().map(|present| present as _));
        result.map(|_| true)
    }
}

#[cold]
fn with_panics(result: Result<bool, Error>, panics: Vec<Error>) -> Result<bool, Error> {
    let errors = result.as_ref().err().cloned().into_iter().chain(panics);
    Error::join(errors).map_or(result, Err)
}

impl<A: Applier> Default for Recomposer<A> {
    fn default() -> Self {
        Self::new()
    }
}

impl<A> Drop for Recomposer<A> {
    fn drop(&mut self) {
        self.remove_wakers();
        self.runtime.shut_down();
        if let Some(schedule) = self.scheduler.services.schedule() {
            schedule.stop();
        }
    }
}

impl<A> fmt::Debug for Recomposer<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recomposer").finish_non_exhaustive()
    }
}
