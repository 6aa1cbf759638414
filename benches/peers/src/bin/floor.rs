//! No runtime at all: imperative code that makes just the edits that are needed.

use std::{cell::Cell, hint::black_box, mem, ops::Range};

use peers::{
    arena::{Arena, Id, Inspection},
    leaves::{End, FLAG_TEXT, Leaves, Shape, branches},
    rows::{Edit, Rows, label, take_every_other, toggle_mark},
    time_calls,
    workload::Primitive,
};

struct Row {
    label: String,
    node: Id,
    label_node: Id,
}

struct List {
    arena: Arena,
    top: Id,
    rows: Vec<Row>,
    spare_rows: Vec<Row>,
    selected: Option<Id>,
}

impl List {
    fn append(&mut self, ids: Range<u32>) {
        let arena = &mut self.arena;
        self.rows.extend(ids.map(|id| {
            let label = label(id);
            let id_node = arena.add_text(id.to_string());
            let label_node = arena.add_text(label.clone());
            let node = arena.add_box(vec![id_node, label_node]);
            arena[self.top].children.push(node);
            Row { label, node, label_node }
        }));
    }

    fn remove(&mut self, positions: Range<usize>) {
        self.arena[self.top].children.drain(positions.clone());
        for row in self.rows.drain(positions) {
            self.selected.take_if(|node| *node == row.node);
            self.arena.free_subtree(row.node);
        }
    }

    fn permute(&mut self, sources: &[u32]) {
        self.spare_rows.clear();
        self.spare_rows.extend(sources.iter().map(|&source| {
            let row = &mut self.rows[source as usize];
            Row { label: mem::take(&mut row.label), ..*row }
        }));
        mem::swap(&mut self.rows, &mut self.spare_rows);
        for (child, row) in self.arena[self.top].children.iter_mut().zip(&self.rows) {
            *child = row.node;
        }
    }
}

impl Rows for List {
    fn new() -> Self {
        let mut arena = Arena::default();
        let top = arena.add_box(Vec::new());
        Self { arena, top, rows: Vec::new(), spare_rows: Vec::new(), selected: None }
    }

    #[inline(always)]
    fn edit(&mut self, edit: &Edit) {
        match edit {
            Edit::Replace(ids) => {
                self.remove(0..self.rows.len());
                self.append(ids.clone());
            }
            Edit::Append(ids) => self.append(ids.clone()),
            Edit::Prepend(ids) => {
                self.append(ids.clone());
                self.rows.rotate_right(ids.len());
                self.arena[self.top].children.rotate_right(ids.len());
            }
            Edit::Halve => {
                take_every_other(&mut self.arena[self.top].children).for_each(drop);
                take_every_other(&mut self.rows).for_each(|row| self.arena.free_subtree(row.node));
            }
            Edit::Remove(positions) => self.remove(positions.clone()),
            Edit::MarkEveryTenth => {
                for row in self.rows.iter_mut().step_by(10) {
                    toggle_mark(&mut row.label);
                    self.arena.set_text(row.label_node, &row.label);
                }
            }
            Edit::Select { position, .. } => {
                let node = self.rows[*position].node;
                if let Some(old) = self.selected.replace(node) {
                    self.arena[old].selected = false;
                }
                self.arena[node].selected = true;
            }
            Edit::Swap(first, second) => {
                self.rows.swap(*first, *second);
                self.arena[self.top].children.swap(*first, *second);
            }
            Edit::Permute(sources) => self.permute(sources),
        }
    }

    fn inspect(&self) -> Inspection {
        self.arena.inspect(self.top)
    }
}

struct Tree {
    arena: Arena,
    top: Id,
    shape: Shape,
    values: Vec<i64>,
    leaves: Vec<Id>,
}

fn nest(arena: &mut Arena, leaves: &[Id]) -> Id {
    if let [leaf] = leaves {
        return *leaf;
    }
    let children = branches(leaves).map(|branch| nest(arena, branch)).collect();
    arena.add_box(children)
}

impl Leaves for Tree {
    fn new(shape: Shape, leaves: usize) -> Self {
        let mut arena = Arena::default();
        let values: Vec<i64> = shape.initial_values(leaves).collect();
        let shown = values.iter().cycle().take(leaves);
        let leaves: Vec<Id> = shown.map(|value| arena.add_text(value.to_string())).collect();
        let top = match shape {
            Shape::Nested => nest(&mut arena, &leaves),
            Shape::Flat | Shape::Fanout => arena.add_box(leaves.clone()),
            Shape::Toggle => {
                let nested = nest(&mut arena, &leaves);
                arena.add_box(vec![nested])
            }
        };
        Self { arena, top, shape, values, leaves }
    }

    fn write(&mut self, state: usize, value: i64) {
        self.values[state] = value;
        let readers = match self.shape {
            Shape::Fanout => &self.leaves[..],
            _ => &self.leaves[state..=state],
        };
        // Each leaf formats its own text, as a component would.
        for &leaf in readers {
            self.arena.set_number(leaf, value);
        }
    }

    fn set_flag(&mut self, end: End, on: bool) {
        let arena = &mut self.arena;
        let position = match end {
            End::Front => 0,
            End::Back => arena[self.top].children.len() - usize::from(!on),
        };
        if on {
            let flag = arena.add_text(FLAG_TEXT.into());
            arena[self.top].children.insert(position, flag);
        } else {
            let flag = arena[self.top].children.remove(position);
            arena.free(flag);
        }
    }

    fn inspect(&self) -> Inspection {
        self.arena.inspect(self.top)
    }
}

fn primitive(kind: Primitive, size: usize) -> Option<f64> {
    let state = Cell::new(7_i64);
    Some(match kind {
        Primitive::Read => time_calls(|_| black_box(&state).get(), |_, value| value == 7),
        Primitive::Write => {
            time_calls(|step| black_box(&state).set(step), |step, ()| state.get() == step)
        }
        Primitive::DerivedChain => time_calls(
            |step| (0..size).fold(step, |value, _| black_box(value) + 1),
            |step, end| end == step + size as i64,
        ),
        Primitive::DerivedDiamonds | Primitive::SnapshotApply => return None,
    })
}

fn main() {
    peers::run::<List, Tree>(primitive);
}
