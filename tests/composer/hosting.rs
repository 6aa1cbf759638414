//! Seeded runs of a host that does everything in any order: frames with and without a budget,
//! layouts, prefetches and paused compositions, over content that moves, fails and is reused.

use std::collections::BTreeMap;
use std::time::Duration;

use reprise::{NodeId, PausedComposition, Subcomposer};

use crate::support::*;

type List = Subcomposer<RecordingTree, i32>;

#[derive(Clone)]
struct App {
    /// Where the movable content is: in the header, in the popup, in the panel, or nowhere.
    spot: State<i32>,
    /// Reuses the list when it changes, and hides it at 0.
    page: State<i32>,
    has_popup: State<i32>,
    /// What the header, the popup, the panel, the rows and the movable content show. Each fails
    /// while its value is negative.
    values: [State<i32>; 5],
    /// What the innermost popup of each row has last committed. It follows the popup's value.
    tips: [State<i32>; 10],
    moving: Movable<RecordingTree>,
    list: ThreadState<Option<List>>,
}

impl App {
    fn new() -> Self {
        let values = [0; 5].map(State::new);
        let shown = values[4].clone();
        Self {
            spot: State::new(0),
            page: State::new(1),
            has_popup: State::new(0),
            values,
            tips: [-1; 10].map(State::new),
            moving: Movable::new(move |cx: &mut Cx, ()| {
                watch(cx, "moving");
                node(cx, "moving", |cx| fragile(cx, &shown));
            }),
            list: ThreadState::new(None),
        }
    }

    fn area(&self, cx: &mut Cx, area: usize) {
        watch(cx, format!("area {area}"));
        if self.spot.get() == area as i32 {
            cx.place(&self.moving, ());
        }
        fragile(cx, &self.values[area]);
    }

    fn main(&self, cx: &mut Cx, popup_root: NodeId) {
        if self.has_popup.get() > 0 {
            let app = self.clone();
            cx.child_composition(popup_root, move |cx| app.area(cx, 1));
        }
        let (page, list) = (self.page.get(), self.list.clone());
        if page > 0 {
            cx.reusable(page, |cx| {
                cx.node(|tree| tree.create("list"))
                    .subcomposer(move |_, _, rows| list.set(Some(rows)));
            });
        }
        self.area(cx, 0);
    }

    fn row(&self, id: i32) -> impl FnMut(&mut Cx) + use<> {
        let (value, tip) = (self.values[3].clone(), self.values[1].clone());
        let committed = self.tips[id as usize].clone();
        let inner = clone!(tip, move |cx: &mut Cx| {
            let value = tip.get();
            cx.side_effect(clone!(committed, move || committed.set(value)));
        });
        let popup = move |cx: &mut Cx| {
            watch(cx, format!("popup {id}"));
            portal(cx, inner.clone());
            fragile(cx, &tip);
        };
        move |cx| {
            watch(cx, format!("row {id}"));
            portal(cx, popup.clone());
            node(cx, id, |cx| fragile(cx, &value));
        }
    }

    fn lay_out(&self, tree: &mut RecordingTree, ids: &[i32]) -> Option<Result<(), Error>> {
        Some(self.list.get()?.layout(tree, |layout| {
            ids.iter().try_for_each(|&id| layout.compose(id, self.row(id)).map(drop))
        }))
    }

    fn expected_area(&self, area: usize) -> String {
        let moving = format!("moving[{}], ", self.values[4].get());
        let moving = if self.spot.get() == area as i32 { &moving } else { "" };
        format!("{moving}{}", self.values[area].get())
    }
}

/// Each value is remembered and forgotten by turns, and none is left.
fn assert_balanced(events: Vec<String>) {
    let mut live = BTreeMap::<_, i32>::new();
    for event in &events {
        let (sign, name) = event.split_at(1);
        let count = live.entry(name).or_default();
        *count += i32::from(sign == "+") - i32::from(sign == "-");
        assert!(*count >= 0, "`{name}` was forgotten without being remembered");
    }
    assert!(live.values().all(|&count| count == 0), "{live:?}");
}

