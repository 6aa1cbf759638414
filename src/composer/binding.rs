//! Properties that follow state by themselves.
//!
//! A binding is a restart scope, so passes treat it like any other. But it has no entries and no
//! place in the outline: its body keeps the value, and a commit hands that to its node.

use std::marker::PhantomData;
use std::mem::{self, needs_drop};
use std::panic::Location;

use super::core::Core;
use super::info::Info;
use super::input::{Input, Kept, Lent};
use super::layout::Remembered;
use super::node::NodeBuilder;
use super::scope::{Body, Flags, Marks, Role, ScopeId, reader};
use crate::applier::{self, Applier, Handle};
use crate::erased::Erased;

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
    fn run(&mut self, _: &mut Core) {}

    fn evaluate(&mut self) -> bool {
        let value = (self.value)();
        if self.kept.as_ref().is_some_and(|kept| value.matches(kept)) {
            return false;
        }
        // Copying the value may panic halfway, and then none is kept.
        self.kept = Some(match self.kept.take() {
            Some(mut kept) => {
                value.update(&mut kept);
                kept
            }
            None => value.keep(),
        });
        true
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

impl Core {
    /// Like [`run`](Self::run), which a binding needs little of. Its level is on the pass's path.
    #[inline(never)]
    pub(super) fn run_binding(&mut self, id: ScopeId) {
        let flags = self.table[id].flags;
        let watched = self.watch_run(id, &BINDING, flags);
        let observation = self.subscriber.observe(reader(id));
        let evaluating = Evaluating { core: self, id };
        let scope = &mut evaluating.core.table[id];
        scope.begin_run();
        let has_changed = scope.body.as_mut().is_some_and(|body| body.as_mut().evaluate());
        scope.flags.remove(Flags::STALE);
        mem::forget(evaluating);
        self.take_own_writes();
        observation.end();
        watched.end();
        if has_changed {
            self.mark_changed(id, Marks::TOUCHED);
        }
    }

    /// A binding that an earlier pass has listed would be set before its node hears of a reset.
    /// Without a node it is like a new one, which the commit reaches through its parent.
    pub(super) fn unbind_if_listed(&mut self, id: ScopeId) {
        if self.table[id].marks.contains(Marks::TOUCHED)
            && let Some(parent) = self.table.parent_of(id)
        {
            self.table[id].node = Handle::MISSING;
            self.mark_changed(parent, Marks::CHANGED);
        }
    }
}

/// Notes a panic in a binding as its own, which belongs to the boundary around it.
struct Evaluating<'a> {
    core: &'a mut Core,
    id: ScopeId,
}

impl Drop for Evaluating<'_> {
    #[cold]
    fn drop(&mut self) {
        let Self { core, id } = self;
        let own = core.table[*id].env.clone();
        let outer = mem::replace(&mut core.env, own);
        core.note_exit();
        core.env = outer;
        core.take_own_writes();
        core.note_interrupted(*id);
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
        core.table[scope].role = Role::Binding;
        core.call(scope);
        self
    }
}
