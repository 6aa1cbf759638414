//! Edits children by sibling, as Dioxus and the DOM do.
//!
//! Searching a `Vec` for each edit would make Dioxus quadratic through no fault of its own. So a
//! long list of children is turned into a linked list on its first edit of a frame, and written
//! back at the end of the frame, inside the timing.

use std::{iter::successors, mem};

use peers::arena::{Arena, Id, NO_NODE};

/// A list of at most this many children is quicker to search than to link.
const LONGEST_SEARCHED: usize = 16;

#[derive(Clone, Copy)]
pub enum Side {
    Before,
    After,
}

#[derive(Clone, Copy)]
struct Links {
    previous: Id,
    next: Id,
}

const UNLINKED: Links = Links { previous: NO_NODE, next: NO_NODE };

/// A parent whose `Vec` of children is out of date.
struct LinkedParent {
    parent: Id,
    first_child: Id,
}

#[derive(Default)]
pub struct Siblings {
    /// By node id.
    links: Vec<Links>,
    linked: Vec<LinkedParent>,
}

impl Siblings {
    pub fn is_linked(&self, parent: Id) -> bool {
        self.linked.iter().any(|list| list.parent == parent)
    }

    /// Takes `node` from its parent, if it has one.
    pub fn detach(&mut self, arena: &mut Arena, node: Id) {
        let parent = mem::replace(&mut arena[node].parent, NO_NODE);
        if parent == NO_NODE {
            return;
        }
        if let Some(list) = self.link_if_long(arena, parent) {
            let Links { previous, next } = self.links[node as usize];
            self.connect(list, previous, next);
        } else {
            arena[parent].children.retain(|&child| child != node);
        }
    }

    /// Puts `nodes` beside `anchor`, taking them from wherever they are.
    pub fn insert(&mut self, arena: &mut Arena, nodes: &[Id], side: Side, anchor: Id) {
        let parent = arena[anchor].parent;
        for &node in nodes {
            self.detach(arena, node);
            arena[node].parent = parent;
        }
        let Some(list) = self.link_if_long(arena, parent) else {
            let children = &mut arena[parent].children;
            let anchor = children.iter().position(|&child| child == anchor);
            let at = anchor.expect("a node is in its parent") + side as usize;
            children.splice(at..at, nodes.iter().copied());
            return;
        };
        self.links.resize(arena.id_limit(), UNLINKED);
        let around = self.links[anchor as usize];
        match side {
            Side::Before => self.chain(list, around.previous, nodes, anchor),
            Side::After => self.chain(list, anchor, nodes, around.next),
        }
    }

    /// Brings every `Vec` of children up to date.
    pub fn write_back(&mut self, arena: &mut Arena) {
        let existing = |node| (node != NO_NODE).then_some(node);
        for LinkedParent { parent, first_child } in self.linked.drain(..) {
            let children = &mut arena[parent].children;
            children.clear();
            children.extend(successors(existing(first_child), |&child| {
                existing(self.links[child as usize].next)
            }));
        }
    }

    /// The index in `linked` of the children of `parent`, unless they are few.
    fn link_if_long(&mut self, arena: &Arena, parent: Id) -> Option<usize> {
        if let Some(list) = self.linked.iter().position(|list| list.parent == parent) {
            return Some(list);
        }
        let children = &arena[parent].children;
        if children.len() <= LONGEST_SEARCHED {
            return None;
        }
        let list = self.linked.len();
        self.linked.push(LinkedParent { parent, first_child: NO_NODE });
        self.links.resize(arena.id_limit(), UNLINKED);
        self.chain(list, NO_NODE, children, NO_NODE);
        Some(list)
    }

    fn chain(&mut self, list: usize, mut previous: Id, nodes: &[Id], next: Id) {
        for &node in nodes {
            self.connect(list, previous, node);
            previous = node;
        }
        self.connect(list, previous, next);
    }

    fn connect(&mut self, list: usize, previous: Id, next: Id) {
        match self.links.get_mut(previous as usize) {
            Some(links) => links.next = next,
            None => self.linked[list].first_child = next,
        }
        if let Some(links) = self.links.get_mut(next as usize) {
            links.previous = previous;
        }
    }
}
