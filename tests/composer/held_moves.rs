//! Movable content whose move is held back by a failure or a pause.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::support::*;

/// Content that is in a boundary, and moves out of it when that shows its fallback.
fn escaping(content: Movable<RecordingTree>) -> Scene<bool> {
    Scene::new(false, move |cx, escapes| {
        let guarded =
            |cx: &mut Cx| if escapes { cx.fail("discarded") } else { cx.place(&content, ()) };
        cx.boundary(guarded, |cx, caught| {
            text(cx, 1 + caught.error().others().len());
            cx.place(&content, ());
        });
    })
}

#[test]
fn a_scope_below_a_failed_one_in_moved_content_does_not_report_to_its_former_boundary() {
    let (outer, inner) = (State::new(0), State::new(0));
    let mut scene = escaping(Movable::new(clone!(outer, inner, move |cx, ()| {
        assert!(outer.get() >= 0, "outer");
        fragile(cx, &inner);
    })));
    outer.set(-1);
    assert_eq!(scene.fail(true).message(), "outer");
    inner.set(-1);
    assert_eq!(scene.shown(), "0");
    outer.set(0);
    assert_eq!(scene.try_frame().unwrap_err().message(), "negative");
    inner.set(7);
    assert_eq!(scene.shown(), "1, 7");
}

#[test]
fn rows_below_a_failed_scope_in_moved_content_do_not_run_with_their_former_locals() {
    static PLACE: Local<&str> = Local::required("place");
    let (health, tick, list) = (State::new(0), State::new(0), StateList::from_iter([1]));
    let content = Movable::new(clone!(health, tick, move |cx: &mut Cx, ()| {
        assert!(health.get() >= 0, "unwell");
        let row = clone!(tick, move |cx: &mut Cx, _: &i32| {
            log(format!("{}{}", cx.local(&PLACE), tick.get()));
        });
        cx.items(&list, |&n| n, row);
    }));
    let mut scene = Scene::new("a", move |cx, at| {
        cx.key(at, |cx| cx.provide(&PLACE, at, |cx| cx.place(&content, ())));
    });
    health.set(-1);
    scene.fail("b");
    tick.set(1);
    scene.frame();
    assert_log(&[]);
    health.set(0);
    scene.frame();
    assert_log(&["b1"]);
}

#[test]
fn a_scope_that_a_caught_panic_passed_over_in_moved_content_waits_for_its_caller() {
    fn cut_short(cx: &mut Cx, outer: &State<i32>, inner: &State<i32>) {
        assert!(outer.get() >= 0, "outer");
        fragile(cx, inner);
    }
    #[composable]
    fn scope(cx: &mut Cx, outer: &State<i32>, inner: &State<i32>) {
        cut_short(cx, outer, inner);
    }
    for in_own_scope in [false, true] {
        let (outer, inner) = (State::new(0), State::new(0));
        let mut scene = escaping(Movable::new(clone!(outer, inner, move |cx: &mut Cx, ()| {
            _ = catch_unwind(AssertUnwindSafe(|| match in_own_scope {
                true => scope(cx, &outer, &inner),
                false => cx.group(|cx| cut_short(cx, &outer, &inner)),
            }));
        })));
        outer.set(-1);
        assert_eq!(scene.show(true), "1, 0");
        inner.set(-1);
        assert_eq!(scene.shown(), "1, 0");
        inner.set(7);
        outer.set(0);
        assert_eq!(scene.shown(), "1, 7");
    }
}

#[test]
fn an_applied_composition_that_waits_for_its_popup_gets_a_frame() {
    let (content, health) = (Movable::new(|cx: &mut Cx, ()| text(cx, "moved")), State::new(-1));
    let (mut scene, in_popup) = (Scene::new((), |_, ()| {}), State::new(false));
    let parent = scene.compose_side(clone!(in_popup, health, move |cx| {
        if !in_popup.get() {
            return cx.place(&content, ());
        }
        let popup = clone!(content, health, move |cx: &mut Cx| {
            cx.place(&content, ());
            fragile(cx, &health);
        });
        portal(cx, popup);
    }));
    scene.frame();
    in_popup.set(true);
    scene.try_frame().unwrap_err();
    let mut paused = parent.pause();
    health.set(0);
    scene.frame();
    assert!(paused.resume(|| false).unwrap());
    assert_eq!(paused.apply(scene.parts().1).unwrap_err().kind(), ErrorKind::Misuse);
    assert_eq!(scene.side_text(), "moved");
    scene.settle();
    assert_eq!(scene.side_text(), "");
}

