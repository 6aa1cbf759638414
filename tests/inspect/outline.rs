use std::cell::Cell;
use std::fmt;
use std::time::Duration;

use reprise::inspect::{Cause, Inspector};
use reprise::prelude::*;
use reprise::testing::{Host, RecordingTree, column, text};

use crate::support::{Cx, calls, causes, inspected, leaf, node};

#[composable]
fn section(cx: &mut Cx, title: &str, content: impl FnOnce(&mut Cx)) {
    text(cx, title);
    column(cx, content);
}

#[composable]
fn just_a_node(cx: &mut Cx, #[default(1)] gap: u8, content: impl FnOnce(&mut Cx)) {
    let _ = gap;
    cx.node(RecordingTree::create_unlabelled).children(content);
}

#[composable]
fn wrapper(cx: &mut Cx, content: impl FnOnce(&mut Cx)) {
    cx.node(RecordingTree::create_unlabelled).children(content);
}

#[composable]
fn page(cx: &mut Cx, id: &State<u32>) {
    section(cx, "top", |cx| {
        wrapper(cx, |cx| leaf(cx, id.get()));
        just_a_node(cx, gap = 2, |_| {});
        just_a_node(cx, |_| {});
    });
    leaf(cx, 9);
}

#[test]
fn lists_restartable_and_inline_calls_in_document_order() {
    let id = State::new(1);
    let (mut host, inspector) = inspected(clone!(id, move |cx| page(cx, &id)));
    id.set(2);
    host.frame();
    let expected = [
        "content",
        ".page(id: State(2))",
        "..section(title: \"top\", content: _)",
        "...wrapper(content: _)",
        "....leaf(id: 2)",
        "...just_a_node(gap: 2, content: _)",
        "...just_a_node(content: _)",
        "..leaf(id: 9)",
    ];
    assert_eq!(calls(&inspector), expected);
    let outline = inspector.outline().unwrap();
    let counts = Vec::from_iter(outline.nodes().iter().map(|node| (node.runs, node.skips)));
    assert_eq!(counts, [(1, 0), (2, 0), (2, 0), (2, 0), (2, 0), (2, 0), (2, 0), (1, 1)]);
    assert_eq!(Vec::from_iter(outline.children(1)), [2, 7]);
}

#[test]
fn prints_a_line_for_each_call() {
    let (_host, inspector) = inspected(|cx| leaf(cx, 7));
    let at = format!("at {}:{}", file!(), line!() - 1);
    let expected = format!(
        "content [1 run, 0 skips, 0.0ns] {at}:30 <- first run\n  \
         leaf(id: 7) [1 run, 0 skips, 0.0ns] {at}:45 <- first run\n"
    );
    assert_eq!(inspector.outline().unwrap().to_string(), expected);
}

#[test]
fn time_leaves_out_callees() {
    thread_local!(static NOW: Cell<u64> = const { Cell::new(0) });
    #[composable(inline)]
    fn middle(cx: &mut Cx) {
        NOW.set(NOW.get() + 10);
        inner(cx);
    }
    #[composable]
    fn inner(cx: &mut Cx) {
        NOW.set(NOW.get() + 100);
    }
    let again = State::new(false);
    let mut host = Host::unstarted(clone!(again, move |cx| {
        again.get();
        middle(cx);
        NOW.set(NOW.get() + 1);
    }));
    let clock = || Duration::from_secs(NOW.get());
    let inspector = Inspector::attach_with_clock(host.recomposer(), clock).unwrap();
    host.frame();
    again.set(true);
    host.frame();
    let times = ["content", "middle", "inner"].map(|name| node(&inspector, name).time.as_secs());
    assert_eq!(times, [2, 20, 100]);
}

#[test]
fn attaching_late_runs_nothing_and_shows_what_is_there() {
    let id = State::new(1);
    let mut host = Host::new(clone!(id, move |cx| page(cx, &id)));
    let inspector = Inspector::attach(host.recomposer()).unwrap();
    host.frame();
    host.assert_runs(&[]);
    assert_eq!(calls(&inspector)[1..4], [".page(id: State(1))", "..section", "...leaf(id: 1)"]);
    assert_eq!(inspector.stability().find("leaf").unwrap().parameters.len(), 1);
    id.set(2);
    host.frame();
    assert_eq!(causes(&inspector, "leaf"), [Cause::Parameter("id")]);
    assert_eq!(node(&inspector, "leaf").runs, 1);
}

#[test]
fn a_second_inspector_is_refused_until_the_first_is_dropped() {
    let (host, first) = inspected(|cx| leaf(cx, 0));
    let refusal = Inspector::attach(host.recomposer()).unwrap_err();
    assert!(refusal.message().contains("has an inspector already"));
    drop(first);
    let second = Inspector::attach(host.recomposer()).unwrap();
    assert_eq!(calls(&second).len(), 2);
    drop(host);
    assert_eq!(calls(&second), [""; 0]);
}

#[test]
fn printing_records_no_read() {
    #[derive(Clone, PartialEq)]
    struct Nosy(State<u32>);
    impl fmt::Debug for Nosy {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.0.get().fmt(f)
        }
    }
    #[composable]
    fn kept(cx: &mut Cx, _nosy: Nosy) {}
    #[composable(inline)]
    fn inline(cx: &mut Cx, nosy: &Nosy) {
        kept(cx, nosy.clone());
    }
    let state = State::new(4);
    let (mut host, inspector) =
        inspected(clone!(state, move |cx| inline(cx, &Nosy(state.clone()))));
    let observer = reprise::Observer::new();
    let shown = observer.observe((), || calls(&inspector));
    assert_eq!(shown[1..], [".inline(nosy: 4)", "..kept(_nosy: 4)"]);
    host.clear_logs();
    state.set(5);
    host.frame();
    host.assert_runs(&[]);
    assert!(!observer.has_changes());
}

#[test]
fn values_stay_short_text_on_one_line() {
    #[derive(Clone, PartialEq)]
    struct Raw(&'static str);
    impl fmt::Debug for Raw {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            assert!(!self.0.is_empty());
            f.write_str(self.0)
        }
    }
    #[derive(Clone)]
    struct Secret;
    #[composable]
    fn shown(cx: &mut Cx, _raw: Raw, _panics: Raw, _long: &[u8], _secret: Secret) {}
    let raw = Raw("é\n\x1b[2J\u{202e}");
    let (_host, inspector) =
        inspected(move |cx| shown(cx, raw.clone(), Raw(""), &[0; 9999], Secret));
    let values = node(&inspector, "shown").parameters.into_iter().map(|it| it.value);
    let long = format!("[{}0,…", "0, ".repeat(39));
    let expected = [Some(r"é\n\u{1b}[2J\u{202e}"), Some("<its Debug panicked>"), Some(&long), None];
    assert_eq!(Vec::from_iter(values), expected.map(|it| it.map(str::to_owned)));
}

#[test]
fn calls_that_a_boundary_discarded_are_not_listed() {
    let (_host, inspector) = inspected(|cx| {
        let content = |cx: &mut Cx| wrapper(cx, |cx| wrapper(cx, |cx| cx.fail("broken")));
        cx.boundary(content, |cx, _| section(cx, "sorry", |_| {}));
    });
    assert_eq!(calls(&inspector), ["content", ".section(title: \"sorry\", content: _)"]);
}
