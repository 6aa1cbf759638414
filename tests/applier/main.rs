//! The boundary to the host's tree.

mod conformance;
mod host;
mod permutation;
mod recording;
mod tree;
