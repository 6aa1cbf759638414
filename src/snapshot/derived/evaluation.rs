//! A derived value's calculation, and the immutable record of one run of it.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashSet;
use smallvec::SmallVec;

use super::resolve::resolve;
use super::teardown::drop_link;
use crate::snapshot::info::{Place, StateId, StateInfo};
use crate::snapshot::policy::{Kind, Rules};
use crate::snapshot::store::{Stamp, StateCell, Version};
use crate::snapshot::sync::{AtomicU64, ShortLock};
use crate::snapshot::value::Value;
use crate::snapshot::view::{Access, Current};

pub(super) type Calculation = Box<dyn Fn() -> Value + Send + Sync>;

/// What a `Derived` handle points to.
pub(crate) struct DerivedNode {
    /// `None` only while the node is dropped.
    calculation: Option<Calculation>,
    pub(super) rules: &'static Rules,
    made_at: Place,
    /// The last evaluation, from whichever snapshot.
    pub(super) cache: ShortLock<Option<Arc<Evaluation>>>,
}

/// A result, and the versions that it was calculated from. It is right wherever those are seen.
pub(crate) struct Evaluation {
    pub(super) value: Value,
    /// Names the value: an evaluation that carries it over unchanged keeps this too.
    pub(super) result: Stamp,
    /// In read order.
    pub(crate) dependencies: Dependencies,
    /// The moment of the global state that it was made at.
    pub(crate) time: Stamp,
    /// The epoch of the last view that it was found right in.
    valid_in: AtomicU64,
    /// It depends on a trigger, which changes without changing any view's epoch.
    volatile: bool,
}

#[derive(Clone)]
pub(crate) enum Dependency {
    Cell(Arc<StateCell>, Stamp),
    Derived(DerivedRead),
}

pub(crate) type Dependencies = SmallVec<[Dependency; 2]>;

/// A derived value, and the result that a read of it gave.
#[derive(Clone)]
pub(crate) struct DerivedRead {
    pub(crate) node: Arc<DerivedNode>,
    pub(crate) evaluation: Arc<Evaluation>,
}

impl DerivedNode {
    pub(super) fn new(
        calculation: Calculation,
        rules: &'static Rules,
        made_at: Place,
    ) -> Arc<Self> {
        Arc::new(Self {
            calculation: Some(calculation),
            rules,
            made_at,
            cache: ShortLock::new(None),
        })
    }

    pub(crate) fn info(self: &Arc<Self>) -> StateInfo {
        StateInfo {
            id: StateId::of(self),
            type_name: (self.rules.type_name)(),
            made_at: self.made_at,
        }
    }

    pub(super) fn calculate(&self) -> Value {
        self.calculation.as_ref().expect("the node is alive")()
    }

    /// The result in the current view. Snapshots hear of the read; the tracker is left to the caller.
    pub(crate) fn read(self: &Arc<Self>, access: Access) -> DerivedRead {
        DerivedRead {
            node: self.clone(),
            evaluation: resolve(self, access),
        }
    }
}

impl Drop for DerivedNode {
    fn drop(&mut self) {
        drop_link(self.calculation.take());
    }
}

impl Evaluation {
    pub(super) fn new(
        Version {
            stamp: result,
            value,
        }: Version,
        mut dependencies: Dependencies,
        time: Stamp,
        epoch: Stamp,
    ) -> Arc<Self> {
        if dependencies.spilled() {
            Dependency::remove_repeats(&mut dependencies);
        }
        let volatile = dependencies.iter().any(|dependency| match dependency {
            Dependency::Cell(cell, _) => matches!(cell.rules.kind, Kind::Trigger),
            Dependency::Derived(read) => read.evaluation.volatile,
        });
        Arc::new(Self {
            value,
            result,
            dependencies,
            time,
            valid_in: AtomicU64::new(epoch.0),
            volatile,
        })
    }

    #[inline]
    pub(super) fn is_known_valid_in(&self, epoch: Stamp) -> bool {
        !self.volatile && self.valid_in.load(Relaxed) == epoch.0
    }

    pub(super) fn mark_valid_in(&self, epoch: Stamp) {
        self.valid_in.store(epoch.0, Relaxed);
    }

    /// Tells the snapshots around `view` of everything below this result, as if it were read now.
    pub(super) fn replay_reads(&self, view: &Current, access: Access) {
        let mut visited = HashSet::default();
        let mut unvisited: Vec<_> = self.dependencies.iter().rev().collect();
        while let Some(dependency) = unvisited.pop() {
            match dependency {
                _ if !visited.insert(dependency.id()) => {}
                Dependency::Cell(cell, _) => view.record_read(cell, access),
                Dependency::Derived(read) => {
                    if access == Access::Tracked {
                        view.report_read(read.node.info());
                    }
                    unvisited.extend(read.evaluation.dependencies.iter().rev());
                }
            }
        }
    }
}

impl Drop for Evaluation {
    #[inline]
    fn drop(&mut self) {
        drop_link(mem::take(&mut self.dependencies));
    }
}

impl Dependency {
    /// Equal for two reads of one version.
    fn id(&self) -> (StateId, Stamp) {
        match self {
            Self::Cell(cell, stamp) => (StateId::of(cell), *stamp),
            Self::Derived(read) => (StateId::of(&read.evaluation), Stamp::INITIAL),
        }
    }

    /// Appends this read. Repeats are weeded out before the list grows, so that a loop over a few
    /// states keeps it short.
    #[inline]
    pub(crate) fn add_to(self, reads: &mut Dependencies) {
        if reads.last().is_some_and(|last| last.id() == self.id()) {
            return;
        }
        if reads.len() == reads.capacity() && reads.len() >= 1024 {
            Self::remove_repeats(reads);
            reads.reserve(reads.len());
        }
        reads.push(self);
    }

    fn remove_repeats(reads: &mut Dependencies) {
        let mut known = HashSet::with_capacity_and_hasher(reads.len(), Default::default());
        reads.retain(|read| known.insert(read.id()));
    }
}

impl DerivedRead {
    /// Whether a reader of `earlier`, a result of the same node, has nothing new to see here.
    #[inline]
    pub(crate) fn is_equivalent_to(&self, earlier: &Self) -> bool {
        self.node.same_result(&earlier.evaluation, &self.evaluation)
    }
}

impl DerivedNode {
    #[inline]
    pub(super) fn same_result(&self, earlier: &Arc<Evaluation>, later: &Arc<Evaluation>) -> bool {
        Arc::ptr_eq(earlier, later)
            || earlier.result == later.result
            || (self.rules.equivalent)(&earlier.value, &later.value)
    }
}
