use reprise::prelude::*;
use reprise::testing::{Host, text};
use reprise::{SaveProblemKind, Saver, StateRegistry, clone};

use crate::support::{App, Cx, number};

fn three(initial: u32) -> impl Fn(&mut Cx) {
    move |cx| (1..=3).for_each(|n| number(cx, "n", initial * n))
}

#[test]
fn calls_that_share_a_name_are_restored_in_order() {
    assert_eq!(App::new(three(1)).restart(three(0)).show(), "1, 2, 3");
}

#[test]
fn a_restored_value_is_handed_out_once() {
    let round = State::new(0);
    let mut app = App::new(|cx| number(cx, "n", 7)).restart(clone!(round, move |cx| {
        if round.get() != 1 {
            number(cx, "n", 0);
        }
    }));
    assert_eq!(app.show(), "7");
    round.set(1);
    app.show();
    assert_eq!(app.entries(), [""; 0]);
    round.set(2);
    assert_eq!(app.show(), "0");
}

#[test]
fn unclaimed_entries_are_carried_over_in_their_order() {
    let second = App::new(three(1)).restart(|cx| number(cx, "n", 0));
    assert_eq!(second.registry.unclaimed(), [r#"[Value("n",1)]"#, r#"[Value("n",2)]"#]);
    assert_eq!(second.restart(|_| {}).restart(three(0)).show(), "1, 2, 3");
    assert_eq!(App::restored(second.registry.save_claimed(), three(0)).show(), "1, 0, 0");
}

#[test]
fn a_save_takes_the_current_value_and_saver() {
    let (value, factor) = (State::new(1), State::new(10));
    let mut app = App::new(clone!(value, factor, move |cx| {
        let factor = factor.get();
        let saver = Saver::infallible(move |value: &State<u32>| value.get() * factor, State::new);
        cx.saveable_by("n", (), saver, |()| value.clone());
    }));
    value.set(2);
    factor.set(100);
    assert_eq!(app.entries(), [r#"[Value("n",0)] () 20"#]);
    app.show();
    assert_eq!(app.entries(), [r#"[Value("n",0)] () 200"#]);
}

#[test]
fn a_new_name_registers_the_same_value_again() {
    let name = State::new("old");
    let mut app = App::new(clone!(name, move |cx| number(cx, name.get(), name.get().len() as u32)));
    name.set("newer");
    app.show();
    assert_eq!(app.entries(), [r#"[Value("newer",0)] () 3"#]);
}

#[test]
fn a_new_registry_takes_over_the_values() {
    let registries = [(); 2].map(|()| StateRegistry::new(|problem| panic!("{problem}")));
    let which = State::new(0);
    let mut host = Host::new(clone!(registries, which, move |cx| {
        registries[which.get()].provide(cx, |cx| number(cx, "n", 7 + which.get() as u32));
    }));
    which.set(1);
    host.frame();
    assert!(registries[1].save().contains("\t7\nend 1"));
}

#[test]
fn one_registry_in_two_places_is_an_error() {
    let registry = StateRegistry::new(|problem| panic!("{problem}"));
    let mut host = Host::unstarted(move |cx| (0..2).for_each(|_| registry.provide(cx, |_| {})));
    assert!(host.try_frame().unwrap_err().message().contains("two places"));
}

fn draft(room: &State<u32>) -> impl Fn(&mut Cx) + use<> {
    clone!(room, move |cx| {
        let draft = cx.saveable_with("n", room.get(), |room| room * 10);
        text(cx, draft.get());
        number(cx, "n", room.get());
    })
}

#[test]
fn new_inputs_reset_a_value_and_keep_its_place() {
    let room = State::new(1);
    let mut app = App::new(draft(&room));
    room.set(2);
    assert_eq!(app.show(), "20, 1");
    assert_eq!(app.entries(), [r#"[Value("n",0)] 2 20"#, r#"[Value("n",1)] () 1"#]);
    let mut app = app.restart(draft(&room));
    assert_eq!((app.show(), app.kinds()), ("20, 1".into(), vec![]));
}

#[test]
fn a_value_saved_with_other_inputs_is_reset_and_reported() {
    let mut app = App::new(draft(&State::new(1))).restart(draft(&State::new(2)));
    assert_eq!((app.show(), app.kinds()), ("20, 1".into(), vec![SaveProblemKind::Outdated]));
}

#[test]
fn content_that_fails_gives_its_values_back() {
    let (saved, fails) = (App::new(three(1)).registry.save(), State::new(true));
    let mut app = App::restored(
        &saved,
        clone!(fails, move |cx| {
            if fails.get() {
                cx.boundary(
                    |cx| {
                        three(0)(cx);
                        cx.fail("not yet");
                    },
                    |_, _| {},
                );
            } else {
                three(0)(cx);
            }
        }),
    );
    assert_eq!(app.registry.save(), saved);
    fails.set(false);
    assert_eq!(app.show(), "1, 2, 3");
}

#[test]
fn nothing_is_lost_before_the_first_commit_or_after_the_last() {
    let saved = App::new(three(1)).registry.save();
    let mut failed = App::unstarted(&saved, |cx| {
        three(0)(cx);
        cx.fail("broken");
    });
    assert_eq!(failed.registry.save(), saved);
    failed.host.try_frame().unwrap_err();
    assert_eq!(failed.registry.save(), saved);
    let App { host, registry, .. } = App::restored(&saved, three(0));
    drop(host);
    assert_eq!(registry.save(), saved);
}

#[test]
fn without_a_registry_a_value_is_remembered() {
    let initial = State::new(1);
    let mut host = Host::new(clone!(initial, move |cx| number(cx, "n", initial.get())));
    initial.set(2);
    host.frame();
    assert_eq!(host.text(), "1");
}
