//! The start of a line in a printed tree.

use std::fmt;

/// Deeper lines state their depth, or the text of a chain would grow with its length squared.
const DEEPEST: usize = 40;

/// Two spaces for each level.
pub(crate) fn indent(f: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
    write!(f, "{:1$}", "", 2 * depth.min(DEEPEST))?;
    if depth > DEEPEST {
        write!(f, "[depth {depth}] ")?;
    }
    Ok(())
}
