//! The Jetpack Compose runtime model as a Rust library.

mod applier;

pub use applier::{Applier, Move, NodeId, NotAPermutation, Permutation, Tree};
