//! Saved values, and the paths that they are filed under.

use std::any::Any;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::composer::KeyPart;

/// The names of the variants are part of the format.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Step {
    Int(i128),
    Text(String),
    Bytes(Vec<u8>),
    /// A name, and the number of the call among those that share it.
    Value(String, u32),
    Holder(String, u32),
    /// One of the keys of the holder before it.
    Held(String),
    /// The type of the key before it, which another build could take for another key. A path with
    /// one is never written, and so never read.
    #[serde(skip_deserializing)]
    Unstable(String),
}

impl Step {
    pub(super) fn number_mut(&mut self) -> Option<&mut u32> {
        match self {
            Self::Value(_, number) | Self::Holder(_, number) => Some(number),
            _ => None,
        }
    }
}

impl From<&KeyPart> for Step {
    fn from(part: &KeyPart) -> Self {
        match part.clone() {
            KeyPart::Int(value) => Self::Int(value),
            KeyPart::Text(text) => Self::Text(text),
            KeyPart::Bytes(bytes) => Self::Bytes(bytes),
            KeyPart::Unstable(type_name) => Self::Unstable(type_name.to_owned()),
        }
    }
}

pub(super) type Path = Vec<Step>;

/// Whether a path ends in its only `Value`, and has a `Held` after each `Holder` and nowhere else.
pub(super) fn is_well_formed(path: &[Step]) -> bool {
    let may_follow = |pair: &[Step]| {
        !matches!(pair[0], Step::Value(..))
            && matches!(pair[0], Step::Holder(..)) == matches!(pair[1], Step::Held(_))
    };
    matches!(path.last(), Some(Step::Value(..)))
        && !matches!(path[0], Step::Held(_))
        && path.windows(2).all(may_follow)
}

/// The type of the outermost key that keeps a path from being written.
pub(super) fn unstable_key(path: &[Step]) -> Option<&str> {
    path.iter().find_map(|step| match step {
        Step::Unstable(type_name) => Some(&type_name[..]),
        _ => None,
    })
}

pub(super) struct Record {
    pub(super) inputs: String,
    /// `None` if the value could not be encoded.
    pub(super) text: Option<String>,
    pub(super) flaw: Option<Flaw>,
    /// The line of the restored data that it is from, and its whole path there.
    pub(super) origin: Option<(usize, String)>,
}

/// Why the text is not as good as the value, which is kept for content that returns in this process.
pub(super) struct Flaw {
    pub(super) reason: String,
    pub(super) value: Box<dyn Any>,
}

/// Each path is relative to whatever holds the records.
pub(super) type Records = Vec<(Path, Rc<Record>)>;

pub(super) fn prefixed(prefix: Path, records: Records) -> impl Iterator<Item = (Path, Rc<Record>)> {
    records.into_iter().map(move |(path, record)| ([&prefix[..], &path].concat(), record))
}
