//! Sycamore's signals, with an effect for each changing property.
//!
//! In the usual form every row compares the selected id with its own. In the form `flags`, each
//! row has a signal that says whether it is selected.

use std::{hint::black_box, ops::Range};

use peers::{
    arena::{Id, Inspection, with_arena},
    leaves::{End, FLAG_TEXT, Leaves, Shape, branches},
    rows::{Edit, NO_ROW, Rows, label, permuted, take_every_other, toggle_mark},
    time_calls,
    workload::Primitive,
};
use sycamore_reactive::{
    Signal, batch, create_effect, create_memo, create_root, create_signal, map_keyed, on_cleanup,
};

#[derive(Clone, Copy)]
struct Item {
    id: u32,
    label: Signal<String>,
}

// Signals compare by value, which `map_keyed` would pay for on every row.
impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

fn new_items(ids: &Range<u32>) -> impl Iterator<Item = Item> {
    ids.clone().map(|id| Item { id, label: create_signal(label(id)) })
}

fn row(Item { id, label }: Item, is_selected: impl Fn() -> bool + 'static) -> Id {
    let (node, label_node) = with_arena(|arena| {
        let id_node = arena.add_text(id.to_string());
        let label_node = arena.add_text(String::new());
        (arena.add_box(vec![id_node, label_node]), label_node)
    });
    create_effect(move || {
        label.with(|label| with_arena(|arena| arena.set_text(label_node, label)))
    });
    create_effect(move || with_arena(|arena| arena[node].selected = is_selected()));
    on_cleanup(move || {
        label.dispose();
        with_arena(|arena| arena.free_subtree(node));
    });
    node
}

/// Gives `parent` the nodes of `rows`, leaving the common start and end in place.
fn set_children<T>(parent: Id, rows: &[T], node_of: impl Fn(&T) -> Id) {
    with_arena(|arena| {
        let children = &mut arena[parent].children;
        let unchanged = |&(child, row): &(&Id, &T)| *child == node_of(row);
        let start = children.iter().zip(rows).take_while(unchanged).count();
        let from_end = children[start..].iter().rev().zip(rows[start..].iter().rev());
        let end = from_end.take_while(unchanged).count();
        let middle = rows[start..rows.len() - end].iter().map(&node_of);
        children.splice(start..children.len() - end, middle);
    });
}

/// Selects the row with this id, at this position.
type Select = Box<dyn FnMut(u32, usize)>;

fn list(top: Id, items: Signal<Vec<Item>>) -> Select {
    let selected = create_signal(NO_ROW);
    let view = move |item: Item| row(item, move || selected.get() == item.id);
    let nodes = map_keyed(items, view, |item| item.id);
    create_effect(move || nodes.with(|nodes| set_children(top, nodes, |&node| node)));
    Box::new(move |id, _| selected.set(id))
}

fn list_with_flags(top: Id, items: Signal<Vec<Item>>) -> Select {
    let view = move |item: Item| {
        let flag = create_signal(false);
        (row(item, move || flag.get()), flag)
    };
    let rows = map_keyed(items, view, |item| item.id);
    create_effect(move || rows.with(|rows| set_children(top, rows, |&(node, _)| node)));

    let mut selected = None;
    Box::new(move |_, position| {
        let (_, flag) = rows.with_untracked(|rows| rows[position]);
        if let Some(old) = selected.replace(flag) {
            old.set(false);
        }
        flag.set(true);
    })
}

struct List {
    top: Id,
    items: Signal<Vec<Item>>,
    select: Select,
}

impl Rows for List {
    fn new() -> Self {
        let top = with_arena(|arena| arena.add_box(Vec::new()));
        let items = create_signal(Vec::new());
        let select = match peers::form().as_deref() {
            Some("flags") => list_with_flags(top, items),
            _ => list(top, items),
        };
        Self { top, items, select }
    }

