//! Content that keeps its state, effects and nodes when it is placed somewhere else.
//!
//! A *place* is a scope whose only entry links to an *instance*. A new place stays vacant until the
//! round's passes are over, since the instance that it wants may not have left its old place yet.

mod place;
mod transfer;
mod vacancy;

use std::fmt;
use std::panic::Location;
use std::rc::Rc;

use super::context::Composer;
use super::info::Site;
use place::Instances;
pub(super) use vacancy::Vacancies;

type Content<A, P> = dyn Fn(&mut Composer<A>, &P);

/// Content that can be [placed](Composer::place) anywhere on one tree, with an argument `P`.
///
/// When it leaves one place and appears at another in the same frame, in the same composition or
/// not, its remembered values, effects and nodes go with it, in one commit. In several places at
/// once it is several instances. A place in [inactive](Composer::active) content keeps its instance.
///
/// The items of a [`Subcomposer`](crate::Subcomposer), and their popups, commit one by one. Content
/// keeps its state within one of them, and when it leaves them in a frame that removes the
/// subcomposer. It starts afresh when it goes from one to another, or to or from their parent.
///
/// ```
/// # use reprise::prelude::*;
/// # use reprise::testing::{RecordingTree, column, text};
/// #[composable]
/// fn player(cx: &mut Composer<RecordingTree>, docked: bool) {
///     let video = cx.movable(|cx, title: &&str| text(cx, title));
///     if docked {
///         column(cx, |cx| cx.place(&video, "small"));
///     } else {
///         cx.place(&video, "large");
///     }
/// }
/// ```
pub struct Movable<A, P = ()> {
    content: Rc<Content<A, P>>,
    instances: Rc<Instances>,
}

impl<A, P> Movable<A, P> {
    /// Wraps `content`. The handle's identity is what ties its places together, so make it once:
    /// in a composable, with [`Composer::movable`].
    #[track_caller]
    pub fn new(content: impl Fn(&mut Composer<A>, &P) + 'static) -> Self {
        Self::made_at(content, Location::caller())
    }

    fn made_at(content: impl Fn(&mut Composer<A>, &P) + 'static, site: Site) -> Self {
        let instances = Rc::new(Instances::new(site));
        Self { content: Rc::new(content), instances }
    }
}

impl<A, P> Clone for Movable<A, P> {
    fn clone(&self) -> Self {
        Self { content: self.content.clone(), instances: self.instances.clone() }
    }
}

impl<A, P> PartialEq for Movable<A, P> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.instances, &other.instances)
    }
}

impl<A, P> Eq for Movable<A, P> {}
impl<A, P> std::panic::RefUnwindSafe for Movable<A, P> {}

impl<A, P> fmt::Debug for Movable<A, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Movable made at {}", self.instances.site)
    }
}

impl<A: 'static> Composer<A> {
    /// A remembered [`Movable`]. The closure is kept from the first run: pass what changes as its
    /// argument, or as state.
    #[track_caller]
    pub fn movable<P: 'static>(
        &mut self,
        content: impl Fn(&mut Self, &P) + 'static,
    ) -> Movable<A, P> {
        let site = Location::caller();
        self.remember(|| Movable::made_at(content, site))
    }

    /// Places movable content here. It runs again when `argument` differs, or when it arrives from
    /// a place with other locals.
    #[track_caller]
    pub fn place<P: Clone + PartialEq + 'static>(&mut self, movable: &Movable<A, P>, argument: P) {
        let site = Location::caller();
        let cx = &mut *self.keyed_group(site, Rc::as_ptr(&movable.instances));
        cx.core.place(site, movable, argument);
    }
}
