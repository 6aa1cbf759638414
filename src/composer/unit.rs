//! The runtime's side of a composition, and its place in the schedule.

use std::cmp::Reverse;
use std::rc::Rc;

use super::child::Survey;
use super::core::Core;
use super::info::Site;
use super::items::ListEdit;
use super::layout::{Entry, Remembered, Slot};
use super::lifecycle::Hook;
use super::movable::Vacancies;
use super::params::Staged;
use super::pass::{Path, Round};
use super::scope::{Flags, ScopeId};
use super::target::Target;
use super::ticket::Ticket;
use crate::applier::ElementId;
use crate::slot_table::Anchor;
use crate::snapshot::Stale;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct UnitId(pub(super) u32);

impl UnitId {
    #[inline]
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    /// Everything that it composed is committed.
    Idle,
    /// It has joined a round that has not ended.
    Composing,
    /// Its last round ended without a commit.
    Held,
}

pub(super) struct Unit {
    pub(super) ticket: Rc<Ticket>,
    /// Grows with the time of creation.
    pub(super) serial: u64,
    pub(super) root: ScopeId,
    /// The element of the host's root node, once committed.
    pub(super) mount: Option<ElementId>,
    pub(super) changes: Changes,
    pub(super) phase: Phase,
    /// It has asked for a pass.
    pub(super) ready: bool,
    /// It has failed in this round, and gets no further pass in it.
    pub(super) stopped: bool,
    /// It is part of the commit under way.
    pub(super) committing: bool,
    pub(super) paused_at: Option<Box<Path>>,
    /// Its own round, if the host composes it outside frames.
    pub(super) round: Option<Box<Round>>,
    /// Invalidations that wait for its round to end.
    pub(super) postponed: Vec<(Anchor, Stale)>,
    pub(super) failed: Vec<Anchor>,
}

impl Unit {
    /// Whether its commit has anything to bury.
    #[inline(always)]
    pub(super) fn has_departures(&self) -> bool {
        let Changes { removed, retired, evicted, .. } = &self.changes;
        removed.len() + retired.len() + evicted.len() > 0 || self.ticket.is_disposed()
    }

    /// Whether it is on that tree already, and its commit moves nothing to or from another place.
    #[inline(always)]
    pub(super) fn stays_on(&self, target: &Rc<Target>) -> bool {
        (self.mount.is_some() || self.ticket.is_item())
            && self.changes.moved.is_empty()
            && Rc::ptr_eq(&self.ticket.target, target)
            && !(self.ticket.is_disposed() || self.ticket.is_poisoned())
    }
}

/// The marks that passes have left for the next commit.
#[derive(Default)]
pub(super) struct Changes {
    pub(super) touched: Vec<Anchor>,
    /// Whether siblings may have changed order.
    pub(super) reordered: bool,
    pub(super) lists: Vec<ListEdit>,
    /// Whole groups, and single slots, that have left the table.
    pub(super) removed: Vec<Option<Entry>>,
    /// Effects that were replaced or reset in place, each with its marker if it has one.
    pub(super) retired: Vec<(Option<ElementId>, Rc<Hook>)>,
    pub(super) staged: Vec<Rc<dyn Staged>>,
    pub(super) vacancies: Vacancies,
    /// The dependent children of contexts that were reset, which leave in this commit.
    pub(super) evicted: Vec<Rc<Ticket>>,
    /// Movable content that has come or gone.
    pub(super) moved: Vec<Anchor>,
    /// The compositions that it came from or went to. They commit together or not at all.
    pub(super) partners: Vec<Rc<Ticket>>,
    /// During the commit, the elements that are to be released.
    pub(super) orphans: Vec<ElementId>,
}

impl Changes {
    #[inline]
    pub(super) fn discard(&mut self, entry: Entry) {
        self.removed.push(Some(entry));
    }

