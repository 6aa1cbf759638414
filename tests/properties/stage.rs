//! The host's tree. A `RecordingTree` inside it holds the runtime to the applier's contract.

use std::collections::HashMap;
use std::rc::Rc;

use reprise::testing::RecordingTree;
use reprise::{Applier, Caught, NodeId, Subcomposer};

use crate::ledger::{Hazard, complain_unless, hazard};
use crate::program::Statement;

#[derive(Clone, Copy)]
pub(crate) enum Node {
    Made(NodeId),
    /// A root that comes into being when it is first used, so that a composable can name one.
    Root(u64),
}

#[derive(Default)]
pub(crate) struct Properties {
    pub(crate) statement: u32,
    pub(crate) value: Option<u32>,
    pub(crate) token: Option<u64>,
    /// The root of a child composition, whose nodes count as this one's children.
    pub(crate) portal: Option<u64>,
    pub(crate) layout: Option<(Subcomposer<Stage, u32>, Rc<Statement>)>,
    pub(crate) caught: Option<Caught>,
    pub(crate) inactive: bool,
    /// How often it has been attached to a parent.
    pub(crate) insertions: usize,
}

#[derive(Default)]
pub(crate) struct Stage {
    pub(crate) tree: RecordingTree,
    pub(crate) properties: HashMap<NodeId, Properties>,
    roots: HashMap<u64, NodeId>,
}

impl Stage {
    pub(crate) fn make(&mut self) -> Node {
        hazard(Hazard::Applier);
        let node = self.tree.create("");
        self.properties.insert(node, Properties::default());
        Node::Made(node)
    }

    pub(crate) fn edit(&mut self, node: &Node) -> &mut Properties {
        hazard(Hazard::Applier);
        let node = self.id(node);
        self.properties.get_mut(&node).expect("the node is not released")
    }

    /// The active nodes right under a root.
    pub(crate) fn top(&self, root: u64) -> Vec<NodeId> {
        self.roots.get(&root).map(|&root| self.active_children(root)).unwrap_or_default()
    }

    /// The active nodes right under a node, or under its portal.
    pub(crate) fn children(&self, node: NodeId) -> Vec<NodeId> {
        match self.properties[&node].portal {
            Some(root) => self.top(root),
            None => self.active_children(node),
        }
    }

    /// Such as `#1=0[#2=3 #4]`. Unless `deep`, it leaves out what other compositions put there.
    pub(crate) fn text(&self, nodes: &[NodeId], deep: bool) -> String {
        let describe = |node: &NodeId| {
            let properties = &self.properties[node];
            let shown = deep || (properties.portal.is_none() && properties.layout.is_none());
            let children =
                if shown { self.text(&self.children(*node), deep) } else { String::new() };
            label(properties.statement, properties.value, &children)
        };
        nodes.iter().map(describe).collect::<Vec<_>>().join(" ")
    }

    fn active_children(&self, parent: NodeId) -> Vec<NodeId> {
        let children = self.tree.nodes().children(parent).iter().copied();
        children.filter(|child| !self.properties[child].inactive).collect()
    }

    fn id(&mut self, node: &Node) -> NodeId {
        match *node {
            Node::Made(node) => node,
            Node::Root(root) => {
                *self.roots.entry(root).or_insert_with(|| self.tree.add_root("root"))
            }
        }
    }
}

pub(crate) fn label(statement: u32, value: Option<u32>, children: &str) -> String {
    let value = value.map(|value| format!("={value}")).unwrap_or_default();
    match children {
        "" => format!("#{statement}{value}"),
        _ => format!("#{statement}{value}[{children}]"),
    }
}

impl Applier for Stage {
    type Node = Node;

    fn insert(&mut self, parent: &Node, index: usize, child: &Node) {
        self.edit(child).insertions += 1;
        let (parent, child) = (self.id(parent), self.id(child));
        self.tree.insert(&parent, index, &child);
    }

    fn remove(&mut self, parent: &Node, index: usize, count: usize) {
        hazard(Hazard::Applier);
        let parent = self.id(parent);
        self.tree.remove(&parent, index, count);
    }

    fn move_range(&mut self, parent: &Node, from: usize, to: usize, count: usize) {
        hazard(Hazard::Applier);
        let parent = self.id(parent);
        self.tree.move_range(&parent, from, to, count);
    }

    fn release(&mut self, node: &Node) {
        hazard(Hazard::Applier);
        let node = self.id(node);
        self.tree.release(&node);
        self.properties.remove(&node);
    }

    fn reuse(&mut self, node: &Node) {
        self.edit(node).inactive = false;
    }

    fn deactivate(&mut self, node: &Node) {
        let was_inactive = std::mem::replace(&mut self.edit(node).inactive, true);
        complain_unless(!was_inactive, "a node was deactivated twice");
    }

    fn begin_changes(&mut self) {
        self.tree.begin_changes();
        hazard(Hazard::Applier);
    }

    fn end_changes(&mut self) {
        self.tree.end_changes();
        self.tree.take_ops();
        hazard(Hazard::Applier);
    }
}
