//! An observable list over a persistent counted B-tree.

mod diff;
mod frozen;
mod handle;
mod tree;

pub use diff::Splice;
pub use frozen::{FrozenList, ListIter};
pub use handle::StateList;
