//! Many insertions or removals under one parent, which a `Vec` can take in one sweep.

/// Children to insert, from first to last. See [`Applier::insert_many`](super::Applier::insert_many).
#[derive(Clone, Debug)]
pub struct Insertions<Node>(pub(crate) Vec<(usize, Node)>);

impl<Node> Insertions<Node> {
    /// The `index` and `child` of each [`insert`](super::Applier::insert) that this stands for.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, &Node)> {
        self.0.iter().map(|(index, child)| (*index, child))
    }

    /// Makes all the insertions, in time linear in the children from the first of them on.
    ///
    /// # Panics
    /// If `children` is too short.
    pub fn apply(&self, children: &mut Vec<Node>)
    where
        Node: Clone,
    {
        let Some(&(first, _)) = self.0.first() else {
            return;
        };
        let mut following = children.split_off(first).into_iter();
        children.reserve(following.len() + self.0.len());
        for (index, child) in self.iter() {
            children.extend(following.by_ref().take(index - children.len()));
            assert_eq!(children.len(), index, "an insertion is past the end of the children");
            children.push(child.clone());
        }
        children.extend(following);
    }
}

/// Runs of children to remove, from first to last. See
/// [`Applier::remove_many`](super::Applier::remove_many).
#[derive(Clone, Debug)]
pub struct Removals(pub(crate) Vec<(usize, usize)>);

impl Removals {
    /// The `index` and `count` of each [`remove`](super::Applier::remove) that this stands for.
    /// Each index holds after the removals before it.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, usize)> {
        self.0.iter().copied()
    }

    /// Makes all the removals in linear time, and returns the removed children.
    ///
    /// # Panics
    /// If `children` is too short.
    pub fn apply<T>(&self, children: &mut Vec<T>) -> Vec<T> {
        let Some(&(first, _)) = self.0.first() else {
            return Vec::new();
        };
        let (mut following, mut removed) = (children.split_off(first).into_iter(), Vec::new());
        for (index, count) in self.iter() {
            children.extend(following.by_ref().take(index - children.len()));
            assert!(count <= following.len(), "a removal is past the end of the children");
            removed.extend(following.by_ref().take(count));
        }
        children.extend(following);
        removed
    }
}
