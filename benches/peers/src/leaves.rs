//! Workloads on a large fixed tree, whose leaves are texts that each show an `i64` state.

use std::{fmt::Write, hint::black_box, mem::ManuallyDrop, slice::Chunks};

use crate::{
    arena::Inspection,
    timing::{Sample, nanoseconds, timed},
};

/// The number of children of each box in a nested shape.
pub const WIDTH: usize = 10;

/// What a flag shows while it is set.
pub const FLAG_TEXT: &str = "on";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Boxes nested [`WIDTH`] wide, with a state for each leaf.
    Nested,
    /// One box, with a state for each leaf.
    Flat,
    /// One box, whose leaves all show one state.
    Fanout,
    /// A box with a flag, the nested shape, and another flag.
    Toggle,
}

impl Shape {
    /// The values that the states start with.
    pub fn initial_values(self, leaves: usize) -> impl Iterator<Item = i64> {
        0..if self == Self::Fanout { 1 } else { leaves as i64 }
    }
}

/// Which flag of [`Shape::Toggle`].
#[derive(Clone, Copy)]
pub enum End {
    Front,
    Back,
}

/// A runtime's tree of leaves. Each write also brings the tree up to date.
pub trait Leaves {
    /// Shows the shape, with both flags unset.
    fn new(shape: Shape, leaves: usize) -> Self;

    fn write(&mut self, state: usize, value: i64);

    fn set_flag(&mut self, end: End, on: bool);

    fn inspect(&self) -> Inspection;
}

/// Divides a box's leaves among its children.
pub fn branches<T>(leaves: &[T]) -> Chunks<'_, T> {
    leaves.chunks(leaves.len() / WIDTH)
}

/// What the tree should show.
struct Model {
    shape: Shape,
    leaves: usize,
    values: Vec<i64>,
    flags: [bool; 2],
}

impl Model {
    fn check(&self, runtime: &impl Leaves) {
        fn nested(values: &[i64], markup: &mut String) {
            if let [value] = values {
                return write!(markup, "{value},").expect("a string takes any text");
            }
            markup.push('(');
            branches(values).for_each(|branch| nested(branch, markup));
            markup.push(')');
        }

        let mut markup = String::new();
        match self.shape {
            Shape::Nested | Shape::Toggle => nested(&self.values, &mut markup),
            Shape::Flat | Shape::Fanout => {
                let leaves = self.values.chunks(1).cycle().take(self.leaves);
                leaves.for_each(|leaf| nested(leaf, &mut markup));
            }
        }
        if self.shape != Shape::Nested {
            let [front, back] = self.flags.map(|on| format!("{FLAG_TEXT},").repeat(on.into()));
            markup = format!("({front}{markup}{back})");
        }
        runtime.inspect().assert_is(&markup);
    }
}

/// Nanoseconds for one write and its frame.
pub(crate) fn time<L: Leaves>(shape: Shape, leaves: usize) -> f64 {
    let values = shape.initial_values(leaves).collect();
    let model = Model { shape, leaves, values, flags: [false; 2] };
    let runtime = &mut *ManuallyDrop::new(L::new(shape, leaves));
    if shape == Shape::Toggle { time_toggles(runtime, model) } else { time_writes(runtime, model) }
}

fn time_writes(runtime: &mut impl Leaves, mut model: Model) -> f64 {
    let mut random = fastrand::Rng::with_seed(1);
    // Above every initial value, so that each write is a change.
    let mut new_values = model.values.len().max(1_000_000) as i64..;
    let mut writes = Vec::new();
    nanoseconds(true, |sample| {
        let states = (0..sample.operations()).map(|_| random.usize(..model.values.len()));
        writes.clear();
        writes.extend(states.zip(&mut new_values));
        let time = timed(|| writes.iter().for_each(|&(state, value)| runtime.write(state, value)));
        writes.iter().for_each(|&(state, value)| model.values[state] = value);
        if matches!(sample, Sample::Checked) {
            model.check(runtime);
        }
        time
    })
}

fn time_toggles(runtime: &mut impl Leaves, mut model: Model) -> f64 {
    const CYCLE: [(End, bool); 4] =
        [(End::Front, true), (End::Back, true), (End::Front, false), (End::Back, false)];
    let cycle = nanoseconds(true, |sample| match sample {
        Sample::Batch(cycles) => timed(|| {
            for (end, on) in (0..cycles).flat_map(|_| CYCLE) {
                black_box(&mut *runtime).set_flag(end, on);
            }
        }),
        Sample::Checked => CYCLE
            .into_iter()
            .map(|(end, on)| {
                let time = timed(|| runtime.set_flag(end, on));
                model.flags[end as usize] = on;
                model.check(runtime);
                time
            })
            .sum(),
    });
    cycle / CYCLE.len() as f64
}
