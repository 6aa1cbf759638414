//! The Jetpack Compose runtime as a Rust library. Plain functions describe a tree, state reads are
//! tracked, and each frame re-runs only what changed and edits the host's own tree.
//!
//! ```
//! use reprise::prelude::*;
//!
//! #[composable]
//! fn gauge(cx: &mut Composer<Tree<u32>>, level: &State<u32>) {
//!     cx.node(|tree| tree.add(0))
//!         .set(level.get(), |tree, node, level| tree[*node] = level);
//! }
//!
//! let (mut tree, level) = (Tree::new(0), State::new(1));
//! let mut recomposer = Recomposer::new();
//! let _app = recomposer.compose(tree.root(), clone!(level, move |cx| gauge(cx, &level)));
//! recomposer.frame(&mut tree, Default::default())?;
//!
//! level.set(2);
//! recomposer.frame(&mut tree, Default::default())?;
//! assert_eq!(tree.to_string(), "0\n  2\n");
//! # Ok::<(), reprise::Error>(())
//! ```
//!
//! | To | Start at |
//! | --- | --- |
//! | describe a tree | [`macro@composable`], and the methods of [`Composer`] |
//! | hold state | [`State`], [`Derived`], [`StateList`], [`transact`] |
//! | drive a tree of your own | [`Applier`], [`Recomposer`] |
//! | compose during layout | [`Subcomposer`], [`Observer`] |
//! | test | [`testing`] |
//!
//! The package's `docs` folder has a guide and the rest of the manual.

// Lets `#[composable]` name this crate from inside it.
extern crate self as reprise;

mod applier;
pub mod testing;

pub use applier::{
    Applier, Insertions, Move, NodeId, NotAPermutation, Permutation, Removals, Tree,
};

mod snapshot;
pub use snapshot::{
    ApplyError, ChangeListener, Derived, FrozenList, FrozenMap, FrozenSet, ListIntoIter, ListIter,
    MapIter, MutableSnapshot, NeverEqual, Observer, PointerIdentity, Policy, Ref, SetIter,
    Snapshot, Splice, State, StateId, StateInfo, StateList, StateMap, StateSet, StateStream,
    StructuralEquality, ThreadDerived, ThreadState, global, on_change, state_stream, transact,
    try_transact, untracked,
};

mod capacity;
mod composer;
mod effect;
mod erased;
mod indent;
#[cfg(feature = "inspect")]
pub mod inspect;
mod invariant;
#[cfg(feature = "live-literals")]
pub mod live;
mod pool;
mod prefetch;
mod recomposer;
mod sealed;
mod slot_table;
mod sorting;
mod trace;

#[doc = include_str!("../docs/composables.md")]
#[doc(inline)]
pub use attribute::composable;
pub use composer::params::rule::Stable;
pub use composer::{
    Caught, Composer, Composition, CompositionContext, Error, ErrorKind, Given, Input, Invalidator,
    Lent, Lifecycle, Local, Locals, Movable, NodeBuilder, OwnedComposition, PausedComposition,
    StackFrame, Subcomposer, Sublayout, Warning,
};
pub use effect::{Cleanup, Clock, FrameEnd, Latest, Task, TaskOutput, Tasks, TreeAccess};
pub use invariant::BrokenInvariant;
pub use recomposer::{NextFrame, Recomposer};
#[cfg(not(target_family = "wasm"))]
pub use recomposer::{Presenter, ThreadPresenter};
pub use slot_table::{Anchor, SlotError, SlotItem, SlotReader, SlotTable, SlotWriter};

#[cfg(feature = "serde")]
mod saveable;
#[cfg(feature = "serde")]
pub use saveable::{RestoreError, SaveProblem, SaveProblemKind, Saver, StateHolder, StateRegistry};

mod attribute {
    #[cfg(not(any(feature = "inspect", feature = "live-literals")))]
    pub use reprise_macros::composable;
    #[cfg(all(feature = "inspect", not(feature = "live-literals")))]
    pub use reprise_macros::inspected_composable as composable;
    #[cfg(all(feature = "live-literals", not(feature = "inspect")))]
    pub use reprise_macros::live_composable as composable;
    #[cfg(all(feature = "inspect", feature = "live-literals"))]
    pub use reprise_macros::live_inspected_composable as composable;
}

/// What nearly every file of composables needs.
pub mod prelude {
    pub use crate::{
        Applier, Composer, Composition, Derived, Local, Movable, Recomposer, State, StateList,
        StateMap, StateSet, ThreadState, Tree, clone, composable, named,
    };
}

#[doc(hidden)]
pub mod macro_support;

/// Runs the code of the manual as tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/guide.md")]
    struct Guide;
}
