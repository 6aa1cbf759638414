//! Builds the runtimes, measures them in turn, and reports.

mod chart;
mod results;
mod runtime;
mod summary;

use std::{
    collections::BTreeSet,
    fs,
    io::{Write, stdout},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use chart::Chart;
use clap::{Parser, ValueEnum};
use peers::{
    median,
    workload::{STANDARD, Workload},
};
use results::Results;
use runtime::Runtime;
use summary::Summary;

/// Prints `runtime<TAB>workload<TAB>value` lines (nanoseconds, bytes or a count), and a summary on
/// standard error.
#[derive(Parser)]
#[command(bin_name = "benches/peers/run")]
struct Options {
    /// The runtimes to build and measure
    #[arg(long, env, value_delimiter = ',', default_values_t = Runtime::value_variants().to_vec())]
    runtimes: Vec<Runtime>,

    /// The workloads. Each takes a size, as in create_1m or update_10th_100k
    #[arg(long, env, value_delimiter = ',', default_value = STANDARD)]
    workloads: Vec<Workload>,

    /// How often to measure each figure. The median counts
    #[arg(long, env, default_value_t = 3)]
    rounds: usize,

    /// For how many milliseconds each process takes samples
    #[arg(long, env, default_value_t = 200)]
    budget_ms: u64,

    /// After how many seconds a process is stopped
    #[arg(long, env, default_value_t = 60)]
    time_limit_s: u64,

    /// An earlier run's output, to stand in the summary for the runtimes left out
    #[arg(long, env, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Summarise an earlier run's output, and measure nothing
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,

    /// Where to write an SVG chart
    #[arg(long, env, value_name = "FILE")]
    chart: Option<PathBuf>,
}

/// The measurements for one figure.
struct Series<'a> {
    workload: &'a Workload,
    runtime: Runtime,
    form: &'static str,
    values: Result<Vec<f64>>,
}

/// Measures everything once in each round, so that drift affects all runtimes alike.
fn measure(options: &Options) -> Vec<Series<'_>> {
    let budget = Duration::from_millis(options.budget_ms);
    let time_limit = Duration::from_secs(options.time_limit_s);
    let mut all = Vec::new();
    for workload in &options.workloads {
        for &runtime in &options.runtimes {
            let new_series = |&form| Series { workload, runtime, form, values: Ok(Vec::new()) };
            all.extend(runtime.forms(workload).iter().map(new_series));
        }
    }
    for round in 1..=options.rounds {
        eprintln!("round {round} of {}", options.rounds);
        for series in &mut all {
            let Ok(values) = &mut series.values else {
                continue;
            };
            match runtime::measure(series.runtime, series.form, series.workload, budget, time_limit)
            {
                Ok(value) => values.extend(value),
                Err(error) => series.values = Err(error),
            }
        }
    }
    all
}

/// Returns the figures, and a line for each that failed.
fn run(options: &Options) -> Result<(Results, Vec<String>)> {
    let binaries = options.runtimes.iter().map(|runtime| runtime.binary());
    BTreeSet::from_iter(binaries).into_iter().try_for_each(runtime::build)?;

    let (mut results, mut failures) = (Results::default(), Vec::new());
    for Series { workload, runtime, form, values } in measure(options) {
        match values {
            Ok(values) if values.is_empty() => {}
            Ok(mut values) => results.add(runtime, workload, median(&mut values)),
            Err(error) => failures.push(format!("{runtime} ({form}) on {workload}: {error:#}")),
        }
    }
    Ok((results, failures))
}

fn read(path: &Path) -> Result<Results> {
    let text = fs::read_to_string(path).map_err(anyhow::Error::from);
    text.and_then(|text| text.parse()).with_context(|| format!("cannot read {}", path.display()))
}

fn main() -> Result<()> {
    let options = Options::parse();
    let baseline = options.baseline.as_deref().map(read).transpose()?;
    let (mut results, failures) = match &options.from {
        Some(path) => (read(path)?, Vec::new()),
        None => run(&options)?,
    };
    write!(stdout(), "{results}")?;

    if let Some(baseline) = baseline {
        results.fill_in(&baseline, &options.runtimes);
        eprintln!("\nRuntimes that were not measured are from the baseline.");
    }
    eprint!("\n{}", Summary(&results));
    if let Some(path) = &options.chart {
        fs::write(path, Chart(&results).to_string())
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    ensure!(failures.is_empty(), "some figures are missing:\n{}", failures.join("\n"));
    Ok(())
}
