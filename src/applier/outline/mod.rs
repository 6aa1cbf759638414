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

use super::lent::{Handle, Lent};
use crate::capacity;
use crate::pool::Pool;
pub(crate) use diff::Splices;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ElementId(NonZeroU32);

impl ElementId {
    #[inline]
    fn index(self) -> usize {
        self.0.get() as usize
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
struct Elements(Pool<Element>);

const _: () = assert!(size_of::<Option<Element>>() <= 24);

#[derive(Default)]
pub(crate) struct Outline {
    elements: Elements,
    scratch: Scratch,
    staged: Option<staging::Staged>,
}

/// Buffers that are empty between calls.
#[derive(Default)]
struct Scratch {
    splices: Splices,
    children: Vec<ElementId>,
    host_edits: edits::HostEdits,
    stack: Vec<ElementId>,
    released: Vec<Handle>,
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

    #[inline]
    pub(crate) fn handle_of(&self, node: ElementId) -> Handle {
        Handle(self.elements[node].handle_or_weight)
    }

    /// An element and those around it, innermost first.
    #[inline]
    pub(crate) fn ancestry(&self, id: ElementId) -> impl Iterator<Item = ElementId> {
        std::iter::successors(Some(id), |&id| self.elements[id].parent)
    }

    /// Calls `visit` with each node that `id` puts under its host parent.
    pub(crate) fn top_nodes(&self, id: ElementId, visit: impl FnMut(Handle)) {
        self.elements.top_nodes(id, visit);
    }

    /// Frees detached elements and all below them, releasing the nodes, parents first.
    pub(crate) fn release(&mut self, roots: &[ElementId], tree: &mut Lent<'_>) {
        /// Few enough to stay in the cache until the host gets them.
        const BATCH: usize = 512;

        let Scratch { stack, released, .. } = &mut self.scratch;
        for &root in roots {
            let mut current = Some(root);
            while let Some(element) = current.and_then(|id| self.elements.0.remove(id.index())) {
                if let Some(node) = element.handle() {
                    released.push(node);
                }
                if let (Some(_), Some(next)) = (element.first, element.next) {
                    stack.push(next);
                }
                if released.len() == BATCH {
                    tree.release(released);
                    released.clear();
                }
                current = element.first.or(element.next).or_else(|| stack.pop());
            }
        }
        tree.release(released);
        released.clear();
        capacity::recycle(stack);
        self.elements.0.trim();
        tree.trim();
    }

    /// Frees the childless element of a node that stays with its owner.
    pub(crate) fn forget_node(&mut self, id: ElementId, tree: &mut Lent<'_>) {
        if let Some(handle) = self.elements.0.remove(id.index()).and_then(|node| node.handle()) {
            tree.forget(handle);
        }
    }
}

impl Elements {
    #[inline(always)]
    fn add(&mut self, kind: Kind, handle_or_weight: u32) -> ElementId {
        ElementId(self.0.insert_with(|| Element {
            parent: None,
            next: None,
            first: None,
            handle_or_weight,
            scratch: 0,
            kind,
            children: 0,
            height: 0,
            marked: false,
        }))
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

    #[inline(always)]
    fn top_nodes(&self, root: ElementId, mut visit: impl FnMut(Handle)) {
        let element = &self[root];
        // Most elements are a node, or a fragment that starts with its only one.
        let only = match element.first {
            Some(first) if element.kind != Kind::Node && element.weight() == 1 => &self[first],
            _ => element,
        };
        match only.handle() {
            Some(node) => visit(node),
            None => self.search_top_nodes(root, &mut visit),
        }
    }

    fn search_top_nodes(&self, root: ElementId, visit: &mut dyn FnMut(Handle)) {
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
