//! Which composables have a restart scope, and what a restart runs.

use std::rc::Rc;

use reprise::{Composer, State, clone, composable, untracked};

use crate::app::{App, Ui, log, text};

#[composable]
fn leaf(cx: &mut Composer<Ui>, name: &str, count: &State<u8>) {
    log(format!("{name}{}", count.get()));
}

#[test]
fn a_scope_runs_alone_in_the_next_frame_with_its_latest_arguments() {
    let (count, other) = (State::new(0), State::new(0));
    let mut app = App::with(
        "a",
        clone!(count, move |cx, name| {
            leaf(cx, name, &count);
            leaf(cx, "sibling", &other);
        }),
    );
    assert_eq!(app.set("b"), "b0");
    count.set(1);
    assert_eq!(crate::app::events(), "");
    assert_eq!(app.frame(), "b1");
}

#[test]
fn a_restart_sees_the_latest_of_equal_arguments() {
    #[derive(Clone)]
    struct Tagged(&'static str);

    impl PartialEq for Tagged {
        fn eq(&self, _: &Self) -> bool {
            true
        }
    }

    #[composable]
    fn callee(cx: &mut Composer<Ui>, tagged: Tagged, count: &State<u8>) {
        log(format!("{}{}", tagged.0, count.get()));
    }

    let count = State::new(0);
    let mut app = App::with("a", clone!(count, move |cx, tag| callee(cx, Tagged(tag), &count)));
    assert_eq!(app.set("b"), "");
    count.set(1);
    assert_eq!(app.frame(), "b1");
}

#[test]
fn an_invalid_scope_inside_a_skipped_one_runs_once_before_the_skip_returns() {
    #[composable]
    fn middle(cx: &mut Composer<Ui>, count: &State<u8>) {
        log("middle");
        leaf(cx, "leaf", count);
    }

    let count = State::new(0);
    let mut app = App::new(clone!(count, move |cx| {
        middle(cx, &count);
        log("after");
    }));
    count.set(1);
    assert_eq!(app.rerun(), "leaf1 after");
}

#[test]
fn dependencies_are_those_of_the_last_run() {
    #[composable]
    fn callee(cx: &mut Composer<Ui>, count: &State<u8>, reads: bool) {
        cx.remember(|| count.get());
        log(if reads { count.get().to_string() } else { "idle".to_owned() });
    }

    let count = State::new(0);
    let mut app = App::with(true, clone!(count, move |cx, reads| callee(cx, &count, reads)));
    assert_eq!(app.set(false), "idle");
    count.set(1);
    assert_eq!(app.frame(), "");
}

#[test]
fn an_invalid_parent_and_child_each_run_once() {
    #[composable]
    fn parent(cx: &mut Composer<Ui>, count: &State<u8>) {
        log("parent");
        leaf(cx, &count.get().to_string(), count);
    }

    let count = State::new(0);
    let mut app = App::new(clone!(count, move |cx| parent(cx, &count)));
    count.set(1);
    assert_eq!(app.frame(), "parent 11");
    assert_eq!(app.frame(), "");
}

#[test]
fn a_read_in_remember_counts_until_the_next_run_and_an_untracked_one_never() {
    #[composable]
    fn callee(cx: &mut Composer<Ui>, count: &State<u8>) {
        let first = cx.remember(|| count.get());
        log(format!("{first}{}", untracked(|| count.get())));
    }

    let count = State::new(0);
    let mut app = App::new(clone!(count, move |cx| callee(cx, &count)));
    count.set(1);
    assert_eq!(app.frame(), "01");
    count.set(2);
    assert_eq!(app.frame(), "");
}

#[test]
fn a_scope_that_invalidates_itself_runs_next_frame_though_its_sibling_leaves() {
    #[composable]
    fn climber(cx: &mut Composer<Ui>) {
        let height = cx.state(|| 0);
        log(height.get().to_string());
        height.set(2.min(height.get() + 1));
    }

    let mut app = App::with(true, |cx, sibling| {
        if sibling {
            text(cx, "sibling");
        }
        climber(cx);
    });
    assert_eq!(app.started, "0");
    assert_eq!([app.set(false), app.frame(), app.frame()], ["1", "2", ""]);
}

#[test]
fn a_call_that_leaves_releases_everything_it_kept() {
    #[composable]
    fn keeper(cx: &mut Composer<Ui>, list: &[Rc<()>], get: impl Fn() -> Rc<()> + 'static) {
        cx.remember(|| (list.to_vec(), get()));
    }

    let token = Rc::new(());
    let mut app = App::with(
        false,
        clone!(token, move |cx, shown| {
            if shown {
                keeper(cx, std::slice::from_ref(&token), clone!(token, move || Rc::clone(&token)));
            }
        }),
    );
    for _ in 0..100 {
        app.set(true);
        app.rerun();
        assert_eq!(Rc::strong_count(&token), 6);
        app.set(false);
        assert_eq!(Rc::strong_count(&token), 2);
    }
}

#[test]
fn a_scope_that_leaves_does_not_run() {
    let count = State::new(0);
    let mut app = App::with(
        true,
        clone!(count, move |cx, shown| {
            if shown {
                leaf(cx, "leaf", &count);
            }
        }),
    );
    count.set(1);
    assert_eq!(app.set(false), "");
}

/// Whether a change of the state that `call` reads runs the root.
fn restarts_its_caller(call: fn(&mut Composer<Ui>, &State<u8>)) -> bool {
    let count = State::new(0);
    let mut app = App::new(clone!(count, move |cx| {
        log("root");
        call(cx, &count);
    }));
    count.set(1);
    let events = app.frame();
    assert_eq!(app.text(), "1");
    events == "root"
}

fn show(cx: &mut Composer<Ui>, count: &State<u8>) {
    text(cx, &count.get().to_string());
}

#[test]
fn what_cannot_be_kept_runs_in_the_scope_of_its_caller() {
    #[composable(inline)]
    fn marked(cx: &mut Composer<Ui>, count: &State<u8>) {
        show(cx, count);
    }

    #[composable]
    fn returning(cx: &mut Composer<Ui>, count: &State<u8>) -> u8 {
        show(cx, count);
        0
    }

    #[composable]
    fn mutating(cx: &mut Composer<Ui>, count: &State<u8>, total: &mut u8) {
        *total += 1;
        show(cx, count);
    }

    #[composable]
    fn borrowing(cx: &mut Composer<Ui>, count: Option<&State<u8>>) {
        show(cx, count.expect("it is given"));
    }

    #[composable]
    fn calling(cx: &mut Composer<Ui>, content: impl Fn(&mut Composer<Ui>)) {
        content(cx);
    }

    #[composable]
    fn restartable(cx: &mut Composer<Ui>, count: &State<u8>) {
        show(cx, count);
    }

    assert!(restarts_its_caller(marked));
    assert!(restarts_its_caller(|cx, count| _ = returning(cx, count)));
    assert!(restarts_its_caller(|cx, count| mutating(cx, count, &mut 0)));
    assert!(restarts_its_caller(|cx, count| borrowing(cx, Some(count))));
    assert!(restarts_its_caller(|cx, count| calling(cx, |cx| show(cx, count))));
    assert!(!restarts_its_caller(restartable));
}

#[test]
fn a_read_only_composable_needs_only_a_shared_composer() {
    #[composable]
    fn parity(_cx: &Composer<Ui>, count: &State<u8>) -> &'static str {
        if count.get().is_multiple_of(2) { "0" } else { "1" }
    }

    assert!(restarts_its_caller(|cx, count| text(cx, parity(cx, count))));
}