    fn edit(&mut self, edit: &Edit) {
        let items = self.items;
        match edit {
            Edit::Replace(ids) => items.set(new_items(ids).collect()),
            Edit::Append(ids) => items.update(|items| items.extend(new_items(ids))),
            Edit::Prepend(ids) => items.update(|items| drop(items.splice(..0, new_items(ids)))),
            Edit::Halve => items.update(|items| take_every_other(items).for_each(drop)),
            Edit::Remove(positions) => items.update(|items| drop(items.drain(positions.clone()))),
            Edit::MarkEveryTenth => {
                let tenths: Vec<Item> =
                    items.with_untracked(|items| items.iter().step_by(10).copied().collect());
                batch(|| tenths.iter().for_each(|item| item.label.update(toggle_mark)));
            }
            Edit::Select { id, position } => (self.select)(*id, *position),
            Edit::Swap(first, second) => items.update(|items| items.swap(*first, *second)),
            Edit::Permute(sources) => items.update(|items| *items = permuted(items, sources)),
        }
    }

    fn inspect(&self) -> Inspection {
        with_arena(|arena| arena.inspect(self.top))
    }
}

fn boxed(children: Vec<Id>) -> Id {
    with_arena(|arena| arena.add_box(children))
}

fn leaf(&state: &Signal<i64>) -> Id {
    let node = with_arena(|arena| arena.add_text(String::new()));
    create_effect(move || with_arena(|arena| arena.set_number(node, state.get())));
    node
}

fn branch(states: &[Signal<i64>]) -> Id {
    match states {
        [state] => leaf(state),
        _ => boxed(branches(states).map(branch).collect()),
    }
}

fn flag(parent: Id, end: End, on: Signal<bool>) {
    create_effect(move || {
        if !on.get() {
            return;
        }
        let node = with_arena(|arena| {
            let node = arena.add_text(FLAG_TEXT.into());
            match end {
                End::Front => arena[parent].children.insert(0, node),
                End::Back => arena[parent].children.push(node),
            }
            node
        });
        on_cleanup(move || {
            with_arena(|arena| {
                arena[parent].children.retain(|&child| child != node);
                arena.free(node);
            });
        });
    });
}

struct Tree {
    top: Id,
    states: Vec<Signal<i64>>,
    flags: [Signal<bool>; 2],
}

impl Leaves for Tree {
    fn new(shape: Shape, leaves: usize) -> Self {
        let states: Vec<_> = shape.initial_values(leaves).map(create_signal).collect();
        let flags = [false; 2].map(create_signal);
        let top = match shape {
            Shape::Nested => branch(&states),
            Shape::Flat | Shape::Fanout => {
                boxed(states.iter().cycle().take(leaves).map(leaf).collect())
            }
            Shape::Toggle => {
                let top = boxed(vec![branch(&states)]);
                flag(top, End::Front, flags[0]);
                flag(top, End::Back, flags[1]);
                top
            }
        };
        Self { top, states, flags }
    }

    fn write(&mut self, state: usize, value: i64) {
        self.states[state].set(value);
    }

    fn set_flag(&mut self, end: End, on: bool) {
        self.flags[end as usize].set(on);
    }

    fn inspect(&self) -> Inspection {
        with_arena(|arena| arena.inspect(self.top))
    }
}

fn primitive(kind: Primitive, size: usize) -> Option<f64> {
    let state = create_signal(7_i64);
    Some(match kind {
        Primitive::Read => time_calls(|_| black_box(&state).get_untracked(), |_, value| value == 7),
        Primitive::Write => {
            time_calls(|step| black_box(&state).set(step), |step, ()| state.get_untracked() == step)
        }
        Primitive::DerivedChain | Primitive::DerivedDiamonds => {
            let end = (0..size).fold(*state, |last, index| {
                if kind == Primitive::DerivedChain || index == 0 {
                    return create_memo(move || last.get() + 1);
                }
                let [left, right] = [0, 2].map(|offset| create_memo(move || last.get() + offset));
                create_memo(move || left.get().midpoint(right.get()))
            });
            let write_and_read = |step| {
                state.set(step);
                end.get_untracked()
            };
            time_calls(write_and_read, |step, end| end == step + size as i64)
        }
        Primitive::SnapshotApply => return None,
    })
}

fn main() {
    create_root(|| {}).run_in(|| peers::run::<List, Tree>(primitive));
}
