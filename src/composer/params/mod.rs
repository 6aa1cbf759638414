//! Parameters that restartable composables keep between runs.

use std::rc::Rc;

/// A value that composition has replaced, and that everything else sees once it is committed.
pub(crate) trait Staged {
    fn commit(&self);
}

/// What kept parameters share within one runtime.
#[derive(Default)]
pub struct Params {
    staged: Vec<Rc<dyn Staged>>,
}

impl Params {
    /// Hands over what was staged since the last call.
    #[inline]
    pub(crate) fn move_staged_to(&mut self, out: &mut Vec<Rc<dyn Staged>>) {
        if !self.staged.is_empty() {
            out.append(&mut self.staged);
        }
    }
}

impl std::fmt::Debug for Params {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Params").finish_non_exhaustive()
    }
}
