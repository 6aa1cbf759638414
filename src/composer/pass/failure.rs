//! What a pass does about a panic or a `cx.fail`.

use std::any::Any;
use std::rc::Rc;

use super::InlineCall;
use crate::composer::boundary::Boundary;
use crate::composer::core::Core;
use crate::composer::env::Env;
use crate::composer::error::{Error, StackFrame};
use crate::composer::info::{Info, Site};
use crate::composer::layout::Entry;
use crate::composer::scope::{Flags, Role, ScopeId};
use crate::composer::tools::Why;

/// After this many runs for its boundaries in one pass, a scope defers no more calls to a budget.
const MAX_RECOVERIES: usize = 16;

/// An error on its way to a boundary, or else to the host. Meanwhile all calls are deferred.
pub(in crate::composer) struct Failure {
    error: Error,
    pub(in crate::composer) boundary: Option<Rc<Boundary>>,
    culprit: ScopeId,
    /// The scopes that a panic cut short.
    interrupted: Vec<ScopeId>,
}

/// Where a panic began, noted by the first group that it closes.
pub(super) struct Unwinding {
    stack: Vec<StackFrame>,
    boundary: Option<Rc<Boundary>>,
    culprit: ScopeId,
    interrupted: Vec<ScopeId>,
    /// The scope that it is in, once it has closed a group of that.
    within: Option<ScopeId>,
}

impl Core {
    #[inline]
    pub(in crate::composer) fn begin_inline_call(&mut self, site: Site, info: &'static Info) {
        let watched = self.watch_inline_call(site, info);
        let depth = self.pass.path.levels.len();
        self.pass.inline_calls.push(InlineCall { site, info, depth, _watched: watched });
    }

    #[inline]
    pub(in crate::composer) fn end_inline_call(&mut self) {
        self.pass.inline_calls.pop();
    }

    /// Called by every guard as it closes. Returns whether a panic is the reason.
    #[inline]
    pub(in crate::composer) fn note_exit(&mut self) -> bool {
        self.pass.may_be_unwinding() && self.note_unusual_exit()
    }

    #[cold]
    fn note_unusual_exit(&mut self) -> bool {
        let (is_panicking, noted) = (std::thread::panicking(), self.pass.unwinding.take());
        if is_panicking {
            let mut unwinding = noted.unwrap_or_else(|| self.capture_position());
            unwinding.within = Some(self.scope());
            self.pass.unwinding = Some(unwinding);
        } else if let Some(catcher) = noted.and_then(|unwinding| unwinding.within) {
            // User code has caught the panic.
            self.suspend_passed_over(catcher, &self.table[catcher].env.clone());
        }
        is_panicking
    }

    #[cold]
    pub(in crate::composer) fn note_interrupted(&mut self, scope: ScopeId) {
        if let Some(unwinding) = &mut self.pass.unwinding {
            unwinding.interrupted.push(scope);
            unwinding.within = None;
        }
        self.suspend_passed_over(scope, &self.env.clone());
    }

    /// A panic has kept `caller` from handing `env` to some of its children. Those wait for its next
    /// run, or they would read the locals, and report to the boundary, of where it was before.
    fn suspend_passed_over(&mut self, caller: ScopeId, env: &Rc<Env>) {
        let mut pending = vec![(caller, false)];
        while let Some((parent, is_suspended)) = pending.pop() {
            if is_suspended {
                self.make_dormant(parent);
            }
            for child in self.table.entries(parent).filter_map(Entry::link) {
                let scope = &self.table[child];
                if scope.role == Role::Chunk {
                    pending.push((child, is_suspended));
                } else if is_suspended || !scope.env.stems_from(env, caller) {
                    pending.push((child, true));
                }
            }
        }
    }

    /// Turns a caught panic into the pass's failure.
    #[cold]
    pub(in crate::composer) fn catch(&mut self, payload: Box<dyn Any + Send>) {
        let position = self.pass.unwinding.take().unwrap_or_else(|| self.capture_position());
        self.fail_at(*position, Error::from_panic(payload));
    }

    /// Like [`catch`](Self::catch), but gives back a panic that is meant for another boundary.
    #[cold]
    pub(in crate::composer) fn catch_for(
        &mut self,
        boundary: &Rc<Boundary>,
        payload: Box<dyn Any + Send>,
    ) -> Option<Box<dyn Any + Send>> {
        let target = self.pass.unwinding.as_ref().map(|unwinding| unwinding.boundary.as_ref());
        if target.is_some_and(|target| target.is_none_or(|target| !Rc::ptr_eq(target, boundary))) {
            return Some(payload);
        }
        self.catch(payload);
        None
    }

