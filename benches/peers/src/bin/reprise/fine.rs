//! The fine-grained form: a `StateList`, `cx.items`, bound properties, and a flag for each row.

use std::ops::Range;

use peers::{
    arena::Inspection,
    rows::{Edit, Rows, label, take_every_other, toggle_mark},
};
use reprise::{Composer, State, StateList, composable};

use crate::{
    host::{Host, Ui},
    tree::Leaf,
};

#[derive(Clone, PartialEq)]
struct Item {
    id: u32,
    label: State<String>,
    selected: State<bool>,
}

fn new_items(ids: &Range<u32>) -> impl Iterator<Item = Item> {
    ids.clone().map(|id| Item { id, label: State::new(label(id)), selected: State::new(false) })
}

/// `cx.items` gives each row a scope of its own already.
#[composable(inline)]
fn row(cx: &mut Composer<Ui>, item: &Item) {
    let Item { id, label, selected } = item.clone();
    cx.node(Ui::new_box)
        .bind(move || selected.get(), |ui, &node, selected| ui.0[node].selected = selected)
        .children(|cx| {
            cx.node(move |ui| ui.0.add_text(id.to_string()));
            cx.node(Ui::new_text)
                .bind(move || label.read(), |ui, &node, label| ui.0.set_text(node, label));
        });
}

#[composable]
fn list(cx: &mut Composer<Ui>, items: &StateList<Item>) {
    cx.node(Ui::new_box).children(|cx| cx.items(items, |item| item.id, row));
}

pub struct List {
    host: Host,
    items: StateList<Item>,
    selected: Option<State<bool>>,
}

impl Rows for List {
    fn new() -> Self {
        let items = StateList::new();
        let shown = items.clone();
        Self { host: Host::new(move |cx| list(cx, &shown)), items, selected: None }
    }

    fn edit(&mut self, edit: &Edit) {
        let items = &self.items;
        match edit {
            Edit::Replace(ids) => items.replace_all(new_items(ids)),
            Edit::Append(ids) => items.extend(new_items(ids)),
            Edit::Prepend(ids) => drop(items.splice(..0, new_items(ids))),
            Edit::Halve => items.update(|items| take_every_other(items).for_each(drop)),
            Edit::Remove(positions) => drop(items.drain(positions.clone())),
            Edit::MarkEveryTenth => {
                for item in items.read().iter().step_by(10) {
                    item.label.update(toggle_mark);
                }
            }
            Edit::Select { position, .. } => {
                let flag = items.get(*position).expect("the row exists").selected;
                flag.set(true);
                if let Some(old) = self.selected.replace(flag) {
                    old.set(false);
                }
            }
            Edit::Swap(first, second) => items.swap(*first, *second),
            Edit::Permute(sources) => {
                let old = items.read();
                let old = Vec::from_iter(&old);
                items.replace_all(sources.iter().map(|&source| old[source as usize].clone()));
            }
        }
        self.host.frame();
    }

    fn inspect(&self) -> Inspection {
        self.host.inspect()
    }
}

pub struct BoundLeaf;

impl Leaf for BoundLeaf {
    fn show(cx: &mut Composer<Ui>, state: &State<i64>) {
        let state = state.clone();
        cx.node(Ui::new_text)
            .bind(move || state.get(), |ui, &node, value| ui.0.set_number(node, value));
    }
}
