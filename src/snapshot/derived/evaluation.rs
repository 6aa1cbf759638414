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
use crate::snapshot::sync::{AtomicBool, AtomicU64, ShortLock};
use crate::snapshot::value::Value;
use crate::snapshot::view::{Access, Current};

pub(super) type Calculation = Box<dyn Fn() -> Value + Send + Sync>;

/// What a `Derived` handle points to.
pub(crate) struct DerivedNode {
    /// `None` only while the node is dropped.
    calculation: Option<Calculation>,
    /// Always [`resolve`]. Behind a pointer, it is linked only into programs that derive something.
    resolve: fn(&Arc<Self>, Access) -> Arc<Evaluation>,
    pub(super) rules: &'static Rules,
    made_at: Place,
    /// Unlike its address, this is never used again.
    pub(super) serial: Stamp,
    /// The last evaluation, from whichever snapshot.
    cache: ShortLock<Option<Arc<Evaluation>>>,
}

/// A result, and the versions that it was calculated from. It is right wherever those are seen.
pub(crate) struct Evaluation {
    pub(super) value: Value,
    /// Names the value: an evaluation that carries it over unchanged keeps this too.
    result: Stamp,
    /// In read order.
    pub(crate) dependencies: Dependencies,
    /// The moment of the global state that it was made at.
    pub(crate) time: Stamp,
    /// The epoch of the last view that it was found right in.
    valid_in: AtomicU64,
    /// It depends on a trigger, which changes without changing any view's epoch.
    volatile: bool,
    /// Its node has cached a later one.
    superseded: AtomicBool,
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
            resolve,
            rules,
            made_at,
            serial: Stamp::private(),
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

    #[inline]
    pub(super) fn cached(&self) -> Option<Arc<Evaluation>> {
        self.cache.lock().clone()
    }

    #[inline]
    pub(super) fn store(&self, evaluation: Arc<Evaluation>) {
        let replaced = self.cache.lock().replace(evaluation);
        if let Some(replaced) = replaced {
            replaced.superseded.store(true, Relaxed);
        }
    }

    /// The result in the current view, with nobody subscribed to it.
    pub(crate) fn peek(self: &Arc<Self>) -> DerivedRead {
        DerivedRead {
            node: self.clone(),
            evaluation: (self.resolve)(self, Access::Peek),
        }
    }
}

impl Drop for DerivedNode {
    fn drop(&mut self) {
        drop_link(self.calculation.take());
    }
}

impl Evaluation {
    #[inline]
    pub(super) fn new(
        Version {
            stamp: result,
            value,
        }: Version,
        dependencies: Dependencies,
        time: Stamp,
        epoch: Stamp,
    ) -> Arc<Self> {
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
            superseded: AtomicBool::new(false),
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

    pub(super) fn is_superseded(&self) -> bool {
        self.superseded.load(Relaxed)
    }

    /// The result, for a later evaluation that comes to the same.
    pub(crate) fn carry_over(&self) -> Version {
        Version {
            stamp: self.result,
            value: self.value.clone(),
        }
    }

    /// Tells the current snapshot of `node` and of everything below its result, as if all of that
    /// were read now.
    pub(super) fn replay_reads(&self, node: &Arc<DerivedNode>, access: Access) {
        let view = Current::get();
        if !view.records_reads() {
            return;
        }
        if access == Access::Tracked {
            view.report_read(node.info());
        }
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
        let is_link = |dependency: &Dependency| matches!(dependency, Dependency::Derived(_));
        if self.dependencies.iter().any(is_link) {
            drop_link(mem::take(&mut self.dependencies));
        }
    }
}

impl Dependency {
    /// Equal for two reads of one version.
    pub(super) fn id(&self) -> (StateId, Stamp) {
        match self {
            Self::Cell(cell, stamp) => (StateId::of(cell), *stamp),
            Self::Derived(read) => (StateId::of(&read.evaluation), Stamp::INITIAL),
        }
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
