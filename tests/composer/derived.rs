//! Composables that read derived values.

use crate::support::*;

/// Logs each calculation of whether `input` is even.
fn is_even(input: &State<i32>) -> Derived<bool> {
    Derived::new(clone!(input, move || {
        log("calculate");
        input.get() % 2 == 0
    }))
}

#[composable]
fn parity(cx: &mut Cx, is_even: &Derived<bool>) {
    text(cx, is_even.get());
}

#[test]
fn readers_share_one_calculation_and_run_only_for_a_different_result() {
    let input = State::new(0);
    let is_even = is_even(&input);
    let mut scene = Scene::new(3, move |cx, readers| {
        (0..readers).for_each(|_| parity(cx, &is_even));
    });
    input.set(2);
    assert_log(&[]);
    scene.frame();
    assert_log(&["calculate"]);
    scene.assert_runs(&[]);

    scene.show(2);
    input.set(3);
    assert_eq!(scene.shown(), "false, false");
    assert_log(&["calculate"]);
    scene.assert_runs(&["parity", "parity"]);
}

#[test]
fn a_value_whose_last_reader_leaves_is_not_calculated() {
    let input = State::new(0);
    let is_even = is_even(&input);
    let mut scene = Scene::new(true, move |cx, shown| {
        if shown {
            parity(cx, &is_even);
        }
    });
    input.set(1);
    scene.show(false);
    input.set(2);
    scene.assert_idle();
    assert_log(&[]);
}

#[test]
fn a_scope_that_also_reads_the_input_runs_though_the_result_is_equal() {
    #[composable]
    fn both(cx: &mut Cx, is_even: &Derived<bool>, input: &State<i32>) {
        text(cx, format!("{} {}", is_even.get(), input.get()));
    }
    let input = State::new(0);
    let is_even = is_even(&input);
    let content = clone!(input, move |cx: &mut Cx, ()| both(cx, &is_even, &input));
    let mut scene = Scene::new((), content);
    input.set(2);
    assert_eq!(scene.shown(), "true 2");
    scene.assert_runs(&["both"]);
}

#[test]
fn a_reader_that_is_spared_a_run_follows_the_new_inputs() {
    let (use_left, left, right) = (State::new(true), State::new(true), State::new(true));
    let chosen = Derived::new(clone!(use_left, left, right, move || {
        if use_left.get() { &left } else { &right }.get()
    }));
    let mut scene = Scene::new((), move |cx, ()| parity(cx, &chosen));
    use_left.set(false);
    scene.frame();
    scene.assert_runs(&[]);
    left.set(false);
    scene.assert_idle();
    right.set(false);
    assert_eq!(scene.shown(), "false");
}

#[test]
fn a_scope_that_writes_the_input_of_a_derived_state_that_it_read_is_reported() {
    let count = State::new(0);
    let doubled = Derived::new(clone!(count, move || count.get() * 2));
    let (mut scene, line) = (Scene::new((), move |_, ()| count.set(doubled.get() + 1)), line!());
    scene.frame();
    let warnings = scene.recomposer().take_warnings();
    assert_eq!(Vec::from_iter(warnings.iter().map(|it| it.written_at().line())), [line]);
}
