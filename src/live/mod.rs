//! Live literals: edit a string, number or boolean in a composable, save the file, and the running
//! debug build shows it with its state kept.
//!
//! ```no_run
//! let _watcher = reprise::live::watch(|report| eprintln!("{report}"))?;
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! Each literal becomes a state, so an edit runs only the scopes that use it. A build without debug
//! assertions has no such states, and watches nothing.

mod edit;
mod literal;
mod report;
mod tokens;
mod watcher;

pub(crate) mod support {
    pub use super::literal::{Literal, LiteralType, Literals, Value as LiteralValue, live};
}

pub use report::Report;
pub use watcher::{Watcher, watch};
