//! Default and named parameters.

use reprise::{Composer, Local, State, clone, composable, named};

use crate::app::{App, Ui, log, slot, text};

// A module and its function share a name, as they do in most widget libraries.
mod button {
    use reprise::{Composer, composable};

    use crate::app::{Ui, log, text};

    /// A button.
    #[composable]
    pub(crate) fn button(
        cx: &mut Composer<Ui>,
        label: &str,
        #[default(true)] enabled: bool,
        #[default] hint: &str,
        #[default(label.len())] width: usize,
        #[default(str::to_owned)] format: impl Fn(&str) -> String + 'static,
    ) {
        log("button");
        text(cx, &format!("{}:{enabled}:{hint}:{width}", format(label)));
    }
}

use button::button;

#[test]
fn a_caller_names_only_what_it_cares_about() {
    #[composable]
    fn subject(cx: &mut Composer<Ui>) {
        button(cx, "ab");
        button(cx, "ab", width = 7, enabled = false);
        button::button(cx, &"ab".repeat(2), hint = &format!("{}", 1 + 1));
        button(cx, "ab", format = |label| label.to_uppercase() + "!");
    }

    let shown = "ab:true::2 ab:false::7 abab:true:2:4 AB!:true::2";
    assert_eq!(App::new(subject).text(), shown);
}

#[test]
fn named_arguments_are_compared_like_any_other() {
    let mut app = App::with(1, |cx, width| named!(button(cx, "a", width = width)));
    assert_eq!(app.set(1), "");
    assert_eq!(app.set(2), "button");
    assert_eq!(app.text(), "a:true::2");
}

#[test]
fn each_named_call_is_a_call_site_of_its_own() {
    #[composable]
    fn holder(cx: &mut Composer<Ui>, #[default] name: &str) {
        slot(cx, name);
    }

    let mut app = App::with(true, |cx, on| {
        named!({
            if on {
                holder(cx, name = "first");
            }
            holder(cx, name = "second");
        });
    });
    assert_eq!(app.set(false), "-first");
}

#[test]
fn arguments_are_evaluated_in_order_and_may_use_the_composer() {
    fn noted<T>(_: &Composer<Ui>, name: &str, value: T) -> T {
        log(name);
        value
    }

    #[composable]
    fn subject(cx: &mut Composer<Ui>) {
        button(
            cx,
            noted(cx, "label", "a"),
            width = noted(cx, "width", 1),
            enabled = cx.remember(|| false),
            hint = noted(cx, "hint", ""),
        );
    }

    assert_eq!(App::new(subject).started, "label width hint button");
}

fn evaluate(source: &State<u8>) -> u8 {
    log("default");
    source.get()
}

#[test]
fn a_default_is_evaluated_again_only_when_what_it_read_changes() {
    thread_local! {
        static SOURCE: State<u8> = State::new(1);
    }

    #[composable]
    fn callee(cx: &mut Composer<Ui>, own: &State<u8>, #[default(SOURCE.with(evaluate))] value: u8) {
        log(format!("{value},{}", own.get()));
    }

    let own = State::new(0);
    let mut app = App::new(clone!(own, move |cx| callee(cx, &own)));
    assert_eq!(app.started, "default 1,0");
    assert_eq!(app.rerun(), "");
    own.set(1);
    assert_eq!(app.frame(), "1,1");
    SOURCE.with(|source| source.set(2));
    assert_eq!(app.frame(), "default 2,1");
}

#[test]
fn a_default_follows_the_parameters_before_it_and_yields_to_an_argument() {
    #[composable]
    fn callee(cx: &mut Composer<Ui>, source: &State<u8>, #[default(evaluate(source))] value: u8) {
        log(value.to_string());
    }

    let source = State::new(1);
    let mut app = App::new(clone!(source, move |cx| {
        callee(cx, &source);
        named!(callee(cx, &source, value = 9));
    }));
    assert_eq!(app.started, "default 1 9");
    source.set(2);
    assert_eq!(app.frame(), "default 2");
}

