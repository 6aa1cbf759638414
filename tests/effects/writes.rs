//! Writes that are made during a frame.

use std::thread;

use reprise::prelude::*;
use reprise::testing::{Host, RecordingTree, text};
use reprise::{NextFrame, on_change};

use crate::clock::animation;
use crate::support::{Cx, ms, show, with};

#[composable]
fn copy(_cx: &mut Cx, from: State<u32>, to: State<u32>) {
    to.set(from.get());
}

#[test]
fn a_later_reader_sees_a_write_at_once_and_an_earlier_one_a_frame_later() {
    let (from, to) = (State::new(0), State::new(0));
    let mut host = Host::new(with!(from => move |cx| {
        show(cx, to.clone());
        copy(cx, from.clone(), to.clone());
        show(cx, to.clone());
    }));
    from.set(1);
    host.frame();
    assert_eq!(host.text(), "0, 1");
    host.assert_runs(&["copy", "show"]);
    host.settle();
    assert_eq!(host.text(), "1, 1");
    host.assert_runs(&["show"]);
}

#[test]
fn a_scope_that_increments_what_it_reads_runs_once_a_display_frame() {
    let count = State::new(0);
    let mut host = Host::new(move |cx| {
        text(cx, count.get());
        count.set(count.get() + 1);
    });
    assert_eq!(host.recomposer().next_frame(), NextFrame::Display);
    host.advance(Host::DISPLAY_FRAME * 3);
    assert_eq!(host.text(), "3");
}

#[test]
fn a_write_reaches_later_readers_of_a_derived_value_and_a_child_composition() {
    #[composable]
    fn show_derived(cx: &mut Cx, value: Derived<u32>) {
        text(cx, value.get());
    }
    let (from, to) = (State::new(0), State::new(0));
    let doubled = Derived::new(with!(to => move || to.get() * 2));
    let mut host = Host::unstarted(|_| {});
    let popup = host.parts().1.add_root("popup");
    let content = with!(from => move |cx: &mut Cx| {
        cx.child_composition(popup, with!(to => move |cx| show(cx, to.clone())));
        copy(cx, from.clone(), to.clone());
        show_derived(cx, doubled.clone());
    });
    host.composition().set_content(content).unwrap();
    host.settle();
    from.set(4);
    host.frame();
    assert_eq!((host.text(), host.tree().text_below(popup)), ("8".into(), "4".into()));
}

#[test]
fn a_write_while_the_tree_is_edited_shows_a_frame_later() {
    let made = State::new(0);
    let mut host = Host::new(move |cx| {
        show(cx, made.clone());
        cx.node(with!(made => move |tree: &mut RecordingTree| {
            made.set(1);
            tree.create("node")
        }));
    });
    assert_eq!(host.text(), "0, node");
    host.settle();
    assert_eq!(host.text(), "1, node");
    host.assert_runs(&["show"]);
}

#[test]
fn a_new_state_that_an_effect_writes_shows_its_first_value_first() {
    let mut host = Host::new(|cx| {
        let value = cx.state(|| 0);
        text(cx, value.get());
        cx.effect(value, |value| value.set(1));
    });
    assert_eq!(host.text(), "0");
    assert_eq!(host.recomposer().next_frame(), NextFrame::Now);
    host.frame();
    assert_eq!(host.text(), "1");
}

#[test]
fn a_pass_and_a_worker_both_add_to_one_map() {
    let map = StateMap::new();
    let mut host = Host::new(move |cx| {
        if !map.contains_key("pass") {
            thread::scope(|scope| _ = scope.spawn(|| map.insert("worker", 1)));
            map.insert("pass", 2);
        }
        text(cx, format!("{:?} {:?}", map.get("worker"), map.get("pass")));
    });
    host.settle();
    assert_eq!(host.text(), "Some(1) Some(2)");
}

#[test]
fn a_change_listener_that_writes_during_an_animation_loses_nothing() {
    let (count, mirror) = (State::new(0), State::new(0));
    let _listener = on_change(with!(count, mirror => move |changed| {
        if changed.iter().any(|state| state.id == count.id()) {
            mirror.update(|mirror| *mirror += 1);
        }
    }));
    let mut host = animation(&mirror);
    let (recomposer, tree) = host.parts();
    let _restless = recomposer.compose(
        tree.add_root("restless"),
        with!(count => move |_| {
            count.set((count.get() + 1).min(20));
        }),
    );
    host.advance(ms(800));
    assert_eq!((count.get(), host.text().as_str()), (20, "800, 20"));
}
