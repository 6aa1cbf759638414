//! Trees, the bodies that run and the order of effects, frame by frame.

mod interpreter;
mod program;

use std::rc::Rc;
use std::time::Duration;

use reprise::testing::{Op, RecordingTree};
use reprise::{NextFrame, Recomposer};
use serde_json::Value;

use interpreter::{Shared, World, component};
use program::{each, index};

/// What a frame did, in the form that is compared.
#[derive(Debug, PartialEq)]
struct Outcome {
    tree: String,
    created: usize,
    set: usize,
    ran: Vec<String>,
    events: Vec<String>,
}

impl Outcome {
    /// The recorded outcome, without the runs that Compose did not need.
    fn recorded(frame: &Value) -> Self {
        let texts =
            |field: &str| each(&frame[field], |text| text.as_str().expect("a text").to_owned());
        let (mut ran, mut events) = (texts("ran"), texts("events"));
        for spare in texts("spare") {
            let (instance, _) = spare.split_once('(').expect("a run has arguments");
            events.retain(|event| side_effect_owner(event) != Some(instance));
            ran.retain(|run| *run != spare);
        }
        Self {
            tree: outline(&frame["tree"]),
            created: recorded_count(frame, "create"),
            set: recorded_count(frame, "set"),
            ran,
            events,
        }
    }

    /// Sorts the parts whose recorded order is an accident.
    fn loosened(mut self, frame: &Value) -> Self {
        match frame["loose"].as_str() {
            None => {}
            Some("leaves") => {
                let leaves = self.events.iter().take_while(|event| &event[1..2] == "-").count();
                self.events[..leaves].sort();
            }
            Some("all") => {
                self.ran.sort();
                self.events.sort();
            }
            Some(other) => panic!("unknown looseness `{other}`"),
        }
        self
    }
}

/// The path of the instance that an `S=` event belongs to.
fn side_effect_owner(event: &str) -> Option<&str> {
    let (mut path, _) = event.strip_prefix("S=")?.split_once('#')?;
    while let Some((outer, _)) = path.rsplit_once('/').filter(|(_, last)| last.contains(':')) {
        path = outer;
    }
    Some(path)
}

/// Recorded nodes, as [`RecordingTree::text`] prints them.
fn outline(nodes: &Value) -> String {
    let node = |node: &Value| {
        let content = match node[2].as_array() {
            None => format!("={}", node[2]),
            Some(children) if children.is_empty() => String::new(),
            Some(_) => format!("[{}]", outline(&node[2])),
        };
        format!("{}@{}{content}", node[0], node[1])
    };
    each(nodes, node).join(", ")
}

fn recorded_count(frame: &Value, op: &str) -> usize {
    frame["ops"].get(op).map_or(0, index)
}

#[derive(Default)]
struct Counts {
    created: usize,
    set: usize,
    /// Nodes that were inserted or moved.
    placed: usize,
}

fn count(ops: Vec<Op>) -> Counts {
    let mut counts = Counts::default();
    for op in ops {
        match op {
            Op::Create(_) => counts.created += 1,
            Op::Set { .. } => counts.set += 1,
            Op::Insert { .. } => counts.placed += 1,
            Op::Move { children, .. } => counts.placed += children.len(),
            _ => {}
        }
    }
    counts
}

fn replay(program: &Value) {
    let world = Rc::new(World::new(program));
    let (mut tree, mut recomposer) = (RecordingTree::new(), Recomposer::new());
    let shared = Shared(world.clone());
    let mut composition =
        Some(recomposer.compose(tree.root(), move |cx| component(cx, &shared, 0, "", &[])));
    for (number, frame) in each(&program["frames"], |frame| frame).into_iter().enumerate() {
        let place = format!("program {}, frame {number}", program["name"]);
        world.frame.set(number);
        each(&frame["writes"], |write| world.write(write));
        let result = match composition.take_if(|_| frame["dispose"] == true) {
            Some(composition) => composition.dispose(&mut tree),
            None => recomposer.frame(&mut tree, Duration::ZERO).map(drop),
        };
        result.unwrap_or_else(|error| panic!("{place}: {error}"));

        let Counts { created, set, placed } = count(tree.take_ops());
        let (ran, events) = (world.ran.take(), world.events.take());
        let outcome = Outcome { tree: tree.text(), created, set, ran, events };
        assert_eq!(outcome.loosened(frame), Outcome::recorded(frame).loosened(frame), "{place}");
        // Both sides inserted the same new nodes, so this compares the old nodes that they moved.
        let allowed = recorded_count(frame, "move") + recorded_count(frame, "insert");
        assert!(placed <= allowed, "{place}: {placed} nodes inserted or moved, against {allowed}");
        assert_eq!(recomposer.next_frame(), NextFrame::Never, "{place} left work behind");
    }
    assert_eq!(tree.nodes().len(), 1, "program {} left nodes unreleased", program["name"]);
}

#[test]
fn compositions_do_what_compose_did() {
    crate::programs("compositions.jsonl").iter().for_each(replay);
}
