//! Restart scopes: each is the data of one segment of the slot table.

use std::rc::Rc;

use super::core::Core;
use super::env::Env;
use super::info::Info;
use super::layout::Remembered;
use super::unit::UnitId;
use crate::applier::{ElementId, Handle, Lent};
use crate::erased::{Erased, Widen};
pub(super) use crate::slot_table::SegmentId as ScopeId;
use crate::snapshot::Reader;

/// What a scope runs, together with the arguments that it keeps.
pub(super) trait Body: 'static {
    fn run(&mut self, core: &mut Core);

    /// Called when the scope is reset for reuse. What it returns is dropped after the commit.
    fn reset(&mut self) -> Option<Remembered> {
        None
    }

    /// Called for a binding in place of `run`. Returns whether it has changed.
    fn evaluate(&mut self) -> bool {
        false
    }

    /// Called for a binding that has changed.
    fn commit(&mut self, _tree: &mut Lent<'_>, _node: Handle) {}

    #[cfg(feature = "inspect")]
    fn describe(&self, _: &mut crate::composer::records::Arguments) {}
}

impl<T: Body> Widen<T> for dyn Body {
    fn widen(value: &mut T) -> &mut Self {
        value
    }
}

/// Four words hold the arguments of a typical row, or a binding to a string.
pub(super) type BoxedBody = Erased<dyn Body, 4>;

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(super) struct Flags: u8 {
        /// A call must run it, whatever the arguments.
        const STALE = 1;
        /// The pass must run it, called or not.
        const DUE = 1 << 1;
        /// The inputs of a derived state that it read have changed.
        const DOUBTFUL = 1 << 2;
        /// It is among its parent's due children.
        const LINKED = 1 << 3;
        /// It is on the path of a pass.
        const ACTIVE = 1 << 4;
        /// It failed, and sleeps until an input changes.
        const FAILED = 1 << 5;
        /// It is deactivated or removed, so invalidations pass it by.
        const DORMANT = 1 << 6;
        /// A commit has removed it, and it is about to be freed.
        const BURIED = 1 << 7;

        const WORK = Self::DUE.bits() | Self::DOUBTFUL.bits();
        const MUST_RUN = Self::STALE.bits() | Self::DUE.bits();
    }

    /// What runs have left behind, mostly for a commit to find.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(super) struct Marks: u8 {
        /// Something is pending.
        const TOUCHED = 1;
        /// Entries were inserted, removed or moved since the last commit.
        const RESTRUCTURED = 1 << 1;
        /// It has held a scope or an effect, so removing it takes more than a drop.
        const BRANCHING = 1 << 2;
        /// It is movable content whose element is still under its former parent.
        const MOVED = 1 << 3;
        /// Its last run wrote an input of a derived state that it had read.
        const WROTE_INPUT = 1 << 4;
        /// The run under way has listed it for the commit already. It means nothing afterwards.
        const LISTED = 1 << 5;

        const CHANGED = Self::TOUCHED.bits() | Self::RESTRUCTURED.bits();
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Ordinary,
    /// The root of a composition, until it is buried.
    Root,
    /// An inner node of a list's B-tree, which has no body and no element.
    Chunk,
    /// The anchor of child compositions.
    Context,
    /// A bound property, which has no entries and no element.
    Binding,
}

pub(super) struct Scope {
    /// `None` while it runs.
    pub(super) body: Option<BoxedBody>,
    pub(super) info: &'static Info,
    pub(super) env: Rc<Env>,
    /// Its fragment in the outline, once committed.
    pub(super) element: Option<ElementId>,
    /// The node of a binding, once committed.
    pub(super) node: Handle,
    /// The head of an unordered list of the children that have work, or descendants that do.
    pub(super) first_due: Option<ScopeId>,
    /// With `LINKED`, the rest of the list that it is in.
    pub(super) next_due: Option<ScopeId>,
    /// Without a parent: the composition that it is the root of, or was removed from.
    pub(super) unit: UnitId,
    pub(super) role: Role,
    pub(super) flags: Flags,
    pub(super) marks: Marks,
}

impl Scope {
    #[inline]
    pub(super) fn new(
        info: &'static Info,
        env: Rc<Env>,
        body: Option<BoxedBody>,
        role: Role,
    ) -> Self {
        let flags = if body.is_some() { Flags::STALE } else { Flags::empty() };
        Self {
            body,
            info,
            env,
            element: None,
            node: Handle::MISSING,
            first_due: None,
            next_due: None,
            unit: UnitId::default(),
            role,
            flags,
            marks: Marks::CHANGED,
        }
    }

    #[inline]
    pub(super) fn is(&self, any_of: Flags) -> bool {
        self.flags.intersects(any_of)
    }

    /// It stays stale until its body returns.
    #[inline]
    pub(super) fn begin_run(&mut self) {
        self.flags = (self.flags - Flags::WORK - Flags::FAILED - Flags::DORMANT) | Flags::STALE;
        self.marks.remove(Marks::WROTE_INPUT);
    }

    /// Whether a pass has anything to do here or below.
    #[inline]
    pub(super) fn has_work(&self) -> bool {
        self.is(Flags::WORK) || self.first_due.is_some()
    }

    /// Whether a call from `env` may pass it by.
    #[inline(always)]
    pub(super) fn is_settled_in(&self, env: &Rc<Env>) -> bool {
        !self.is(Flags::STALE) && !self.has_work() && Rc::ptr_eq(&self.env, env)
    }

    #[inline]
    pub(super) fn body<B: Body>(&self) -> Option<&B> {
        self.body.as_ref()?.downcast_ref()
    }

    #[inline]
    pub(super) fn body_mut<B: Body>(&mut self) -> Option<&mut B> {
        self.body.as_mut()?.downcast_mut()
    }
}

#[inline]
pub(super) fn reader(scope: ScopeId) -> Reader {
    scope.index() as Reader
}

#[inline]
pub(super) fn scope_of(reader: Reader) -> ScopeId {
    ScopeId::from_index(reader)
}
