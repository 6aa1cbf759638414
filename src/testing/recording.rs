//! A tree that logs what is done to it, and holds its caller to the applier's contract.

use std::{collections::BTreeSet, fmt, mem};

use super::Op;
use crate::applier::{Applier, NodeId, Tree};

/// A tree of labelled nodes that logs every change.
///
/// It panics on any call that breaks the promises of [`Applier`]: an index out of range, a node
/// with two parents, a use after release, a descendant left unreleased, or a change outside
/// `begin_changes` and `end_changes`. It leaves `reorder` to the default, so the log shows moves.
///
/// ```
/// use reprise::{Applier, testing::RecordingTree};
///
/// let mut tree = RecordingTree::new();
/// tree.begin_changes();
/// let greeting = tree.create("hello");
/// tree.insert(&tree.root(), 0, &greeting);
/// tree.end_changes();
///
/// assert_eq!(tree.text(), "hello");
/// tree.assert_ops(&["create hello", "insert hello into root at 0"]);
/// tree.assert_ops(&[]);
/// ```
#[derive(Clone, Debug)]
pub struct RecordingTree {
    nodes: Tree<String>,
    log: Vec<Op>,
    is_changing: bool,
    batches: usize,
    /// Nodes whose creation is logged once they have a label.
    unlabelled: BTreeSet<NodeId>,
    /// The children of released nodes, whose own release is due.
    orphans: BTreeSet<NodeId>,
}

impl RecordingTree {
    /// Makes a tree with one node, labelled `root`.
    pub fn new() -> Self {
        Self {
            nodes: Tree::new("root".to_owned()),
            log: Vec::new(),
            is_changing: false,
            batches: 0,
            unlabelled: BTreeSet::new(),
            orphans: BTreeSet::new(),
        }
    }

    /// The node that the tree was made with.
    pub fn root(&self) -> NodeId {
        self.nodes.root()
    }

    /// Makes another root, for another composition. This is not logged, and allowed at any time.
    pub fn add_root(&mut self, label: impl Into<String>) -> NodeId {
        self.nodes.add(label.into())
    }

    /// The nodes and their labels.
    pub fn nodes(&self) -> &Tree<String> {
        &self.nodes
    }

    /// Makes a detached node.
    #[track_caller]
    pub fn create(&mut self, label: impl Into<String>) -> NodeId {
        let node = self.create_unlabelled();
        self.set_label(node, label);
        node
    }

    /// Makes a detached node whose first [`set_label`](Self::set_label) is logged as its creation.
    #[track_caller]
    pub fn create_unlabelled(&mut self) -> NodeId {
        self.assert_changing();
        let node = self.nodes.add(String::new());
        self.unlabelled.insert(node);
        node
    }

    /// Changes the label of `node`.
    #[track_caller]
    pub fn set_label(&mut self, node: NodeId, label: impl Into<String>) {
        let new = label.into();
        let old = mem::replace(&mut self.nodes[node], new.clone());
        let is_first = self.unlabelled.remove(&node);
        self.record(if is_first { Op::Create(new) } else { Op::Set { old, new } });
    }

    /// The first node below the root, in document order, that has this label.
    pub fn find(&self, label: &str) -> Option<NodeId> {
        let mut nodes = self.nodes.walk(self.root()).map(|(node, _)| node);
        nodes.find(|&node| self.nodes[node] == label)
    }

    /// Everything below the root on one line, such as `title, column[a, b]`.
    pub fn text(&self) -> String {
        self.text_below(self.root())
    }

    /// Everything below `top`, in the form of [`text`](Self::text).
    pub fn text_below(&self, top: NodeId) -> String {
        let mut text = String::new();
        let mut last_depth = 0;
        for (node, depth) in self.nodes.walk(top).skip(1) {
            if depth <= last_depth {
                text += &"]".repeat(last_depth - depth);
                text += ", ";
            } else if last_depth > 0 {
                text += "[";
            }
            text += &self.nodes[node];
            last_depth = depth;
        }
        text + &"]".repeat(last_depth.saturating_sub(1))
    }

