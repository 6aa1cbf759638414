//! Features that meet: moves between compositions, with failures, pauses and disposal on top.

use std::rc::Rc;

use crate::support::*;

#[test]
fn a_composition_that_once_gave_content_to_its_child_can_remove_that_child() {
    let content = Movable::new(|cx: &mut Cx, ()| watch(cx, "moved"));
    let mut scene = Scene::new(0, move |cx, key: u32| {
        text(cx, key);
        cx.key(key, |cx| portal(cx, clone!(content, move |cx| cx.place(&content, ()))));
    });
    for key in 1..4 {
        assert_eq!(scene.show(key), key.to_string());
        assert_log(&[]);
        scene.assert_idle();
        scene.check();
    }
}

#[test]
fn a_child_that_moved_into_a_younger_composition_is_composed_after_it() {
    let tick = State::new(0);
    let content = Movable::new(clone!(tick, move |cx, &from_parent: &i32| {
        portal(cx, clone!(tick, move |_| log(format!("{from_parent} {}", tick.get()))));
    }));
    let place = clone!(tick, move |cx: &mut Cx| cx.place(&content, tick.get()));
    let mut scene = Scene::new(
        false,
        move |cx, nested| {
            if nested { portal(cx, place.clone()) } else { place(cx) }
        },
    );
    scene.show(true);
    take_log();
    tick.set(1);
    scene.frame();
    assert_log(&["1 1"]);
    scene.assert_idle();
}

#[test]
fn a_child_of_content_that_outlives_its_composition_waits_for_the_move() {
    let tick = State::new(0);
    let content = Movable::new(clone!(tick, move |cx, &name: &&str| {
        portal(cx, clone!(tick, move |_| log(format!("{name} {}", tick.get()))));
    }));
    let mut scene = Scene::new(
        false,
        clone!(content, move |cx, here| {
            if here {
                cx.place(&content, "new");
            }
        }),
    );
    let old = scene.compose_side(move |cx| cx.place(&content, "old"));
    scene.frame();
    assert_log(&["old 0"]);
    drop(old);
    tick.set(1);
    scene.show(true);
    assert_log(&["new 1"]);
    scene.assert_idle();
}

/// A scene that places `content` when its input is true, and a composition that has it until then.
fn heir_and_giver(content: &Movable<RecordingTree>) -> (Scene<bool>, Composition<RecordingTree>) {
    let mut scene = Scene::new(
        false,
        clone!(content, move |cx, here| {
            if here {
                cx.place(&content, ());
            }
        }),
    );
    let giver = scene.compose_side(clone!(content, move |cx| cx.place(&content, ())));
    scene.frame();
    take_log();
    (scene, giver)
}

#[test]
fn disposing_a_failed_composition_commits_nothing_of_the_content_that_it_gave_away() {
    let state = State::new(0);
    let content = Movable::new(clone!(state, move |cx: &mut Cx, ()| {
        column(cx, |cx| {
            cx.key(state.get(), |cx| {
                watch(cx, state.get());
                text(cx, "keyed");
            })
        });
        fragile(cx, &state);
    }));
    let (mut scene, giver) = heir_and_giver(&content);
    state.set(-1);
    scene.try_frame().unwrap_err();
    drop(giver);
    scene.fail(true);
    assert!(scene.composition().error().is_some());
    assert_log(&["-0"]);
    scene.check();
    state.set(2);
    assert_eq!(scene.shown(), "column[keyed], 2");
    assert_log(&["+2", "!-1"]);
    scene.check();
}

#[test]
fn disposing_the_taker_of_a_move_leaves_a_failed_giver_its_last_tree() {
    let health = State::new(0);
    let content = Movable::new(|cx: &mut Cx, ()| text(cx, "moved"));
    let mut scene = Scene::new(
        true,
        clone!(content, health, move |cx, here| {
            cx.group(|cx| {
                if here {
                    cx.place(&content, ());
                }
            });
            fragile(cx, &health);
        }),
    );

    let taker = scene.compose_side(clone!(content, move |cx| cx.place(&content, ())));
    health.set(-1);
    scene.fail(false);
    drop(taker);
    assert_eq!(scene.shown(), "moved, 0");
    health.set(1);
    assert_eq!(scene.shown(), "1");
    scene.check();
}

