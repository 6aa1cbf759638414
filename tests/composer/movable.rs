//! Movable content.

use std::rc::Rc;

use reprise::testing::Op;

use crate::support::*;

fn video() -> Movable<RecordingTree> {
    Movable::new(|cx: &mut Cx, ()| {
        watch(cx, "video");
        stateful(cx, "video");
    })
}

fn place_if(cx: &mut Cx, here: bool, content: &Movable<RecordingTree>) {
    if here {
        cx.place(content, ());
    }
}

fn row_or_column(content: Movable<RecordingTree>) -> Scene<u8> {
    Scene::new(0, move |cx, at| {
        row(cx, |cx| place_if(cx, at == 0, &content));
        column(cx, |cx| place_if(cx, at == 1, &content));
    })
}

#[test]
fn a_move_detaches_then_attaches_in_one_batch_and_runs_nothing() {
    let mut scene = row_or_column(video());
    scene.show(1);
    scene.assert_ops(&["remove video#1 from row at 0", "insert video#1 into column at 0"]);
    scene.show(0);
    scene.assert_ops(&["remove video#1 from column at 0", "insert video#1 into row at 0"]);
    assert_eq!(scene.tree().batches(), 3);
    scene.assert_runs(&[]);
    assert_log(&[]);
}

#[test]
fn content_that_nobody_claims_is_forgotten_and_later_starts_afresh() {
    let mut scene = row_or_column(video());
    scene.show(2);
    assert_log(&["-video"]);
    assert_eq!(scene.show(1), "row, column[video#2]");
}

#[test]
fn content_moves_between_parent_child_and_unrelated_compositions() {
    let (content, at) = (video(), State::new(0));
    let spot =
        |here| clone!(content, at, move |cx: &mut Cx| place_if(cx, at.get() == here, &content));
    let (parent, child) = (spot(0), spot(1));
    let mut scene = Scene::with_side((), move |cx, (), side| {
        parent(cx);
        cx.child_composition(side, child.clone());
    });
    let third = scene.parts().1.add_root("third");
    let _sibling = scene.recomposer().compose(third, spot(2));
    for (batches, to) in (2..).zip([1, 2, 0, 2, 1, 0]) {
        at.set(to);
        let shown = [scene.shown(), scene.side_text(), scene.tree().text_below(third)];
        assert_eq!((shown.concat().as_str(), shown[to].as_str()), ("video#1", "video#1"));
        assert_eq!(scene.tree().batches(), batches);
    }
    assert_log(&[]);
}

#[test]
fn content_moves_into_a_new_popup_and_out_of_one_that_closes() {
    let content = video();
    let mut scene = Scene::with_side(false, move |cx, popped, side| match popped {
        true => {
            cx.child_composition(side, clone!(content, move |cx: &mut Cx| cx.place(&content, ())))
        }
        false => cx.place(&content, ()),
    });
    assert_eq!([scene.show(true), scene.side_text()], ["", "video#1"]);
    assert_eq!([scene.show(false), scene.side_text()], ["video#1", ""]);
    assert_log(&[]);
    scene.assert_idle();
}

#[test]
fn content_moves_out_of_a_composition_that_is_dropped() {
    let content = video();
    let mut scene =
        Scene::new(false, clone!(content, move |cx: &mut Cx, here| place_if(cx, here, &content)));
    let other = scene.compose_side(move |cx| column(cx, |cx| cx.place(&content, ())));
    scene.frame();
    drop(other);
    assert_eq!([scene.show(true), scene.side_text()], ["video#1", ""]);
    assert_log(&["+video"]);
}

#[test]
fn content_cannot_move_to_another_tree() {
    let (content, owned, away) = (video(), Out::new(), State::new(false));
    let inner = clone!(content, away, move |cx: &mut Cx| place_if(cx, away.get(), &content));
    let mut scene = Scene::new(
        (),
        clone!(owned, away, move |cx: &mut Cx, ()| {
            place_if(cx, !away.get(), &content);
            let (context, tree) = (cx.context(), RecordingTree::new());
            let root = tree.root();
            owned.put(cx.remember(|| Rc::new(context.compose_owned(tree, root, inner.clone()))));
        }),
    );
    away.set(true);
    assert_eq!([scene.shown(), owned.take().tree().text()], ["", "video#2"]);
}

#[test]
fn several_places_are_instances_with_their_own_arguments() {
    let mut scene = Scene::new(vec![(1, "a"), (2, "b")], |cx, places| {
        let content = cx.movable(|cx, name: &&str| stateful(cx, name));
        places.into_iter().for_each(|(key, name)| cx.key(key, |cx| cx.place(&content, name)));
    });
    assert_eq!(scene.text(), "a#1, b#2");
    assert_eq!(scene.show(vec![(3, "c"), (2, "b"), (4, "d")]), "c#1, b#2, d#3");
    assert_eq!(scene.show(vec![(5, "e"), (6, "f"), (7, "g")]), "e#1, f#2, g#3");
}