#[test]
fn memo_gives_a_value_a_scope_of_its_own() {
    #[composable]
    fn subject(cx: &mut Composer<Ui>, count: &State<u8>) {
        let tens = cx.memo((), move |_, ()| count.get() / 10);
        log(tens.to_string());
    }

    let count = State::new(0);
    let mut app = App::new(clone!(count, move |cx| subject(cx, &count)));
    count.set(9);
    assert_eq!(app.frame(), "");
    count.set(10);
    assert_eq!(app.frame(), "1");
}

#[test]
fn the_composer_does_not_grow_over_a_hundred_recompositions() {
    #[composable]
    fn level(cx: &mut Composer<Ui>, path: &[u8], round: u8, leaf: impl Fn() -> u8 + 'static) {
        crate::app::column(cx, |cx| {
            for key in [round % 3, (round + 1) % 3] {
                cx.key(key, |cx| match path {
                    [] if round.is_multiple_of(2) => text(cx, &leaf().to_string()),
                    [] => {}
                    [_, rest @ ..] => level(cx, rest, round, leaf.clone()),
                });
            }
        });
    }

    let mut app = App::with(0, |cx, round| level(cx, &[0; 3], round, move || round % 2));
    let mut growth = |cycles: usize| {
        let rounds = (0..6).cycle().take(6 * cycles);
        allocation_counter::measure(|| rounds.for_each(|round| drop(app.set(round)))).bytes_current
    };
    // The first rounds grow the runtime's buffers.
    growth(4);
    // Another test's snapshot can hold old versions for a while, but a leak shows every time: each
    // stretch is longer than all before it, so a stack that grows has to double within it.
    assert!([17, 34, 68].into_iter().any(|cycles| growth(cycles) <= 0));
}
