//! Which moves in and around subcomposed items keep the state of movable content.

use reprise::Subcomposer;

use crate::support::*;

#[derive(Clone, Copy, PartialEq)]
enum Spot {
    Parent,
    /// The parent, which no longer has the list.
    InsteadOfList,
    Item(u8),
    RowOfItem(u8),
    PopupOfItem(u8),
}

use Spot::*;

/// Moves a video in one frame and the layout of `items`, after one of items 1 and 2. Returns
/// whether it is still the same instance.
fn keeps_state(from: Spot, to: Spot, items: &[u8]) -> bool {
    let (list, spot) = (Out::<Subcomposer<RecordingTree, u8>>::new(), State::new(from));
    let video = Movable::new(|cx: &mut Cx, ()| watch(cx, "video"));
    let place = clone!(spot, move |cx: &mut Cx, here| {
        if spot.get() == here {
            cx.place(&video, ());
        }
    });
    let content = clone!(list, spot, place, move |cx: &mut Cx, ()| {
        place(cx, Parent);
        match spot.get() {
            InsteadOfList => place(cx, InsteadOfList),
            _ => list.put(cx.subcomposer()),
        }
    });
    let item = |id| {
        clone!(place, move |cx: &mut Cx| {
            place(cx, Item(id));
            row(cx, |cx| place(cx, RowOfItem(id)));
            portal(cx, clone!(place, move |cx| place(cx, PopupOfItem(id))));
        })
    };
    let (mut scene, list) = (Scene::new((), content), list.take());
    for (at, items) in [(from, &[1, 2][..]), (to, items)] {
        take_log();
        spot.set(at);
        scene.frame();
        if at != InsteadOfList {
            list.layout(scene.parts().1, |layout| {
                items.iter().try_for_each(|&id| layout.compose(id, item(id)).map(drop))
            })
            .unwrap();
        }
        scene.check();
    }
    let mut events = take_log();
    events.sort();
    assert!(events.is_empty() || events == ["+video", "-video"], "{events:?}");
    events.is_empty()
}

#[test]
fn a_move_within_an_item_or_out_of_a_list_that_leaves_keeps_the_state() {
    assert!(keeps_state(Item(1), RowOfItem(1), &[1, 2]));
    assert!(keeps_state(RowOfItem(1), Item(1), &[1, 2]));
    assert!(keeps_state(Item(1), InsteadOfList, &[]));
    assert!(keeps_state(PopupOfItem(1), InsteadOfList, &[]));
}

#[test]
fn content_starts_afresh_in_another_item() {
    for items in [&[1, 2][..], &[2, 1], &[2]] {
        assert!(!keeps_state(Item(1), Item(2), items));
    }
}

#[test]
fn content_starts_afresh_between_an_item_and_its_parent_or_its_popup() {
    for other in [Parent, PopupOfItem(1)] {
        assert!(!keeps_state(Item(1), other, &[1, 2]));
        assert!(!keeps_state(other, Item(1), &[1, 2]));
    }
    assert!(!keeps_state(Item(1), Parent, &[2]));
}
