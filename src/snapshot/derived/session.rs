//! What one outermost read of a derived value has found so far.
//!
//! Another thread, in another snapshot, can overwrite a node's cache at any time. Keeping the
//! results here too means that no calculation runs twice for one read.

use std::cell::RefCell;
use std::mem::{self, ManuallyDrop};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use smallvec::{SmallVec, smallvec};

use super::evaluation::{Dependencies, Dependency, DerivedNode, Evaluation};
use crate::snapshot::store::Stamp;
use crate::snapshot::sync::thread_local;

/// How many calculations may be running inside one another.
const MAX_DEPTH: usize = 256;

/// A node's serial number, and the epoch of the view that it was read in.
type Key = (Stamp, Stamp);

/// Empty between reads, so it needs no destructor.
struct Session {
    results: Vec<(Key, Arc<Evaluation>)>,
    /// Finds the first `indexed` results. A chain only ever asks for the last, so it is lazy.
    index: Option<HashMap<Key, usize>>,
    indexed: usize,
    /// The nodes whose reads are under way, outermost first.
    reading: SmallVec<[Key; 2]>,
    /// What the running calculations have read, outermost first, and where the innermost starts.
    reads: SmallVec<[Dependency; 4]>,
    first_read: usize,
}

impl Session {
    const EMPTY: Self = Self {
        results: Vec::new(),
        index: None,
        indexed: 0,
        reading: SmallVec::new_const(),
        reads: SmallVec::new_const(),
        first_read: 0,
    };

    fn remove_repeats(&mut self) {
        let mut known = HashSet::with_capacity_and_hasher(
            self.reads.len() - self.first_read,
            Default::default(),
        );
        let mut kept = self.first_read;
        for position in self.first_read..self.reads.len() {
            if known.insert(self.reads[position].id()) {
                self.reads.swap(kept, position);
                kept += 1;
            }
        }
        self.reads.truncate(kept);
    }
}

thread_local! {
    static SESSION: ManuallyDrop<RefCell<Session>> = const { ManuallyDrop::new(RefCell::new(Session::EMPTY)) };
}

#[inline]
fn with_session<R>(f: impl FnOnce(&mut Session) -> R) -> R {
    SESSION.with(|session| f(&mut session.borrow_mut()))
}

/// One read that could not be answered from the cache. The outermost ends the session.
pub(super) struct Reading {
    outer_first_read: usize,
}

impl Reading {
    pub(super) fn start(node: &Arc<DerivedNode>, epoch: Stamp) -> Self {
        let key = (node.serial, epoch);
        let (is_cycle, depth) =
            with_session(|session| (session.reading.contains(&key), session.reading.len()));
        if is_cycle {
            cycle(node);
        }
        assert!(
            depth < MAX_DEPTH,
            "derived values are calculated more than {MAX_DEPTH} deep inside one another, at {}: \
             read the values of a long chain in order as you build it",
            node.info()
        );
        with_session(|session| {
            session.reading.push(key);
            Self {
                outer_first_read: mem::replace(&mut session.first_read, session.reads.len()),
            }
        })
    }
}

impl Drop for Reading {
    fn drop(&mut self) {
        let _ended = with_session(|session| {
            session.reading.pop();
            session.first_read = self.outer_first_read;
            session
                .reading
                .is_empty()
                .then(|| mem::replace(session, Session::EMPTY))
        });
    }
}

/// Adds a read to those of the innermost calculation.
#[inline]
pub(crate) fn collect(read: Dependency) {
    with_session(|session| {
        // A loop over a few states must not make the list grow without end.
        if session.reads.len() == session.reads.capacity() && session.reads.len() >= 1024 {
            session.remove_repeats();
            session.reads.reserve(session.reads.len());
        }
        session.reads.push(read);
    });
}

/// Takes what the innermost calculation has read, in order.
#[inline]
pub(super) fn take_reads() -> Dependencies {
    with_session(|session| {
        match session.reads.len() - session.first_read {
            1 => {
                return session
                    .reads
                    .pop()
                    .map_or_else(Dependencies::new, |only| smallvec![only]);
            }
            0 | 2 => {}
            _ => session.remove_repeats(),
        }
        session.reads.drain(session.first_read..).collect()
    })
}

#[cold]
pub(super) fn cycle(node: &Arc<DerivedNode>) -> ! {
    panic!(
        "a derived value depends on itself: {} is read during its own calculation, directly or \
         through other derived values",
        node.info()
    )
}

#[inline]
pub(super) fn remember(node: &DerivedNode, epoch: Stamp, evaluation: Arc<Evaluation>) {
    with_session(|session| session.results.push(((node.serial, epoch), evaluation)));
}

/// The newest result, if it is this node's.
#[inline]
pub(super) fn just_found(node: &DerivedNode, epoch: Stamp) -> Option<Arc<Evaluation>> {
    with_session(|session| {
        let (key, evaluation) = session.results.last()?;
        (*key == (node.serial, epoch)).then(|| evaluation.clone())
    })
}

#[inline]
pub(super) fn found(node: &DerivedNode, epoch: Stamp) -> Option<Arc<Evaluation>> {
    with_session(
        |Session {
             results,
             index,
             indexed,
             ..
         }| {
            if results.is_empty() {
                return None;
            }
            let index = index.get_or_insert_default();
            index.extend((*indexed..results.len()).map(|position| (results[position].0, position)));
            *indexed = results.len();
            Some(results[*index.get(&(node.serial, epoch))?].1.clone())
        },
    )
}
