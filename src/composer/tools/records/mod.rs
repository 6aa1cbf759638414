//! What the composer writes down for an inspector.
//!
//! `arguments` is what the macro expands to. `recorder` and `journal` take in what the hooks report.
//! The other modules are what a user gets to see.

pub(crate) mod arguments;
mod cause;
mod journal;
mod outline;
mod parameter;
mod recorder;
mod stability;

pub use cause::{Cause, Run, Write};
pub use outline::{Node, Outline, Status};
pub(crate) use parameter::Arguments;
pub use parameter::{Compared, Obstacle, Parameter};
pub(crate) use recorder::Recorder;
pub use stability::{Blame, Composable, ParameterUse, StabilityReport};

use std::fmt;

/// Writes `items` with `separator` between them.
fn write_joined(
    f: &mut fmt::Formatter<'_>,
    items: impl IntoIterator<Item: fmt::Display>,
    separator: &str,
) -> fmt::Result {
    for (index, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if index == 0 { "" } else { separator })?;
    }
    Ok(())
}

/// Prints as "1 run" or "2 runs".
fn counted(count: u64, noun: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| write!(f, "{count} {noun}{}", if count == 1 { "" } else { "s" }))
}
