//! The composer's invariants, executable. Those of the due links are in `pass::check`.

use std::rc::Rc;

use foldhash::HashMap;

use super::core::Core;
use super::items::rows_in;
use super::layout::{Entry, Group, NodeStatus, PropertyStatus, Slot};
use super::runtime::Runtime;
use super::scope::{Flags, Marks, Role, ScopeId};
use super::unit::Phase;
use crate::applier::ElementId;
use crate::invariant::{BrokenInvariant, ensure};

impl Runtime {
    pub(crate) fn check(&self) -> Result<(), BrokenInvariant> {
        let core = self.core.try_borrow();
        let core =
            core.map_err(|_| BrokenInvariant("a pass or a commit is under way".to_owned()))?;
        let roots = core.units.iter().map(|(_, unit)| unit.root);
        let scopes =
            core.table.check_forest(roots.chain(core.removed().filter_map(Entry::link)))?;
        core.check_due_links(&scopes)?;
        core.check_schedule()?;

        let mut targets: HashMap<_, _> =
            [(Rc::as_ptr(&self.target), &self.target)].into_iter().collect();
        targets.extend(
            core.units
                .iter()
                .map(|(_, unit)| (Rc::as_ptr(&unit.ticket.target), &unit.ticket.target)),
        );
        let kept: usize = targets.values().map(|target| target.nodes.borrow().count()).sum();
        // Half of a move may have been disposed, which leaves its elements to the other half.
        let all_owned = core.units.iter().all(|(_, unit)| unit.changes.moved.is_empty());
        let used = core.outline.check(&core.owned_elements(&scopes), all_owned)?;
        ensure!(kept == used, "{kept} node handles are kept for {used} nodes");

        let is_committed = core.units.iter().all(|(_, unit)| {
            unit.phase == Phase::Idle && !unit.ready && !unit.ticket.is_disposed()
        });
        ensure!(
            !is_committed || core.removed().next().is_none(),
            "a commit has left removed entries"
        );
        for &id in &scopes {
            core.check_scope(id)?;
            if is_committed && core.table[id].role != Role::Chunk {
                core.check_committed(id)?;
            }
        }
        Ok(())
    }
}

impl Core {
    fn removed(&self) -> impl Iterator<Item = &Entry> {
        self.units.iter().flat_map(|(_, unit)| unit.changes.removed.iter().flatten())
    }

    fn owned_elements(&self, scopes: &[ScopeId]) -> Vec<ElementId> {
        let entries = scopes.iter().flat_map(|&id| self.table.entries(id));
        (entries.chain(self.removed()).filter_map(own_element))
            .chain(scopes.iter().filter_map(|&id| self.table[id].element))
            .chain(self.units.iter().filter_map(|(_, unit)| unit.mount))
            .collect()
    }

    fn check_scope(&self, id: ScopeId) -> Result<(), BrokenInvariant> {
        let (scope, name) = (&self.table[id], self.table[id].info.name);
        ensure!(!scope.is(Flags::BURIED), "`{name}` is buried but not freed");
        ensure!(scope.body.is_none() == (scope.role == Role::Chunk), "`{name}` has lost its body");
        for entry in self.table.entries(id) {
            ensure!(
                scope.marks.intersects(Marks::BRANCHING)
                    || !matches!(entry, Entry::Link { .. } | Entry::Slot(Slot::Effect(_))),
                "removing `{name}` would overlook what it holds"
            );
            if let Entry::Link { segment, data: Group::Scope { element: copy @ Some(_), .. } } =
                entry
            {
                ensure!(*copy == self.table[*segment].element, "`{name}` links to a wrong element");
            }
            if let Entry::Link { segment, data: Group::Chunk { .. } } = entry {
                let below: usize = self.table.entries(*segment).map(rows_in).sum();
                ensure!(below > 0 && below == rows_in(entry), "a list miscounts its rows");
            }
        }
        Ok(())
    }

    /// Checks that a scope has no marks left, and that the outline mirrors it.
    fn check_committed(&self, id: ScopeId) -> Result<(), BrokenInvariant> {
        let (scope, name) = (&self.table[id], self.table[id].info.name);
        ensure!(
            !(scope.marks.intersects(Marks::CHANGED | Marks::MOVED) || scope.is(Flags::FAILED)),
            "a commit has passed over `{name}`"
        );
        // It may well be `STALE`: dormant, or cut short by a panic that user code has caught.
        let pending = self.table.entries(id).any(is_pending);
        ensure!(!pending, "a commit has passed over an entry of `{name}`");
        // The children of a context are subcomposed items, which layout puts there.
        if !matches!(scope.role, Role::Context | Role::Binding) {
            self.check_mirrored(scope.element, id, 0..self.table.len_of(id))?;
        }
        for (index, entry) in self.table.entries(id).enumerate() {
            if let Entry::Group { data: Group::Node { element, .. }, .. } = entry {
                self.check_mirrored(*element, id, index + 1..index + entry.len())?;
            }
        }
        Ok(())
    }

    fn check_mirrored(
        &self,
        container: Option<ElementId>,
        id: ScopeId,
        content: std::ops::Range<usize>,
    ) -> Result<(), BrokenInvariant> {
        let mut expected = Vec::new();
        self.list_elements(id, content, &mut expected);
        let expected: Option<Vec<_>> = expected.into_iter().collect();
        ensure!(
            expected.is_some()
                && container.map(|element| self.outline.children_of(element)) == expected,
            "the outline differs from the entries of `{}`",
            self.table[id].info.name
        );
        Ok(())
    }

    fn list_elements(
        &self,
        id: ScopeId,
        std::ops::Range { start: mut index, end }: std::ops::Range<usize>,
        out: &mut Vec<Option<ElementId>>,
    ) {
        while let Some(entry) = self.table.entry(id, index).filter(|_| index < end) {
            index += 1;
            match *entry {
                Entry::Link { segment, data: Group::Chunk { .. } } => {
                    self.list_elements(segment, 0..self.table.len_of(segment), out);
                }
                Entry::Link { segment, .. } if self.table[segment].role == Role::Binding => {}
                Entry::Link { segment, .. } => out.push(self.table[segment].element),
                Entry::Group { data: Group::Node { .. }, .. } | Entry::Slot(Slot::Effect(_)) => {
                    out.push(own_element(entry));
                    index += entry.len() - 1;
                }
                Entry::Group { .. } | Entry::Slot(_) => {}
            }
        }
    }
}

fn own_element(entry: &Entry) -> Option<ElementId> {
    match entry {
        Entry::Group { data: Group::Node { element, .. }, .. } => *element,
        Entry::Slot(Slot::Effect(effect)) => effect.element,
        _ => None,
    }
}

fn is_pending(entry: &Entry) -> bool {
    match entry {
        Entry::Group { data: Group::Node { node, .. }, .. } => node.status != NodeStatus::Settled,
        Entry::Slot(Slot::Effect(effect)) => effect.pending,
        Entry::Slot(Slot::Property { status, .. }) => *status == PropertyStatus::Pending,
        _ => false,
    }
}
