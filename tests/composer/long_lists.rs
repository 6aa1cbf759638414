//! Lists that get their rows over several slices of a budget.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use crate::support::*;

/// Runs a frame that pauses after `scopes` scopes, and returns whether it has committed.
fn slice(scene: &mut Scene<()>, mut scopes: usize) -> Result<bool, Error> {
    let (recomposer, tree) = scene.parts();
    let should_pause = || {
        scopes = scopes.saturating_sub(1);
        scopes == 0
    };
    let result = recomposer.frame_within(tree, Duration::ZERO, should_pause);
    scene.check();
    result.map(|_| !scene.recomposer().is_paused())
}

fn joined(ids: impl IntoIterator<Item = u32>) -> String {
    ids.into_iter().map(|id| id.to_string()).collect::<Vec<_>>().join(", ")
}

#[test]
fn no_slice_goes_through_all_the_rows_that_are_added() {
    let (list, keyed) = (StateList::new(), Rc::new(Cell::new(0)));
    let content = clone!(list, keyed, move |cx: &mut Cx, ()| {
        let key_of = clone!(keyed, move |id: &u32| {
            keyed.update(|count| count + 1);
            id % 700
        });
        cx.items(&list, key_of, |cx, id| text(cx, id));
    });
    let mut scene = Scene::new((), content);
    for rows in [0..1000, 1000..2000] {
        let before = scene.text();
        list.extend(rows.clone());
        while !slice(&mut scene, 50).unwrap() {
            assert!(keyed.take() < 200);
            assert_eq!(scene.text(), before);
        }
        assert_eq!(scene.text(), joined(0..rows.end));
    }
}

#[test]
fn rows_that_edit_their_own_list_do_not_keep_the_pass_from_ending() {
    let list = StateList::new();
    let content = clone!(list, move |cx: &mut Cx, ()| {
        let row = clone!(list, move |cx: &mut Cx, id: &u32| list.push(cx.remember(|| id + 200)));
        cx.items(&list, |id| *id, row);
    });
    let mut scene = Scene::new((), content);
    list.extend(0..200);
    assert!((0..100).any(|_| slice(&mut scene, 50).unwrap()));
}

#[test]
fn edits_and_failures_between_slices_lose_no_row_and_no_state() {
    let mut random = fastrand::Rng::with_seed(1);
    let (list, broken) = (StateList::new(), State::new(None));
    let content = clone!(list, broken, move |cx: &mut Cx, ()| {
        let row = clone!(broken, move |cx: &mut Cx, &id: &u32| {
            if id % 50 == 0 && broken.get() == Some(id) {
                cx.fail("broken");
            }
            assert_eq!(cx.remember(|| id), id);
            text(cx, id);
        });
        cx.items(&list, |id| *id, row);
    });
    let (mut scene, mut next_id, mut failures) = (Scene::new((), content), 0, 0);
    for _ in 0..30 {
        for _ in 0..random.usize(1..8) {
            let len = list.len();
            match random.u8(..6) {
                0 => list.truncate(random.usize(..=len) / 2),
                1 if len > 0 => list.swap(random.usize(..len), random.usize(..len)),
                2 => broken.set(Some(next_id + 100)),
                _ => {
                    list.extend(next_id..next_id + random.u32(..300));
                    next_id += 300;
                }
            }
            failures += usize::from(slice(&mut scene, random.usize(1..400)).is_err());
        }
        broken.set(None);
        while scene.recomposer().next_frame() != NextFrame::Never {
            failures += usize::from(slice(&mut scene, 200).is_err());
        }
        assert_eq!(scene.text(), joined(list.iter()));
    }
    assert!(failures > 0);
}

