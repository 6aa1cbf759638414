//! Child compositions: they inherit their parent's locals and boundary, and are composed after it.
//!
//! A child hangs from a `context` in its parent. `order` says when it may be composed, `line` keeps
//! those that wait for a layout, and `handles` lets users start children whose lives they manage.

mod context;
mod handles;
mod line;
mod order;
mod survey;

use std::cell::RefCell;
use std::marker::PhantomData;
use std::panic::Location;

use super::composition::Composition;
use super::context::Composer;
use super::node::factory;
use super::ticket::Mount;
use crate::applier::Applier;
pub(super) use context::Context;
pub use handles::{CompositionContext, OwnedComposition};
pub(super) use order::Turn;
pub(super) use survey::Survey;

impl<A: Applier> Composer<A> {
    /// Composes `content` under another root of the same tree, as a popup does. It is a child
    /// composition that arrives, changes and leaves in the same frames as this call, and waits while
    /// a failure holds its parent back. Its own failure does not hold back the parent. In a
    /// [subcomposed](crate::Subcomposer) item it runs, like the item, only in a layout.
    ///
    /// `root` is looked at only when the call is new. Wrap it in [`key`](Self::key) to change roots.
    #[track_caller]
    pub fn child_composition<F: FnMut(&mut Self) + 'static>(&mut self, root: A::Node, content: F) {
        self.mounted(|| Mount::Root(Box::new(root)), content);
    }

    /// Like [`child_composition`](Self::child_composition), under a root of its own: a layer or a
    /// window, say. `make_root` runs at the commit that first has this call. The runtime attaches
    /// that node to nothing, and [releases](Applier::release) it when the call leaves.
    ///
    /// ```
    /// # use reprise::prelude::*;
    /// # use reprise::testing::{Host, text};
    /// let host = Host::new(|cx| {
    ///     text(cx, "Save");
    ///     cx.portal(|tree| tree.create("layer"), |cx| text(cx, "Saves the file"));
    /// });
    /// assert_eq!(host.text(), "Save"); // the tooltip is under the layer
    /// assert_eq!(host.tree().nodes().len(), 4); // two roots and two texts
    /// ```
    #[track_caller]
    pub fn portal(
        &mut self,
        make_root: impl FnOnce(&mut A) -> A::Node + 'static,
        content: impl FnMut(&mut Self) + 'static,
    ) {
        let mount = || Mount::Portal(RefCell::new(Box::new(factory(make_root))));
        self.mounted(mount, content);
    }

    #[track_caller]
    fn mounted<F: FnMut(&mut Self) + 'static>(
        &mut self,
        mount: impl FnOnce() -> Mount,
        content: F,
    ) {
        let site = Location::caller();
        let context = self.core.context(site);
        let slot = self.core.slot::<(Composition<A>, PhantomData<fn(F)>)>(site, |_| true);
        if slot.is_vacant() {
            let ticket = context.dependant(site, mount());
            slot.insert((Composition::start(ticket, content), PhantomData));
            return;
        }
        let (child, _) = slot.into_mut();
        if size_of::<F>() > 0 {
            child.ticket.set_content(content);
        }
    }
}
