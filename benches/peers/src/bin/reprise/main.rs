//! Reprise, through its macro and public API.

mod fine;
mod host;
mod plain;
mod tree;

use std::hint::black_box;

use peers::{time_calls, workload::Primitive};
use reprise::{Derived, MutableSnapshot, State};
use tree::Tree;

fn time_derived_chain(source: &State<i64>, links: usize) -> f64 {
    let first = source.clone();
    let first = Derived::new(move || first.get() + 1);
    let end = (1..links).fold(first, |link, _| Derived::new(move || link.get() + 1));
    let write_and_read = |step| {
        source.set(step);
        end.get()
    };
    time_calls(write_and_read, |step, end| end == step + links as i64)
}

fn time_snapshot_apply(writes: usize) -> f64 {
    let states: Vec<_> = (0..writes).map(|_| State::new(0_i64)).collect();
    let write_and_apply = |step| {
        let snapshot = MutableSnapshot::take();
        snapshot.enter(|| states.iter().for_each(|state| state.set(step)));
        snapshot.apply().is_ok()
    };
    time_calls(write_and_apply, |step, applied| {
        applied && states.iter().all(|state| state.get() == step)
    })
}

fn primitive(kind: Primitive, size: usize) -> Option<f64> {
    let state = State::new(7_i64);
    Some(match kind {
        Primitive::Read => time_calls(|_| *black_box(&state).peek(), |_, value| value == 7),
        Primitive::Write => {
            time_calls(|step| black_box(&state).set(step), |step, ()| state.get() == step)
        }
        Primitive::DerivedChain => time_derived_chain(&state, size),
        Primitive::SnapshotApply => time_snapshot_apply(size),
    })
}

fn main() {
    match peers::form().as_deref() {
        Some("fine") => peers::run::<fine::List, Tree<fine::BoundLeaf>>(primitive),
        _ => peers::run::<plain::List, Tree<plain::ComposedLeaf>>(primitive),
    }
}
