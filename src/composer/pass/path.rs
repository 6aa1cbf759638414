//! The due links, and the path by which a pass follows them.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::capacity;
use crate::composer::layout::Table;
use crate::composer::scope::{Flags, Role, Scope, ScopeId};
use crate::composer::unit::UnitId;

/// The scopes from the root down to the one being visited.
#[derive(Default)]
pub(in crate::composer) struct Path {
    pub(super) levels: Vec<Level>,
    /// The due children of each level in turn, last sibling first, with their sibling order.
    pub(super) queue: Vec<(u32, ScopeId)>,
    /// In a pass that may pause: how often each scope has had to run again for one of its boundaries.
    pub(super) recoveries: HashMap<ScopeId, usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Level {
    pub(super) scope: ScopeId,
    queue_start: u32,
}

/// Leads the walk to a scope that has work. Returns its composition, if that is yet to hear of it.
#[inline(always)]
pub(super) fn link(table: &mut Table, mut id: ScopeId) -> Option<UnitId> {
    let (mut parent, mut scope) = table.parent_and_data(id);
    if scope.is(Flags::LINKED) {
        return None;
    }
    while let Some(above) = parent {
        scope.flags |= Flags::LINKED;
        scope.next_due = None;
        (parent, scope) = table.parent_and_data(above);
        if let Some(next) = scope.first_due.replace(id) {
            table[id].next_due = Some(next);
            scope = &mut table[above];
        }
        if scope.is(Flags::ACTIVE | Flags::LINKED) {
            return None;
        }
        id = above;
    }
    (scope.role == Role::Root).then_some(scope.unit)
}

impl Path {
    #[inline(always)]
    pub(super) fn push(&mut self, table: &mut Table, scope: ScopeId) {
        table[scope].flags |= Flags::ACTIVE;
        self.levels.push(Level { scope, queue_start: self.queue.len() as u32 });
    }

    /// Goes on in document order to the next scope that has work of its own, and returns it.
    /// Without one, it ends up at the level `base`.
    #[inline(never)]
    pub(super) fn advance(&mut self, table: &mut Table, base: usize) -> Option<ScopeId> {
        loop {
            let level = *self.levels.last()?;
            let (scope, start) = (&mut table[level.scope], level.queue_start as usize);
            let mut next = scope.first_due.take();
            if self.queue.len() > start {
                next.into_iter().for_each(|first| self.enqueue(table, first, start));
                next = self.dequeue(table, start);
            } else if next.is_none() {
                if self.levels.len() <= base + 1 {
                    return None;
                }
                self.levels.pop();
                leave(table, level.scope);
                continue;
            }
            if let Some(found) = next.and_then(|first| self.go_down(table, first)) {
                return Some(found);
            }
        }
    }

    /// Follows the first due child of each level, from a list of them at the innermost one, until a
    /// scope has work of its own or the links end.
    #[inline(always)]
    fn go_down(&mut self, table: &mut Table, mut id: ScopeId) -> Option<ScopeId> {
        loop {
            let (parent, scope) = table.parent_and_data(id);
            if scope.next_due.is_some() {
                let start = self.queue.len();
                self.enqueue(table, id, start);
                id = self.dequeue(table, start)?;
                continue;
            }
            scope.flags.remove(Flags::LINKED);
            if !is_still_due(scope, parent) {
                return None;
            }
            scope.flags |= Flags::ACTIVE;
            self.levels.push(Level { scope: id, queue_start: self.queue.len() as u32 });
            if scope.is(Flags::WORK) {
                return Some(id);
            }
            id = scope.first_due.take()?;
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
    fn dequeue(&mut self, table: &Table, start: usize) -> Option<ScopeId> {
        if let [.., (_, later), (_, next), _] = self.queue[..] {
            table.prefetch(later);
            table.prefetch_entries(next);
        }
        if self.queue.len() > start { self.queue.pop().map(|(_, child)| child) } else { None }
    }

    /// Merges a list of due children into the innermost level's queue.
    #[inline(never)]
    fn enqueue(&mut self, table: &mut Table, first: ScopeId, start: usize) {
        let sorted = self.queue.len();
        let (mut next, mut last) = (Some(first), 0);
        while let Some(child) = next {
            let order = table.sibling_order(child);
            let (parent, scope) = table.parent_and_data(child);
            next = scope.next_due.take();
            if is_still_due(scope, parent) {
                last = last.max(order);
                self.queue.push((order, child));
            } else {
                scope.flags.remove(Flags::LINKED);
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

/// A listed child's caller may have run or removed it since.
#[inline(always)]
fn is_still_due(child: &Scope, parent: Option<ScopeId>) -> bool {
    child.has_work() && parent.is_some()
}
