//! Workloads on a keyed list. A row is `Box(selected)[Text(id), Text(label)]`, and its label is a
//! state of its own.

use std::{collections::HashMap, fmt::Write, hint::black_box, mem::ManuallyDrop, ops::Range};

use crate::{
    allocator::heap_use,
    arena::{Id, Inspection},
    timing::{Sample, nanoseconds, timed},
};

/// Row ids start at 1, so this one selects nothing.
pub const NO_ROW: u32 = 0;

const MARK: &str = " !!!";

/// A runtime's list of rows.
pub trait Rows {
    /// Shows an empty list.
    fn new() -> Self;

    /// Writes the states and brings the tree up to date, freeing what has left it.
    fn edit(&mut self, edit: &Edit);

    fn inspect(&self) -> Inspection;
}

pub enum Edit {
    /// Drop all rows, and make new ones with these ids.
    Replace(Range<u32>),
    Append(Range<u32>),
    Prepend(Range<u32>),
    /// Drop the rows that [`take_every_other`] takes.
    Halve,
    /// Drop the rows at these positions.
    Remove(Range<usize>),
    /// Call [`toggle_mark`] on the label of every tenth row.
    MarkEveryTenth,
    /// Select this row. As with a click, the row is known and needs no search.
    Select {
        id: u32,
        position: usize,
    },
    Swap(usize, usize),
    /// Put the rows in the order of [`permuted`].
    Permute(Vec<u32>),
}

/// The label that a row starts with.
pub fn label(id: u32) -> String {
    format!("row label {id}")
}

/// Changes a label, and changes it back the next time, so that labels do not grow.
pub fn toggle_mark(label: &mut String) {
    if label.ends_with('!') {
        label.truncate(label.len() - MARK.len());
    } else {
        label.push_str(MARK);
    }
}

pub fn permuted<T: Clone>(rows: &[T], sources: &[u32]) -> Vec<T> {
    sources.iter().map(|&source| rows[source as usize].clone()).collect()
}

/// Takes out the first row, the third, and so on.
pub fn take_every_other<T>(rows: &mut Vec<T>) -> impl Iterator<Item = T> {
    let mut take = false;
    rows.extract_if(.., move |_| {
        take = !take;
        take
    })
}

/// What is timed, for a size of n.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// From no rows to n.
    Create,
    /// From n rows to n others.
    Replace,
    /// From 10n rows to 11n.
    Append,
    /// The same, with the new rows first.
    Prepend,
    /// Drop every other row of n.
    Filter,
    /// Move the last row of n to the front.
    Rotate,
    /// Change every tenth label of n.
    UpdateTenth,
    /// Select another row of n.
    Select,
    /// Swap the second row of n and the second last.
    Swap,
    /// Remove the middle row of n.
    Remove,
    Reverse,
    Shuffle,
    /// From n rows to none.
    Clear,
}

/// What is counted while rows are created, the target tree included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Memory {
    Bytes,
    Allocations,
}

/// The source of a workload's edits.
struct Script {
    action: Action,
    size: usize,
    last_id: u32,
    random: fastrand::Rng,
}

impl Script {
    fn new_ids(&mut self, count: usize) -> Range<u32> {
        let first = self.last_id + 1;
        self.last_id += count as u32;
        first..self.last_id + 1
    }

    /// The number of rows that the timed edit starts from.
    fn starting_rows(&self) -> usize {
        match self.action {
            Action::Create => 0,
            Action::Append | Action::Prepend => 10 * self.size,
            _ => self.size,
        }
    }

    /// The untimed edit that gets back to the starting number of rows.
    fn preparation(&mut self, rows: usize) -> Option<Edit> {
        let wanted = self.starting_rows();
        if rows == wanted {
            None
        } else if rows == 0 || wanted == 0 {
            Some(Edit::Replace(self.new_ids(wanted)))
        } else if rows < wanted {
            Some(Edit::Append(self.new_ids(wanted - rows)))
        } else {
            Some(Edit::Remove(wanted..rows))
        }
    }

    fn timed_edit(&mut self, selected: &mut u32) -> Edit {
        let size = self.size;
        let positions = 0..size as u32;
        match self.action {
            Action::Create | Action::Replace => Edit::Replace(self.new_ids(size)),
            Action::Clear => Edit::Replace(self.new_ids(0)),
            Action::Append => Edit::Append(self.new_ids(size)),
            Action::Prepend => Edit::Prepend(self.new_ids(size)),
            Action::Filter => Edit::Halve,
            Action::Rotate => Edit::Permute(positions.cycle().skip(size - 1).take(size).collect()),
            Action::UpdateTenth => Edit::MarkEveryTenth,
            Action::Select => {
                // Any row but the selected one, which would be no change.
                *selected = (*selected + self.random.u32(..positions.end - 1)) % positions.end + 1;
                // No row has moved since they were made.
                Edit::Select { id: *selected, position: *selected as usize - 1 }
            }
            Action::Swap => Edit::Swap(1, size - 2),
            Action::Remove => Edit::Remove(size / 2..size / 2 + 1),
            Action::Reverse => Edit::Permute(positions.rev().collect()),
            Action::Shuffle => {
                let mut sources: Vec<u32> = positions.collect();
                self.random.shuffle(&mut sources);
                Edit::Permute(sources)
            }
        }
    }
}

