//! When a child may be composed and committed, given the state of the compositions around it.

use std::rc::Rc;

use crate::composer::core::Core;
use crate::composer::scope::ScopeId;
use crate::composer::ticket::{Mount, Ticket, Tie};
use crate::composer::unit::{Phase, UnitId};

impl Core {
    /// Whether a composition has to wait for an ancestor's commit, because its anchor is about to
    /// leave or may never arrive, or because it would show what that ancestor is holding back.
    #[inline]
    pub(in crate::composer) fn waits_for_parent(&self, mut id: UnitId) -> bool {
        loop {
            let ticket = &self.units[id.index()].ticket;
            let Some(anchor) = self.anchor_above(id) else {
                return false;
            };
            let (parent, attached) = self.owner_of(anchor);
            let above = attached.then(|| &self.units[parent.index()]);
            // An item that is out of date is composed by the next layout, and its children after it.
            if above.is_none_or(|unit| unit.ready && matches!(unit.ticket.mount, Mount::Item(_)))
                || ticket.tie() == Tie::Evicted
                || self.follows(ticket, anchor) && self.holds_back_changes(parent)
            {
                return true;
            }
            id = parent;
        }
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

    /// Whether what a child composes may come from its parent's uncommitted changes.
    fn follows(&self, child: &Ticket, anchor: ScopeId) -> bool {
        self.table[anchor].element.is_none() || child.tie() != Tie::Free
    }

    /// Whether a composition has changes that the frame under way will not commit.
    fn holds_back_changes(&self, id: UnitId) -> bool {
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
