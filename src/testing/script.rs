//! Random calls that keep the applier's contract, and a plain model of what they should do.
//!
//! Nodes are numbered in the order of their creation. The root is 0.

use std::{collections::BTreeMap, fmt};

use fastrand::Rng;

use crate::applier::Move;

pub(super) const ROOT: usize = 0;

/// A step only creates a node while there are fewer than this.
const MOST_NODES: usize = 40;

#[derive(Clone, Debug)]
pub(super) enum Call {
    Create(usize),
    Insert { parent: usize, index: usize, child: usize },
    Remove { parent: usize, index: usize, count: usize },
    InsertMany { parent: usize, children: Vec<(usize, usize)> },
    RemoveMany { parent: usize, runs: Vec<(usize, usize)> },
    MoveRange { parent: usize, span: Move },
    Reorder { parent: usize, sources: Vec<usize> },
    Release(usize),
    Deactivate(usize),
    Reuse(usize),
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Create(node) => write!(f, "create node {node}"),
            Self::Insert { parent, index, child } => {
                write!(f, "insert(node {parent}, index {index}, node {child})")
            }
            Self::Remove { parent, index, count } => {
                write!(f, "remove(node {parent}, index {index}, count {count})")
            }
            Self::MoveRange { parent, span: Move { from, to, count } } => {
                write!(f, "move_range(node {parent}, from {from}, to {to}, count {count})")
            }
            Self::Reorder { parent, sources } => {
                write!(f, "reorder(node {parent}, sources {sources:?})")
            }
            Self::InsertMany { parent, children } => {
                write!(f, "insert_many(node {parent}, indices and nodes {children:?})")
            }
            Self::RemoveMany { parent, runs } => {
                write!(f, "remove_many(node {parent}, indices and counts {runs:?})")
            }
            Self::Release(node) => write!(f, "release(node {node})"),
            Self::Deactivate(node) => write!(f, "deactivate(node {node})"),
            Self::Reuse(node) => write!(f, "reuse(node {node})"),
        }
    }
}

/// The children of every node that is not released.
pub(super) type Model = BTreeMap<usize, Vec<usize>>;

pub(super) struct Script {
    random: Rng,
    model: Model,
    /// The tops of the subtrees that are outside the tree.
    detached: Vec<usize>,
    last_node: usize,
    calls: Vec<Call>,
}

impl Script {
    pub(super) fn new(seed: u64) -> Self {
        Self {
            random: Rng::with_seed(seed),
            model: Model::from([(ROOT, Vec::new())]),
            detached: Vec::new(),
            last_node: ROOT,
            calls: Vec::new(),
        }
    }

    /// The state after the calls given out so far.
    pub(super) fn model(&self) -> &Model {
        &self.model
    }

    /// The calls of so many random steps.
    pub(super) fn steps(&mut self, steps: usize) -> Vec<Call> {
        for _ in 0..steps {
            match self.random.u8(..18) {
                16 => self.attach_many(),
                17 => self.remove_many(),
                0..8 => self.attach(),
                8..10 => self.remove_some(),
                10..12 => self.move_some(),
                12..14 => self.reorder_some(),
                14 => self.release_one(),
                _ => self.recycle_one(),
            }
        }
        self.calls.split_off(0)
    }

    /// The calls that leave only the root.
    pub(super) fn clean_up(&mut self) -> Vec<Call> {
        let count = self.model[&ROOT].len();
        if count > 0 {
            self.remove(ROOT, 0, count);
        }
        while !self.detached.is_empty() {
            self.release_one();
        }
        self.calls.split_off(0)
    }

    fn children(&mut self, parent: usize) -> &mut Vec<usize> {
        self.model.entry(parent).or_default()
    }

    /// `top` and its descendants, parents first.
    fn subtree(&self, top: usize) -> Vec<usize> {
        let below = self.model[&top].iter().flat_map(|&child| self.subtree(child));
        [top].into_iter().chain(below).collect()
    }

