//! A value that is passed down by reference is compared once and kept once.

use std::rc::Rc;

use reprise::{Composer, State, clone, composable};

use crate::app::{App, Ui, column, events, log, text};

/// Logs each deep comparison and each copy.
struct Large(Vec<u32>);

impl PartialEq for Large {
    fn eq(&self, other: &Self) -> bool {
        log("eq");
        self.0 == other.0
    }
}

impl Clone for Large {
    fn clone(&self) -> Self {
        log("clone");
        Self(self.0.clone())
    }
}

#[composable]
fn show(cx: &mut Composer<Ui>, value: &Large) {
    text(cx, &format!("{:?}", value.0));
}

/// Ten levels that all run whenever `round` changes.
#[composable]
fn chain(cx: &mut Composer<Ui>, value: &Large, depth: u8, round: u8) {
    if depth == 1 {
        text(cx, &format!("{:?}@{round}", value.0));
    } else {
        column(cx, |cx| plain_step(cx, value, depth, round));
    }
}

fn plain_step(cx: &mut Composer<Ui>, value: &Large, depth: u8, round: u8) {
    chain(cx, value, depth - 1, round);
}

#[test]
fn ten_levels_compare_once_and_keep_once() {
    let mut app = App::with((1, 0), |cx, (n, round)| {
        chain(cx, &Large(vec![n]), 10, round);
    });
    assert_eq!(app.started, "clone");
    assert_eq!(app.set((1, 1)), "eq");
    assert!(app.text().ends_with("[1]@1"));
    assert_eq!(app.set((2, 1)), "eq clone");
    assert!(app.text().ends_with("[2]@1"));
}

#[test]
fn slices_are_kept_once() {
    #[composable]
    fn list(cx: &mut Composer<Ui>, values: &[Large], depth: u8, round: u8) {
        if depth > 0 {
            list(cx, values, depth - 1, round);
        }
    }

    let mut app = App::with(0, |cx, round| list(cx, &[Large(vec![])], 9, round));
    assert_eq!(app.started, "clone");
    assert_eq!(app.set(1), "eq");
}

#[test]
fn a_restart_in_the_middle_compares_nothing() {
    #[composable]
    fn middle(cx: &mut Composer<Ui>, value: &Large, round: &State<u8>) {
        chain(cx, value, 3, round.get());
    }

    let round = State::new(0);
    let mut app = App::new(clone!(round, move |cx| middle(cx, &Large(vec![1]), &round)));
    round.set(1);
    assert_eq!(app.frame(), "");
    assert!(app.text().ends_with("[1]@1"));
}

#[test]
fn a_plain_function_that_substitutes_a_value_is_noticed() {
    fn substitute(cx: &mut Composer<Ui>, value: &Large, offset: u32) {
        let other = Large(vec![value.0[0] + offset]);
        show(cx, if offset == 0 { value } else { &other });
    }

    #[composable]
    fn parent(cx: &mut Composer<Ui>, value: &Large, offset: u32) {
        substitute(cx, value, offset);
    }

    let mut app = App::with(0, |cx, offset| parent(cx, &Large(vec![1]), offset));
    for offset in [1, 2, 0, 2, 0] {
        app.set(offset);
        assert_eq!(app.text(), format!("[{}]", 1 + offset));
    }
}

#[test]
fn a_prefix_at_the_same_address_is_another_value() {
    #[composable]
    fn child(cx: &mut Composer<Ui>, values: &[u32]) {
        text(cx, &values.len().to_string());
    }

    #[composable]
    fn parent(cx: &mut Composer<Ui>, values: &[u32], length: usize) {
        child(cx, &values[..length]);
    }

    let mut app = App::with(3, |cx, length| parent(cx, &[1, 2, 3], length));
    for length in [2, 3, 0] {
        app.set(length);
        assert_eq!(app.text(), length.to_string());
    }
}

#[test]
fn switching_between_equal_values_skips() {
    #[composable]
    fn child(cx: &mut Composer<Ui>, _value: &Large) {
        log("child");
    }

    #[composable]
    fn parent(cx: &mut Composer<Ui>, a: &Large, b: &Large, first: bool) {
        child(cx, if first { a } else { b });
    }

    let mut app = App::with(true, |cx, first| {
        parent(cx, &Large(vec![1]), &Large(vec![1]), first);
    });
    assert_eq!(app.set(false), "eq eq eq");
}

#[test]
fn random_sources_always_show_the_right_value() {
    #[composable]
    fn pick(cx: &mut Composer<Ui>, a: &Large, b: &Large, route: u32, depth: u8) {
        let own = Large(vec![route % 2]);
        let choose = |digit: u32| [a, b, &own][digit as usize % 3];
        if depth == 0 {
            show(cx, a);
        } else {
            pick(cx, choose(route), choose(route / 3), route / 9, depth - 1);
        }
    }

    fn expected(a: u32, b: u32, route: u32, depth: u8) -> u32 {
        let choose = |digit: u32| [a, b, route % 2][digit as usize % 3];
        match depth {
            0 => a,
            _ => expected(choose(route), choose(route / 3), route / 9, depth - 1),
        }
    }

    let mut random = fastrand::Rng::with_seed(4);
    let mut input = [0; 3];
    let mut app = App::with(input, |cx, [a, b, route]| {
        pick(cx, &Large(vec![a]), &Large(vec![b]), route, 3);
    });
    for _ in 0..2000 {
        let changed = random.usize(..3);
        input[changed] = random.u32(..if changed == 2 { 729 } else { 3 });
        app.set(input);
        assert_eq!(app.text(), format!("[{}]", expected(input[0], input[1], input[2], 3)));
    }
}

#[test]
fn shared_pointers_compare_by_address_first() {
    #[composable]
    fn callee(cx: &mut Composer<Ui>, _owned: Rc<Large>, _borrowed: &Rc<Large>) {
        log("ran");
    }

    let values = [Rc::new(Large(vec![1])), Rc::new(Large(vec![1]))];
    let mut app = App::with(0, move |cx, index: usize| {
        callee(cx, values[index].clone(), &values[index]);
    });
    assert_eq!(app.set(0), "");
    assert_eq!(app.set(1), "eq eq");
    assert_eq!(app.set(1), "");
}

#[test]
fn a_caught_panic_ends_the_loans_of_the_bodies_it_left() {
    #[composable]
    fn failing(cx: &mut Composer<Ui>, _value: &Large, fails: bool) {
        assert!(!fails, "on purpose");
    }

    #[composable]
    fn parent(cx: &mut Composer<Ui>, value: &Large, fails: bool) {
        let call = std::panic::AssertUnwindSafe(|| failing(cx, value, fails));
        if std::panic::catch_unwind(call).is_err() {
            events();
            show(cx, value);
        }
    }

    let mut app = App::with(false, |cx, fails| parent(cx, &Large(vec![1]), fails));
    assert_eq!(app.set(true), "");
    assert_eq!(app.text(), "[1]");
}
