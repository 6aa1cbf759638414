//! Takes an instance from its former place to a new one.

use std::rc::Rc;

use crate::composer::core::Core;
use crate::composer::pass::Round;
use crate::composer::scope::{Flags, Marks, ScopeId};
use crate::composer::ticket::Tie;
use crate::composer::tools::Why;
use crate::composer::unit::{Phase, UnitId};
use crate::slot_table::Anchor;

/// A scope, with the composition that it is in or was removed from.
#[derive(Clone, Copy)]
pub(super) struct Located {
    pub(super) scope: ScopeId,
    pub(super) unit: UnitId,
}

impl Core {
    /// The instance, if it has lost its place and `round` can commit its move.
    pub(super) fn claimable(&self, instance: Anchor, round: &Round) -> Option<Located> {
        let scope = self.live_scope(instance)?;
        let (unit, attached) = self.owner_of(scope);
        let source = &self.units[unit.index()];
        let in_reach = if round.is_frame {
            source.paused_at.is_none() && source.round.is_none()
        } else {
            round.units.contains(&unit)
        };
        (in_reach && (!attached || self.remover_of(unit).is_some()))
            .then_some(Located { scope, unit })
    }

    /// The composition whose commit removes this one: itself if it is disposed, or else the
    /// ancestor that has let go of it.
    pub(in crate::composer) fn remover_of(&self, mut id: UnitId) -> Option<UnitId> {
        loop {
            let ticket = &self.units[id.index()].ticket;
            if ticket.is_disposed() {
                return Some(id);
            }
            let (parent, attached) = self.owner_of(self.anchor_above(id)?);
            if !attached || ticket.tie() == Tie::Evicted {
                return Some(parent);
            }
            id = parent;
        }
    }

    pub(super) fn transfer(&mut self, instance: Located, place: Located) {
        let Some((former, index)) = self.table.place_of(instance.scope) else {
            return;
        };
        let lender = self.lender_of(instance);
        let mut link = None;
        self.table.remove_at(former, index, 1, |entry| link = Some(entry));
        link.into_iter().for_each(|link| self.table.insert_at(place.scope, 0, link));
        self.table[former].first_due = None;
        self.table[instance.scope].flags.remove(Flags::LINKED);
        self.table[instance.scope].marks |= Marks::MOVED;
        if self.table[instance.scope].has_work() {
            self.link(instance.scope);
        }
        // If the former place comes back into use, it finds itself vacant.
        self.force(former, Why::Moved);
        self.pass.unit = instance.unit;
        self.mark_changed(former, Marks::CHANGED);
        self.table[place.scope].marks |= Marks::BRANCHING;
        self.pass.unit = place.unit;
        self.mark_changed(place.scope, Marks::CHANGED);
        let anchor = self.table.anchor_of(instance.scope);
        self.changes().moved.push(anchor);
        if instance.unit != place.unit {
            // Even if it is disposed, one that the content only passed through has no nodes to detach.
            if lender.is_some() {
                self.units[instance.unit.index()].changes.moved.retain(|&moved| moved != anchor);
            }
            self.units[lender.unwrap_or(instance.unit).index()].changes.moved.push(anchor);
            self.wake_failed_in(instance);
            self.end_all_lines();
            // The lender too, since the one between them may be disposed before they commit.
            for giver in lender.into_iter().chain([instance.unit]) {
                self.commit_together(self.remover_of(giver).unwrap_or(giver), place.unit);
            }
        }
    }

    /// The other composition whose tree has the nodes of an instance, because the move that brought
    /// it here, alone or inside other content, is not committed.
    fn lender_of(&self, instance: Located) -> Option<UnitId> {
        let partners = &self.units[instance.unit.index()].changes.partners;
        let element = self.table[instance.scope].element.filter(|_| !partners.is_empty())?;
        let holder = self.outline.ancestry(element).find_map(|outer| {
            let mut units =
                partners.iter().filter_map(|ticket| ticket.unit()).chain([instance.unit]);
            units.find(|id| self.table[self.units[id.index()].root].element == Some(outer))
        });
        holder.filter(|&holder| holder != instance.unit)
    }

    /// Failed scopes that have changed composition run again, and report to the new one.
    fn wake_failed_in(&mut self, instance: Located) {
        for anchor in self.units[instance.unit.index()].failed.clone() {
            if let Some(scope) = self.live_scope(anchor)
                && self.table[scope].is(Flags::FAILED)
                && self.ancestry(scope).any(|outer| outer == instance.scope)
            {
                self.force(scope, Why::Moved);
            }
        }
    }

    /// Keeps either from committing without the other, which would show the content twice or not at all.
    fn commit_together(&mut self, giver: UnitId, taker: UnitId) {
        let unit = &self.units[giver.index()];
        if giver != taker && unit.phase != Phase::Idle && !unit.ticket.is_disposed() {
            for (one, other) in [(giver, taker), (taker, giver)] {
                let partner = self.units[other.index()].ticket.clone();
                let partners = &mut self.units[one.index()].changes.partners;
                if !partners.iter().any(|known| Rc::ptr_eq(known, &partner)) {
                    partners.push(partner);
                }
            }
        }
    }
}
