use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::{Rc, Weak};

use foldhash::HashMap;
use slab::Slab;

use super::call::SizeHints;
use super::commit::Builder;
use super::env::Env;
use super::error::Error;
use super::info::Site;
use super::layout::Table;
use super::matching::Unclaimed;
use super::params::Params;
use super::pass::{Pass, Round};
use super::runtime::Runtime;
use super::scope::{Marks, ScopeId};
use super::ticket::{Requests, Ticket};
use super::tools::Tools;
use super::unit::{Changes, Unit, UnitId};
use super::warning::Warnings;
use crate::applier::Outline;
use crate::slot_table::{Anchor, Cursor};
use crate::snapshot::{Stale, Subscriber};

/// Everything that the compositions of one recomposer share. It is not generic, so it is compiled
/// once, and content can move between compositions without being copied.
pub(crate) struct Core {
    pub(super) table: Table,
    pub(super) outline: Outline,
    pub(super) subscriber: Subscriber,
    pub(super) runtime: Weak<Runtime>,
    pub(super) requests: Rc<Requests>,

    // Where the running composable is.
    pub(super) cursor: Cursor,
    pub(super) unclaimed: Option<Box<Unclaimed>>,
    pub(super) env: Rc<Env>,
    /// The marks that the running scope gets when it returns.
    pub(super) marks: Marks,
    /// The call site that the next node takes as its own.
    pub(super) node_site: Option<Site>,
    pub(super) pass: Pass,
    pub(crate) params: Params,

    // Compositions, and which of them need a pass.
    pub(super) units: Slab<Unit>,
    pub(super) units_made: u64,
    /// How many compositions are not idle. While none is, an invalidation need not find its root.
    pub(super) unsettled: usize,
    /// Oldest first, which puts parents before their children.
    pub(super) ready: BinaryHeap<Reverse<(u64, UnitId)>>,
    /// Waiting for another composition to commit, to be composed or to commit themselves.
    pub(super) blocked: Vec<Rc<Ticket>>,
    /// Blocked until a layout composes the ready composition that they are listed under.
    pub(super) lined_up: HashMap<UnitId, Vec<Rc<Ticket>>>,
    /// Ready, and composed by the host's layout instead of by frames.
    pub(super) awaiting_layout: Vec<Rc<Ticket>>,
    pub(super) doomed: Vec<Rc<Ticket>>,
    /// Invalidations that came too late for their pass.
    pub(super) postponed: Vec<(Anchor, Stale)>,
    /// The frame's round, between the steps of a frame and between frames that pause.
    pub(super) frame: Option<Box<Round>>,

    pub(super) errors: Vec<Error>,
    pub(super) warnings: Warnings,
    pub(super) tools: Tools,

    // Working space and caches.
    pub(super) hasher: foldhash::fast::RandomState,
    #[expect(clippy::vec_box, reason = "the boxes themselves are what is pooled")]
    pub(super) spare_unclaimed: Vec<Box<Unclaimed>>,
    /// For scopes that never run, and so must keep no local alive.
    pub(super) bare_env: Rc<Env>,
    pub(super) spare_round: Option<Box<Round>>,
    pub(super) to_reset: Vec<ScopeId>,
    pub(super) size_hints: SizeHints,
    pub(super) builder: Builder,
}

impl Core {
    pub(super) fn new(
        runtime: Weak<Runtime>,
        subscriber: Subscriber,
        requests: Rc<Requests>,
    ) -> Self {
        Self {
            table: Table::empty(),
            outline: Outline::default(),
            subscriber,
            runtime,
            requests,
            cursor: Cursor { segment: ScopeId::FIRST, index: 0, end: 0 },
            unclaimed: None,
            env: Rc::default(),
            marks: Marks::empty(),
            node_site: None,
            pass: Pass::default(),
            params: Params::default(),
            units: Slab::new(),
            units_made: 0,
            unsettled: 0,
            ready: BinaryHeap::new(),
            blocked: Vec::new(),
            lined_up: HashMap::default(),
            awaiting_layout: Vec::new(),
            doomed: Vec::new(),
            postponed: Vec::new(),
            frame: None,
            errors: Vec::new(),
            warnings: Warnings::default(),
            tools: Tools::default(),
            hasher: foldhash::fast::RandomState::default(),
            spare_unclaimed: Vec::new(),
            bare_env: Rc::default(),
            spare_round: None,
            to_reset: Vec::new(),
            size_hints: SizeHints::default(),
            builder: Builder::default(),
        }
    }

    /// The scope that is running.
    #[inline]
    pub(super) fn scope(&self) -> ScopeId {
        self.cursor.segment
    }

    /// What the composition being composed has to commit.
    #[inline]
    pub(super) fn changes(&mut self) -> &mut Changes {
        &mut self.units[self.pass.unit.index()].changes
    }

    /// Notes that the running scope has left a mark for the commit.
    #[inline]
    pub(super) fn touch(&mut self) {
        self.marks |= Marks::TOUCHED;
    }

    /// Notes that the running scope's entries were inserted, removed or moved.
    #[inline]
    pub(super) fn restructure(&mut self) {
        self.marks |= Marks::CHANGED;
    }

    /// A new scope is born with these marks and is not listed: the commit reaches it through
    /// its parent.
    #[inline]
    pub(super) fn mark_changed(&mut self, id: ScopeId, how: Marks) {
        let scope = &mut self.table[id];
        let listed = scope.marks.intersects(Marks::TOUCHED);
        scope.marks |= how;
        if !listed {
            let anchor = self.table.anchor_of(id);
            self.changes().touched.push(anchor);
        }
    }
}
