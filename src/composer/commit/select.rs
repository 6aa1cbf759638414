//! Which compositions may commit.

use std::rc::Rc;

use crate::composer::core::Core;
use crate::composer::error::Error;
use crate::composer::pass::Round;
use crate::composer::target::Target;
use crate::composer::unit::{Phase, UnitId};
use crate::sorting::sort_by_number;

impl Core {
    /// Ends a round. Its compositions are held until they commit.
    #[inline]
    pub(in crate::composer) fn close_round(&mut self, round: &Round) {
        for &id in &round.units {
            let unit = self.set_phase(id, Phase::Held);
            unit.ticket.requeue();
            if !unit.postponed.is_empty() {
                self.postponed.append(&mut self.units[id.index()].postponed);
            }
        }
        if !self.blocked.is_empty() && round.is_frame {
            self.line_up_blocked(None);
        }
    }

    /// Narrows `batch` to the compositions that are whole, and adds their partners.
    #[inline]
    pub(in crate::composer) fn select(&mut self, batch: &mut Vec<UnitId>, in_hand: &Rc<Target>) {
        if let [id] = batch[..]
            && self.is_whole(id)
            && let unit = &mut self.units[id.index()]
            && unit.changes.partners.is_empty()
            && (unit.ticket.parent.is_none() || unit.ticket.is_manual())
            && Rc::ptr_eq(&unit.ticket.target, in_hand)
        {
            unit.committing = true;
        } else {
            self.select_among(batch, in_hand);
        }
    }

    #[inline(never)]
    fn select_among(&mut self, batch: &mut Vec<UnitId>, in_hand: &Rc<Target>) {
        let mut partners = Vec::new();
        batch.retain(|&id| {
            if self.units[id.index()].committing {
                return true;
            }
            if !self.is_whole(id) || !self.can_reach_tree(id, in_hand) {
                return false;
            }
            self.units[id.index()].committing = true;
            self.units[id.index()].changes.partners.is_empty() && self.leader_of(id).is_none()
                || self.enlist_partners(id, &mut partners)
        });
        if !partners.is_empty() {
            batch.append(&mut partners);
            sort_by_number(batch, |id| id.0.into());
            batch.dedup();
        }
    }

    /// Adds the compositions whose handles are gone, and whose tree passes `filter`.
    #[inline]
    pub(in crate::composer) fn select_doomed(
        &mut self,
        batch: &mut Vec<UnitId>,
        filter: impl Fn(&Rc<Target>) -> bool,
    ) {
        if !self.doomed.is_empty() {
            self.enlist_doomed(batch, filter);
        }
    }

    #[inline(never)]
    fn enlist_doomed(&mut self, batch: &mut Vec<UnitId>, filter: impl Fn(&Rc<Target>) -> bool) {
        for ticket in self.doomed.extract_if(.., |ticket| filter(&ticket.target)) {
            if let Some(id) = ticket.unit()
                && !std::mem::replace(&mut self.units[id.index()].committing, true)
            {
                batch.push(id);
            }
        }
    }

    #[inline(always)]
    pub(in crate::composer) fn is_whole(&self, id: UnitId) -> bool {
        let unit = &self.units[id.index()];
        unit.phase != Phase::Composing
            && !unit.ticket.is_poisoned()
            && !unit.ticket.is_disposed()
            && !self.table[unit.root].has_work()
            && (unit.failed.is_empty() || !self.sleeps_on_failure(id))
    }

    #[inline]
    fn can_reach_tree(&mut self, id: UnitId, in_hand: &Rc<Target>) -> bool {
        let unit = &mut self.units[id.index()];
        let target = &unit.ticket.target;
        if Rc::ptr_eq(target, in_hand)
            || target.owned.as_ref().is_some_and(|tree| tree.try_borrow_mut().is_ok())
        {
            return true;
        }
        let message = "the tree of a child composition was borrowed during a frame, so its changes \
                       wait for the next one. Let go of the tree before calling `frame`";
        self.errors.push(Error::misuse(message));
        self.schedule(id);
        false
    }

    /// Whether `id` can only commit together with a composition that sleeps on a failure.
    #[cold]
    pub(in crate::composer) fn waits_for_failed_partner(&mut self, id: UnitId) -> bool {
        let circle = self.mark_circle(id);
        circle.iter().for_each(|member| self.units[member.index()].committing = false);
        circle[1..].iter().any(|&member| self.sleeps_on_failure(member))
    }

    /// Marks as committing `id` and all that it has exchanged content with or follows, directly or
    /// not, and lists them.
    fn mark_circle(&mut self, id: UnitId) -> Vec<UnitId> {
        self.units[id.index()].committing = true;
        let mut circle = vec![id];
        let mut next = 0;
        while let Some(&member) = circle.get(next) {
            next += 1;
            let partners = self.units[member.index()].changes.partners.clone();
            let partners = partners.iter().filter_map(|ticket| ticket.unit());
            for partner in partners.chain(self.leader_of(member)) {
                // One that is leaving will never be whole again.
                let partner = self.remover_of(partner).unwrap_or(partner);
                let unit = &mut self.units[partner.index()];
                if !unit.ticket.is_disposed() && !std::mem::replace(&mut unit.committing, true) {
                    circle.push(partner);
                }
            }
        }
        circle
    }

    /// Enlists the circle of `id` if all in it are whole.
    #[cold]
    fn enlist_partners(&mut self, id: UnitId, enlisted: &mut Vec<UnitId>) -> bool {
        let mut circle = self.mark_circle(id);
        let whole = circle.iter().all(|&member| self.is_whole(member));
        if whole {
            enlisted.append(&mut circle);
        }
        for member in &circle {
            self.units[member.index()].committing = false;
        }
        // What they wait for may commit or leave without them, so they try again after a commit.
        for member in circle {
            if self.is_whole(member) && !self.units[member.index()].ticket.is_manual() {
                self.blocked.push(self.units[member.index()].ticket.clone());
            }
        }
        whole
    }
}
