//! Finding a derived value's result in the current view.

use std::sync::Arc;

use super::evaluation::Evaluation;
use super::{DerivedNode, Input, Link, session};
use crate::snapshot::store::{Stamp, Version};
use crate::snapshot::track;
use crate::snapshot::value::Value;
use crate::snapshot::view::{Access, Current, epoch};

/// A result, what it was calculated from, and the epoch of the view in which both are right.
pub(crate) struct DerivedRead {
    pub(crate) evaluation: Arc<Evaluation>,
    pub(crate) result: Version,
    pub(crate) epoch: Stamp,
}

impl DerivedNode {
    /// The result, which is charged to whoever is reading.
    #[inline]
    pub(super) fn read(self: &Arc<Self>) -> Value {
        if track::is_calculating()
            && let Some(value) = session::read_handed(self, epoch())
        {
            return value;
        }
        self.resolve_and_charge()
    }

    #[inline(never)]
    fn resolve_and_charge(self: &Arc<Self>) -> Value {
        let read = self.resolve(Access::Tracked);
        if track::is_calculating() {
            let (node, evaluation) = (self.clone(), read.evaluation);
            session::collect(Input::Derived(Link { node, evaluation }), read.result.stamp);
        } else {
            // Only the outermost read does this, for all that is below it.
            self.replay_reads(&read.evaluation, Access::Tracked);
            track::derived_read(self, &read);
        }
        read.result.value
    }

    /// The result, with nobody subscribed to it.
    pub(crate) fn peek(self: &Arc<Self>) -> DerivedRead {
        let read = self.resolve(Access::Peek);
        self.replay_reads(&read.evaluation, Access::Peek);
        read
    }

    #[inline]
    fn resolve(self: &Arc<Self>, access: Access) -> DerivedRead {
        let epoch = epoch();
        let Some(evaluation) = self.cached() else {
            return (self.refresh)(self, None, access);
        };
        match evaluation.result_in(epoch) {
            Some(result) => DerivedRead { evaluation, result, epoch },
            None => (self.refresh)(self, Some(&evaluation), access),
        }
    }

    /// Tells the current snapshot of this node and of everything below its result, as if all of
    /// that were read now.
    fn replay_reads(self: &Arc<Self>, evaluation: &Evaluation, access: Access) {
        let view = Current::get();
        if !view.records_reads() {
            return;
        }
        let report = |node: &Arc<Self>| {
            if access == Access::Tracked {
                view.report_read(node.info());
            }
        };
        report(self);
        Input::visit_all(&evaluation.inputs, |input| match input {
            Input::Cell(cell) => view.record_read(cell, access),
            Input::Derived(link) => report(&link.node),
        });
    }
}
