//! What the browser needs of a file system.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::time::SystemTime;

/// A file system. It is called on background threads alone, and may block.
pub(crate) trait Files: Send + Sync + reprise::Stable {
    fn list(&self, folder: &Path) -> io::Result<Box<dyn Iterator<Item = io::Result<Entry>>>>;

    /// The first `limit` bytes of a regular file.
    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Folder,
    File {
        size: u64,
    },
    /// A pipe, a socket or a device.
    Special,
    /// A link that leads nowhere, say.
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub(crate) name: Box<OsStr>,
    /// The name as filtering and sorting see it.
    pub(crate) folded: Box<str>,
    pub(crate) kind: Kind,
    pub(crate) is_link: bool,
    pub(crate) modified: Option<SystemTime>,
}

impl Entry {
    pub(crate) fn new(
        name: OsString,
        kind: Kind,
        is_link: bool,
        modified: Option<SystemTime>,
    ) -> Self {
        let folded = fold(&name.to_string_lossy()).into();
        Self { name: name.into(), folded, kind, is_link, modified }
    }

    pub(crate) fn is_folder(&self) -> bool {
        self.kind == Kind::Folder
    }

    /// The marks of `ls -F`.
    pub(crate) fn mark(&self) -> &'static str {
        match (self.is_link, self.is_folder()) {
            (true, true) => "@/",
            (true, false) => "@",
            (false, true) => "/",
            (false, false) => "",
        }
    }
}

/// Sorts by name, folders first.
pub(crate) fn sort_by_name(entries: &mut [Entry]) {
    fn rank(entry: &Entry) -> impl Ord {
        (!entry.is_folder(), &entry.folded, &entry.name)
    }
    entries.sort_unstable_by(|a, b| rank(a).cmp(&rank(b)));
}

/// Lowers each letter on its own, so that a part of a name folds to a part of the folded name.
pub(crate) fn fold(text: &str) -> String {
    text.chars().flat_map(char::to_lowercase).collect()
}
