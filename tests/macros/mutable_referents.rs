//! A reference to something with a cell inside is the caller's own, never one to a copy.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::OnceLock;

use reprise::{Clock, Composer, Invalidator, Latest, Stable, State, Tasks, composable};

use crate::app::{App, Ui, log, slot, text};

#[derive(Clone, Default, PartialEq)]
struct Tally(Cell<u32>);

impl Tally {
    fn add(&self) {
        self.0.set(self.0.get() + 1);
    }

    #[composable]
    fn method(&self, cx: &mut Composer<Ui>) {
        self.add();
    }
}

#[composable]
fn with_closure(cx: &mut Composer<Ui>, tally: &Tally, label: impl Fn() -> String + 'static) {
    tally.add();
    slot(cx, "kept");
    text(cx, &label());
}

#[test]
fn writes_reach_the_caller_however_the_reference_is_passed() {
    #[composable]
    fn direct(cx: &mut Composer<Ui>, tally: &Tally) {
        tally.add();
    }

    #[composable]
    fn passed_on(cx: &mut Composer<Ui>, #[changed] tallies: &[Tally]) {
        direct(cx, &tallies[0]);
    }

    #[composable]
    fn optional(cx: &mut Composer<Ui>, #[default(&Tally::default())] tally: &Tally) {
        tally.add();
    }

    #[composable]
    fn hand_to_content(
        cx: &mut Composer<Ui>,
        tally: &Tally,
        content: impl Fn(&mut Composer<Ui>, &Tally) + 'static,
    ) {
        content(cx, tally);
    }

    let mut app = App::new(|cx| {
        let tallies = [Tally::default()];
        direct(cx, &tallies[0]);
        passed_on(cx, &tallies);
        tallies[0].method(cx);
        reprise::named!(optional(cx, tally = &tallies[0]));
        hand_to_content(cx, &tallies[0], |_, tally| tally.add());
        log(tallies[0].0.get().to_string());
    });
    assert_eq!(app.started, "5");
    assert_eq!(app.rerun(), "5");
}

#[test]
fn the_referent_may_be_aliased_and_need_not_be_clone() {
    struct Journal(RefCell<String>);
    type Answer = OnceLock<u8>;

    #[composable]
    fn write(cx: &mut Composer<Ui>, journal: &Journal, answer: &Answer) {
        journal.0.borrow_mut().push('x');
        answer.get_or_init(|| 42);
    }

    let app = App::new(|cx| {
        let (journal, answer) = (Journal(RefCell::default()), Answer::new());
        write(cx, &journal, &answer);
        log(format!("{} {:?}", journal.0.borrow(), answer.get()));
    });
    assert_eq!(app.started, "x Some(42)");
}

#[test]
fn such_a_call_remembers_and_its_reads_run_its_caller() {
    let (count, tally) = (State::new(0), Rc::new(Tally::default()));
    let mut app = App::with(
        0,
        reprise::clone!(count, tally, move |cx, n: u8| {
            let count = count.clone();
            log("root");
            with_closure(cx, &tally, move || format!("{n}{}", count.get()));
        }),
    );
    assert_eq!(app.started, "root +kept");
    count.set(1);
    assert_eq!(app.frame(), "root");
    assert_eq!(app.set(2), "root");
    assert_eq!(app.frame(), "");
    assert_eq!((app.text().as_str(), tally.0.get()), ("21", 3));
}

#[test]
fn handles_pointers_and_vouched_types_still_restart_alone() {
    #[derive(Clone, PartialEq)]
    struct Cache(Cell<u8>);
    impl Stable for Cache {}

    #[composable]
    fn callee(
        cx: &mut Composer<Ui>,
        count: &State<u8>,
        _pointer: &Rc<Tally>,
        _invalidator: &Invalidator,
        _cache: &Cache,
        #[stable] _vouched: &Tally,
    ) {
        log(format!("callee{}", count.get()));
    }

    let count = State::new(0);
    let mut app = App::new(reprise::clone!(count, move |cx| {
        let (invalidator, cache) = (cx.invalidator(), Cache(Cell::new(0)));
        log("root");
        callee(cx, &count, &Rc::default(), &invalidator, &cache, &Tally::default());
    }));
    count.set(1);
    assert_eq!(app.frame(), "callee1");
}

#[test]
fn a_call_that_is_given_an_invalidator_skips() {
    #[composable]
    fn callee(cx: &mut Composer<Ui>, _owned: Invalidator, _borrowed: &Invalidator) {
        log("callee");
    }

    let count = State::new(0);
    let mut app = App::new(reprise::clone!(count, move |cx| {
        let invalidator = cx.invalidator();
        log(format!("root{}", count.get()));
        callee(cx, invalidator.clone(), &invalidator);
    }));
    count.set(1);
    assert_eq!(app.frame(), "root1");
}

#[test]
fn handles_of_effects_are_kept_without_a_shared_copy() {
    #[composable]
    fn bare(cx: &mut Composer<Ui>) {}

    #[composable]
    fn callee(cx: &mut Composer<Ui>, _tasks: &Tasks, _clock: &Clock, _latest: &Latest<u8>) {}

    let allocations = |with_handles| {
        let mut app = App::with(0, move |cx, count| {
            let (tasks, clock, latest) = (cx.tasks(), cx.clock(), cx.latest(0));
            for _ in 0..count {
                if with_handles {
                    callee(cx, &tasks, &clock, &latest);
                } else {
                    bare(cx);
                }
            }
        });
        app.allocations(1000) / 1000
    };
    assert_eq!(allocations(true), allocations(false));
}
