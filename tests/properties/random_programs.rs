use fastrand::Rng;

use crate::driver::Faults;
use crate::generator::program;
use crate::script::script;
use crate::search::{Case, run, search};

fn case(rng: &mut Rng, statements: usize, steps: usize, wide: bool) -> Case {
    Case { program: program(rng, statements, wide), script: script(rng, steps) }
}

#[test]
fn every_frame_equals_the_model() {
    search(150, |rng| case(rng, 24, 12, false), |case| run(case, Faults::default()).frames);
}

#[test]
fn every_frame_of_wide_lists_equals_the_model() {
    search(30, |rng| case(rng, 12, 12, true), |case| run(case, Faults::default()).frames);
}

#[test]
fn a_pause_at_any_point_shows_only_whole_frames() {
    let pausing_at =
        |case: &Case, point| run(case, Faults { pause_at: Some(point), panic_at: None });
    search(
        20,
        |rng| case(rng, 12, 4, false),
        |case| {
            let points = pausing_at(case, usize::MAX).pause_points;
            (0..points).map(|point| pausing_at(case, point).frames).sum()
        },
    );
}

#[test]
fn a_panic_at_any_point_loses_nothing_that_was_committed() {
    search(
        10,
        |rng| case(rng, 6, 3, false),
        |case| {
            let hazards = run(case, Faults::default()).hazards;
            let panicking_at =
                |hazard| run(case, Faults { panic_at: Some(hazard), pause_at: None });
            (0..hazards).map(|hazard| panicking_at(hazard).frames).sum()
        },
    );
}
