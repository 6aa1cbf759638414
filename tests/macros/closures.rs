//! Closure parameters are stable handles, and content re-runs only where it is called.

use std::cell::RefCell;
use std::fmt::Write;
use std::rc::Rc;

use reprise::{Composer, State, clone, composable};

use crate::app::{App, Ui, column, events, log, slot, text};

type Handler = Rc<dyn Fn() -> u32>;

thread_local! {
    static HANDLER: RefCell<Option<Handler>> = const { RefCell::new(None) };
}

fn click() -> u32 {
    HANDLER.with_borrow(Clone::clone).expect("a button was composed")()
}

#[composable]
fn button(cx: &mut Composer<Ui>, on_click: impl Fn() -> u32 + 'static) {
    log("button");
    HANDLER.set(Some(Rc::new(on_click)));
}

#[test]
fn a_new_closure_reaches_the_handler_without_a_run() {
    let mut app = App::with(1, |cx, n| button(cx, move || n));
    assert_eq!(app.set(2), "");
    assert_eq!(click(), 2);
}

#[test]
fn an_inline_composable_has_stable_handles_too() {
    #[composable(inline)]
    fn inline_button(cx: &mut Composer<Ui>, on_click: impl Fn() -> u32 + 'static) {
        cx.remember(move || HANDLER.set(Some(Rc::new(on_click))));
    }

    let mut app = App::with(1, |cx, n| inline_button(cx, move || n));
    app.set(2);
    assert_eq!(click(), 2);
}

#[composable]
fn reader(cx: &mut Composer<Ui>, label: impl Fn() -> String + 'static) {
    log("reader");
    text(cx, &label());
}

#[test]
fn whoever_called_it_while_composing_runs_again_in_the_same_frame() {
    #[composable]
    fn wrapper(cx: &mut Composer<Ui>, label: impl Fn() -> String + 'static) {
        log("wrapper");
        reader(cx, label);
    }

    let mut app = App::with(1, |cx, n: u8| wrapper(cx, move || n.to_string()));
    assert_eq!(app.set(2), "reader");
    assert_eq!(app.text(), "2");
}

#[test]
fn a_closure_without_captures_is_unchanged() {
    let mut app = App::new(|cx| reader(cx, || "fixed".to_owned()));
    assert_eq!(app.rerun(), "");
}

#[test]
fn a_handle_that_is_handed_on_is_unchanged() {
    #[composable]
    fn wrapper(cx: &mut Composer<Ui>, round: u8, label: impl Fn() -> String + 'static) {
        log(format!("wrapper{round}"));
        reader(cx, label);
    }

    let mut app = App::with(0, |cx, round| wrapper(cx, round, || "fixed".to_owned()));
    assert_eq!(app.set(1), "wrapper1");
}

#[test]
fn another_handle_of_the_same_type_is_a_change() {
    #[composable]
    fn escape<F: Fn() -> String + 'static>(
        cx: &mut Composer<Ui>,
        label: F,
    ) -> impl Fn() -> String + use<F> {
        label
    }

    let mut app = App::with(0, |cx, index: usize| {
        let handles = ["a", "b"].map(|name| escape(cx, move || name.to_owned()));
        reader(cx, handles.into_iter().nth(index).expect("there are two"));
    });
    app.set(1);
    assert_eq!(app.text(), "b");
}

#[composable]
fn wrappers(cx: &mut Composer<Ui>, depth: u8, content: impl Fn(&mut Composer<Ui>) + 'static) {
    log("wrapper");
    if depth > 1 {
        wrappers(cx, depth - 1, content);
    } else {
        column(cx, content);
    }
}

#[test]
fn content_under_five_wrappers_runs_alone() {
    let count = State::new(0);
    let mut app = App::with(
        1,
        clone!(count, move |cx, n: u8| {
            wrappers(
                cx,
                5,
                clone!(count, move |cx| {
                    log("content");
                    text(cx, &format!("{n} {}", count.get()));
                }),
            );
        }),
    );
    assert_eq!(app.set(2), "content");
    count.set(1);
    assert_eq!(app.frame(), "content");
    assert_eq!(app.text(), "column 2 1");
}