#[test]
fn an_invalidation_goes_with_the_content_which_stays_live() {
    let state = State::new(0);
    let mut scene = row_or_column(Movable::new(clone!(state, move |cx: &mut Cx, _: &()| {
        reader(cx, &state)
    })));
    for (at, value, expected) in
        [(1, 1, "row, column[1]"), (0, 2, "row[2], column"), (0, 3, "row[3], column")]
    {
        state.set(value);
        assert_eq!(scene.show(at), expected);
        scene.assert_runs(&["reader"]);
    }
}

#[test]
fn a_write_between_leaving_and_arriving_is_not_lost() {
    let state = State::new(0);
    let content = Movable::new(clone!(state, move |cx: &mut Cx, _: &()| reader(cx, &state)));
    let mut scene = Scene::new(0, move |cx, at| {
        row(cx, |cx| place_if(cx, at == 0, &content));
        state.set(at);
        column(cx, |cx| place_if(cx, at == 1, &content));
    });
    assert_eq!(scene.show(1), "row, column[1]");
    scene.input.set(0);
    scene.settle();
    assert_eq!(scene.text(), "row[0], column");
}

#[test]
fn moved_content_sees_the_locals_at_its_new_place_and_keeps_its_state() {
    static DYNAMIC: Local<u8> = Local::new(|| 0);
    static STATIC: Local<u8> = Local::new(|| 0).into_static();
    let inner = Movable::new(|cx: &mut Cx, ()| {
        let name = format!("{}/{}", cx.local(&DYNAMIC), cx.local(&STATIC));
        stateful(cx, &name);
    });
    let outer = Movable::new(move |cx: &mut Cx, ()| cx.place(&inner, ()));
    let mut scene = Scene::new((1, 5), move |cx, (at, value)| {
        cx.provide(&DYNAMIC, value, |cx| place_if(cx, at == 0, &outer));
        cx.provide(&STATIC, value, |cx| row(cx, |cx| place_if(cx, at == 1, &outer)));
        cx.provide(&STATIC, 6, |cx| column(cx, |cx| place_if(cx, at == 2, &outer)));
    });
    assert_eq!(scene.text(), "row[0/5#1], column");
    assert_eq!(scene.show((0, 5)), "5/0#1, row, column");
    assert_eq!(scene.show((0, 6)), "6/0#1, row, column");
    assert_eq!(scene.show((2, 6)), "row, column[0/6#1]");
    assert_eq!(scene.show((1, 6)), "row[0/6#1], column");
    assert_eq!(scene.show((1, 7)), "row[0/7#1], column");
}

#[test]
fn inner_content_can_leave_outer_content_that_moves_or_is_dropped() {
    let inner = video();
    let outer =
        Movable::new(clone!(inner, move |cx: &mut Cx, holds: &bool| node(cx, "outer", |cx| {
            place_if(cx, *holds, &inner)
        })));
    let mut scene = Scene::new((Some(0), true), move |cx, (at, holds)| {
        place_if(cx, !holds, &inner);
        if let Some(at) = at {
            cx.key(at, |cx| cx.place(&outer, holds));
        }
    });
    assert_eq!(scene.show((Some(1), false)), "video#1, outer");
    assert_eq!(scene.show((Some(2), true)), "outer[video#1]");
    assert_eq!(scene.show((Some(3), true)), "outer[video#1]");
    assert_eq!(scene.show((None, false)), "video#1");
    assert_log(&[]);
}

#[test]
fn content_in_a_popup_of_content_that_moves_goes_along() {
    let inner = video();
    let outer = Movable::new(clone!(inner, move |cx: &mut Cx, ()| {
        text(cx, "outer");
        portal(cx, clone!(inner, move |cx: &mut Cx| cx.place(&inner, ())));
    }));
    let mut scene = Scene::new(false, move |cx, has_moved| {
        cx.key(has_moved, |cx| cx.place(&outer, ()));
        place_if(cx, has_moved, &inner);
    });
    assert_eq!(scene.show(true), "outer, video#2");
}

