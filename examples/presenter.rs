//! Search as you type, as a presenter on tokio. Each line of input replaces the query, and a search
//! starts once the input has been quiet for a moment.
//!
//! `cargo run --release --example presenter -- PATH`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, fs, thread};

use anyhow::{Context, Result};
use clap::Parser;
use futures_lite::StreamExt;
use reprise::ThreadPresenter;
use reprise::prelude::*;
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use walkdir::WalkDir;

const DEBOUNCE: Duration = Duration::from_millis(250);
const LARGEST_FILE: u64 = 16 << 20;
const SHOWN_LINES: usize = 10;
const SHOWN_CHARS: usize = 100;

/// Searches the text files of a folder for each query on standard input.
#[derive(Parser)]
struct Options {
    /// The folder
    path: PathBuf,
}

/// What the presenter publishes.
struct Model {
    query: String,
    /// `None` until the search for this query has ended.
    found: Option<Arc<Found>>,
}

#[derive(Default, PartialEq)]
struct Found {
    query: String,
    first_lines: Vec<String>,
    lines: usize,
    searched_files: usize,
    skipped_files: usize,
}

#[composable]
fn search_model(cx: &mut Composer<()>, root: &Path, query: &str, tokio: &Handle) -> Model {
    let (clock, tokio) = (cx.clock(), tokio.clone());
    // A new query drops this task, during its sleep or its search: that is all the debouncing.
    let found = cx.produce_state(
        || None,
        (root, query),
        async move |found, (root, query)| {
            if !query.is_empty() {
                clock.sleep(DEBOUNCE).await;
                let (reply, result) = oneshot::channel();
                tokio.spawn_blocking(move || {
                    let found = search(&root, query, || reply.is_closed());
                    _ = reply.send(found);
                });
                found.set(Some(Arc::new(result.await?)));
            }
            anyhow::Ok(())
        },
    );
    Model { query: query.to_owned(), found: found.get().filter(|found| found.query == query) }
}

fn search(root: &Path, query: String, is_cancelled: impl Fn() -> bool) -> Found {
    let mut found = Found::default();
    let entries = WalkDir::new(root).sort_by_file_name().into_iter();
    for entry in entries.take_while(|_| !is_cancelled()) {
        if entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()) {
            continue;
        }
        let Some((text, entry)) = entry.ok().and_then(|entry| Some((read_text(&entry)?, entry)))
        else {
            found.skipped_files += 1;
            continue;
        };
        found.searched_files += 1;
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| line.contains(&query)) {
            found.lines += 1;
            if found.first_lines.len() < SHOWN_LINES {
                let start: String = line.trim().chars().take(SHOWN_CHARS).collect();
                found.first_lines.push(format!("{}:{number}: {start}", entry.path().display()));
            }
        }
    }
    Found { query, ..found }
}

/// `None` for what is not a regular file of UTF-8, is too large, or cannot be read.
fn read_text(entry: &walkdir::DirEntry) -> Option<String> {
    let metadata = entry.metadata().ok()?;
    (metadata.is_file() && metadata.len() <= LARGEST_FILE)
        .then(|| fs::read_to_string(entry.path()).ok())?
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let query = &self.query;
        let Some(found) = &self.found else {
            return match query.is_empty() {
                true => write!(f, "Type a query and press Enter."),
                false => write!(f, "{query:?} ..."),
            };
        };
        write!(
            f,
            "{query:?}: {} lines in {} files searched, {} skipped",
            found.lines, found.searched_files, found.skipped_files
        )?;
        // A file's control characters must not reach the terminal.
        let shown = |line: &String| line.replace(char::is_control, "\u{fffd}");
        found.first_lines.iter().try_for_each(|line| write!(f, "\n  {}", shown(line)))
    }
}

#[tokio::main]
async fn main() -> Result<()> {
    let Options { path } = Options::parse();
    fs::read_dir(&path).with_context(|| format!("cannot read the folder {path:?}"))?;
    let (query, is_input_over) = (State::new(String::new()), State::new(false));

    let (typed, ended) = (query.clone(), is_input_over.clone());
    let input = thread::spawn(move || {
        let outcome = io::stdin().lines().try_for_each(|line| line.map(|line| typed.set(line)));
        ended.set(true);
        outcome
    });

    let tokio = Handle::current();
    let mut models = ThreadPresenter::spawn(move |cx| {
        let model = search_model(cx, &path, &query.read(), &tokio);
        let is_last = (model.found.is_some() || model.query.is_empty()) && is_input_over.get();
        (model, is_last)
    })?;

    // The stream is `Send`, so any of tokio's threads may consume it.
    let printer = tokio::spawn(async move {
        let mut last_shown = String::new();
        while let Some((model, is_last)) = models.try_next().await? {
            let shown = model.to_string();
            if shown != last_shown {
                writeln!(io::stdout(), "{shown}")?;
            }
            if is_last {
                break;
            }
            last_shown = shown;
        }
        anyhow::Ok(())
    });
    printer.await??;
    let input = input.join().expect("reading lines does not panic");
    input.context("cannot read the queries")
}
