//! A file browser. It only reads.
//!
//! `cargo run --release -p reprise-terminal --example files -- PATH`

mod browser;
mod disk;
#[cfg(all(test, target_os = "linux"))]
mod tests;

use std::env;
use std::error::Error;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use browser::{Files, Place, STATUS, browser};
use reprise::{State, clone};
use reprise_terminal::{Cx, printable};

const USAGE: &str = "Usage: files [PATH]\nBrowses a folder. Press ? inside for the keys.";

fn main() -> ExitCode {
    ExitCode::from(command(&Vec::from_iter(env::args_os().skip(1))))
}

fn command(arguments: &[OsString]) -> u8 {
    let path = match arguments {
        [] => Path::new("."),
        [flag] if flag == "-h" || flag == "--help" => {
            println!("{USAGE}");
            return 0;
        }
        [path] => Path::new(path),
        _ => {
            eprintln!("{USAGE}");
            return 2;
        }
    };
    browse(path).map_or_else(
        |error| {
            (error.to_string().lines()).for_each(|line| eprintln!("files: {}", printable(line)));
            1
        },
        |()| 0,
    )
}

fn browse(path: &Path) -> Result<(), Box<dyn Error>> {
    let path = (path.canonicalize()).map_err(|error| format!("{}: {error}", path.display()))?;
    let start = Place::around(&path).filter(|_| !path.is_dir());
    let start = start.unwrap_or_else(|| Place::inside(&path));
    let (files, quit): (Arc<dyn Files>, _) = (Arc::new(disk::Disk), State::new(false));
    let status = State::new(None);
    #[cfg(feature = "live-literals")]
    let _watcher = reprise::live::watch(clone!(status, move |report| {
        status.set(Some(report.to_string()));
    }))?;
    let content = clone!(quit, move |cx: &mut Cx| {
        cx.provide(&STATUS, status.get(), |cx| browser(cx, &files, &start, &quit));
    });
    Ok(reprise_terminal::run(&quit, content)?)
}
