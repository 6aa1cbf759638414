//! Nodes of the host's tree.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;

use super::context::Composer;
use super::core::Core;
use super::group::{Group, Opened};
use super::info::Site;
use super::layout::{self, Entry, NodeMarks, NodeStatus, Reuse, fingerprint, same_site};
use super::scope::Marks;
use crate::applier::{self, Applier, Handle};
use crate::erased::{Erased, Widen};

/// Makes a node at commit.
pub(super) trait Factory: 'static {
    fn run(&mut self, host: &mut applier::Host<'_>) -> Handle;
}

impl dyn Factory {
    #[inline]
    pub(super) fn make(&mut self, tree: &mut applier::Lent<'_>) -> Handle {
        tree.make(|host| self.run(host))
    }
}

impl<T: Factory> Widen<T> for dyn Factory {
    fn widen(value: &mut T) -> &mut Self {
        value
    }
}

struct Make<A, F>(Option<F>, PhantomData<fn(&mut A)>);

pub(super) fn factory<A: Applier>(make: impl FnOnce(&mut A) -> A::Node + 'static) -> impl Factory {
    Make(Some(make), PhantomData)
}

impl<A: Applier, F: FnOnce(&mut A) -> A::Node + 'static> Factory for Make<A, F> {
    fn run(&mut self, host: &mut applier::Host<'_>) -> Handle {
        let Some(make) = self.0.take() else {
            return Handle::MISSING;
        };
        let (tree, nodes) = host.typed::<A>();
        nodes.add(make(tree))
    }
}

impl<A: Applier> Composer<A> {
    /// Emits a node. `make` runs once, at the commit that first has this call.
    ///
    /// What may change belongs in [`set`](NodeBuilder::set), not in `make`.
    ///
    /// ```
    /// # use reprise::prelude::*;
    /// #[composable(inline)]
    /// fn label(cx: &mut Composer<Tree<String>>, text: &str) {
    ///     cx.node(|tree| tree.add(String::new()))
    ///         .set(text, |tree, node, text| text.clone_into(&mut tree[*node]));
    /// }
    /// ```
    #[track_caller]
    #[inline]
    pub fn node<F: FnOnce(&mut A) -> A::Node + 'static>(&mut self, make: F) -> NodeBuilder<'_, A> {
        let site = self.core.node_site.take().unwrap_or(Location::caller());
        let (opened, unused) =
            match self.core.open_node(site, const { &TypeId::of::<Make<A, F>>() }) {
                Some(opened) => (opened, Some(make)),
                None => {
                    let reuse = if size_of::<F>() == 0 { Reuse::Allowed } else { Reuse::Forbidden };
                    (
                        self.core.open_new_node(
                            site,
                            reuse,
                            Erased::new(Make::<A, F>(Some(make), PhantomData)),
                        ),
                        None,
                    )
                }
            };
        let builder = NodeBuilder { group: Group::new(self, opened) };
        drop(unused);
        builder
    }
}

// Arguments are dropped by hand before a builder is returned: a destructor that panics while a
// function returns leaks the result, and the node's group would stay open.
/// The node that [`Composer::node`] is emitting. It is complete when this is dropped.
pub struct NodeBuilder<'a, A> {
    pub(super) group: Group<'a, A>,
}

impl<A: Applier> NodeBuilder<'_, A> {
    /// Says whether the node may be kept when the content around it is
    /// [reused](Composer::reusable). By default it may if its `make` closure captures nothing,
    /// since whatever that captured would outlive the content that it came from.
    pub fn reusable(mut self, reusable: bool) -> Self {
        let header = self.group.header();
        let core = &mut self.group.core;
        if let Some(Entry::Group { data: layout::Group::Node { node, .. }, .. }) =
            header.and_then(|header| core.table.entry_mut(core.cursor.segment, header))
        {
            node.reuse = if reusable { Reuse::Allowed } else { Reuse::Forbidden };
        }
        self
    }

    /// Runs `content`, whose nodes become this node's children.
    #[inline]
    pub fn children<R>(mut self, content: impl FnOnce(&mut Composer<A>) -> R) -> R {
        self.group.core.check_stack();
        let result = self.group.run_and_close(content);
        std::mem::forget(self);
        result
    }
}

impl<A> fmt::Debug for NodeBuilder<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NodeBuilder").finish_non_exhaustive()
    }
}

impl Core {
    #[inline(never)]
    fn open_node(&mut self, site: Site, wanted: &TypeId) -> Option<Opened> {
        if self.unclaimed.is_none()
            && let Entry::Group { len, data } = self.cursor.peek_mut(&mut self.table)?
            && let layout::Group::Node { site: s, factory, node, .. } = data
            && std::ptr::eq(*s, site)
            && factory.holds(*wanted)
            && node.reuse != Reuse::Retired
        {
            let (len, is_reused) = (*len as usize, node.claim());
            return self.open_claimed(len, is_reused);
        }
        self.seek_node(site, *wanted)
    }

    #[inline(never)]
    fn seek_node(&mut self, site: Site, wanted: TypeId) -> Option<Opened> {
        let len = self.seek(
            |_| fingerprint(site, 0),
            |_, entry| match entry {
                Entry::Group { len, data: layout::Group::Node { site: s, factory, node, .. } }
                    if factory.holds(wanted)
                        && same_site(s, site)
                        && node.reuse != Reuse::Retired =>
                {
                    Some(*len as usize)
                }
                _ => None,
            },
        )?;
        let is_reused = match self.cursor.peek_mut(&mut self.table) {
            Some(Entry::Group { data: layout::Group::Node { node, .. }, .. }) => node.claim(),
            _ => false,
        };
        self.open_claimed(len, is_reused)
    }

    #[inline(always)]
    fn open_claimed(&mut self, len: usize, is_reused: bool) -> Option<Opened> {
        if is_reused && !self.marks.contains(Marks::LISTED) {
            return self.list_and_open(len);
        }
        Some(self.open(len))
    }

    /// The host has to hear of a reuse before the node's bindings are committed.
    #[inline(never)]
    fn list_and_open(&mut self, len: usize) -> Option<Opened> {
        self.mark_changed(self.scope(), Marks::TOUCHED);
        self.marks |= Marks::TOUCHED | Marks::LISTED;
        Some(self.open(len))
    }

    fn open_new_node(
        &mut self,
        site: Site,
        reuse: Reuse,
        factory: Erased<dyn Factory, 1>,
    ) -> Opened {
        let node = NodeMarks { status: NodeStatus::Settled, inactive: false, reuse };
        self.open_new(|| layout::Group::Node { site, factory, element: None, node })
    }
}