    /// Picks a node, and most often an old one, so that some lists of children grow long.
    fn pick_parent(&mut self, is_allowed: impl Fn(usize, &[usize]) -> bool) -> Option<usize> {
        let nodes = self.model.iter().filter(|(node, children)| is_allowed(**node, children));
        let candidates: Vec<usize> = nodes.map(|(&node, _)| node).collect();
        let reach = if self.random.bool() { 2 } else { candidates.len() };
        self.random.choice(candidates.into_iter().take(reach))
    }

    /// Picks a parent, the index of one of its children, and a count of `shortest` or more.
    fn pick_span(&mut self, shortest: usize) -> Option<(usize, usize, usize)> {
        let parent = self.pick_parent(|_, children| children.len() >= shortest)?;
        let len = self.model[&parent].len();
        let longest = if self.random.bool() { len.min(shortest + 1) } else { len };
        let count = self.random.usize(shortest..=longest);
        Some((parent, self.random.usize(..=len - count), count))
    }

    fn take_detached(&mut self) -> Option<usize> {
        let position = self.random.choice(0..self.detached.len())?;
        Some(self.detached.swap_remove(position))
    }

    fn attach(&mut self) {
        if self.model.len() < MOST_NODES && self.random.bool() {
            self.last_node += 1;
            self.model.insert(self.last_node, Vec::new());
            self.detached.push(self.last_node);
            self.calls.push(Call::Create(self.last_node));
        }
        let Some(child) = self.take_detached() else {
            return;
        };
        let own = self.subtree(child);
        let parent = self.pick_parent(|node, _| !own.contains(&node)).unwrap_or(ROOT);
        let index = self.random.usize(..=self.model[&parent].len());
        self.children(parent).insert(index, child);
        self.calls.push(Call::Insert { parent, index, child });
    }

    /// Attaches detached subtrees to the root, which is in none of them.
    fn attach_many(&mut self) {
        let (mut children, mut first_free) = (Vec::new(), 0);
        while let Some(child) = self.take_detached() {
            let index = self.random.usize(first_free..=self.model[&ROOT].len());
            self.children(ROOT).insert(index, child);
            children.push((index, child));
            first_free = index + 1;
        }
        if !children.is_empty() {
            self.calls.push(Call::InsertMany { parent: ROOT, children });
        }
    }

    /// Removes every other child from some index on.
    fn remove_many(&mut self) {
        let Some((parent, first, count)) = self.pick_span(3) else {
            return;
        };
        let runs: Vec<_> = (first..first + count.div_ceil(2)).map(|index| (index, 1)).collect();
        for &(index, _) in &runs {
            let child = self.children(parent).remove(index);
            self.detached.push(child);
        }
        self.calls.push(Call::RemoveMany { parent, runs });
    }

    fn remove_some(&mut self) {
        if let Some((parent, index, count)) = self.pick_span(1) {
            self.remove(parent, index, count);
        }
    }

    fn remove(&mut self, parent: usize, index: usize, count: usize) {
        let removed: Vec<usize> = self.children(parent).drain(index..index + count).collect();
        self.detached.extend(removed);
        self.calls.push(Call::Remove { parent, index, count });
    }

    fn move_some(&mut self) {
        let Some((parent, from, count)) = self.pick_span(1) else {
            return;
        };
        let to = self.random.usize(..=self.model[&parent].len() - count);
        if to != from {
            let span = Move { from, to, count };
            span.apply(self.children(parent));
            self.calls.push(Call::MoveRange { parent, span });
        }
    }

    fn reorder_some(&mut self) {
        let Some((parent, first, count)) = self.pick_span(2) else {
            return;
        };
        let mut sources: Vec<usize> = (first..first + count).collect();
        self.random.shuffle(&mut sources);
        let children = self.children(parent);
        let reordered: Vec<usize> = sources.iter().map(|&source| children[source]).collect();
        children[first..first + count].copy_from_slice(&reordered);
        self.calls.push(Call::Reorder { parent, sources });
    }

    fn release_one(&mut self) {
        let Some(top) = self.take_detached() else {
            return;
        };
        for node in self.subtree(top) {
            self.model.remove(&node);
            self.calls.push(Call::Release(node));
        }
    }

    fn recycle_one(&mut self) {
        if let Some(node) = self.pick_parent(|node, _| node != ROOT) {
            self.calls.extend([Call::Deactivate(node), Call::Reuse(node)]);
        }
    }
}
