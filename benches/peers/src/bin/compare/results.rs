//! The figures of a run, and their form as `runtime<TAB>workload<TAB>value` lines.

use std::{collections::BTreeMap, fmt, str::FromStr};

use anyhow::{Context, Error, Result, bail, ensure};
use clap::ValueEnum;
use peers::workload::Workload;

use crate::runtime::Runtime;

/// The figures of one workload.
pub struct Row {
    pub workload: Workload,
    pub values: BTreeMap<Runtime, f64>,
}

impl Row {
    /// The lowest figure among those of `runtimes` that have one.
    pub fn best_of(&self, runtimes: &[Runtime]) -> Option<f64> {
        runtimes.iter().filter_map(|runtime| self.values.get(runtime).copied()).reduce(f64::min)
    }
}

#[derive(Default)]
pub struct Results {
    pub rows: Vec<Row>,
}

impl Results {
    /// Adds a figure. Of several for one runtime and workload, the lowest counts.
    pub fn add(&mut self, runtime: Runtime, workload: &Workload, value: f64) {
        match self.rows.iter_mut().find(|row| row.workload == *workload) {
            Some(row) => {
                let best = row.values.entry(runtime).or_insert(value);
                *best = best.min(value);
            }
            None => {
                let values = BTreeMap::from([(runtime, value)]);
                self.rows.push(Row { workload: workload.clone(), values });
            }
        }
    }

    /// The runtimes that have a figure.
    pub fn runtimes(&self) -> Vec<Runtime> {
        let has_figure = |runtime: &_| self.rows.iter().any(|row| row.values.contains_key(runtime));
        Runtime::value_variants().iter().copied().filter(has_figure).collect()
    }

    /// Takes from an `earlier` run the runtimes that this one left out.
    pub fn fill_in(&mut self, earlier: &Self, measured: &[Runtime]) {
        for row in &mut self.rows {
            let earlier = earlier.rows.iter().filter(|earlier| earlier.workload == row.workload);
            let figures = earlier.flat_map(|earlier| &earlier.values);
            row.values.extend(figures.filter(|(runtime, _)| !measured.contains(runtime)));
        }
    }

    fn add_line(&mut self, line: &str) -> Result<()> {
        let [runtime, workload, value] = line.split('\t').collect::<Vec<_>>()[..] else {
            bail!("expected a runtime, a workload and a value, separated by tabs");
        };
        let runtime = Runtime::from_str(runtime, false).map_err(Error::msg)?;
        let value: f64 = value.parse()?;
        ensure!(value.is_normal() && value > 0.0, "the value must be a positive number");
        self.add(runtime, &workload.parse().map_err(Error::msg)?, value);
        Ok(())
    }
}

impl FromStr for Results {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut results = Self::default();
        for (number, line) in (1..).zip(text.lines()) {
            results.add_line(line).with_context(|| format!("line {number}"))?;
        }
        Ok(results)
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Row { workload, values } in &self.rows {
            for (runtime, value) in values {
                writeln!(f, "{runtime}\t{workload}\t{value:.2}")?;
            }
        }
        Ok(())
    }
}
