//! A persistent B-tree whose branches count the elements below them.
//!
//! All leaves are at one depth, no node is wider than its limit, and only the root can be empty.
//! Removal merges neighbours that fit together but does not otherwise rebalance: only splits add
//! height, so it stays logarithmic.

use std::mem;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// An edit copies one leaf and the branches above it, so both are kept narrow.
const LEAF_WIDTH: usize = 16;
const BRANCH_WIDTH: usize = 16;

/// An element with an id that it keeps until it is replaced or moved. Elements that two versions
/// of a list have in common are therefore in the same order in both.
#[derive(Clone)]
pub(super) struct Item<T> {
    pub(super) id: u64,
    pub(super) value: T,
}

impl<T> Item<T> {
    pub(super) fn fresh(values: impl IntoIterator<Item = T>) -> Vec<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);

        let mut items: Vec<_> = values.into_iter().map(|value| Self { id: 0, value }).collect();
        let first = NEXT_ID.fetch_add(items.len() as u64, Relaxed);
        items.iter_mut().zip(first..).for_each(|(item, id)| item.id = id);
        items
    }
}

pub(super) struct Tree<T> {
    pub(super) len: usize,
    pub(super) node: Arc<Node<T>>,
}

#[derive(Clone)]
pub(super) enum Node<T> {
    Leaf(Vec<Item<T>>),
    Branch(Vec<Tree<T>>),
}

impl<T> Clone for Tree<T> {
    fn clone(&self) -> Self {
        Self { len: self.len, node: self.node.clone() }
    }
}

impl<T> Tree<T> {
    pub(super) fn from_items(items: Vec<Item<T>>) -> Self {
        Self::from_level(chunks(items, LEAF_WIDTH).map(Self::leaf).collect())
    }

    fn leaf(items: Vec<Item<T>>) -> Self {
        Self { len: items.len(), node: Arc::new(Node::Leaf(items)) }
    }

    fn branch(children: Vec<Self>) -> Self {
        Self { len: total_len(&children), node: Arc::new(Node::Branch(children)) }
    }

    /// Stacks branches on trees of one height until a single root remains.
    fn from_level(mut level: Vec<Self>) -> Self {
        while level.len() > 1 {
            level = chunks(level, BRANCH_WIDTH).map(Self::branch).collect();
        }
        level.pop().unwrap_or_else(|| Self::leaf(Vec::new()))
    }

    pub(super) fn children(&self) -> &[Self] {
        match &*self.node {
            Node::Leaf(_) => &[],
            Node::Branch(children) => children,
        }
    }

    pub(super) fn items(&self) -> &[Item<T>] {
        match &*self.node {
            Node::Leaf(items) => items,
            Node::Branch(_) => &[],
        }
    }

    pub(super) fn height(&self) -> usize {
        self.children().first().map_or(0, |child| child.height() + 1)
    }

    /// The leaf that holds the element at `index`, and the element's place in it.
    pub(super) fn leaf_at(&self, mut index: usize) -> (&[Item<T>], usize) {
        let mut tree = self;
        while let Node::Branch(children) = &*tree.node {
            tree = &children[locate(children, &mut index)];
        }
        (tree.items(), index)
    }

    fn fits_with(&self, other: &Self) -> bool {
        self.items().len() + other.items().len() <= LEAF_WIDTH
            && self.children().len() + other.children().len() <= BRANCH_WIDTH
    }
}

impl<T: Clone> Tree<T> {
    /// Replaces the elements in `range`, which is in bounds, in O(log n) plus the number changed.
    pub(super) fn splice(&mut self, range: Range<usize>, items: Vec<Item<T>>) {
        if range.len() == self.len {
            return *self = Self::from_items(items);
        }
        if !range.is_empty() {
            self.remove(range.clone());
            while let [only] = self.children() {
                *self = only.clone();
            }
        }
        if !items.is_empty() {
            let mut level = self.insert(range.start, items);
            if !level.is_empty() {
                level.insert(0, self.clone());
                *self = Self::from_level(level);
            }
        }
    }

    pub(super) fn replace(&mut self, mut index: usize, item: Item<T>) -> T {
        match Arc::make_mut(&mut self.node) {
            Node::Leaf(items) => mem::replace(&mut items[index], item).value,
            Node::Branch(children) => {
                let child = locate(children, &mut index);
                children[child].replace(index, item)
            }
        }
    }

