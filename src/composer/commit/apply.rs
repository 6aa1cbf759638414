//! Edits one tree for the compositions that commit to it.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::aftermath::{Aftermath, Queued};
use crate::applier::{Handle, Lent};
use crate::capacity;
use crate::composer::core::Core;
use crate::composer::error::Error;
use crate::composer::layout::{Entry, Slot};
use crate::composer::scope::{Flags, Marks};
use crate::composer::target::InHand;
use crate::composer::ticket::Mount;
use crate::composer::unit::UnitId;

impl Core {
    /// Every node that moves is detached before any is attached, and none is released before all
    /// are in place.
    pub(super) fn apply(
        &mut self,
        units: &[UnitId],
        tree: &mut Lent<'_>,
        absent: bool,
        aftermath: &mut Aftermath,
    ) -> bool {
        for &id in units {
            self.step(id, tree, absent, |core, tree| core.take_away(id, tree, aftermath));
        }
        for &id in units {
            let queued = aftermath.queued();
            self.step(id, tree, absent, |core, tree| core.put_in_place(id, tree, aftermath));
            if self.units[id.index()].ticket.is_poisoned() {
                aftermath.withdraw(queued);
            }
        }
        for &id in units {
            self.step(id, tree, absent, |core, tree| {
                core.end_moves(id);
                core.release_orphans(id, tree);
            });
        }
        tree.set_muted(absent);
        let changed = tree.finish();
        self.blame(units, tree);
        changed
    }

    /// What [`apply`](Self::apply) comes to in most frames, for one composition that stays where it is.
    #[inline(always)]
    pub(super) fn apply_alone(
        &mut self,
        id: UnitId,
        in_hand: InHand<'_>,
        aftermath: &mut Aftermath,
    ) -> bool {
        let mut nodes = in_hand.target.nodes.borrow_mut();
        let tree = &mut Lent::new(in_hand.tree, &mut **nodes);
        let changes = &self.units[id.index()].changes;
        if changes.removed.len() + changes.staged.len() > 0 {
            self.take_away(id, tree, aftermath);
        }
        self.commit_marks(id, tree, aftermath);
        if tree.is_muted() {
            aftermath.withdraw(Queued::default());
        }
        self.release_orphans(id, tree);
        self.blame(&[id], tree);
        tree.set_muted(false);
        let changed = tree.finish();
        self.blame(&[id], tree);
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
        self.blame(&[id], tree);
    }

    /// Poisons `units` if the host has panicked since the last call.
    #[inline(always)]
    fn blame(&mut self, units: &[UnitId], tree: &mut Lent<'_>) {
        if let Some(payload) = tree.take_panic() {
            self.poison(units, Error::from_applier_panic(payload));
        }
    }

    #[cold]
    fn poison(&mut self, units: &[UnitId], error: Error) {
        units.iter().for_each(|id| self.units[id.index()].ticket.set_poisoned(error.clone()));
        self.errors.push(error);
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
            if let Some(element) = scope.element.filter(|_| scope.marks.contains(Marks::MOVED)) {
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
        if aftermath.removed.is_empty() && !changes.removed.is_empty() {
            mem::swap(&mut aftermath.removed, &mut changes.removed);
        } else {
            aftermath.removed.append(&mut changes.removed);
        }
    }

    #[inline(always)]
    fn commit_marks(&mut self, id: UnitId, tree: &mut Lent<'_>, aftermath: &mut Aftermath) {
        self.pass.unit = id;
        let changes = self.changes();
        let mut touched = mem::take(&mut changes.touched);
        let staging = mem::take(&mut changes.reordered) && touched.len() > 1;
        if !changes.lists.is_empty() {
            self.commit_list_edits(tree, aftermath);
        }
        if staging {
            self.outline.begin_staging();
        }
        for (index, &anchor) in touched.iter().enumerate() {
            if let Some(next) = touched.get(index + 2).and_then(|&next| self.table.resolve(next)) {
                self.table.prefetch_entries(next);
            }
            if let Some(scope) = self.live_scope(anchor) {
                self.commit_scope(scope, tree, aftermath);
            }
        }
        capacity::recycle(&mut touched);
        let changes = &mut self.units[id.index()].changes;
        changes.touched = touched;
        if staging {
            self.outline.finish_staging(tree, &mut changes.orphans);
        }
    }

    fn put_in_place(&mut self, id: UnitId, tree: &mut Lent<'_>, aftermath: &mut Aftermath) {
        self.pass.unit = id;
        if self.table[self.units[id.index()].root].is(Flags::BURIED) {
            self.hand_over_marks(id);
        }
        self.commit_marks(id, tree, aftermath);
        let unit = &mut self.units[id.index()];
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

    fn end_moves(&mut self, id: UnitId) {
        for anchor in self.units[id.index()].changes.moved.drain(..) {
            let Some(scope) = self.table.resolve(anchor) else { continue };
            let scope = &mut self.table[scope];
            if !scope.is(Flags::BURIED)
                && scope.element.is_none_or(|element| self.outline.is_attached(element))
            {
                scope.marks.remove(Marks::MOVED);
            }
        }
    }

    #[inline(always)]
    fn release_orphans(&mut self, id: UnitId, tree: &mut Lent<'_>) {
        let orphans = &mut self.units[id.index()].changes.orphans;
        if !orphans.is_empty() {
            self.outline.release(orphans, tree);
            capacity::recycle(orphans);
        }
    }
}
