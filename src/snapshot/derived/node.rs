//! A derived value's calculation and cache.

use std::sync::Arc;

use super::evaluation::Evaluation;
use super::teardown::drop_link;
use super::{DerivedRead, walk};
use crate::snapshot::info::{Place, StateId, StateInfo};
use crate::snapshot::policy::Rules;
use crate::snapshot::store::{Stamp, Version};
use crate::snapshot::sync::ShortLock;
use crate::snapshot::track::ModeGuard;
use crate::snapshot::value::Value;
use crate::snapshot::view::Access;

pub(super) type Calculation = Box<dyn Fn() -> Value + Send + Sync>;

/// What a `Derived` handle points to.
pub(crate) struct DerivedNode {
    /// `None` only while the node is dropped.
    calculation: Option<Calculation>,
    /// Always [`walk::refresh`]. Behind a pointer, it is linked only into programs that derive
    /// something.
    pub(super) refresh: fn(&Arc<Self>, Option<&Arc<Evaluation>>, Access) -> DerivedRead,
    pub(in crate::snapshot) rules: &'static Rules,
    pub(in crate::snapshot) made_at: Place,
    /// Unlike its address, this is never used again.
    pub(super) serial: Stamp,
    /// The last evaluation, from whichever snapshot.
    cache: ShortLock<Option<Arc<Evaluation>>>,
}

impl DerivedNode {
    pub(super) fn new(
        calculation: Calculation,
        rules: &'static Rules,
        made_at: Place,
    ) -> Arc<Self> {
        Arc::new(Self {
            calculation: Some(calculation),
            refresh: walk::refresh,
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

    /// Leaves what it reads with the session.
    #[inline]
    pub(super) fn calculate(&self) -> Value {
        let _collecting = ModeGuard::calculation();
        self.calculation.as_ref().expect("the node is alive")()
    }

    #[inline]
    pub(super) fn cached(&self) -> Option<Arc<Evaluation>> {
        self.cache.lock().clone()
    }

    pub(super) fn store(&self, evaluation: Arc<Evaluation>) {
        let replaced = self.cache.lock().replace(evaluation);
        if let Some(replaced) = replaced {
            replaced.supersede();
        }
    }

    /// Whether a reader of one result has nothing new to see in another.
    pub(crate) fn is_same_result(&self, earlier: &Version, later: &Version) -> bool {
        earlier.stamp == later.stamp || (self.rules.equivalent)(&earlier.value, &later.value)
    }
}

impl Drop for DerivedNode {
    fn drop(&mut self) {
        drop_link(self.calculation.take());
    }
}
