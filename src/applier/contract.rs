//! What a host implements so that compositions can edit its tree.

use super::{Insertions, Move, Permutation, Removals};

/// A tree that compositions can edit.
///
/// Three methods are required. The runtime keeps these promises to them:
///
/// - Each index refers to the children as they stand at that call.
/// - A node is detached before it is attached elsewhere.
/// - A new subtree is complete before it joins the live tree.
/// - Every call comes between [`begin_changes`](Self::begin_changes) and
///   [`end_changes`](Self::end_changes).
///
/// ```
/// use reprise::Applier;
///
/// /// Node `n` has the children `self.0[n]`.
/// struct Lists(Vec<Vec<usize>>);
///
/// impl Applier for Lists {
///     type Node = usize;
///
///     fn insert(&mut self, parent: &usize, index: usize, child: &usize) {
///         self.0[*parent].insert(index, *child);
///     }
///
///     fn remove(&mut self, parent: &usize, index: usize, count: usize) {
///         self.0[*parent].drain(index..index + count);
///     }
///
///     fn move_range(&mut self, parent: &usize, from: usize, to: usize, count: usize) {
///         let moved: Vec<usize> = self.0[*parent].drain(from..from + count).collect();
///         self.0[*parent].splice(to..to, moved);
///     }
/// }
///
/// let mut lists = Lists(vec![vec![1, 2, 3]]);
/// lists.move_range(&0, 0, 2, 1);
/// assert_eq!(lists.0[0], [2, 3, 1]);
/// ```
pub trait Applier: 'static {
    /// A cheap handle to a node: an id, an entity, an `Rc`.
    type Node: Clone + 'static;

    /// Attaches `child`, which has no parent, so that it becomes child `index` of `parent`.
    fn insert(&mut self, parent: &Self::Node, index: usize, child: &Self::Node);

    /// Detaches `count` children of `parent`, starting at `index`.
    ///
    /// They may be attached again, so keep them and their subtrees intact until
    /// [`release`](Self::release).
    fn remove(&mut self, parent: &Self::Node, index: usize, count: usize);

    /// Moves `count` children of `parent`, starting at `from`.
    ///
    /// `to` is the index of the first moved child after the move.
    fn move_range(&mut self, parent: &Self::Node, from: usize, to: usize, count: usize);

    /// Rearranges the children of `parent`.
    ///
    /// The default calls [`move_range`](Self::move_range) so that the fewest nodes move. Where
    /// children are kept in a `Vec`, [`Permutation::apply`] is much faster on a long shuffle.
    fn reorder(&mut self, parent: &Self::Node, order: &Permutation) {
        for Move { from, to, count } in order.moves() {
            self.move_range(parent, from, to, count);
        }
    }

    /// Inserts many children at once. The default calls [`insert`](Self::insert) for each.
    ///
    /// Where children are kept in a `Vec`, [`Insertions::apply`] keeps a long list from being
    /// shifted once for every new child.
    fn insert_many(&mut self, parent: &Self::Node, batch: &Insertions<Self::Node>) {
        batch.iter().for_each(|(index, child)| self.insert(parent, index, child));
    }

    /// Removes many runs of children at once. The default calls [`remove`](Self::remove) for each.
    ///
    /// Where children are kept in a `Vec`, [`Removals::apply`] does it in one sweep.
    fn remove_many(&mut self, parent: &Self::Node, batch: &Removals) {
        batch.iter().for_each(|(index, count)| self.remove(parent, index, count));
    }

    /// Frees a node that is gone for good. Called once for each such node.
    ///
    /// Free this node alone: its descendants get their own calls, parents before children, and
    /// are not removed from their released parent first.
    fn release(&mut self, node: &Self::Node) {
        let _ = node;
    }

    /// Tells the host that `node` is about to show other content, so that it can reset what no
    /// property sets, such as a scroll position.
    fn reuse(&mut self, node: &Self::Node) {
        let _ = node;
    }

    /// Tells the host that `node` no longer shows anything, and is kept for reuse.
    fn deactivate(&mut self, node: &Self::Node) {
        let _ = node;
    }

    /// Called before a batch of changes.
    fn begin_changes(&mut self) {}

    /// Called after a batch of changes, when the tree is consistent again.
    fn end_changes(&mut self) {}
}
