//! The walk down the due links.

use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::ShouldPause;
use crate::capacity::Headroom;
use crate::composer::core::Core;
use crate::composer::scope::{Flags, Marks, Role, ScopeId, reader};
use crate::composer::tools::Why;

/// Takes the path back to where a call found it, also when the callee unwinds.
struct Visiting<'a> {
    core: &'a mut Core,
    base: usize,
}

impl Drop for Visiting<'_> {
    #[cold]
    fn drop(&mut self) {
        self.core.leave_levels(self.base);
    }
}

impl Core {
    /// Does a callee's work now, unless calls are being deferred.
    #[inline(always)]
    pub(in crate::composer) fn visit_or_defer(&mut self, id: ScopeId) {
        self.check_depth(id);
        // Once one call is deferred so are the rest, which keeps document order.
        self.pass.deferring |= self.stack_is_deep();
        if self.pass.deferring { self.defer(id) } else { self.visit(id) }
    }

    /// Leaves a child of the running scope for the walk to reach.
    #[inline]
    pub(in crate::composer) fn defer(&mut self, id: ScopeId) {
        let scope = &mut self.table[id];
        if scope.is(Flags::STALE) {
            scope.flags |= Flags::DUE;
        }
        self.link(id);
    }

    /// Runs a callee if it must run, then the due scopes below it. Its panics reach the caller.
    #[inline]
    pub(in crate::composer) fn visit(&mut self, id: ScopeId) {
        let base = self.pass.path.levels.len();
        self.pass.path.push(&mut self.table, id);
        let visiting = Visiting { core: self, base };
        visiting.core.run_if_needed(id);
        // While calls are deferred, a walk from here would go all the way down only to come back.
        if visiting.core.table[id].first_due.is_some() && !visiting.core.pass.deferring {
            visiting.core.descend(base, None);
        }
        // The same as dropping it, without the call.
        ManuallyDrop::new(visiting).core.leave_levels(base);
    }

    /// Walks the composition from its root, or on from where it paused. Returns false on pausing.
    #[inline]
    pub(super) fn walk(&mut self, root: ScopeId, should_pause: ShouldPause<'_, '_>) -> bool {
        self.pass.is_sliced = should_pause.is_some();
        let has_paused = !self.pass.path.levels.is_empty();
        if !has_paused {
            self.pass.path.push(&mut self.table, root);
        }
        let finished = self.descend(0, should_pause);
        if finished {
            self.leave_levels(0);
            self.pass.path.recycle();
            if self.pass.is_sliced || has_paused {
                self.set_headroom(Headroom::Usual);
                self.pass.path.recoveries = Default::default();
            }
        }
        finished
    }

    #[inline(never)]
    fn set_headroom(&mut self, headroom: Headroom) {
        self.table.set_headroom(headroom);
        self.subscriber.set_headroom(headroom);
    }

    /// Works until the level at `base` has nothing left, or until an outer walk has to take over.
    fn descend(&mut self, base: usize, mut should_pause: ShouldPause<'_, '_>) -> bool {
        let mut progressed = false;
        let mut next = self.innermost_or_next(base);
        while let Some(scope) = next {
            if base == 0 {
                if self.pass.is_sliced {
                    self.set_headroom(Headroom::Ample { waiting: self.pass.path.queue.len() });
                    if progressed && self.asks_to_pause(&mut should_pause) {
                        return false;
                    }
                }
                progressed = true;
                self.pass.deferring = self.pass.is_sliced && !self.keeps_recovering(scope);
            } else if self.pass.deferring {
                break;
            }
            self.restart(scope);
            if self.pass.failure.is_some() && !self.recover(base) {
                self.pass.rewind = None;
                break;
            }
            next = if self.pass.rewind.is_some() {
                self.rewind();
                self.innermost_or_next(base)
            } else {
                self.pass.path.advance(&mut self.table, base)
            };
        }
        true
    }

    /// The first scope that has work of its own, from the innermost on the path on.
    #[inline(always)]
    fn innermost_or_next(&mut self, base: usize) -> Option<ScopeId> {
        let innermost = self.pass.path.levels.last()?.scope;
        if self.table[innermost].is(Flags::WORK) {
            return Some(innermost);
        }
        self.pass.path.advance(&mut self.table, base)
    }

    /// Runs a scope whose caller is not running.
    #[inline(always)]
    fn restart(&mut self, id: ScopeId) {
        let outcome = catch_unwind(AssertUnwindSafe(|| self.run_if_needed(id)));
        if let Err(payload) = outcome {
            self.catch(payload);
        }
    }

    #[inline(always)]
    fn run_if_needed(&mut self, id: ScopeId) {
        let scope = &self.table[id];
        let is_binding = scope.role == Role::Binding;
        if scope.is(Flags::MUST_RUN) || scope.is(Flags::DOUBTFUL) && self.derived_inputs_differ(id)
        {
            if is_binding { self.run_binding(id) } else { self.run(id) }
        }
    }

    #[inline(never)]
    fn derived_inputs_differ(&mut self, id: ScopeId) -> bool {
        self.table[id].flags.remove(Flags::DOUBTFUL);
        // A calculation that panics does so again in the body, inside the boundaries around its read.
        catch_unwind(AssertUnwindSafe(|| {
            let cause = self.subscriber.revalidate(reader(id));
            self.note_revalidated(id, cause);
            let scope = &mut self.table[id];
            if let Some(cause) = cause.filter(|_| scope.marks.contains(Marks::WROTE_INPUT)) {
                self.warnings.wrote_what_it_read(scope.info, cause);
            }
            scope.marks.remove(Marks::WROTE_INPUT);
            cause.is_some()
        }))
        .unwrap_or(true)
    }

    /// Makes a scope on the path run again, unless it is running.
    pub(in crate::composer) fn rerun_entered(&mut self, id: ScopeId, why: Why) {
        let scope = &mut self.table[id];
        if scope.body.is_some() {
            scope.flags |= Flags::MUST_RUN;
            self.pass.rewind = Some(id);
            self.note_forced(id, why);
        }
    }

    /// Goes back up to the scope that has to run again.
    #[cold]
    fn rewind(&mut self) {
        if let Some(depth) = self.pass.rewind.take().and_then(|target| self.depth_of(target)) {
            self.leave_levels(depth + 1);
            self.pass.path.requeue_children(&mut self.table);
        }
    }

    /// Where `id` is on the path.
    pub(super) fn depth_of(&self, id: ScopeId) -> Option<usize> {
        self.pass.path.levels.iter().rposition(|level| level.scope == id)
    }

    #[inline(always)]
    fn leave_levels(&mut self, kept: usize) {
        self.pass.path.truncate(&mut self.table, kept);
    }
}
