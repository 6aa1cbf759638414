//! The committed state of the process: versions, the clock, and notices to subscribers.

mod cell;
mod commit;
mod inbox;
mod keys;
mod links;
mod listeners;
mod stamp;
mod timeline;
mod writer;

pub(super) use cell::{StateCell, Version};
pub(super) use commit::{Author, Commit, OwnWrite};
pub(super) use inbox::{Inbox, InboxId, Notice, Watcher};
pub(super) use keys::{ChangedKeys, KeyCells};
pub use listeners::{ChangeListener, on_change};
pub(super) use stamp::Stamp;
pub(super) use timeline::{Lease, now};
pub(super) use writer::Update;
