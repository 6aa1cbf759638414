//! Finds what has changed among a container's children.

use std::ops::Range;

use super::{ElementId, Elements, Outline, Scratch};
use crate::applier::lent::Lent;
use crate::capacity;

/// Changes to the children of one container, in order and not touching each other.
/// A child that one splice takes out and another puts in has moved.
#[derive(Default)]
pub(crate) struct Splices {
    pub(super) splices: Vec<Splice>,
    pub(super) old: Vec<ElementId>,
    pub(super) new: Vec<ElementId>,
}

pub(super) struct Splice {
    /// The unchanged child just before.
    pub(super) after: Option<ElementId>,
    /// The number of nodes that the container had before this point.
    pub(super) offset: usize,
    pub(super) old: Range<usize>,
    pub(super) new: Range<usize>,
}

impl Splices {
    fn push(
        &mut self,
        after: Option<ElementId>,
        offset: usize,
        old: &[ElementId],
        new: &[ElementId],
    ) {
        let (old_start, new_start) = (self.old.len(), self.new.len());
        self.old.extend_from_slice(old);
        self.new.extend_from_slice(new);
        let (old, new) = (old_start..self.old.len(), new_start..self.new.len());
        self.splices.push(Splice { after, offset, old, new });
    }

    fn recycle(&mut self) {
        capacity::recycle(&mut self.splices);
        capacity::recycle(&mut self.old);
        capacity::recycle(&mut self.new);
    }

    /// Any common subsequence will do as the unchanged part, since moves are minimised later.
    fn find(&mut self, elements: &Elements, old: &[ElementId], new: &[ElementId]) {
        let suffix = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        let (old, new) = (&old[..old.len() - suffix], &new[..new.len() - suffix]);
        let common = old.len().min(new.len());
        let (mut index, mut weighed, mut offset) = (0, 0, 0);
        loop {
            let start = (index..common).find(|&at| old[at] != new[at]).unwrap_or(common);
            if start == old.len() && start == new.len() {
                return;
            }
            offset += old[weighed..start].iter().map(|&id| elements[id].weight()).sum::<usize>();
            weighed = start;
            let after = start.checked_sub(1).map(|before| old[before]);
            let Some(end) = (start..common).find(|&at| old[at] == new[at]) else {
                return self.push(after, offset, &old[start..], &new[start..]);
            };
            self.push(after, offset, &old[start..end], &new[start..end]);
            index = end;
        }
    }
}

impl Outline {
    /// Gives `container` new children, which are its own or detached. The former children that
    /// are left out go to `orphans`.
    #[inline]
    pub(crate) fn set_children(
        &mut self,
        container: ElementId,
        children: &[ElementId],
        tree: &mut Lent<'_>,
        orphans: &mut Vec<ElementId>,
    ) {
        if self.staged.is_some() && self.stage(container, children) {
            return;
        }
        match (self.elements[container].first, children) {
            (None, []) => {}
            (None, _) => {
                self.elements.fill(container, children, &mut self.scratch.host_edits, tree)
            }
            (Some(_), []) => self.elements.empty(container, tree, orphans),
            (Some(_), _) => self.change_children(container, children, tree, orphans),
        }
    }

    /// Like [`set_children`](Self::set_children), for a container that was made just now.
    #[inline]
    pub(crate) fn fill(&mut self, new: ElementId, children: &[ElementId], tree: &mut Lent<'_>) {
        self.elements.fill_detached(new, children, &mut self.scratch.host_edits, tree);
    }

    #[inline(never)]
    fn change_children(
        &mut self,
        container: ElementId,
        children: &[ElementId],
        tree: &mut Lent<'_>,
        orphans: &mut Vec<ElementId>,
    ) {
        let Scratch { splices, children: former, host_edits, .. } = &mut self.scratch;
        self.elements.list_children(container, former);
        if former != children {
            splices.find(&self.elements, former, children);
            let first_orphan = orphans.len();
            self.elements.edit_host(container, splices, host_edits, tree, orphans);
            if (splices.old.len() + splices.new.len()) * 4 > children.len() {
                self.elements.rebuild(container, children);
                orphans[first_orphan..].iter().for_each(|&id| self.elements.clear_links(id));
            } else {
                self.elements.relink(container, splices);
            }
            splices.recycle();
        }
        capacity::recycle(former);
    }

    /// Adds to `splices` that the children `old`, which follow `after`, give way to `new`.
    pub(crate) fn plan_splice(
        &self,
        splices: &mut Splices,
        after: Option<ElementId>,
        old: &[ElementId],
        new: &[ElementId],
    ) {
        let offset = after.map_or(0, |id| self.elements.offset_of(id) + self.elements[id].weight());
        splices.push(after, offset, old, new);
    }

    /// Like [`set_children`](Self::set_children), at a cost in proportion to what changes.
    pub(crate) fn splice(
        &mut self,
        container: ElementId,
        splices: &mut Splices,
        tree: &mut Lent<'_>,
        orphans: &mut Vec<ElementId>,
    ) {
        self.elements.edit_host(container, splices, &mut self.scratch.host_edits, tree, orphans);
        self.elements.relink(container, splices);
        splices.recycle();
    }

    /// Puts a detached element into `container`, after its child `after` or else first.
    pub(crate) fn attach(
        &mut self,
        container: ElementId,
        after: Option<ElementId>,
        child: ElementId,
        tree: &mut Lent<'_>,
    ) {
        self.elements.link(container, after, child);
        if let Some((parent, start)) = self.elements.start_of(container) {
            let (edits, index) =
                (&mut self.scratch.host_edits, start + self.elements.offset_of(child));
            self.elements.list_insertions(child, index, edits);
            edits.insert_under(parent, tree);
        }
    }

    /// Takes an element out of its container, if it is in one.
    pub(crate) fn detach(&mut self, child: ElementId, tree: &mut Lent<'_>) {
        let elements = &mut self.elements;
        if let Some((parent, start)) =
            elements.container_of(child).and_then(|id| elements.start_of(id))
        {
            tree.remove(parent, start + elements.offset_of(child), elements[child].weight());
        }
        elements.unlink(child);
    }
}
