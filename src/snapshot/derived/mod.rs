//! Values calculated from state: lazy, cached, and right in every snapshot.

mod evaluation;
mod handle;
mod resolve;
mod session;
mod teardown;

pub(super) use evaluation::{Dependency, DerivedRead};
pub use handle::Derived;
pub(super) use session::collect;
