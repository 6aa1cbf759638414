//! Turns a container's new children into the host's edits: removals, one reorder, then insertions.

use std::ops::Range;

use super::{ElementId, Elements, Outline};
use crate::applier::Permutation;
use crate::applier::lent::{Handle, Lent};
use crate::capacity;

/// Changes to the children of one container, in order and not touching each other.
/// A child that one splice takes out and another puts in has moved.
#[derive(Default)]
pub(crate) struct Splices {
    splices: Vec<Splice>,
    old: Vec<ElementId>,
    new: Vec<ElementId>,
}

struct Splice {
    /// The unchanged child just before.
    after: Option<ElementId>,
    /// The number of nodes that the container had before this point.
    offset: usize,
    old: Range<usize>,
    new: Range<usize>,
}

#[derive(Default)]
pub(super) struct Differ {
    splices: Splices,
    children: Vec<ElementId>,
    order: Permutation,
    pub(super) stack: Vec<ElementId>,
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
        self.splices.push(Splice {
            after,
            offset,
            old,
            new,
        });
    }

    fn recycle(&mut self) {
        capacity::recycle(&mut self.splices);
        capacity::recycle(&mut self.old);
        capacity::recycle(&mut self.new);
    }

    /// Any common subsequence will do as the unchanged part, since moves are minimised later.
    fn find(&mut self, elements: &Elements, old: &[ElementId], new: &[ElementId]) {
        let suffix = old
            .iter()
            .rev()
            .zip(new.iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        let (old, new) = (&old[..old.len() - suffix], &new[..new.len() - suffix]);
        let common = old.len().min(new.len());
        let (mut index, mut weighed, mut offset) = (0, 0, 0);
        loop {
            let start = (index..common)
                .find(|&at| old[at] != new[at])
                .unwrap_or(common);
            if start == old.len() && start == new.len() {
                return;
            }
            offset += old[weighed..start]
                .iter()
                .map(|&id| elements[id].weight())
                .sum::<usize>();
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
            (None, _) => self.elements.fill(container, children, tree),
            (Some(_), []) => self.elements.empty(container, tree, orphans),
            (Some(_), _) => self.change_children(container, children, tree, orphans),
        }
    }

    #[inline(never)]
    fn change_children(
        &mut self,
        container: ElementId,
        children: &[ElementId],
        tree: &mut Lent<'_>,
        orphans: &mut Vec<ElementId>,
    ) {
        let Differ {
            splices,
            children: former,
            order,
            ..
        } = &mut self.differ;
        self.elements.list_children(container, former);
        if former != children {
            splices.find(&self.elements, former, children);
            let first_orphan = orphans.len();
            self.elements
                .edit_host(container, splices, order, tree, orphans);
            if (splices.old.len() + splices.new.len()) * 4 > children.len() {
                self.elements.rebuild(container, children);
                orphans[first_orphan..]
                    .iter()
                    .for_each(|&id| self.elements.clear_links(id));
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
        let offset = after.map_or(0, |id| {
            self.elements.offset_of(id) + self.elements[id].weight()
        });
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
        self.elements
            .edit_host(container, splices, &mut self.differ.order, tree, orphans);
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
            let mut index = start + self.elements.offset_of(child);
            self.elements.insert_nodes(child, parent, &mut index, tree);
        }
    }

    /// Takes an element out of its container, if it is in one.
    pub(crate) fn detach(&mut self, child: ElementId, tree: &mut Lent<'_>) {
        let elements = &mut self.elements;
        if let Some((parent, start)) = elements
            .container_of(child)
            .and_then(|id| elements.start_of(id))
        {
            tree.remove(
                parent,
                start + elements.offset_of(child),
                elements[child].weight(),
            );
        }
        elements.unlink(child);
    }
}

impl Elements {
    #[inline]
    fn insert_nodes(&self, id: ElementId, parent: Handle, index: &mut usize, tree: &mut Lent<'_>) {
        let mut insert = |node| {
            tree.insert(parent, *index, node);
            *index += 1;
        };
        match self[id].handle() {
            Some(node) => insert(node),
            None => self.top_nodes(id, insert),
        }
    }

    #[inline]
    fn fill(&mut self, container: ElementId, children: &[ElementId], tree: &mut Lent<'_>) {
        if let Some((parent, mut index)) = self.start_of(container) {
            children
                .iter()
                .for_each(|&child| self.insert_nodes(child, parent, &mut index, tree));
        }
        self.rebuild(container, children);
    }

    fn empty(&mut self, container: ElementId, tree: &mut Lent<'_>, orphans: &mut Vec<ElementId>) {
        let (first_orphan, mut nodes) = (orphans.len(), 0);
        self.list_children(container, orphans);
        self.rebuild(container, &[]);
        for &child in &orphans[first_orphan..] {
            nodes += self[child].weight();
            self.clear_links(child);
        }
        if let Some((parent, start)) = self.start_of(container) {
            tree.remove(parent, start, nodes);
        }
    }

    fn relink(&mut self, container: ElementId, splices: &Splices) {
        splices.old.iter().for_each(|&child| self.unlink(child));
        for splice in &splices.splices {
            let mut after = splice.after;
            for &child in &splices.new[splice.new.clone()] {
                self.link(container, after, child);
                after = Some(child);
            }
        }
    }

    /// Leaves the links as they are, so that a child with a parent is one that was there before.
    fn edit_host(
        &mut self,
        container: ElementId,
        splices: &Splices,
        order: &mut Permutation,
        tree: &mut Lent<'_>,
        orphans: &mut Vec<ElementId>,
    ) {
        let (mut stays, mut arrives) = (false, false);
        for &child in &splices.new {
            let element = &mut self[child];
            element.marked = element.parent.is_some();
            stays |= element.marked;
            arrives |= !element.marked;
        }
        let host = self.start_of(container);
        let kept = self.remove_from_host(host, splices, tree, orphans);
        let Some((parent, start)) = host else { return };
        if stays {
            self.reorder_in_host((parent, start), splices, &kept, order, tree);
        }
        if arrives {
            self.insert_in_host((parent, start), splices, &kept, tree);
        }
    }

    /// Returns, for each splice, where its surviving nodes then are in the container.
    /// Each survivor's `scratch` says where it then starts.
    fn remove_from_host(
        &mut self,
        host: Option<(Handle, usize)>,
        splices: &Splices,
        tree: &mut Lent<'_>,
        orphans: &mut Vec<ElementId>,
    ) -> Spans {
        let mut remove = |run: &Range<usize>| {
            if let Some((parent, start)) = host {
                tree.remove(parent, start + run.start, run.len());
            }
        };
        let (mut kept, mut removed, mut run) = (Spans::new(), 0, 0..0);
        for splice in &splices.splices {
            let start = splice.offset - removed;
            let mut offset = start;
            for &child in &splices.old[splice.old.clone()] {
                let element = &mut self[child];
                if std::mem::take(&mut element.marked) {
                    element.scratch = offset as u32;
                    offset += element.weight();
                    continue;
                }
                if run.start != offset {
                    remove(&run);
                    run = offset..offset;
                }
                run.end += element.weight();
                removed += element.weight();
                orphans.push(child);
            }
            kept.push(start..offset);
        }
        remove(&run);
        kept
    }

    fn reorder_in_host(
        &self,
        (parent, start): (Handle, usize),
        splices: &Splices,
        kept: &Spans,
        order: &mut Permutation,
        tree: &mut Lent<'_>,
    ) {
        let mut unchanged = kept[0].start;
        order.reset(start + unchanged);
        for (splice, span) in splices.splices.iter().zip(kept) {
            order.push(start + unchanged, span.start - unchanged);
            unchanged = span.end;
            for &child in &splices.new[splice.new.clone()] {
                let element = &self[child];
                if element.parent.is_some() {
                    order.push(start + element.scratch as usize, element.weight());
                }
            }
        }
        if !order.is_identity() {
            tree.reorder(parent, order);
        }
    }

    fn insert_in_host(
        &self,
        (parent, start): (Handle, usize),
        splices: &Splices,
        kept: &Spans,
        tree: &mut Lent<'_>,
    ) {
        let (mut index, mut unchanged) = (start, 0);
        for (splice, span) in splices.splices.iter().zip(kept) {
            index += span.start - unchanged;
            unchanged = span.end;
            for &child in &splices.new[splice.new.clone()] {
                match self[child].parent {
                    Some(_) => index += self[child].weight(),
                    None => self.insert_nodes(child, parent, &mut index, tree),
                }
            }
        }
    }
}

type Spans = smallvec::SmallVec<[Range<usize>; 4]>;
