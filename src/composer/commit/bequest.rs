//! What a disposed composition leaves to those that have taken movable content from it.

use std::mem;

use crate::composer::core::Core;
use crate::composer::layout::Entry;
use crate::composer::scope::{Flags, Marks, ScopeId};
use crate::composer::unit::{Phase, Unit, UnitId};
use crate::slot_table::Anchor;

impl Core {
    /// What outlives a disposed composition is movable content that another has taken. That one may
    /// not be whole yet, so the marks wait for its commit.
    #[cold]
    pub(super) fn hand_over_marks(&mut self, id: UnitId) {
        let Unit { phase, changes, .. } = &self.units[id.index()];
        if *phase != Phase::Idle && !(changes.moved.is_empty() && changes.partners.is_empty()) {
            self.unlink_buried();
        }
        for edit in mem::take(&mut self.changes().lists) {
            // The rows that the edit removes are about to be freed.
            if let Some(list) = self.live_scope(edit.list) {
                self.table[list].marks |= Marks::RESTRUCTURED;
            }
        }
        for anchor in mem::take(&mut self.changes().touched) {
            let heir = self.heir_of(anchor).unwrap_or(id);
            self.units[heir.index()].changes.touched.push(anchor);
        }
        for anchor in mem::take(&mut self.changes().moved) {
            let heir = self.heir_of(anchor).unwrap_or(id);
            self.units[heir.index()].changes.moved.push(anchor);
        }
    }

    /// A pass that failed may have left removed children on lists of those that are due. The content
    /// with those lists can be anywhere in the compositions that have yet to commit.
    fn unlink_buried(&mut self) {
        let mut scopes = Vec::new();
        for (_, unit) in &self.units {
            if unit.phase != Phase::Idle && !unit.committing {
                scopes.push(unit.root);
                scopes.extend(unit.changes.removed.iter().flatten().filter_map(Entry::link));
            }
        }
        while let Some(scope) = scopes.pop() {
            self.unlink_buried_children(scope);
            scopes.extend(self.table.entries(scope).filter_map(Entry::link));
        }
    }

    fn unlink_buried_children(&mut self, parent: ScopeId) {
        let mut next = self.table[parent].first_due.take();
        while let Some(child) = next {
            next = self.table[child].next_due;
            if !self.table[child].is(Flags::BURIED) {
                self.table[child].next_due = self.table[parent].first_due.replace(child);
            }
        }
    }

    /// The composition that a scope is in, if that is not part of this commit.
    fn heir_of(&self, anchor: Anchor) -> Option<UnitId> {
        let (owner, _) = self.owner_of(self.live_scope(anchor)?);
        (!self.units[owner.index()].committing).then_some(owner)
    }
}
