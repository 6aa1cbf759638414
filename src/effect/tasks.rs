//! Tasks that event handlers start.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};
use std::rc::Rc;

use super::executor::{Executor, Members, Task, Turn};
use super::launch::{TaskOutput, work};
use super::services::Services;
use crate::composer::handle::handle;
use crate::composer::{Composer, Lifecycle, Reporter, discard_panic};

/// Starts tasks that are cancelled when the call of [`Composer::tasks`] leaves.
pub struct Tasks(Rc<Scope>);

handle!(Tasks);

struct Scope {
    executor: Rc<Executor>,
    reporter: Reporter,
    members: Members,
    phase: RefCell<Phase>,
}

enum Phase {
    /// With the tasks that start if it is committed.
    Uncommitted(Vec<Turn>),
    Open,
    Closed,
}

impl Tasks {
    /// Starts a task in the next frame, under the rules of [`Composer::launch`]. If the scope has
    /// left, the future is dropped instead.
    pub fn spawn(&self, future: impl Future<Output: TaskOutput> + 'static) -> Task {
        if matches!(*self.0.phase.borrow(), Phase::Closed) {
            return Task::NEVER_STARTED;
        }
        let scope = &*self.0;
        let (reporter, members) = (scope.reporter.clone(), scope.members.clone());
        let (task, turn) = scope.executor.add(work(future), reporter, Some(members));
        if let Phase::Uncommitted(waiting) = &mut *scope.phase.borrow_mut() {
            waiting.push(turn);
            return task;
        }
        turn.schedule();
        task
    }

    /// Cancels the tasks spawned so far, newest first. More can be spawned afterwards.
    pub fn cancel_all(&self) {
        self.0.cancel_all();
    }
}

impl Scope {
    /// A destructor that panics keeps no other task alive.
    fn cancel_all(&self) {
        let mut first_panic = None;
        for id in self.members.take().into_iter().rev() {
            let cancelled = catch_unwind(AssertUnwindSafe(|| self.executor.cancel(id)));
            match first_panic {
                Some(_) => cancelled.unwrap_or_else(discard_panic),
                None => first_panic = cancelled.err(),
            }
        }
        if let Some(payload) = first_panic {
            resume_unwind(payload);
        }
    }
}

impl Lifecycle for Scope {
    fn remembered(&self) {
        if let Phase::Uncommitted(waiting) = self.phase.replace(Phase::Open) {
            waiting.into_iter().for_each(Turn::schedule);
        }
    }

    fn forgotten(&self) {
        self.phase.replace(Phase::Closed);
        self.cancel_all();
    }

    fn abandoned(&self) {
        self.forgotten();
    }
}

impl<A> Composer<A> {
    /// A task scope for event handlers: the same one for as long as this call keeps being made.
    ///
    /// ```
    /// # use reprise::prelude::*;
    /// # async fn upload() {}
    /// fn on_upload(cx: &mut Composer<()>) -> impl Fn() + use<> {
    ///     let tasks = cx.tasks();
    ///     move || _ = tasks.spawn(upload())
    /// }
    /// ```
    #[track_caller]
    pub fn tasks(&mut self) -> Tasks {
        let scope = self.core.lifecycle(Location::caller(), (), |(), core| {
            Rc::new(Scope {
                executor: Services::of(core).executor.clone(),
                reporter: core.reporter(),
                members: Members::default(),
                phase: RefCell::new(Phase::Uncommitted(Vec::new())),
            })
        });
        Tasks(scope.clone())
    }
}
