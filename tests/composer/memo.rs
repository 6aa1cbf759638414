//! Blocks that return a value and restart on their own.

use crate::support::*;

fn tens(state: &State<i32>) -> Scene<i32> {
    let state = state.clone();
    Scene::new(10, move |cx, divisor| {
        log("caller");
        let quotient = cx.memo((state.clone(), divisor.abs()), |_, (state, divisor)| {
            log("block");
            state.get() / divisor
        });
        text(cx, quotient);
    })
}

#[test]
fn the_caller_runs_in_the_same_frame_and_only_if_the_result_differs() {
    let state = State::new(0);
    let mut scene = tens(&state);
    state.set(9);
    scene.frame();
    assert_log(&["block"]);
    state.set(10);
    assert_eq!(scene.shown(), "1");
    assert_log(&["block", "caller"]);
    scene.assert_idle();
}

#[test]
fn the_block_runs_with_its_caller_only_if_its_keys_differ() {
    let mut scene = tens(&State::new(10));
    scene.show(-10);
    assert_log(&["caller"]);
    assert_eq!(scene.show(5), "2");
    assert_log(&["caller", "block"]);
}

#[test]
fn a_failed_block_runs_again_when_its_caller_does() {
    let mut scene = tens(&State::new(10));
    assert_eq!(stack(&scene.fail(0)), ["memo", "content"]);
    assert_eq!(scene.show(2), "5");
}

#[test]
fn nested_blocks_pass_a_change_outwards_also_within_a_budget() {
    let state = State::new(0);
    let mut scene = Scene::new(
        0,
        clone!(state, move |cx: &mut Cx, n| {
            let value = cx.memo(state.clone(), |cx, state| {
                reader(cx, state);
                cx.memo(state.clone(), |_, state| state.get() * 2) + 1
            });
            text(cx, value + n);
        }),
    );
    state.set(1);
    assert_eq!(scene.shown(), "1, 3");
    state.set(2);
    assert_eq!(scene.show(10), "2, 15");
    state.set(3);
    scene.input.set(20);
    while scene.slice() {}
    assert_eq!(scene.text(), "3, 27");
    scene.assert_idle();
}
