//! Replays programs whose outcomes were recorded from the Jetpack Compose runtime.
//!
//! The recordings are in `data/`, or in the folder that `ORACLE_DIR` names. `data/FORMAT.md`
//! describes them.

mod compositions;
mod snapshots;

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;

/// The programs of one recording, which must have some.
fn programs(file: &str) -> Vec<Value> {
    let bundled = || Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/oracle/data");
    let path = env::var_os("ORACLE_DIR").map_or_else(bundled, PathBuf::from).join(file);
    let place = path.display();
    let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{place}: {error}"));
    let programs: Vec<Value> = serde_json::Deserializer::from_str(&text)
        .into_iter()
        .collect::<Result<_, _>>()
        .unwrap_or_else(|error| panic!("{place}: {error}"));
    assert!(!programs.is_empty(), "{place} has no programs");
    programs
}
