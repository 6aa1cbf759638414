//! The real file system.

use std::fs::{self, DirEntry, File};
use std::io::{self, Read};
use std::path::Path;

use crate::browser::{Entry, Files, Kind};

pub(crate) struct Disk;

impl Files for Disk {
    fn list(&self, folder: &Path) -> io::Result<Box<dyn Iterator<Item = io::Result<Entry>>>> {
        Ok(Box::new(fs::read_dir(folder)?.map(|found| Ok(entry(&found?)))))
    }

    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
        // Merely opening a pipe or a device can block, or have an effect.
        let refusal = || io::Error::other("Not a regular file");
        if !fs::metadata(file)?.is_file() {
            return Err(refusal());
        }
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::custom_flags(
            &mut options,
            rustix::fs::OFlags::NONBLOCK.bits().cast_signed(),
        );
        let file = options.read(true).open(file)?;
        // It may have been replaced in the meantime.
        if !file.metadata()?.is_file() {
            return Err(refusal());
        }
        let mut start = Vec::new();
        file.take(limit).read_to_end(&mut start)?;
        Ok(start)
    }
}

/// A link is described by what it leads to. What cannot be examined is listed all the same.
fn entry(found: &DirEntry) -> Entry {
    let is_link = found.file_type().is_ok_and(|kind| kind.is_symlink());
    let metadata = if is_link { fs::metadata(found.path()) } else { found.metadata() };
    let kind = match &metadata {
        Ok(metadata) if metadata.is_dir() => Kind::Folder,
        Ok(metadata) if metadata.is_file() => Kind::File { size: metadata.len() },
        Ok(_) => Kind::Special,
        Err(_) => Kind::Unknown,
    };
    let modified = metadata.and_then(|metadata| metadata.modified()).ok();
    Entry::new(found.file_name(), kind, is_link, modified)
}
