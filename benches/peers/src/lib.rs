//! What every runtime's benchmark shares: the target tree, the workloads, timing and checks.
//!
//! Each runtime is a binary, called as `BINARY WORKLOAD [FORM]`. It measures that one workload and
//! prints one number, or nothing if it cannot do it. A wrong tree or a leak is a panic.

mod allocator;
pub mod arena;
pub mod leaves;
pub mod rows;
mod timing;
pub mod workload;

use std::env;

use leaves::Leaves;
use rows::Rows;
pub use timing::{BUDGET_VARIABLE, median, time_calls};
use workload::{Primitive, Task, Workload};

/// The variant asked for, for a runtime that can be written in several ways.
pub fn form() -> Option<String> {
    env::args().nth(2)
}

/// Measures the workload named on the command line, and prints the result.
///
/// `primitive` measures the workloads without a tree, given their size.
pub fn run<R: Rows, L: Leaves>(primitive: impl FnOnce(Primitive, usize) -> Option<f64>) {
    let name = env::args().nth(1).expect("usage: BINARY WORKLOAD [FORM]");
    let Workload { task, size, .. } = name.parse().unwrap_or_else(|error| panic!("{error}"));
    allocator::warm_up();
    let value = match task {
        Task::Rows(action) => Some(rows::time::<R>(action, size)),
        Task::Memory(measure) => Some(rows::memory::<R>(measure, size)),
        Task::Leaves(shape) => Some(leaves::time::<L>(shape, size)),
        Task::Primitive(kind) => primitive(kind, size),
    };
    if let Some(value) = value {
        println!("{value}");
    }
}
