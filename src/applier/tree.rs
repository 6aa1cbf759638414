//! A ready arena tree, for hosts that have none of their own.

use std::{
    fmt,
    num::NonZeroU32,
    ops::{Index, IndexMut},
};

use smallvec::SmallVec;

use super::{Applier, Insertions, Move, Permutation, Removals};
use crate::pool::Pool;

/// A list with room for this many children or fewer is not worth shrinking.
const KEPT_CHILDREN: usize = 1024;

/// A handle to a node of a [`Tree`]. It does not name a later node that takes the same place.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId {
    index: NonZeroU32,
    serial: NonZeroU32,
}

impl fmt::Debug for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NodeId({})", self.serial)
    }
}

#[derive(Clone, Debug)]
struct Entry<T> {
    value: T,
    serial: NonZeroU32,
    /// May name a released node, which counts as none.
    parent: Option<NodeId>,
    children: SmallVec<[NodeId; 2]>,
}

/// A tree of `T` values that implements [`Applier`] and prints itself as an outline.
///
/// Indexing, [`children`](Self::children), [`parent`](Self::parent) and the edits panic when given
/// a released node; [`get`](Self::get) and [`contains`](Self::contains) do not.
///
/// ```
/// use reprise::{Applier, Tree};
///
/// let mut tree = Tree::new("menu");
/// let (root, file, open) = (tree.root(), tree.add("file"), tree.add("open"));
/// tree.insert(&file, 0, &open);
/// tree.insert(&root, 0, &file);
/// tree[open] = "open...";
///
/// assert_eq!(tree.children(root), [file]);
/// assert_eq!(tree.to_string(), "menu\n  file\n    open...\n");
/// ```
#[derive(Clone, Debug)]
pub struct Tree<T> {
    entries: Pool<Entry<T>>,
    next_serial: NonZeroU32,
}

impl<T> Tree<T> {
    /// Makes a tree whose only node is a root with this value.
    pub fn new(root: T) -> Self {
        let mut tree = Self { entries: Pool::default(), next_serial: NonZeroU32::MIN };
        tree.add(root);
        tree
    }

    /// The node that the tree was made with.
    pub fn root(&self) -> NodeId {
        NodeId { index: NonZeroU32::MIN, serial: NonZeroU32::MIN }
    }

    /// Makes a node that is not attached to any parent yet.
    ///
    /// # Panics
    ///
    /// If the tree already holds 2³² nodes.
    pub fn add(&mut self, value: T) -> NodeId {
        let serial = self.next_serial;
        self.next_serial = serial.checked_add(1).unwrap_or(NonZeroU32::MIN);
        let entry = || Entry { value, serial, parent: None, children: SmallVec::new() };
        NodeId { index: self.entries.insert_with(entry), serial }
    }

    /// The number of nodes that are not released, attached or not, the root included.
    #[expect(clippy::len_without_is_empty, reason = "a tree always has its root")]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether `node` has not been released.
    pub fn contains(&self, node: NodeId) -> bool {
        self.find(node).is_some()
    }

    /// The value of `node`, unless it has been released.
    pub fn get(&self, node: NodeId) -> Option<&T> {
        self.find(node).map(|entry| &entry.value)
    }

    /// The value of `node`, unless it has been released.
    pub fn get_mut(&mut self, node: NodeId) -> Option<&mut T> {
        self.find_mut(node).map(|entry| &mut entry.value)
    }

    /// The children of `node`, in order.
    ///
    /// # Panics
    ///
    /// If `node` has been released.
    #[track_caller]
    pub fn children(&self, node: NodeId) -> &[NodeId] {
        &self.entry(node).children
    }

