use std::collections::HashMap;

use reprise::{
    Applier, Move, Permutation, Tree,
    testing::{Conformance, Nonconformance, RecordingTree},
};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    InsertAppends,
    RemoveTakesOne,
    RemoveFrees,
    MoveCountsFromBefore,
    ReorderInverts,
    ReorderIgnoresStart,
    ReleaseLeaks,
    ReleaseRecurses,
    ReuseClears,
}

#[derive(Default)]
struct Lists {
    children: HashMap<u32, Vec<u32>>,
    last: u32,
    fault: Option<Fault>,
}

impl Lists {
    fn add(&mut self) -> u32 {
        self.last += 1;
        self.children.insert(self.last, Vec::new());
        self.last
    }

    fn list(&mut self, parent: &u32) -> &mut Vec<u32> {
        self.children.get_mut(parent).expect("no such node")
    }
}

impl Applier for Lists {
    type Node = u32;

    fn insert(&mut self, parent: &u32, index: usize, child: &u32) {
        match self.fault {
            Some(Fault::InsertAppends) => self.list(parent).push(*child),
            _ => self.list(parent).insert(index, *child),
        }
    }

    fn remove(&mut self, parent: &u32, index: usize, count: usize) {
        let count = if self.fault == Some(Fault::RemoveTakesOne) { 1 } else { count };
        let removed: Vec<u32> = self.list(parent).drain(index..index + count).collect();
        if self.fault == Some(Fault::RemoveFrees) {
            removed.iter().for_each(|node| self.release(node));
        }
    }

    fn move_range(&mut self, parent: &u32, from: usize, mut to: usize, count: usize) {
        if self.fault == Some(Fault::MoveCountsFromBefore) && to > from {
            to = to.saturating_sub(count);
        }
        Move { from, to, count }.apply(self.list(parent));
    }

    fn reorder(&mut self, parent: &u32, order: &Permutation) {
        let (fault, old) = (self.fault, self.list(parent).clone());
        for (to, from) in order.range().zip(order.sources()) {
            let (to, from) = match fault {
                Some(Fault::ReorderInverts) => (from, to),
                Some(Fault::ReorderIgnoresStart) => (to - order.range().start, from),
                _ => (to, from),
            };
            self.list(parent)[to] = old[from];
        }
    }

    fn release(&mut self, node: &u32) {
        if self.fault == Some(Fault::ReleaseLeaks) {
            return;
        }
        let children = self.children.remove(node).expect("released twice");
        if self.fault == Some(Fault::ReleaseRecurses) {
            children.iter().for_each(|child| self.release(child));
        }
    }

    fn reuse(&mut self, node: &u32) {
        if self.fault == Some(Fault::ReuseClears) {
            self.list(node).clear();
        }
    }
}

fn check_lists(fault: Option<Fault>, seed: u64) -> Result<(), Nonconformance> {
    let mut lists = Lists { fault, ..Lists::default() };
    let root = lists.add();
    Conformance::new(Lists::add, |lists, node| lists.children[node].clone())
        .node_count(|lists| lists.children.len())
        .seed(seed)
        .check(&mut lists, &root)
}

#[test]
fn a_right_applier_passes() {
    (0..3).for_each(|seed| check_lists(None, seed).unwrap());
}

#[test]
fn each_typical_fault_is_caught_and_pinned_on_its_call() {
    let cases = [
        (Fault::InsertAppends, "insert(", "should have"),
        (Fault::RemoveTakesOne, "remove(", "should have"),
        (Fault::RemoveFrees, "remove(", "nodes exist"),
        (Fault::MoveCountsFromBefore, "move_range(", "should have"),
        (Fault::ReorderInverts, "reorder(", "should have"),
        (Fault::ReorderIgnoresStart, "reorder(", "should have"),
        (Fault::ReleaseLeaks, "release(", "nodes exist"),
        (Fault::ReleaseRecurses, "release(", "it panicked: released twice"),
        (Fault::ReuseClears, "reuse(", "should have"),
    ];
    for (fault, call, symptom) in cases {
        for seed in 0..10 {
            let error = check_lists(Some(fault), seed).unwrap_err().to_string();
            let last_call = error.lines().last().unwrap();
            assert!(last_call.contains(call) && error.contains(symptom), "{error}");
        }
    }
}

#[test]
fn the_arena_tree_conforms_and_is_left_empty() {
    let mut tree = Tree::new(());
    let root = tree.root();
    Conformance::<Tree<()>>::new(|tree| tree.add(()), |tree, &node| tree.children(node).to_vec())
        .node_count(Tree::len)
        .check(&mut tree, &root)
        .unwrap();
    assert_eq!(tree.len(), 1);
}

/// This also shows that the check keeps the contract, and that the default `reorder` is right.
#[test]
fn the_recording_tree_conforms() {
    let mut tree = RecordingTree::new();
    let root = tree.root();
    Conformance::new(RecordingTree::create_unlabelled, |tree, &node| {
        tree.nodes().children(node).to_vec()
    })
    .node_count(|tree| tree.nodes().len())
    .check(&mut tree, &root)
    .unwrap();
}
