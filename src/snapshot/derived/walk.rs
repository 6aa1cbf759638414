//! Bringing a derived value up to date in the current view.
//!
//! Checking cached results walks an explicit stack, so it handles chains of any length. Only a
//! calculation that reads a value which has not been checked yet goes deeper on the real stack.

use std::cell::OnceCell;
use std::mem;
use std::sync::Arc;

use foldhash::HashSet;
use typed_arena::Arena;

use super::evaluation::{Evaluation, Inputs, Outcome, Stamps};
use super::session::{self, Found, Handed, Reading, Visit};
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

/// A node whose cached evaluation is being checked, input by input.
struct Step<'a> {
    node: &'a Arc<DerivedNode>,
    cached: &'a Arc<Evaluation>,
    /// A copy of the outcome's, which another thread may replace meanwhile.
    result: Version,
    /// How many inputs, at the end, have not been found unchanged.
    unchecked: usize,
}

/// A result that is right in the walk's view.
struct Settled<'a> {
    node: &'a Arc<DerivedNode>,
    evaluation: &'a Arc<Evaluation>,
    result: Version,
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
        let mut settled = match cached {
            Some(cached) => self.enter(node, cached),
            None => Some(self.calculate_first(node)),
        };
        loop {
            settled = match settled {
                None => self.check_top(),
                Some(below) if !self.steps.is_empty() => self.go_on_with(below),
                Some(last) => {
                    let read = DerivedRead {
                        evaluation: last.evaluation.clone(),
                        result: last.result.clone(),
                        epoch: self.epoch,
                    };
                    self.remember(&last);
                    self.inside = None;
                    return read;
                }
            };
        }
    }

    /// Starts a step, unless the result is known already.
    #[inline(always)]
    fn enter(
        &mut self,
        node: &'a Arc<DerivedNode>,
        cached: &'a Arc<Evaluation>,
    ) -> Option<Settled<'a>> {
        if self.steps.len() == self.steps.capacity() {
            self.make_room();
        }
        let outcome = cached.outcome.lock();
        let result = outcome.result.clone();
        if cached.is_valid(&outcome, self.epoch) {
            return Some(Settled {
                node,
                evaluation: cached,
                result,
            });
        }
        let is_recent = outcome.visit >= self.since;
        self.steps.push(Step {
            node,
            cached,
            result,
            unchecked: outcome.seen.len(),
        });
        outcome.seen.iter().for_each(|&stamp| self.seen.push(stamp));
        drop(outcome);
        if is_recent { self.recall() } else { None }
    }

    /// Settles the top step if this read has been there before.
    #[cold]
    fn recall(&mut self) -> Option<Settled<'a>> {
        let Step { node, cached, .. } = *self.top();
        let (result, made) = session::found(node, cached, self.epoch)?;
        self.pop();
        let evaluation = made.map_or(cached, |made| self.hold(made));
        Some(Settled {
            node,
            evaluation,
            result,
        })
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
        self.held
            .get_or_init(|| Arena::with_capacity(2))
            .alloc(evaluation)
    }

    /// Goes through the inputs in read order, and stops at the first that changed: those after it
    /// may no longer be read, and may not even be safe to calculate.
    #[inline(always)]
    fn check_top(&mut self) -> Option<Settled<'a>> {
        let step = self.steps.last_mut().expect("the walk is not over");
        let inputs = &step.cached.inputs[..];
        for input in &inputs[inputs.len() - step.unchecked..] {
            let seen = self.seen[self.seen.len() - step.unchecked];
            match input {
                Input::Cell(cell) if self.view.stamp(cell) == seen => step.unchecked -= 1,
                Input::Derived(link) if link.is_at_home() => return self.descend(link),
                _ => return Some(self.calculate_top_afresh()),
            }
        }
        Some(self.keep_top())
    }

    #[inline(always)]
    fn descend(&mut self, Link { node, evaluation }: &'a Link) -> Option<Settled<'a>> {
        let later = evaluation.is_superseded().then(|| node.cached()).flatten();
        self.enter(node, later.map_or(evaluation, |later| self.hold(later)))
    }

    /// Gives the top step the input that it waited for.
    #[inline(always)]
    fn go_on_with(&mut self, below: Settled<'a>) -> Option<Settled<'a>> {
        let (depth, unchecked) = (self.steps.len(), self.top().unchecked);
        let (evaluation, id) = (below.evaluation, StateId::of(below.evaluation));
        let is_same = below.result.stamp == self.seen[self.seen.len() - unchecked];
        if is_same || evaluation.may_be_revisited() || self.held.get().is_some() {
            self.remember(&below);
        }
        if !is_same {
            let (key, result) = ((below.node.serial, self.epoch), below.result);
            session::hand_over(Some(Handed { key, id, result }));
            self.handed = Some((below.node, evaluation));
            return Some(self.calculate_top());
        }
        let step = self.top();
        let position = step.cached.inputs.len() - unchecked;
        step.unchecked -= 1;
        if step.cached.inputs[position].id() != id {
            self.renewed.push(Renewed {
                depth,
                position,
                evaluation,
            });
        }
        None
    }

    #[inline(never)]
    fn remember(&self, settled: &Settled<'a>) {
        session::remember(Found {
            key: (settled.node.serial, self.epoch),
            result: settled.result.clone(),
            evaluation: settled.evaluation.serial,
            // Until the walk meets a new evaluation, each is found again through its node or link.
            kept: self.held.get().map(|_| settled.evaluation.clone()),
        });
    }

    /// Settles the top step, none of whose inputs changed.
    fn keep_top(&mut self) -> Settled<'a> {
        let depth = self.steps.len();
        if self.renewed.last().is_none_or(|last| last.depth != depth) {
            return self.replace_outcome();
        }
        let inputs: Inputs = self.checked_inputs(depth).collect();
        let seen = self.seen[self.seen.len() - inputs.len()..].into();
        let Step { node, result, .. } = self.pop();
        self.store(node, result, inputs, seen)
    }

    /// The inputs that a step has found unchanged, as they stand in this view.
    fn checked_inputs(&self, depth: usize) -> impl Iterator<Item = Input> {
        let step = &self.steps[depth - 1];
        let first = self
            .renewed
            .partition_point(|renewed| renewed.depth < depth);
        let mut renewed = self.renewed[first..].iter().peekable();
        let inputs = step.cached.inputs.iter().cloned();
        inputs
            .take(step.cached.inputs.len() - step.unchecked)
            .enumerate()
            .map(move |(position, mut input)| {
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
    fn calculate_top_afresh(&mut self) -> Settled<'a> {
        session::hand_over(None);
        self.calculate_top()
    }

    #[inline(always)]
    fn calculate_top(&mut self) -> Settled<'a> {
        let step = self.steps.last_mut().expect("the walk is not over");
        let observation = ModeGuard::calculation();
        let value = step.node.calculate();
        drop(observation);
        if !(step.node.rules.equivalent)(&step.result.value, &value) {
            let stamp = Stamp::private();
            step.result = Version { stamp, value };
        }
        let inputs = &step.cached.inputs[..];
        let first = self.seen.len() - inputs.len();
        if session::take_same_reads(inputs, &mut self.seen[first..]) {
            self.handed = None;
            return self.replace_outcome();
        }
        let Step { node, result, .. } = self.pop();
        self.store_reads(node, result)
    }

    fn calculate_first(&mut self, node: &'a Arc<DerivedNode>) -> Settled<'a> {
        let observation = ModeGuard::calculation();
        let value = node.calculate();
        drop(observation);
        let stamp = Stamp::private();
        self.store_reads(node, Version { stamp, value })
    }

    #[inline(always)]
    fn pop(&mut self) -> Step<'a> {
        let depth = self.steps.len();
        while self.renewed.pop_if(|last| last.depth == depth).is_some() {}
        let step = self.steps.pop().expect("the walk is not over");
        self.seen
            .truncate(self.seen.len() - step.cached.inputs.len());
        step
    }

    /// Settles the top step, whose evaluation still lists the right inputs.
    #[inline(always)]
    fn replace_outcome(&mut self) -> Settled<'a> {
        let step = self.steps.last().expect("the walk is not over");
        let mut result = step.result.clone();
        let mut outcome = step.cached.outcome.lock();
        mem::swap(&mut outcome.result, &mut result);
        (outcome.valid_in, outcome.visit) = (self.epoch, Visit::now());
        for (old, new) in outcome.seen.iter_mut().rev().zip(self.seen.iter().rev()) {
            *old = *new;
        }
        drop(outcome);
        drop(result);
        let Step {
            node,
            cached,
            result,
            ..
        } = self.pop();
        Settled {
            node,
            evaluation: cached,
            result,
        }
    }

    #[inline(never)]
    fn store_reads(&mut self, node: &'a Arc<DerivedNode>, result: Version) -> Settled<'a> {
        let (inputs, seen) = session::take_reads(self.take_handed());
        self.store(node, result, inputs, seen)
    }

    fn take_handed(&mut self) -> Option<Input> {
        let (node, evaluation) = self.handed.take()?;
        let (node, evaluation) = (node.clone(), evaluation.clone());
        Some(Input::Derived(Link { node, evaluation }))
    }

    /// Makes and caches a new evaluation.
    fn store(
        &self,
        node: &'a Arc<DerivedNode>,
        result: Version,
        inputs: Inputs,
        seen: Stamps,
    ) -> Settled<'a> {
        let outcome = Outcome {
            result: result.clone(),
            seen,
            valid_in: self.epoch,
            visit: Visit::now(),
        };
        let evaluation = self.hold(Evaluation::new(inputs, outcome));
        node.store(evaluation.clone());
        Settled {
            node,
            evaluation,
            result,
        }
    }

    /// Charges the reader with every state that led to a panic, so that it runs again when any of
    /// them changes.
    #[cold]
    fn abandon(&mut self) {
        let depths = 1..=self.steps.len();
        let mut inputs: Vec<_> = depths
            .flat_map(|depth| self.checked_inputs(depth))
            .collect();
        inputs.extend(session::take_reads(self.take_handed()).0);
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
