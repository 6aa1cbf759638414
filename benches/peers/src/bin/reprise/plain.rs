//! The plain form: a `Vec` in a state, a `for` loop, and parameters.

use std::ops::Range;

use peers::{
    arena::Inspection,
    rows::{Edit, NO_ROW, Rows, label, permuted, take_every_other, toggle_mark},
};
use reprise::{Composer, State, composable};

use crate::{
    host::{Host, Ui},
    tree::Leaf,
};

#[derive(Clone, PartialEq)]
struct Item {
    id: u32,
    label: State<String>,
}

fn new_items(ids: &Range<u32>) -> impl Iterator<Item = Item> {
    ids.clone().map(|id| Item { id, label: State::new(label(id)) })
}

#[composable]
fn row(cx: &mut Composer<Ui>, id: u32, label: &State<String>, selected: bool) {
    cx.node(Ui::new_box)
        .set(selected, |ui, &node, selected| ui.0[node].selected = selected)
        .children(|cx| {
            cx.node(move |ui| ui.0.add_text(id.to_string()));
            cx.node(Ui::new_text)
                .set(label.read().as_str(), |ui, &node, label| ui.0.set_text(node, label));
        });
}

#[composable]
fn list(cx: &mut Composer<Ui>, items: &State<Vec<Item>>, selected: &State<u32>) {
    let selected = selected.get();
    cx.node(Ui::new_box).children(|cx| {
        for item in items.read().iter() {
            cx.key(item.id, |cx| row(cx, item.id, &item.label, item.id == selected));
        }
    });
}

pub struct List {
    host: Host,
    items: State<Vec<Item>>,
    selected: State<u32>,
}

impl Rows for List {
    fn new() -> Self {
        let (items, selected) = (State::new(Vec::new()), State::new(NO_ROW));
        let shown = (items.clone(), selected.clone());
        Self { host: Host::new(move |cx| list(cx, &shown.0, &shown.1)), items, selected }
    }

    fn edit(&mut self, edit: &Edit) {
        let items = &self.items;
        match edit {
            Edit::Replace(ids) => items.set(new_items(ids).collect()),
            Edit::Append(ids) => items.update(|items| items.extend(new_items(ids))),
            Edit::Prepend(ids) => items.update(|items| drop(items.splice(..0, new_items(ids)))),
            Edit::Halve => items.update(|items| take_every_other(items).for_each(drop)),
            Edit::Remove(positions) => items.update(|items| drop(items.drain(positions.clone()))),
            Edit::MarkEveryTenth => {
                for item in items.read().iter().step_by(10) {
                    item.label.update(toggle_mark);
                }
            }
            Edit::Select { id, .. } => self.selected.set(*id),
            Edit::Swap(first, second) => items.update(|items| items.swap(*first, *second)),
            Edit::Permute(sources) => items.set(permuted(&items.read(), sources)),
        }
        self.host.frame();
    }

    fn inspect(&self) -> Inspection {
        self.host.inspect()
    }
}

#[composable]
fn leaf(cx: &mut Composer<Ui>, state: &State<i64>) {
    cx.node(Ui::new_text).set(state.get(), |ui, &node, value| ui.0.set_number(node, value));
}

pub struct ComposedLeaf;

impl Leaf for ComposedLeaf {
    fn show(cx: &mut Composer<Ui>, state: &State<i64>) {
        leaf(cx, state);
    }
}
