//! Values calculated from state: lazy, cached, and right in every snapshot.

mod evaluation;
mod handle;
mod node;
mod resolve;
mod session;
mod teardown;
mod walk;

pub(super) use evaluation::{Evaluation, Input, Link};
pub use handle::Derived;
pub(super) use node::DerivedNode;
pub(super) use resolve::DerivedRead;
pub(super) use session::collect;
