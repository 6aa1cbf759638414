//! Finding a derived value's result in the current view.
//!
//! Checking cached results walks an explicit stack, so it handles chains of any length. Only a
//! calculation that reads a value which has not been checked yet goes deeper on the real stack.

use std::cell::OnceCell;

use std::sync::Arc;

use foldhash::HashSet;
use smallvec::SmallVec;
use typed_arena::Arena;

use super::evaluation::{DerivedNode, Evaluation};
use super::session::{self, Reading};
use super::{Dependency, DerivedRead};
use crate::snapshot::store::{Stamp, Version};
use crate::snapshot::view::{Access, Current, WriteBan, epoch};
use crate::snapshot::{Observation, track};

#[inline]
pub(super) fn resolve(node: &Arc<DerivedNode>, access: Access) -> Arc<Evaluation> {
    let is_dependency = access == Access::Tracked && track::is_calculating();
    let epoch = epoch();
    if is_dependency && let Some(evaluation) = session::just_found(node, epoch) {
        return evaluation;
    }
    let evaluation = match node.cached() {
        Some(cached) if cached.is_known_valid_in(epoch) => cached,
        cached => refresh(node, cached, access),
    };
    // The outermost result replays its dependencies itself.
    if !is_dependency {
        evaluation.replay_reads(node, access);
    }
    evaluation
}

fn refresh(
    node: &Arc<DerivedNode>,
    cached: Option<Arc<Evaluation>>,
    access: Access,
) -> Arc<Evaluation> {
    let _still = Current::get().hold_still();
    let view = Current::get();
    let epoch = view.epoch();
    if let Some(evaluation) = session::found(node, epoch) {
        return evaluation;
    }
    let reading = Reading::start(node, epoch);
    let held = OnceCell::new();
    let mut walk = Walk {
        time: view.time(),
        epoch,
        view,
        access,
        held: &held,
        steps: SmallVec::new(),

        inside: Some((reading, Observation::untracked())),
        _ban: WriteBan::new("a derived value's calculation"),
    };
    walk.run(Step::new(node, cached.as_ref()))
}

/// A node whose cached evaluation is being checked, dependency by dependency.
#[derive(Clone, Copy)]
struct Step<'a> {
    node: &'a Arc<DerivedNode>,
    cached: Option<&'a Arc<Evaluation>>,
    /// How many dependencies were found unchanged.
    checked: usize,
    /// Some of those have a newer evaluation with the same result.
    renewed: bool,
}

impl<'a> Step<'a> {
    fn new(node: &'a Arc<DerivedNode>, cached: Option<&'a Arc<Evaluation>>) -> Self {
        Self {
            node,
            cached,
            checked: 0,
            renewed: false,
        }
    }

    fn next_dependency(&self) -> Option<&'a Dependency> {
        self.cached?.dependencies.get(self.checked)
    }

    /// Moves past a derived dependency that is `now`, unless its result changed.
    fn pass(&mut self, before: &DerivedRead, now: &Arc<Evaluation>) -> bool {
        let same = before.node.same_result(&before.evaluation, now);
        self.checked += usize::from(same);
        self.renewed |= !Arc::ptr_eq(&before.evaluation, now);
        same
    }
}

