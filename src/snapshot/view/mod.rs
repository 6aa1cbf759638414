//! What a thread sees, and where its writes go: the global state, a frame's pin or a snapshot.

mod access;
mod apply;
mod branch;
mod context;
mod overlay;
mod pin;
mod snapshot;

pub(super) use access::{Access, modify, read, set, version};
pub use apply::ApplyError;
pub(super) use context::{Current, Entered, WriteBan, epoch, horizon};
pub(super) use pin::Passes;
pub(crate) use pin::{Pin, PinGuard};
pub use snapshot::{MutableSnapshot, Snapshot, global, transact, try_transact};
