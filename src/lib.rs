//! The Jetpack Compose runtime model as a Rust library.

mod applier;
pub mod testing;

pub use applier::{Applier, Move, NodeId, NotAPermutation, Permutation, Tree};

mod snapshot;
pub use snapshot::{
    ApplyError, ChangeListener, Derived, FrozenList, FrozenMap, FrozenSet, ListIter,
    MutableSnapshot, NeverEqual, Observer, PointerIdentity, Policy, Ref, Snapshot, Splice, State,
    StateId, StateInfo, StateList, StateMap, StateSet, StateStream, StructuralEquality,
    ThreadDerived, ThreadState, global, on_change, state_stream, transact, try_transact, untracked,
};
