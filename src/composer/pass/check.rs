//! The invariants of the due links and the schedule, executable.

use foldhash::HashSet;

use crate::composer::core::Core;
use crate::composer::scope::{Flags, ScopeId};
use crate::composer::unit::{Phase, UnitId};
use crate::invariant::{BrokenInvariant, ensure};

impl Core {
    /// Checks that a pass will reach each of `scopes` that has work.
    pub(in crate::composer) fn check_due_links(
        &self,
        scopes: &[ScopeId],
    ) -> Result<(), BrokenInvariant> {
        let pass = &self.pass;
        ensure!(
            pass.path.levels.is_empty() && pass.inline_calls.is_empty() && pass.failure.is_none(),
            "a pass has not ended"
        );
        let paused = || self.units.iter().filter_map(|(_, unit)| unit.paused_at.as_ref());
        let entered: HashSet<_> =
            paused().flat_map(|path| &path.levels).map(|level| level.scope).collect();
        let mut listed: HashSet<_> =
            paused().flat_map(|path| &path.queue).map(|&(_, id)| id).collect();
        let live: HashSet<_> = scopes.iter().copied().collect();
        for &id in scopes {
            let mut next = self.table[id].first_due;
            while let Some(child) = next {
                ensure!(live.contains(&child), "{id:?} lists the freed {child:?} as due");
                ensure!(listed.insert(child), "{child:?} is listed as due twice");
                ensure!(
                    self.table.parent_of(child).is_none_or(|parent| parent == id),
                    "{child:?} is listed as due by another than its parent"
                );
                next = self.table[child].next_due;
            }
        }
        for &id in scopes {
            let (scope, name) = (&self.table[id], self.table[id].info.name);
            ensure!(
                scope.is(Flags::ACTIVE) == entered.contains(&id),
                "`{name}` is wrong about being on a path"
            );
            if self.table.parent_of(id).is_some() {
                ensure!(
                    scope.is(Flags::LINKED) == listed.contains(&id),
                    "`{name}` is wrong about being linked"
                );
                ensure!(
                    !scope.has_work() || scope.is(Flags::LINKED | Flags::ACTIVE),
                    "`{name}` has work that no pass will reach"
                );
            }
        }
        Ok(())
    }

    /// Checks that each composition with work will get a pass.
    pub(in crate::composer) fn check_schedule(&self) -> Result<(), BrokenInvariant> {
        let unsettled = self.units.iter().filter(|(_, unit)| unit.phase != Phase::Idle);
        ensure!(unsettled.count() == self.unsettled, "unsettled compositions are miscounted");
        ensure!(
            self.lined_up
                .keys()
                .all(|id| self.units.get(id.index()).is_some_and(|unit| unit.ready)),
            "children wait behind a composition that has not asked for a pass"
        );
        let blocked = self.blocked.iter().chain(self.lined_up.values().flatten());
        let blocked = blocked.filter_map(|ticket| ticket.unit());
        let queued: HashSet<_> = self.ready.iter().map(|entry| entry.0.1).chain(blocked).collect();
        for (index, unit) in &self.units {
            let (id, ticket) = (UnitId(index as u32), &unit.ticket);
            ensure!(ticket.unit() == Some(id), "{id:?} has another's ticket");
            ensure!(!unit.committing, "{id:?} is still committing");
            if ticket.is_disposed() {
                continue;
            }
            ensure!(
                unit.phase == Phase::Composing
                    || (unit.paused_at.is_none() && unit.postponed.is_empty()),
                "{id:?} keeps part of a round that has ended"
            );
            ensure!(
                unit.phase != Phase::Idle || unit.ready || !self.table[unit.root].has_work(),
                "{id:?} has work and has not asked for a pass"
            );
            ensure!(
                !unit.ready || ticket.is_manual() || queued.contains(&id),
                "{id:?} has asked for a pass and is in no queue"
            );
        }
        Ok(())
    }
}
