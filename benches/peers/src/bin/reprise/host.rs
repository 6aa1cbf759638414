//! The arena as Reprise's target.

use std::time::Duration;

use peers::arena::{Arena, Id, Inspection};
use reprise::{
    Applier, Composer, Composition, Insertions, Move, Permutation, Recomposer, Removals,
};

pub struct Ui(pub Arena);

impl Ui {
    pub fn new_box(&mut self) -> Id {
        self.0.add_box(Vec::new())
    }

    pub fn new_text(&mut self) -> Id {
        self.0.add_text(String::new())
    }
}

impl Applier for Ui {
    type Node = Id;

    fn insert(&mut self, &parent: &Id, index: usize, &child: &Id) {
        self.0[parent].children.insert(index, child);
    }

    fn remove(&mut self, &parent: &Id, index: usize, count: usize) {
        self.0[parent].children.drain(index..index + count);
    }

    fn move_range(&mut self, &parent: &Id, from: usize, to: usize, count: usize) {
        Move { from, to, count }.apply(&mut self.0[parent].children);
    }

    fn reorder(&mut self, &parent: &Id, order: &Permutation) {
        order.apply(&mut self.0[parent].children);
    }

    fn insert_many(&mut self, &parent: &Id, batch: &Insertions<Id>) {
        batch.apply(&mut self.0[parent].children);
    }

    fn remove_many(&mut self, &parent: &Id, batch: &Removals) {
        batch.apply(&mut self.0[parent].children);
    }

    fn release(&mut self, &node: &Id) {
        self.0.free(node);
    }
}

pub struct Host {
    ui: Ui,
    root: Id,
    recomposer: Recomposer<Ui>,
    _composition: Composition<Ui>,
}

impl Host {
    pub fn new(content: impl Fn(&mut Composer<Ui>) + 'static) -> Self {
        let mut arena = Arena::default();
        let root = arena.add_scaffold();
        let recomposer = Recomposer::new();
        let _composition = recomposer.compose(root, content);
        let mut host = Self { ui: Ui(arena), root, recomposer, _composition };
        host.frame();
        host
    }

    pub fn frame(&mut self) {
        self.recomposer.frame(&mut self.ui, Duration::ZERO).expect("a frame failed");
    }

    pub fn inspect(&self) -> Inspection {
        self.ui.0.inspect_below(self.root)
    }
}