    /// The parent of `node`, unless it is the root or detached.
    ///
    /// # Panics
    ///
    /// If `node` has been released.
    #[track_caller]
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.entry(node).parent.filter(|&parent| self.contains(parent))
    }

    /// Visits `top` and everything below it in document order, each with its depth below `top`.
    ///
    /// # Panics
    ///
    /// If `top` has been released.
    pub fn walk(&self, top: NodeId) -> impl Iterator<Item = (NodeId, usize)> {
        let mut pending = vec![(top, 0)];
        std::iter::from_fn(move || {
            let (node, depth) = pending.pop()?;
            let children = self.children(node).iter().rev();
            pending.extend(children.map(|&child| (child, depth + 1)));
            Some((node, depth))
        })
    }

    fn find(&self, node: NodeId) -> Option<&Entry<T>> {
        let entry = self.entries.get(node.index.get() as usize)?;
        (entry.serial == node.serial).then_some(entry)
    }

    fn find_mut(&mut self, node: NodeId) -> Option<&mut Entry<T>> {
        let entry = self.entries.get_mut(node.index.get() as usize)?;
        (entry.serial == node.serial).then_some(entry)
    }

    #[track_caller]
    fn entry(&self, node: NodeId) -> &Entry<T> {
        let Some(entry) = self.find(node) else { released(node) };
        entry
    }

    #[track_caller]
    fn entry_mut(&mut self, node: NodeId) -> &mut Entry<T> {
        let Some(entry) = self.find_mut(node) else { released(node) };
        entry
    }

    fn edit_children<R>(&mut self, parent: NodeId, edit: impl FnOnce(&mut Vec<NodeId>) -> R) -> R {
        let children = &mut self.entry_mut(parent).children;
        let mut list = std::mem::take(children).into_vec();
        let result = edit(&mut list);
        list.shrink_to(list.len() * 2);
        *children = list.into();
        result
    }

    #[track_caller]
    fn assert_detached(&self, node: NodeId, action: &str) {
        assert!(node != self.root(), "cannot {action} the root of a tree");
        assert!(
            self.parent(node).is_none(),
            "cannot {action} {node:?} while it has a parent: remove it first"
        );
    }
}

#[cold]
#[track_caller]
fn released(node: NodeId) -> ! {
    panic!("{node:?} was released or is from another tree: use `Tree::get` if it may be gone")
}

impl<T: Default> Default for Tree<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> Index<NodeId> for Tree<T> {
    type Output = T;

    #[track_caller]
    fn index(&self, node: NodeId) -> &T {
        &self.entry(node).value
    }
}

impl<T> IndexMut<NodeId> for Tree<T> {
    #[track_caller]
    fn index_mut(&mut self, node: NodeId) -> &mut T {
        &mut self.entry_mut(node).value
    }
}

impl<T: 'static> Applier for Tree<T> {
    type Node = NodeId;

    fn insert(&mut self, &parent: &NodeId, index: usize, &child: &NodeId) {
        self.assert_detached(child, "insert");
        self.entry_mut(parent).children.insert(index, child);
        self.entry_mut(child).parent = Some(parent);
    }

    fn remove(&mut self, &parent: &NodeId, index: usize, count: usize) {
        let removed = index..index + count;
        for position in removed.clone().rev() {
            let child = self.children(parent)[position];
            self.entry_mut(child).parent = None;
        }
        let children = &mut self.entry_mut(parent).children;
        children.drain(removed);
        if children.capacity() > KEPT_CHILDREN && children.len() < children.capacity() / 4 {
            children.shrink_to_fit();
        }
    }

    fn move_range(&mut self, &parent: &NodeId, from: usize, to: usize, count: usize) {
        Move { from, to, count }.apply(&mut self.entry_mut(parent).children);
    }

    fn reorder(&mut self, &parent: &NodeId, order: &Permutation) {
        order.apply(&mut self.entry_mut(parent).children);
    }

    fn insert_many(&mut self, &parent: &NodeId, batch: &Insertions<NodeId>) {
        for (_, &child) in batch.iter() {
            self.assert_detached(child, "insert");
            self.entry_mut(child).parent = Some(parent);
        }
        self.edit_children(parent, |children| batch.apply(children));
    }

    fn remove_many(&mut self, &parent: &NodeId, batch: &Removals) {
        for child in self.edit_children(parent, |children| batch.apply(children)) {
            self.entry_mut(child).parent = None;
        }
    }

    fn release(&mut self, &node: &NodeId) {
        self.assert_detached(node, "release");
        self.entries.remove(node.index.get() as usize);
    }

    fn end_changes(&mut self) {
        self.entries.trim();
    }
}
