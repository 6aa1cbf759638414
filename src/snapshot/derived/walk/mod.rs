//! Bringing a derived value up to date in the current view.
//!
//! Checking cached results walks an explicit stack, so it handles chains of any length. Only a
//! calculation that reads a value which has not been checked yet goes deeper on the real stack.

mod check;
mod outcome;

use std::cell::OnceCell;
use std::sync::Arc;

use typed_arena::Arena;

use super::evaluation::Evaluation;
use super::session::{self, Found, Moment, Reading};
use super::{DerivedNode, DerivedRead, Input};
use crate::snapshot::store::{Stamp, Version};
use crate::snapshot::track::{self, ModeGuard};
use crate::snapshot::view::{Access, Current, WriteBan};

/// Most walks have a few steps, and the rest have many.
const SHORT_WALK: usize = 8;
const LONG_WALK: usize = 128;

pub(super) fn refresh(
    node: &Arc<DerivedNode>,
    cached: Option<&Arc<Evaluation>>,
    access: Access,
) -> DerivedRead {
    let mut view = Current::get();
    let _still = view.hold_still().inspect(|_| view = Current::get());
    let (epoch, held) = (view.epoch(), OnceCell::new());
    let reading = Reading::start(node, epoch);
    let mut walk = Walk {
        view,
        epoch,
        access,
        held: &held,
        steps: Vec::with_capacity(SHORT_WALK),
        seen: Vec::with_capacity(SHORT_WALK),
        renewed: Vec::new(),
        handed: None,
        since: reading.since,
        inside: Some((reading, ModeGuard::untracked())),
        _ban: WriteBan::new("a derived value's calculation"),
    };
    walk.run(node, cached)
}

/// A node whose evaluation is being checked, input by input. The step is *settled* once its
/// evaluation and result are right in the walk's view.
struct Step<'a> {
    node: &'a Arc<DerivedNode>,
    evaluation: &'a Arc<Evaluation>,
    /// A copy of the outcome's, which another thread may replace meanwhile.
    result: Version,
    /// The inputs that have not been found unchanged.
    unchecked: &'a [Input],
    /// Where its stamps start in the walk's `seen`.
    first_seen: usize,
}

impl<'a> Step<'a> {
    fn checked(&self) -> &'a [Input] {
        let inputs = &self.evaluation.inputs;
        &inputs[..inputs.len() - self.unchecked.len()]
    }

    /// What the outcome saw of the next input, given the stamps up to this step's last.
    #[inline]
    fn next_seen(&self, seen: &[Stamp]) -> Stamp {
        seen[seen.len() - self.unchecked.len()]
    }
}

/// An unchanged input that now has another evaluation.
struct Renewed<'a> {
    /// The number of steps up to the one that it belongs to.
    depth: usize,
    position: usize,
    evaluation: &'a Arc<Evaluation>,
}

struct Walk<'a> {
    view: Current,
    epoch: Stamp,
    since: Moment,
    access: Access,
    /// Owns the evaluations that cannot be borrowed from the one above them.
    held: &'a OnceCell<Arena<Arc<Evaluation>>>,
    steps: Vec<Step<'a>>,
    /// Copies of the steps' `Outcome::seen`, one after the other.
    seen: Vec<Stamp>,
    renewed: Vec<Renewed<'a>>,
    /// The changed input that the running calculation is given without a look-up.
    handed: Option<(&'a Arc<DerivedNode>, &'a Arc<Evaluation>)>,
    /// The guard keeps what a policy's comparison reads from the caller. `None` once done.
    inside: Option<(Reading, ModeGuard)>,
    _ban: WriteBan,
}

impl<'a> Walk<'a> {
    fn run(
        &mut self,
        node: &'a Arc<DerivedNode>,
        cached: Option<&'a Arc<Evaluation>>,
    ) -> DerivedRead {
        match cached {
            Some(cached) => self.settle(node, cached),
            None => self.calculate_first(node),
        }
        self.remember_top();
        self.inside = None;
        let step = self.steps.pop().expect("the first step is left");
        DerivedRead { evaluation: step.evaluation.clone(), result: step.result, epoch: self.epoch }
    }

    #[inline]
    fn top(&mut self) -> &mut Step<'a> {
        self.steps.last_mut().expect("the walk is not over")
    }

    fn hold(&self, evaluation: Arc<Evaluation>) -> &'a Arc<Evaluation> {
        self.held.get_or_init(|| Arena::with_capacity(2)).alloc(evaluation)
    }

    #[inline(never)]
    fn remember_top(&self) {
        let step = self.steps.last().expect("the walk is not over");
        session::remember(Found {
            key: (step.node.serial, self.epoch),
            result: step.result.clone(),
            evaluation: step.evaluation.serial,
            // Until the walk meets a new evaluation, each is found again through its node or link.
            kept: self.held.get().map(|_| step.evaluation.clone()),
        });
    }

    /// Charges the reader with every state that led to a panic, so that it runs again when any of
    /// them changes.
    #[cold]
    fn abandon(&mut self) {
        let depths = 1..=self.steps.len();
        let mut inputs: Vec<_> = depths.flat_map(|depth| self.checked_inputs(depth)).collect();
        inputs.extend(self.take_reads().0);
        self.inside = None;
        if self.access == Access::Tracked {
            Input::visit_all(&inputs, |input| {
                if let Input::Cell(cell) = input {
                    track::cell_read(cell, self.view.stamp(cell));
                }
            });
        }
    }
}

impl Drop for Walk<'_> {
    fn drop(&mut self) {
        if self.inside.is_some() {
            self.abandon();
        }
    }
}
