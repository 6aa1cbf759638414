//! `move` closures and `async move` blocks get their own clones of handles, and of nothing else.

use std::pin::pin;
use std::rc::Rc;
use std::task::{Context, Waker};

use reprise::{Composer, Derived, State, clone, composable};

use crate::app::{App, Ui, log, text};

fn call<R>(closure: impl FnOnce() -> R + 'static) -> R {
    closure()
}

#[test]
fn a_local_handle_is_still_there_after_a_move() {
    #[composable]
    fn subject(cx: &mut Composer<Ui>) {
        let (count, other) = (cx.state(|| 1), cx.remember(|| State::new(2)));
        let alias = count.clone();
        let sum = Derived::new(move || count.get() + other.get());
        let first = call(move || alias.get() + sum.get());
        let second = call(move || call(move || count.get()) + call(move || count.get()));
        let third = call(move || format!("{alias:?}").contains('1'));
        let rest = [count.get(), other.get(), alias.get(), sum.get()];
        text(cx, &format!("{first} {second} {third} {rest:?}"));
    }

    assert_eq!(App::new(subject).text(), "4 2 true [1, 2, 1, 3]");
}

#[test]
fn a_format_string_mentions_a_handle_by_any_name() {
    #[composable]
    fn subject(cx: &mut Composer<Ui>) {
        let (größe, spaced) = (cx.state(|| 7), cx.state(|| 8));
        let shown = call(move || format!("{größe:?} {spaced :?}"));
        text(cx, &format!("{} {}", shown == format!("{größe:?} {spaced:?}"), größe.get()));
    }

    assert_eq!(App::new(subject).text(), "true 7");
}

#[test]
fn parameters_that_are_handles_are_cloned() {
    fn read(state: &State<u8>) -> u8 {
        state.get()
    }

    #[composable]
    fn subject(
        cx: &mut Composer<Ui>,
        owned: State<u8>,
        borrowed: &State<u8>,
        closure: impl Fn() -> u8 + 'static,
    ) {
        for _ in 0..2 {
            let sum = call(move || owned.get() + call(move || read(borrowed)) + closure());
            text(cx, &sum.to_string());
        }
    }

    let app = App::new(|cx| subject(cx, State::new(1), &State::new(2), || 4));
    assert_eq!(app.text(), "7 7");
}

#[test]
fn async_blocks_and_closures_get_clones() {
    fn finish(future: impl Future<Output = ()> + 'static) {
        assert!(pin!(future).poll(&mut Context::from_waker(Waker::noop())).is_ready());
    }

    #[composable]
    fn subject(cx: &mut Composer<Ui>, borrowed: &State<u8>) {
        let local = cx.state(|| 1);
        finish(async move { log((local.get() + borrowed.get()).to_string()) });
        let task = async move || log((local.get() * borrowed.get()).to_string());
        finish(async move { task().await });
        log(local.get().to_string());
    }

    assert_eq!(App::new(|cx| subject(cx, &State::new(2))).started, "3 2 1");
}

#[test]
fn a_name_that_shadows_a_handle_is_not_cloned() {
    struct Unique(u8);

    impl Unique {
        fn take(self) -> u8 {
            self.0
        }
    }

    #[composable]
    fn subject(cx: &mut Composer<Ui>) {
        let value = cx.state(|| 0);
        let mut seen = Vec::new();
        {
            let value = Unique(1);
            seen.push(call(move || value.take()));
        }
        if let Some(value) = std::hint::black_box(Some(Unique(2))) {
            seen.push(call(move || value.take()));
        }
        for value in [Unique(3), Unique(4)] {
            seen.push(call(move || value.take()));
        }
        seen.extend([Unique(5)].map(|value| call(move || value.take())));
        seen.push(call(move || value.get()));
        seen.push(value.get());
        text(cx, &format!("{seen:?}"));
    }

    assert_eq!(App::new(subject).text(), "[1, 2, 3, 4, 5, 0, 0]");
}

#[test]
fn other_values_move_unless_listed_in_clone() {
    #[composable]
    fn subject(cx: &mut Composer<Ui>) {
        let (shared, count) = (Rc::new(()), cx.state(|| 10));
        let listed = call(clone!(shared, move || Rc::strong_count(&shared) + count.get()));
        let moved = call(move || Rc::strong_count(&shared));
        text(cx, &format!("{listed} {moved} {}", count.get()));
    }

    assert_eq!(App::new(subject).text(), "12 1 10");
}
