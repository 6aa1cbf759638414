//! Lets a task use the tree, which the host lends only for the length of a frame.

use std::any::Any;
use std::cell::RefCell;
use std::future::pending;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};
use std::rc::{Rc, Weak};

use futures_channel::oneshot;

use super::agenda::{ANY_FRAME, Agenda};
use super::services::Services;
use crate::applier::Applier;
use crate::composer::Composer;
use crate::composer::handle::handle;

/// A closure that waits for the lent tree.
pub(super) type Visit = Box<dyn FnOnce(&mut dyn Any)>;

/// A task's way to the tree `A`. From [`Composer::tree_access`].
pub struct TreeAccess<A>(Rc<Route<A>>);

handle!(TreeAccess<A>);

struct Route<A> {
    visits: Rc<Agenda<Visit>>,
    /// The tree of a child composition that has its own.
    owned: Option<Weak<RefCell<dyn Any>>>,
    tree: PhantomData<fn(&mut A)>,
}

impl<A: Applier> TreeAccess<A> {
    /// Calls `visit` at the start of the next frame, with the tree as it was last committed. The
    /// task goes on in that frame with the result, and the frame reports the tree as changed.
    ///
    /// `visit` may read anything and change properties, but must leave the children of composed
    /// nodes as they are. Its panic becomes the task's. If the tree is gone, this never ends.
    pub fn with<R: 'static, F: FnOnce(&mut A) -> R + 'static>(
        &self,
        visit: F,
    ) -> impl Future<Output = R> + use<A, R, F> {
        let route = self.0.clone();
        async move {
            let ((reply, outcome), owned) = (oneshot::channel(), route.owned.clone());
            let visit = move |lent: &mut dyn Any| {
                let visit = |tree: &mut dyn Any| tree.downcast_mut().map(visit);
                _ = reply.send(catch_unwind(AssertUnwindSafe(|| match owned {
                    Some(owned) => visit(&mut *owned.upgrade()?.borrow_mut()),
                    None => visit(lent),
                })));
            };
            let _booking = route.visits.book(ANY_FRAME, Box::new(visit));
            match outcome.await {
                Ok(Ok(Some(result))) => result,
                Ok(Err(payload)) => resume_unwind(payload),
                Ok(Ok(None)) | Err(oneshot::Canceled) => pending().await,
            }
        }
    }
}

impl<A: Applier> Composer<A> {
    /// A handle with which a task can use this composition's tree, say to move the focus or to
    /// measure a node.
    ///
    /// ```
    /// # use reprise::prelude::*;
    /// fn log_size(cx: &mut Composer<Tree<String>>) {
    ///     let tree = cx.tree_access();
    ///     cx.launch((), async move |()| {
    ///         let nodes = tree.with(|tree| tree.len()).await;
    ///         println!("{nodes} nodes");
    ///     });
    /// }
    /// ```
    #[track_caller]
    pub fn tree_access(&mut self) -> TreeAccess<A> {
        let visits = Services::of(&self.core).visits.clone();
        let owned = self.core.owned_tree().map(Rc::downgrade);
        let route = self
            .core
            .remembered(Location::caller(), || Rc::new(Route { visits, owned, tree: PhantomData }));
        TreeAccess(route.clone())
    }
}
