//! The commit: turns the marks that passes have left into edits of the host's tree.
//!
//! In order: `select` picks the compositions that are whole; `bury` goes through what they removed;
//! `apply` edits each tree between one `begin_changes` and one `end_changes`; and the `aftermath`
//! runs effects and destructors, once the runtime is no longer borrowed.

mod aftermath;
mod apply;
mod bequest;
mod build;
mod bury;
mod select;
mod update;

use std::any::Any;
use std::rc::Rc;

use super::core::Core;
use super::target::InHand;
use super::unit::{Phase, UnitId};
use crate::applier::Lent;
use crate::sorting::sort_by_number;
pub(super) use aftermath::Aftermath;
pub(super) use build::Builder;

impl Core {
    /// Commits `batch`, which it empties, and returns whether a tree changed. Without a tree in
    /// hand no host hears of it.
    #[inline(always)]
    pub(super) fn commit(
        &mut self,
        batch: &mut Vec<UnitId>,
        in_hand: Option<InHand<'_>>,
        aftermath: &mut Aftermath,
    ) -> bool {
        if !matches!(batch[..], [id] if !self.units[id.index()].has_departures()) {
            self.bury(batch, aftermath);
            // While the outline is still that of the last commit.
            self.outline.sort(&mut aftermath.leaving);
        }
        let changed = match (&batch[..], in_hand) {
            (&[id], Some(in_hand)) if self.units[id.index()].stays_on(in_hand.target) => {
                self.apply_alone(id, in_hand, aftermath)
            }
            (_, in_hand) => self.apply_tree_by_tree(batch, in_hand, aftermath),
        };
        self.outline.sort(&mut aftermath.entering);
        self.outline.sort(&mut aftermath.side_effects);
        batch.iter().for_each(|&id| self.finish_commit(id));
        batch.clear();
        // Only now, or one that has left in this commit would ask for a frame.
        self.unblock(false);
        changed
    }

    #[inline(never)]
    fn apply_tree_by_tree(
        &mut self,
        mut batch: &mut [UnitId],
        mut in_hand: Option<InHand<'_>>,
        aftermath: &mut Aftermath,
    ) -> bool {
        if batch.len() > 1 {
            sort_by_number(batch, |id| self.units[id.index()].serial);
        }
        let mut changed = false;
        while !batch.is_empty() {
            let count = self.gather_same_tree(batch);
            let (together, others) = batch.split_at_mut(count);
            changed |=
                self.commit_to_tree(together, in_hand.as_mut().map(InHand::reborrow), aftermath);
            batch = others;
        }
        changed
    }

    /// Moves the compositions that share the first one's tree to the front, and counts them.
    #[inline]
    fn gather_same_tree(&self, units: &mut [UnitId]) -> usize {
        let target_of = |id: &UnitId| &self.units[id.index()].ticket.target;
        let first = units[0];
        let is_elsewhere = |id: &UnitId| !Rc::ptr_eq(target_of(id), target_of(&first));
        if !units[1..].iter().any(is_elsewhere) {
            return units.len();
        }
        sort_by_number(units, |id| is_elsewhere(id).into());
        units.partition_point(|id| !is_elsewhere(id))
    }

    #[inline]
    fn commit_to_tree(
        &mut self,
        units: &[UnitId],
        in_hand: Option<InHand<'_>>,
        aftermath: &mut Aftermath,
    ) -> bool {
        let target = self.units[units[0].index()].ticket.target.clone();
        let mut borrowed;
        let tree: Option<&mut dyn Any> = match in_hand {
            Some(in_hand) if Rc::ptr_eq(in_hand.target, &target) => Some(in_hand.tree),
            Some(_) => {
                borrowed = target.owned.as_ref().and_then(|tree| tree.try_borrow_mut().ok());
                borrowed.as_deref_mut()
            }
            None => None,
        };
        let (absent, mut no_tree) = (tree.is_none(), ());
        let mut nodes = target.nodes.borrow_mut();
        self.apply(
            units,
            &mut Lent::new(tree.unwrap_or(&mut no_tree), &mut **nodes),
            absent,
            aftermath,
        )
    }

    #[inline(always)]
    fn finish_commit(&mut self, id: UnitId) {
        let unit = self.set_phase(id, Phase::Idle);
        unit.committing = false;
        if !unit.changes.partners.is_empty() {
            unit.changes.partners.clear();
        }
        let (root, poisoned, has_failed) =
            (unit.root, unit.ticket.is_poisoned(), !unit.failed.is_empty());
        if self.table[root].is(super::scope::Flags::BURIED) {
            self.remove_unit(id);
        } else if poisoned {
            self.set_phase(id, Phase::Held);
        } else if has_failed {
            let unit = &mut self.units[id.index()];
            unit.failed.clear();
            unit.ticket.set_error(None);
        }
    }

    #[cold]
    fn remove_unit(&mut self, id: UnitId) {
        self.units.remove(id.index()).ticket.forget_unit();
        crate::capacity::trim(&mut self.units);
        self.end_line_behind(id);
        // Its own entry must not ask for a frame.
        self.first_ready();
        if let Some(paused) = &mut self.frame {
            paused.units.retain(|&unit| unit != id);
            paused.unfinished.retain(|&unit| unit != id);
        }
    }
}
