//! Tools for testing composables and appliers.
//!
//! A [`Host`] runs composables in virtual time, on a tree that records its changes.
//! [`Conformance`] checks an applier of your own.
//!
//! ```
//! use reprise::prelude::*;
//! use reprise::testing::{Host, RecordingTree, column, text};
//!
//! #[composable]
//! fn counter(cx: &mut Composer<RecordingTree>, count: &State<i32>) {
//!     column(cx, |cx| {
//!         text(cx, "count");
//!         text(cx, count.get());
//!     });
//! }
//!
//! let count = State::new(0);
//! let shown = count.clone();
//! let mut host = Host::new(move |cx| counter(cx, &shown));
//! assert_eq!(host.text(), "column[count, 0]");
//!
//! count.set(1);
//! host.frame();
//! host.assert_runs(&["counter"]);
//! host.assert_ops(&["set 0 to 1"]);
//! ```

mod conformance;
mod host;
mod invariants;
mod nodes;
mod op;
mod recording;
mod script;

pub use conformance::{Conformance, Nonconformance};
pub use host::Host;
pub use invariants::check_invariants;
pub use nodes::{column, node, row, text};
pub use op::Op;
pub use recording::RecordingTree;

#[cfg(doctest)]
#[doc = include_str!("../../docs/testing.md")]
struct Manual;
