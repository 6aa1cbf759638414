//! The boundary to the host's tree.

mod conformance;
mod permutation;
mod recording;
mod tree;