    /// Returns the siblings that had to be split off, which go after this tree.
    fn insert(&mut self, mut index: usize, new: Vec<Item<T>>) -> Vec<Self> {
        self.len += new.len();
        let siblings: Vec<_> = match Arc::make_mut(&mut self.node) {
            Node::Leaf(items) => {
                items.splice(index..index, new);
                overflow(items, LEAF_WIDTH).map(Self::leaf).collect()
            }
            Node::Branch(children) => {
                let child = locate(children, &mut index);
                let split = children[child].insert(index, new);
                children.splice(child + 1..child + 1, split);
                overflow(children, BRANCH_WIDTH).map(Self::branch).collect()
            }
        };
        self.len -= total_len(&siblings);
        siblings
    }

    /// Removes a range that is neither empty nor the whole tree.
    fn remove(&mut self, range: Range<usize>) {
        self.len -= range.len();
        let children = match Arc::make_mut(&mut self.node) {
            Node::Leaf(items) => return drop(items.drain(range)),
            Node::Branch(children) => children,
        };
        let first = locate(children, &mut range.start.clone());
        let mut offset = 0;
        children.retain_mut(|child| {
            let within = |index: usize| index.saturating_sub(offset).min(child.len);
            let part = within(range.start)..within(range.end);
            offset += child.len;
            let survives = part.len() < child.len;
            if survives && !part.is_empty() {
                child.remove(part);
            }
            survives
        });
        // At most two children were cut, at `first` and after it.
        for left in (first.saturating_sub(1)..=first + 1).rev() {
            if children.get(left + 1).is_some_and(|right| children[left].fits_with(right)) {
                let right = children.remove(left + 1);
                children[left].append(right);
            }
        }
    }

    fn append(&mut self, right: Self) {
        self.len += right.len;
        match Arc::make_mut(&mut self.node) {
            Node::Leaf(items) => items.extend_from_slice(right.items()),
            Node::Branch(children) => children.extend_from_slice(right.children()),
        }
    }
}

pub(super) fn total_len<'a, T: 'a>(trees: impl IntoIterator<Item = &'a Tree<T>>) -> usize {
    trees.into_iter().map(|tree| tree.len).sum()
}

/// Finds the child for `index`, which becomes relative to it. The end belongs to the last child.
fn locate<T>(children: &[Tree<T>], index: &mut usize) -> usize {
    let mut child = 0;
    while child + 1 < children.len() && *index >= children[child].len {
        *index -= children[child].len;
        child += 1;
    }
    child
}

/// Deals `parts` into the fewest even chunks of at most `width`.
fn chunks<P>(parts: Vec<P>, width: usize) -> impl Iterator<Item = Vec<P>> {
    let mut parts = parts.into_iter();
    (1..=parts.len().div_ceil(width)).rev().map(move |chunks_left| {
        let size = parts.len().div_ceil(chunks_left);
        parts.by_ref().take(size).collect()
    })
}

/// Cuts `parts` down to one chunk if it is too wide, and returns the other chunks.
fn overflow<P>(parts: &mut Vec<P>, width: usize) -> impl Iterator<Item = Vec<P>> + use<P> {
    let mut rest = chunks(if parts.len() > width { mem::take(parts) } else { Vec::new() }, width);
    if let Some(first) = rest.next() {
        *parts = first;
    }
    rest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(tree: &Tree<u32>, height: usize) {
        assert!(tree.items().len() <= LEAF_WIDTH && tree.children().len() <= BRANCH_WIDTH);
        assert_eq!(tree.len, tree.items().len() + total_len(tree.children()));
        assert_eq!(height == 0, tree.children().is_empty());
        for child in tree.children() {
            assert!(child.len > 0);
            check(child, height - 1);
        }
    }

    #[test]
    fn random_splices_keep_the_tree_well_formed_and_shallow() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut tree = Tree::from_items(Vec::new());
        for _ in 0..2000 {
            let most = [1, 40, 3000][random.usize(..3)];
            let start = random.usize(..=tree.len);
            let end = tree.len.min(start + random.usize(..=most));
            let added = random.u32(..=most as u32);
            let expected = tree.len - (end - start) + added as usize;
            tree.splice(start..end, Item::fresh(0..added));
            assert_eq!(tree.len, expected);
            assert!(tree.height() <= 5);
            check(&tree, tree.height());
        }
    }
}
