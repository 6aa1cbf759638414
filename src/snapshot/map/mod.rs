//! Observable maps and sets over a persistent hash trie.

mod frozen;
mod handle;
mod iter;
mod set;
mod trie;

pub use frozen::FrozenMap;
pub use handle::StateMap;
pub use iter::{MapIter, SetIter};
pub use set::{FrozenSet, StateSet};
