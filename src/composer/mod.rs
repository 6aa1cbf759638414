//! Runs composables against the slot table, and commits what they describe.
//!
//! Read in this order: `layout` and `scope` (what is kept), `matching`, `group` and `call` (how a
//! run finds it again), `pass` (which scopes run), `commit` (what the host hears), `runtime` (the
//! steps of a frame). The other modules each add one feature on top.
//!
//! # Invariants
//! - A pass never calls the host and never starts an effect. It leaves marks in the table and in its
//!   composition's `Changes`, and any number of passes may precede a commit.
//! - The table is whole whenever user code runs, and guards make it so again on unwinding.
//! - A scope that has work is linked to its parent, and so on up to a scope on the pass's path, a
//!   root, or the top of something removed.
//! - A composition commits only when its root has no work and none of its scopes sleeps on a
//!   failure. So scopes are freed only when no list of due children names them.

mod binding;
mod boundary;
mod call;
mod chains;
mod check;
mod child;
mod commit;
mod composition;
mod context;
mod core;
mod env;
mod error;
mod group;
pub(crate) mod handle;
mod info;
mod input;
mod items;
mod key_path;
mod layout;
mod lifecycle;
mod local;
mod manual;
mod matching;
mod memo;
mod movable;
mod node;
pub(crate) mod params;
mod pass;
mod paused;
mod property;
mod remember;
mod reuse;
mod runtime;
mod scope;
mod subcomposer;
mod target;
mod ticket;
mod tools;
mod unit;
mod warning;

pub use boundary::Caught;
pub use child::{CompositionContext, OwnedComposition};
pub use composition::Composition;
pub use context::Composer;
pub(crate) use core::Core;
pub use error::{Error, ErrorKind, StackFrame};
pub(crate) use error::{discard_panic, panic_message};
pub use group::Group;
pub use info::{Info, Kind, Site};
pub use input::{Copied, Given, Input, Kept, Lent, Text};
#[cfg(feature = "serde")]
pub(crate) use key_path::KeyPart;
pub use lifecycle::Lifecycle;
pub(crate) use lifecycle::Reporter;
pub use local::{Local, Locals};
pub use movable::Movable;
pub use node::NodeBuilder;
pub(crate) use pass::{ShouldPause, is_composing};
pub use paused::PausedComposition;
pub use remember::Invalidator;
pub(crate) use runtime::{Demand, Parent, Present, Runtime};
pub use subcomposer::{Subcomposer, Sublayout};
pub(crate) use tools::Monitor;
#[cfg(feature = "inspect")]
pub(crate) use tools::records;
pub use warning::Warning;
