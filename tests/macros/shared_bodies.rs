//! A free function's body is compiled once, whatever closures are passed to it.

use std::any::type_name_of_val;
use std::fmt::Display;

use reprise::{Composer, composable};

use crate::app::{App, Ui, log, slot, text};

#[composable]
fn label(cx: &mut Composer<Ui>, name: &str, describe: impl Fn() -> u8 + 'static) {
    slot(cx, name);
    text(cx, &describe().to_string());
}

#[test]
fn the_closures_type_is_still_part_of_a_calls_identity() {
    fn one_site(cx: &mut Composer<Ui>, name: &str, describe: impl Fn() -> u8 + 'static) {
        label(cx, name, describe);
    }

    let mut app = App::with(true, |cx, with_first| {
        if with_first {
            one_site(cx, "first", || 1);
        }
        one_site(cx, "second", || 2);
    });
    assert_eq!(app.set(false), "-first");
    assert_eq!(app.text(), "2");
    assert_eq!(app.set(true), "+first");
    assert_eq!(app.text(), "1 2");
}

#[composable]
fn introspect(cx: &mut Composer<Ui>, _action: impl Fn() + 'static) {
    log(type_name_of_val(&|| ()));
}

#[test]
fn the_body_does_not_depend_on_the_closures_type() {
    let app = App::new(|cx| {
        introspect(cx, std::thread::yield_now);
        introspect(cx, std::hint::spin_loop);
    });
    let (first, second) = app.started.split_once(' ').unwrap();
    assert_eq!(first, second);
}

#[composable]
fn table<'a, T, const N: usize>(
    cx: &mut Composer<Ui>,
    [first, ..]: [u8; 2],
    items: &'a [T],
    row: impl Fn(&mut Composer<Ui>, &T) + 'static,
    footer: Option<impl Fn(usize) -> String + Clone + 'static>,
    #[default("-")] rule: &'a str,
    #[default] on_shown: impl Fn(&str) + 'static,
) where
    T: Clone + Display + PartialEq + 'static,
{
    text(cx, &format!("{first}{}", rule.repeat(N)));
    for item in items {
        row(cx, item);
    }
    if let Some(footer) = footer {
        text(cx, &footer(items.len()));
    }
    on_shown(rule);
}

#[test]
fn generics_patterns_and_optional_closures_reach_the_body() {
    let row = |cx: &mut Composer<Ui>, item: &u8| text(cx, &item.to_string());
    let mut app = App::with(1, move |cx, n: u8| {
        let footer = (n > 1).then_some(move |len| format!("{len}/{n}"));
        reprise::named!(table::<_, 2>(cx, [7, 0], &[n], row, footer, on_shown = |it| log(it)));
    });
    assert_eq!(app.started, "-");
    assert_eq!(app.text(), "7-- 1");
    app.set(2);
    assert_eq!(app.text(), "7-- 2 1/2");
}

struct Form<Model>(Model);

impl<Model: Default + Display + 'static> Form<Model> {
    #[composable]
    fn blank(cx: &mut Composer<Ui>, decorate: impl Fn(String) -> String + 'static) {
        text(cx, &decorate(Model::default().to_string()));
    }
}

#[test]
fn an_associated_function_still_sees_the_generics_of_its_impl() {
    let app = App::new(|cx| Form::<u8>::blank(cx, |text| text + "!"));
    assert_eq!(app.text(), "0!");
}

mod indented {
    use super::*;

    #[composable]
    pub(super) fn nest(
        cx: &mut Composer<Ui>,
        depth: u8,
        content: impl Fn(&mut Composer<Ui>) + 'static,
    ) {
        if depth == 0 {
            return content(cx);
        }
        nest(cx, depth - 1, move |cx| {
            text(cx, &depth.to_string());
            content(cx);
        });
    }
}

#[test]
fn an_indented_function_can_wrap_its_own_content() {
    let mut app = App::with(7, |cx, n: u8| {
        indented::nest(cx, 2, move |cx| text(cx, &n.to_string()));
    });
    assert_eq!(app.text(), "1 2 7");
    app.set(8);
    assert_eq!(app.text(), "1 2 8");
}

type BoxedContent = Box<dyn Fn(&mut Composer<Ui>)>;

impl<Model: Default + Display + 'static> Form<Model> {
    #[composable]
    fn label(cx: &mut Composer<Ui>, describe: impl Fn() -> u8 + 'static) {
        label(cx, &Model::default().to_string(), describe);
    }

    #[composable]
    fn nest(cx: &mut Composer<Ui>, depth: u8, content: impl Fn(&mut Composer<Ui>) + 'static) {
        if depth == 0 {
            return content(cx);
        }
        let wrapped: BoxedContent = Box::new(move |cx| {
            text(cx, &Model::default().to_string());
            content(cx);
        });
        Self::nest(cx, depth - 1, wrapped);
    }
}

#[test]
fn an_associated_function_can_hand_its_closure_to_a_free_namesake() {
    let app = App::new(|cx| Form::<u8>::label(cx, || 1));
    assert_eq!((app.started.as_str(), app.text().as_str()), ("+0", "1"));
}

#[test]
fn an_associated_function_can_wrap_its_own_content_in_a_box() {
    let app = App::new(|cx| Form::<u8>::nest(cx, 2, |cx| text(cx, "end")));
    assert_eq!(app.text(), "0 0 end");
}
