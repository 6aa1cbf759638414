//! Finding a derived value's result in the current view.
//!
//! Checking cached results walks an explicit stack, so it handles chains of any length. Only a
//! calculation that reads a value which has not been checked yet goes deeper on the real stack.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use foldhash::HashMap;

use super::evaluation::{DerivedNode, Evaluation};
use super::{Dependencies, Dependency, DerivedRead};
use crate::snapshot::info::StateId;
use crate::snapshot::store::{Stamp, Version};
use crate::snapshot::sync::thread_local;
use crate::snapshot::track::{self, Observation};
use crate::snapshot::view::{Access, Current, WriteBan};

/// How many calculations may be running inside one another.
const MAX_DEPTH: usize = 256;

/// Lives for one outermost read. Another thread, in another snapshot, can overwrite a node's cache
/// at any time, so the results found so far are kept here too.
#[derive(Default)]
struct Session {
    /// By node and epoch. `None` marks a node that is being worked on.
    results: HashMap<(StateId, Stamp), Option<DerivedRead>>,
    depth: usize,
}

thread_local! {
    static SESSION: ManuallyDrop<RefCell<Option<Session>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

fn with_session<R>(f: impl FnOnce(&mut Session) -> R) -> R {
    SESSION.with(|session| f(session.borrow_mut().get_or_insert_default()))
}

pub(super) fn resolve(node: &Arc<DerivedNode>, access: Access) -> Arc<Evaluation> {
    let view = Current::get();
    let cached = node.cache.lock().clone();
    let evaluation = match cached {
        Some(cached) if cached.is_known_valid_in(view.epoch()) => cached,
        _ => {
            let _still = view.hold_still();
            Walk::start(node, access).run(node)
        }
    };
    if view.records_reads() {
        if access == Access::Tracked {
            view.report_read(node.info());
        }
        evaluation.replay_reads(&view, access);
    }
    evaluation
}

/// A node whose cached evaluation is being checked, dependency by dependency.
struct Step {
    node: Arc<DerivedNode>,
    cached: Option<Arc<Evaluation>>,
    /// How many dependencies were found unchanged.
    checked: usize,
    /// Some of those have a newer evaluation with the same result.
    renewed: bool,
}

enum Verdict {
    Unchanged,
    Changed,
    DependsOn(Arc<DerivedNode>),
}

struct Walk {
    view: Current,
    time: Stamp,
    epoch: Stamp,
    access: Access,
    steps: Vec<Step>,
    /// What the running calculation has read.
    reads: Dependencies,
    _ban: WriteBan,
}

impl Walk {
    fn start(node: &Arc<DerivedNode>, access: Access) -> Self {
        assert!(
            with_session(|session| session.depth) < MAX_DEPTH,
            "derived values are calculated more than {MAX_DEPTH} deep inside one another, at {}: \
             read the values of a long chain in order as you build it",
            node.info()
        );
        with_session(|session| session.depth += 1);
        let view = Current::get();
        Self {
            time: view.time(),
            epoch: view.epoch(),
            view,
            access,
            steps: Vec::new(),
            reads: Dependencies::new(),
            _ban: WriteBan::new("a derived value's calculation"),
        }
    }

    fn run(mut self, node: &Arc<DerivedNode>) -> Arc<Evaluation> {
        if let Some(known) = self.known(node) {
            return known;
        }
        self.push(node.clone());
        loop {
            let evaluation = match self.check_top() {
                Verdict::DependsOn(node) => {
                    self.push(node);
                    continue;
                }
                Verdict::Unchanged => self.keep_top(),
                Verdict::Changed => self.calculate_top(),
            };
            let Step { node, .. } = self.steps.pop().expect("a step was just settled");
            let _replaced = node.cache.lock().replace(evaluation.clone());
            let key = (StateId::of(&node), self.epoch);
            let read = DerivedRead {
                node,
                evaluation: evaluation.clone(),
            };
            with_session(|session| session.results.insert(key, Some(read)));
            if self.steps.is_empty() {
                return evaluation;
            }
        }
    }

    fn known(&self, node: &Arc<DerivedNode>) -> Option<Arc<Evaluation>> {
        with_session(|session| {
            let read = session
                .results
                .get(&(StateId::of(node), self.epoch))?
                .as_ref()?;
            Some(read.evaluation.clone())
        })
    }

    fn push(&mut self, node: Arc<DerivedNode>) {
        let key = (StateId::of(&node), self.epoch);
        assert!(
            with_session(|session| session.results.insert(key, None)).is_none(),
            "a derived value depends on itself: {} is read during its own calculation, directly \
             or through other derived values",
            node.info()
        );
        let cached = node.cache.lock().clone();
        self.steps.push(Step {
            node,
            cached,
            checked: 0,
            renewed: false,
        });
    }

    /// Goes through the dependencies in read order, and stops at the first that changed: those
    /// after it may no longer be read, and may not even be safe to calculate.
    fn check_top(&mut self) -> Verdict {
        let step = self.steps.last().expect("the walk is not over");
        let Some(cached) = &step.cached else {
            return Verdict::Changed;
        };
        if cached.is_known_valid_in(self.epoch) {
            return Verdict::Unchanged;
        }
        let (mut checked, mut renewed) = (step.checked, step.renewed);
        let verdict = loop {
            match cached.dependencies.get(checked) {
                None => break Verdict::Unchanged,
                Some(Dependency::Cell(cell, stamp)) if self.view.stamp(cell) == *stamp => {}
                Some(Dependency::Cell(..)) => break Verdict::Changed,
                Some(Dependency::Derived(read))
                    if !read.node.rules.is_at_home(&read.evaluation.value) =>
                {
                    break Verdict::Changed;
                }
                Some(Dependency::Derived(read)) => match self.known(&read.node) {
                    None => break Verdict::DependsOn(read.node.clone()),
                    Some(now)
                        if track::untracked(|| read.node.same_result(&read.evaluation, &now)) =>
                    {
                        renewed |= !Arc::ptr_eq(&read.evaluation, &now);
                    }
                    Some(_) => break Verdict::Changed,
                },
            }
            checked += 1;
        };
        let step = self.steps.last_mut().expect("the walk is not over");
        (step.checked, step.renewed) = (checked, renewed);
        verdict
    }

    fn keep_top(&self) -> Arc<Evaluation> {
        let step = self.steps.last().expect("the walk is not over");
        let cached = step
            .cached
            .as_ref()
            .expect("only a cached result can be unchanged");
        if !step.renewed {
            cached.mark_valid_in(self.epoch);
            return cached.clone();
        }
        let dependencies = cached
            .dependencies
            .iter()
            .map(|old| self.renew(old))
            .collect();
        let result = Version {
            stamp: cached.result,
            value: cached.value.clone(),
        };
        Evaluation::new(result, dependencies, self.time, self.epoch)
    }

    /// A dependency that was found unchanged, as it stands in this view.
    fn renew(&self, dependency: &Dependency) -> Dependency {
        if let Dependency::Derived(DerivedRead { node, .. }) = dependency
            && let Some(evaluation) = self.known(node)
        {
            return Dependency::Derived(DerivedRead {
                node: node.clone(),
                evaluation,
            });
        }
        dependency.clone()
    }

    fn calculate_top(&mut self) -> Arc<Evaluation> {
        let Step { node, cached, .. } = self.steps.last().expect("the walk is not over");
        let value = Observation::collect(&mut self.reads, || node.calculate());
        let result = match cached {
            Some(old) if track::untracked(|| (node.rules.equivalent)(&old.value, &value)) => {
                Version {
                    stamp: old.result,
                    value: old.value.clone(),
                }
            }
            _ => Version {
                stamp: Stamp::private(),
                value,
            },
        };
        Evaluation::new(
            result,
            std::mem::take(&mut self.reads),
            self.time,
            self.epoch,
        )
    }

    /// After a panic, charges the reader with everything that led to it, so that it runs again
    /// when any of that changes.
    #[cold]
    fn abandon(&mut self) {
        let mut reads = Vec::new();
        for step in std::mem::take(&mut self.steps) {
            with_session(|session| {
                session
                    .results
                    .remove(&(StateId::of(&step.node), self.epoch))
            });
            let checked = step
                .cached
                .iter()
                .flat_map(|cached| &cached.dependencies[..step.checked]);
            reads.extend(checked.map(|dependency| self.renew(dependency)));
        }
        if self.access == Access::Tracked {
            reads
                .into_iter()
                .chain(self.reads.drain(..))
                .for_each(track::dependency_read);
        }
    }
}

impl Drop for Walk {
    fn drop(&mut self) {
        if !self.steps.is_empty() {
            self.abandon();
        }
        let is_outermost = with_session(|session| {
            session.depth -= 1;
            session.depth == 0
        });
        if is_outermost {
            drop(SESSION.with(|session| session.take()));
        }
    }
}
