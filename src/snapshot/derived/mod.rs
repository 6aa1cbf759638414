//! Values calculated from state: lazy, cached, and right in every snapshot.

mod evaluation;
mod handle;
mod resolve;
mod teardown;

pub(super) use evaluation::{Dependencies, Dependency, DerivedRead};
pub use handle::Derived;
