//! The outline: what was last committed, in document order.
//!
//! It mirrors the host's tree, with two more kinds of element: *fragments*, which stand for restart
//! scopes and hand their nodes up to the nearest node, and *markers*, which give effects a place.
//! A commit tells it the new children of a container, and it works out the host's edits. Since it
//! knows nothing of the slot table, any number of passes may run between two commits.
//!
//! Invariants:
//! - An element's `weight` is the number of nodes that it puts under its host parent: 1 for a
//!   node, and the sum over the children for the others.
//! - No element has more than `MAX_CHILDREN` direct children. A wide container keeps its children
//!   under `height` levels of chunks, as a counted B-tree, so an index costs O(log n).

mod check;
mod diff;
mod edits;
mod links;
mod order;
mod staging;

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use slab::Slab;

use super::lent::{Handle, Lent};
use crate::capacity;
pub(crate) use diff::Splices;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ElementId(NonZeroU32);

impl ElementId {
    #[inline]
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Node,
    Fragment,
    Chunk,
}

#[derive(Clone, Copy)]
struct Element {
    parent: Option<ElementId>,
    previous: Option<ElementId>,
    next: Option<ElementId>,
    first: Option<ElementId>,
    /// The handle of a node, whose weight is always 1; the weight of anything else.
    handle_or_weight: u32,
    /// Working space of a diff or a sort.
    scratch: u32,
    kind: Kind,
    children: u8,
    height: u8,
    marked: bool,
}

impl Element {
    #[inline]
    fn weight(&self) -> usize {
        if self.kind == Kind::Node { 1 } else { self.handle_or_weight as usize }
    }

    #[inline]
    fn handle(&self) -> Option<Handle> {
        (self.kind == Kind::Node).then_some(Handle(self.handle_or_weight))
    }
}

#[derive(Default)]
struct Elements(Slab<Element>);

#[derive(Default)]
pub(crate) struct Outline {
    elements: Elements,
    differ: diff::Differ,
    staged: Option<staging::Staged>,
}

impl Outline {
    #[inline]
    pub(crate) fn add_node(&mut self, handle: Handle) -> ElementId {
        self.elements.add(Kind::Node, handle.0)
    }

    /// Adds a fragment. One that never gets children serves as a marker.
    #[inline]
    pub(crate) fn add_fragment(&mut self) -> ElementId {
        self.elements.add(Kind::Fragment, 0)
    }

    #[inline]
    pub(crate) fn is_attached(&self, id: ElementId) -> bool {
        self.elements[id].parent.is_some()
    }

    /// The node that `id` is, or else the one that it puts its nodes under.
    pub(crate) fn host_of(&self, id: ElementId) -> Option<Handle> {
        std::iter::successors(Some(id), |&id| self.elements[id].parent)
            .find_map(|id| self.elements[id].handle())
    }

    /// Calls `visit` with each node that `id` puts under its host parent.
    pub(crate) fn top_nodes(&self, id: ElementId, visit: impl FnMut(Handle)) {
        self.elements.top_nodes(id, visit);
    }

    /// Frees a detached element and all below it, releasing the nodes, parents first.
    pub(crate) fn release(&mut self, root: ElementId, tree: &mut Lent<'_>) {
        let stack = &mut self.differ.stack;
        let mut current = Some(root);
        while let Some(id) = current {
            let element = self.elements.0.remove(id.index());
            if let Some(handle) = element.handle() {
                tree.release(handle);
            }
            if element.first.is_some() {
                stack.extend(element.next);
            }
            current = element.first.or(element.next).or_else(|| stack.pop());
        }
    }

    /// Frees the childless element of a node that stays with its owner.
    pub(crate) fn forget_node(&mut self, id: ElementId, tree: &mut Lent<'_>) {
        if let Some(handle) = self.elements.0.remove(id.index()).handle() {
            tree.forget(handle);
        }
    }

    /// Gives memory back after many elements were freed.
    pub(crate) fn trim(&mut self) {
        capacity::trim(&mut self.elements.0);
        capacity::recycle(&mut self.differ.stack);
    }
}

impl Elements {
    #[inline]
    fn add(&mut self, kind: Kind, handle_or_weight: u32) -> ElementId {
        let element = Element {
            parent: None,
            previous: None,
            next: None,
            first: None,
            handle_or_weight,
            scratch: 0,
            kind,
            children: 0,
            height: 0,
            marked: false,
        };
        let index = capacity::insert(&mut self.0, element);
        let index = u32::try_from(index).expect("a recomposer drives fewer than 2^32 nodes");
        ElementId(NonZeroU32::MIN.saturating_add(index))
    }

    /// The next element in document order below `root`, without stepping into `id`.
    #[inline]
    fn after(&self, mut id: ElementId, root: ElementId) -> Option<ElementId> {
        while id != root {
            let element = &self[id];
            if element.next.is_some() {
                return element.next;
            }
            id = element.parent?;
        }
        None
    }

    #[inline]
    fn top_nodes(&self, root: ElementId, mut visit: impl FnMut(Handle)) {
        let mut remaining = self[root].weight();
        let mut current = Some(root);
        while let Some(id) = current.filter(|_| remaining > 0) {
            let element = &self[id];
            if let Some(handle) = element.handle() {
                visit(handle);
                remaining -= 1;
            } else if element.weight() > 0 {
                current = element.first;
                continue;
            }
            current = self.after(id, root);
        }
    }
}

impl Index<ElementId> for Elements {
    type Output = Element;

    #[inline]
    fn index(&self, id: ElementId) -> &Element {
        &self.0[id.index()]
    }
}

impl IndexMut<ElementId> for Elements {
    #[inline]
    fn index_mut(&mut self, id: ElementId) -> &mut Element {
        &mut self.0[id.index()]
    }
}