    /// Panics, to the nearest boundary outside the recursion that has reached a limit.
    #[cold]
    pub(super) fn end_recursion(&mut self, message: std::fmt::Arguments<'_>) -> ! {
        let mut position = self.capture_position();
        position.boundary = Boundary::outside_recursion(position.boundary.take());
        self.pass.unwinding = Some(position);
        panic!("{message}")
    }

    /// Fails the running scope without unwinding.
    #[cold]
    pub(in crate::composer) fn fail(&mut self, error: Error) {
        self.fail_at(*self.capture_position(), error);
    }

    fn fail_at(&mut self, position: Unwinding, error: Error) {
        let Unwinding { stack, boundary, culprit, interrupted, .. } = position;
        self.add_failure(Box::new(Failure {
            error: error.with_stack(stack),
            boundary,
            culprit,
            interrupted,
        }));
    }

    pub(in crate::composer) fn add_failure(&mut self, failure: Box<Failure>) {
        self.pass.deferring = true;
        match &mut self.pass.failure {
            None => self.pass.failure = Some(failure),
            // It runs again after the first is dealt with, and fails again if it still has reason to.
            Some(first) => {
                first.interrupted.extend(failure.interrupted.into_iter().chain([failure.culprit]))
            }
        }
    }

    /// Hands the failure to its boundary if the walk that starts at `base` has entered that.
    #[cold]
    pub(super) fn recover(&mut self, base: usize) -> bool {
        let owner = self.pass.failure.as_ref().and_then(|failure| failure.boundary.as_ref());
        // An owner that catches a panic may never get to its boundary, and would be run for ever.
        let owner = owner.filter(|boundary| !boundary.has_error());
        let owner = owner.and_then(|boundary| self.table.resolve(boundary.owner()));
        if owner.and_then(|owner| self.depth_of(owner)).is_none_or(|depth| depth < base) {
            return false;
        }
        if let Some(failure) = self.pass.failure.take() {
            self.show_in_boundary(*failure);
        }
        if let Some(owner) = owner {
            self.rerun_entered(owner, Why::Boundary);
            if self.pass.is_sliced {
                *self.pass.path.recoveries.entry(owner).or_default() += 1;
            }
        }
        true
    }

    /// Whether a scope has to make its calls at once, whatever the budget. Each deferred call that
    /// fails costs another run of the boundary's owner, which in a loop is quadratic.
    #[inline]
    pub(super) fn keeps_recovering(&self, id: ScopeId) -> bool {
        self.pass.path.recoveries.get(&id).is_some_and(|&count| count >= MAX_RECOVERIES)
    }

    /// Gives a failure to its boundary, whose owner is running or about to.
    #[cold]
    pub(in crate::composer) fn show_in_boundary(&mut self, failure: Failure) {
        let Some(boundary) = failure.boundary else {
            return;
        };
        // The content is discarded, but another place may yet claim movable content in it.
        let owner = self.table.resolve(boundary.owner());
        for scope in failure.interrupted.into_iter().chain([failure.culprit]) {
            if Some(scope) != owner {
                self.table[scope].flags |= Flags::MUST_RUN;
                if !self.table[scope].is(Flags::ACTIVE) {
                    self.link(scope);
                }
            }
        }
        boundary.show(failure.error);
    }

    /// Puts the culprit to sleep. The composition commits nothing until it has run again or left.
    #[cold]
    pub(super) fn hold_back(&mut self, failure: Failure) {
        let Failure { error, boundary, culprit, interrupted } = failure;
        // An input of it or of its callers that has changed since it failed would not wake it again.
        // A list that is due only because it has rows left to add is not stale.
        let is_out_of_date = self.ancestry(culprit).any(|scope| {
            let flags = self.table[scope].flags;
            flags.contains(Flags::MUST_RUN) || flags.contains(Flags::DOUBTFUL)
        });
        for scope in interrupted.into_iter().filter(|&scope| scope != culprit) {
            self.force(scope, Why::Interrupted);
        }
        let flags = &mut self.table[culprit].flags;
        *flags = (*flags - Flags::STALE - Flags::WORK) | Flags::FAILED;
        let unit = &mut self.units[self.pass.unit.index()];
        unit.failed.push(self.table.anchor_of(culprit));
        unit.ticket.set_error(Some(error.clone()));
        if is_out_of_date {
            unit.ticket.retry();
        }
        // A boundary here is one of a parent composition.
        let boundary = boundary.filter(|_| !unit.ticket.is_prefetched());
        self.errors.extend(Boundary::offer(boundary, error));
    }

    fn capture_position(&self) -> Box<Unwinding> {
        Box::new(Unwinding {
            stack: self.running_stack(),
            boundary: self.env.boundary.clone(),
            culprit: self.pass.path.levels.last().map_or(self.scope(), |level| level.scope),
            interrupted: Vec::new(),
            within: None,
        })
    }
}
