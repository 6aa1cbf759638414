//! Cranpose, a port of Compose's runtime.

mod applier;

use std::{cell::Cell, hint::black_box, mem, ops::Range, ptr, rc::Rc};

use applier::{ArenaApplier, Handle, arena_id, node_id};
use cranpose_core::{
    Composition, MutableState, OwnedMutableState, derivedStateOf, key, location_key,
    mutableStateOf, ownedMutableStateOf, ownedMutableStateOfNeverEqual, pop_parent, push_parent,
    snapshot_v2::{SnapshotApplyResult, take_mutable_snapshot},
    with_current_composer,
};
use cranpose_macros::composable;
use peers::{
    arena::{Id, Inspection, Kind, with_arena},
    leaves::{End, FLAG_TEXT, Leaves, Shape, WIDTH, branches},
    rows::{Edit, NO_ROW, Rows, label, permuted, take_every_other, toggle_mark},
    time_calls,
    workload::Primitive,
};

/// Emits a node without the cost of a group. `text` is called only when the node is made.
#[track_caller]
fn emit(kind: Kind, text: impl FnOnce() -> String) -> Id {
    let make = || Handle::new(with_arena(|arena| arena.add(kind, text(), Vec::new())));
    arena_id(with_current_composer(|composer| composer.emit_node(make)))
}

/// Emits a box around some statements. `#[composable]` does not look inside a macro, which spares
/// Cranpose a group for each closure, branch and loop there.
macro_rules! boxed {
    ($content:block) => {{
        let node = emit(Kind::Box, String::new);
        push_parent(node_id(node));
        $content
        pop_parent();
        node
    }};
}

fn set_selected(node: Id, selected: bool) {
    with_arena(|arena| arena[node].selected = selected);
}

fn set_number(node: Id, number: i64) {
    with_arena(|arena| arena.set_number(node, number));
}

fn flag_text() -> String {
    FLAG_TEXT.to_owned()
}

struct Host(Composition<ArenaApplier>);

impl Host {
    /// States can only be made once a composition exists.
    fn new() -> Self {
        Self(Composition::new(ArenaApplier::default()))
    }

    fn show(&mut self, content: impl FnMut()) {
        let key = location_key(file!(), line!(), column!());
        self.0.render(key, content).expect("the first frame failed");
    }

    fn frame(&mut self) {
        self.0.process_invalid_scopes().expect("a frame failed");
    }
}

/// The top node is the first one made.
fn inspect() -> Inspection {
    with_arena(|arena| arena.inspect(0))
}

#[derive(Clone, Copy, PartialEq)]
struct Item {
    id: u32,
    label: MutableState<String>,
}

#[composable]
fn row(id: u32, label: MutableState<String>, selected: bool) {
    let node = boxed!({
        emit(Kind::Text, || id.to_string());
        let label_node = emit(Kind::Text, String::new);
        label.read(|label| with_arena(|arena| arena.set_text(label_node, label)));
    });
    set_selected(node, selected);
}

#[composable]
fn list_app(items: MutableState<Rc<Vec<Item>>>, selected: MutableState<u32>) {
    let (items, selected) = (items.get(), selected.get());
    boxed!({
        for item in items.iter() {
            key(item.id, || row(item.id, item.label, item.id == selected));
        }
    });
}

/// Owns the label states, so that each is freed by the edit that removes its row.
#[derive(Default)]
struct Labels {
    first_id: u32,
    owners: Vec<Option<OwnedMutableState<String>>>,
}

impl Labels {
    fn for_ids(ids: &Range<u32>) -> Self {
        Self { first_id: ids.start, owners: Vec::with_capacity(ids.len()) }
    }

    fn new_items(&mut self, ids: &Range<u32>) -> impl Iterator<Item = Item> {
        ids.clone().map(|id| {
            let owner = ownedMutableStateOf(label(id));
            let label = owner.handle();
            self.owners.push(Some(owner));
            Item { id, label }
        })
    }

    fn take(&mut self, item: Item) -> Option<OwnedMutableState<String>> {
        self.owners[(item.id - self.first_id) as usize].take()
    }
}

struct List {
    host: Host,
    items: OwnedMutableState<Rc<Vec<Item>>>,
    selected: OwnedMutableState<u32>,
    labels: Labels,
}

impl Rows for List {
    fn new() -> Self {
        let mut host = Host::new();
        let items = ownedMutableStateOfNeverEqual(Rc::default());
        let selected = ownedMutableStateOf(NO_ROW);
        host.show(|| list_app(items.handle(), selected.handle()));
        Self { host, items, selected, labels: Labels::default() }
    }

