//! A host's tree with its type erased, so that the runtime is compiled once for all trees.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Applier, Insertions, Permutation, Removals};
use crate::erased::Known;
use crate::pool::Pool;

/// This many insertions or removals under one parent are made one by one, without allocating.
pub(super) const SINGLY: usize = 8;

/// Names one of the host's node handles in a [`Nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Handle(pub(super) u32);

impl Handle {
    /// Stands for a node that has not been made.
    pub(crate) const MISSING: Self = Self(u32::MAX);
}

/// The node handles of one tree.
pub(crate) struct Nodes<A: Applier>(Pool<A::Node>);

impl<A: Applier> Nodes<A> {
    pub(crate) fn new() -> Self {
        Self(Pool::default())
    }

    #[inline(never)]
    pub(crate) fn add(&mut self, node: A::Node) -> Handle {
        Handle(self.0.insert_with(|| node).get())
    }

    #[inline]
    pub(crate) fn get(&self, handle: Handle) -> &A::Node {
        &self.0[handle.0 as usize]
    }
}

/// A call to an [`Applier`] that concerns at most one node.
#[derive(Clone, Copy)]
pub(crate) enum Notice {
    Begin,
    End,
    Reuse(Handle),
    Deactivate(Handle),
}

pub(crate) type AnyTree<'a> = Known<'a, dyn Any>;

