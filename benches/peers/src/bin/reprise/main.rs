//! Reprise, through its macro and public API.

mod fine;
mod host;
mod plain;
mod tree;

use std::hint::black_box;

use peers::{time_calls, workload::Primitive};
use reprise::{Derived, MutableSnapshot, State, clone};
use tree::Tree;

fn successor(last: Derived<i64>) -> Derived<i64> {
    Derived::new(move || last.get() + 1)
}

fn diamond(top: Derived<i64>) -> Derived<i64> {
    let [left, right] = [0, 2].map(|offset| Derived::new(clone!(top, move || top.get() + offset)));
    Derived::new(move || left.get().midpoint(right.get()))
}

fn time_chain(source: &State<i64>, links: usize, link: fn(Derived<i64>) -> Derived<i64>) -> f64 {
    let first = Derived::new(clone!(source, move || source.get() + 1));
    let end = (1..links).fold(first, |last, _| link(last));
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
        Primitive::DerivedChain => time_chain(&state, size, successor),
        Primitive::DerivedDiamonds => time_chain(&state, size, diamond),
        Primitive::SnapshotApply => time_snapshot_apply(size),
    })
}

fn main() {
    match peers::form().as_deref() {
        Some("fine") => peers::run::<fine::List, Tree<fine::BoundLeaf>>(primitive),
        _ => peers::run::<plain::List, Tree<plain::ComposedLeaf>>(primitive),
    }
}
