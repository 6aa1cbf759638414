//! The tree of leaves.

use std::{marker::PhantomData, ptr};

use peers::{
    arena::Inspection,
    leaves::{End, FLAG_TEXT, Leaves, Shape, branches},
};
use reprise::{Composer, State, composable};

use crate::host::{Host, Ui};

/// How a form shows a state's value.
pub trait Leaf: 'static {
    fn show(cx: &mut Composer<Ui>, state: &State<i64>);
}

/// Compared by address, so that a branch skips without looking at its states.
#[derive(Clone, Copy)]
struct States(&'static [State<i64>]);

impl PartialEq for States {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

#[composable]
fn branch<L: Leaf>(cx: &mut Composer<Ui>, states: States) {
    cx.node(Ui::new_box).children(|cx| {
        for states in branches(states.0) {
            match states {
                [state] => L::show(cx, state),
                _ => branch::<L>(cx, States(states)),
            }
        }
    });
}

#[composable]
fn flag(cx: &mut Composer<Ui>, on: &State<bool>) {
    if on.get() {
        cx.node(|ui| ui.0.add_text(FLAG_TEXT.to_owned()));
    }
}

pub struct Tree<L> {
    host: Host,
    states: States,
    flags: [State<bool>; 2],
    leaf: PhantomData<L>,
}

impl<L: Leaf> Leaves for Tree<L> {
    fn new(shape: Shape, leaves: usize) -> Self {
        let states = States(Vec::from_iter(shape.initial_values(leaves).map(State::new)).leak());
        let flags = [false; 2].map(State::new);
        let [front, back] = flags.clone();
        let host = Host::new(move |cx| match shape {
            Shape::Nested => branch::<L>(cx, states),
            Shape::Flat | Shape::Fanout => {
                cx.node(Ui::new_box).children(|cx| {
                    for state in states.0.iter().cycle().take(leaves) {
                        L::show(cx, state);
                    }
                });
            }
            Shape::Toggle => {
                cx.node(Ui::new_box).children(|cx| {
                    flag(cx, &front);
                    branch::<L>(cx, states);
                    flag(cx, &back);
                });
            }
        });
        Self { host, states, flags, leaf: PhantomData }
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
        self.host.inspect()
    }
}
