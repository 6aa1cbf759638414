//! The entries of a recording tree's log.

use std::fmt;

/// One change to a [`RecordingTree`](super::RecordingTree). Nodes go by their label at the time.
///
/// Each variant shows how it prints, which is what `assert_ops` compares.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// `create a`
    Create(String),
    /// `set a to b`
    Set {
        /// The label before.
        old: String,
        /// The label after.
        new: String,
    },
    /// `insert a into column at 0`
    Insert {
        /// The node that gained a child.
        parent: String,
        /// Where the child now is.
        index: usize,
        /// The child.
        child: String,
    },
    /// `remove a, b from column at 0`
    Remove {
        /// The node that lost children.
        parent: String,
        /// Where the first of them was.
        index: usize,
        /// The children.
        children: Vec<String>,
    },
    /// `move a, b in column from 0 to 2`
    Move {
        /// The node whose children moved.
        parent: String,
        /// Where the first of them was.
        from: usize,
        /// Where it now is.
        to: usize,
        /// The children.
        children: Vec<String>,
    },
    /// `release a`
    Release(String),
    /// `reuse a`
    Reuse(String),
    /// `deactivate a`
    Deactivate(String),
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Create(node) => write!(f, "create {node}"),
            Self::Set { old, new } => write!(f, "set {old} to {new}"),
            Self::Insert { parent, index, child } => {
                write!(f, "insert {child} into {parent} at {index}")
            }
            Self::Remove { parent, index, children } => {
                write!(f, "remove {} from {parent} at {index}", children.join(", "))
            }
            Self::Move { parent, from, to, children } => {
                write!(f, "move {} in {parent} from {from} to {to}", children.join(", "))
            }
            Self::Release(node) => write!(f, "release {node}"),
            Self::Reuse(node) => write!(f, "reuse {node}"),
            Self::Deactivate(node) => write!(f, "deactivate {node}"),
        }
    }
}