#[test]
fn a_paused_frame_ends_though_its_composition_is_dropped_with_places_still_vacant() {
    let content = Movable::new(|cx: &mut Cx, ()| text(cx, "moved"));
    for slices in 1..8 {
        let (mut scene, count) = (Scene::new((), |_, ()| {}), State::new(1));
        let side = scene.compose_side(clone!(content, count, move |cx| {
            (0..count.get()).for_each(|_| cx.place(&content, ()));
        }));
        scene.frame();
        count.set(3);
        _ = (0..slices).all(|_| scene.slice());
        drop(side);
        scene.settle();
        assert_eq!(scene.side_text(), "");
        scene.check();
    }
}

#[test]
fn a_failed_scope_wakes_for_a_write_later_in_the_same_pass() {
    #[composable]
    fn strict(cx: &mut Cx, wanted: i32, echo: &State<i32>) {
        text(cx, echo.get());
        if echo.get() != wanted {
            cx.fail("behind");
        }
    }
    let echo = State::new(0);
    let content =
        Movable::new(clone!(echo, move |cx, input: &State<i32>| strict(cx, input.get(), &echo)));
    let input = State::new(0);
    let mut scene = Scene::new(
        (),
        clone!(input, move |cx: &mut Cx, ()| {
            cx.place(&content, input.clone());
            echo.set(input.get());
        }),
    );
    input.set(1);
    scene.try_frame().unwrap_err();
    scene.settle();
    assert_eq!(scene.text(), "1");
}

#[test]
fn a_failed_composition_that_is_paused_does_not_pass_for_complete() {
    let (mut scene, state) = (Scene::new((), |_, ()| {}), State::new(-1));
    let side = scene.compose_side(clone!(state, move |cx| fragile(cx, &state)));
    scene.try_frame().unwrap_err();
    assert_eq!(side.pause().resume(|| false).unwrap_err().message(), "negative");
}

/// All are equal, and some panic when they are dropped.
#[derive(Clone)]
struct Touchy {
    panics: bool,
    _alive: Rc<()>,
}