/// The calls of [`Applier`] for [`Nodes`] of any type. `tree` has the matching type.
pub(crate) trait AnyNodes: Any {
    fn add_copy(&mut self, node: &dyn Any) -> Handle;
    fn insert(&self, tree: &mut AnyTree<'_>, parent: Handle, children: &[(usize, Handle)]);
    fn remove(&self, tree: &mut AnyTree<'_>, parent: Handle, index: usize, count: usize);
    fn reorder(&self, tree: &mut AnyTree<'_>, parent: Handle, order: &Permutation);
    fn remove_many(&self, tree: &mut AnyTree<'_>, parent: Handle, batch: &Removals);
    fn notify(&self, tree: &mut AnyTree<'_>, notice: Notice);
    fn release(&mut self, tree: &mut AnyTree<'_>, nodes: &[Handle]);
    fn forget(&mut self, node: Handle);
    fn trim(&mut self);
    fn count(&self) -> usize;
}

#[inline]
fn typed<'a, T: Any>(erased: &'a mut Known<'_, impl Any + ?Sized>) -> &'a mut T {
    erased.downcast().expect("a composition is committed to a tree of its own type")
}

impl<A: Applier> AnyNodes for Nodes<A> {
    fn add_copy(&mut self, node: &dyn Any) -> Handle {
        node.downcast_ref::<A::Node>().map_or(Handle::MISSING, |node| self.add(node.clone()))
    }

    fn insert(&self, tree: &mut AnyTree<'_>, parent: Handle, children: &[(usize, Handle)]) {
        let (tree, parent) = (typed::<A>(tree), self.get(parent));
        let children = children.iter().map(|&(index, child)| (index, self.get(child)));
        if children.len() <= SINGLY {
            children.for_each(|(index, child)| tree.insert(parent, index, child));
        } else {
            let batch = children.map(|(index, child)| (index, child.clone())).collect();
            tree.insert_many(parent, &Insertions(batch));
        }
    }

    fn remove(&self, tree: &mut AnyTree<'_>, parent: Handle, index: usize, count: usize) {
        typed::<A>(tree).remove(self.get(parent), index, count);
    }

    fn reorder(&self, tree: &mut AnyTree<'_>, parent: Handle, order: &Permutation) {
        typed::<A>(tree).reorder(self.get(parent), order);
    }

    fn remove_many(&self, tree: &mut AnyTree<'_>, parent: Handle, batch: &Removals) {
        typed::<A>(tree).remove_many(self.get(parent), batch);
    }

    fn notify(&self, tree: &mut AnyTree<'_>, notice: Notice) {
        let tree = typed::<A>(tree);
        match notice {
            Notice::Begin => tree.begin_changes(),
            Notice::End => tree.end_changes(),
            Notice::Reuse(node) => tree.reuse(self.get(node)),
            Notice::Deactivate(node) => tree.deactivate(self.get(node)),
        }
    }

    fn release(&mut self, tree: &mut AnyTree<'_>, nodes: &[Handle]) {
        let tree = typed::<A>(tree);
        for node in nodes.iter().filter_map(|node| self.0.remove(node.0 as usize)) {
            tree.release(&node);
        }
    }

    fn forget(&mut self, node: Handle) {
        self.0.remove(node.0 as usize);
    }

    fn trim(&mut self) {
        self.0.trim();
    }

    fn count(&self) -> usize {
        self.0.len()
    }
}

/// A tree and its node handles, for code that [`Lent`] guards against panics.
pub(crate) struct Host<'a> {
    tree: AnyTree<'a>,
    nodes: Known<'a, dyn AnyNodes>,
}

impl Host<'_> {
    #[inline]
    pub(crate) fn typed<A: Applier>(&mut self) -> (&mut A, &mut Nodes<A>) {
        (typed(&mut self.tree), typed(&mut self.nodes))
    }
}

/// A tree lent for one commit.
///
/// After a panic in the host it is *muted*: it drops all further calls, so the runtime's own
/// records stay whole and can be torn down in order.
pub(crate) struct Lent<'a> {
    host: Host<'a>,
    begun: bool,
    muted: bool,
    panic: Option<Box<dyn Any + Send>>,
}

impl<'a> Lent<'a> {
    #[inline]
    pub(crate) fn new(tree: &'a mut dyn Any, nodes: &'a mut dyn AnyNodes) -> Self {
        let host = Host { tree: Known::new(tree), nodes: Known::new(nodes) };
        Self { host, begun: false, muted: false, panic: None }
    }

    #[inline]
    pub(crate) fn set_muted(&mut self, muted: bool) {
        self.muted = muted;
    }

    #[inline]
    pub(crate) fn is_muted(&self) -> bool {
        self.muted
    }

    #[inline]
    pub(crate) fn take_panic(&mut self) -> Option<Box<dyn Any + Send>> {
        self.panic.take()
    }

    /// Ends the changes, and returns whether there were any.
    #[inline]
    pub(crate) fn finish(&mut self) -> bool {
        if self.begun {
            self.notify(Notice::End);
        }
        self.begun
    }

    #[inline]
    pub(crate) fn make(&mut self, make: impl FnOnce(&mut Host<'_>) -> Handle) -> Handle {
        let mut handle = Handle::MISSING;
        self.guard(|host| handle = make(host));
        handle
    }

    /// Takes on a node that the host has made by itself.
    pub(crate) fn adopt(&mut self, node: &dyn Any) -> Handle {
        self.host.nodes.get().add_copy(node)
    }

    #[inline]
    pub(crate) fn update<A: Applier>(
        &mut self,
        node: Handle,
        update: impl FnOnce(&mut A, &A::Node),
    ) {
        self.guard(|host| {
            let (tree, nodes) = host.typed();
            update(tree, nodes.get(node));
        });
    }

    #[inline]
    pub(crate) fn notify(&mut self, notice: Notice) {
        self.call(|tree, nodes| nodes.notify(tree, notice));
    }

    #[inline]
    pub(super) fn insert(&mut self, parent: Handle, children: &[(usize, Handle)]) {
        if !children.is_empty() {
            self.call(|tree, nodes| nodes.insert(tree, parent, children));
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, parent: Handle, index: usize, count: usize) {
        if count > 0 {
            self.call(|tree, nodes| nodes.remove(tree, parent, index, count));
        }
    }

    pub(super) fn remove_many(&mut self, parent: Handle, batch: &Removals) {
        self.call(|tree, nodes| nodes.remove_many(tree, parent, batch));
    }

    pub(super) fn reorder(&mut self, parent: Handle, order: &Permutation) {
        self.call(|tree, nodes| nodes.reorder(tree, parent, order));
    }

    #[inline]
    pub(super) fn release(&mut self, gone: &[Handle]) {
        if !gone.is_empty() {
            self.call(|tree, nodes| nodes.release(tree, gone));
        }
        if self.muted {
            gone.iter().for_each(|&node| self.forget(node));
        }
    }

    pub(super) fn forget(&mut self, node: Handle) {
        self.host.nodes.get().forget(node);
    }

    pub(crate) fn trim(&mut self) {
        self.host.nodes.get().trim();
    }

    #[inline(always)]
    fn call(&mut self, call: impl FnOnce(&mut AnyTree<'_>, &mut dyn AnyNodes)) {
        self.guard(|host| call(&mut host.tree, host.nodes.get()));
    }

    #[inline(always)]
    fn guard(&mut self, call: impl FnOnce(&mut Host<'_>)) {
        if !self.begun && !self.muted {
            self.begin();
        }
        if !self.muted
            && let Err(payload) = catch_unwind(AssertUnwindSafe(|| call(&mut self.host)))
        {
            self.mute_for(payload);
        }
    }

    #[inline(never)]
    fn begin(&mut self) {
        self.begun = true;
        self.notify(Notice::Begin);
    }

    #[cold]
    fn mute_for(&mut self, panic: Box<dyn Any + Send>) {
        (self.muted, self.panic) = (true, Some(panic));
    }
}