fn run(seed: u64) {
    let (app, mut random) = (App::new(), fastrand::Rng::with_seed(seed));
    let mut scene = Scene::new((), |_, ()| {});
    let (popup_root, panel_root) = (scene.side, scene.parts().1.add_root("panel"));
    let third = scene.parts().1.add_root("paused");
    scene
        .composition()
        .set_content(clone!(app, move |cx: &mut Cx| app.main(cx, popup_root)))
        .unwrap();
    let panel =
        scene.recomposer().compose(panel_root, clone!(app, move |cx: &mut Cx| app.area(cx, 2)));
    let mut paused: Option<PausedComposition<_>> = None;
    // Any step may fail, but only because a value is negative or the list has left.
    let tolerate = |result: Option<Result<(), Error>>| {
        let errors = result.and_then(Result::err);
        let is_expected =
            |error: &Error| error.message() == "negative" || error.message().contains("has left");
        assert!(errors.iter().all(is_expected), "{errors:?}");
    };
    for _ in 0..80 {
        let (recomposer, tree) = scene.parts();
        match random.u8(..16) {
            0 | 1 => app.spot.set(random.i32(0..4)),
            2 => app.page.set(random.i32(0..4)),
            3 => app.has_popup.set(random.i32(0..3)),
            4..7 => app.values[random.usize(..5)].set(random.i32(-1..6)),
            7 | 8 => tolerate(Some(recomposer.frame(tree, Duration::ZERO).map(drop))),
            9..12 => tolerate(Some(
                recomposer.frame_within(tree, Duration::ZERO, || random.bool()).map(drop),
            )),
            12 | 13 => {
                let mut ids: Vec<_> = (0..6).filter(|_| random.bool()).collect();
                random.shuffle(&mut ids);
                tolerate(app.lay_out(tree, &ids));
            }
            14 => {
                let id = random.i32(0..6);
                tolerate(
                    app.list
                        .get()
                        .map(|list| list.prefetch(id, app.row(id), || random.bool()).map(drop)),
                );
            }
            _ => {
                let work =
                    paused.get_or_insert_with(|| recomposer.compose(third, app.row(9)).pause());
                if !work.resume(|| true).is_ok_and(|complete| !complete) {
                    if let Ok(applied) = work.apply(tree) {
                        applied.dispose(tree).unwrap();
                    }
                    paused = None;
                }
            }
        }
        scene.check();
    }

    app.values.iter().for_each(|value| value.update(|value| *value = value.abs()));
    // A frame that is paused goes on with its old snapshot.
    tolerate(Some(scene.try_frame().map(drop)));
    scene.settle();
    let list = match app.page.get() {
        0 => String::new(),
        _ => {
            tolerate(app.lay_out(scene.parts().1, &[4, 1]));
            app.lay_out(scene.parts().1, &[4, 1]).unwrap().unwrap();
            for id in [4, 1] {
                assert_eq!(app.tips[id].get(), app.values[1].get());
            }
            format!("list[4[{0}], 1[{0}]], ", app.values[3].get())
        }
    };
    assert_eq!(scene.text(), list + &app.expected_area(0));
    let popup = (app.has_popup.get() > 0).then(|| app.expected_area(1));
    assert_eq!(scene.side_text(), popup.unwrap_or_default());
    assert_eq!(scene.tree().text_below(panel_root), app.expected_area(2));

    drop((panel, paused));
    scene.dispose();
    scene.settle();
    assert_eq!(scene.tree().nodes().len(), 4);
    assert_balanced(take_log());
}

#[test]
fn any_order_of_host_calls_ends_in_the_right_tree_and_leaks_nothing() {
    for seed in 0..200 {
        println!("seed {seed}");
        run(seed);
    }
}
