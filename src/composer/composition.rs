use std::fmt;
use std::marker::PhantomData;
use std::rc::Rc;

use super::context::Composer;
use super::error::Error;
use super::info::Site;
use super::paused::PausedComposition;
use super::runtime::Runtime;
use super::ticket::{Mount, Ticket};
use crate::applier::Applier;

/// Content that is kept up to date under one node of the host's tree. That node's children are
/// the composition's alone.
///
/// Dropping the handle disposes the composition in the next frame: its nodes are removed and
/// released, and its effects are cleaned up. The root node has to last until then.
///
/// ```
/// use reprise::Recomposer;
/// use reprise::testing::{RecordingTree, text};
///
/// let (mut tree, mut recomposer) = (RecordingTree::new(), Recomposer::new());
/// let screen = recomposer.compose(tree.root(), |cx| text(cx, "Loading"));
/// screen.set_content(|cx| text(cx, "Ready"))?;
/// recomposer.frame(&mut tree, Default::default())?;
/// assert_eq!(tree.text(), "Ready");
///
/// screen.dispose(&mut tree)?;
/// assert_eq!(tree.text(), "");
/// # Ok::<(), reprise::Error>(())
/// ```
#[must_use = "a composition is disposed when its handle is dropped: bind it, as in `let _app =`"]
pub struct Composition<A> {
    pub(super) ticket: Rc<Ticket>,
    tree: PhantomData<fn(&mut A)>,
}

impl Runtime {
    /// A composition without a parent, on the tree that the host lends.
    pub(crate) fn compose<A: Applier>(
        self: &Rc<Self>,
        site: Site,
        root: A::Node,
        content: impl FnMut(&mut Composer<A>) + 'static,
    ) -> Composition<A> {
        let mount = Mount::Root(Box::new(root));
        Composition::start(
            Ticket::new(site, Rc::downgrade(self), self.target.clone(), mount, None),
            content,
        )
    }
}

impl<A: Applier> Composition<A> {
    pub(super) fn start(
        ticket: Rc<Ticket>,
        content: impl FnMut(&mut Composer<A>) + 'static,
    ) -> Self {
        ticket.set_content(content);
        Self { ticket, tree: PhantomData }
    }

    /// Replaces the content, from the next pass on. Calls that are the same keep their state.
    ///
    /// # Errors
    /// If the composition is poisoned, or was disposed with its recomposer.
    pub fn set_content(
        &self,
        content: impl FnMut(&mut Composer<A>) + 'static,
    ) -> Result<(), Error> {
        self.ticket.usable()?;
        self.ticket.set_content(content);
        Ok(())
    }

    /// Replaces the content and forgets all that is remembered, but
    /// [reuses](Composer::reusable) the nodes.
    ///
    /// # Errors
    /// As for [`set_content`](Self::set_content).
    pub fn set_content_with_reuse(
        &self,
        content: impl FnMut(&mut Composer<A>) + 'static,
    ) -> Result<(), Error> {
        self.deactivate()?;
        self.set_content(content)
    }

    /// In the next frame, forgets all that is remembered and stops reading state. The nodes stay,
    /// deactivated, for the next content to reuse.
    ///
    /// # Errors
    /// As for [`set_content`](Self::set_content).
    pub fn deactivate(&self) -> Result<(), Error> {
        self.ticket.usable()?;
        self.ticket.deactivate();
        Ok(())
    }

    /// Takes the composition out of the frames, so that the host can compose it bit by bit. Call it
    /// on a new composition, or after giving one new content.
    pub fn pause(self) -> PausedComposition<A> {
        PausedComposition::new(self)
    }

    /// The error that is holding back its changes, if one is.
    pub fn error(&self) -> Option<Error> {
        self.ticket.error()
    }

    /// Runs its failed scopes again in the next frame, though none of their inputs has changed.
    ///
    /// # Errors
    /// As for [`set_content`](Self::set_content).
    pub fn retry(&self) -> Result<(), Error> {
        self.ticket.usable()?;
        self.ticket.retry();
        Ok(())
    }

    /// Removes and releases its nodes and cleans up its effects, at once.
    ///
    /// # Errors
    /// If a cleanup or the applier panics; the rest is disposed all the same. If it is called during
    /// a pass, or a commit; the composition is then disposed by the frame.
    pub fn dispose(self, tree: &mut A) -> Result<(), Error> {
        self.ticket.runtime.upgrade().map_or(Ok(()), |runtime| runtime.dispose(&self.ticket, tree))
    }
}

impl<A> Drop for Composition<A> {
    fn drop(&mut self) {
        self.ticket.dispose();
    }
}

impl<A> fmt::Debug for Composition<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Composition made at {}", self.ticket.site)
    }
}
