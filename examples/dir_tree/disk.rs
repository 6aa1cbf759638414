//! The data: an immutable picture of a folder, whose versions share what did not change.

use std::{
    ffi::{OsStr, OsString},
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Kind {
    File,
    Folder,
    /// A link is shown and never followed, so a loop of links is harmless.
    Link(PathBuf),
    Unreadable(io::ErrorKind),
}

/// With `Eq`, two `Arc`s of the same entry are equal without a look inside.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Entry {
    pub(crate) name: OsString,
    pub(crate) kind: Kind,
    /// A file's length, or the total of a folder's files. Sparse files can add up beyond `u64`.
    pub(crate) bytes: u128,
    /// Sorted by name.
    pub(crate) children: Vec<Arc<Entry>>,
}

/// Reads `path` and everything below it, unless it no longer exists.
///
/// `on_folder` is called just before each folder is listed.
pub(crate) fn read(path: &Path, on_folder: &mut impl FnMut(&Path)) -> Option<Arc<Entry>> {
    let mut entry = Entry {
        name: path.file_name().unwrap_or(path.as_os_str()).to_owned(),
        kind: Kind::File,
        bytes: 0,
        children: Vec::new(),
    };
    match entry.fill(path, on_folder).map_err(|error| error.kind()) {
        Ok(()) => {}
        Err(io::ErrorKind::NotFound) => return None,
        Err(error) => entry.kind = Kind::Unreadable(error),
    }
    Some(Arc::new(entry))
}

impl Entry {
    fn fill(&mut self, path: &Path, on_folder: &mut impl FnMut(&Path)) -> io::Result<()> {
        let metadata = path.symlink_metadata()?;
        if metadata.is_symlink() {
            self.kind = Kind::Link(path.read_link()?);
        } else if metadata.is_dir() {
            on_folder(path);
            // Listing first closes the folder, so depth does not use up file descriptors.
            let paths = fs::read_dir(path)?.map(|child| Ok(child?.path()));
            let paths: Vec<PathBuf> = paths.collect::<io::Result<_>>()?;
            self.kind = Kind::Folder;
            self.children.extend(paths.iter().filter_map(|child| read(child, on_folder)));
            self.children.sort_unstable_by(|a, b| a.name.cmp(&b.name));
            self.bytes = self.children.iter().map(|child| child.bytes).sum();
        } else {
            self.bytes = metadata.len().into();
        }
        Ok(())
    }

    /// Puts `new`, or nothing, at the path `names` below this folder, and mends the totals.
    pub(crate) fn replace(self: &mut Arc<Self>, names: &[&OsStr], new: Option<Arc<Self>>) {
        let Some((&name, deeper)) = names.split_first() else {
            return;
        };
        let Self { children, bytes, .. } = Arc::make_mut(self);
        match (children.binary_search_by(|child| child.name.as_os_str().cmp(name)), new) {
            (Ok(index), new) => {
                let child = &mut children[index];
                *bytes -= child.bytes;
                match (deeper, new) {
                    ([], None) => return drop(children.remove(index)),
                    ([], Some(new)) => *child = new,
                    (_, new) => child.replace(deeper, new),
                }
                *bytes += child.bytes;
            }
            (Err(index), Some(new)) if deeper.is_empty() => {
                *bytes += new.bytes;
                children.insert(index, new);
            }
            // Either it came and went, or the folder on its way has an event of its own.
            (Err(_), _) => {}
        }
    }
}