enum Verdict<'a> {
    Unchanged(&'a Arc<Evaluation>),
    Changed,
    DependsOn(&'a DerivedRead),
}

/// Evaluations are immutable, so the walk borrows its way down them and takes few locks.
struct Walk<'a> {
    view: Current,
    time: Stamp,
    epoch: Stamp,
    access: Access,
    /// Owns the evaluations that came from a cache rather than from the one above them.
    held: &'a OnceCell<Arena<Arc<Evaluation>>>,
    steps: SmallVec<[Step<'a>; 4]>,

    /// The observation keeps what a policy's comparison reads from the caller.
    inside: Option<(Reading, Observation)>,
    _ban: WriteBan,
}

impl<'a> Walk<'a> {
    fn run(&mut self, first: Step<'a>) -> Arc<Evaluation> {
        self.steps.push(first);
        let mut verdict = self.check_top();
        loop {
            let step = *self.top();
            let fresh;
            let evaluation = match verdict {
                Verdict::DependsOn(read) => {
                    self.descend(read);
                    verdict = self.check_top();
                    continue;
                }
                Verdict::Unchanged(cached) if !step.renewed => {
                    cached.mark_valid_in(self.epoch);
                    fresh = None;
                    cached
                }
                _ => {
                    fresh = Some(self.evaluate(step, &verdict));
                    fresh.as_ref().expect("it was just set")
                }
            };
            self.steps.pop();
            let Some(above) = self.steps.last_mut() else {
                session::remember(step.node, self.epoch, evaluation.clone());
                return evaluation.clone();
            };
            let Some(Dependency::Derived(before)) = above.next_dependency() else {
                unreachable!("a step waits only for a derived value")
            };
            let is_same = above.pass(before, evaluation);
            if !(Arc::ptr_eq(&before.evaluation, evaluation)
                && evaluation.is_known_valid_in(self.epoch))
            {
                let evaluation = fresh
                    .or_else(|| step.cached.cloned())
                    .expect("it is one of them");
                session::remember(step.node, self.epoch, evaluation);
            }
            verdict = if is_same {
                self.check_top()
            } else {
                Verdict::Changed
            };
        }
    }

    fn top(&mut self) -> &mut Step<'a> {
        self.steps.last_mut().expect("the walk is not over")
    }

    fn descend(&mut self, read: &'a DerivedRead) {
        let cached = match read.evaluation.is_superseded() {
            false => Some(&read.evaluation),
            true => read
                .node
                .cached()
                .map(|cached| &*self.held.get_or_init(Arena::new).alloc(cached)),
        };
        self.steps.push(Step::new(&read.node, cached));
        // Caches left by different snapshots can form a cycle with no calculation in it.
        if self.steps.len() >= 1024 && self.steps.len() == self.steps.capacity() {
            let mut on_path = HashSet::default();
            if let Some(again) = self
                .steps
                .iter()
                .find(|step| !on_path.insert(step.node.serial))
            {
                session::cycle(again.node);
            }
            self.steps.reserve(1);
        }
    }

    /// Goes through the dependencies in read order, and stops at the first that changed: those
    /// after it may no longer be read, and may not even be safe to calculate.
    fn check_top(&mut self) -> Verdict<'a> {
        let step = self.steps.last_mut().expect("the walk is not over");
        let Some(cached) = step.cached else {
            return Verdict::Changed;
        };
        if step.checked == 0 && cached.is_known_valid_in(self.epoch) {
            return Verdict::Unchanged(cached);
        }
        while let Some(dependency) = step.next_dependency() {
            match dependency {
                Dependency::Cell(cell, stamp) if self.view.stamp(cell) == *stamp => {
                    step.checked += 1
                }
                Dependency::Derived(read) if read.evaluation.is_known_valid_in(self.epoch) => {
                    step.checked += 1
                }
                Dependency::Derived(read) if read.node.rules.is_at_home(&read.evaluation.value) => {
                    match session::found(&read.node, self.epoch) {
                        None => return Verdict::DependsOn(read),
                        Some(now) if step.pass(read, &now) => {}
                        Some(_) => return Verdict::Changed,
                    }
                }
                _ => return Verdict::Changed,
            }
        }
        Verdict::Unchanged(cached)
    }

    /// Makes and caches a new evaluation, by calculating unless the old result still stands.
    fn evaluate(
        &mut self,
        Step { node, cached, .. }: Step<'a>,
        verdict: &Verdict<'_>,
    ) -> Arc<Evaluation> {
        let result = if let Verdict::Unchanged(old) = verdict {
            old.dependencies
                .iter()
                .for_each(|dependency| session::collect(self.renew(dependency)));
            old.carry_over()
        } else {
            let observation = Observation::of_calculation();
            let value = node.calculate();
            drop(observation);
            match cached {
                Some(old) if (node.rules.equivalent)(&old.value, &value) => old.carry_over(),
                _ => Version {
                    stamp: Stamp::private(),
                    value,
                },
            }
        };
        let evaluation = Evaluation::new(result, session::take_reads(), self.time, self.epoch);
        node.store(evaluation.clone());
        evaluation
    }

    /// A dependency that was found unchanged, as it stands in this view.
    fn renew(&self, dependency: &Dependency) -> Dependency {
        if let Dependency::Derived(DerivedRead { node, .. }) = dependency
            && let Some(evaluation) = session::found(node, self.epoch)
        {
            return Dependency::Derived(DerivedRead {
                node: node.clone(),
                evaluation,
            });
        }
        dependency.clone()
    }
}

impl Drop for Walk<'_> {
    /// After a panic, charges the reader with everything that led to it, so that it runs again
    /// when any of that changes.
    fn drop(&mut self) {
        if self.steps.is_empty() {
            return;
        }
        let checked = self
            .steps
            .iter()
            .filter_map(|step| Some(&step.cached?.dependencies[..step.checked]));
        let mut reads: Vec<_> = checked
            .flatten()
            .map(|dependency| self.renew(dependency))
            .collect();
        reads.extend(session::take_reads());
        self.inside = None;
        if self.access == Access::Tracked {
            reads.into_iter().for_each(track::dependency_read);
        }
    }
}
