//! Error boundaries.

use reprise::Caught;

use crate::support::*;

/// Shows `name: message` in place of content that fails.
#[track_caller]
fn guarded(cx: &mut Cx, name: &str, content: impl FnOnce(&mut Cx)) {
    cx.boundary(content, |cx, caught| text(cx, format!("{name}: {}", caught.error().message())));
}

#[test]
fn a_fallback_replaces_the_content_and_the_rest_goes_on() {
    // The failure comes in a restart of its own, and in a run of the boundary's caller.
    for input in [0, 1] {
        let (state, caught) = (State::new(0), Out::<Caught>::new());
        let mut scene = Scene::new(
            0,
            clone!(state, caught, move |cx: &mut Cx, n| {
                let content = |cx: &mut Cx| {
                    watch(cx, "inside");
                    stateful(cx, "inside");
                    column(cx, |cx| fragile(cx, &state));
                };
                cx.boundary(content, |cx, error| {
                    caught.put(error.clone());
                    text(cx, error.error().message());
                });
                stateful(cx, &n.to_string());
            }),
        );
        state.set(-1);
        assert_eq!(scene.show(input), format!("negative, {input}#2"));
        assert_log(&["-inside"]);
        scene.assert_idle();
        state.set(3);
        assert_eq!(scene.show(2), "negative, 2#2");
        let caught = caught.take();
        assert_eq!(stack(caught.error()), ["fragile", "content"]);
        caught.reset();
        assert_eq!(scene.shown(), "inside#3, column[3], 2#2");
    }
}

#[test]
fn content_that_fails_at_once_is_abandoned_and_never_made() {
    let mut scene = Scene::new(false, |cx, shown| {
        if shown {
            guarded(cx, "a", |cx| {
                watch(cx, "inside");
                text(cx, "inside");
                cx.fail("no");
                stateful(cx, "later");
            });
        }
    });
    scene.show(true);
    scene.assert_ops(&["create a: no", "insert a: no into root at 0"]);
    scene.assert_runs(&[]);
    assert_log(&["!inside"]);
}

#[test]
fn the_nearest_boundary_catches_and_a_failed_fallback_goes_to_the_next() {
    let (content, fallback) = (State::new(0), State::new(7));
    let mut scene = Scene::new(
        (),
        clone!(content, fallback, move |cx: &mut Cx, ()| {
            guarded(cx, "outer", |cx| {
                cx.boundary(|cx| fragile(cx, &content), |cx, _| fragile(cx, &fallback))
            });
        }),
    );
    content.set(-1);
    assert_eq!(scene.shown(), "7");
    fallback.set(-1);
    assert_eq!(scene.shown(), "outer: negative");
}

#[test]
fn a_boundary_catches_within_a_budget() {
    let state = State::new(0);
    let mut scene = Scene::new(
        0,
        clone!(state, move |cx: &mut Cx, n| {
            guarded(cx, "a", |cx| fragile(cx, &state));
            guarded(cx, "b", |cx| fragile(cx, &state));
            stateful(cx, &n.to_string());
        }),
    );
    state.set(-1);
    scene.input.set(1);
    while scene.slice() {}
    assert_eq!(scene.text(), "a: negative, b: negative, 1#1");
}

#[test]
fn a_boundary_takes_all_the_errors_of_its_effects_and_tasks() {
    let mut host = Host::new(|cx| {
        let content = |cx: &mut Cx| {
            cx.effect((), |()| || panic!("cleanup"));
            cx.side_effect(|| panic!("first"));
            cx.side_effect(|| panic!("second"));
            cx.launch((), async |()| Err::<(), _>("task"));
        };
        cx.boundary(content, |cx, caught| {
            text(cx, caught.error().message());
            caught.error().others().iter().for_each(|other| text(cx, other.message()));
        });
    });
    host.settle();
    assert_eq!(host.text(), "first, second, task, cleanup");
}

