//! When a child may be composed and committed, given the state of the compositions around it.

use std::rc::Rc;

use super::Survey;
use crate::composer::core::Core;
use crate::composer::scope::ScopeId;
use crate::composer::ticket::{Ticket, Tie};
use crate::composer::unit::{Phase, UnitId};

/// When a child composition that is out of date may be composed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::composer) enum Turn {
    Now,
    /// It leaves with this subcomposed item, so only a layout that keeps the item may run it.
    InLayoutOf(UnitId),
    /// In a layout too, and after this composition around it, which is out of date.
    After(UnitId),
    /// After another's commit: its anchor is about to leave or may never arrive, it would show what
    /// an ancestor is holding back, or it would be the next branch of a runaway recursion.
    Later,
}

impl Core {
    /// Whether a frame has to pass a composition over.
    #[inline]
    pub(in crate::composer) fn waits_for_parent(&self, id: UnitId, survey: &mut Survey) -> bool {
        self.units[id.index()].ticket.parent.is_some() && self.turn_in(survey, id) != Turn::Now
    }

    pub(in crate::composer) fn turn_of(&self, id: UnitId) -> Turn {
        self.turn_in(&mut Survey::default(), id)
    }

    pub(in crate::composer) fn turn_in(&self, survey: &mut Survey, id: UnitId) -> Turn {
        let (mut child, mut turn) = (id, Turn::Now);
        // Of those that leave with `child`: whether `id` is one, and whether another is out of date.
        let (mut is_tied, mut is_behind) = (true, false);
        let mut nearest_ready = None;
        while let Some(anchor) = self.anchor_above(child) {
            let ticket = &self.units[child.index()].ticket;
            let (parent, attached) = survey.owner_of(self, anchor);
            if !attached
                || ticket.tie() == Tie::Evicted
                || self.follows(ticket, anchor) && survey.holds_back_changes(self, parent)
                || self.is_new(child) && self.units[parent.index()].ticket.runaway().is_some()
            {
                return Turn::Later;
            }
            let above = &self.units[parent.index()];
            is_tied &= ticket.tie() == Tie::Dependant;
            is_behind = above.ready || is_behind && ticket.tie() == Tie::Dependant;
            nearest_ready = nearest_ready.or(above.ready.then_some(parent));
            if above.ticket.is_item() {
                if is_behind {
                    return nearest_ready.filter(|_| is_tied).map_or(Turn::Later, Turn::After);
                }
                if is_tied && turn == Turn::Now {
                    turn = Turn::InLayoutOf(parent);
                }
            }
            child = parent;
        }
        turn
    }

    /// The compositions around one, innermost first.
    pub(in crate::composer) fn compositions_around(
        &self,
        id: UnitId,
    ) -> impl Iterator<Item = UnitId> {
        let parent = |&id: &UnitId| Some(self.owner_of(self.anchor_above(id)?).0);
        std::iter::successors(parent(&id), parent)
    }

    /// The parent without which a composition must not commit, unless that is already committing.
    pub(in crate::composer) fn leader_of(&self, id: UnitId) -> Option<UnitId> {
        let (ticket, anchor) = (&self.units[id.index()].ticket, self.anchor_above(id)?);
        let (parent, _) = self.owner_of(anchor);
        let leader = &self.units[parent.index()];
        let is_pending = leader.phase != Phase::Idle && !leader.committing;
        let same_tree = Rc::ptr_eq(&ticket.target, &leader.ticket.target);
        (is_pending && same_tree && !ticket.is_manual() && self.follows(ticket, anchor))
            .then_some(parent)
    }

    /// Whether it is a child under a root that has yet to be composed.
    #[inline]
    pub(in crate::composer) fn is_new(&self, id: UnitId) -> bool {
        let unit = &self.units[id.index()];
        unit.mount.is_none()
            && unit.phase == Phase::Idle
            && unit.ticket.parent.is_some()
            && !unit.ticket.is_manual()
    }

    /// Whether what a child composes may come from its parent's uncommitted changes.
    fn follows(&self, child: &Ticket, anchor: ScopeId) -> bool {
        self.table[anchor].element.is_none() || child.tie() != Tie::Free
    }

    /// Whether a composition has changes that the frame under way will not commit.
    pub(super) fn holds_back_changes(&self, id: UnitId) -> bool {
        let unit = &self.units[id.index()];
        match unit.phase {
            _ if unit.ticket.is_disposed() => true,
            Phase::Idle => false,
            // One that is whole waits for a partner, which may be the very child that asks.
            Phase::Held => unit.ticket.is_manual() || !self.is_whole(id),
            Phase::Composing => {
                unit.stopped || unit.ticket.is_manual() || self.sleeps_on_failure(id)
            }
        }
    }
}