#[test]
fn new_content_taken_from_a_disposed_composition_forgets_the_scopes_that_went_with_it() {
    let content = Movable::new(|cx: &mut Cx, ()| {
        let discarded = |cx: &mut Cx| {
            cx.fail("caught");
            stateful(cx, "deferred");
        };
        cx.boundary(discarded, |_, _| {});
        panic!("always");
    });
    let mut scene = Scene::new(
        false,
        clone!(content, move |cx, here: bool| {
            here.then(|| cx.place(&content, ()));
        }),
    );
    let giver = scene.compose_side(move |cx| cx.place(&content, ()));
    let mut giver = giver.pause();
    giver.resume(|| false).unwrap_err();
    drop(giver);
    assert_eq!(scene.fail(true).message(), "always");
    assert_eq!(scene.show(false), "");
}

/// Three compositions. Each shows the content while it is its turn, and then its own health.
struct Relay {
    scene: Scene<()>,
    roots: [reprise::NodeId; 3],
    runners: [Option<Composition<RecordingTree>>; 3],
    health: [State<i32>; 3],
    turn: State<usize>,
}

impl Relay {
    /// The second runner hands on only the inner part of the content, if `in_part`.
    fn new(in_part: bool) -> Self {
        let mut scene = Scene::new((), |_, ()| {});
        let inner = Movable::new(|cx: &mut Cx, ()| stateful(cx, "baton"));
        let outer = Movable::new(clone!(inner, move |cx: &mut Cx, &whole: &bool| {
            if whole {
                cx.place(&inner, ());
            }
        }));
        let (turn, health) = (State::new(0), [0; 3].map(State::new));
        let roots = ["a", "b", "c"].map(|name| scene.parts().1.add_root(name));
        let runners = [0, 1, 2].map(|own| {
            let health = health[own].clone();
            let content = clone!(inner, outer, turn, move |cx: &mut Cx| {
                cx.group(|cx| match (own, turn.get()) {
                    (2, 2) if in_part => cx.place(&inner, ()),
                    (1, 2) if in_part => cx.place(&outer, false),
                    (own, turn) if own == turn => cx.place(&outer, true),
                    _ => {}
                });
                fragile(cx, &health);
            });
            Some(scene.recomposer().compose(roots[own], content))
        });
        scene.frame();
        Self { scene, roots, runners, health, turn }
    }

    /// Runs a frame, which may fail, and returns the three trees.
    fn shown(&mut self) -> [String; 3] {
        _ = self.scene.try_frame();
        self.roots.map(|root| self.scene.tree().text_below(root))
    }
}

#[test]
fn content_that_passes_through_a_disposed_composition_still_moves_in_one_commit() {
    for case in 0..8 {
        let [in_part, disposed_early, giver_is_last] = [1, 2, 4].map(|bit| case & bit != 0);
        let mut relay = Relay::new(in_part);
        relay.health[0].set(-1);
        relay.turn.set(1);
        relay.shown();
        relay.health[2].set(-1);
        relay.turn.set(2);
        if !disposed_early {
            relay.shown();
        }
        relay.runners[1] = None;
        assert_eq!(relay.shown(), ["baton#1, 0", "", "0"], "case {case}");
        let (first, last) = if giver_is_last { (2, 0) } else { (0, 2) };
        relay.health[first].set(1);
        assert_eq!(relay.shown(), ["baton#1, 0", "", "0"], "case {case}");
        relay.health[last].set(1);
        assert_eq!(relay.shown(), ["1", "", "baton#1, 1"], "case {case}");
        relay.scene.assert_idle();
    }
}

#[test]
fn content_that_has_moved_twice_outlives_both_compositions_that_it_left() {
    for (in_part, order) in [(false, [0, 1]), (false, [1, 0]), (true, [0, 1]), (true, [1, 0])] {
        let mut relay = Relay::new(in_part);
        for turn in [1, 2] {
            relay.health[turn].set(-1);
            relay.turn.set(turn);
            relay.shown();
        }
        for runner in order {
            relay.runners[runner] = None;
            relay.shown();
        }
        relay.health[2].set(1);
        assert_eq!(relay.shown(), ["", "", "baton#1, 1"]);
    }
}