#[test]
fn content_is_skipped_unless_its_own_arguments_change() {
    #[composable]
    fn list(
        cx: &mut Composer<Ui>,
        names: &[&'static str],
        row: impl Fn(&mut Composer<Ui>, usize, &str) + 'static,
    ) {
        for (index, name) in names.iter().enumerate() {
            row(cx, index, name);
        }
    }

    let mut app = App::with(["a", "b"], |cx, names| {
        list(cx, &names, |_, index, name| log(format!("{index}{name}")));
    });
    assert_eq!(app.started, "0a 1b");
    assert_eq!(app.set(["a", "c"]), "1c");
}

#[test]
fn replaced_content_keeps_what_it_remembered() {
    let mut app = App::with("first", |cx, name| {
        wrappers(cx, 2, move |cx| _ = slot(cx, name));
    });
    assert_eq!(app.set("second"), "second=first");
}

#[test]
fn events_see_a_closure_only_once_it_is_committed() {
    let mut app = App::with(1, |cx, n| {
        button(cx, move || n);
        assert!(n != 2, "on purpose");
    });
    assert!(!app.try_set(2));
    assert_eq!(click(), 1);
    app.set(3);
    assert_eq!(click(), 3);
}

#[test]
fn a_running_handler_can_be_replaced_many_times() {
    thread_local! {
        static APP: RefCell<Option<App<u32>>> = const { RefCell::new(None) };
    }

    fn replace_from_inside(n: u32) -> u32 {
        if n == 5 {
            return n;
        }
        APP.with_borrow_mut(|app| app.as_mut().map(|app| app.set(n + 1)));
        click() * 10 + n
    }

    APP.set(Some(App::with(1, |cx, n| {
        button(cx, move || replace_from_inside(n));
    })));
    assert_eq!(click(), 54321);
    APP.take();
}

#[test]
fn a_replaced_closure_is_dropped_at_the_commit() {
    struct Capture(u32);

    impl Drop for Capture {
        fn drop(&mut self) {
            log(format!("-{}", self.0));
        }
    }

    let mut app = App::with(1, |cx, n| {
        let capture = Capture(n);
        button(cx, move || std::convert::identity(&capture).0);
    });
    assert_eq!(app.set(2), "-1");
    drop((app, HANDLER.take()));
    assert_eq!(events(), "-2");
}

#[test]
fn handles_take_and_return_borrows() {
    struct Canvas<'a>(&'a mut String);

    #[composable]
    fn subject<T: Clone + 'static>(
        cx: &mut Composer<Ui>,
        value: T,
        trim: impl Fn(&str) -> &str + 'static,
        write: impl for<'a> Fn(&'a mut dyn Write, Option<&'a T>) + 'static,
        draw: impl Fn(&mut Canvas) + 'static,
    ) {
        let mut out = trim(" a ").to_owned();
        write(&mut out, Some(&value));
        draw(&mut Canvas(&mut out));
        text(cx, &out);
    }

    let app = App::new(|cx| {
        let write = |out: &mut dyn Write, value: Option<&u8>| _ = write!(out, "{value:?}");
        subject(cx, 1, str::trim, write, |canvas| canvas.0.push('!'));
    });
    assert_eq!(app.text(), "aSome(1)!");
}

#[test]
fn a_closure_in_an_option_comes_and_goes() {
    #[composable]
    fn maybe(cx: &mut Composer<Ui>, on_click: Option<impl Fn() -> u32 + 'static>) {
        log(on_click.is_some().to_string());
        HANDLER.set(on_click.map(|handle| Rc::new(handle) as Handler));
    }

    let mut app = App::with(None, |cx, n: Option<u32>| maybe(cx, n.map(|n| move || n)));
    assert_eq!(app.set(Some(1)), "true");
    assert_eq!(app.set(Some(2)), "");
    assert_eq!(click(), 2);
    assert_eq!(app.set(None), "false");
}
