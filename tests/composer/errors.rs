//! Failures without a boundary, and poisoning.

use std::num::ParseIntError;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use crate::support::*;

fn around_fragile(state: &State<i32>) -> Scene<i32> {
    let state = state.clone();
    Scene::new(0, move |cx, n| {
        text(cx, n);
        column(cx, |cx| {
            stateful(cx, "before");
            fragile(cx, &state);
            stateful(cx, "after");
        });
    })
}

#[test]
fn a_panic_keeps_the_last_good_tree_and_all_state() {
    let state = State::new(0);
    let mut scene = around_fragile(&state);
    state.set(-1);
    let error = scene.fail(1);
    assert_eq!((error.kind(), error.message()), (ErrorKind::Panic, "negative"));
    assert_eq!(scene.composition().error().unwrap().message(), "negative");
    scene.assert_ops(&[]);
    state.set(5);
    assert_eq!(scene.shown(), "1, column[before#1, 5, after#2]");
    assert!(scene.composition().error().is_none());
}

#[test]
fn a_failed_scope_sleeps_until_an_input_changes_or_the_host_retries() {
    let state = State::new(0);
    let mut scene = around_fragile(&state);
    state.set(-1);
    scene.fail(0);
    scene.assert_idle();
    scene.show(1);
    assert_eq!(scene.runs("fragile"), 1);
    scene.composition().retry().unwrap();
    scene.fail(1);
    scene.recomposer().retry();
    scene.fail(1);
    assert_eq!(scene.runs("fragile"), 3);
    scene.assert_ops(&[]);
}

#[test]
fn a_failed_scope_that_leaves_holds_nothing_back() {
    let state = State::new(-1);
    let mut scene = Scene::new(0, move |cx, n| {
        text(cx, n);
        if n == 1 {
            fragile(cx, &state);
        }
    });
    scene.fail(1);
    assert_eq!(scene.show(2), "2");
}

#[test]
fn other_compositions_go_on_and_all_errors_are_returned() {
    let state = State::new(0);
    let mut scene = around_fragile(&state);
    let third = scene.parts().1.add_root("third");
    let _failing = scene.recomposer().compose(third, |cx| cx.fail("second"));
    let _sound = scene.compose_side(clone!(state, move |cx: &mut Cx| reader(cx, &state)));
    state.set(-1);
    let error = scene.fail(0);
    assert_eq!([error.message(), error.others()[0].message()], ["negative", "second"]);
    assert_eq!(scene.side_text(), "-1");
}

#[test]
fn what_a_failed_pass_wrote_stays_written() {
    let written = State::new(0);
    let mut scene = Scene::new(
        0,
        clone!(written, move |_: &mut Cx, n| {
            written.set(n);
            assert_eq!(n, 0);
        }),
    );
    scene.fail(1);
    assert_eq!(written.get(), 1);
}

#[test]
fn an_error_lists_the_composables_with_the_places_of_their_calls() {
    #[composable(inline)]
    fn middle(cx: &mut Cx, state: &State<i32>) {
        let ((), ()) = (log(line!()), fragile(cx, state));
    }
    #[composable]
    fn outer(cx: &mut Cx, state: &State<i32>) {
        middle(cx, state);
    }
    let error = Host::unstarted(|cx| outer(cx, &State::new(-1))).try_frame().unwrap_err();
    assert_eq!(stack(&error), ["fragile", "middle", "outer", "content"]);
    let first_lines = format!("negative\n    in fragile at {}:{}\n", file!(), take_log()[0]);
    assert!(error.to_string().starts_with(&first_lines), "{error}");
}

#[test]
fn fail_keeps_the_error_for_downcasting_and_does_not_unwind() {
    let mut scene = Scene::new("1", |cx, typed| {
        typed.parse::<u8>().map_err(|error| cx.fail(error)).ok();
        log("went on");
    });
    let error = scene.fail("x");
    assert_eq!(error.kind(), ErrorKind::Failed);
    assert!(error.downcast_ref::<ParseIntError>().is_some());
    assert_log(&["went on"]);
    let _: Box<dyn std::error::Error + Send + Sync> = error.into();
}

