use std::fmt;

use super::composition::Composition;
use super::error::Error;
use super::manual::{Progress, held_back};
use crate::applier::Applier;

/// A composition that the host composes in slices, in time that it has to spare. Nothing shows, and
/// no effect runs, until it is applied. From [`Composition::pause`].
///
/// All slices see the snapshot of the first. What changes meanwhile follows in the first frame
/// after [`apply`](Self::apply). Dropping it cancels it: the composition is disposed, and what it
/// had newly remembered is abandoned.
///
/// ```
/// # use reprise::prelude::*;
/// let mut tree = Tree::new(0);
/// let recomposer = Recomposer::new();
/// let content = |cx: &mut Composer<Tree<u32>>| drop(cx.node(|tree| tree.add(1)));
/// let mut paused = recomposer.compose(tree.root(), content).pause();
/// while !paused.resume(|| true)? {}
/// let _composition = paused.apply(&mut tree)?;
/// assert_eq!(tree.children(tree.root()).len(), 1);
/// # Ok::<(), reprise::Error>(())
/// ```
#[must_use = "a paused composition is cancelled when it is dropped"]
pub struct PausedComposition<A> {
    /// `None` once applied.
    composition: Option<Composition<A>>,
    complete: bool,
}

impl<A: Applier> PausedComposition<A> {
    pub(super) fn new(composition: Composition<A>) -> Self {
        composition.ticket.set_manual(true);
        // A failed scope that went on sleeping would pass for complete.
        composition.ticket.retry();
        Self { composition: Some(composition), complete: false }
    }

    /// Composes until all is done, and returns true, or until `should_pause` says so. It is asked
    /// between restartable composables, and at least one runs.
    ///
    /// # Errors
    /// If a composable fails; the next call tries it again. If the composition is complete or
    /// applied, or if this is called during a pass.
    pub fn resume(&mut self, mut should_pause: impl FnMut() -> bool) -> Result<bool, Error> {
        let ticket = &self
            .composition
            .as_ref()
            .filter(|_| !self.complete)
            .ok_or_else(|| {
                Error::misuse("`resume` was called on a composition that is already complete")
            })?
            .ticket;
        let runtime = ticket.usable()?;
        let progress = runtime.compose_now(ticket, Some(&mut should_pause));
        if !matches!(progress, Ok(Progress::Paused | Progress::Finished)) {
            ticket.retry();
        }
        runtime.hand_back();
        match progress? {
            Progress::Caught => return Err(held_back(ticket)),
            progress => self.complete = progress == Progress::Finished,
        }
        Ok(self.complete)
    }

    /// Whether [`resume`](Self::resume) has returned true.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// Commits the composition, and hands it back to the frames.
    ///
    /// # Errors
    /// If it is not complete, or already applied. If an effect or the applier panics; it is committed
    /// then, and a second call returns it.
    pub fn apply(&mut self, tree: &mut A) -> Result<Composition<A>, Error> {
        let already_applied = || Error::misuse("this composition is already applied");
        let composition = self.composition.as_ref().ok_or_else(already_applied)?;
        if !self.complete {
            return Err(Error::misuse(
                "`apply` needs a complete composition: call `resume` until it returns true",
            ));
        }
        let ticket = composition.ticket.clone();
        let runtime = ticket.usable()?;
        if ticket.is_manual() {
            drop(runtime.borrow_core()?);
            ticket.set_manual(false);
            let committed = runtime.commit_now(&ticket, tree);
            runtime.hand_back();
            committed?;
        }
        self.composition.take().ok_or_else(already_applied)
    }
}

impl<A> fmt::Debug for PausedComposition<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PausedComposition")
            .field("complete", &self.complete)
            .finish_non_exhaustive()
    }
}
