//! The boundary to the host's tree.

mod permutation;
mod tree;