#[test]
fn moves_among_shuffled_new_and_deleted_parents_keep_every_index_right() {
    type Layout = Vec<(u8, Vec<usize>)>;
    let contents: Vec<_> = (0..6)
        .map(|id| {
            Movable::new(move |cx: &mut Cx, ()| {
                (0..id % 3).for_each(|_| text(cx, format!("m{id}")))
            })
        })
        .collect();
    let mut scene =
        Scene::new(Layout::new(), move |cx, layout| {
            for (parent, held) in layout {
                let content = |cx: &mut Cx| held.iter().for_each(|&id| cx.place(&contents[id], ()));
                cx.key(parent, |cx| {
                    if parent % 2 == 0 { node(cx, parent, content) } else { content(cx) }
                });
            }
        });
    let mut random = fastrand::Rng::with_seed(6);
    for round in 0..300 {
        let mut layout: Layout = (0..8)
            .filter(|&parent| parent == 0 || random.bool())
            .map(|parent| (parent, vec![]))
            .collect();
        random.shuffle(&mut layout);
        for id in 0..6 {
            let parent = random.usize(..layout.len());
            let held = &mut layout[parent].1;
            held.insert(random.usize(..=held.len()), id);
        }
        let expected = layout.iter().flat_map(|(parent, held)| {
            let nodes: Vec<_> = held.iter().flat_map(|id| vec![format!("m{id}"); id % 3]).collect();
            match (parent % 2, nodes.is_empty()) {
                (0, true) => vec![parent.to_string()],
                (0, false) => vec![format!("{parent}[{}]", nodes.join(", "))],
                _ => nodes,
            }
        });
        let expected = expected.collect::<Vec<_>>().join(", ");
        assert_eq!(scene.show(layout), expected);
        let remade = scene
            .take_ops()
            .iter()
            .any(|op| matches!(op, Op::Create(label) if label.starts_with('m')));
        assert_eq!(remade, round == 0);
    }
}

#[test]
fn a_failure_between_the_new_place_and_the_old_costs_no_state() {
    let (content, state) = (video(), State::new(0));
    let mut scene = Scene::new(
        1,
        clone!(state, move |cx: &mut Cx, at| {
            row(cx, |cx| place_if(cx, at == 0, &content));
            fragile(cx, &state);
            column(cx, |cx| place_if(cx, at == 1, &content));
        }),
    );
    for (at, expected) in [(0, "row[video#1], 0, column"), (1, "row, 0, column[video#1]")] {
        state.set(-1);
        scene.fail(at);
        scene.assert_ops(&[]);
        state.set(0);
        assert_eq!(scene.shown(), expected);
        scene.clear_logs();
    }
    assert_log(&[]);
}

#[test]
fn a_source_keeps_showing_content_until_its_failed_destination_recovers() {
    let (content, state) = (video(), State::new(0));
    let mut scene =
        Scene::new(true, clone!(content, move |cx: &mut Cx, here| place_if(cx, here, &content)));
    let here = scene.input.clone();
    let _other = scene.compose_side(clone!(state, move |cx: &mut Cx| {
        place_if(cx, !here.get(), &content);
        fragile(cx, &state);
    }));
    scene.frame();
    state.set(-1);
    scene.fail(false);
    assert_eq!([scene.text(), scene.side_text()], ["video#1", "0"]);
    state.set(1);
    assert_eq!([scene.shown(), scene.side_text()], ["", "video#1, 1"]);
}

#[test]
fn a_popup_waits_while_its_parent_waits_for_the_other_half_of_a_move() {
    let (content, state) = (video(), State::new(0));
    let mut scene = Scene::with_side(
        true,
        clone!(content, move |cx: &mut Cx, here, side| {
            place_if(cx, here, &content);
            cx.key(here, |cx| cx.child_composition(side, move |cx| text(cx, here)));
        }),
    );
    let (here, third) = (scene.input.clone(), scene.parts().1.add_root("third"));
    let _other = scene.recomposer().compose(
        third,
        clone!(state, move |cx: &mut Cx| {
            place_if(cx, !here.get(), &content);
            fragile(cx, &state);
        }),
    );
    scene.frame();
    state.set(-1);
    scene.fail(false);
    assert_eq!(scene.side_text(), "true");
    state.set(0);
    scene.settle();
    assert_eq!([scene.text(), scene.side_text()], ["", "false"]);
}

#[test]
fn a_parent_and_its_failed_popup_finish_their_move_when_that_recovers() {
    let (content, state) = (video(), State::new(0));
    let mut scene = Scene::with_side(
        true,
        clone!(state, move |cx: &mut Cx, here, side| {
            place_if(cx, here, &content);
            cx.child_composition(
                side,
                clone!(content, state, move |cx: &mut Cx| {
                    place_if(cx, !here, &content);
                    fragile(cx, &state);
                }),
            );
        }),
    );
    state.set(-1);
    scene.fail(false);
    state.set(1);
    assert_eq!([scene.shown(), scene.side_text()], ["", "video#1, 1"]);
}

