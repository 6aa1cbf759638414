//! The browser and the event loop, as processes on a real pseudo-terminal.

mod browsing;
mod pty;
mod session;
mod trouble;

use std::fs;
use std::path::Path;

use tempfile::TempDir;

/// Makes the folders that end in `/`, and files with these contents.
fn folder(entries: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in entries {
        let path = folder.path().join(name);
        if name.ends_with('/') { fs::create_dir(path) } else { fs::write(path, contents) }.unwrap();
    }
    folder
}

/// In the child process, browses its working directory.
fn be_the_browser() {
    pty::in_child(|| crate::command(&[]));
}

fn browse(folder: &Path) -> pty::Pty {
    let mut terminal = pty::Pty::spawn(folder);
    terminal.wait_for(" of ");
    terminal
}
