//! The outline's invariants, executable.

use foldhash::HashSet;

use super::links::MAX_CHILDREN;
use super::{ElementId, Elements, Kind, Outline};
use crate::applier::lent::Handle;
use crate::invariant::{BrokenInvariant, ensure};

impl Outline {
    /// Checks that the outline is well formed, and is `owned` and their chunks, and nothing else
    /// if `all_owned`. Returns the number of node handles that it holds.
    pub(crate) fn check(
        &self,
        owned: &[ElementId],
        all_owned: bool,
    ) -> Result<usize, BrokenInvariant> {
        let elements = &self.elements;
        let mut seen = HashSet::default();
        for &id in owned {
            ensure!(elements.0.contains(id.index()), "{id:?} is owned but freed");
            ensure!(seen.insert(id), "{id:?} has two owners");
        }
        let is_top = |id: &ElementId| elements[*id].parent.is_none();
        let mut pending: Vec<_> = owned.iter().copied().filter(is_top).map(|id| (id, 0)).collect();
        let (mut reached, mut handles) = (0, 0);
        while let Some((id, chunk_levels)) = pending.pop() {
            let element = &elements[id];
            let is_chunk = element.kind == Kind::Chunk;
            ensure!(is_chunk == (chunk_levels > 0), "{id:?} is at the wrong height");
            ensure!(is_chunk || !all_owned || seen.contains(&id), "{id:?} has no owner");
            let below = if is_chunk { chunk_levels - 1 } else { element.height };
            elements.check_children(id, |child| pending.push((child, below)))?;
            reached += 1;
            handles += usize::from(element.handle().is_some_and(|node| node != Handle::MISSING));
        }
        let leaked = elements.0.len() - reached;
        ensure!(leaked == 0, "nothing leads to {leaked} of the outline's elements");
        Ok(handles)
    }

    /// The children of a container, in order.
    pub(crate) fn children_of(&self, container: ElementId) -> Vec<ElementId> {
        let mut children = Vec::new();
        self.elements.list_children(container, &mut children);
        children
    }
}

impl Elements {
    fn check_children(
        &self,
        id: ElementId,
        mut visit: impl FnMut(ElementId),
    ) -> Result<(), BrokenInvariant> {
        let element = &self[id];
        ensure!(!element.marked, "{id:?} is left marked");
        let (mut next, mut count, mut weight) = (element.first, 0, 0);
        while let Some(child) = next {
            ensure!(self.0.contains(child.index()), "{id:?} holds the freed {child:?}");
            ensure!(self[child].parent == Some(id), "{child:?} does not link back");
            next = self[child].next;
            count += 1;
            weight += self[child].weight();
            visit(child);
        }
        ensure!(count == usize::from(element.children), "{id:?} miscounts its children");
        ensure!(count <= MAX_CHILDREN, "{id:?} has {count} children");
        ensure!(count > 0 || element.kind != Kind::Chunk, "{id:?} is an empty chunk");
        ensure!(
            element.kind == Kind::Node || weight == element.weight(),
            "{id:?} miscounts its nodes"
        );
        Ok(())
    }
}
