//! Edits one tree for the compositions that commit to it.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Aftermath;
use crate::applier::{Handle, Lent};
use crate::capacity;
use crate::composer::core::Core;
use crate::composer::error::Error;
use crate::composer::layout::{Entry, Slot};
use crate::composer::scope::Flags;
use crate::composer::ticket::Mount;
use crate::composer::unit::UnitId;

impl Core {
    /// Every node that moves is detached before any is attached, and none is released before all
    /// are in place.
    #[inline]
    pub(super) fn apply(
        &mut self,
        units: &[UnitId],
        tree: &mut Lent<'_>,
        absent: bool,
        aftermath: &mut Aftermath,
    ) -> bool {
        for &id in units {
            let changes = &self.units[id.index()].changes;
            if !(changes.moved.is_empty()
                && changes.removed.is_empty()
                && changes.staged.is_empty())
            {
                self.step(id, tree, absent, |core, tree| core.take_away(id, tree, aftermath));
            }
        }
        for &id in units {
            let queued = (aftermath.entering.len(), aftermath.side_effects.len());
            self.step(id, tree, absent, |core, tree| core.put_in_place(id, tree, aftermath));
            if self.units[id.index()].ticket.is_poisoned() {
                // They are abandoned when the composition is disposed.
                aftermath.entering.truncate(queued.0);
                aftermath.side_effects.truncate(queued.1);
            }
        }
        for &id in units {
            let changes = &self.units[id.index()].changes;
            if !(changes.moved.is_empty() && changes.orphans.is_empty()) {
                self.step(id, tree, absent, |core, tree| core.release_orphans(id, tree));
            }
        }
        tree.set_muted(absent);
        let changed = tree.finish();
        if let Some(payload) = tree.take_panic() {
            let error = Error::from_applier_panic(payload);
            units.iter().for_each(|id| self.units[id.index()].ticket.set_poisoned(error.clone()));
            self.errors.push(error);
        }
        changed
    }

    /// Runs one composition's share of a step. A panic in the host poisons that composition alone.
    #[inline(always)]
    fn step(
        &mut self,
        id: UnitId,
        tree: &mut Lent<'_>,
        absent: bool,
        step: impl FnOnce(&mut Self, &mut Lent<'_>),
    ) {
        tree.set_muted(absent || self.units[id.index()].ticket.is_poisoned());
        step(self, tree);
        if let Some(payload) = tree.take_panic() {
            let error = Error::from_applier_panic(payload);
            self.units[id.index()].ticket.set_poisoned(error.clone());
            self.errors.push(error);
        }
    }

    fn take_away(&mut self, id: UnitId, tree: &mut Lent<'_>, aftermath: &mut Aftermath) {
        let changes = &mut self.units[id.index()].changes;
        for staged in changes.staged.drain(..) {
            let outcome = catch_unwind(AssertUnwindSafe(move || staged.commit()));
            self.errors.extend(outcome.err().map(Error::from_panic));
        }
        for &anchor in &changes.moved {
            let Some(scope) = self.table.resolve(anchor) else {
                continue;
            };
            let scope = &mut self.table[scope];
            if let Some(element) = scope.element.filter(|_| scope.is(Flags::MOVED)) {
                // One that has left and was never taken out goes with the commit of its former place.
                if !scope.is(Flags::BURIED) {
                    self.outline.detach(element, tree);
                } else if !self.outline.is_attached(element) {
                    changes.orphans.extend(scope.element.take());
                }
            }
        }
        // Only a property that left on its own has a node to be undone on.
        let mut index = 0;
        while let Some(Some(entry)) = changes.removed.get_mut(index) {
            index += entry.len();
            if let Entry::Slot(Slot::Property { setter, node, .. }) = entry
                && *node != Handle::MISSING
            {
                setter.as_mut().undo(tree, *node);
            }
        }
        if aftermath.removed.is_empty() {
            mem::swap(&mut aftermath.removed, &mut changes.removed);
        } else {
            aftermath.removed.append(&mut changes.removed);
        }
    }

    #[inline]
    fn put_in_place(&mut self, id: UnitId, tree: &mut Lent<'_>, aftermath: &mut Aftermath) {
        self.pass.unit = id;
        if self.table[self.units[id.index()].root].is(Flags::BURIED) {
            self.hand_over_marks(id);
        }
        let changes = self.changes();
        let mut touched = mem::take(&mut changes.touched);
        let staging = mem::take(&mut changes.reordered) && touched.len() > 1;
        while let Some(edit) = self.changes().lists.pop() {
            self.commit_list_edit(&edit, tree, aftermath);
        }
        if staging {
            self.outline.begin_staging();
        }
        for &anchor in &touched {
            if let Some(scope) = self.live_scope(anchor) {
                self.commit_scope(scope, tree, aftermath);
            }
        }
        capacity::recycle(&mut touched);
        let unit = &mut self.units[id.index()];
        unit.changes.touched = touched;
        if staging {
            self.outline.finish_staging(tree, &mut unit.changes.orphans);
        }
        let root = &mut self.table[unit.root];
        if root.is(Flags::BURIED) {
            if let Some(element) = root.element.take() {
                self.outline.detach(element, tree);
                unit.changes.orphans.push(element);
            }
            match (unit.mount.take(), &unit.ticket.mount) {
                (Some(mount), Mount::Portal(_)) => unit.changes.orphans.push(mount),
                (Some(mount), _) => self.outline.forget_node(mount, tree),
                (None, _) => {}
            }
        } else if let (None, Some(element)) = (unit.mount, root.element) {
            let mount = self.outline.add_node(match &unit.ticket.mount {
                Mount::Root(node) => tree.adopt(&**node),
                Mount::Portal(factory) => factory.borrow_mut().make(tree),
                Mount::Item(_) => return,
            });
            self.outline.attach(mount, None, element, tree);
            unit.mount = Some(mount);
        }
    }

    #[inline]
    fn release_orphans(&mut self, id: UnitId, tree: &mut Lent<'_>) {
        let changes = &mut self.units[id.index()].changes;
        if !changes.moved.is_empty() {
            for anchor in changes.moved.drain(..) {
                let scope = self.table.resolve(anchor);
                let Some(scope) = scope.filter(|&scope| !self.table[scope].is(Flags::BURIED))
                else {
                    continue;
                };
                let scope = &mut self.table[scope];
                if scope.element.is_none_or(|element| self.outline.is_attached(element)) {
                    scope.flags.remove(Flags::MOVED);
                }
            }
        }
        if !changes.orphans.is_empty() {
            self.outline.release(&changes.orphans, tree);
            capacity::recycle(&mut changes.orphans);
        }
    }
}
