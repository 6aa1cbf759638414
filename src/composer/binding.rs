//! Properties that follow state by themselves.
//!
//! A binding is a restart scope, so passes treat it like any other. But it has no entries and no
//! place in the outline: its body keeps the value, and a commit hands that to its node.

use std::marker::PhantomData;
use std::mem::needs_drop;
use std::panic::Location;

use super::core::Core;
use super::erased::Erased;
use super::info::Info;
use super::input::{Input, Kept, Lent};
use super::layout::Remembered;
use super::node::NodeBuilder;
use super::scope::{Body, Flags};
use crate::applier::{self, Applier, Handle};

static BINDING: Info = Info::built_in("bind");

struct Binding<A, V, F, K> {
    value: V,
    set: F,
    /// `None` when it says nothing about the node.
    kept: Option<K>,
    tree: PhantomData<fn(&mut A)>,
}

impl<A, I, V, F> Body for Binding<A, V, F, I::Kept>
where
    A: Applier,
    I: Input,
    V: Fn() -> I + 'static,
    F: for<'a> FnOnce(&mut A, &A::Node, Lent<'a, I>) + Clone + 'static,
{
    fn run(&mut self, core: &mut Core) {
        let value = (self.value)();
        if self.kept.as_ref().is_some_and(|kept| value.matches(kept)) {
            return;
        }
        // Copying the value may panic halfway, and then none is kept.
        self.kept = Some(match self.kept.take() {
            Some(mut kept) => {
                value.update(&mut kept);
                kept
            }
            None => value.keep(),
        });
        core.touch();
    }

    fn reset(&mut self) -> Option<Remembered> {
        self.kept.take().filter(|_| needs_drop::<I::Kept>()).map(Erased::new)
    }

    fn commit(&mut self, tree: &mut applier::Lent<'_>, node: Handle) {
        if let Some(kept) = &self.kept {
            tree.update(node, |tree, node| self.set.clone()(tree, node, kept.lend()));
        }
    }
}

impl<A: Applier> NodeBuilder<'_, A> {
    /// Keeps a property equal to what `value` returns. When a state that it reads changes, this one
    /// property is updated and no composable runs. Return a type of your own as `Cow::Owned`.
    ///
    /// ```
    /// # use reprise::prelude::*;
    /// fn gauge(cx: &mut Composer<Tree<u32>>, level: State<u32>) {
    ///     cx.node(|tree| tree.add(0))
    ///         .bind(move || level.get(), |tree, node, level| tree[*node] = level);
    /// }
    /// ```
    #[track_caller]
    #[inline]
    pub fn bind<I, V, F>(mut self, value: V, set: F) -> Self
    where
        I: Input,
        V: Fn() -> I + 'static,
        F: for<'a> FnOnce(&mut A, &A::Node, Lent<'a, I>) + Clone + 'static,
    {
        let core = &mut self.group.core;
        let scope = core.declare(
            (Location::caller(), &BINDING),
            (value, set),
            |_, (value, set)| Binding::<A, V, F, I::Kept> {
                value,
                set,
                kept: None,
                tree: PhantomData,
            },
            |_, binding, closures| {
                (binding.value, binding.set) = closures;
                size_of::<V>() > 0
            },
        );
        core.table[scope].flags |= Flags::BINDING;
        core.call(scope);
        self
    }
}
