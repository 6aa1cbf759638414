//! The workloads and their names.

use std::{fmt, str::FromStr};

use crate::{
    leaves::Shape,
    rows::{Action, Memory},
};

/// The workloads of a full run.
pub const STANDARD: &str = "create_1k,create_10k,replace_1k,append_1k,update_10th,select,swap,\
    remove,reverse_10k,shuffle_10k,clear_10k,leaf_tree_100k,leaf_flat_100k,fanout_10k,\
    toggle_ends_100k,state_read,state_write,derived_chain_100,snapshot_apply,bytes_per_row,\
    allocs_per_row";

/// Each task's name, and its size when the name gives none.
const TASKS: [(&str, Task, usize); 24] = [
    ("create", Task::Rows(Action::Create), 1_000),
    ("replace", Task::Rows(Action::Replace), 1_000),
    ("append", Task::Rows(Action::Append), 1_000),
    ("prepend", Task::Rows(Action::Prepend), 1_000),
    ("filter", Task::Rows(Action::Filter), 10_000),
    ("rotate", Task::Rows(Action::Rotate), 10_000),
    ("update_10th", Task::Rows(Action::UpdateTenth), 10_000),
    ("select", Task::Rows(Action::Select), 1_000),
    ("swap", Task::Rows(Action::Swap), 1_000),
    ("remove", Task::Rows(Action::Remove), 1_000),
    ("reverse", Task::Rows(Action::Reverse), 10_000),
    ("shuffle", Task::Rows(Action::Shuffle), 10_000),
    ("clear", Task::Rows(Action::Clear), 10_000),
    ("leaf_tree", Task::Leaves(Shape::Nested), 100_000),
    ("leaf_flat", Task::Leaves(Shape::Flat), 100_000),
    ("fanout", Task::Leaves(Shape::Fanout), 10_000),
    ("toggle_ends", Task::Leaves(Shape::Toggle), 100_000),
    ("state_read", Task::Primitive(Primitive::Read), 1),
    ("state_write", Task::Primitive(Primitive::Write), 1),
    ("derived_chain", Task::Primitive(Primitive::DerivedChain), 100),
    ("derived_diamonds", Task::Primitive(Primitive::DerivedDiamonds), 30),
    ("snapshot_apply", Task::Primitive(Primitive::SnapshotApply), 10),
    ("bytes_per_row", Task::Memory(Memory::Bytes), 10_000),
    ("allocs_per_row", Task::Memory(Memory::Allocations), 10_000),
];

const SMALLEST_SIZE: usize = 10;
const LARGEST_SIZE: usize = 10_000_000;

/// Work on state alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Primitive {
    /// Read an `i64` state that nothing observes.
    Read,
    /// Write such a state.
    Write,
    /// Write the source of a chain of derived values, and read its end.
    DerivedChain,
    /// The same, with each link the mean of the last plus 0 and plus 2, both of them derived too.
    DerivedDiamonds,
    /// Take a mutable snapshot, write some states, and apply it.
    SnapshotApply,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Task {
    Rows(Action),
    Leaves(Shape),
    Primitive(Primitive),
    Memory(Memory),
}

/// A task at a size, named like `swap`, `create_10k` or `update_10th_1m`.
#[derive(Clone, Debug, PartialEq)]
pub struct Workload {
    pub name: String,
    pub task: Task,
    pub size: usize,
}

impl Workload {
    /// Whether this times the editing of a tree.
    pub fn edits_tree(&self) -> bool {
        matches!(self.task, Task::Rows(_) | Task::Leaves(_))
    }
}

impl FromStr for Workload {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = TASKS.iter().find_map(|&(task_name, task, default_size)| {
            let size = match name.strip_prefix(task_name)? {
                "" => default_size,
                suffix => parse_size(suffix.strip_prefix('_')?)?,
            };
            Some((task, size))
        });
        let Some((task, size)) = known else {
            let tasks = TASKS.map(|(name, ..)| name).join(", ");
            return Err(format!(
                "unknown workload {name:?}: give one of {tasks}, \
                 with an optional size from _{SMALLEST_SIZE} to _{}m",
                LARGEST_SIZE / 1_000_000
            ));
        };
        let nests = matches!(task, Task::Leaves(Shape::Nested | Shape::Toggle));
        if nests && size != 10_usize.pow(size.ilog10()) {
            return Err(format!("the size of {name:?} must be a power of ten"));
        }
        Ok(Self { name: name.to_owned(), task, size })
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

fn parse_size(text: &str) -> Option<usize> {
    let (digits, unit) = [("k", 1_000), ("m", 1_000_000), ("", 1)]
        .into_iter()
        .find_map(|(suffix, unit)| Some((text.strip_suffix(suffix)?, unit)))?;
    let size = digits.parse::<usize>().ok()?.checked_mul(unit)?;
    (SMALLEST_SIZE..=LARGEST_SIZE).contains(&size).then_some(size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_give_a_size() {
        let size = |name: &str| name.parse::<Workload>().ok().map(|workload| workload.size);
        assert_eq!(size("update_10th"), Some(10_000));
        assert_eq!(size("update_10th_1m"), Some(1_000_000));
        assert_eq!(size("create_25"), Some(25));
        for refused in ["create_0", "create_11m", "create1k", "leaf_tree_2k", "walk"] {
            assert_eq!(size(refused), None, "{refused}");
        }
    }
}
