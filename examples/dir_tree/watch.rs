//! The background thread that writes each change on disk to the state.

use std::{
    collections::BTreeSet,
    ffi::OsStr,
    io,
    path::{Path, PathBuf},
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use notify::{Config, ErrorKind, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use reprise::State;

use crate::{
    disk::{self, Entry},
    view::printable,
};

/// Events this close together, such as the two halves of a rename, make one change.
const GATHERING_TIME: Duration = Duration::from_millis(20);

/// Reading recurses once for each level, and a path can have two thousand.
const STACK_BYTES: usize = 8 << 20;

pub(crate) struct Watch {
    watcher: RecommendedWatcher,
    events: mpsc::Receiver<notify::Result<Event>>,
}

impl Watch {
    pub(crate) fn new() -> Result<Self> {
        let (sender, events) = mpsc::channel();
        // Without accesses, which our own reading would cause.
        let changes = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher =
            RecommendedWatcher::new(sender, changes).context("cannot watch for changes")?;
        Ok(Self { watcher, events })
    }

    /// Watches one folder. A recursive watch would give up at the first unreadable one.
    pub(crate) fn add(&mut self, folder: &Path) {
        let Err(error) = self.watcher.watch(folder, RecursiveMode::NonRecursive) else {
            return;
        };
        match error.kind {
            // The outline shows that it is gone or unreadable.
            ErrorKind::PathNotFound => {}
            ErrorKind::Io(error) if error.kind() == io::ErrorKind::PermissionDenied => {}
            kind => {
                let (folder, error) = (printable(folder.as_os_str()), notify::Error::new(kind));
                eprintln!("warning: changes in {folder} will be missed: {error}");
            }
        }
    }

    /// Starts the thread, which ends once `folder` is gone.
    pub(crate) fn keep_up_to_date(
        mut self,
        folder: PathBuf,
        root: State<Option<Arc<Entry>>>,
    ) -> io::Result<()> {
        let follow = move || {
            while let Some(old) = root.get() {
                let changed = self.changed_paths(&folder);
                // One write for the whole batch, so that no frame shows half of it.
                root.set(
                    changed.iter().try_fold(old, |tree, path| self.reread(tree, &folder, path)),
                );
            }
        };
        thread::Builder::new().stack_size(STACK_BYTES).spawn(follow).map(drop)
    }

    /// Waits for events, and returns their topmost paths.
    fn changed_paths(&self, folder: &Path) -> Vec<PathBuf> {
        let first = self.events.recv().expect("the watcher holds the sender");
        thread::sleep(GATHERING_TIME);
        let mut paths = BTreeSet::new();
        for event in [first].into_iter().chain(self.events.try_iter()) {
            match event {
                Ok(event) if !event.need_rescan() => paths.extend(event.paths),
                // Events were lost, so anything may have changed.
                _ => paths.extend([folder.to_owned()]),
            }
        }
        let mut paths = Vec::from_iter(paths);
        paths.dedup_by(|path, earlier| path.starts_with(earlier));
        paths
    }

    fn reread(&mut self, mut tree: Arc<Entry>, folder: &Path, path: &Path) -> Option<Arc<Entry>> {
        let Ok(relative) = path.strip_prefix(folder) else {
            return Some(tree);
        };
        let new = disk::read(path, &mut |folder| self.add(folder));
        let names: Vec<&OsStr> = relative.iter().collect();
        if names.is_empty() {
            return new;
        }
        tree.replace(&names, new);
        Some(tree)
    }
}
