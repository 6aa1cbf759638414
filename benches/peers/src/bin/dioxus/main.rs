//! Dioxus's virtual DOM, with signals.

mod renderer;
mod siblings;

use std::{hint::black_box, mem, ops::Range, panic::Location};

use dioxus_core::{Element, ScopeId, VirtualDom};
use dioxus_core_macro::{Props, component, rsx};
use dioxus_signals::{Memo, ReadableExt, Signal, WritableExt};
use peers::{
    arena::Inspection,
    leaves::{End, Leaves, Shape, WIDTH, branches},
    rows::{Edit, NO_ROW, Rows, label, permuted, take_every_other, toggle_mark},
    time_calls,
    workload::Primitive,
};
use renderer::Renderer;

/// The elements that `rsx!` may use.
mod dioxus_elements {
    pub mod elements {
        pub use super::boxed;
    }

    pub mod boxed {
        pub const TAG_NAME: &str = "boxed";
        pub const NAME_SPACE: Option<&str> = None;
        #[expect(non_upper_case_globals, reason = "`rsx!` looks attributes up by name")]
        pub const selected: (&str, Option<&str>, bool) = ("selected", None, false);
    }
}

struct Host {
    dom: VirtualDom,
    renderer: Renderer,
}

impl Host {
    fn new<P: Clone + 'static>(app: fn(P) -> Element, props: P) -> Self {
        let mut dom = VirtualDom::new_with_props(app, props);
        let mut renderer = Renderer::new();
        dom.rebuild(&mut renderer);
        renderer.finish_frame();
        Self { dom, renderer }
    }

    fn empty() -> Self {
        Self::new(|()| rsx! { boxed {} }, ())
    }

    /// Signals can only be made inside a scope.
    fn in_scope<T>(&self, make: impl FnOnce() -> T) -> T {
        self.dom.in_scope(ScopeId::APP, make)
    }

    fn frame<T>(&mut self, write: impl FnOnce() -> T) -> T {
        let result = self.dom.in_runtime(write);
        self.dom.render_immediate(&mut self.renderer);
        self.renderer.finish_frame();
        result
    }
}

/// A signal that is freed by hand. One that a scope owns would outlive its row.
fn unowned<T: 'static>(value: T) -> Signal<T> {
    Signal::leak_with_caller(value, Location::caller())
}

#[derive(Clone, Copy, PartialEq)]
struct Item {
    id: u32,
    label: Signal<String>,
}

#[component]
fn Row(id: u32, label: Signal<String>, selected: bool) -> Element {
    rsx! { boxed { selected, "{id}" "{label}" } }
}

fn list_app((items, selected): (Signal<Vec<Item>>, Signal<u32>)) -> Element {
    let selected = selected();
    rsx! {
        boxed {
            for item in items.read().iter() {
                Row { key: "{item.id}", id: item.id, label: item.label, selected: item.id == selected }
            }
        }
    }
}

struct List {
    host: Host,
    items: Signal<Vec<Item>>,
    selected: Signal<u32>,
}

fn new_items(host: &Host, ids: &Range<u32>) -> Vec<Item> {
    host.in_scope(|| ids.clone().map(|id| Item { id, label: unowned(label(id)) }).collect())
}

fn free(items: Vec<Item>) {
    items.iter().for_each(|item| item.label.manually_drop());
}

impl Rows for List {
    fn new() -> Self {
        let (items, selected) = Host::empty().in_scope(|| (unowned(Vec::new()), unowned(NO_ROW)));
        Self { host: Host::new(list_app, (items, selected)), items, selected }
    }

