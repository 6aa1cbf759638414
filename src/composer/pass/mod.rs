//! A pass: the walk that runs a composition's due scopes in document order.
//!
//! An invalid scope is linked to its parent, and so on up to the root. The pass follows those links
//! down with an explicit path, so its depth is not the stack's. A call can always be *deferred*:
//! its arguments are kept, it is marked due, and the walk reaches it when the caller has returned.
//! That one rule gives pausing, frame budgets and unlimited depth.

mod check;
mod descent;
mod failure;
mod invalidation;
mod limits;
mod path;
mod round;
mod stack;

use std::cell::Cell;

use super::info::{Info, Site};
use super::scope::ScopeId;
use super::tools::Watched;
use super::unit::UnitId;
pub(super) use failure::Failure;
pub(super) use path::Path;
pub(super) use round::Round;

/// Asked between scopes whether to stop for now. `None` never stops.
pub(crate) type ShouldPause<'a, 'f> = Option<&'a mut (dyn FnMut() -> bool + 'f)>;

#[derive(Default)]
pub(super) struct Pass {
    pub(super) unit: UnitId,
    pub(super) path: Path,
    inline_calls: Vec<InlineCall>,
    /// Whether calls are being left to the outermost walk.
    pub(super) deferring: bool,
    /// Whether the pass may be told to pause, so that no body should take long.
    pub(super) is_sliced: bool,
    /// A scope on the path that has to run again, though the walk has entered it.
    rewind: Option<ScopeId>,
    pub(super) failure: Option<Box<Failure>>,
    unwinding: Option<Box<failure::Unwinding>>,
    stack_start: usize,
}

impl Pass {
    /// If not, a guard that closes has nothing to note.
    #[inline(always)]
    pub(super) fn may_be_unwinding(&self) -> bool {
        std::thread::panicking() || self.has_unwound()
    }

    /// Whether a guard has noted a panic that the runtime has yet to catch.
    #[inline(always)]
    pub(super) fn has_unwound(&self) -> bool {
        self.unwinding.is_some()
    }
}

struct InlineCall {
    _watched: Watched,
    site: Site,
    info: &'static Info,
    /// The length of the path when it was called.
    depth: usize,
}

thread_local! {
    static COMPOSING: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is inside a pass.
#[inline]
pub(crate) fn is_composing() -> bool {
    COMPOSING.get()
}

/// Sets what [`is_composing`] says, until it is dropped.
pub(super) struct Composing {
    outer: bool,
}

impl Composing {
    #[inline]
    pub(super) fn set(composing: bool) -> Self {
        Self { outer: COMPOSING.replace(composing) }
    }
}

impl Drop for Composing {
    #[inline]
    fn drop(&mut self) {
        COMPOSING.set(self.outer);
    }
}
