//! The composables. The browser owns what is being typed, and state changes when that is entered.

use reprise::prelude::*;
use reprise_web::{Dom, Element, element};
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlInputElement, KeyboardEvent};

use crate::model::{Filter, Todo, Todos};

#[composable]
pub(crate) fn app(cx: &mut Composer<Dom>) {
    let todos = cx.remember(Todos::new);
    element(cx, "h1").text("To do");
    new_todo(cx, &todos);
    element(cx, "ul").children(|cx| {
        let (list, filter) = (todos.list.read(), todos.filter.get());
        for todo in list.iter().filter(|todo| filter.shows(todo)) {
            cx.key(todo.id, |cx| row(cx, &todos, todo));
        }
    });
    footer(cx, &todos);
}

#[composable]
fn new_todo(cx: &mut Composer<Dom>, todos: &Todos) {
    let add_on_enter = clone!(todos, move |event: &Event| {
        if is_key(event, "Enter") {
            todos.add(&field(event).value());
            field(event).set_value("");
        }
    });
    element(cx, "input")
        .attribute("aria-label", "New to-do")
        .attribute("placeholder", "What needs doing?")
        .on("keydown", add_on_enter)
        .focus(true);
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Showing,
    Editing,
    /// Left by a key, so the focus needs somewhere to go.
    Returned,
}

#[composable]
fn row(cx: &mut Composer<Dom>, todos: &Todos, todo: &Todo) {
    let mode = cx.state(|| Mode::Showing);
    let id = todo.id;
    let action = |act: fn(&Todos, u32)| clone!(todos, move |_: &Event| act(&todos, id));
    element(cx, "li").children(|cx| {
        if mode.get() == Mode::Editing {
            let rename = clone!(todos, move |title: &str| todos.rename(id, title));
            return editor(cx, &todo.title, &mode, rename);
        }
        element(cx, "button")
            .attribute("role", "checkbox")
            .attribute("aria-label", &todo.title)
            .attribute("aria-checked", aria(todo.done))
            .on("click", action(Todos::toggle));
        element(cx, "span").on("dblclick", move |_| mode.set(Mode::Editing)).text(&todo.title);
        button(cx, move |_| mode.set(Mode::Editing))
            .focus(mode.get() == Mode::Returned)
            .text("Edit");
        button(cx, action(Todos::move_to_top)).text("To top");
        button(cx, action(Todos::delete)).text("Delete");
    });
}

#[composable]
fn editor(
    cx: &mut Composer<Dom>,
    title: &str,
    mode: &State<Mode>,
    on_save: impl Fn(&str) + 'static,
) {
    element(cx, "input")
        .attribute("aria-label", "Title")
        .attribute("value", title)
        .on("focus", |event| field(event).select())
        .on("keydown", move |event| {
            if is_key(event, "Enter") {
                on_save(&field(event).value());
                mode.set(Mode::Returned);
            } else if is_key(event, "Escape") {
                mode.set(Mode::Returned);
            }
        })
        .on("blur", move |event| {
            // The field outlives an Escape by up to a frame.
            if mode.get() == Mode::Editing {
                on_save(&field(event).value());
                mode.set(Mode::Showing);
            }
        })
        .focus(true);
}

#[composable]
fn footer(cx: &mut Composer<Dom>, todos: &Todos) {
    let filters = [(Filter::All, "All"), (Filter::Active, "Active"), (Filter::Done, "Done")];
    element(cx, "footer").children(|cx| {
        element(cx, "output").text(&format!("{} left", todos.count(Filter::Active)));
        for (filter, name) in filters {
            button(cx, clone!(todos, move |_| todos.filter.set(filter)))
                .attribute("aria-pressed", aria(todos.filter.get() == filter))
                .text(name);
        }
        if todos.count(Filter::Done) > 0 {
            button(cx, clone!(todos, move |_| todos.clear_done())).text("Clear done");
        }
    });
}

#[track_caller]
fn button(cx: &mut Composer<Dom>, on_click: impl Fn(&Event) + 'static) -> Element<'_> {
    element(cx, "button").on("click", on_click)
}

fn aria(flag: bool) -> &'static str {
    if flag { "true" } else { "false" }
}

/// A key that an input method is using does not count.
fn is_key(event: &Event, key: &str) -> bool {
    let event = event.dyn_ref::<KeyboardEvent>();
    event.is_some_and(|event| !event.is_composing() && event.key() == key)
}

fn field(event: &Event) -> HtmlInputElement {
    let target = event.current_target();
    target.expect("the event is being handled").unchecked_into()
}
