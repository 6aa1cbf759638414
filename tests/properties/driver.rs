//! Plays the host: follows a script, and checks every frame.

use std::mem::{self, ManuallyDrop};
use std::time::Duration;

use reprise::testing::check_invariants;
use reprise::{
    Composer, Composition, Error, ErrorKind, NextFrame, NodeId, PausedComposition, Recomposer,
};

use crate::identity::{Identities, Keeps};
use crate::interpreter::{PLANNED, call, run};
use crate::ledger::{Hazard, INJECTED, Ledger, Value, injected, ledger};
use crate::model::Model;
use crate::program::{Kind, Program};
use crate::script::{Action, edit};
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
        assert!(
            if is_poison { is_poisoned() } else { is_ours },
            "unexpected error: {error}"
        );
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
        let composition = self
            .recomposer
            .compose(Node::Root(self.root()), self.content());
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
                assert!(
                    is_poisoned() || self.top().is_empty(),
                    "disposal has left nodes"
                );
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

    fn check_records(&self) {
        assert_eq!(check_invariants(&self.recomposer), Ok(()));
        ledger(|ledger| assert_eq!(ledger.complaints, [""; 0]));
    }

    /// Runs a frame, and returns whether it came to its end.
    fn frame(&mut self, budget: Option<&mut dyn FnMut() -> bool>) -> bool {
        let (before, batches) = (
            self.stage.text(&self.top(), false),
            self.stage.tree.batches(),
        );
        if !self.recomposer.is_paused() {
            let is_exact =
                !self.program.may_lag() && !self.program.has(|kind| kind == Kind::Boundary);
            self.promised = (is_exact && self.handle.is_some()).then(|| self.model().text(false));
        }
        let Self {
            recomposer, stage, ..
        } = self;
        excuse(armed(|| match budget {
            Some(budget) => recomposer.frame_within(stage, Duration::ZERO, budget),
            None => recomposer.frame(stage, Duration::ZERO),
        }));
        self.tally.frames += 1;
        self.check_records();
        if self.recomposer.is_paused() {
            assert_eq!(
                self.stage.tree.batches(),
                batches,
                "a paused frame has shown something"
            );
            return false;
        }
        let after = self.stage.text(&self.top(), false);
        if let Some(promised) = self
            .promised
            .take()
            .filter(|_| after != before && !is_poisoned())
        {
            assert_eq!(
                after, promised,
                "a frame is neither the last one nor the new one"
            );
        }
        true
    }

    /// A frame and the layout after it.
    fn whole_frame(&mut self) {
        let (pause_at, mut asked) = (self.pause_at, self.tally.pause_points);
        let mut budget = || {
            asked += 1;
            pause_at == Some(asked - 1)
        };
        while !self.frame(pause_at.map(|_| &mut budget as _)) {
            self.meddled = true;
            let mut rng = fastrand::Rng::with_seed(pause_at.unwrap_or(0) as u64);
            (0..2).for_each(|_| world().apply(edit(&mut rng)));
        }
        self.tally.pause_points = asked;
        if self.program.has(|kind| matches!(kind, Kind::Subcompose(_))) {
            self.visit(Self::lay_out);
            self.check_records();
        }
    }

    /// Goes through the active nodes, parents first.
    fn visit(&mut self, mut visit: impl FnMut(&mut Self, NodeId)) {
        let mut pending = self.top();
        while let Some(node) = pending.pop().filter(|_| !is_poisoned()) {
            if self.stage.properties.contains_key(&node) {
                visit(self, node);
                pending.extend(
                    (!is_poisoned())
                        .then(|| self.stage.children(node))
                        .into_iter()
                        .flatten(),
                );
            }
        }
    }

    fn lay_out(&mut self, node: NodeId) {
        let Some((subcomposer, statement)) = self.stage.properties[&node].layout.clone() else {
            return;
        };
        let Kind::Subcompose(list) = statement.kind else {
            unreachable!()
        };
        let rows = world().distinct_rows(list);
        subcomposer.set_pool_size(2);
        excuse(armed(|| {
            subcomposer.layout(&mut self.stage, |layout| {
                for &(key, payload) in &rows {
                    excuse(layout.compose(key, item(&statement, payload)));
                }
                Ok(())
            })
        }));
    }

    fn prefetch(&mut self, key: u32, slices: usize) {
        self.visit(|this, node| {
            if let Some((subcomposer, statement)) = &this.stage.properties[&node].layout {
                (this.meddled, this.prefetched) = (true, true);
                let slice = || {
                    excuse(armed(|| {
                        subcomposer.prefetch(key, item(statement, 0), || true)
                    }))
                };
                _ = (0..slices).all(|_| slice() == Some(false));
            }
        });
    }

    fn resume(&mut self, count: usize) {
        let batches = self.stage.tree.batches();
        if let Some(Handle::Paused(paused)) = &mut self.handle {
            _ = (0..count).all(|_| {
                !paused.is_complete() && excuse(armed(|| paused.resume(|| true))).is_some()
            });
        }
        assert_eq!(
            self.stage.tree.batches(),
            batches,
            "resuming has shown something"
        );
    }

    fn apply_paused(&mut self) {
        self.resume(usize::MAX);
        if let Some(Handle::Paused(paused)) = &mut self.handle
            && paused.is_complete()
        {
            let mut apply = || excuse(armed(|| paused.apply(&mut self.stage)));
            if let Some(composition) = apply().or_else(apply) {
                self.handle = Some(Handle::Live(composition));
            }
        }
    }

    /// Returns how many frames it took.
    fn settle(&mut self) -> usize {
        let caught = self
            .stage
            .properties
            .values()
            .filter_map(|node| node.caught.as_ref());
        caught.for_each(|caught| caught.reset());
        self.apply_paused();
        for frames in 1..MAX_FRAMES {
            self.whole_frame();
            if is_poisoned() || self.recomposer.next_frame() == NextFrame::Never {
                return frames;
            }
        }
        assert!(self.model().fails, "the frames do not settle");
        MAX_FRAMES
    }

    fn settle_and_check(&mut self) {
        let had_recovered = self.recovered;
        let has = |kind| self.program.has(|other| other == kind);
        let (has_boundary, has_task, lags) =
            (has(Kind::Boundary), has(Kind::Task), self.program.may_lag());
        let (mut seen, frames) = (world().contents(), self.settle());
        assert!(
            frames <= 1 + usize::from(has_task)
                || lags
                || self.meddled
                || injected().is_some() && !had_recovered,
            "one change took {frames} frames"
        );
        // A boundary keeps an error whose cause has passed, and the host can reset it only once its
        // fallback is committed. So the last round has to start from a whole tree, and change nothing.
        let mut rounds = usize::from(has_boundary && (self.meddled || lags));
        for _ in 0..MAX_FRAMES {
            if is_poisoned() {
                return;
            }
            let retries = injected().is_some() && !mem::replace(&mut self.recovered, true);
            if retries {
                self.recomposer.retry();
            }
            if retries || matches!(self.handle, Some(Handle::Paused(_))) && !self.model().fails {
                rounds = 1 + usize::from(has_boundary);
            } else if has_boundary && seen != world().contents() {
                rounds = rounds.max(1);
            } else if rounds == 0 {
                let is_struck = self.recovered && !had_recovered;
                let took_detours =
                    (lags || has_boundary) && is_struck || lags && (frames > 1 || has_boundary);
                return self.check(self.meddled || took_detours, is_struck);
            }
            (rounds, seen) = (rounds - 1, world().contents());
            self.settle();
        }
        panic!("recovery does not end");
    }

    fn check(&mut self, disturbed: bool, is_struck: bool) {
        let model = self.model();
        self.meddled = model.fails;
        if model.fails {
            return;
        }
        assert_eq!(
            self.stage.text(&self.top(), true),
            model.text(true),
            "the tree (left) is wrong"
        );
        if let Some(Handle::Live(composition)) = &self.handle {
            assert!(
                composition.error().is_none(),
                "an error has outlived its cause"
            );
        }
        let keeps = match (disturbed, model.catches || is_struck) {
            (true, _) => Keeps::Nothing,
            (false, true) => Keeps::AllButMovables,
            (false, false) => Keeps::All,
        };
        self.identities
            .follow(&self.stage, self.top(), &model.nodes, keeps);

        let mut shown = 0;
        self.visit(|_, _| shown += 1);
        let active = self.stage.properties.values().filter(|node| !node.inactive);
        assert_eq!(
            active.count(),
            shown,
            "nodes outside the tree are not released"
        );
        self.check_holdings(&model);
    }

    fn check_holdings(&mut self, model: &Model) {
        let (mut held, expected) = (
            ledger(|ledger| ledger.holdings.clone()),
            model.counted_holdings(),
        );
        held.retain(|_, count| *count > 0);
        let count = |holding| held.get(holding).copied().unwrap_or(0);
        let missing: usize = expected
            .iter()
            .map(|(holding, wanted)| wanted.saturating_sub(count(holding)))
            .sum();
        // An effect whose setup panicked is not running.
        let excused = usize::from(injected() == Some(Hazard::Setup));
        let extra = held.values().sum::<usize>() + missing - model.holdings.len();
        assert!(
            missing <= excused && (extra == 0 || self.prefetched),
            "alive: {held:?}\nexpected: {expected:?}"
        );
    }

    fn drop_composition(&mut self) {
        let limit = self.tally.frames + MAX_FRAMES;
        (self.handle, self.promised) = (None, None);
        while !self.frame(None) || self.recomposer.next_frame() != NextFrame::Never {
            assert!(self.tally.frames < limit, "disposal does not settle");
        }
        assert!(
            is_poisoned() || self.stage.properties.is_empty(),
            "nodes are not released"
        );
    }
    fn finish(self) -> Tally {
        armed(|| drop(self.recomposer));
        ledger(|ledger| {
            assert!(
                ledger.holdings.values().all(|&count| count == 0),
                "cleanups are missing"
            )
        });
        self.tally
    }
}

fn item(
    statement: &std::rc::Rc<crate::program::Statement>,
    payload: u32,
) -> impl FnMut(&mut Composer<Stage>) + 'static {
    let statement = statement.clone();
    move |cx| call(cx, &statement, Value::new(payload))
}
