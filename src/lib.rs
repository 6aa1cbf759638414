//! The Jetpack Compose runtime model as a Rust library.

mod applier;
pub mod testing;

pub use applier::{Applier, Move, NodeId, NotAPermutation, Permutation, Tree};

mod snapshot;
pub use snapshot::{
    ApplyError, ChangeListener, Derived, MutableSnapshot, NeverEqual, PointerIdentity, Policy, Ref,
    Snapshot, State, StateId, StateInfo, StructuralEquality, global, on_change, transact,
    try_transact, untracked,
};
