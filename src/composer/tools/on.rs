//! The hooks of the inspector. Each is one test while none is attached.

use std::any::Any;
use std::iter;
use std::rc::{Rc, Weak};

use super::Why;
use crate::composer::composition::Composition;
use crate::composer::context::Composer;
use crate::composer::core::Core;
use crate::composer::info::{Info, Site};
use crate::composer::records::{Arguments, Cause, Recorder, Write};
use crate::composer::scope::{Flags, ScopeId};
use crate::snapshot::{self, Stale};

pub(super) type Link = Weak<Recorder>;
/// A bit for each argument of the latest call that differed.
pub(in crate::composer) type ChangedArguments = u128;

pub(super) struct Timer(Option<Rc<Recorder>>);

impl Drop for Timer {
    #[inline]
    fn drop(&mut self) {
        if let Some(recorder) = self.0.take() {
            out_of_line(move || recorder.end_run());
        }
    }
}

#[cold]
#[inline(never)]
fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
    work()
}

impl Core {
    #[inline(always)]
    fn record(&self, work: impl FnOnce(&Recorder)) {
        if let Some(recorder) = self.tools.inspector.upgrade() {
            out_of_line(move || work(&recorder));
        }
    }

    #[inline(always)]
    pub(super) fn time_run(&self, id: ScopeId, flags: Flags) -> Timer {
        match self.tools.inspector.upgrade() {
            Some(recorder) => self.begin_timed_run(recorder, id, flags),
            None => Timer(None),
        }
    }

    #[cold]
    #[inline(never)]
    fn begin_timed_run(&self, recorder: Rc<Recorder>, id: ScopeId, flags: Flags) -> Timer {
        let (scope, info) = (self.table.anchor_of(id), self.table[id].info);
        if flags.contains(Flags::DORMANT) {
            recorder.journal().add_cause(scope, Cause::Reused);
        }
        let parent = |&unit: &_| Some(self.owner_of(self.anchor_above(unit)?).0);
        let compositions = iter::successors(Some(self.pass.unit), parent)
            .map(|unit| Rc::as_ptr(&self.units[unit.index()].ticket).addr());
        recorder.begin_run(scope, info, compositions);
        Timer(Some(recorder))
    }

    #[inline(always)]
    pub(super) fn time_inline_call(&self, site: Site, info: &'static Info) -> Timer {
        match self.tools.inspector.upgrade() {
            Some(recorder) => self.begin_timed_inline_call(recorder, site, info),
            None => Timer(None),
        }
    }

    #[cold]
    #[inline(never)]
    fn begin_timed_inline_call(
        &self,
        recorder: Rc<Recorder>,
        site: Site,
        info: &'static Info,
    ) -> Timer {
        let scope = self.table.anchor_of(self.scope());
        recorder.begin_inline_call(scope, self.cursor.index, site, info);
        Timer(Some(recorder))
    }

    /// The running scope has called this one, and brought its arguments up to date.
    #[inline(always)]
    pub(in crate::composer) fn note_call(&mut self, id: ScopeId) {
        if let Some(recorder) = self.tools.inspector.upgrade() {
            self.record_call(recorder, id);
        }
    }

    #[cold]
    #[inline(never)]
    fn record_call(&mut self, recorder: Rc<Recorder>, id: ScopeId) {
        self.introduce(&recorder, id);
        let scope = &self.table[id];
        if !scope.is(Flags::DORMANT) {
            let runs = match scope.is(Flags::MUST_RUN) {
                false if scope.is(Flags::DOUBTFUL) => None,
                runs => Some(runs),
            };
            let anchor = self.table.anchor_of(id);
            (recorder.journal()).add_call(anchor, scope.info, self.params.changed, runs);
        }
    }

    #[inline(always)]
    pub(in crate::composer) fn note_stale(&self, id: ScopeId, stale: Stale) {
        self.record(move |recorder| {
            if let Stale::Changed(cause) = stale {
                (recorder.journal()).add_cause(self.table.anchor_of(id), Cause::of_write(cause));
            }
        });
    }

    /// The derived states that a scope read were calculated again, and this one differs, if any.
    #[inline(always)]
    pub(in crate::composer) fn note_revalidated(
        &self,
        id: ScopeId,
        cause: Option<snapshot::Cause>,
    ) {
        self.record(move |recorder| {
            let cause = cause.map(|cause| Cause::Derived(Write::of(cause)));
            (recorder.journal()).settle_doubt(self.table.anchor_of(id), self.table[id].info, cause);
        });
    }

    #[inline(always)]
    pub(in crate::composer) fn note_forced(&self, id: ScopeId, why: Why) {
        self.record(move |recorder| {
            let cause = match why {
                Why::Content => Cause::Content,
                Why::Retry => Cause::Retry,
                Why::Interrupted => Cause::Interrupted,
                Why::Moved => Cause::Moved,
                Why::Memo => Cause::Memo,
                Why::Boundary => Cause::Boundary,
                Why::Locals => Cause::Locals,
            };
            recorder.journal().add_cause(self.table.anchor_of(id), cause);
        });
    }

    #[inline(always)]
    pub(in crate::composer) fn note_freed(&self, id: ScopeId) {
        self.record(move |recorder| recorder.journal().forget(self.table.anchor_of(id)));
    }
}

impl<A> Composer<A> {
    /// Shows an inspector the arguments of the inline call that has just begun.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __describe(&self, describe: impl FnOnce(&mut Arguments)) {
        (self.core).record(|recorder| recorder.describe_inline_call(describe));
    }
}

impl<A> Composition<A> {
    /// Its address tells this composition from others for as long as it is held.
    pub(crate) fn identity(&self) -> Weak<dyn Any> {
        Rc::downgrade(&self.ticket) as Weak<dyn Any>
    }
}
