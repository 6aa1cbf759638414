//! Sampling: warm up, batch what is too quick for the clock, and take the median.

use std::{
    env,
    hint::black_box,
    time::{Duration, Instant},
};

/// The environment variable that says for how many milliseconds to take samples.
pub const BUDGET_VARIABLE: &str = "BUDGET_MS";

/// A batch lasts at least this long, so that reading the clock does not count.
const SHORTEST_BATCH: Duration = Duration::from_micros(50);
/// An operation slower than this is sampled once.
const LONGEST_REPEATED: Duration = Duration::from_millis(1500);
const ENOUGH_SAMPLES: usize = 15;
const FEWEST_SAMPLES: usize = 3;
const MOST_SAMPLES: usize = 1 << 16;

/// What a sampler is asked for.
#[derive(Clone, Copy)]
pub enum Sample {
    /// Time one operation, then check everything.
    Checked,
    /// Time this many operations.
    Batch(usize),
}

impl Sample {
    pub fn operations(self) -> usize {
        match self {
            Self::Checked => 1,
            Self::Batch(operations) => operations,
        }
    }
}

pub fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// The middle value.
///
/// # Panics
///
/// If there are no values.
pub fn median(values: &mut [f64]) -> f64 {
    *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}

/// The median nanoseconds of an operation. Only one that needs no preparation `can_batch`.
pub fn nanoseconds(can_batch: bool, mut sample: impl FnMut(Sample) -> Duration) -> f64 {
    let budget = Duration::from_millis(
        env::var(BUDGET_VARIABLE)
            .map_or(500, |millis| millis.parse().expect("the budget is a number of milliseconds")),
    );

    let first = sample(Sample::Checked);
    if first > LONGEST_REPEATED {
        return first.as_nanos() as f64;
    }
    sample(Sample::Checked);

    // Batches are odd, so that an operation which undoes itself still leaves a trace to check.
    let mut batch = 1;
    while can_batch && (0..3).any(|_| sample(Sample::Batch(batch)) < SHORTEST_BATCH) {
        batch = 2 * batch + 1;
    }

    let mut samples = Vec::with_capacity(MOST_SAMPLES);
    let start = Instant::now();
    while match samples.len() {
        ..FEWEST_SAMPLES => true,
        FEWEST_SAMPLES..ENOUGH_SAMPLES => start.elapsed() < 4 * budget,
        ENOUGH_SAMPLES..MOST_SAMPLES => start.elapsed() < budget,
        _ => false,
    } {
        samples.push(sample(Sample::Batch(batch)).as_nanos() as f64 / batch as f64);
    }
    sample(Sample::Checked);
    median(&mut samples)
}

/// The median nanoseconds of `call(1)`, `call(2)` and so on.
///
/// `is_right(step, result)` checks the last call of each batch, outside the timing.
pub fn time_calls<T>(mut call: impl FnMut(i64) -> T, is_right: impl Fn(i64, T) -> bool) -> f64 {
    let mut step = 0;
    nanoseconds(true, |sample| {
        let steps = step + 1..=step + sample.operations() as i64;
        step = *steps.end();
        let mut result = None;
        let time = timed(|| steps.for_each(|step| result = Some(black_box(call(step)))));
        assert!(result.is_some_and(|result| is_right(step, result)), "step {step} went wrong");
        time
    })
}
