//! The tree that compositions edit, and a record of which phases their edits make stale.

use std::{fmt, mem};

use ratatui::text::Span;
use reprise::{Applier, Insertions, NodeId, Permutation, Removals, Tree};
use taffy::{TaffyTree, TraversePartialTree};

use crate::canvas::Bounds;
use crate::focus::Receivers;
use crate::layout::flex_style;
use crate::widgets::Rows;
use crate::{Modifier, text_width};

pub(crate) const MIRRORED: &str = "every node has a twin in taffy's tree";

/// How a node lays out its children.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Arrangement {
    Row,
    Column,
    Box,
    /// They are composed during layout, and each is measured on its own.
    Lazy,
    /// The node takes no room, and its handlers hear what the focused node leaves.
    Shortcuts,
}

/// The one kind of node.
pub(crate) struct Node {
    pub(crate) arrangement: Arrangement,
    pub(crate) modifier: Modifier,
    pub(crate) text: Vec<Span<'static>>,
    pub(crate) text_width: usize,
    pub(crate) rows: Option<Box<Rows>>,
    /// Whether it shows anything, or is only kept for reuse.
    pub(crate) is_active: bool,
    is_in_column: bool,
    pub(crate) twin: taffy::NodeId,
    /// Where the last layout put it, with and without its border and padding.
    pub(crate) outer: Bounds,
    pub(crate) inner: Bounds,
}

/// The terminal's tree of nodes. An [`App`](crate::App) owns it.
pub struct Ui {
    pub(crate) nodes: Tree<Node>,
    /// Mirrors `nodes`, and caches their sizes. A text's context is its width.
    pub(crate) taffy: TaffyTree<f32>,
    /// The root, and above it that of each popup.
    pub(crate) layers: Vec<NodeId>,
    /// What the last layout found.
    pub(crate) receivers: Receivers,
    pub(crate) lists: Vec<NodeId>,
    pub(crate) needs_layout: bool,
    pub(crate) needs_draw: bool,
    nodes_made: u64,
    /// What taffy is told at the end of the batch, so that many edits of a parent cost one.
    edited_parents: Vec<NodeId>,
    released_twins: Vec<taffy::NodeId>,
}

impl Node {
    fn new(arrangement: Arrangement, taffy: &mut TaffyTree<f32>) -> Self {
        let modifier = Modifier::new();
        let style = flex_style(arrangement, modifier.shape, true);
        Self {
            arrangement,
            modifier,
            text: Vec::new(),
            text_width: 0,
            rows: None,
            is_active: true,
            is_in_column: false,
            twin: taffy.new_leaf(style).expect(MIRRORED),
            outer: Bounds::default(),
            inner: Bounds::default(),
        }
    }
}

impl Ui {
    pub(crate) fn new() -> Self {
        let mut taffy = TaffyTree::new();
        let nodes = Tree::new(Node::new(Arrangement::Box, &mut taffy));
        Self {
            layers: vec![nodes.root()],
            nodes,
            taffy,
            receivers: Receivers::default(),
            lists: Vec::new(),
            needs_layout: true,
            needs_draw: true,
            nodes_made: 0,
            edited_parents: Vec::new(),
            released_twins: Vec::new(),
        }
    }

    /// The number of nodes, including those that wait for reuse.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// How many nodes have been made so far. It stands still while they are reused.
    pub fn nodes_made(&self) -> u64 {
        self.nodes_made
    }

    pub(crate) fn add(&mut self, arrangement: Arrangement) -> NodeId {
        self.nodes_made += 1;
        self.nodes.add(Node::new(arrangement, &mut self.taffy))
    }

    pub(crate) fn add_layer(&mut self) -> NodeId {
        let layer = self.add(Arrangement::Box);
        self.layers.push(layer);
        layer
    }

    pub(crate) fn set_modifier(&mut self, id: NodeId, new: &Modifier) {
        let old = mem::replace(&mut self.nodes[id].modifier, new.clone());
        self.needs_layout |= old.placement != new.placement;
        self.needs_draw |= old.paint != new.paint;
        if old.shape != new.shape {
            self.restyle(id);
        }
    }

    pub(crate) fn set_text(&mut self, id: NodeId, text: Vec<Span<'static>>) {
        let node = &mut self.nodes[id];
        let width = text.iter().map(|span| text_width(&span.content)).sum();
        if node.text.is_empty() || node.text_width != width {
            let context = Some(width as f32);
            (self.taffy.set_node_context(node.twin, context)).expect(MIRRORED);
            self.needs_layout = true;
        }
        (node.text, node.text_width) = (text, width);
        self.needs_draw = true;
    }

