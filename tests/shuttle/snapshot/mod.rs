//! The library's snapshot system, compiled here with another `sync` module.

mod sync;

#[path = "../../../src/snapshot/confined/mod.rs"]
mod confined;
#[path = "../../../src/snapshot/derived/mod.rs"]
mod derived;
#[path = "../../../src/snapshot/info.rs"]
mod info;
#[path = "../../../src/snapshot/map/mod.rs"]
mod map;
#[path = "../../../src/snapshot/policy.rs"]
mod policy;
#[path = "../../../src/snapshot/shared.rs"]
mod shared;
#[path = "../../../src/snapshot/state.rs"]
mod state;
#[path = "../../../src/snapshot/store/mod.rs"]
mod store;
#[path = "../../../src/snapshot/track/mod.rs"]
mod track;
#[path = "../../../src/snapshot/value.rs"]
mod value;
#[path = "../../../src/snapshot/view/mod.rs"]
mod view;

pub(crate) use derived::Derived;
pub(crate) use map::StateMap;
use policy::{Policy, StructuralEquality};
pub(crate) use state::State;
pub(crate) use store::on_change;
pub(crate) use track::{Stale, Subscriber};
pub(crate) use view::{MutableSnapshot, PinGuard, Snapshot, transact};
