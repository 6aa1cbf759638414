//! What a recomposer keeps for this layer, and the step that begins each of its frames.

use std::any::Any;
use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::time::Duration;

use super::agenda::{ANY_FRAME, Agenda};
use super::bell::Bell;
use super::clock::Clock;
use super::executor::Executor;
use super::tree_access::Visit;
use crate::composer::{Core, Error};
use crate::snapshot::{global, untracked};

#[derive(Default)]
pub(crate) struct Services {
    pub(crate) bell: Bell,
    /// The time that the clock starts with.
    now: Cell<Duration>,
    /// Made at its first use, and behind a trait: a program without tasks links none of their code.
    schedule: OnceCell<Box<dyn Schedule>>,
}

/// What frames need of [`Parts`].
pub(crate) trait Schedule {
    fn parts(&self) -> &Parts;
    fn begin_frame(&self, tree: &mut dyn Any, now: Duration) -> bool;
    fn has_awake_tasks(&self) -> bool;
    /// Whether anything waits for the next frame, whenever that is.
    fn awaits_frame(&self) -> bool;
    /// Runs the clock's callbacks, and returns their panics.
    fn end_frame(&self) -> Vec<Error>;
    fn stop(&self);
}

pub(crate) struct Parts {
    pub(crate) clock: Clock,
    pub(super) executor: Rc<Executor>,
    pub(super) visits: Rc<Agenda<Visit>>,
}

impl Services {
    pub(super) fn of(core: &Core) -> &Parts {
        let services = core.services().downcast_ref::<Self>();
        let services = services.expect("a runtime's parent is a recomposer");
        services.parts()
    }

    pub(crate) fn parts(&self) -> &Parts {
        let schedule = self.schedule.get_or_init(|| {
            let clock = Clock::new(&self.bell);
            clock.advance_to(self.now.get());
            Box::new(Parts {
                clock,
                executor: Executor::new(&self.bell),
                visits: Rc::new(Agenda::new(&self.bell)),
            })
        });
        schedule.parts()
    }

    /// `None` as long as nothing has used the clock or a task.
    #[inline]
    pub(crate) fn schedule(&self) -> Option<&dyn Schedule> {
        self.schedule.get().map(|schedule| &**schedule)
    }

    /// Ticks the clock and polls the tasks. Returns whether one of them has used the tree.
    #[inline]
    pub(crate) fn begin_frame(&self, tree: &mut dyn Any, now: Duration) -> bool {
        self.now.set(self.now.get().max(now));
        self.schedule().is_some_and(|schedule| schedule.begin_frame(tree, now))
    }
}

impl Parts {
    #[inline(never)]
    fn run_tasks(&self, tree: &mut dyn Any) -> bool {
        let is_visited = !self.visits.is_empty();
        let run = || {
            self.clock.wake_due();
            let visits = self.visits.take_due(ANY_FRAME);
            visits.for_each(|visit| visit(tree));
            self.executor.run_round();
        };
        // A task has nothing to do with the snapshot or the observer that the host may be in.
        global(|| untracked(run));
        is_visited
    }
}

impl Schedule for Parts {
    fn parts(&self) -> &Parts {
        self
    }

    fn begin_frame(&self, tree: &mut dyn Any, now: Duration) -> bool {
        let has_work = self.clock.advance_to(now) || self.has_awake_tasks();
        (has_work || !self.visits.is_empty()) && self.run_tasks(tree)
    }

    fn has_awake_tasks(&self) -> bool {
        self.executor.has_awake()
    }

    fn awaits_frame(&self) -> bool {
        self.clock.is_animating() || self.clock.has_frame_end_callbacks() || !self.visits.is_empty()
    }

    fn end_frame(&self) -> Vec<Error> {
        self.clock.end_frame()
    }

    fn stop(&self) {
        self.clock.stop();
    }
}
