//! Changes nested containers together, so that their moves carry only the nodes that stay.
//!
//! Moving a fragment moves all its nodes. Done one container at a time, that would include nodes
//! that have only just been inserted, or are about to be removed.

use super::{ElementId, Outline};
use crate::applier::lent::Lent;

/// Containers, each with the children that it is to get.
pub(super) type Staged = Vec<(ElementId, Vec<ElementId>)>;

impl Outline {
    /// From here on, [`set_children`](Self::set_children) leaves the changes of existing containers
    /// to [`finish_staging`](Self::finish_staging).
    pub(crate) fn begin_staging(&mut self) {
        self.staged = Some(Staged::new());
    }

    /// Makes all the staged removals, then all moves, then all insertions.
    pub(crate) fn finish_staging(&mut self, tree: &mut Lent<'_>, orphans: &mut Vec<ElementId>) {
        let staged = self.staged.take().unwrap_or_default();
        if staged.len() > 1 {
            let mut staying = Vec::new();
            for (container, children) in &staged {
                staying.clear();
                self.elements.list_children(*container, &mut staying);
                self.set_marks(children, true);
                staying.retain(|&child| self.elements[child].marked);
                self.set_marks(children, false);
                self.set_children(*container, &staying, tree, orphans);
            }
            for (container, children) in &staged {
                staying.clone_from(children);
                staying.retain(|&child| self.is_attached(child));
                self.set_children(*container, &staying, tree, orphans);
            }
        }
        for (container, children) in &staged {
            self.set_children(*container, children, tree, orphans);
        }
    }

    /// Returns false for a container that is new, and so has to be filled at once.
    #[inline(never)]
    pub(super) fn stage(&mut self, container: ElementId, children: &[ElementId]) -> bool {
        if self.elements[container].first.is_none() && !self.is_attached(container) {
            return false;
        }
        let mut former = Vec::new();
        self.elements.list_children(container, &mut former);
        if let Some(staged) = self.staged.as_mut().filter(|_| former != children) {
            staged.push((container, children.to_vec()));
        }
        true
    }

    fn set_marks(&mut self, elements: &[ElementId], marked: bool) {
        for &element in elements {
            self.elements[element].marked = marked;
        }
    }
}
