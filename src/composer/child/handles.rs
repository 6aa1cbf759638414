//! Children that live as long as their handles.

use std::cell::{Ref, RefCell, RefMut};
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::panic::Location;
use std::rc::Rc;

use super::Context;
use crate::applier::Applier;
use crate::composer::composition::Composition;
use crate::composer::context::Composer;
use crate::composer::target::Target;
use crate::composer::ticket::Mount;

/// Starts child compositions, which see the locals and the error boundary at the call of
/// [`Composer::context`], and are composed after their parent in each frame.
///
/// A child lives until its own handle is dropped, even if this call has left.
pub struct CompositionContext<A> {
    context: Rc<Context>,
    tree: PhantomData<fn(&mut A)>,
}

impl<A: Applier> CompositionContext<A> {
    /// Starts a child on the same tree, under another root. If it is called while the parent
    /// composes, both are committed together. On an owned tree that is gone, it never runs.
    #[track_caller]
    pub fn compose(
        &self,
        root: A::Node,
        content: impl FnMut(&mut Composer<A>) + 'static,
    ) -> Composition<A> {
        let mount = Mount::Root(Box::new(root));
        Composition::start(self.context.same_tree_ticket::<A>(Location::caller(), mount), content)
    }

    /// Starts a child on a tree of its own, of any type.
    #[track_caller]
    pub fn compose_owned<B: Applier>(
        &self,
        tree: B,
        root: B::Node,
        content: impl FnMut(&mut Composer<B>) + 'static,
    ) -> OwnedComposition<B> {
        let tree = Rc::new(RefCell::new(tree));
        let ticket = self.context.ticket(
            Location::caller(),
            Target::new::<B>(Some(tree.clone())),
            Mount::Root(Box::new(root)),
        );
        OwnedComposition { composition: Composition::start(ticket, content), tree }
    }
}

impl<A> Clone for CompositionContext<A> {
    fn clone(&self) -> Self {
        Self { context: self.context.clone(), tree: PhantomData }
    }
}

impl<A> PartialEq for CompositionContext<A> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.context, &other.context)
    }
}

impl<A> Eq for CompositionContext<A> {}
impl<A> std::panic::RefUnwindSafe for CompositionContext<A> {}

impl<A> fmt::Debug for CompositionContext<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CompositionContext").finish_non_exhaustive()
    }
}

/// A child [`Composition`] together with the tree that it owns. The parent's frames edit that tree.
#[must_use = "a composition is disposed when its handle is dropped: bind it, as in `let _app =`"]
pub struct OwnedComposition<B> {
    composition: Composition<B>,
    tree: Rc<RefCell<B>>,
}

impl<B> OwnedComposition<B> {
    /// Borrows the tree. Let go of it before the next frame.
    ///
    /// # Panics
    /// While the tree is borrowed mutably, as it is during its commit.
    pub fn tree(&self) -> Ref<'_, B> {
        self.tree.borrow()
    }

    /// Borrows the tree mutably, to lay it out for instance.
    ///
    /// # Panics
    /// While the tree is borrowed.
    pub fn tree_mut(&self) -> RefMut<'_, B> {
        self.tree.borrow_mut()
    }
}

impl<B> Deref for OwnedComposition<B> {
    type Target = Composition<B>;

    fn deref(&self) -> &Composition<B> {
        &self.composition
    }
}

impl<B> fmt::Debug for OwnedComposition<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.composition.fmt(f)
    }
}

impl<A: Applier> Composer<A> {
    /// The context for child compositions at this place. It is the same one on every run.
    #[track_caller]
    pub fn context(&mut self) -> CompositionContext<A> {
        CompositionContext { context: self.core.context(Location::caller()), tree: PhantomData }
    }
}
