//! Who read what, and who has to hear of a change.

mod graph;
mod subscriber;
mod tracker;
mod trigger;

pub(super) use subscriber::Parked;
pub(crate) use subscriber::{Cause, Listener, Reader, Stale, Subscriber};
use tracker::Observation;
pub use tracker::untracked;
pub(super) use tracker::{
    ModeGuard, cell_read, derived_read, is_calculating, is_muted, is_tracking,
};
pub(crate) use trigger::{Subject, Trigger};