    fn restyle(&mut self, id: NodeId) {
        let node = &self.nodes[id];
        let mut style = flex_style(node.arrangement, node.modifier.shape, node.is_active);
        if node.is_in_column {
            // Lines that shrank would round to none here and there. Those at the end are cut instead.
            style.flex_shrink = 0.0;
        }
        self.taffy.set_style(node.twin, style).expect(MIRRORED);
        self.needs_layout = true;
    }

    fn set_active(&mut self, id: NodeId, is_active: bool) {
        if mem::replace(&mut self.nodes[id].is_active, is_active) != is_active {
            self.restyle(id);
        }
    }

    fn restyle_newcomers(&mut self, parent: NodeId) {
        let is_column = self.nodes[parent].arrangement == Arrangement::Column;
        for index in 0..self.nodes.children(parent).len() {
            let child = self.nodes.children(parent)[index];
            if mem::replace(&mut self.nodes[child].is_in_column, is_column) != is_column {
                self.restyle(child);
            }
        }
    }

    /// The tree, for an edit of the children of `parent`.
    fn editing(&mut self, parent: NodeId) -> &mut Tree<Node> {
        self.needs_layout = true;
        if self.nodes[parent].arrangement != Arrangement::Lazy {
            self.edited_parents.push(parent);
        }
        &mut self.nodes
    }
}

impl Applier for Ui {
    type Node = NodeId;

    fn insert(&mut self, parent: &NodeId, index: usize, child: &NodeId) {
        self.editing(*parent).insert(parent, index, child);
    }

    fn remove(&mut self, parent: &NodeId, index: usize, count: usize) {
        self.editing(*parent).remove(parent, index, count);
    }

    fn move_range(&mut self, parent: &NodeId, from: usize, to: usize, count: usize) {
        self.editing(*parent).move_range(parent, from, to, count);
    }

    fn reorder(&mut self, parent: &NodeId, order: &Permutation) {
        self.editing(*parent).reorder(parent, order);
    }

    fn insert_many(&mut self, parent: &NodeId, batch: &Insertions<NodeId>) {
        self.editing(*parent).insert_many(parent, batch);
    }

    fn remove_many(&mut self, parent: &NodeId, batch: &Removals) {
        self.editing(*parent).remove_many(parent, batch);
    }

    fn release(&mut self, node: &NodeId) {
        self.released_twins.push(self.nodes[*node].twin);
        self.layers.retain(|layer| layer != node);
        self.nodes.release(node);
        self.needs_layout = true;
    }

    fn reuse(&mut self, node: &NodeId) {
        self.set_active(*node, true);
    }

    fn deactivate(&mut self, node: &NodeId) {
        self.set_active(*node, false);
    }

    fn end_changes(&mut self) {
        let mut parents = mem::take(&mut self.edited_parents);
        parents.sort_unstable();
        parents.dedup();
        parents.retain(|&parent| self.nodes.contains(parent));
        // Taffy searches a child's former parent for it, unless all have let go of theirs first.
        for &parent in &parents {
            let twin = self.nodes[parent].twin;
            if self.taffy.child_count(twin) > 0 {
                self.taffy.set_children(twin, &[]).expect(MIRRORED);
            }
        }
        for twin in mem::take(&mut self.released_twins) {
            self.taffy.remove(twin).expect(MIRRORED);
        }
        for parent in parents {
            self.restyle_newcomers(parent);
            let twin_of = |&node| self.nodes[node].twin;
            let children = Vec::from_iter(self.nodes.children(parent).iter().map(twin_of));
            (self.taffy.set_children(twin_of(&parent), &children)).expect(MIRRORED);
        }
        self.nodes.end_changes();
    }
}

impl fmt::Debug for Ui {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut ui = f.debug_struct("Ui");
        ui.field("layers", &self.layers).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use reprise::testing::{Conformance, Nonconformance};

    use super::*;

    #[test]
    fn the_applier_conforms_and_keeps_taffy_in_step() -> Result<(), Nonconformance> {
        let children = |ui: &Ui, node: &NodeId| {
            let children = ui.nodes.children(*node).to_vec();
            let twins = children.iter().map(|&child| ui.nodes[child].twin);
            assert!(twins.eq(ui.taffy.child_ids(ui.nodes[*node].twin)));
            assert_eq!(ui.taffy.total_node_count(), ui.node_count());
            children
        };
        let mut ui = Ui::new();
        let root = ui.nodes.root();
        Conformance::new(|ui: &mut Ui| ui.add(Arrangement::Column), children)
            .node_count(Ui::node_count)
            .check(&mut ui, &root)
    }
}
