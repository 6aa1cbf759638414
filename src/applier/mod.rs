//! The boundary between the runtime and the host's tree.

mod batch;
mod contract;
mod lent;
mod moves;
mod outline;
mod permutation;
mod printing;
mod tree;

pub use batch::{Insertions, Removals};
pub use contract::Applier;
pub(crate) use lent::{AnyNodes, Handle, Host, Lent, Nodes, Notice};
pub use moves::Move;
pub(crate) use outline::{ElementId, Outline, Splices};
pub use permutation::{NotAPermutation, Permutation};
pub use tree::{NodeId, Tree};

#[cfg(doctest)]
#[doc = include_str!("../../docs/hosts.md")]
struct Manual;
