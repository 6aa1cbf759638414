//! How a composable's arguments are kept between runs and compared with the next call's.
//!
//! A restartable body always runs from its kept arguments, so these hold:
//!
//! - A referent that may have a cell inside is never copied. Its composable runs inline instead.
//! - After `Argument::update`, the kept value stands for the newest argument.
//! - `update` reports "unchanged" only if a body could not tell the two apart.
//! - A shared copy is never written while anyone else holds it, so an argument that has the
//!   address of a kept copy *is* that copy.
//!
//! Read `rule` (how two values compare), `argument` and `call`, `borrowed` and `shared`
//! (references), `latest`, `closure_cell` and `closure` (closure handles), then `named` (optional
//! parameters).

pub(crate) mod argument;
pub(crate) mod borrowed;
pub(crate) mod branch;
pub(crate) mod call;
pub(crate) mod closure;
pub(crate) mod closure_cell;
pub(crate) mod latest;
mod macros;
pub(crate) mod named;
pub(crate) mod rule;
pub(crate) mod shared;
pub(crate) mod views;

use std::fmt;
use std::rc::Rc;

use super::tools::ChangedArguments;

/// What the parameters of all composables on one runtime share.
#[derive(Default)]
pub struct Params {
    copies: shared::Copies,
    handle_types: closure::HandleTypes,
    staged: Vec<Rc<dyn Staged>>,
    pub(crate) changed: ChangedArguments,
}

/// A value that composition already sees, and that everything else sees after the commit.
pub(crate) trait Staged {
    /// Makes the pending value the committed one.
    fn commit(&self);
}

impl Params {
    /// Queues `cell` for the commit of the composition that is being composed.
    pub(crate) fn stage(&mut self, cell: Rc<dyn Staged>) {
        self.staged.push(cell);
    }

    /// Hands over what was staged since the last call.
    #[inline]
    pub(crate) fn move_staged_to(&mut self, out: &mut Vec<Rc<dyn Staged>>) {
        if !self.staged.is_empty() {
            out.append(&mut self.staged);
        }
    }
}

impl fmt::Debug for Params {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Params").finish_non_exhaustive()
    }
}
