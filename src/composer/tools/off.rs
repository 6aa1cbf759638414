//! The hooks of the inspector, in a build without it.

use super::Why;
use crate::composer::core::Core;
use crate::composer::info::{Info, Site};
use crate::composer::scope::{Flags, ScopeId};
use crate::snapshot::{Cause, Stale};

pub(super) type Link = ();
pub(in crate::composer) type ChangedArguments = ();
pub(super) struct Timer;

impl Core {
    #[inline(always)]
    pub(super) fn time_run(&self, _: ScopeId, _: Flags) -> Timer {
        let ((), ()) = (self.tools.inspector, self.params.changed);
        Timer
    }

    #[inline(always)]
    pub(super) fn time_inline_call(&self, _: Site, _: &'static Info) -> Timer {
        Timer
    }

    #[inline(always)]
    pub(in crate::composer) fn note_call(&mut self, _: ScopeId) {}

    #[inline(always)]
    pub(in crate::composer) fn note_stale(&self, _: ScopeId, _: Stale) {}

    #[inline(always)]
    pub(in crate::composer) fn note_revalidated(&self, _: ScopeId, _: Option<Cause>) {}

    #[inline(always)]
    pub(in crate::composer) fn note_forced(&self, _: ScopeId, _: Why) {}

    #[inline(always)]
    pub(in crate::composer) fn note_freed(&self, _: ScopeId) {}
}
