//! Goes through what has left the table: its effects leave, and its scopes stop listening.

use std::mem;

use super::Aftermath;
use crate::composer::core::Core;
use crate::composer::layout::{Effect, Entry, Slot};
use crate::composer::scope::{Flags, Marks, Role, ScopeId, reader};
use crate::composer::ticket::Ticket;
use crate::composer::unit::UnitId;

impl Core {
    /// Adds to `batch` the child compositions that leave with their anchors.
    #[inline(never)]
    pub(super) fn bury(&mut self, batch: &mut Vec<UnitId>, aftermath: &mut Aftermath) {
        let mut next = 0;
        while let Some(&id) = batch.get(next) {
            next += 1;
            let unit = &mut self.units[id.index()];
            let first = aftermath.buried.len();
            while let Some((marker, hook)) = unit.changes.retired.pop() {
                aftermath.retire(marker, hook);
            }
            unit.changes.removed.iter().flatten().for_each(|entry| note_removed(entry, aftermath));
            if unit.ticket.is_disposed() {
                aftermath.buried.push(unit.root);
            }
            while let Some(child) = self.units[id.index()].changes.evicted.pop() {
                self.doom(&child, batch, &mut aftermath.buried);
            }
            if aftermath.buried.len() > first {
                self.bury_scopes(first, batch, aftermath);
            }
        }
    }

    /// Buries the scopes listed from `next` on, and lists those below them.
    #[inline(never)]
    fn bury_scopes(&mut self, mut next: usize, batch: &mut Vec<UnitId>, aftermath: &mut Aftermath) {
        while let Some(&id) = aftermath.buried.get(next) {
            next += 1;
            let scope = &mut self.table[id];
            if scope.is(Flags::BURIED) {
                aftermath.buried.remove(next - 1);
                next -= 1;
                continue;
            }
            scope.flags |= Flags::BURIED | Flags::DORMANT;
            let (role, marks) = (scope.role, scope.marks);
            if role == Role::Root {
                scope.role = Role::Ordinary;
            }
            self.subscriber.forget(reader(id));
            if marks.contains(Marks::BRANCHING) {
                self.table.entries(id).for_each(|entry| note_removed(entry, aftermath));
            }
            if role == Role::Context {
                for child in self.take_dependants(id) {
                    self.doom(&child, batch, &mut aftermath.buried);
                }
            }
        }
    }

    fn doom(&mut self, ticket: &Ticket, batch: &mut Vec<UnitId>, buried: &mut Vec<ScopeId>) {
        let was_disposed = ticket.is_disposed();
        ticket.mark_disposed();
        let Some(id) = ticket.unit() else { return };
        let unit = &mut self.units[id.index()];
        if !mem::replace(&mut unit.committing, true) {
            batch.push(id);
        } else if !was_disposed {
            // Its turn may have passed.
            buried.push(unit.root);
        }
    }
}

#[inline]
fn note_removed(entry: &Entry, aftermath: &mut Aftermath) {
    match entry {
        Entry::Link { segment, .. } => aftermath.buried.push(*segment),
        Entry::Slot(Slot::Effect(Effect { hook: Some(hook), element, .. })) => {
            aftermath.retire(*element, hook.clone())
        }
        Entry::Slot(_) | Entry::Group { .. } => {}
    }
}
