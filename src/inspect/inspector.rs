use std::cell::RefCell;
use std::fmt;
use std::rc::{Rc, Weak};
use std::time::Duration;

use crate::composer::records::{Outline, Recorder, Run, StabilityReport};
use crate::composer::{Composition, Error, Runtime};
use crate::recomposer::Recomposer;

/// Watches every composition of a recomposer until it is dropped. See the [module](super).
#[must_use = "an inspector stops when it is dropped"]
pub struct Inspector {
    recorder: Rc<Recorder>,
    runtime: Weak<Runtime>,
}

impl Inspector {
    /// Starts to watch a recomposer, which may have been running for any time. Nothing runs again
    /// because of it.
    ///
    /// # Errors
    /// If the recomposer has an inspector already, or is in the middle of a pass or a commit.
    #[cfg(not(target_family = "wasm"))]
    pub fn attach<A>(recomposer: &Recomposer<A>) -> Result<Self, Error> {
        let start = std::time::Instant::now();
        Self::attach_with_clock(recomposer, move || start.elapsed())
    }

    /// Like `attach`, with times taken from `clock`: for WebAssembly, and for tests.
    ///
    /// # Errors
    /// If the recomposer has an inspector already, or is in the middle of a pass or a commit.
    pub fn attach_with_clock<A>(
        recomposer: &Recomposer<A>,
        clock: impl Fn() -> Duration + 'static,
    ) -> Result<Self, Error> {
        let recorder = Rc::new(Recorder::new(Box::new(clock)));
        recomposer.runtime.attach(&recorder)?;
        let runtime = Rc::downgrade(&recomposer.runtime);
        Ok(Self { recorder, runtime })
    }

    /// The compositions as they are now, including work that is composed but not yet committed.
    /// It is empty once the recomposer is gone.
    ///
    /// # Errors
    /// In the middle of a pass or a commit, and so in a composable or an observer.
    pub fn outline(&self) -> Result<Outline, Error> {
        let nodes = match self.runtime.upgrade() {
            Some(runtime) => runtime.survey(&self.recorder)?,
            None => Vec::new(),
        };
        Ok(Outline { nodes })
    }

    /// How each composable seen so far can skip, and how often it has.
    pub fn stability(&self) -> StabilityReport {
        let composables = self.recorder.journal().composables();
        StabilityReport { composables }
    }

    /// The last 1,024 runs of restart scopes, oldest first.
    pub fn recent_runs(&self) -> Vec<Run> {
        self.recorder.journal().recent.iter().cloned().collect()
    }

    /// How many runs of restart scopes there have been. A view of the inspector is out of date when
    /// this has grown.
    pub fn run_count(&self) -> u64 {
        self.recorder.journal().run_count
    }

    /// Calls `observer` just before each run of a restart scope, in place of any earlier observer.
    /// Its reads are not tracked, and a panic in it counts as one of that scope.
    pub fn observe(&self, observer: impl FnMut(&Run) + 'static) {
        self.recorder.observer.replace(Some(Rc::new(RefCell::new(observer))));
    }

    /// Like [`observe`](Self::observe), for one composition with its children and subcomposed
    /// items. Each run goes to the nearest observer only.
    pub fn observe_composition<A>(
        &self,
        composition: &Composition<A>,
        observer: impl FnMut(&Run) + 'static,
    ) {
        (self.recorder).set_own_observer(composition.identity(), Rc::new(RefCell::new(observer)));
    }
}

impl fmt::Debug for Inspector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspector").finish_non_exhaustive()
    }
}