#[derive(Clone, Copy)]
struct ModelRow {
    id: u32,
    marked: bool,
}

/// What the tree should show. It holds no strings, to leave the heap to the runtime.
#[derive(Default)]
struct Model {
    rows: Vec<ModelRow>,
    selected: u32,
}

impl Model {
    fn edit(&mut self, edit: &Edit) {
        let new_row = |id| ModelRow { id, marked: false };
        match edit {
            Edit::Replace(ids) => drop(self.rows.splice(.., ids.clone().map(new_row))),
            Edit::Append(ids) => self.rows.extend(ids.clone().map(new_row)),
            Edit::Prepend(ids) => drop(self.rows.splice(..0, ids.clone().map(new_row))),
            Edit::Halve => take_every_other(&mut self.rows).for_each(drop),
            Edit::Remove(positions) => drop(self.rows.drain(positions.clone())),
            Edit::MarkEveryTenth => {
                self.rows.iter_mut().step_by(10).for_each(|row| row.marked = !row.marked);
            }
            Edit::Select { id, .. } => self.selected = *id,
            Edit::Swap(first, second) => self.rows.swap(*first, *second),
            Edit::Permute(sources) => self.rows = permuted(&self.rows, sources),
        }
    }

    /// Checks the tree, and returns the node of each row id.
    fn check(&self, runtime: &impl Rows) -> HashMap<u32, Id> {
        let mut markup = String::from("(");
        for &ModelRow { id, marked } in &self.rows {
            let star = if id == self.selected { "*" } else { "" };
            let mark = if marked { MARK } else { "" };
            write!(markup, "{star}({id},{}{mark},)", label(id)).expect("a string takes any text");
        }
        markup.push(')');
        let inspection = runtime.inspect();
        inspection.assert_is(&markup);
        self.rows.iter().map(|row| row.id).zip(inspection.top_children).collect()
    }
}

/// Nanoseconds for one action.
pub(crate) fn time<R: Rows>(action: Action, size: usize) -> f64 {
    let mut runtime = ManuallyDrop::new(R::new());
    let mut model = Model::default();
    let random = fastrand::Rng::with_seed(1);
    let mut script = Script { action, size, last_id: NO_ROW, random };

    let mut setup = Vec::from_iter(script.preparation(0));
    if matches!(
        action,
        Action::Swap | Action::Remove | Action::Reverse | Action::Shuffle | Action::Rotate
    ) {
        // Changed labels show whether each row's state follows it.
        setup.push(Edit::MarkEveryTenth);
    }
    let can_batch = matches!(action, Action::UpdateTenth | Action::Select | Action::Swap);
    let mut edits = Vec::new();
    nanoseconds(can_batch, |sample| {
        if setup.is_empty() {
            setup.extend(script.preparation(model.rows.len()));
        }
        for edit in setup.drain(..) {
            runtime.edit(&edit);
            model.edit(&edit);
        }
        let old_nodes = matches!(sample, Sample::Checked).then(|| model.check(&*runtime));

        let mut selected = model.selected;
        edits.clear();
        edits.extend((0..sample.operations()).map(|_| script.timed_edit(&mut selected)));
        let time = timed(|| edits.iter().for_each(|edit| black_box(&mut runtime).edit(edit)));
        edits.iter().for_each(|edit| model.edit(edit));

        if let Some(old_nodes) = old_nodes {
            for (id, node) in model.check(&*runtime) {
                let kept = old_nodes.get(&id).is_none_or(|&old| old == node);
                assert!(kept, "row {id} was rebuilt");
            }
        }
        time
    })
}

/// Bytes or allocations for each row created.
pub(crate) fn memory<R: Rows>(measure: Memory, size: usize) -> f64 {
    let mut runtime = ManuallyDrop::new(R::new());
    let create = Edit::Replace(1..size as u32 + 1);
    let heap = heap_use(|| runtime.edit(&create));

    let mut model = Model::default();
    model.edit(&create);
    model.check(&*runtime);
    match measure {
        Memory::Bytes => heap.growth as f64 / size as f64,
        Memory::Allocations => heap.calls as f64 / size as f64,
    }
}
