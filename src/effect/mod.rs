//! Effects, tasks and the frame clock.
//!
//! Read in this order: `cleanup` (effects), `executor` and `launch` (tasks), `agenda` and `clock`
//! (time), `services` (what a frame calls).
//!
//! # Invariants
//! - Every task belongs to a lifecycle, so none outlives the commit that removes its call.
//! - A future is polled and dropped on the recomposer's thread, with nothing borrowed.
//! - Whatever makes a frame needed sooner rings the `Bell`, after it has recorded the need.

mod agenda;
mod bell;
mod cleanup;
mod clock;
mod executor;
mod latest;
mod launch;
mod never;
mod services;
mod tasks;
mod tree_access;

pub use cleanup::Cleanup;
pub use clock::{Clock, FrameEnd};
pub use executor::Task;
pub use latest::Latest;
pub use launch::TaskOutput;
pub(crate) use services::{Schedule, Services};
pub use tasks::Tasks;
pub use tree_access::TreeAccess;