#[test]
fn after_a_panic_in_an_effect_the_others_run() {
    #[composable]
    fn effects(cx: &mut Cx, n: i32) {
        cx.effect(n, |n| {
            assert_eq!(n, 0, "setup");
            || panic!("cleanup")
        });
        watch(cx, n);
        text(cx, n);
    }
    let mut scene = Scene::new(0, |cx, n| effects(cx, n));
    let error = scene.fail(1);
    assert_eq!((error.message(), error.others().len()), ("cleanup", 1));
    assert_eq!([stack(&error), stack(&error.others()[0])], [["effects", "content"]; 2]);
    assert_log(&["-0", "+1"]);
    assert_eq!(scene.text(), "1");
}

#[test]
fn an_error_of_a_task_has_the_stack_of_its_launch() {
    #[composable]
    fn loader(cx: &mut Cx) {
        cx.launch((), async |()| "x".parse::<u8>().map(drop));
    }
    let error = Host::new(|cx| loader(cx)).try_frame().unwrap_err();
    assert_eq!((error.kind(), stack(&error)), (ErrorKind::Failed, vec!["loader", "content"]));
}

#[test]
fn a_panic_in_a_destructor_is_an_error_and_the_rest_is_dropped() {
    struct Bomb;

    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("drop");
        }
    }
    let token = Rc::new(());
    let mut scene = Scene::new(
        true,
        clone!(token, move |cx: &mut Cx, shown| {
            for _ in 0..if shown { 2 } else { 0 } {
                cx.remember(|| token.clone());
                cx.remember(|| Rc::new(Bomb));
            }
        }),
    );
    assert_eq!(scene.fail(false).others().len(), 1);
    assert_eq!(Rc::strong_count(&token), 2);
}

#[test]
fn groups_stay_balanced_when_user_code_catches_a_panic() {
    let state = State::new(0);
    let mut scene = Scene::new(
        0,
        clone!(state, move |cx: &mut Cx, n| {
            let content = |cx: &mut Cx| row(cx, |cx| cx.key(1, |cx| fragile(cx, &state)));
            column(cx, |cx| {
                if catch_unwind(AssertUnwindSafe(|| content(cx))).is_err() {
                    text(cx, "caught");
                }
                stateful(cx, &n.to_string());
            });
        }),
    );
    state.set(-1);
    assert_eq!(scene.show(1), "column[row[0], caught, 1#1]");
    state.set(2);
    assert_eq!(scene.show(2), "column[row[2], 2#1]");
}

#[test]
fn a_panic_in_the_applier_poisons_that_composition_alone() {
    let mut scene = Scene::new(0, |cx, n| {
        watch(cx, n);
        cx.node(|tree| tree.create("a")).set(n, |_, _, n| assert!(n == 0, "setter"));
    });
    let input = scene.input.clone();
    let _other = scene.compose_side(move |cx| reader(cx, &input));
    assert_eq!(scene.fail(1).kind(), ErrorKind::Poisoned);
    assert_eq!(scene.side_text(), "1");
    let later = [scene.composition().set_content(|_| {}).unwrap_err(), scene.fail(2)];
    assert!(
        later
            .iter()
            .all(|error| error.kind() == ErrorKind::Poisoned && error.message().contains("setter"))
    );
    assert_eq!(scene.side_text(), "2");
    scene.dispose();
    assert_log(&["-0", "!1"]);
    scene.show(3);
}

#[test]
fn an_unwinding_thread_can_dispose_but_composes_nothing_and_loses_nothing() {
    struct OnDrop<F: FnMut()>(F);

    impl<F: FnMut()> Drop for OnDrop<F> {
        fn drop(&mut self) {
            self.0();
        }
    }

    let mut scene = Scene::new(0, |cx, n| {
        assert!(n >= 0, "negative");
        stateful(cx, "kept");
    });
    let mut side = Some(scene.compose_side(|cx| watch(cx, "side")));
    scene.frame();
    scene.input.set(-1);
    let mut outcomes = None;
    let unwind = std::panic::AssertUnwindSafe(|| {
        let _guard = OnDrop(|| {
            let frame = scene.try_frame();
            outcomes = side.take().map(|side| (frame, side.dispose(scene.parts().1)));
        });
        panic!("the host's own");
    });
    std::panic::catch_unwind(unwind).unwrap_err();
    let (frame, disposal) = outcomes.unwrap();
    assert_eq!(frame.unwrap_err().kind(), ErrorKind::Misuse);
    disposal.unwrap();
    assert_log(&["+side", "-side"]);
    assert_eq!(scene.show(1), "kept#1");
}
