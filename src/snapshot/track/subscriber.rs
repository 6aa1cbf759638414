//! The one way to be told of changes: scopes, observers and streams all go through it.

use std::cell::RefCell;
use std::panic::Location;
use std::rc::Rc;
use std::sync::Arc;
use std::task::Waker;

use super::graph::{Behind, Change, Graph, Released};
use super::{ModeGuard, Observation};
use crate::capacity::{self, Headroom};
use crate::snapshot::confined;
use crate::snapshot::derived::{DerivedNode, DerivedRead};
use crate::snapshot::info::Place;
use crate::snapshot::store::{Inbox, Notice, Stamp, StateCell};
use crate::snapshot::view::{Current, Passes, Pin};

/// Something that reads state, named by its subscriber's owner with a small dense index.
pub(crate) type Reader = u32;

/// Why a reader is out of date.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stale {
    Changed(Cause),
    /// Only the inputs of a derived value changed. [`Subscriber::revalidate`] decides.
    Maybe,
}

/// The state that changed, and the place of the write.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cause {
    pub(crate) made_at: &'static Location<'static>,
    pub(crate) written_at: &'static Location<'static>,
    /// Few causes are ever shown, so the name is looked up only then.
    pub(crate) type_name: fn() -> &'static str,
}

impl Cause {
    #[inline]
    fn of_write(cell: &Arc<StateCell>, written_at: Place) -> Self {
        Self { made_at: cell.made_at, written_at, type_name: cell.shown_rules().type_name }
    }

    #[inline]
    fn stale(self, is_direct: bool) -> Stale {
        if is_direct { Stale::Changed(self) } else { Stale::Maybe }
    }
}

/// Hears which readers are out of date.
pub(crate) trait Listener {
    fn report(&mut self, reader: Reader, stale: Stale);

    /// This reader, which need not exist, will likely be reported next. Loading it now overlaps
    /// its cache misses with those of finding out.
    fn prefetch(&self, _reader: Reader) {}
}

impl<F: FnMut(Reader, Stale)> Listener for F {
    fn report(&mut self, reader: Reader, stale: Stale) {
        self(reader, stale);
    }
}

/// Keeps the dependencies of a set of readers on one thread, and hears of changes from any.
#[derive(Clone)]
pub(crate) struct Subscriber(Rc<Inner>);

struct Inner {
    /// Declared before `inbox`, so that no cell still names the inbox when that goes.
    graph: RefCell<Graph>,
    inbox: Inbox,
    passes: Passes,
    /// Notices that have left the inbox and are yet to be reported.
    notices: RefCell<Vec<Notice>>,
}

/// A subscriber between uses, which can be sent to another thread.
pub(crate) struct Parked {
    graph: Graph,
    inbox: Inbox,
}

impl Parked {
    pub(crate) fn resume(self) -> Subscriber {
        let Self { graph, inbox } = self;
        Subscriber(Rc::new(Inner {
            graph: RefCell::new(graph),
            passes: Passes::new(inbox.id()),
            inbox,
            notices: RefCell::default(),
        }))
    }
}

impl Subscriber {
    pub(crate) fn new() -> Self {
        let inbox = Inbox::new();
        Parked { graph: Graph::new(inbox.id()), inbox }.resume()
    }

    pub(in crate::snapshot) fn park(self) -> Parked {
        let Inner { graph, inbox, .. } = Rc::into_inner(self.0).expect("no observation is open");
        Parked { graph: graph.into_inner(), inbox }
    }

    /// The waker stays set, and is woken whenever the inbox stops being empty.
    pub(crate) fn set_waker(&self, waker: Option<Waker>) {
        self.0.inbox.set_waker(waker);
    }

    #[inline]
    pub(crate) fn has_notices(&self) -> bool {
        let taken = self.0.notices.try_borrow();
        self.0.inbox.has_notices() || taken.is_ok_and(|taken| !taken.is_empty())
    }

