//! State, snapshots, derived values and collections, through the public API.

mod confined;
mod derived;
mod list;
mod map;
mod model;
mod observer;
#[cfg(feature = "serde")]
mod serde;
mod snapshots;
mod state;
mod stream;
mod support;
mod threads;
