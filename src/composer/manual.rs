//! Composing and committing one composition outside frames, for subcomposition and pausing.

use std::any::Any;
use std::cell::RefMut;
use std::rc::Rc;

use super::child::Turn;
use super::core::Core;
use super::error::Error;
use super::params::Staged;
use super::params::views::Isolation;
use super::pass::{Round, ShouldPause};
use super::runtime::{Demand, Runtime};
use super::target::InHand;
use super::ticket::Ticket;
use super::unit::UnitId;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Paused,
    Finished,
    /// It failed, and a boundary in a parent composition has taken the error.
    Caught,
}

impl Runtime {
    /// Starts a round for this composition, or goes on with the one that it has. A finished round
    /// stays open, so that later changes wait for the commit.
    pub(super) fn compose_now(
        &self,
        ticket: &Ticket,
        should_pause: ShouldPause<'_, '_>,
    ) -> Result<Progress, Error> {
        let mut core = self.borrow_core_to_compose()?;
        let earlier_errors = core.errors.len();
        core.take_requests();
        let id = unit_of(ticket)?;
        let mut round = match core.units[id.index()].round.take() {
            Some(round) => round,
            None => self.begin_round(&mut core, id, should_pause.is_some())?,
        };
        let isolation = core.isolate(id);
        let finished = core.advance(&mut round, should_pause);
        drop(isolation);
        if finished {
            round.pin = None;
        }
        let unit = &mut core.units[id.index()];
        unit.round = Some(round);
        let progress = match (unit.stopped, finished) {
            (true, _) => {
                core.end_own_round(id);
                Progress::Caught
            }
            (false, true) => Progress::Finished,
            (false, false) => Progress::Paused,
        };
        core.take_errors(earlier_errors).map(|()| progress)
    }

    fn begin_round(
        &self,
        core: &mut Core,
        id: UnitId,
        may_pause: bool,
    ) -> Result<Box<Round>, Error> {
        if core.frame.as_ref().is_some_and(|frame| frame.units.contains(&id)) {
            let message =
                "this composition is part of a frame that has paused. Finish that frame first";
            return Err(Error::misuse(message));
        }
        let pin = (may_pause || !self.presenting.get()).then(|| self.subscriber.pin());
        core.take_invalidations(pin.as_ref());
        let mut round = core.spare_round.take().unwrap_or_default();
        round.pin = pin;
        round.unfinished.push(id);
        core.end_line_behind(id);
        core.join(&mut round, id);
        Ok(round)
    }

    /// Commits what [`compose_now`](Self::compose_now) has finished.
    pub(super) fn commit_now(&self, ticket: &Ticket, tree: &mut dyn Any) -> Result<(), Error> {
        let mut core = self.borrow_core()?;
        let id = unit_of(ticket)?;
        let mut round = core.end_own_round(id).unwrap_or_default();
        core.select(&mut round.units, &ticket.target);
        if round.units.is_empty() {
            // One that is back with the frames needs one, in which its partners can catch up.
            if !ticket.is_manual() {
                core.schedule(id);
                core.unblock(true);
            }
            let has_partners = !core.units[id.index()].changes.partners.is_empty();
            return Err(match ticket.error() {
                None if has_partners => Error::misuse(
                    "this composition has exchanged movable content with one that is not complete. \
                     Both show in the frame that completes that one",
                ),
                _ => held_back(ticket),
            });
        }
        let result = self.commit_alone(core, &mut round.units, ticket, tree);
        round.unfinished.clear();
        self.core.borrow_mut().spare_round = Some(round);
        result
    }

    /// Finishes a prefetch on its own snapshot, so that the next round can catch up with the present.
    pub(super) fn finish_own_round(&self, ticket: &Ticket) -> Result<(), Error> {
        self.compose_now(ticket, None)?;
        self.borrow_core()?.end_own_round(unit_of(ticket)?);
        Ok(())
    }

    /// Disposes one composition at once.
    pub(super) fn dispose_alone(&self, ticket: &Ticket, tree: &mut dyn Any) -> Result<(), Error> {
        let mut core = self.borrow_core()?;
        ticket.mark_disposed();
        let Some(id) = ticket.unit() else {
            return Ok(());
        };
        core.units[id.index()].committing = true;
        self.commit_alone(core, &mut vec![id], ticket, tree)
    }

    /// Leaves other disposals to the frame: a host that is in its layout may be holding their nodes.
    fn commit_alone<'a>(
        &'a self,
        core: RefMut<'a, Core>,
        batch: &mut Vec<UnitId>,
        ticket: &Ticket,
        tree: &mut dyn Any,
    ) -> Result<(), Error> {
        let earlier_errors = core.errors.len();
        let in_hand = InHand { target: &ticket.target, tree };
        let (mut core, _) = self.commit_batch(core, batch, Some(in_hand));
        core.take_errors(earlier_errors)
    }

    /// Wakes the host if work outside a frame has left something for one.
    pub(super) fn hand_back(&self) {
        let Ok(mut core) = self.core.try_borrow_mut() else {
            return;
        };
        core.line_up_blocked(None);
        // The items that are still out of date stay listed, for the frame to report.
        let Core { awaiting_layout, units, .. } = &mut *core;
        awaiting_layout.retain(|ticket| ticket.unit().is_some_and(|id| units[id.index()].ready));
        drop(core);
        if self.demand() != Demand::Nothing {
            self.requests.parent.wake();
        }
    }
}

impl Core {
    /// Hides the pending values of others from a composition that only layouts compose, and has it
    /// catch up when its ancestors commit theirs.
    fn isolate(&mut self, id: UnitId) -> Option<Isolation> {
        let is_item = self.units[id.index()].ticket.is_item();
        if !is_item && !matches!(self.turn_of(id), Turn::InLayoutOf(_)) {
            return None;
        }
        if self.unsettled > 1 {
            let catch_up: Rc<dyn Staged> = self.requests.clone();
            for ancestor in Vec::from_iter(self.compositions_around(id)) {
                let staged = &mut self.units[ancestor.index()].changes.staged;
                if staged.last().is_some_and(|last| !Rc::ptr_eq(last, &catch_up)) {
                    staged.push(catch_up.clone());
                }
            }
        }
        Some(Isolation::begin(id, self.requests.laggards.clone()))
    }

    /// Ends a composition's own round, if it has one.
    fn end_own_round(&mut self, id: UnitId) -> Option<Box<Round>> {
        let mut round = self.units[id.index()].round.take()?;
        self.close_round(&round);
        round.pin = None;
        Some(round)
    }
}

fn unit_of(ticket: &Ticket) -> Result<UnitId, Error> {
    ticket.usable()?;
    ticket.unit().ok_or_else(|| Error::misuse("this composition has no content"))
}

pub(super) fn held_back(ticket: &Ticket) -> Error {
    ticket.error().unwrap_or_else(|| Error::misuse("this composition is not complete"))
}
