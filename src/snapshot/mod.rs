//! Observable state with snapshot isolation.
//!
//! Read in this order: `store` (committed versions), `view` (pins and snapshots over them),
//! `track` (who read what), `derived`; then the handles, which add only types.
//!
//! # Invariants
//! - A commit takes the next time and installs all its versions and notices under the commit lock.
//!   A snapshot is a time taken under that lock, so it sees each commit whole or not at all.
//! - A superseded version stays exactly as long as some open snapshot sees it.
//! - Locks are taken in this order: writer locks (cells' by id, or one snapshot's), a snapshot's
//!   contents, the commit lock, a cell's core. Only a commit holds several cores. User code runs
//!   under writer locks only, and cannot write there. Readers never take a writer lock.
//! - A write with no user code in between may skip the writer lock: with the core locked it checks
//!   that the version is the one it compared with, and that nobody holds the writer lock.
//! - Each edge of a subscriber knows the version that its reader saw. If the cell has a newer one,
//!   a notice for it is queued, or the reader has been reported.

mod confined;
mod derived;
mod info;
mod list;
mod map;
mod observer;
mod policy;
#[cfg(feature = "serde")]
mod serde;
mod shared;
mod state;
mod store;
mod stream;
mod sync;
#[cfg(test)]
mod tests;
mod track;
mod value;
mod view;

pub(crate) use confined::drop_returned;
pub use confined::{ThreadDerived, ThreadState};
pub use derived::Derived;
pub use info::{StateId, StateInfo};
pub use list::{FrozenList, ListIntoIter, ListIter, Splice, StateList};
pub use map::{FrozenMap, FrozenSet, MapIter, SetIter, StateMap, StateSet};
pub use observer::Observer;
pub use policy::{NeverEqual, PointerIdentity, Policy, StructuralEquality};
pub use state::State;
pub use store::{ChangeListener, on_change};
pub use stream::{StateStream, state_stream};
pub use track::untracked;
pub(crate) use track::{Cause, Listener, Reader, Stale, Subject, Subscriber, Trigger};
pub use value::Ref;
pub use view::{ApplyError, MutableSnapshot, Snapshot, global, transact, try_transact};
pub(crate) use view::{Pin, PinGuard};
