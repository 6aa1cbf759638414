//! Tools for testing composables and appliers.

mod conformance;
mod op;
mod recording;
mod script;

pub use conformance::{Conformance, Nonconformance};
pub use op::Op;
pub use recording::RecordingTree;