    /// Empties a slot. If its value has a destructor, that runs after the commit.
    #[inline(always)]
    pub(super) fn discard_value(&mut self, site: Site, value: &mut Option<Remembered>) {
        if value.as_ref().is_some_and(Remembered::needs_drop) {
            self.park_value(site, value);
        } else {
            *value = None;
        }
    }

    /// Swaps the value into its place: copying an entry that was just built stalls the processor.
    #[inline(never)]
    fn park_value(&mut self, site: Site, value: &mut Option<Remembered>) {
        let cell = self.removed.push_mut(None);
        std::mem::forget(cell.replace(Entry::Slot(Slot::Value { site, value: None })));
        if let Some(Entry::Slot(Slot::Value { value: parked, .. })) = cell {
            std::mem::swap(parked, value);
        }
    }
}

impl Core {
    /// Asks for a pass.
    #[inline]
    pub(super) fn schedule(&mut self, id: UnitId) {
        let unit = &self.units[id.index()];
        if !unit.ready && unit.phase != Phase::Composing {
            self.make_ready(id);
        }
    }

    #[inline(never)]
    fn make_ready(&mut self, id: UnitId) {
        let unit = &mut self.units[id.index()];
        unit.ready = true;
        if unit.ticket.is_manual() {
            self.awaiting_layout.push(unit.ticket.clone());
        } else {
            self.ready.push(Reverse((unit.serial, id)));
        }
    }

    /// The oldest composition that a frame has to compose. Drops the entries before it, which are
    /// out of date.
    #[inline]
    pub(super) fn first_ready(&mut self) -> Option<UnitId> {
        while let Some(&Reverse((serial, id))) = self.ready.peek() {
            if self.units.get(id.index()).is_some_and(|unit| {
                unit.serial == serial
                    && unit.ready
                    && !unit.ticket.is_disposed()
                    && !unit.ticket.is_manual()
            }) {
                return Some(id);
            }
            self.ready.pop();
        }
        None
    }

    /// Gives the compositions that waited for another one a new chance.
    #[inline]
    pub(super) fn unblock(&mut self, in_frame: bool) {
        if !self.blocked.is_empty() {
            self.requeue_blocked(in_frame);
        }
    }

    /// A frame under way looks again at each when its turn comes. Otherwise one that still has to
    /// wait would ask for a frame in vain.
    #[inline(never)]
    fn requeue_blocked(&mut self, in_frame: bool) {
        let survey = &mut Survey::default();
        for ticket in std::mem::take(&mut self.blocked) {
            let Some(id) = ticket.unit() else { continue };
            let has_no_work = !self.units[id.index()].ready;
            if !in_frame
                && (self.waits_for_parent(id, survey)
                    || has_no_work && self.waits_for_failed_partner(id))
            {
                self.blocked.push(ticket);
                continue;
            }
            let unit = &mut self.units[id.index()];
            // One that is held may be waiting for nothing but its commit.
            unit.ready |= unit.phase == Phase::Held;
            if unit.ready {
                self.ready.push(Reverse((unit.serial, id)));
            }
        }
    }

    #[inline(always)]
    pub(super) fn set_phase(&mut self, id: UnitId, phase: Phase) -> &mut Unit {
        let unit = &mut self.units[id.index()];
        let before = std::mem::replace(&mut unit.phase, phase);
        self.unsettled += usize::from(phase != Phase::Idle);
        self.unsettled -= usize::from(before != Phase::Idle);
        unit
    }

    /// Whether a scope of this composition has failed, and has neither run again nor left.
    #[inline(never)]
    pub(super) fn sleeps_on_failure(&self, id: UnitId) -> bool {
        self.units[id.index()].failed.iter().any(|&anchor| {
            self.live_scope(anchor).is_some_and(|scope| {
                self.table[scope].is(Flags::FAILED) && self.owner_of(scope) == (id, true)
            })
        })
    }

    /// The scope, unless a commit has removed it.
    #[inline]
    pub(super) fn live_scope(&self, anchor: Anchor) -> Option<ScopeId> {
        self.table.resolve(anchor).filter(|&id| !self.table[id].is(Flags::BURIED))
    }
}
