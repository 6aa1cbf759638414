//! What a recomposer keeps for this layer, and the step that begins each of its frames.

use std::any::Any;
use std::rc::Rc;
use std::time::Duration;

use super::agenda::{ANY_FRAME, Agenda};
use super::bell::Bell;
use super::clock::Clock;
use super::executor::Executor;
use super::tree_access::Visit;
use crate::composer::Core;
use crate::snapshot::{global, untracked};

pub(crate) struct Services {
    pub(crate) bell: Bell,
    pub(crate) clock: Clock,
    pub(super) executor: Rc<Executor>,
    pub(super) visits: Rc<Agenda<Visit>>,
}

impl Default for Services {
    fn default() -> Self {
        let bell = Bell::default();
        Self {
            clock: Clock::new(&bell),
            executor: Executor::new(&bell),
            visits: Rc::new(Agenda::new(&bell)),
            bell,
        }
    }
}

impl Services {
    pub(super) fn of(core: &Core) -> &Self {
        let services = core.services().downcast_ref();
        services.expect("a runtime's parent is a recomposer")
    }

    /// Ticks the clock and polls the tasks. Returns whether one of them has used the tree.
    #[inline]
    pub(crate) fn begin_frame(&self, tree: &mut dyn Any, now: Duration) -> bool {
        let has_work = self.clock.advance_to(now) || self.has_awake_tasks();
        (has_work || !self.visits.is_empty()) && self.run_tasks(tree)
    }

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

    #[inline]
    pub(crate) fn has_awake_tasks(&self) -> bool {
        self.executor.has_awake()
    }

    /// Whether anything waits for the next frame, whenever that is.
    #[inline]
    pub(crate) fn awaits_frame(&self) -> bool {
        self.clock.is_animating() || self.clock.has_frame_end_callbacks() || !self.visits.is_empty()
    }
}
