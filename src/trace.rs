//! The spans of the `tracing` feature. Without it every type here is empty and every call is nothing.

#[cfg(not(feature = "tracing"))]
pub(crate) use off::*;
#[cfg(feature = "tracing")]
pub(crate) use on::*;

#[cfg(feature = "tracing")]
mod on {
    use std::time::Duration;

    pub(crate) use tracing::span::EnteredSpan as Span;
    use tracing::{debug_span, trace_span};

    use crate::composer::{Info, Site};

    pub(crate) fn frame(now: Duration) -> Span {
        debug_span!(target: "reprise", "frame", now = now.as_secs_f64()).entered()
    }

    pub(crate) fn commit(compositions: usize) -> Span {
        debug_span!(target: "reprise", "commit", compositions).entered()
    }

    #[inline]
    pub(crate) fn composable(info: &'static Info) -> Span {
        let (name, module, file, line) = (info.name, info.module, info.file, info.line);
        trace_span!(target: "reprise", "composable", name, module, file, line).entered()
    }

    pub(crate) fn task() -> Span {
        trace_span!(target: "reprise", "task").entered()
    }

    /// The call that an effect comes from.
    pub(crate) struct EffectSite(Site);

    impl EffectSite {
        pub(crate) fn new(site: Site) -> Self {
            Self(site)
        }

        pub(crate) fn enter(&self, phase: &'static str) -> Span {
            let (file, line) = (self.0.file(), self.0.line());
            trace_span!(target: "reprise", "effect", phase, file, line).entered()
        }
    }
}

#[cfg(not(feature = "tracing"))]
mod off {
    use std::time::Duration;

    use crate::composer::{Info, Site};

    pub(crate) struct Span;

    const _: () = assert!(size_of::<(Span, EffectSite)>() == 0 && !std::mem::needs_drop::<Span>());

    #[inline(always)]
    pub(crate) fn frame(_: Duration) -> Span {
        Span
    }

    #[inline(always)]
    pub(crate) fn commit(_: usize) -> Span {
        Span
    }

    #[inline(always)]
    pub(crate) fn composable(_: &'static Info) -> Span {
        Span
    }

    #[inline(always)]
    pub(crate) fn task() -> Span {
        Span
    }

    pub(crate) struct EffectSite;

    impl EffectSite {
        #[inline(always)]
        pub(crate) fn new(_: Site) -> Self {
            Self
        }

        #[inline(always)]
        pub(crate) fn enter(&self, _: &'static str) -> Span {
            Span
        }
    }
}
