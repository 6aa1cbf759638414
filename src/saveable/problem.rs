//! What can go wrong with one entry, and with the data as a whole.

use std::fmt;

use super::format::VERSION;

/// An entry of saved state that was not restored or not saved. The others are not affected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveProblem {
    pub(super) kind: SaveProblemKind,
    pub(super) line: Option<usize>,
    pub(super) entry: Option<String>,
    pub(super) data: Option<String>,
    pub(super) reason: String,
}

/// The cause of a [`SaveProblem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SaveProblemKind {
    /// A line is not as it was written.
    Damaged,
    /// The data is cut short, or lines are gone from it.
    Incomplete,
    /// The value does not fit the type that now has its name, or the saver refused it.
    Mismatched,
    /// The value was saved with other inputs, and so is reset.
    Outdated,
    /// The value cannot be serialised, or cannot be read back. It is not saved.
    Unsavable,
    /// The value is saved, but reads back unequal.
    Altered,
    /// The value is under a key that has no lasting form, such as an enum, and is not saved.
    UnstableKey,
}

impl SaveProblem {
    /// The cause.
    pub fn kind(&self) -> SaveProblemKind {
        self.kind
    }

    /// The line of the restored data, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The entry's path, such as `[Int(7),Value("count",0)]`, as far as it can be read.
    pub fn entry(&self) -> Option<&str> {
        self.entry.as_deref()
    }

    /// The damaged line, or the value that was not restored or not saved. No save will have it.
    pub fn data(&self) -> Option<&str> {
        self.data.as_deref()
    }
}

impl fmt::Display for SaveProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("saved state")?;
        if let Some(entry) = &self.entry {
            write!(f, " {entry}")?;
        }
        if let Some(line) = self.line {
            write!(f, " at line {line}")?;
        }
        let (what, remedy) = match self.kind {
            SaveProblemKind::Damaged => ("is damaged", "The line is left out"),
            SaveProblemKind::Incomplete => ("is incomplete", "What is missing starts afresh"),
            SaveProblemKind::Mismatched => (
                "does not fit",
                "It starts afresh. Give a changed type a new name, or a `Saver` that reads both forms",
            ),
            SaveProblemKind::Outdated => ("is out of date", "It starts afresh"),
            SaveProblemKind::Unsavable => ("is not saved", "Convert it with a `Saver`"),
            SaveProblemKind::Altered => ("is not saved exactly", "Convert it with a `Saver`"),
            SaveProblemKind::UnstableKey => (
                "is not saved",
                "Key it by numbers, text or a tuple of them, or show it through a `StateHolder`",
            ),
        };
        write!(f, " {what}: {}. {remedy}", self.reason)
    }
}

impl std::error::Error for SaveProblem {}

/// Why no entry at all was restored. Keep the data: saving over it would lose it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RestoreError {
    /// The data is in this later version of the format.
    NewerVersion(u64),
    /// The data has neither the header nor any whole entry.
    NotSavedState,
}

impl fmt::Display for RestoreError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NewerVersion(version) => write!(
                f,
                "the saved state has format version {version}, and this program reads up to \
                 version {VERSION}. Use the newer program that wrote it"
            ),
            Self::NotSavedState => f.write_str(
                "the data is empty or is not saved state, which is UTF-8 text that starts with `reprise-saved-state`",
            ),
        }
    }
}

impl std::error::Error for RestoreError {}
