//! What the composer keeps in the slot table.

use std::any::Any;
use std::rc::Rc;

use super::info::{Info, Site};
use super::lifecycle::Hook;
use super::node::Factory;
use super::params::closure::ClosureTypes;
use super::property::BoxedSetter;
use super::scope::Scope;
use crate::applier::{ElementId, Handle};
use crate::erased::Erased;
use crate::slot_table::{self, SlotTable};

pub(super) type Table = SlotTable<Group, Slot, Scope>;
pub(super) type Entry = slot_table::Entry<Group, Slot>;

pub(super) type Remembered = Erased<dyn Any, 3>;

const _: () = assert!(size_of::<Option<Entry>>() <= 48);

pub(super) enum Group {
    /// A branch of control flow, or a plain `cx.group`.
    Branch {
        site: Site,
        ordinal: u32,
    },
    Inline {
        site: Site,
        info: &'static Info,
    },
    Keyed {
        site: Site,
        fingerprint: u32,
        key: Erased<dyn Any, 1>,
    },
    Node {
        site: Site,
        factory: Erased<dyn Factory, 1>,
        /// `None` until the node is committed.
        element: Option<ElementId>,
        node: NodeMarks,
    },
    /// A restart scope: always a link, to the segment that holds its content.
    Scope {
        site: Site,
        closures: ClosureTypes,
        /// A copy of the scope's, which spares a commit a look at each callee that has stayed.
        element: Option<ElementId>,
    },
    /// A link to an inner node of a list's B-tree, with the number of rows below it.
    Chunk {
        rows: usize,
    },
}

pub(super) struct NodeMarks {
    pub(super) status: NodeStatus,
    /// Whether the host was last told to deactivate it.
    pub(super) inactive: bool,
    pub(super) reuse: Reuse,
}

impl NodeMarks {
    /// Takes it for a call, and returns whether that reuses it after a reset.
    #[inline(always)]
    pub(super) fn claim(&mut self) -> bool {
        let is_reset = self.inactive | (self.status == NodeStatus::ToDeactivate);
        if is_reset {
            self.status = NodeStatus::ToReuse;
        }
        is_reset
    }
}

/// What the host is to be told about a node at commit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NodeStatus {
    Settled,
    ToDeactivate,
    ToReuse,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reuse {
    Allowed,
    Forbidden,
    /// Its content was reset while reuse was forbidden, so no call matches it any more.
    Retired,
}

/// In each kind, `None` is what a reset leaves: the slot stays, so reuse moves nothing.
pub(super) enum Slot {
    Value {
        site: Site,
        value: Option<Remembered>,
    },
    Property {
        setter: BoxedSetter,
        /// The node that it was last applied to, or `Handle::MISSING`.
        node: Handle,
        status: PropertyStatus,
    },
    Effect(Effect),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PropertyStatus {
    Applied,
    Pending,
    /// The kept value says nothing about the node, so the next `set` must not compare with it.
    Unknown,
}

pub(super) struct Effect {
    pub(super) site: Site,
    pub(super) hook: Option<Rc<Hook>>,
    /// Its marker in the outline, once committed.
    pub(super) element: Option<ElementId>,
    pub(super) pending: bool,
}

#[inline]
pub(super) fn same_site(a: Site, b: Site) -> bool {
    std::ptr::eq(a, b) || (a.line() == b.line() && a.column() == b.column() && a.file() == b.file())
}

/// A hash of the parts of an entry's identity that are cheap to get at.
#[inline]
pub(super) fn fingerprint(site: Site, detail: u32) -> u32 {
    (site.line() << 10 ^ site.column()).wrapping_add(detail.wrapping_mul(0x9E37_79B1))
}

/// For entries that have no call site.
pub(super) const NO_FINGERPRINT: u32 = 0;

#[inline(always)]
pub(super) fn fingerprint_of(entry: &Entry) -> u32 {
    // Long runs of siblings are nearly always keyed, and this spares them a jump table.
    match entry {
        Entry::Group { data: Group::Keyed { fingerprint, .. }, .. } => *fingerprint,
        _ => any_fingerprint_of(entry),
    }
}

#[inline(never)]
fn any_fingerprint_of(entry: &Entry) -> u32 {
    match entry {
        Entry::Group { data, .. } | Entry::Link { data, .. } => match data {
            Group::Keyed { fingerprint, .. } => *fingerprint,
            Group::Chunk { .. } => NO_FINGERPRINT,
            Group::Branch { site, ordinal } => fingerprint(site, *ordinal),
            Group::Inline { site, .. } | Group::Scope { site, .. } | Group::Node { site, .. } => {
                fingerprint(site, 0)
            }
        },
        Entry::Slot(Slot::Value { site, .. } | Slot::Effect(Effect { site, .. })) => {
            fingerprint(site, 0)
        }
        Entry::Slot(Slot::Property { .. }) => NO_FINGERPRINT,
    }
}