    /// Takes the snapshot of the global state that a frame will show.
    #[inline]
    pub(crate) fn pin(&self) -> Pin {
        confined::drop_returned();
        let notices = &mut self.0.notices.borrow_mut();
        self.0.passes.pin(self.0.inbox.lease_and_take(notices))
    }

    /// Reports the readers that changes visible in `pin` made stale. Later changes stay queued.
    /// `listener` must not use this subscriber.
    #[inline]
    pub(crate) fn take_invalid(&self, pin: &Pin, listener: impl Listener) {
        self.report_notices(pin.time(), |cell| pin.stamp(cell), listener);
    }

    pub(in crate::snapshot) fn take_invalid_in(
        &self,
        view: &Current,
        report: impl FnMut(Reader, Stale),
    ) {
        self.report_notices(view.time(), |cell| view.stamp(cell), report);
    }

    /// `visible` gives a cell's stamp in the view, which is based on `time`.
    #[inline]
    fn report_notices(
        &self,
        time: Stamp,
        visible: impl Fn(&Arc<StateCell>) -> Stamp,
        mut listener: impl Listener,
    ) {
        let mut behind = None::<Behind>;
        let (mut notices, mut graph) = (self.0.notices.borrow_mut(), self.0.graph.borrow_mut());
        if self.0.inbox.has_notices() {
            self.0.inbox.take(&mut notices);
        }
        graph.next_round(time);
        let mut coming = notices.iter();
        for &Notice { slot, written_at, .. } in notices.iter() {
            // Two for each one that is reported, so that loading soon runs well ahead.
            for notice in coming.by_ref().take(2) {
                listener.prefetch(notice.likely_reader);
                graph.prefetch(notice.likely_reader);
            }
            let Some(cell) = graph.cell(slot) else {
                continue;
            };
            let mut stamp = cell.latest_stamp();
            if stamp > time {
                stamp = committed(visible(cell), || time);
                if cell.latest_stamp() > stamp {
                    behind.get_or_insert_default().push(cell.clone());
                }
            }
            let cause = Cause::of_write(cell, written_at);
            let change = Change { slot, stamp, written_at };
            graph.invalidate(change, |reader, direct| listener.report(reader, cause.stale(direct)));
        }
        capacity::recycle(&mut notices);
        drop((notices, graph));
        if let Some(behind) = behind {
            self.remind_all(behind);
        }
    }

    #[inline]
    pub(crate) fn has_own_writes(&self) -> bool {
        !self.0.passes.own_writes().borrow().is_empty()
    }

    /// Reports the readers made stale by what was written inside this subscriber's pins. Those
    /// writes never reach its inbox. `report` must not use this subscriber.
    pub(crate) fn take_own_writes(&self, mut report: impl FnMut(Reader, Stale)) {
        let _untracked = ModeGuard::untracked();
        let mut writes = self.0.passes.own_writes().take();
        let mut graph = self.0.graph.borrow_mut();
        graph.next_round(Stamp::INITIAL);
        // Newest first: a reader that hears of a state's last write need not hear of the others.
        for write in writes.iter().rev() {
            if graph.holds(write.slot, &write.cell) {
                let cause = Cause::of_write(&write.cell, write.written_at);
                let change =
                    Change { slot: write.slot, stamp: write.stamp, written_at: write.written_at };
                graph.invalidate(change, |reader, direct| report(reader, cause.stale(direct)));
            }
        }
        drop(graph);
        capacity::recycle(&mut writes);
        if !self.has_own_writes() {
            self.0.passes.own_writes().replace(writes);
        }
    }

    /// What this thread reads until the guard drops replaces the reader's dependencies.
    #[inline(always)]
    pub(crate) fn observe(&self, reader: Reader) -> Observation {
        self.0.graph.borrow_mut().begin_run(reader);
        Observation::of(self.clone(), reader)
    }

