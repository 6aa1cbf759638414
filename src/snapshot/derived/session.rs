//! What one outermost read of a derived value has found so far.
//!
//! Another thread, in another snapshot, can overwrite a node's cache at any time. Keeping the
//! results here too means that a read does not go through the same values again and again.

use std::cell::RefCell;
use std::mem::{self, ManuallyDrop};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::evaluation::{Evaluation, Inputs, Stamps};
use super::{DerivedNode, Input};
use crate::snapshot::info::StateId;
use crate::snapshot::store::{Stamp, Version};
use crate::snapshot::sync::{AtomicU64, global, thread_local};
use crate::snapshot::value::Value;

/// How many calculations may be running inside one another.
const MAX_DEPTH: usize = 256;

/// A node's serial number, and the epoch of the view that it was read in.
type Key = (Stamp, Stamp);

/// How many sessions had begun at some moment. A session looks among its results only for a node
/// whose outcome was written since it began.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Moment(u64);

global! { static SESSIONS: AtomicU64 = AtomicU64::new(0); }

impl Moment {
    #[inline]
    pub(super) fn now() -> Self {
        Self(SESSIONS.load(Relaxed))
    }
}

pub(super) struct Found {
    pub(super) key: Key,
    pub(super) result: Version,
    /// The serial number of the evaluation that goes with it.
    pub(super) evaluation: Stamp,
    pub(super) kept: Option<Arc<Evaluation>>,
}

struct Read {
    id: StateId,
    stamp: Stamp,
    /// `None` for the input that was handed to the calculation.
    input: Option<Input>,
}

/// A changed input, which the calculation that it made necessary gets without a look-up.
struct Handed {
    key: Key,
    id: StateId,
    result: Version,
}

/// The part of a session that belongs to its innermost calculation.
struct Level {
    first_read: usize,
    handed: Option<Handed>,
}

/// Empty between reads, so it needs no destructor.
struct Session {
    since: Moment,
    results: Vec<Found>,
    /// Finds the first `indexed` results. Most sessions never ask, so it is lazy.
    index: Option<HashMap<Key, usize>>,
    indexed: usize,
    /// The nodes whose reads are under way, outermost first.
    reading: SmallVec<[Key; 2]>,
    /// What the running calculations have read, outermost first.
    reads: Vec<Read>,
    level: Level,
}

impl Session {
    const EMPTY: Self = Self {
        since: Moment(0),
        results: Vec::new(),
        index: None,
        indexed: 0,
        reading: SmallVec::new_const(),
        reads: Vec::new(),
        level: Level { first_read: 0, handed: None },
    };

    #[inline(always)]
    fn push_read(&mut self, read: Read) {
        // A loop over a few states must not make the list grow without end.
        if self.reads.len() == self.reads.capacity() && self.reads.len() >= 1024 {
            self.remove_repeats();
            self.reads.reserve(self.reads.len());
        }
        self.reads.push(read);
    }

    #[inline(always)]
    fn has_read(&self, inputs: &[Input]) -> bool {
        let reads = self.reads[self.level.first_read..].iter();
        reads.len() == inputs.len() && reads.zip(inputs).all(|(read, input)| read.id == input.id())
    }

    #[inline(never)]
    fn remove_repeats(&mut self) {
        /// Up to this many reads, a scan is quicker than hashing.
        const SCANNED: usize = 16;

        let key = |read: &Read| (read.id, read.stamp);
        let (first, mut later) = (self.level.first_read, HashSet::default());
        let mut kept = first;
        for position in first..self.reads.len() {
            let read = key(&self.reads[position]);
            let mut earliest = self.reads[first..kept].iter().take(SCANNED);
            if !earliest.any(|earlier| key(earlier) == read)
                && (kept - first < SCANNED || later.insert(read))
            {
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
    outer: Level,
    pub(super) since: Moment,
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
            if depth == 0 {
                session.since = Moment(SESSIONS.fetch_add(1, Relaxed) + 1);
            }
            session.reading.push(key);
            let level = Level { first_read: session.reads.len(), handed: None };
            Self { outer: mem::replace(&mut session.level, level), since: session.since }
        })
    }
}

impl Drop for Reading {
    fn drop(&mut self) {
        let is_outermost = with_session(|session| {
            session.reading.pop();
            mem::swap(&mut session.level, &mut self.outer);
            session.reading.is_empty()
        });
        if is_outermost {
            let _ended = with_session(|session| mem::replace(session, Session::EMPTY));
        }
    }
}

/// Adds a read to those of the innermost calculation.
#[inline]
pub(crate) fn collect(input: Input, stamp: Stamp) {
    let (id, input) = (input.id(), Some(input));
    with_session(|session| session.push_read(Read { id, stamp, input }));
}

/// Reads `node`, if it is the input that was handed to the innermost calculation.
#[inline]
pub(super) fn read_handed(node: &DerivedNode, epoch: Stamp) -> Option<Value> {
    with_session(|session| {
        let handed = session.level.handed.as_ref()?;
        if handed.key != (node.serial, epoch) {
            return None;
        }
        let (id, Version { stamp, value }) = (handed.id, handed.result.clone());
        session.push_read(Read { id, stamp, input: None });
        Some(value)
    })
}

/// If the innermost calculation read exactly `inputs`, takes their stamps into `seen`.
#[inline(always)]
pub(super) fn take_same_reads(inputs: &[Input], seen: &mut [Stamp]) -> bool {
    with_session(|session| {
        if !session.has_read(inputs) {
            session.remove_repeats();
            if !session.has_read(inputs) {
                return false;
            }
        }
        // `inputs` holds all that is dropped here, so no user code runs.
        for seen in seen.iter_mut().rev() {
            *seen = session.reads.pop().expect("each input was read").stamp;
        }
        true
    })
}

/// Takes what the innermost calculation has read, in order, given the input it was `handed`.
pub(super) fn take_reads(handed: Option<Input>) -> (Inputs, Stamps) {
    with_session(|session| {
        session.remove_repeats();
        let reads = session.reads.drain(session.level.first_read..);
        reads.filter_map(|read| Some((read.input.or_else(|| handed.clone())?, read.stamp))).unzip()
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

/// Call this or [`hand_over_nothing`] before each calculation that follows another in one read.
#[inline(always)]
pub(super) fn hand_over(key: Key, id: StateId, result: &Version) {
    let _earlier = with_session(|session| match &mut session.level.handed {
        Some(handed) => {
            (handed.key, handed.id) = (key, id);
            handed.result.assign(result.stamp, &result.value)
        }
        nothing => {
            let result = result.clone();
            *nothing = Some(Handed { key, id, result });
            None
        }
    });
}

pub(super) fn hand_over_nothing() {
    let _earlier = with_session(|session| session.level.handed.take());
}

#[inline]
pub(super) fn remember(found: Found) {
    with_session(|session| session.results.push(found));
}

/// The result that was found for `node`, and its evaluation unless that is `cached`.
pub(super) fn found(
    node: &DerivedNode,
    cached: &Evaluation,
    epoch: Stamp,
) -> Option<(Version, Option<Arc<Evaluation>>)> {
    with_session(|session| {
        let (results, index) = (&session.results, session.index.get_or_insert_default());
        let unindexed = mem::replace(&mut session.indexed, results.len())..results.len();
        index.extend(unindexed.map(|position| (results[position].key, position)));
        let found = &results[*index.get(&(node.serial, epoch))?];
        let other = match found.evaluation == cached.serial {
            true => None,
            false => Some(found.kept.clone()?),
        };
        Some((found.result.clone(), other))
    })
}
