//! Composing and committing one composition outside frames, for subcomposition and pausing.

use std::any::Any;
use std::rc::Rc;

use super::core::Core;
use super::error::{Error, ErrorKind};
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
        let mut core = self.borrow_core()?;
        let earlier_errors = core.errors.len();
        core.take_requests();
        let id = unit_of(ticket)?;
        let mut round = match core.units[id.index()].round.take() {
            Some(round) => round,
            None => self.begin_round(&mut core, id, should_pause.is_some())?,
        };
        let finished = core.advance(&mut round, should_pause);
        if finished {
            round.pin = None;
        }
        let unit = &mut core.units[id.index()];
        unit.round = Some(round);
        if unit.stopped {
            core.end_own_round(id);
            core.take_errors(earlier_errors)?;
            return Ok(Progress::Caught);
        }
        Ok(if finished {
            Progress::Finished
        } else {
            Progress::Paused
        })
    }

    fn begin_round(
        &self,
        core: &mut Core,
        id: UnitId,
        may_pause: bool,
    ) -> Result<Box<Round>, Error> {
        if core
            .frame
            .as_ref()
            .is_some_and(|frame| frame.units.contains(&id))
        {
            let message =
                "this composition is part of a frame that has paused. Finish that frame first";
            return Err(Error::new(ErrorKind::Misuse, message));
        }
        let pin = (may_pause || !self.presenting.get()).then(|| self.subscriber.pin());
        core.take_invalidations(pin.as_ref());
        let mut round = Box::new(Round {
            pin,
            unfinished: vec![id],
            ..Round::default()
        });
        core.join(&mut round, id);
        Ok(round)
    }

    /// Commits what [`compose_now`](Self::compose_now) has finished.
    pub(super) fn commit_now(&self, ticket: &Rc<Ticket>, tree: &mut dyn Any) -> Result<(), Error> {
        let mut core = self.borrow_core()?;
        let earlier_errors = core.errors.len();
        let mut batch = core.end_own_round(unit_of(ticket)?);
        core.select(&mut batch, &ticket.target);
        if batch.is_empty() {
            return Err(held_back(ticket));
        }
        self.commit(
            core,
            &mut batch,
            Some(InHand {
                target: &ticket.target,
                tree,
            }),
        );
        self.core.borrow_mut().take_errors(earlier_errors)
    }

    /// Wakes the host if work outside a frame has left something for one.
    pub(super) fn hand_back(&self) {
        if self.core.try_borrow_mut().is_ok() {
            self.request_layout();
            if self.demand() != Demand::Nothing {
                self.requests.parent.wake();
            }
        }
    }
}

impl Core {
    /// Ends a composition's own round, if it has one, and returns those that joined it.
    pub(super) fn end_own_round(&mut self, id: UnitId) -> Vec<UnitId> {
        let Some(round) = self.units[id.index()].round.take() else {
            return Vec::new();
        };
        self.close_round(&round);
        round.units
    }
}

pub(super) fn unit_of(ticket: &Ticket) -> Result<UnitId, Error> {
    ticket.usable()?;
    ticket
        .unit()
        .ok_or_else(|| Error::new(ErrorKind::Misuse, "this composition has no content"))
}

pub(super) fn held_back(ticket: &Ticket) -> Error {
    ticket
        .error()
        .unwrap_or_else(|| Error::new(ErrorKind::Misuse, "this composition is not complete"))
}