#[test]
fn a_boundary_catches_a_panic_in_a_task() {
    let mut host =
        Host::new(|cx| guarded(cx, "a", |cx| cx.launch((), async |()| assert_eq!(1, 2, "task"))));
    host.frame();
    assert!(host.text().starts_with("a: "), "{}", host.text());
}

#[test]
fn a_cleanup_that_leaves_with_its_boundary_fails_the_next_one_out() {
    let mut scene = Scene::new(true, |cx, shown| {
        guarded(cx, "outer", |cx| {
            if shown {
                guarded(cx, "inner", |cx| cx.effect((), |()| || panic!("cleanup")));
            }
        });
    });
    scene.show(false);
    assert_eq!(scene.shown(), "outer: cleanup");
}

#[test]
fn a_boundary_catches_the_failure_of_a_popup() {
    let state = State::new(0);
    let mut scene = Scene::with_side(
        (),
        clone!(state, move |cx: &mut Cx, (), side| {
            guarded(cx, "a", |cx| {
                cx.child_composition(side, clone!(state, move |cx: &mut Cx| fragile(cx, &state)))
            });
        }),
    );
    state.set(-1);
    scene.settle();
    assert_eq!([scene.text(), scene.side_text()], ["a: negative", ""]);
}

#[test]
fn a_task_in_moved_content_fails_the_boundary_at_its_new_place() {
    let content = Movable::new(|cx: &mut Cx, ()| {
        let clock = cx.clock();
        cx.launch((), async move |()| {
            clock.sleep(std::time::Duration::from_secs(1)).await;
            Err::<(), _>("late")
        });
    });
    let mut scene = Scene::new("a", move |cx, at| {
        for name in ["a", "b"] {
            guarded(cx, name, |cx| {
                if at == name {
                    cx.place(&content, ());
                }
            });
        }
    });
    scene.show("b");
    scene.settle();
    assert_eq!(scene.text(), "b: late");
}

#[test]
fn a_boundary_catches_failures_in_rows_bindings_memos_and_derived_values() {
    fn checked(state: &State<i32>) -> i32 {
        assert!(state.get() >= 0, "negative");
        state.get()
    }
    let (state, list) = (State::new(0), StateList::from_iter([1, 2]));
    let mut scene = Scene::new(
        (),
        clone!(state, move |cx: &mut Cx, ()| {
            guarded(cx, "row", |cx| {
                cx.items(
                    &list,
                    |n| *n,
                    clone!(state, move |cx: &mut Cx, _: &i32| fragile(cx, &state)),
                )
            });
            guarded(cx, "bind", |cx| {
                cx.node(|tree| tree.create("bound"))
                    .bind(clone!(state, move || checked(&state)), |_, _, _| {});
            });
            guarded(cx, "memo", |cx| _ = cx.memo(state.clone(), |_, state| checked(state)));
            guarded(cx, "derived", |cx| _ = cx.derived(state.clone(), checked).get());
        }),
    );
    state.set(-1);
    assert_eq!(scene.shown(), "row: negative, bind: negative, memo: negative, derived: negative");
}

#[test]
fn a_frame_ends_when_a_caught_panic_keeps_a_boundary_from_discarding_what_fails() {
    let (state, mut runs) = (State::new(0), 0);
    let mut scene = Scene::new(
        true,
        clone!(state, move |cx: &mut Cx, reaches_boundary| {
            runs += 1;
            let content = |cx: &mut Cx| {
                assert!(reaches_boundary || runs > 10, "caught");
                guarded(cx, "a", |cx| fragile(cx, &state));
            };
            _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| cx.group(content)));
        }),
    );
    scene.show(false);
    state.set(-1);
    scene.settle();
    assert_eq!(scene.text(), "0");
    assert_eq!(scene.composition().error().unwrap().message(), "negative");
    assert!(scene.show(true).starts_with("a: negative"));
}
