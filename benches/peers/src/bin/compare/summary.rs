//! A run as a Markdown table, with Reprise's speed-ups set against its targets.

use std::fmt::{self, Display};

use peers::{
    rows::Memory,
    workload::{Task, Workload},
};

use crate::{
    results::{Results, Row},
    runtime::Runtime,
};

/// How much faster a form of Reprise is meant to be on the tree workloads.
struct Target {
    runtime: Runtime,
    rivals: &'static [Runtime],
    on_each: f64,
    geometric_mean: f64,
}

const TARGETS: [Target; 2] = [
    Target {
        runtime: Runtime::Reprise,
        rivals: &[Runtime::Dioxus, Runtime::Cranpose],
        on_each: 3.0,
        geometric_mean: 6.0,
    },
    Target {
        runtime: Runtime::RepriseFine,
        rivals: &[Runtime::Dioxus, Runtime::Cranpose, Runtime::Sycamore],
        on_each: 1.0,
        geometric_mean: 2.0,
    },
];

fn limit_for_a_row(measure: Memory) -> f64 {
    match measure {
        Memory::Bytes => 950.0,
        Memory::Allocations => 7.0,
    }
}

impl Target {
    fn speed_up(&self, row: &Row) -> Option<f64> {
        let ratio = row.best_of(self.rivals)? / row.values.get(&self.runtime)?;
        row.workload.edits_tree().then_some(ratio)
    }

    fn write_verdict(&self, results: &Results, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { runtime, on_each, geometric_mean, .. } = *self;
        let rows = results.rows.iter();
        let ratios: Vec<_> = rows.filter_map(|row| Some((self.speed_up(row)?, row))).collect();
        if let Some(&(lowest, row)) = ratios.iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
            let count = ratios.len();
            let mean =
                (ratios.iter().map(|(ratio, _)| ratio.ln()).sum::<f64>() / count as f64).exp();
            let present = results.runtimes();
            let rivals = self.rivals.iter().filter(|rival| present.contains(rival));
            let rivals = Vec::from_iter(rivals.map(Runtime::to_string)).join(", ");
            writeln!(f, "\n{runtime} against the best of {rivals}, on {count} tree workloads:")?;
            let met = verdict(mean >= geometric_mean);
            writeln!(f, "- geometric mean {mean:.2}×, target {geometric_mean}×: {met}")?;
            let (met, workload) = (verdict(lowest >= on_each), &row.workload);
            writeln!(f, "- lowest {lowest:.2}× ({workload}), target {on_each}×: {met}")?;
        }
        for Row { workload, values } in &results.rows {
            if let (Task::Memory(measure), Some(&value)) = (workload.task, values.get(&runtime)) {
                let limit = limit_for_a_row(measure);
                let met = verdict(value <= limit);
                writeln!(f, "- {runtime} {workload} {value:.2}, limit {limit}: {met}")?;
            }
        }
        Ok(())
    }
}

fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}

/// A figure to three digits, with its unit.
pub fn figure(workload: &Workload, value: f64) -> String {
    let (value, unit) = match (workload.task, value) {
        (Task::Memory(_), _) => (value, ""),
        (_, ..1e3) => (value, " ns"),
        (_, ..1e6) => (value / 1e3, " µs"),
        _ => (value / 1e6, " ms"),
    };
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$}{unit}")
}

pub struct Summary<'a>(pub &'a Results);

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(results) = self;
        let runtimes = results.runtimes();
        let applies =
            |target: &&Target| results.rows.iter().any(|row| target.speed_up(row).is_some());
        let targets: Vec<&Target> = TARGETS.iter().filter(applies).collect();

        let mut titles: Vec<String> = runtimes.iter().map(Runtime::to_string).collect();
        titles.extend(targets.iter().map(|target| format!("{} ×", target.runtime)));
        let mut write_line = |first: &str, cells: Vec<String>| {
            write!(f, "| {first:<18} |")?;
            for (cell, title) in cells.iter().zip(&titles) {
                write!(f, " {cell:>0$} |", title.len().max(8))?;
            }
            writeln!(f)
        };
        write_line("workload", titles.clone())?;
        write_line("---", vec!["--:".to_owned(); titles.len()])?;
        for row in &results.rows {
            let figures = runtimes
                .iter()
                .map(|runtime| row.values.get(runtime).map(|&value| figure(&row.workload, value)));
            let ratios = targets.iter().map(|target| Some(format!("{:.2}", target.speed_up(row)?)));
            let cells = figures.chain(ratios).map(|cell| cell.unwrap_or_else(|| "–".to_owned()));
            write_line(&row.workload.name, cells.collect())?;
        }
        TARGETS.iter().try_for_each(|target| target.write_verdict(results, f))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn speed_ups_are_against_the_best_rival_on_tree_workloads() {
        let run = "reprise\tswap\t10\ndioxus\tswap\t20\ncranpose\tswap\t900\nsycamore\tswap\t1\n\
            reprise\tselect\t10\ndioxus\tselect\t500\ncranpose\tselect\t320\n\
            reprise\tstate_read\t10\ndioxus\tstate_read\t1\nreprise\tbytes_per_row\t951\n";
        let summary = Summary(&run.parse().unwrap()).to_string();
        assert!(summary.contains("geometric mean 8.00×, target 6×: met"), "{summary}");
        assert!(summary.contains("lowest 2.00× (swap), target 3×: MISSED"), "{summary}");
        assert!(summary.contains("951.00, limit 950: MISSED"), "{summary}");
    }
}
