//! Where tools hear of what the composer does: the test host's monitor, `tracing`, and the inspector.
//!
//! `on` and `off` offer the same hooks. Without the `inspect` feature they are empty.

#[cfg(not(feature = "inspect"))]
mod off;
#[cfg(feature = "inspect")]
mod on;
#[cfg(feature = "inspect")]
pub(crate) mod records;
#[cfg(feature = "inspect")]
mod survey;

use std::rc::Rc;

use super::core::Core;
use super::info::{Info, Site};
use super::scope::{Flags, ScopeId};
#[cfg(not(feature = "inspect"))]
use off as inspector;
#[cfg(feature = "inspect")]
use on as inspector;

pub(super) use inspector::ChangedArguments;

/// Hears the names of the composables that run.
pub(crate) trait Monitor {
    /// The body of a composable, inline or not, is about to run.
    fn ran(&self, info: &'static Info);
}

#[derive(Default)]
pub(super) struct Tools {
    pub(super) monitor: Option<Rc<dyn Monitor>>,
    inspector: inspector::Link,
}

/// Why the runtime itself makes a scope run.
#[derive(Clone, Copy)]
pub(super) enum Why {
    Content,
    Retry,
    Interrupted,
    Moved,
    Memo,
    Boundary,
    Locals,
}

/// Lasts as long as one run of a body.
pub(super) struct Watched {
    _timer: inspector::Timer,
    _span: crate::trace::Span,
}

impl Watched {
    #[inline(always)]
    pub(super) fn end(self) {}
}

impl Core {
    /// `flags` are those that the scope had when it was found to be due.
    #[inline(always)]
    pub(super) fn watch_run(&self, id: ScopeId, info: &'static Info, flags: Flags) -> Watched {
        self.watch(info, self.time_run(id, flags))
    }

    #[inline(always)]
    pub(super) fn watch_inline_call(&self, site: Site, info: &'static Info) -> Watched {
        self.watch(info, self.time_inline_call(site, info))
    }

    #[inline(always)]
    fn watch(&self, info: &'static Info, timer: inspector::Timer) -> Watched {
        if let Some(monitor) = &self.tools.monitor {
            std::hint::cold_path();
            monitor.ran(info);
        }
        Watched { _timer: timer, _span: crate::trace::composable(info) }
    }
}
