//! The boundary between the runtime and the host's tree.

mod contract;
mod moves;
mod permutation;
mod printing;
mod tree;

pub use contract::Applier;
pub use moves::Move;
pub use permutation::{NotAPermutation, Permutation};
pub use tree::{NodeId, Tree};