#[test]
fn new_content_after_moved_content_runs_after_it() {
    let logging = |name: &'static str| Movable::new(move |_: &mut Cx, _: &u8| log(name));
    let (moved, new) = (logging("moved"), logging("new"));
    let mut scene = Scene::new(0, move |cx, at| {
        cx.key(at, |cx| cx.place(&moved, at));
        if at > 0 {
            cx.place(&new, at);
        }
    });
    scene.show(1);
    assert_log(&["moved", "new"]);
}

#[test]
fn a_frame_end_callback_follows_moves_and_the_end_of_unclaimed_content() {
    let (moved, unclaimed) = (video(), Movable::new(|cx: &mut Cx, ()| watch(cx, "unclaimed")));
    let mut scene = Scene::new(0, move |cx, at| {
        row(cx, |cx| place_if(cx, at == 0, &moved));
        column(cx, |cx| place_if(cx, at == 1, &moved));
        place_if(cx, at == 0, &unclaimed);
    });
    scene.recomposer().clock().at_frame_end(|| log("end"));
    assert_eq!(scene.show(1), "row, column[video#1]");
    assert_log(&["-unclaimed", "end"]);
}

#[test]
fn content_keeps_its_state_when_it_moves_out_of_reused_content() {
    let video = video();
    let mut scene = Scene::new(0, move |cx, page| {
        cx.reusable(page, |cx| column(cx, |cx| place_if(cx, page == 0, &video)));
        place_if(cx, page == 1, &video);
    });
    assert_eq!(scene.show(1), "column, video#1");
    assert_eq!(scene.show(0), "column[video#1]");
    assert_log(&[]);
}

#[test]
fn content_keeps_its_state_when_it_moves_out_of_a_reused_composition() {
    let video = video();
    let mut scene = Scene::new(false, clone!(video, move |cx, here| place_if(cx, here, &video)));
    let page = |here| clone!(video, move |cx: &mut Cx| place_if(cx, here, &video));
    let side = scene.compose_side(page(true));
    scene.frame();
    side.set_content_with_reuse(page(false)).unwrap();
    assert_eq!(scene.show(true), "video#1");
    assert_log(&["+video"]);
}

#[test]
fn content_that_stays_in_reused_content_is_reset_with_it() {
    let (inner, state) = (video(), State::new(0));
    let outer = Movable::new(move |cx: &mut Cx, ()| cx.place(&inner, ()));
    let content = clone!(state, move |cx: &mut Cx, (page, active)| {
        cx.reusable(page, |cx| {
            fragile(cx, &state);
            cx.active(active, |cx| cx.place(&outer, ()));
        });
    });
    let mut scene = Scene::new((0, true), content);
    assert_eq!(scene.show((1, true)), "0, video#2");
    assert_log(&["-video", "+video"]);

    // The pass that resets does not get as far as the place.
    state.set(-1);
    scene.fail((2, true));
    state.set(0);
    assert_eq!(scene.shown(), "0, video#3");
    assert_log(&["-video", "+video"]);

    scene.show((3, false));
    assert_log(&["-video"]);
}

#[test]
fn a_write_between_any_two_slices_of_a_move_is_not_lost() {
    let state = State::new(0);
    let content = Movable::new(clone!(state, move |cx: &mut Cx, _: &()| reader(cx, &state)));
    for slices in 1.. {
        let mut scene = row_or_column(content.clone());
        scene.input.set(1);
        if !(0..slices).all(|_| scene.slice()) {
            return assert!(slices > 2);
        }
        state.set(slices);
        scene.settle();
        assert_eq!(scene.text(), format!("row, column[{slices}]"));
    }
}

#[test]
fn each_new_instance_sees_the_locals_at_its_own_place() {
    static DYNAMIC: Local<u8> = Local::new(|| 0);
    static STATIC: Local<u8> = Local::new(|| 0).into_static();
    let inner = Movable::new(|cx: &mut Cx, ()| {
        let label = format!("{}/{}", cx.local(&DYNAMIC), cx.local(&STATIC));
        text(cx, label);
    });
    let outer = Movable::new(clone!(inner, move |cx: &mut Cx, _: &()| cx.place(&inner, ())));
    let scene = Scene::new((), move |cx, ()| {
        for (value, content) in [(1, &inner), (2, &outer), (3, &inner)] {
            cx.provide(&DYNAMIC, value, |cx| {
                cx.provide(&STATIC, value * 10, |cx| cx.place(content, ()))
            });
        }
    });
    assert_eq!(scene.text(), "1/10, 2/20, 3/30");
}
