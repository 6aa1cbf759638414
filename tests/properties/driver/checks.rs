//! What must hold once the frames have settled, and the host has recovered from any fault.

use std::mem;

use reprise::testing::check_invariants;

use super::{Driver, Handle, MAX_FRAMES, is_poisoned};
use crate::identity::Keeps;
use crate::ledger::{Hazard, injected, ledger};
use crate::model::Model;
use crate::program::Kind;
use crate::world::world;

impl Driver<'_> {
    pub(super) fn check_records(&self) {
        assert_eq!(check_invariants(&self.recomposer), Ok(()));
        ledger(|ledger| assert_eq!(ledger.complaints, [""; 0]));
    }

    pub(super) fn settle_and_check(&mut self) {
        let had_recovered = self.recovered;
        let has = |kind| self.program.has(|other| other == kind);
        // A failed memo with a new result gives its caller one more frame to remove it.
        let fails_in_memo = has(Kind::Memo) && self.model().fails;
        let (has_boundary, has_task, lags) =
            (has(Kind::Boundary), has(Kind::Task), self.program.may_lag());
        let (mut seen, frames) = (world().contents(), self.settle());
        assert!(
            frames <= 1 + usize::from(has_task)
                || lags
                || fails_in_memo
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
            assert!(composition.error().is_none(), "an error has outlived its cause");
        }
        let keeps = match (disturbed, model.catches || is_struck) {
            (true, _) => Keeps::Nothing,
            (false, true) => Keeps::AllButMovables,
            (false, false) => Keeps::All,
        };
        self.identities.follow(&self.stage, self.top(), &model.nodes, keeps);

        let mut shown = 0;
        self.visit(|_, _| shown += 1);
        let active = self.stage.properties.values().filter(|node| !node.inactive);
        assert_eq!(active.count(), shown, "nodes outside the tree are not released");
        self.check_holdings(&model);
    }

    fn check_holdings(&mut self, model: &Model) {
        let (mut held, expected) =
            (ledger(|ledger| ledger.holdings.clone()), model.counted_holdings());
        held.retain(|_, count| *count > 0);
        let count = |holding| held.get(holding).copied().unwrap_or(0);
        let missing: usize =
            expected.iter().map(|(holding, wanted)| wanted.saturating_sub(count(holding))).sum();
        // An effect whose setup panicked is not running.
        let excused = usize::from(injected() == Some(Hazard::Setup));
        let extra = held.values().sum::<usize>() + missing - model.holdings.len();
        assert!(
            missing <= excused && (extra == 0 || self.prefetched),
            "alive: {held:?}\nexpected: {expected:?}"
        );
    }
}