#[test]
fn content_that_was_made_after_a_long_list_goes_on_working_once_that_is_cleared() {
    let (rows, clicks) = (State::new(12_000), State::new(0));
    let content = clone!(rows, clicks, move |cx: &mut Cx, ()| {
        (0..rows.get()).for_each(|id| cx.key(id, |cx| row(cx, id)));
        footer(cx, &clicks);
    });
    let mut scene = Scene::new((), content);
    for (step, len) in (1..).zip([0, 3, 100, 0, 30_000, 2, 0]) {
        rows.set(len);
        scene.frame();
        clicks.set(step);
        scene.frame();
        assert_eq!(scene.text(), joined((0..len).chain(0..=step)));
    }
}

#[composable]
fn row(cx: &mut Cx, id: u32) {
    text(cx, id);
}

#[composable]
fn footer(cx: &mut Cx, clicks: &State<u32>) {
    (0..=clicks.get()).for_each(|id| row(cx, id));
}

#[test]
fn a_failed_row_sleeps_though_its_list_has_rows_left_to_add() {
    let (list, state) = (StateList::new(), State::new(-1));
    let content = clone!(list, state, move |cx: &mut Cx, ()| {
        let row = clone!(state, move |cx: &mut Cx, &id: &u32| match id {
            3 => fragile(cx, &state),
            _ => text(cx, id),
        });
        cx.items(&list, |id| *id, row);
    });
    let mut scene = Scene::new((), content);
    list.extend(0..2000);
    slice(&mut scene, usize::MAX).unwrap_err();
    scene.assert_idle();
    state.set(3);
    assert!(slice(&mut scene, usize::MAX).unwrap());
    assert_eq!(scene.text(), joined(0..2000));
}

#[test]
fn failing_rows_with_their_own_boundaries_do_not_each_run_the_loop_again() {
    let (rows, health) = (State::new(0), State::new(-1));
    let content = clone!(rows, move |cx: &mut Cx, ()| {
        log("loop");
        for id in 0..rows.get() {
            cx.key(id, |cx| cx.boundary(|cx| fragile(cx, &health), |cx, _| text(cx, id)));
        }
    });
    let mut scene = Scene::new((), content);
    rows.set(200);
    while !slice(&mut scene, 5).unwrap() {}
    assert_eq!(scene.text(), joined(0..200));
    assert!(take_log().len() < 20);
}

#[test]
fn a_few_failing_rows_leave_the_rest_of_their_loop_within_the_budget() {
    let (rows, sick, well) = (State::new(0), State::new(-1), State::new(0));
    let content = clone!(rows, move |cx: &mut Cx, ()| {
        for id in 0..rows.get() {
            let health = if id % 50 == 0 { &sick } else { &well };
            cx.key(id, |cx| cx.boundary(|cx| fragile(cx, health), |cx, _| text(cx, "failed")));
        }
    });
    let mut scene = Scene::new((), content);
    rows.set(200);
    assert!((1..).find(|_| slice(&mut scene, 1).unwrap()) > Some(200));
    assert_eq!(scene.text().matches("failed").count(), 4);
}

#[test]
fn rows_that_are_appended_over_several_slices_join_an_edit_that_was_held_back() {
    let (list, health) = (StateList::from_iter(0..100), State::new(0));
    let content = clone!(list, health, move |cx: &mut Cx, ()| {
        cx.items(&list, |id| *id, |cx, id| text(cx, id));
        if health.get() < 0 {
            cx.fail("held back");
        }
    });
    let mut scene = Scene::new((), content);
    let edits: [fn(&StateList<u32>); 4] = [
        |list| list.push(9000),
        |list| list.insert(3, 9001),
        |list| list.swap(1, list.len() - 1),
        |list| list.truncate(list.len() - 1),
    ];
    for (edit, first) in edits.into_iter().zip((1000..).step_by(1000)) {
        edit(&list);
        health.set(-1);
        scene.fail(());
        health.set(0);
        list.extend(first..first + 200);
        while !slice(&mut scene, 50).unwrap() {}
        assert_eq!(scene.text(), joined(list.iter()));
    }
}