    fn edit(&mut self, edit: &Edit) {
        let Self { host, items, selected, labels } = self;
        let change = |change: &mut dyn FnMut(&mut Vec<Item>)| {
            let mut copy = items.get_non_reactive().to_vec();
            change(&mut copy);
            items.set(Rc::new(copy));
        };
        // These outlive the frame, in which their rows leave.
        let mut retired = Vec::new();
        match edit {
            Edit::Replace(ids) => {
                retired = mem::replace(labels, Labels::for_ids(ids)).owners;
                items.set(Rc::new(labels.new_items(ids).collect()));
            }
            Edit::Append(ids) => change(&mut |items| items.extend(labels.new_items(ids))),
            Edit::Prepend(ids) => {
                change(&mut |items| drop(items.splice(..0, labels.new_items(ids))))
            }
            Edit::Halve => change(&mut |items| {
                retired.extend(take_every_other(items).map(|item| labels.take(item)));
            }),
            Edit::Remove(positions) => change(&mut |items| {
                retired.extend(items.drain(positions.clone()).map(|item| labels.take(item)));
            }),
            Edit::MarkEveryTenth => {
                for item in items.get_non_reactive().iter().step_by(10) {
                    item.label.update(toggle_mark);
                }
            }
            Edit::Select { id, .. } => selected.set(*id),
            Edit::Swap(first, second) => change(&mut |items| items.swap(*first, *second)),
            Edit::Permute(sources) => {
                let reordered = permuted(&items.get_non_reactive(), sources);
                items.set(Rc::new(reordered));
            }
        }
        host.frame();
        drop(retired);
    }

    fn inspect(&self) -> Inspection {
        inspect()
    }
}

/// Compared by address, so that a branch skips without looking at its states.
#[derive(Clone, Copy)]
struct States(&'static [MutableState<i64>]);

impl PartialEq for States {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

#[composable]
fn leaf(state: MutableState<i64>) {
    let node = emit(Kind::Text, String::new);
    set_number(node, state.get());
}

#[composable]
fn branch(states: States) {
    boxed!({
        if states.0.len() == WIDTH {
            for &state in states.0 {
                leaf(state);
            }
        } else {
            for states in branches(states.0) {
                branch(States(states));
            }
        }
    });
}

#[composable]
fn flag(on: MutableState<bool>) {
    if on.get() {
        emit(Kind::Text, flag_text);
    }
}

struct Tree {
    host: Host,
    states: States,
    flags: [MutableState<bool>; 2],
}

impl Leaves for Tree {
    fn new(shape: Shape, leaves: usize) -> Self {
        let mut host = Host::new();
        let states =
            States(Vec::from_iter(shape.initial_values(leaves).map(mutableStateOf)).leak());
        let flags = [false; 2].map(mutableStateOf);
        host.show(|| match shape {
            Shape::Nested => branch(states),
            Shape::Flat | Shape::Fanout => {
                boxed!({
                    for &state in states.0.iter().cycle().take(leaves) {
                        leaf(state);
                    }
                });
            }
            Shape::Toggle => {
                boxed!({
                    flag(flags[0]);
                    branch(states);
                    flag(flags[1]);
                });
            }
        });
        Self { host, states, flags }
    }

    fn write(&mut self, state: usize, value: i64) {
        self.states.0[state].set(value);
        self.host.frame();
    }

    fn set_flag(&mut self, end: End, on: bool) {
        self.flags[end as usize].set(on);
        self.host.frame();
    }

    fn inspect(&self) -> Inspection {
        inspect()
    }
}

fn time_derived_chain(host: &mut Host, source: MutableState<i64>, links: usize) -> f64 {
    let end = Cell::new(source.as_state());
    host.show(|| {
        end.set((0..links).fold(source.as_state(), |link, index| {
            key(index, || derivedStateOf(move || link.get() + 1))
        }));
    });
    let write_and_read = |step| {
        source.set(step);
        // Each link takes a round, and a frame gives up after 100 rounds.
        (0..=links).find(|_| host.0.process_invalid_scopes().is_ok());
        end.get().get()
    };
    time_calls(write_and_read, |step, end| end == step + links as i64)
}

fn time_snapshot_apply(writes: usize) -> f64 {
    let states: Vec<_> = (0..writes).map(|_| mutableStateOf(0_i64)).collect();
    let write_and_apply = |step| {
        let snapshot = take_mutable_snapshot(None, None);
        snapshot.enter(|| states.iter().for_each(|state| state.set(step)));
        let applied = matches!(snapshot.apply(), SnapshotApplyResult::Success);
        snapshot.dispose();
        applied
    };
    time_calls(write_and_apply, |step, applied| {
        applied && states.iter().all(|state| state.get() == step)
    })
}

fn primitive(kind: Primitive, size: usize) -> Option<f64> {
    let mut host = Host::new();
    let state = mutableStateOf(7_i64);
    Some(match kind {
        Primitive::Read => {
            time_calls(|_| black_box(&state).get_non_reactive(), |_, value| value == 7)
        }
        Primitive::Write => {
            time_calls(|step| black_box(&state).set(step), |step, ()| state.get() == step)
        }
        Primitive::DerivedChain => time_derived_chain(&mut host, state, size),
        Primitive::DerivedDiamonds => return None,
        Primitive::SnapshotApply => time_snapshot_apply(size),
    })
}

fn main() {
    peers::run::<List, Tree>(primitive);
}
