//! State that outlives its composition, and the process.
//!
//! Read in this order: `record` (what is saved), `store` (how a call finds its record), `value` (the
//! calls), `shelves` (content that is away), which `holder` and `registry` both wrap, and `format`.
//!
//! # Invariants
//! - A record leaves its store only when the call that claimed it is committed. A pass that fails,
//!   pauses or is abandoned loses nothing.
//! - Every record that is not written or not restored is reported as a `SaveProblem`.
//! - No cell is borrowed while a saver or the host's callback runs.

mod codec;
mod format;
mod holder;
mod problem;
mod record;
mod registry;
mod saver;
mod shelves;
mod store;
mod value;

pub use holder::StateHolder;
pub use problem::{RestoreError, SaveProblem, SaveProblemKind};
pub use registry::StateRegistry;
pub use saver::Saver;