    /// Whether a running reader has read more than one source so far.
    #[inline]
    pub(crate) fn has_read_several(&self, reader: Reader) -> bool {
        self.0.graph.borrow().has_read_several(reader)
    }

    /// Settles a [`Stale::Maybe`] in the current view: recalculates what the reader read, in
    /// order, until a result differs from the one it saw. Runs user code, and may panic.
    pub(crate) fn revalidate(&self, reader: Reader) -> Option<Cause> {
        let _untracked = ModeGuard::untracked();
        let edges = self.0.graph.borrow().derived_edges(reader);
        for edge in edges {
            let read = edge.node.peek();
            if !edge.node.is_same_result(&edge.result, &read.result) {
                let (made_at, type_name) = (edge.node.made_at, edge.node.rules.type_name);
                return Some(Cause { made_at, written_at: edge.written_at, type_name });
            }
            let mut released = Released::default();
            let behind = self.0.graph.borrow_mut().repoint(&edge, &read, &mut released);
            self.remind_all(behind);
        }
        None
    }

    /// Drops the reader's dependencies, after which its index can be used again.
    #[inline]
    pub(crate) fn forget(&self, reader: Reader) {
        let edges = self.0.graph.borrow_mut().detach(reader);
        if let Some(first) = edges {
            self.release(first);
        }
    }

    #[inline]
    pub(crate) fn set_headroom(&self, headroom: Headroom) {
        self.0.graph.borrow_mut().set_headroom(headroom);
    }

    /// Gives memory back if most dependencies have gone. Call it after a batch of `forget`s; it
    /// costs one comparison otherwise.
    #[inline]
    pub(crate) fn trim(&self) {
        // Own writes name slots too, and their pass must hear of them.
        if self.0.graph.borrow().is_sparse() && !self.has_own_writes() {
            let behind = self.0.graph.borrow_mut().compact();
            self.remind_all(behind);
            self.0.notices.borrow_mut().shrink_to_fit();
            self.0.passes.own_writes().borrow_mut().shrink_to_fit();
            self.0.inbox.trim();
        }
    }

    #[inline]
    pub(super) fn end_run(&self, reader: Reader) {
        let unconfirmed = self.0.graph.borrow_mut().end_run(reader);
        if let Some(first) = unconfirmed {
            self.release(first);
        }
    }

    /// What the edges held is dropped with the graph no longer borrowed.
    fn release(&self, first_edge: u32) {
        let lone_cell = self.0.graph.borrow_mut().release_lone_cell(first_edge);
        if lone_cell.is_none() {
            let mut released = Released::default();
            self.0.graph.borrow_mut().release(first_edge, &mut released);
        }
    }

    /// Returns whether the cell has a newer version than was read, which calls for `remind`.
    #[inline]
    pub(super) fn track_cell(&self, reader: Reader, cell: &Arc<StateCell>, stamp: Stamp) -> bool {
        let seen = committed(stamp, || Current::get().time());
        self.0.graph.borrow_mut().track_cell(reader, cell, seen);
        // Checked after subscribing: a commit either finds the subscription or shows here.
        cell.latest_stamp() > seen
    }

    pub(super) fn track_derived(
        &self,
        reader: Reader,
        node: &Arc<DerivedNode>,
        read: &DerivedRead,
    ) {
        let mut released = Released::default();
        let behind = self.0.graph.borrow_mut().track_derived(reader, node, read, &mut released);
        self.remind_all(behind);
    }

    pub(super) fn remind(&self, cell: &Arc<StateCell>) {
        self.0.inbox.remind(cell);
    }

    #[inline]
    fn remind_all(&self, cells: Behind) {
        if !cells.is_empty() {
            cells.iter().for_each(|cell| self.remind(cell));
        }
    }
}

/// Whoever saw a private write is up to date with the commits up to its snapshot's `time`.
#[inline]
fn committed(stamp: Stamp, time: impl FnOnce() -> Stamp) -> Stamp {
    if stamp.is_private() { time() } else { stamp }
}
