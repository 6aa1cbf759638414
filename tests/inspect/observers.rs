use std::cell::RefCell;
use std::rc::Rc;

use reprise::inspect::{Cause, Inspector, Run};
use reprise::prelude::*;
use reprise::testing::{Host, RecordingTree, text};

use crate::support::{Cx, Log, calls, inspected, leaf};

fn log_to(log: &Log) -> impl FnMut(&Run) + use<> {
    clone!(log, move |run: &Run| {
        let cause = if matches!(run.causes[..], [Cause::State(_)]) { "state" } else { "other" };
        log.borrow_mut().push(format!("{} {cause}", run.info.name));
    })
}

#[test]
fn an_observer_hears_the_cause_before_the_scope_runs() {
    let (state, log) = (State::new(0), Log::default());
    let (mut host, inspector) = inspected(clone!(state, log, move |_| {
        log.borrow_mut().push(format!("body {}", state.get()));
    }));
    inspector.observe(log_to(&log));
    state.set(1);
    host.frame();
    assert_eq!(log.take(), ["body 0", "content state", "body 1"]);
}

#[test]
fn an_observer_covers_children_unless_they_have_their_own() {
    #[composable]
    fn shared(cx: &mut Cx, state: &State<u32>) {
        text(cx, state.get());
    }
    #[composable]
    fn apart(cx: &mut Cx, state: &State<u32>) {
        text(cx, state.get());
    }
    let (state, context) = (State::new(0), Rc::new(RefCell::new(None)));
    let (mut host, inspector) = inspected(clone!(state, context, move |cx| {
        context.replace(Some(cx.context()));
        cx.portal(|tree| tree.create("layer"), clone!(state, move |cx| shared(cx, &state)));
    }));
    let window = RecordingTree::new();
    let root = window.root();
    let child = (context.take().unwrap()).compose_owned(
        window,
        root,
        clone!(state, move |cx| apart(cx, &state)),
    );
    host.frame();
    let expected = ["content", ".context", "..content", "...apart(state: State(0))"];
    assert_eq!(calls(&inspector)[..4], expected);

    let [all, outer, inner] = [(); 3].map(|()| Log::default());
    inspector.observe(log_to(&all));
    inspector.observe_composition(host.composition(), log_to(&outer));
    inspector.observe_composition(&child, log_to(&inner));
    state.set(1);
    host.frame();
    assert_eq!(outer.take(), ["shared state"]);
    assert_eq!(inner.take(), ["apart state"]);
    assert_eq!(all.take(), [""; 0]);
}

#[test]
fn subcomposed_items_are_observed_and_listed() {
    let (rows, log) = (Rc::new(RefCell::new(None)), Log::default());
    let (mut host, inspector) = inspected(clone!(rows, move |cx| {
        rows.replace(Some(cx.subcomposer::<u32>()));
    }));
    inspector.observe_composition(host.composition(), log_to(&log));
    let rows = rows.take().unwrap();
    rows.layout(host.parts().1, |layout| layout.compose(3, |cx| leaf(cx, 3))).unwrap();
    assert_eq!(log.take(), ["content other", "leaf other"]);
    assert_eq!(calls(&inspector), ["content", ".context", "..content", "...leaf(id: 3)"]);
}

#[test]
fn an_observer_reads_untracked_and_is_refused_an_outline() {
    let (state, log) = (State::new(0), Log::default());
    let mut host = Host::unstarted(|cx| leaf(cx, 0));
    let inspector = Rc::new(Inspector::attach(host.recomposer()).unwrap());
    let weak = Rc::downgrade(&inspector);
    inspector.observe(clone!(state, log, move |_| {
        state.get();
        let refusal = weak.upgrade().unwrap().outline().unwrap_err();
        log.borrow_mut().push(refusal.message().to_owned());
    }));
    host.frame();
    assert!(log.take()[0].contains("in the middle of a pass"));
    state.set(1);
    host.frame();
    assert_eq!(inspector.run_count(), 2);
}

#[test]
fn a_panic_in_an_observer_fails_that_scope_only_until_a_retry() {
    let mut host = Host::unstarted(|cx| leaf(cx, 4));
    let inspector = Inspector::attach(host.recomposer()).unwrap();
    inspector.observe(|run| assert_ne!(run.info.name, "leaf"));
    assert_eq!(host.try_frame().unwrap_err().stack()[0].name(), "leaf");
    inspector.observe(|_| {});
    host.recomposer().retry();
    host.frame();
    assert_eq!(host.text(), "4");
}