#[test]
fn a_default_follows_the_local_that_it_reads() {
    static SIZE: Local<u8> = Local::new(|| 0);

    #[composable]
    fn callee(cx: &mut Composer<Ui>, #[default(cx.local(&SIZE) / 10)] tens: u8) {
        log(tens.to_string());
    }

    let mut app = App::with(10, |cx, size| cx.provide(&SIZE, size, callee));
    assert_eq!(app.set(10), "");
    assert_eq!(app.set(20), "2");
}

#[test]
fn a_default_can_remember() {
    #[composable]
    fn counter(cx: &mut Composer<Ui>, round: u8, #[default(cx.state(|| round))] first: State<u8>) {
        text(cx, &format!("{round} {}", first.get()));
    }

    let mut app = App::with(1, counter);
    app.set(2);
    assert_eq!(app.text(), "2 1");
}

#[test]
fn content_can_be_optional_and_can_follow_named_arguments() {
    #[composable]
    fn card(
        cx: &mut Composer<Ui>,
        #[default] header: impl Fn(&mut Composer<Ui>) + 'static,
        #[default(|cx| text(cx, "end"))] footer: impl FnOnce(&mut Composer<Ui>),
        #[default] on_close: Option<impl Fn(u8) -> u8 + 'static>,
        content: impl FnOnce(&mut Composer<Ui>),
    ) {
        header(cx);
        content(cx);
        footer(cx);
        if let Some(on_close) = on_close {
            text(cx, &on_close(1).to_string());
        }
    }

    #[composable]
    fn subject(cx: &mut Composer<Ui>) {
        let borrowed = "own".to_owned();
        card(cx, |cx| text(cx, "a"));
        card(
            cx,
            header = |cx| text(cx, "top"),
            footer = |cx| text(cx, &borrowed),
            on_close = Some(|n| n + 1),
            |cx| text(cx, "b"),
        );
    }

    assert_eq!(App::new(subject).text(), "a end top b own 2");
}

#[test]
fn a_closure_in_clone_learns_its_signature_beside_named_arguments() {
    #[composable]
    fn frame(cx: &mut Composer<Ui>, #[default] title: &str, content: impl Fn(&mut Composer<Ui>)) {
        text(cx, title);
        content(cx);
    }

    #[composable]
    fn subject(cx: &mut Composer<Ui>) {
        let (word, count) = ("own".to_owned(), cx.state(|| 1));
        frame(cx, title = "a", clone!(word, move |cx| text(cx, &word)));
        frame(cx, title = "b", clone!(word, move |cx| text(cx, &word.repeat(count.get()))));
    }

    assert_eq!(App::new(subject).text(), "a own b own");
}

#[test]
fn generic_and_headless_composables_can_have_optional_parameters() {
    #[composable]
    fn join<T: ToString>(
        cx: &mut Composer<()>,
        items: &[T],
        #[default(",")] separator: &str,
        #[default] prefix: Option<&str>,
        #[default(|item| item.to_string() + "")] mut show: impl FnMut(&T) -> String,
    ) -> String {
        let shown: Vec<_> = items.iter().map(&mut show).collect();
        cx.remember(|| prefix.unwrap_or_default().to_owned()) + &shown.join(separator)
    }

    #[composable]
    fn subject(cx: &mut Composer<Ui>) {
        let plain = join(cx, &[1, 2]);
        let named = join(cx, &[1, 2], prefix = Some("#"), show = |n| (n * 2).to_string());
        text(cx, &format!("{plain} {named}"));
    }

    assert_eq!(App::new(subject).text(), "1,2 #2,4");
}

#[test]
fn functions_whose_names_differ_only_in_underscores_have_their_own_parameters() {
    #[composable]
    fn heading_1(cx: &mut Composer<Ui>, #[default(1)] size: u8) {
        text(cx, &size.to_string());
    }

    #[composable]
    fn heading1(cx: &mut Composer<Ui>, #[default] label: &str) {
        heading_1(cx, size = 2);
        text(cx, label);
    }

    assert_eq!(App::new(|cx| named!(heading1(cx, label = "a"))).text(), "2 a");
}
