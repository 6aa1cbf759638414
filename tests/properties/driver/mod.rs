//! Plays the host: follows a script, and checks every frame.

mod checks;
mod frames;

use std::mem::ManuallyDrop;

use reprise::{
    Composer, Composition, Error, ErrorKind, NextFrame, NodeId, PausedComposition, Recomposer,
};

use crate::identity::Identities;
use crate::interpreter::{PLANNED, run};
use crate::ledger::{Hazard, INJECTED, Ledger, injected, ledger};
use crate::model::Model;
use crate::program::Program;
use crate::script::Action;
use crate::stage::{Node, Stage};
use crate::world::{World, world};

/// More frames than this for one change mean that they will not settle.
const MAX_FRAMES: usize = 40;

/// What to inject into a run.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Faults {
    /// The hazard that panics.
    pub(crate) panic_at: Option<usize>,
    /// Gives every frame a budget. It runs out once, at this question, and state then changes.
    pub(crate) pause_at: Option<usize>,
}

/// How far a run went.
#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) frames: usize,
    pub(crate) hazards: usize,
    pub(crate) pause_points: usize,
}

enum Handle {
    Live(Composition<Stage>),
    Paused(PausedComposition<Stage>),
}

struct Driver<'a> {
    program: &'a Program,
    pause_at: Option<usize>,
    handle: Option<Handle>,
    recomposer: Recomposer<Stage>,
    stage: Stage,
    /// Counts the compositions, and names the root of the present one.
    mounting: u64,
    usage: u64,
    identities: Identities,
    /// What the unfinished frame must show, if that is known.
    promised: Option<String>,
    /// Whether anything but edits has happened since the last check.
    meddled: bool,
    /// Whether the injected panic has been recovered from.
    recovered: bool,
    /// Whether prefetched items may be holding values.
    prefetched: bool,
    tally: Tally,
}

/// Runs a script to its end, then disposes of everything. Panics on any breach.
pub(crate) fn drive(program: &Program, script: &[Action], faults: Faults) -> Tally {
    World::end();
    Ledger::begin(faults.panic_at);
    World::begin(program);
    // A runtime that has just been found broken is not asked to clean up.
    let mut driver = ManuallyDrop::new(Driver {
        program,
        pause_at: faults.pause_at,
        handle: None,
        recomposer: Recomposer::new(),
        stage: Stage::default(),
        mounting: 0,
        usage: 0,
        identities: Identities::default(),
        promised: None,
        meddled: false,
        recovered: false,
        prefetched: false,
        tally: Tally::default(),
    });
    driver.mount();
    for &action in script {
        if !is_poisoned() {
            driver.act(action);
        }
    }
    // Otherwise the recomposer goes first, and leaves the nodes.
    if script.len().is_multiple_of(2) {
        driver.drop_composition();
    }
    let mut tally = ManuallyDrop::into_inner(driver).finish();
    World::end();
    ledger(|ledger| {
        assert_eq!(ledger.complaints, [""; 0]);
        assert_eq!(ledger.values.len(), 0, "values have leaked");
        tally.hazards = ledger.hazards;
    });
    tally
}

/// After a panic in the applier nothing is promised of the tree, only that the rest is cleaned up.
pub(crate) fn is_poisoned() -> bool {
    injected() == Some(Hazard::Applier)
}

fn armed<R>(call: impl FnOnce() -> R) -> R {
    ledger(|ledger| ledger.armed = true);
    let result = call();
    ledger(|ledger| ledger.armed = false);
    result
}

/// Lets through only the errors that the program or the fault asked for.
fn excuse<T>(result: Result<T, Error>) -> Option<T> {
    let error = match result {
        Ok(value) => return Some(value),
        Err(error) => error,
    };
    for error in [&error].into_iter().chain(error.others()) {
        let is_ours = [PLANNED, INJECTED, "has exchanged movable content"]
            .iter()
            .any(|text| error.message().contains(text));
        let is_poison = error.kind() == ErrorKind::Poisoned;
        assert!(if is_poison { is_poisoned() } else { is_ours }, "unexpected error: {error}");
    }
    None
}

impl Driver<'_> {
    fn content(&self) -> impl FnMut(&mut Composer<Stage>) + 'static {
        let block = self.program.0[0].clone();
        move |cx| run(cx, &block, 0)
    }

    fn root(&self) -> u64 {
        u64::MAX - self.mounting
    }

    fn top(&self) -> Vec<NodeId> {
        self.stage.top(self.root())
    }

    fn model(&self) -> Model {
        Model::of(self.program, &world(), self.mounting, self.usage)
    }

    fn mount(&mut self) {
        self.mounting += 1;
        let composition = self.recomposer.compose(Node::Root(self.root()), self.content());
        self.handle = Some(Handle::Live(composition));
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Edit(edit) => return world().apply(edit),
            Action::Settle => return self.settle_and_check(),
            Action::Slices(_) => {}
            _ => self.promised = None,
        }
        match (action, self.handle.take()) {
            (Action::DisposeComposition, Some(Handle::Live(composition))) => {
                excuse(armed(|| composition.dispose(&mut self.stage)));
                assert!(is_poisoned() || self.top().is_empty(), "disposal has left nodes");
                self.mount();
            }
            (Action::DropComposition, _) => self.mount(),
            (Action::Pause, Some(Handle::Live(composition))) if !self.recomposer.is_paused() => {
                self.handle = Some(Handle::Paused(composition.pause()));
                self.meddled = true;
            }
            (_, handle) => self.handle = handle,
        }
        match (action, &self.handle) {
            (Action::Slices(count), _) => {
                self.meddled = true;
                _ = (0..count).any(|_| self.frame(Some(&mut || true)));
            }
            (Action::SetContent, Some(Handle::Live(composition))) => {
                excuse(composition.set_content(self.content()));
            }
            (Action::SetContentWithReuse, Some(Handle::Live(composition))) => {
                excuse(composition.set_content_with_reuse(self.content()));
                self.usage += 1;
            }
            (Action::Resume(count), _) => self.resume(count),
            (Action::Prefetch { key, slices }, _) => self.prefetch(key, slices),
            _ => {}
        }
        self.check_records();
    }

    fn drop_composition(&mut self) {
        let limit = self.tally.frames + MAX_FRAMES;
        (self.handle, self.promised) = (None, None);
        while !self.frame(None) || self.recomposer.next_frame() != NextFrame::Never {
            assert!(self.tally.frames < limit, "disposal does not settle");
        }
        assert!(is_poisoned() || self.stage.properties.is_empty(), "nodes are not released");
    }

    fn finish(self) -> Tally {
        armed(|| drop(self.recomposer));
        ledger(|ledger| {
            assert!(ledger.holdings.values().all(|&count| count == 0), "cleanups are missing")
        });
        self.tally
    }
}
