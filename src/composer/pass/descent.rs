//! The walk down the due links.

use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Level, ShouldPause};
use crate::capacity;
use crate::composer::core::Core;
use crate::composer::scope::{Flags, ScopeId, reader};
use crate::composer::tools::Why;

/// Takes the path back to where a call found it, also when the callee unwinds.
struct Visiting<'a> {
    core: &'a mut Core,
    base: usize,
}

impl Drop for Visiting<'_> {
    #[inline]
    fn drop(&mut self) {
        self.core.leave_levels(self.base);
    }
}

impl Core {
    /// Does a callee's work now, unless calls are being deferred.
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
        self.push_level(id);
        let visiting = Visiting { core: self, base };
        if visiting.core.must_run(id) {
            visiting.core.run(id);
        }
        if visiting.core.table[id].first_due.is_some() {
            visiting.core.descend(base, None);
        }
    }

    /// Walks the composition from its root, or on from where it paused. Returns false on pausing.
    #[inline]
    pub(super) fn walk(&mut self, root: ScopeId, should_pause: ShouldPause<'_, '_>) -> bool {
        if self.pass.path.levels.is_empty() {
            self.push_level(root);
        }
        let finished = self.descend(0, should_pause);
        if finished {
            self.leave_levels(0);
            capacity::recycle(&mut self.pass.path.levels);
            capacity::recycle(&mut self.pass.path.queue);
        }
        finished
    }

    /// Works until the level at `base` has nothing left, or until an outer walk has to take over.
    fn descend(&mut self, base: usize, mut should_pause: ShouldPause<'_, '_>) -> bool {
        let mut progressed = false;
        while let Some(&Level { scope, .. }) = self.pass.path.levels.last() {
            if self.table[scope].is(Flags::WORK) {
                if base == 0 {
                    if progressed && self.asks_to_pause(&mut should_pause) {
                        return false;
                    }
                    progressed = true;
                    self.pass.deferring = should_pause.is_some();
                } else if self.pass.deferring {
                    break;
                }
                self.restart(scope);
                if self.pass.failure.is_some() && !self.recover(base) {
                    self.pass.rewind = None;
                    break;
                }
                if self.pass.rewind.is_some() {
                    self.rewind();
                    continue;
                }
            }
            loop {
                if let Some(child) = self.next_due_child() {
                    self.push_level(child);
                    break;
                }
                if self.pass.path.levels.len() == base + 1 {
                    return true;
                }
                self.pop_level();
            }
        }
        true
    }

    /// Runs a scope whose caller is not running.
    #[inline]
    fn restart(&mut self, id: ScopeId) {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            if self.must_run(id) {
                self.run(id);
            }
        }));
        if let Err(payload) = outcome {
            self.catch(payload);
        }
    }

    #[inline]
    fn must_run(&mut self, id: ScopeId) -> bool {
        let scope = &self.table[id];
        scope.is(Flags::MUST_RUN) || (scope.is(Flags::DOUBTFUL) && self.derived_inputs_differ(id))
    }

    #[inline(never)]
    fn derived_inputs_differ(&mut self, id: ScopeId) -> bool {
        self.table[id].flags.remove(Flags::DOUBTFUL);
        // A calculation that panics does so again in the body, inside the boundaries around its read.
        catch_unwind(AssertUnwindSafe(|| {
            let cause = self.subscriber.revalidate(reader(id));
            self.note_revalidated(id, cause);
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
            self.requeue_children();
        }
    }

    /// Where `id` is on the path.
    pub(super) fn depth_of(&self, id: ScopeId) -> Option<usize> {
        self.pass.path.levels.iter().rposition(|level| level.scope == id)
    }

    #[inline]
    fn push_level(&mut self, scope: ScopeId) {
        self.table[scope].flags |= Flags::ACTIVE;
        let path = &mut self.pass.path;
        path.levels.push(Level { scope, queue_start: path.queue.len() as u32 });
    }

    /// Leaves the innermost level, linking it to its parent if it still has work.
    #[inline]
    fn pop_level(&mut self) {
        self.requeue_children();
        let Some(Level { scope: id, .. }) = self.pass.path.levels.pop() else {
            return;
        };
        let scope = &mut self.table[id];
        scope.flags.remove(Flags::ACTIVE);
        if scope.has_work() {
            self.link(id);
        }
    }

    #[inline]
    fn leave_levels(&mut self, base: usize) {
        while self.pass.path.levels.len() > base {
            self.pop_level();
        }
    }

    /// Puts the innermost level's unvisited children back on its list.
    #[inline]
    fn requeue_children(&mut self) {
        let path = &mut self.pass.path;
        let Some(&Level { scope, queue_start }) = path.levels.last() else {
            return;
        };
        if path.queue.len() > queue_start as usize {
            for (_, child) in path.queue.drain(queue_start as usize..) {
                self.table[child].next_due = self.table[scope].first_due.replace(child);
            }
        }
    }

    #[inline(always)]
    fn next_due_child(&mut self) -> Option<ScopeId> {
        let level = *self.pass.path.levels.last()?;
        let queued = self.pass.path.queue.len() > level.queue_start as usize;
        if let Some(first) = self.table[level.scope].first_due.take() {
            if !queued && self.table[first].next_due.is_none() {
                let is_due = self.is_still_due(first);
                self.table[first].flags.remove(Flags::LINKED);
                return is_due.then_some(first);
            }
            self.enqueue(first, level.queue_start as usize);
        }
        let queue = &mut self.pass.path.queue;
        let (_, child) = (queue.len() > level.queue_start as usize).then(|| queue.pop())??;
        self.table[child].flags.remove(Flags::LINKED);
        Some(child)
    }

    /// Unlinks a listed child that its caller has since run or removed.
    #[inline]
    fn is_still_due(&mut self, child: ScopeId) -> bool {
        let due = self.table[child].has_work() && self.table.parent_of(child).is_some();
        self.table[child].flags.set(Flags::LINKED, due);
        due
    }

    /// Merges a list of due children into the innermost level's queue.
    #[inline(never)]
    fn enqueue(&mut self, first: ScopeId, start: usize) {
        let sorted = self.pass.path.queue.len();
        let mut next = Some(first);
        while let Some(child) = next {
            next = self.table[child].next_due;
            if self.is_still_due(child) {
                self.pass.path.queue.push((self.table.sibling_order(child), child));
            }
        }
        // Only what sorts after the last newcomer has to move: a write usually reaches a near sibling.
        let (queue, newcomers) = self.pass.path.queue.split_at(sorted);
        let Some(last) = newcomers.iter().map(|&(order, _)| order).max() else {
            return;
        };
        let settled = start + queue[start..].partition_point(|&(order, _)| order > last);
        self.pass.path.queue[settled..].sort_unstable_by_key(|&(order, _)| Reverse(order));
    }
}
