//! Properties of nodes: values that are compared while composing, and set at commit.

use std::marker::PhantomData;

use super::core::Core;
use super::input::{Input, Kept, Lent};
use super::layout::{Entry, NO_FINGERPRINT, PropertyStatus, Slot};
use super::node::NodeBuilder;
use crate::applier::{self, Applier, Handle};
use crate::erased::{Erased, Widen};

/// A property's kept value, and what to do with it at commit.
pub(super) trait Setter: 'static {
    fn apply(&mut self, tree: &mut applier::Lent<'_>, node: Handle);
    fn undo(&mut self, tree: &mut applier::Lent<'_>, node: Handle);
}

pub(super) type BoxedSetter = Erased<dyn Setter, 4>;

impl<T: Setter> Widen<T> for dyn Setter {
    fn widen(value: &mut T) -> &mut Self {
        value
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
}

impl Core {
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
