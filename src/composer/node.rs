//! Nodes of the host's tree, and their properties.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;

use super::context::Composer;
use super::core::Core;
use super::group::{Group, Opened};
use super::info::Site;
use super::input::{Input, Kept, Lent};
use super::layout::{
    self, Entry, NO_FINGERPRINT, NodeMarks, NodeStatus, PropertyStatus, Reuse, Slot,
};
use super::layout::{fingerprint, same_site};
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

/// A property's kept value, and what to do with it at commit.
pub(super) trait Setter: 'static {
    fn apply(&mut self, tree: &mut applier::Lent<'_>, node: Handle);
    fn undo(&mut self, tree: &mut applier::Lent<'_>, node: Handle);
}

pub(super) type BoxedSetter = Erased<dyn Setter, 4>;

impl<T: Factory> Widen<T> for dyn Factory {
    fn widen(value: &mut T) -> &mut Self {
        value
    }
}

impl<T: Setter> Widen<T> for dyn Setter {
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

struct Property<A, K, F, U> {
    value: K,
    set: Option<F>,
    undo: U,
    tree: PhantomData<fn(&mut A)>,
}

/// `()` for a property that is not undone, and else a key and the closure.
trait Undo<A>: 'static {
    fn has_key_of(&self, _other: &Self) -> bool {
        true
    }

    fn run(&mut self, _tree: &mut applier::Lent<'_>, _node: Handle) {}
}

impl<A> Undo<A> for () {}

impl<A, K, F> Undo<A> for (K, Option<F>)
where
    A: Applier,
    K: PartialEq + 'static,
    F: FnOnce(&mut A, &A::Node) + 'static,
{
    fn has_key_of(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    fn run(&mut self, tree: &mut applier::Lent<'_>, node: Handle) {
        self.1.take().into_iter().for_each(|undo| tree.update(node, undo));
    }
}

impl<A, K, F, U> Setter for Property<A, K, F, U>
where
    A: Applier,
    K: Kept,
    F: for<'a> FnOnce(&mut A, &A::Node, K::Lent<'a>) + 'static,
    U: Undo<A>,
{
    fn apply(&mut self, tree: &mut applier::Lent<'_>, node: Handle) {
        if let Some(set) = self.set.take() {
            tree.update(node, |tree, node| set(tree, node, self.value.lend()));
        }
    }

    fn undo(&mut self, tree: &mut applier::Lent<'_>, node: Handle) {
        self.undo.run(tree, node);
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
    /// Sets a property. `set` runs at commit: when the node is new or reused, and whenever `value`
    /// differs from last time. See [`Input`] for what `value` can be, and how `set` gets it.
    #[inline]
    pub fn set<I: Input>(
        mut self,
        value: I,
        set: impl for<'a> FnOnce(&mut A, &A::Node, Lent<'a, I>) + 'static,
    ) -> Self {
        self.group.core.set_property::<A, _, _, _>(&value, set, ());
        drop(value);
        self
    }

    /// Like [`set`](Self::set), for a property that may go away while its node stays. `undo` runs
    /// then, before any new property is set.
    #[inline]
    pub fn set_with_undo<I: Input>(
        self,
        value: I,
        set: impl for<'a> FnOnce(&mut A, &A::Node, Lent<'a, I>) + 'static,
        undo: impl FnOnce(&mut A, &A::Node) + 'static,
    ) -> Self {
        self.set_keyed((), value, set, undo)
    }

    /// Like [`set_with_undo`](Self::set_with_undo), for closures that serve many properties, such as
    /// all attributes. `key` tells those apart; without it they would match by their order.
    ///
    /// ```
    /// # use std::collections::HashMap;
    /// # use reprise::{NodeBuilder, Tree};
    /// type Builder<'a> = NodeBuilder<'a, Tree<HashMap<&'static str, u32>>>;
    ///
    /// fn attribute<'a>(node: Builder<'a>, name: &'static str, value: u32) -> Builder<'a> {
    ///     node.set_keyed(
    ///         name,
    ///         value,
    ///         move |tree, node, value| _ = tree[*node].insert(name, value),
    ///         move |tree, node| _ = tree[*node].remove(name),
    ///     )
    /// }
    /// ```
    #[inline]
    pub fn set_keyed<I: Input>(
        mut self,
        key: impl PartialEq + 'static,
        value: I,
        set: impl for<'a> FnOnce(&mut A, &A::Node, Lent<'a, I>) + 'static,
        undo: impl FnOnce(&mut A, &A::Node) + 'static,
    ) -> Self {
        self.group.core.set_property::<A, _, _, _>(&value, set, (key, Some(undo)));
        drop(value);
        self
    }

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

    #[inline]
    fn set_property<A, I, F, U>(&mut self, value: &I, set: F, undo: U)
    where
        A: Applier,
        I: Input,
        F: for<'a> FnOnce(&mut A, &A::Node, Lent<'a, I>) + 'static,
        U: Undo<A>,
    {
        let has_key = |kept: &Property<A, I::Kept, F, U>| kept.undo.has_key_of(&undo);
        let mut is_first_match = self.unclaimed.is_none();
        loop {
            if is_first_match
                && let Some(Entry::Slot(Slot::Property { setter, status, .. })) =
                    self.cursor.peek_mut(&mut self.table)
                && let Some(property) = setter.downcast_mut().filter(|kept| has_key(kept))
            {
                if *status == PropertyStatus::Unknown || !value.matches(&property.value) {
                    // Copying the value, or dropping the old closures, may panic halfway.
                    *status = PropertyStatus::Unknown;
                    value.update(&mut property.value);
                    (property.set, property.undo) = (Some(set), undo);
                    *status = PropertyStatus::Pending;
                    self.touch();
                }
                break;
            }
            is_first_match = !self.has_no_candidates() && self.seek_property(has_key);
            if !is_first_match {
                let (value, set) = (value.keep(), Some(set));
                let setter =
                    Erased::new(Property::<A, _, _, _> { value, set, undo, tree: PhantomData });
                let (node, status) = (Handle::MISSING, PropertyStatus::Pending);
                self.insert(|| Entry::Slot(Slot::Property { setter, node, status }));
                break;
            }
        }
        self.cursor.index += 1;
    }

    /// A property is known by the types of its value and its closures, and by its key.
    #[inline(never)]
    fn seek_property<P: 'static>(&mut self, has_key: impl Fn(&P) -> bool) -> bool {
        let matcher = |_: &_, entry: &Entry| match entry {
            Entry::Slot(Slot::Property { setter, .. }) => {
                setter.downcast_ref().is_some_and(&has_key).then_some(())
            }
            _ => None,
        };
        self.seek(|_| NO_FINGERPRINT, matcher).is_some()
    }
}
