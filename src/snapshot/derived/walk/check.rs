//! Going down through a cached result's inputs, and back up, to find whether any has changed.

use std::sync::Arc;

use foldhash::HashSet;

use super::{LONG_WALK, Renewed, Step, Walk};
use crate::snapshot::derived::{DerivedNode, Evaluation, Input, Link, session};
use crate::snapshot::info::StateId;

impl<'a> Walk<'a> {
    /// Each call in this loop returns whether the top step is settled now.
    #[inline(never)]
    pub(super) fn settle(&mut self, node: &'a Arc<DerivedNode>, cached: &'a Arc<Evaluation>) {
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
        let is_recent = outcome.written >= self.since;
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
}
