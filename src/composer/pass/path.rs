//! The due links, and the path by which a pass follows them.

use std::cmp::Reverse;

use crate::capacity;
use crate::composer::layout::Table;
use crate::composer::scope::{Flags, Role, ScopeId};
use crate::composer::unit::UnitId;

/// The scopes from the root down to the one being visited.
#[derive(Default)]
pub(in crate::composer) struct Path {
    pub(super) levels: Vec<Level>,
    /// The due children of each level in turn, last sibling first, with their sibling order.
    pub(super) queue: Vec<(u32, ScopeId)>,
}

#[derive(Clone, Copy)]
pub(super) struct Level {
    pub(super) scope: ScopeId,
    queue_start: u32,
}

/// Leads the walk to a scope that has work. Returns its composition, if that is yet to hear of it.
#[inline(always)]
pub(super) fn link(table: &mut Table, mut id: ScopeId) -> Option<UnitId> {
    loop {
        let (parent, scope) = (table.parent_of(id), &mut table[id]);
        if scope.is(Flags::LINKED) {
            return None;
        }
        let Some(parent) = parent else {
            return (scope.role == Role::Root).then_some(scope.unit);
        };
        scope.flags |= Flags::LINKED;
        scope.next_due = None;
        let above = &mut table[parent];
        let is_reached = above.is(Flags::ACTIVE | Flags::LINKED);
        if let Some(next) = above.first_due.replace(id) {
            table[id].next_due = Some(next);
        }
        if is_reached {
            return None;
        }
        id = parent;
    }
}

impl Path {
    #[inline(always)]
    pub(super) fn push(&mut self, table: &mut Table, scope: ScopeId) -> Level {
        let flags = &mut table[scope].flags;
        *flags |= Flags::ACTIVE;
        let level = Level { scope, queue_start: self.queue.len() as u32 };
        self.levels.push(level);
        level
    }

    /// Goes on in document order to the next scope that has work of its own, and returns it.
    /// Without one, it ends up at the level `base`.
    #[inline(never)]
    pub(super) fn advance(&mut self, table: &mut Table, base: usize) -> Option<ScopeId> {
        let mut level = *self.levels.last()?;
        loop {
            if let Some(child) = self.next_due_child(table, level) {
                table[child].flags.remove(Flags::LINKED);
                let has_work = table[child].is(Flags::WORK);
                level = self.push(table, child);
                if has_work {
                    return Some(child);
                }
            } else if self.levels.len() > base + 1 {
                self.levels.pop();
                leave(table, level.scope);
                level = *self.levels.last()?;
            } else {
                return None;
            }
        }
    }

    /// Leaves all but the first `kept` levels. Those that still have work stay due.
    #[inline(always)]
    pub(super) fn truncate(&mut self, table: &mut Table, kept: usize) {
        while self.levels.len() > kept {
            self.requeue_children(table);
            self.levels.pop().into_iter().for_each(|level| leave(table, level.scope));
        }
    }

    /// Puts the innermost level's unvisited children back on its list.
    #[inline(always)]
    pub(super) fn requeue_children(&mut self, table: &mut Table) {
        if let Some(&level) = self.levels.last()
            && self.queue.len() > level.queue_start as usize
        {
            self.requeue(table, level);
        }
    }

    #[cold]
    fn requeue(&mut self, table: &mut Table, level: Level) {
        for (_, child) in self.queue.drain(level.queue_start as usize..) {
            table[child].next_due = table[level.scope].first_due.replace(child);
        }
    }

    #[inline]
    pub(super) fn recycle(&mut self) {
        capacity::recycle(&mut self.levels);
        capacity::recycle(&mut self.queue);
    }

    #[inline(always)]
    fn next_due_child(&mut self, table: &mut Table, level: Level) -> Option<ScopeId> {
        let start = level.queue_start as usize;
        if let Some(first) = table[level.scope].first_due.take() {
            if self.queue.len() == start && table[first].next_due.is_none() {
                return is_still_due(table, first).then_some(first);
            }
            self.enqueue(table, first, start);
        }
        if self.queue.len() > start { self.queue.pop().map(|(_, child)| child) } else { None }
    }

    /// Merges a list of due children into the innermost level's queue.
    #[inline(never)]
    fn enqueue(&mut self, table: &mut Table, first: ScopeId, start: usize) {
        let sorted = self.queue.len();
        let (mut next, mut last) = (Some(first), 0);
        while let Some(child) = next {
            next = table[child].next_due;
            if is_still_due(table, child) {
                last = last.max(table.sibling_order(child));
                self.queue.push((table.sibling_order(child), child));
            }
        }
        // Only what sorts after the last newcomer has to move: a write usually reaches a near sibling.
        let settled = start + self.queue[start..sorted].partition_point(|&(order, _)| order > last);
        self.queue[settled..].sort_unstable_by_key(|&(order, _)| Reverse(order));
    }
}

/// Takes a scope off the path. If it still has work, its parent gets to it again.
#[inline(always)]
fn leave(table: &mut Table, id: ScopeId) {
    let scope = &mut table[id];
    scope.flags.remove(Flags::ACTIVE);
    if scope.has_work() {
        relink(table, id);
    }
}

/// Its composition is in the middle of a pass, and needs no telling.
#[cold]
fn relink(table: &mut Table, id: ScopeId) {
    link(table, id);
}

/// Unlinks a listed child that its caller has since run or removed.
#[inline(always)]
fn is_still_due(table: &mut Table, child: ScopeId) -> bool {
    let is_due = table[child].has_work() && table.parent_of(child).is_some();
    if !is_due {
        table[child].flags.remove(Flags::LINKED);
    }
    is_due
}
