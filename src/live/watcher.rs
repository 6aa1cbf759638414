//! The thread that follows the source files.

use std::collections::HashSet;
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

use crossbeam_channel::{Receiver, Sender};
use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::Mutex;

use super::edit::Source;
use super::literal::Literal;
use super::report::Report;

/// An editor saves in several steps, and the file is whole only after the last.
const SETTLING: Duration = Duration::from_millis(50);

enum Event {
    FolderChanged,
    Misfit { literal: &'static Literal, type_name: &'static str },
}

/// The way to the one watcher's thread.
static EVENTS: Mutex<Option<Sender<Event>>> = Mutex::new(None);

/// Follows the source files until it is dropped. From [`watch`].
#[must_use = "files are watched only until this is dropped"]
pub struct Watcher(Option<RecommendedWatcher>);

/// Starts to follow the files that have composables. `report` hears of each save that matters, on a
/// thread of its own. In a release build, and away from the sources, it does nothing.
///
/// # Errors
/// If another watcher is running, or the system refuses to watch a folder.
pub fn watch(report: impl FnMut(Report) + Send + 'static) -> io::Result<Watcher> {
    if !cfg!(debug_assertions) {
        return Ok(Watcher(None));
    }
    let mut running = EVENTS.lock();
    if running.is_some() {
        return Err(io::Error::new(
            io::ErrorKind::AlreadyExists,
            "live literals are being watched already",
        ));
    }
    let (sender, events) = crossbeam_channel::unbounded();
    let changes = sender.clone();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        // Reading a file is an event too.
        if !event.is_ok_and(|event| event.kind.is_access()) {
            _ = changes.send(Event::FolderChanged);
        }
    })
    .map_err(io::Error::other)?;
    let mut sources = Source::all();
    sources.retain(|source| source.path.exists());
    // Many editors replace the file, which would end a watch on the file itself.
    for folder in sources.iter().filter_map(Source::folder).collect::<HashSet<_>>() {
        watcher.watch(folder, RecursiveMode::NonRecursive).map_err(io::Error::other)?;
    }
    thread::Builder::new()
        .name("live literals".to_owned())
        .spawn(move || follow(sources, &events, report))?;
    *running = Some(sender);
    Ok(Watcher(Some(watcher)))
}

fn follow(mut sources: Vec<Source>, events: &Receiver<Event>, mut report: impl FnMut(Report)) {
    // The files may have changed since the build.
    let mut due = Some(Instant::now());
    loop {
        let event = match due {
            Some(due) => events.recv_deadline(due),
            None => events.recv().map_err(Into::into),
        };
        match event {
            Ok(Event::FolderChanged) => due = due.or_else(|| Some(Instant::now() + SETTLING)),
            Ok(Event::Misfit { literal, type_name }) => {
                for source in sources.iter().filter(|source| source.has(literal)) {
                    let reason = format!("the new value does not fit `{type_name}`");
                    report(Report::NeedsRebuild {
                        path: source.path.clone(),
                        line: literal.place.0,
                        reason,
                    });
                }
            }
            Err(error) if error.is_timeout() => {
                due = None;
                sources.iter_mut().filter_map(Source::refresh).for_each(&mut report);
            }
            Err(_) => return,
        }
    }
}

/// A literal's type is known only where it is used.
#[cold]
pub(super) fn report_misfit(literal: &'static Literal, type_name: &'static str) {
    if let Some(events) = &*EVENTS.lock() {
        _ = events.send(Event::Misfit { literal, type_name });
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        if self.0.is_some() {
            *EVENTS.lock() = None;
        }
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watcher").finish_non_exhaustive()
    }
}
