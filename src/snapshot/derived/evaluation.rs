//! What a calculation read, and what came of it.
//!
//! An evaluation's inputs never change, all the way down, so they can be followed without a lock
//! and subscribed to once. A run that reads the same inputs again only replaces the outcome.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashSet;
use smallvec::SmallVec;

use super::DerivedNode;
use super::session::Moment;
use super::teardown::drop_link;
use crate::snapshot::info::StateId;
use crate::snapshot::policy::Kind;
use crate::snapshot::store::{Stamp, StateCell, Version};
use crate::snapshot::sync::{AtomicBool, ShortLock};
use crate::snapshot::value::Value;

pub(crate) struct Evaluation {
    /// In read order.
    pub(crate) inputs: Inputs,
    /// Unlike its address, this is never used again.
    pub(super) serial: Stamp,
    /// It depends on a trigger, which changes without changing any view's epoch.
    volatile: bool,
    /// Its node has cached a later one.
    superseded: AtomicBool,
    pub(super) outcome: ShortLock<Outcome>,
}

/// The last result, from whichever snapshot. It is right wherever the inputs are as `seen`.
pub(super) struct Outcome {
    /// Its stamp names the value: a run that comes to an equivalent one keeps both.
    pub(super) result: Version,
    /// For each input, the stamp of its version or result.
    pub(super) seen: Stamps,
    /// The epoch of the last view that it was found right in.
    pub(super) valid_in: Stamp,
    pub(super) written: Moment,
}

#[derive(Clone)]
pub(crate) enum Input {
    Cell(Arc<StateCell>),
    Derived(Link),
}

pub(super) type Inputs = SmallVec<[Input; 2]>;
pub(super) type Stamps = SmallVec<[Stamp; 2]>;

/// A derived value, and the evaluation that a read of it used.
#[derive(Clone)]
pub(crate) struct Link {
    pub(crate) node: Arc<DerivedNode>,
    pub(crate) evaluation: Arc<Evaluation>,
}

impl Evaluation {
    pub(super) fn new(inputs: Inputs, outcome: Outcome) -> Arc<Self> {
        let volatile = inputs.iter().any(|input| match input {
            Input::Cell(cell) => matches!(cell.rules.kind, Kind::Trigger),
            Input::Derived(link) => link.evaluation.volatile,
        });
        Arc::new(Self {
            inputs,
            serial: Stamp::private(),
            volatile,
            superseded: AtomicBool::new(false),
            outcome: ShortLock::new(outcome),
        })
    }

    /// Whether `outcome`, one of this evaluation's, needs no check in a view with that epoch.
    #[inline]
    pub(super) fn is_valid(&self, outcome: &Outcome, epoch: Stamp) -> bool {
        outcome.valid_in == epoch && !self.volatile
    }

    #[inline]
    pub(super) fn result_in(&self, epoch: Stamp) -> Option<Version> {
        let outcome = self.outcome.lock();
        self.is_valid(&outcome, epoch).then(|| outcome.result.clone())
    }

    pub(super) fn last_value(&self) -> Value {
        self.outcome.lock().result.value.clone()
    }

    /// Whether a read that has refreshed this evaluation may come to check it again.
    #[inline]
    pub(super) fn may_be_revisited(self: &Arc<Self>) -> bool {
        // Its node's cache holds it, and so does each evaluation above it.
        self.volatile || Arc::strong_count(self) > 2
    }

    pub(super) fn supersede(&self) {
        self.superseded.store(true, Relaxed);
    }

    #[inline]
    pub(super) fn is_superseded(&self) -> bool {
        self.superseded.load(Relaxed)
    }
}

impl Link {
    /// Whether this thread can calculate the node.
    #[inline]
    pub(super) fn is_at_home(&self) -> bool {
        let rules = self.node.rules;
        !matches!(rules.kind, Kind::Confined(_)) || rules.is_at_home(&self.evaluation.last_value())
    }
}

impl Drop for Evaluation {
    fn drop(&mut self) {
        let is_link = |input: &Input| matches!(input, Input::Derived(_));
        if self.inputs.iter().any(is_link) {
            drop_link(mem::take(&mut self.inputs));
        }
    }
}

impl Input {
    #[inline]
    pub(super) fn id(&self) -> StateId {
        match self {
            Self::Cell(cell) => StateId::of(cell),
            Self::Derived(link) => StateId::of(&link.evaluation),
        }
    }

    /// Goes through `inputs` and everything below them, each once, in read order.
    pub(super) fn visit_all(inputs: &[Self], mut visit: impl FnMut(&Self)) {
        let mut visited = HashSet::default();
        let mut unvisited: Vec<_> = inputs.iter().rev().collect();
        while let Some(input) = unvisited.pop() {
            if visited.insert(input.id()) {
                visit(input);
                if let Self::Derived(link) = input {
                    unvisited.extend(link.evaluation.inputs.iter().rev());
                }
            }
        }
    }
}