    /// How many batches of changes have ended.
    pub fn batches(&self) -> usize {
        self.batches
    }

    /// Empties the log, and returns what it held.
    pub fn take_ops(&mut self) -> Vec<Op> {
        mem::take(&mut self.log)
    }

    /// Empties the log.
    ///
    /// # Panics
    ///
    /// Unless its entries print as `expected`.
    #[track_caller]
    pub fn assert_ops(&mut self, expected: &[&str]) {
        let logged: Vec<String> = self.take_ops().iter().map(Op::to_string).collect();
        assert_eq!(logged, expected, "the tree's changes (left) are not the expected ones");
    }

    #[track_caller]
    fn assert_changing(&self) {
        assert!(self.is_changing, "the tree was changed outside `begin_changes` and `end_changes`");
    }

    #[track_caller]
    fn record(&mut self, op: Op) {
        self.assert_changing();
        self.log.push(op);
    }

    fn label(&self, node: NodeId) -> String {
        self.nodes[node].clone()
    }

    /// The labels of `count` children from `first` on, which must exist.
    fn child_labels(&self, parent: NodeId, first: usize, count: usize) -> Vec<String> {
        let children = self.nodes.children(parent);
        let Some(span) = children.get(first..).and_then(|rest| rest.get(..count)) else {
            let (parent, len) = (&self.nodes[parent], children.len());
            panic!(
                "index {first} with count {count} is out of range: `{parent}` has {len} children"
            );
        };
        span.iter().map(|&child| self.label(child)).collect()
    }
}

impl Default for RecordingTree {
    fn default() -> Self {
        Self::new()
    }
}

/// An outline, as [`Tree`] prints it.
impl fmt::Display for RecordingTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.nodes.fmt(f)
    }
}

impl Applier for RecordingTree {
    type Node = NodeId;

    fn insert(&mut self, &parent: &NodeId, index: usize, &child: &NodeId) {
        self.child_labels(parent, index, 0);
        assert!(
            !self.orphans.contains(&child),
            "`{}` was inserted without being removed from its released parent",
            self.nodes[child]
        );
        self.record(Op::Insert { parent: self.label(parent), index, child: self.label(child) });
        self.nodes.insert(&parent, index, &child);
    }

    fn remove(&mut self, &parent: &NodeId, index: usize, count: usize) {
        let children = self.child_labels(parent, index, count);
        self.record(Op::Remove { parent: self.label(parent), index, children });
        self.nodes.remove(&parent, index, count);
    }

    fn move_range(&mut self, &parent: &NodeId, from: usize, to: usize, count: usize) {
        self.child_labels(parent, to, count);
        let children = self.child_labels(parent, from, count);
        self.record(Op::Move { parent: self.label(parent), from, to, children });
        self.nodes.move_range(&parent, from, to, count);
    }

    fn release(&mut self, &node: &NodeId) {
        self.record(Op::Release(self.label(node)));
        self.unlabelled.remove(&node);
        self.orphans.remove(&node);
        self.orphans.extend(self.nodes.children(node));
        self.nodes.release(&node);
    }

    fn reuse(&mut self, &node: &NodeId) {
        self.record(Op::Reuse(self.label(node)));
    }

    fn deactivate(&mut self, &node: &NodeId) {
        self.record(Op::Deactivate(self.label(node)));
    }

    fn begin_changes(&mut self) {
        assert!(!self.is_changing, "`begin_changes` was called twice without `end_changes`");
        self.is_changing = true;
    }

    fn end_changes(&mut self) {
        assert!(self.is_changing, "`end_changes` was called without `begin_changes`");
        self.is_changing = false;
        self.batches += 1;
        if let Some(&orphan) = self.orphans.first() {
            panic!("`{}` was not released with its parent", self.nodes[orphan]);
        }
        self.nodes.end_changes();
    }
}