impl PartialEq for Touchy {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Touchy {}

impl std::hash::Hash for Touchy {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

impl Drop for Touchy {
    fn drop(&mut self) {
        assert!(!self.panics, "touched");
    }
}

#[test]
fn a_key_whose_destructor_panics_leaves_no_group_open() {
    let mut scene = Scene::new(false, |cx, panics| {
        let key = Touchy { panics, _alive: Rc::default() };
        cx.key(key, |cx| stateful(cx, "inside"));
        stateful(cx, "after");
    });
    assert_eq!(scene.fail(true).message(), "touched");
    scene.check();
    assert_eq!(scene.show(false), "inside#1, after#2");
}

#[test]
fn a_provided_value_whose_destructor_panics_leaks_no_other() {
    static TOUCHY: Local<Touchy> = Local::required("touchy");
    let alive = Rc::new(());
    let mut scene = Scene::new(
        false,
        clone!(alive, move |cx, panics| {
            cx.provide(&TOUCHY, Touchy { panics, _alive: alive.clone() }, |_| {});
        }),
    );
    scene.fail(true);
    drop(scene);
    assert_eq!(Rc::strong_count(&alive), 1);
}

#[test]
fn a_parent_and_the_failed_child_that_took_its_content_both_recover() {
    let (content, health) = (Movable::new(|cx: &mut Cx, ()| text(cx, "moved")), State::new(-1));
    let mut scene = Scene::with_side(
        false,
        clone!(health, move |cx, in_child, side| {
            if !in_child {
                return cx.place(&content, ());
            }
            cx.child_composition(
                side,
                clone!(content, health, move |cx| {
                    cx.place(&content, ());
                    fragile(cx, &health);
                }),
            );
        }),
    );
    scene.fail(true);
    assert_eq!(scene.text(), "moved");
    health.set(1);
    assert_eq!(scene.shown(), "");
    assert_eq!(scene.side_text(), "moved, 1");
}

#[test]
fn content_that_failed_in_a_boundary_and_is_claimed_back_runs_to_its_end() {
    #[composable]
    fn checked(cx: &mut Cx, value: &State<i32>, broken: &State<bool>) {
        let value = value.get();
        assert!(!*broken.peek(), "broken");
        text(cx, value);
    }
    let (value, broken, caught) = (State::new(0), State::new(false), Out::new());
    let content =
        Movable::new(clone!(value, broken, move |cx: &mut Cx, ()| checked(cx, &value, &broken)));
    let mut scene = Scene::new(
        0,
        clone!(caught, move |cx, health: i32| {
            cx.boundary(|cx| cx.place(&content, ()), |_, error| caught.put(error.clone()));
            // This keeps the discarded content from being committed away.
            if health < 0 {
                cx.fail("negative");
            }
        }),
    );
    broken.set(true);
    value.set(1);
    scene.fail(-1);
    broken.set(false);
    caught.take().reset();
    assert_eq!(scene.show(0), "1");
    scene.check();
}

#[test]
fn the_layouts_of_a_failed_item_ask_for_no_frame() {
    #[composable]
    fn tooltip(cx: &mut Cx, health: &State<i32>) {
        portal(cx, move |cx| text(cx, health.get()));
    }
    let (health, handle) = (State::new(0), Out::new());
    let mut scene =
        Scene::new((), clone!(handle, move |cx, ()| handle.put(cx.subcomposer::<u8>())));
    let subcomposer = handle.take();
    let mut layout_and_frame = || {
        let item = clone!(health, move |cx: &mut Cx| {
            tooltip(cx, &health);
            fragile(cx, &health);
        });
        _ = subcomposer.layout(scene.parts().1, |layout| layout.compose(0, item));
        let next = scene.recomposer().next_frame();
        scene.frame();
        next
    };
    layout_and_frame();
    health.set(-1);
    layout_and_frame();
    assert_eq!(layout_and_frame(), NextFrame::Never);
}

#[test]
fn content_taken_from_a_disposed_composition_forgets_the_scopes_that_went_with_it() {
    let (inner, health) = (State::new(0), State::new(0));
    let content = Movable::new(clone!(inner, health, move |cx: &mut Cx, ()| {
        let is_well = health.get() >= 0;
        column(cx, |cx| is_well.then(|| reader(cx, &inner)));
        assert!(is_well, "unwell");
    }));
    let (mut scene, giver) = heir_and_giver(&content);
    inner.set(1);
    health.set(-1);
    scene.try_frame().unwrap_err();
    drop(giver);
    scene.fail(true);
    scene.check();
    health.set(0);
    assert_eq!(scene.shown(), "column[1]");
}

#[test]
fn a_destructor_in_content_that_never_ran_fails_the_frame_without_unwinding() {
    let mut scene = Scene::new((), |_, ()| {});
    let touchy = Touchy { panics: true, _alive: Rc::default() };
    drop(scene.compose_side(move |_| _ = std::hint::black_box(&touchy)));
    let error = scene.try_frame().and_then(|_| scene.try_frame()).unwrap_err();
    assert_eq!(error.message(), "touched");
    scene.check();
}

#[test]
fn a_failure_ends_when_a_later_write_in_its_pass_changes_what_its_caller_passes() {
    #[composable]
    fn checked(cx: &mut Cx, value: i32) {
        text(cx, value);
        if value < 0 {
            cx.fail("negative");
        }
    }
    #[composable]
    fn caller(cx: &mut Cx, echo: &State<i32>) {
        checked(cx, echo.get());
    }
    let echo = State::new(0);
    let mut scene = Scene::new(
        0,
        clone!(echo, move |cx, input| {
            caller(cx, &echo);
            echo.set(input);
        }),
    );
    echo.set(-1);
    scene.fail(1);
    scene.settle();
    assert_eq!(scene.text(), "1");
}

#[test]
fn a_parent_that_waits_for_a_failed_child_asks_for_no_frame_when_another_commits() {
    let content = Movable::new(|cx: &mut Cx, ()| text(cx, "moved"));
    let mut scene = Scene::new(false, move |cx, in_child| {
        if !in_child {
            return cx.place(&content, ());
        }
        let content = content.clone();
        portal(cx, move |cx| {
            cx.place(&content, ());
            cx.fail("always");
        });
    });
    scene.fail(true);
    let _other = scene.compose_side(|cx| text(cx, "other"));
    scene.frame();
    assert_eq!(scene.side_text(), "other");
    scene.assert_idle();
}
