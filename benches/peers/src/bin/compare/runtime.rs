//! The runtimes, and how to build and start them.

use std::{
    env, fmt,
    io::read_to_string,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use peers::{
    BUDGET_VARIABLE,
    workload::{Task, Workload},
};
use wait_timeout::ChildExt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Runtime {
    Reprise,
    RepriseFine,
    Dioxus,
    Cranpose,
    Sycamore,
    Floor,
}

impl Runtime {
    /// The name of its binary, and of the feature that the binary needs.
    pub fn binary(self) -> &'static str {
        match self {
            Self::Reprise | Self::RepriseFine => "reprise",
            Self::Dioxus => "dioxus",
            Self::Cranpose => "cranpose",
            Self::Sycamore => "sycamore",
            Self::Floor => "floor",
        }
    }

    /// The ways in which it is written for `workload`. The best one counts.
    pub fn forms(self, workload: &Workload) -> &'static [&'static str] {
        match (self, workload.task) {
            (Self::Sycamore, Task::Rows(_) | Task::Memory(_)) => &["plain", "flags"],
            (Self::RepriseFine, _) => &["fine"],
            _ => &["plain"],
        }
    }
}

impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

pub fn build(binary: &str) -> Result<()> {
    let status = Command::new(env!("CARGO"))
        .args(["build", "--release", "--manifest-path"])
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.toml"))
        // Cranpose asks for a newer Rust than it needs.
        .args(["--ignore-rust-version", "--features", binary, "--bin", binary])
        .status()
        .context("cannot start cargo")?;
    ensure!(status.success(), "cannot build {binary}");
    Ok(())
}

fn executable(binary: &str) -> Result<PathBuf> {
    // This program is in `debug`, beside `release`.
    Ok(env::current_exe()?.with_file_name("../release").join(binary))
}

/// Measures once, in a new process. `None` means that the runtime has no such feature.
pub fn measure(
    runtime: Runtime,
    form: &str,
    workload: &Workload,
    budget: Duration,
    time_limit: Duration,
) -> Result<Option<f64>> {
    let mut child = Command::new(executable(runtime.binary())?)
        .args([&workload.name, form])
        .env(BUDGET_VARIABLE, budget.as_millis().to_string())
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot start its binary")?;
    let Some(status) = child.wait_timeout(time_limit)? else {
        child.kill()?;
        child.wait()?;
        bail!("not done after {time_limit:?}; see --time-limit-s");
    };
    ensure!(status.success(), "{status}");
    let output = read_to_string(child.stdout.context("its output is missing")?)?;
    Ok(output.lines().next().map(str::parse).transpose()?)
}
