//! An observable list over a persistent counted B-tree.

mod diff;
mod frozen;
mod handle;
mod iter;
mod tree;

pub use diff::Splice;
pub use frozen::FrozenList;
pub use handle::StateList;
pub use iter::{ListIntoIter, ListIter};
