//! Bringing a derived value up to date in the current view.
//!
//! Checking cached results walks an explicit stack, so it handles chains of any length. Only a
//! calculation that reads a value which has not been checked yet goes deeper on the real stack.

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashSet;
use typed_arena::Arena;

use super::evaluation::{Evaluation, Inputs, Outcome, Stamps};
use super::session::{self, Found, Reading, Visit};
use super::{DerivedNode, DerivedRead, Input, Link};
use crate::snapshot::info::StateId;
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
    since: Visit,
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

    /// The steps of this loop each say whether the top step is settled now.
    #[inline(never)]
    fn settle(&mut self, node: &'a Arc<DerivedNode>, cached: &'a Arc<Evaluation>) {
        let mut is_settled = self.enter(node, cached);
        loop {
            while !is_settled {
                is_settled = self.check_top();
            }
            if self.steps.len() == 1 {
                return;
            }
            is_settled = self.leave();
        }
    }

    #[inline(always)]
    fn enter(&mut self, node: &'a Arc<DerivedNode>, evaluation: &'a Arc<Evaluation>) -> bool {
        if self.steps.len() == self.steps.capacity() {
            self.make_room();
        }
        let outcome = evaluation.outcome.lock();
        self.steps.push(Step {
            node,
            evaluation,
            result: outcome.result.clone(),
            unchecked: &evaluation.inputs,
            first_seen: self.seen.len(),
        });
        if evaluation.is_valid(&outcome, self.epoch) {
            return true;
        }
        outcome.seen.iter().for_each(|&stamp| self.seen.push(stamp));
        let is_recent = outcome.visit >= self.since;
        drop(outcome);
        is_recent && self.recall()
    }

    /// Settles the top step if this read has been there before.
    #[cold]
    fn recall(&mut self) -> bool {
        let Step { node, evaluation, .. } = *self.top();
        let Some((result, other)) = session::found(node, evaluation, self.epoch) else {
            return false;
        };
        let evaluation = other.map_or(evaluation, |other| self.hold(other));
        let step = self.top();
        (step.evaluation, step.unchecked, step.result) = (evaluation, &[], result);
        true
    }

    #[inline(never)]
    fn make_room(&mut self) {
        // Caches left by different snapshots can form a cycle with no calculation in it.
        if self.steps.len() >= 1024 {
            let mut on_path = HashSet::default();
            let mut nodes = self.steps.iter().map(|step| step.node);
            if let Some(again) = nodes.find(|node| !on_path.insert(node.serial)) {
                session::cycle(again);
            }
        }
        self.steps.reserve(LONG_WALK);
        self.seen.reserve(LONG_WALK);
    }

    #[inline]
    fn top(&mut self) -> &mut Step<'a> {
        self.steps.last_mut().expect("the walk is not over")
    }

    fn hold(&self, evaluation: Arc<Evaluation>) -> &'a Arc<Evaluation> {
        self.held.get_or_init(|| Arena::with_capacity(2)).alloc(evaluation)
    }

    /// Goes through the inputs in read order, and stops at the first that changed: those after it
    /// may no longer be read, and may not even be safe to calculate.
    #[inline(always)]
    fn check_top(&mut self) -> bool {
        let step = self.steps.last_mut().expect("the walk is not over");
        while let [input, rest @ ..] = step.unchecked {
            match input {
                Input::Derived(link) if link.is_at_home() => return self.descend(link),
                Input::Cell(cell) if self.view.stamp(cell) == step.next_seen(&self.seen) => {
                    step.unchecked = rest;
                }
                _ => {
                    self.calculate_top_afresh();
                    return true;
                }
            }
        }
        self.keep_top();
        true
    }

    #[inline(always)]
    fn descend(&mut self, Link { node, evaluation }: &'a Link) -> bool {
        let later = evaluation.is_superseded().then(|| node.cached()).flatten();
        self.enter(node, later.map_or(evaluation, |later| self.hold(later)))
    }

    /// Gives the top step, which is settled, to the one that waited for it.
    #[inline(always)]
    fn leave(&mut self) -> bool {
        let depth = self.steps.len() - 1;
        let [.., above, below] = &self.steps[..] else { unreachable!("a step waits for it") };
        self.seen.truncate(below.first_seen);
        while self.renewed.pop_if(|last| last.depth > depth).is_some() {}
        let (node, evaluation) = (below.node, below.evaluation);
        let is_same = below.result.stamp == above.next_seen(&self.seen);
        if is_same || evaluation.may_be_revisited() || self.held.get().is_some() {
            self.remember_top();
        }
        if !is_same {
            session::hand_over((node.serial, self.epoch), StateId::of(evaluation), &below.result);
            self.handed = Some((node, evaluation));
            self.steps.truncate(depth);
            self.calculate_top();
            return true;
        }
        self.steps.truncate(depth);
        let step = self.top();
        let (input, rest) = step.unchecked.split_first().expect("it waited for one");
        step.unchecked = rest;
        if input.id() != StateId::of(evaluation) {
            let position = step.checked().len() - 1;
            self.renewed.push(Renewed { depth, position, evaluation });
        }
        false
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

    /// Settles the top step, none of whose inputs changed.
    #[inline(never)]
    fn keep_top(&mut self) {
        let depth = self.steps.len();
        if self.renewed.last().is_none_or(|last| last.depth != depth) {
            return self.replace_outcome();
        }
        let inputs = self.checked_inputs(depth).collect();
        let seen = self.seen[self.steps[depth - 1].first_seen..].into();
        self.replace_evaluation((inputs, seen));
    }

    /// The inputs that a step has found unchanged, as they stand in this view.
    fn checked_inputs(&self, depth: usize) -> impl Iterator<Item = Input> {
        let first = self.renewed.partition_point(|renewed| renewed.depth < depth);
        let mut renewed = self.renewed[first..].iter().peekable();
        let inputs = self.steps[depth - 1].checked().iter().cloned();
        inputs.enumerate().map(move |(position, mut input)| {
            if let Some(renewed) =
                renewed.next_if(|next| (next.depth, next.position) == (depth, position))
                && let Input::Derived(link) = &mut input
            {
                link.evaluation = renewed.evaluation.clone();
            }
            input
        })
    }

    #[inline(never)]
    fn calculate_top_afresh(&mut self) {
        session::hand_over_nothing();
        self.calculate_top();
    }

    #[inline(always)]
    fn calculate_top(&mut self) {
        let step = self.steps.last_mut().expect("the walk is not over");
        let value = step.node.calculate();
        if !(step.node.rules.equivalent)(&step.result.value, &value) {
            step.result.assign(Stamp::private(), &value);
        }
        if session::take_same_reads(&step.evaluation.inputs, &mut self.seen[step.first_seen..]) {
            self.handed = None;
            self.replace_outcome();
        } else {
            let reads = self.take_reads();
            self.replace_evaluation(reads);
        }
    }

    fn calculate_first(&mut self, node: &'a Arc<DerivedNode>) {
        let result = Version { value: node.calculate(), stamp: Stamp::private() };
        let reads = self.take_reads();
        self.steps.push(Step {
            node,
            evaluation: self.store(node, result.clone(), reads),
            result,
            unchecked: &[],
            first_seen: 0,
        });
    }

    /// Settles the top step, whose evaluation still lists the right inputs.
    #[inline(always)]
    fn replace_outcome(&mut self) {
        let step = self.steps.last().expect("the walk is not over");
        // Declared before the lock, so that it is dropped after it.
        let _replaced;
        let mut outcome = step.evaluation.outcome.lock();
        _replaced = outcome.result.assign(step.result.stamp, &step.result.value);
        (outcome.valid_in, outcome.visit) = (self.epoch, Visit::now());
        match (&mut outcome.seen[..], &self.seen[step.first_seen..]) {
            // Of a known length, the copy needs no call.
            ([old], [new]) => *old = *new,
            (old, new) => old.copy_from_slice(new),
        }
    }

    /// Settles the top step with other inputs.
    #[inline(never)]
    fn replace_evaluation(&mut self, reads: (Inputs, Stamps)) {
        let step = self.steps.last().expect("the walk is not over");
        let evaluation = self.store(step.node, step.result.clone(), reads);
        let step = self.top();
        (step.evaluation, step.unchecked) = (evaluation, &[]);
    }

    #[inline(never)]
    fn take_reads(&mut self) -> (Inputs, Stamps) {
        session::take_reads(self.handed.take().map(|(node, evaluation)| {
            let (node, evaluation) = (node.clone(), evaluation.clone());
            Input::Derived(Link { node, evaluation })
        }))
    }

    /// Makes and caches a new evaluation.
    fn store(
        &self,
        node: &DerivedNode,
        result: Version,
        (inputs, seen): (Inputs, Stamps),
    ) -> &'a Arc<Evaluation> {
        let outcome = Outcome { result, seen, valid_in: self.epoch, visit: Visit::now() };
        let evaluation = self.hold(Evaluation::new(inputs, outcome));
        node.store(evaluation.clone());
        evaluation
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