    fn edit(&mut self, edit: &Edit) {
        let Self { host, items, selected } = self;
        match edit {
            Edit::Replace(ids) => {
                let new = new_items(host, ids);
                free(host.frame(|| mem::replace(&mut *items.write(), new)));
            }
            Edit::Append(ids) => {
                let new = new_items(host, ids);
                host.frame(|| items.write().extend(new));
            }
            Edit::Prepend(ids) => {
                let new = new_items(host, ids);
                host.frame(|| drop(items.write().splice(..0, new)));
            }
            Edit::Halve => free(host.frame(|| take_every_other(&mut items.write()).collect())),
            Edit::Remove(positions) => {
                free(host.frame(|| items.write().drain(positions.clone()).collect()));
            }
            Edit::MarkEveryTenth => host.frame(|| {
                for mut item in items.peek().iter().step_by(10).copied() {
                    toggle_mark(&mut item.label.write());
                }
            }),
            Edit::Select { id, .. } => host.frame(|| selected.set(*id)),
            Edit::Swap(first, second) => host.frame(|| items.write().swap(*first, *second)),
            Edit::Permute(sources) => host.frame(|| {
                let reordered = permuted(&items.peek(), sources);
                items.set(reordered);
            }),
        }
    }

    fn inspect(&self) -> Inspection {
        self.host.renderer.inspect()
    }
}

type States = &'static [Signal<i64>];

#[component]
fn Leaf(state: Signal<i64>) -> Element {
    rsx! { "{state}" }
}

#[component]
fn Branch(states: States) -> Element {
    if states.len() == WIDTH {
        rsx! { boxed { for state in states { Leaf { state: *state } } } }
    } else {
        rsx! { boxed { for states in branches(states) { Branch { states } } } }
    }
}

#[component]
fn Flag(on: Signal<bool>) -> Element {
    // `FLAG_TEXT` as a literal, which makes it part of the template.
    rsx! { if on() { "on" } }
}

fn tree_app((shape, leaves, states, flags): (Shape, usize, States, [Signal<bool>; 2])) -> Element {
    match shape {
        Shape::Nested => rsx! { Branch { states } },
        Shape::Flat | Shape::Fanout => rsx! {
            boxed { for state in states.iter().cycle().take(leaves) { Leaf { state: *state } } }
        },
        Shape::Toggle => rsx! {
            boxed { Flag { on: flags[0] } Branch { states } Flag { on: flags[1] } }
        },
    }
}

struct Tree {
    host: Host,
    states: States,
    flags: [Signal<bool>; 2],
}

impl Leaves for Tree {
    fn new(shape: Shape, leaves: usize) -> Self {
        let (states, flags): (States, _) = Host::empty().in_scope(|| {
            let states = Vec::from_iter(shape.initial_values(leaves).map(unowned));
            (&*states.leak(), [false; 2].map(unowned))
        });
        Self { host: Host::new(tree_app, (shape, leaves, states, flags)), states, flags }
    }

    fn write(&mut self, state: usize, value: i64) {
        let mut state = self.states[state];
        self.host.frame(|| state.set(value));
    }

    fn set_flag(&mut self, end: End, on: bool) {
        self.host.frame(|| self.flags[end as usize].set(on));
    }

    fn inspect(&self) -> Inspection {
        self.host.renderer.inspect()
    }
}

fn primitive(kind: Primitive, size: usize) -> Option<f64> {
    let mut host = Host::empty();
    let state = host.in_scope(|| Signal::new(7_i64));
    let mut writer = state;
    Some(match kind {
        Primitive::Read => {
            host.in_scope(|| time_calls(|_| *black_box(&state).peek(), |_, value| value == 7))
        }
        Primitive::Write => host.in_scope(|| {
            time_calls(|step| black_box(&mut writer).set(step), |step, ()| *state.peek() == step)
        }),
        Primitive::DerivedChain | Primitive::DerivedDiamonds => {
            let end = host.in_scope(|| {
                let first = Memo::new(move || state() + 1);
                (1..size).fold(first, |last, _| {
                    if kind == Primitive::DerivedChain {
                        return Memo::new(move || last() + 1);
                    }
                    let [left, right] = [0, 2].map(|offset| Memo::new(move || last() + offset));
                    Memo::new(move || left().midpoint(right()))
                })
            });
            // The end of a chain of memos is stale until a frame has run.
            let write_and_read = |step| {
                host.frame(|| writer.set(step));
                host.dom.in_runtime(|| end.cloned())
            };
            time_calls(write_and_read, |step, end| end == step + size as i64)
        }
        Primitive::SnapshotApply => return None,
    })
}

fn main() {
    peers::run::<List, Tree>(primitive);
}
