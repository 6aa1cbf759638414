//! Nested snapshots, conflicts and merges.

use std::collections::{BTreeSet, HashMap};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use reprise::{
    ChangeListener, MutableSnapshot, NeverEqual, Policy, Snapshot, State, StateId, on_change,
};
use serde_json::Value;

const GLOBAL: usize = 0;

struct Counter;

impl Policy<i64> for Counter {
    fn equivalent(a: &i64, b: &i64) -> bool {
        a == b
    }

    fn merge(base: &i64, current: &i64, incoming: &i64) -> Option<i64> {
        Some(current + (incoming - base))
    }
}

enum Open {
    ReadOnly(Snapshot),
    Mutable { snapshot: MutableSnapshot, parent: usize },
}

struct World {
    states: Vec<State<i64>>,
    /// The states made in a snapshot that has yet to carry them to the global state, with that
    /// snapshot. The recording leaves out changes to them.
    private: HashMap<usize, usize>,
    snapshots: HashMap<usize, Open>,
    changes: Receiver<StateId>,
    _listener: ChangeListener,
}

fn number(value: &Value) -> i64 {
    value.as_i64().expect("a number")
}

fn index(value: &Value) -> usize {
    number(value).try_into().expect("an index")
}

fn new_state(description: &Value) -> State<i64> {
    let value = number(&description["value"]);
    match description["policy"].as_str() {
        Some("equal") => State::new(value),
        Some("never") => State::with_policy::<NeverEqual>(value),
        Some("counter") => State::with_policy::<Counter>(value),
        other => panic!("unknown policy {other:?}"),
    }
}

impl World {
    fn new(program: &Value) -> Self {
        let (sender, changes) = mpsc::channel();
        let this_thread = thread::current().id();
        Self {
            states: program["states"].as_array().expect("states").iter().map(new_state).collect(),
            private: HashMap::new(),
            snapshots: HashMap::new(),
            changes,
            _listener: on_change(move |states| {
                if thread::current().id() == this_thread {
                    states.iter().for_each(|state| sender.send(state.id).unwrap());
                }
            }),
        }
    }

    fn enter<R>(&self, snapshot: &Value, block: impl FnOnce() -> R) -> R {
        if index(snapshot) == GLOBAL {
            return block();
        }
        match &self.snapshots[&index(snapshot)] {
            Open::ReadOnly(snapshot) => snapshot.enter(block),
            Open::Mutable { snapshot, .. } => snapshot.enter(block),
        }
    }

    fn run(&mut self, step: &Value, place: &str) {
        let private_before = self.private.clone();
        let (snap, from) = (&step["snap"], &step["from"]);
        let state = || &self.states[index(&step["state"])];
        match step["op"].as_str().expect("an op") {
            "take_ro" => {
                let open = Open::ReadOnly(self.enter(from, Snapshot::take));
                self.snapshots.insert(index(&step["new"]), open);
            }
            "take_mut" => {
                let snapshot = self.enter(from, MutableSnapshot::take);
                self.snapshots
                    .insert(index(&step["new"]), Open::Mutable { snapshot, parent: index(from) });
            }
            "read" => {
                assert_eq!(self.enter(snap, || *state().peek()), number(&step["got"]), "{place}")
            }
            "write" => self.enter(snap, || state().set(number(&step["value"]))),
            "create" => {
                self.private.insert(self.states.len(), index(snap));
                self.states.push(self.enter(snap, || new_state(step)));
            }
            "apply" => assert_eq!(self.apply(index(snap)), step["ok"], "{place}"),
            "dispose" => drop(self.snapshots.remove(&index(snap))),
            "notify" => {}
            other => panic!("{place}: unknown op {other}"),
        }
        if let Some(expected) = step["changed"].as_array() {
            let mut changed = self.take_changed();
            changed.retain(|state| !private_before.contains_key(state));
            assert_eq!(changed, expected.iter().map(index).collect(), "{place}");
        }
    }

    fn apply(&mut self, number: usize) -> bool {
        let Some(Open::Mutable { snapshot, parent }) = self.snapshots.remove(&number) else {
            panic!("snapshot {number} cannot be applied");
        };
        let applied = snapshot.apply().is_ok();
        if applied {
            self.private
                .values_mut()
                .filter(|owner| **owner == number)
                .for_each(|owner| *owner = parent);
            self.private.retain(|_, owner| *owner != GLOBAL);
        }
        applied
    }

    fn take_changed(&self) -> BTreeSet<usize> {
        let position =
            |id| self.states.iter().position(|state| state.id() == id).expect("a known state");
        self.changes.try_iter().map(position).collect()
    }
}

#[test]
fn every_snapshot_program_gives_what_compose_gave() {
    let programs = crate::programs("snapshots.jsonl");
    for program in &programs {
        let mut world = World::new(program);
        for (number, step) in program["steps"].as_array().expect("steps").iter().enumerate() {
            world.run(step, &format!("program {}, step {number}: {step}", program["name"]));
        }
    }
    println!("replayed {} snapshot programs", programs.len());
}
