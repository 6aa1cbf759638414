//! Settling the top step: keeping its result or calculating it again, and caching what came of that.

use std::sync::Arc;

use super::{Step, Walk};
use crate::snapshot::derived::evaluation::{Inputs, Outcome, Stamps};
use crate::snapshot::derived::session::{self, Moment};
use crate::snapshot::derived::{DerivedNode, Evaluation, Input, Link};
use crate::snapshot::store::{Stamp, Version};

impl<'a> Walk<'a> {
    /// Settles the top step, none of whose inputs changed.
    #[inline(never)]
    pub(super) fn keep_top(&mut self) {
        let depth = self.steps.len();
        if self.renewed.last().is_none_or(|last| last.depth != depth) {
            return self.replace_outcome();
        }
        let inputs = self.checked_inputs(depth).collect();
        let seen = self.seen[self.steps[depth - 1].first_seen..].into();
        self.replace_evaluation((inputs, seen));
    }

    /// The inputs that a step has found unchanged, as they stand in this view.
    pub(super) fn checked_inputs(&self, depth: usize) -> impl Iterator<Item = Input> {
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
    pub(super) fn calculate_top_afresh(&mut self) {
        session::hand_over_nothing();
        self.calculate_top();
    }

    #[inline(always)]
    pub(super) fn calculate_top(&mut self) {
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

    pub(super) fn calculate_first(&mut self, node: &'a Arc<DerivedNode>) {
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
        (outcome.valid_in, outcome.written) = (self.epoch, Moment::now());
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
    pub(super) fn take_reads(&mut self) -> (Inputs, Stamps) {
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
        let outcome = Outcome { result, seen, valid_in: self.epoch, written: Moment::now() };
        let evaluation = self.hold(Evaluation::new(inputs, outcome));
        node.store(evaluation.clone());
        evaluation
    }
}
