//! A round: the passes that share one snapshot and end in one commit.

use std::cmp::Reverse;
use std::mem;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::limits::stack_address;
use super::{Composing, ShouldPause};
use crate::composer::core::Core;
use crate::composer::error::Error;
use crate::composer::unit::{Phase, Unit, UnitId};
use crate::snapshot::Pin;

#[derive(Default)]
pub(in crate::composer) struct Round {
    /// `None` in a round that runs under a snapshot which the host has entered.
    pub(in crate::composer) pin: Option<Pin>,
    /// The compositions that have joined.
    pub(in crate::composer) units: Vec<UnitId>,
    /// Those among them that have work, the next one last.
    pub(in crate::composer) unfinished: Vec<UnitId>,
    /// Whether this is a frame's round, which every ready composition joins.
    pub(in crate::composer) is_frame: bool,
    /// While a frame is paused: the serial of the newest composition then. Those that start between
    /// slices wait for the next round, or a stream of them would keep this one from ending.
    pub(in crate::composer) newest: Option<u64>,
    /// Their serials, in ascending order.
    pub(in crate::composer) late: Vec<Range<u64>>,
}

impl Core {
    /// Composes until nothing is due, and returns true, or until told to pause.
    #[inline]
    pub(in crate::composer) fn advance(
        &mut self,
        round: &mut Round,
        mut should_pause: ShouldPause<'_, '_>,
    ) -> bool {
        let _snapshot = round.pin.as_ref().map(Pin::enter);
        let _composing = Composing::set(true);
        self.pass.stack_start = stack_address();
        let mut progressed = false;
        loop {
            let Some(unit) = round.unfinished.pop().or_else(|| self.join_next_ready(round)) else {
                if self.place_movables(round) {
                    continue;
                }
                return true;
            };
            let pauses = progressed && self.asks_to_pause(&mut should_pause);
            if pauses || !self.compose_unit(unit, should_pause.as_deref_mut()) {
                round.unfinished.push(unit);
                return false;
            }
            progressed = true;
        }
    }

    /// A check that panics counts as a yes, which leaves the pass fit to go on.
    #[inline]
    pub(super) fn asks_to_pause(&mut self, should_pause: &mut ShouldPause<'_, '_>) -> bool {
        should_pause.as_mut().is_some_and(|ask| {
            catch_unwind(AssertUnwindSafe(ask)).unwrap_or_else(|payload| {
                self.errors.push(Error::from_panic(payload));
                true
            })
        })
    }

    #[inline]
    pub(in crate::composer) fn join(&mut self, round: &mut Round, id: UnitId) {
        if self.units[id.index()].phase == Phase::Held {
            self.unblock(round.is_frame);
        }
        let unit = self.set_phase(id, Phase::Composing);
        (unit.ready, unit.stopped) = (false, false);
        round.units.push(id);
    }

    #[inline]
    fn join_next_ready(&mut self, round: &mut Round) -> Option<UnitId> {
        if !round.is_frame {
            return None;
        }
        self.take_requests();
        let mut survey = None;
        while let Some(id) = self.first_ready() {
            self.ready.pop();
            let unit = &self.units[id.index()];
            let gap = round.late.partition_point(|late| late.end <= unit.serial);
            let is_late = round.late.get(gap).is_some_and(|late| late.contains(&unit.serial));
            let is_child = unit.ticket.parent.is_some();
            if is_late || is_child && self.waits_for_parent(id, survey.get_or_insert_default()) {
                self.blocked.push(unit.ticket.clone());
                continue;
            }
            let first = if is_child { self.outermost_ready(self.depth_first(id)) } else { id };
            if first != id {
                self.ready.push(Reverse((self.units[id.index()].serial, id)));
            }
            self.join(round, first);
            return Some(first);
        }
        None
    }

    /// The ancestor that has to go before `id`, or else `id`. Age nearly always puts parents first,
    /// but movable content can take a child into a younger composition.
    fn outermost_ready(&self, id: UnitId) -> UnitId {
        let is_ready = |id: &UnitId| {
            let Unit { ready, ticket, .. } = &self.units[id.index()];
            *ready && !ticket.is_manual() && !ticket.is_disposed()
        };
        self.compositions_around(id).filter(is_ready).last().unwrap_or(id)
    }

    /// Runs one composition's pass. Returns false if it paused.
    #[inline]
    fn compose_unit(&mut self, id: UnitId, should_pause: ShouldPause<'_, '_>) -> bool {
        let unit = &mut self.units[id.index()];
        if let Some(poison) = unit.ticket.poison() {
            self.errors.push(poison);
            unit.stopped = true;
        }
        if unit.stopped {
            return true;
        }
        if let Some(path) = unit.paused_at.take() {
            self.pass.path = *path;
        }
        self.pass.unit = id;
        let root = unit.root;
        let finished = self.walk(root, should_pause);
        let unit = &mut self.units[id.index()];
        self.params.move_staged_to(&mut unit.changes.staged);
        if !finished {
            unit.paused_at = Some(Box::new(mem::take(&mut self.pass.path)));
        }
        if let Some(failure) = self.pass.failure.take() {
            unit.stopped = true;
            self.hold_back(*failure);
        }
        finished
    }
}
