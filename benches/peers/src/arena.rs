//! The tree that every runtime builds and edits.

use std::{
    cell::RefCell,
    fmt::Write,
    mem::{self, ManuallyDrop},
    ops::{Index, IndexMut},
};

pub type Id = u32;

/// Stands for no node.
pub const NO_NODE: Id = Id::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Box,
    Text,
    /// A root or a placeholder that a runtime needs. It is neither shown nor counted.
    Scaffold,
    Freed,
}

pub struct Node {
    pub kind: Kind,
    pub selected: bool,
    /// Kept up to date only by the runtimes that need it.
    pub parent: Id,
    pub text: String,
    pub children: Vec<Id>,
}

#[derive(Default)]
pub struct Arena {
    nodes: Vec<Node>,
    vacant: Vec<Id>,
}

impl Arena {
    pub fn add(&mut self, kind: Kind, text: String, children: Vec<Id>) -> Id {
        let node = Node { kind, selected: false, parent: NO_NODE, text, children };
        if let Some(id) = self.vacant.pop() {
            self[id] = node;
            return id;
        }
        self.nodes.push(node);
        (self.nodes.len() - 1) as Id
    }

    pub fn add_text(&mut self, text: String) -> Id {
        self.add(Kind::Text, text, Vec::new())
    }

    pub fn add_box(&mut self, children: Vec<Id>) -> Id {
        self.add(Kind::Box, String::new(), children)
    }

    pub fn add_scaffold(&mut self) -> Id {
        self.add(Kind::Scaffold, String::new(), Vec::new())
    }

    pub fn set_text(&mut self, id: Id, text: &str) {
        text.clone_into(&mut self[id].text);
    }

    pub fn set_number(&mut self, id: Id, number: i64) {
        let text = &mut self[id].text;
        text.clear();
        write!(text, "{number}").expect("a string takes any text");
    }

    /// Frees one node with its buffers, and returns its children.
    pub fn free(&mut self, id: Id) -> Vec<Id> {
        let node = &mut self.nodes[id as usize];
        assert!(node.kind != Kind::Freed, "a node was freed twice");
        node.kind = Kind::Freed;
        node.text = String::new();
        self.vacant.push(id);
        mem::take(&mut node.children)
    }

    pub fn free_subtree(&mut self, id: Id) {
        for child in self.free(id) {
            self.free_subtree(child);
        }
    }

    /// One more than the highest id in use.
    pub fn id_limit(&self) -> usize {
        self.nodes.len()
    }

    pub fn inspect(&self, top: Id) -> Inspection {
        let mut markup = String::new();
        self.write_markup(top, &mut markup);
        let is_content = |node: &&Node| matches!(node.kind, Kind::Box | Kind::Text);
        Inspection {
            markup,
            allocated: self.nodes.iter().filter(is_content).count(),
            top_children: self[top].children.clone(),
        }
    }

    /// Inspects the one child of a runtime's root.
    pub fn inspect_below(&self, root: Id) -> Inspection {
        let [top] = self[root].children[..] else {
            panic!("the root must have one child");
        };
        self.inspect(top)
    }

    fn write_markup(&self, id: Id, markup: &mut String) {
        let node = &self[id];
        match node.kind {
            Kind::Text => markup.extend([&node.text, ","]),
            Kind::Box => {
                markup.push_str(if node.selected { "*(" } else { "(" });
                for &child in &node.children {
                    self.write_markup(child, markup);
                }
                markup.push(')');
            }
            Kind::Scaffold => {}
            Kind::Freed => panic!("a freed node is still in the tree"),
        }
    }
}

impl Index<Id> for Arena {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id as usize]
    }
}

impl IndexMut<Id> for Arena {
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id as usize]
    }
}

/// Lends the shared arena, for runtimes whose components edit the tree themselves.
#[inline(always)]
pub fn with_arena<R>(edit: impl FnOnce(&mut Arena) -> R) -> R {
    thread_local! {
        // Constant and without a destructor, so that reaching it costs next to nothing.
        static ARENA: ManuallyDrop<RefCell<Arena>> = const {
            ManuallyDrop::new(RefCell::new(Arena { nodes: Vec::new(), vacant: Vec::new() }))
        };
    }
    ARENA.with(|arena| edit(&mut arena.borrow_mut()))
}

/// What a runtime has built.
pub struct Inspection {
    /// `text,` for a text, `(...)` for a box and `*(...)` for a selected one.
    markup: String,
    allocated: usize,
    pub(crate) top_children: Vec<Id>,
}

impl Inspection {
    /// Panics unless the tree has this markup and no other node is allocated.
    pub(crate) fn assert_is(&self, expected: &str) {
        if self.markup != expected {
            let pairs = self.markup.chars().zip(expected.chars());
            let same = pairs.take_while(|(found, expected)| found == expected).count();
            let near = |markup: &str| -> String {
                markup.chars().skip(same.saturating_sub(20)).take(60).collect()
            };
            panic!("wrong tree: found `{}`, expected `{}`", near(&self.markup), near(expected));
        }
        let shown = expected.matches([',', ')']).count();
        assert_eq!(self.allocated, shown, "nodes have leaked");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arena_with_a_row() -> (Arena, Id) {
        let mut arena = Arena::default();
        let text = arena.add_text("a".into());
        let top = arena.add_box(vec![text]);
        (arena, top)
    }

    #[test]
    #[should_panic(expected = "wrong tree")]
    fn a_wrong_tree_is_caught() {
        let (arena, top) = arena_with_a_row();
        arena.inspect(top).assert_is("*(a,)");
    }

    #[test]
    #[should_panic(expected = "leaked")]
    fn a_leak_is_caught() {
        let (mut arena, top) = arena_with_a_row();
        arena.add_text("lost".into());
        arena.inspect(top).assert_is("(a,)");
    }
}
