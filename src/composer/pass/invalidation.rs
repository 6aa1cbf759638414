//! Marks scopes as due, for this pass or for the next.

use std::mem;

use super::path;
use crate::composer::core::Core;
use crate::composer::layout::Entry;
use crate::composer::scope::{Flags, Marks, Role, ScopeId, scope_of};
use crate::composer::tools::Why;
use crate::composer::unit::{Phase, UnitId};
use crate::snapshot::{Listener, Pin, Reader, Stale};

enum Timing {
    /// Its composition, if it names one, may have to be woken.
    Now(Option<UnitId>),
    /// That composition's pass has gone past it.
    Later(UnitId),
}

impl Listener for &mut Core {
    #[inline(always)]
    fn report(&mut self, reader: Reader, stale: Stale) {
        self.invalidate(scope_of(reader), stale);
    }

    #[inline(always)]
    fn prefetch(&self, reader: Reader) {
        self.table.prefetch(scope_of(reader));
    }
}

impl Core {
    /// Marks what has changed up to `pin`, and what earlier passes left for later.
    #[inline]
    pub(in crate::composer) fn take_invalidations(&mut self, pin: Option<&Pin>) {
        if !self.postponed.is_empty() {
            let mut postponed = mem::take(&mut self.postponed);
            for (anchor, stale) in postponed.drain(..) {
                if let Some(id) = self.table.resolve(anchor) {
                    self.invalidate(id, stale);
                }
            }
            self.postponed = postponed;
        }
        self.take_own_writes();
        if let Some(pin) = pin {
            self.subscriber.clone().take_invalid(pin, self);
        }
    }

    /// Marks the readers of what this thread wrote under the pass's snapshot.
    #[inline]
    pub(in crate::composer) fn take_own_writes(&mut self) {
        if self.subscriber.has_own_writes() {
            self.invalidate_own_readers();
        }
    }

    #[inline(never)]
    fn invalidate_own_readers(&mut self) {
        let writer = self.pass.path.levels.last().map(|level| level.scope);
        self.subscriber.clone().take_own_writes(|reader, stale| {
            let id = scope_of(reader);
            match stale {
                _ if writer != Some(id) => {}
                Stale::Changed(cause) => {
                    self.warnings.wrote_what_it_read(self.table[id].info, cause)
                }
                Stale::Maybe => self.table[id].marks |= Marks::WROTE_INPUT,
            }
            self.invalidate(id, stale);
        });
    }

    #[inline(always)]
    fn invalidate(&mut self, id: ScopeId, stale: Stale) {
        if self.table[id].is(Flags::DORMANT) {
            return;
        }
        if self.unsettled > 0 && self.postpone(id, stale) {
            return;
        }
        self.note_stale(id, stale);
        self.table[id].flags |= match stale {
            Stale::Changed(_) => Flags::MUST_RUN,
            Stale::Maybe => Flags::DOUBTFUL,
        };
        // The walk loads the entries of the others shortly before it needs them.
        if self.ready.is_empty() {
            self.table.prefetch_entries(id);
        }
        self.link(id);
    }

    /// Leaves an invalidation to the next pass if it is too late for this one, and says so.
    #[inline(never)]
    fn postpone(&mut self, id: ScopeId, stale: Stale) -> bool {
        match self.timing(id) {
            Timing::Now(unit) => {
                unit.into_iter().for_each(|unit| self.schedule(unit));
                false
            }
            Timing::Later(unit) => {
                self.units[unit.index()].postponed.push((self.table.anchor_of(id), stale));
                true
            }
        }
    }

    /// Makes a scope run in the next pass of its composition, which has none under way.
    pub(in crate::composer) fn force(&mut self, id: ScopeId, why: Why) {
        self.note_forced(id, why);
        self.table[id].flags |= Flags::MUST_RUN;
        self.link(id);
        if let (unit, true) = self.owner_of(id) {
            self.schedule(unit);
        }
    }

    /// Leads the walk to a scope that has work.
    #[inline]
    pub(in crate::composer) fn link(&mut self, id: ScopeId) {
        if let Some(unit) = path::link(&mut self.table, id) {
            self.schedule(unit);
        }
    }

    /// The composition that a scope belongs to, and whether it is still attached to its root.
    pub(in crate::composer) fn owner_of(&self, id: ScopeId) -> (UnitId, bool) {
        let top = &self.table[self.ancestry(id).last().unwrap_or(id)];
        (top.unit, top.role == Role::Root)
    }

    /// A scope and those around it, innermost first.
    pub(in crate::composer) fn ancestry(&self, id: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(id), |&id| self.table.parent_of(id))
    }

    fn timing(&self, id: ScopeId) -> Timing {
        let mut below = None;
        for above in self.ancestry(id) {
            let scope = &self.table[above];
            if scope.is(Flags::ACTIVE)
                && let Some(depth) = self.depth_of(above)
            {
                let is_ahead = below.is_some_and(|child| self.is_ahead_of_walk(child, depth));
                return if is_ahead { Timing::Now(None) } else { Timing::Later(self.pass.unit) };
            }
            if scope.role == Role::Root {
                return match self.units[scope.unit.index()].phase {
                    Phase::Composing => Timing::Later(scope.unit),
                    Phase::Idle | Phase::Held => Timing::Now(Some(scope.unit)),
                };
            }
            below = Some(above);
        }
        Timing::Now(None)
    }

    /// Whether the walk has yet to reach a child of the scope at `depth` on the path.
    fn is_ahead_of_walk(&self, child: ScopeId, depth: usize) -> bool {
        let visiting = self.pass.path.levels.get(depth + 1);
        let frontier = visiting
            .map_or(Some(self.cursor.index), |level| Some(self.table.place_of(level.scope)?.1));
        let is_behind = self.table.place_of(child).is_some_and(|(parent, index)| {
            // One that matching has set aside is not where its place says.
            Some(index) < frontier
                && self.table.entry(parent, index).and_then(Entry::link) == Some(child)
        });
        // A deferred child lies behind the cursor, but has not had its turn.
        !is_behind || (self.table[child].is(Flags::LINKED) && self.table[child].has_work())
    }
}
