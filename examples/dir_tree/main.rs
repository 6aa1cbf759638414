//! Composes a folder into a custom tree and prints it. With `--watch` it then prints the node edits
//! that each change on disk causes.
//!
//! `cargo run --release --example dir_tree -- PATH [--watch]`

mod disk;
mod outline;
#[cfg(test)]
mod tests;
mod view;
mod watch;

use std::{
    fs,
    io::{self, BufWriter, Write},
    path::PathBuf,
    process::ExitCode,
    time::Instant,
};

use anyhow::{Context, Result, bail};
use clap::Parser;
use outline::Outline;
use reprise::{Recomposer, State};
use view::{app, printable};
use watch::Watch;

/// Prints a folder as a tree, with sizes.
#[derive(Parser)]
struct Options {
    /// The folder
    path: PathBuf,
    /// Keep running, and print the node edits that each change causes
    #[arg(long)]
    watch: bool,
}

fn run(options: &Options, out: &mut impl Write) -> Result<()> {
    let name = printable(options.path.as_os_str());
    let path = fs::read_dir(&options.path)
        .and_then(|_| options.path.canonicalize())
        .with_context(|| format!("cannot read the folder {name}"))?;
    let mut watch = options.watch.then(Watch::new).transpose()?;

    let start = Instant::now();
    let root = State::new(disk::read(&path, &mut |folder| {
        if let Some(watch) = &mut watch {
            watch.add(folder);
        }
    }));
    let reading = start.elapsed();

    let mut outline = Outline::new();
    let mut recomposer = Recomposer::new();
    let shown = root.clone();
    let _app = recomposer.compose(Outline::ROOT, move |cx| app(cx, &shown));
    recomposer.frame(&mut outline, start.elapsed())?;
    let composing = start.elapsed() - reading;

    let entries = outline.entries();
    writeln!(
        out,
        "{outline}{entries} entries, read in {reading:.1?}, composed in {composing:.1?}"
    )?;
    out.flush()?;

    let Some(watch) = watch else { return Ok(()) };
    outline.take_edits();
    watch.keep_up_to_date(path, root)?;
    while outline.entries() > 0 {
        recomposer.wait();
        recomposer.frame(&mut outline, start.elapsed())?;
        for edit in outline.take_edits() {
            writeln!(out, "{edit}")?;
        }
        out.flush()?;
    }
    bail!("the folder {name} is gone")
}

/// Whether the reader has had enough, as in `dir_tree . | head`.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe)
}

fn main() -> ExitCode {
    match run(&Options::parse(), &mut BufWriter::new(io::stdout().lock())) {
        Err(error) if !is_closed_pipe(&error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
