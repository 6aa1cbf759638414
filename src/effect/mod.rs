//! Effects, tasks and the frame clock.

mod cleanup;

pub use cleanup::Cleanup;
