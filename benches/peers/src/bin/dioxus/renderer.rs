//! Carries out Dioxus's mutations on the arena.

use dioxus_core::{AttributeValue, ElementId, Template, TemplateNode, WriteMutations};
use peers::arena::{Arena, Id, Inspection, NO_NODE};

use crate::siblings::{Siblings, Side};

const ROOT: ElementId = ElementId(0);

pub struct Renderer {
    arena: Arena,
    siblings: Siblings,
    /// The node of each `ElementId`.
    nodes: Vec<Id>,
    /// The operands of Dioxus's stack machine.
    stack: Vec<Id>,
}

impl Renderer {
    pub fn new() -> Self {
        let mut arena = Arena::default();
        let nodes = vec![arena.add_scaffold()];
        Self { arena, siblings: Siblings::default(), nodes, stack: Vec::new() }
    }

    pub fn finish_frame(&mut self) {
        self.siblings.write_back(&mut self.arena);
    }

    pub fn inspect(&self) -> Inspection {
        self.arena.inspect_below(self.nodes[ROOT.0])
    }

    fn name(&mut self, node: Id, element: ElementId) {
        if self.nodes.len() <= element.0 {
            self.nodes.resize(element.0 + 1, NO_NODE);
        }
        self.nodes[element.0] = node;
    }

    fn push_new(&mut self, node: Id, element: ElementId) {
        self.name(node, element);
        self.stack.push(node);
    }

    fn descend(&self, top: Id, path: &[u8]) -> Id {
        path.iter().fold(top, |node, &step| self.arena[node].children[usize::from(step)])
    }

    /// Builds the fixed nodes of a template, leaving holes for the dynamic ones.
    fn build(&mut self, template: &TemplateNode) -> Id {
        match template {
            TemplateNode::Dynamic { .. } => NO_NODE,
            TemplateNode::Text { text } => self.arena.add_text((*text).to_owned()),
            TemplateNode::Element { children, .. } => {
                let parent = self.arena.add_box(Vec::new());
                let build_child = |child| {
                    let child = self.build(child);
                    if child != NO_NODE {
                        self.arena[child].parent = parent;
                    }
                    child
                };
                self.arena[parent].children = children.iter().map(build_child).collect();
                parent
            }
        }
    }

    /// Pops `count` new nodes into the place of child `position` of `parent`.
    fn fill(&mut self, parent: Id, position: usize, count: usize) {
        let first = self.stack.len() - count;
        for &node in &self.stack[first..] {
            self.arena[node].parent = parent;
        }
        let children = &mut self.arena[parent].children;
        match self.stack[first..] {
            [only] => children[position] = only,
            ref nodes => drop(children.splice(position..=position, nodes.iter().copied())),
        }
        self.stack.truncate(first);
    }

    fn pop_beside(&mut self, anchor: ElementId, side: Side, count: usize) {
        let first = self.stack.len() - count;
        self.siblings.insert(&mut self.arena, &self.stack[first..], side, self.nodes[anchor.0]);
        self.stack.truncate(first);
    }
}

impl WriteMutations for Renderer {
    fn append_children(&mut self, element: ElementId, count: usize) {
        self.finish_frame();
        let parent = self.nodes[element.0];
        for node in self.stack.drain(self.stack.len() - count..) {
            self.arena[node].parent = parent;
            self.arena[parent].children.push(node);
        }
    }

    fn assign_node_id(&mut self, path: &'static [u8], element: ElementId) {
        self.name(self.descend(self.stack[self.stack.len() - 1], path), element);
    }

    fn create_placeholder(&mut self, element: ElementId) {
        let node = self.arena.add_scaffold();
        self.push_new(node, element);
    }

    fn create_text_node(&mut self, text: &str, element: ElementId) {
        let node = self.arena.add_text(text.to_owned());
        self.push_new(node, element);
    }

    fn load_template(&mut self, template: Template, index: usize, element: ElementId) {
        let node = self.build(&template.roots[index]);
        self.push_new(node, element);
    }

    fn replace_node_with(&mut self, element: ElementId, count: usize) {
        let old = self.nodes[element.0];
        let parent = self.arena[old].parent;
        let new = &self.stack[self.stack.len() - count..];
        let fills_empty_list = self.arena[parent].children == [old]
            && !self.siblings.is_linked(parent)
            && new.iter().all(|&node| self.arena[node].parent == NO_NODE);
        if fills_empty_list {
            self.fill(parent, 0, count);
            self.arena.free_subtree(old);
        } else {
            self.pop_beside(element, Side::After, count);
            self.remove_node(element);
        }
    }

    fn replace_placeholder_with_nodes(&mut self, path: &'static [u8], count: usize) {
        let (&position, path) = path.split_last().expect("a hole is inside its template");
        let parent = self.descend(self.stack[self.stack.len() - count - 1], path);
        self.fill(parent, position.into(), count);
    }

    fn insert_nodes_after(&mut self, anchor: ElementId, count: usize) {
        self.pop_beside(anchor, Side::After, count);
    }

    fn insert_nodes_before(&mut self, anchor: ElementId, count: usize) {
        self.pop_beside(anchor, Side::Before, count);
    }

    /// `selected` is the only attribute there is.
    fn set_attribute(
        &mut self,
        _name: &'static str,
        _namespace: Option<&'static str>,
        value: &AttributeValue,
        element: ElementId,
    ) {
        self.arena[self.nodes[element.0]].selected = matches!(value, AttributeValue::Bool(true));
    }

    fn set_node_text(&mut self, text: &str, element: ElementId) {
        self.arena.set_text(self.nodes[element.0], text);
    }

    fn create_event_listener(&mut self, _name: &'static str, _element: ElementId) {}

    fn remove_event_listener(&mut self, _name: &'static str, _element: ElementId) {}

    fn remove_node(&mut self, element: ElementId) {
        let node = self.nodes[element.0];
        self.siblings.detach(&mut self.arena, node);
        self.arena.free_subtree(node);
    }

    fn push_root(&mut self, element: ElementId) {
        self.stack.push(self.nodes[element.0]);
    }
}
