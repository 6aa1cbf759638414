use std::cell::RefCell;
use std::rc::Rc;

use reprise::inspect::{Cause, Inspector, Status};
use reprise::prelude::*;
use reprise::testing::{Host, text};

use crate::support::{Cx, causes, inspected, leaf, node};

#[composable]
fn reader(cx: &mut Cx, state: &State<u32>) {
    text(cx, state.get());
}

#[test]
fn a_run_names_the_parameters_that_changed() {
    #[composable]
    #[expect(clippy::too_many_arguments, reason = "long lists are kept in nested tuples")]
    fn wide(cx: &mut Cx, a: u8, b: &str, c: u8, d: u8, e: u8, f: u8, g: u8, h: u8, i: u8) {
        text(cx, format!("{a}{b}{c}{d}{e}{f}{g}{h}{i}"));
    }
    let pair = State::new(("x", 0));
    let (mut host, inspector) = inspected(clone!(pair, move |cx| {
        wide(cx, 0, pair.get().0, 0, 0, 0, 0, 0, 0, pair.get().1);
    }));
    assert_eq!(causes(&inspector, "wide"), [Cause::First]);
    for (value, changed) in [(("y", 0), &["b"][..]), (("y", 1), &["i"]), (("z", 2), &["b", "i"])] {
        pair.set(value);
        host.frame();
        let expected = Vec::from_iter(changed.iter().map(|name| Cause::Parameter(name)));
        assert_eq!(causes(&inspector, "wide"), expected);
    }
}

#[test]
fn a_state_comes_with_the_places_of_its_making_and_its_write() {
    let (state, made) = (State::new(0_u32), line!());
    let (mut host, inspector) = inspected(clone!(state, move |cx| reader(cx, &state)));
    let ((), written) = (state.set(1), line!());
    host.frame();
    let [Cause::State(write)] = causes(&inspector, "reader")[..] else {
        panic!("{}", inspector.outline().unwrap());
    };
    assert_eq!((write.type_name, write.written_at.file()), ("u32", file!()));
    assert_eq!((write.made_at.line(), write.written_at.line()), (made, written));
}

#[test]
fn a_derived_state_is_a_cause_only_when_its_result_differs() {
    #[composable]
    fn tens(cx: &mut Cx, value: &Derived<u32>) {
        text(cx, value.get());
    }
    let number = State::new(0);
    let derived = Derived::new(clone!(number, move || number.get() / 10));
    let (mut host, inspector) = inspected(clone!(number, move |cx| {
        number.get();
        tens(cx, &derived);
    }));
    number.set(1);
    host.frame();
    let ((), written) = (number.set(10), line!());
    host.frame();
    let tens = node(&inspector, "tens");
    assert_eq!((tens.runs, tens.skips), (2, 1));
    assert!(
        matches!(tens.causes[..], [Cause::Derived(write)] if write.written_at.line() == written)
    );
}

#[test]
fn a_local_names_its_provider_and_a_static_one_runs_all_below() {
    static DYNAMIC: Local<u32> = Local::new(|| 0);
    static STATIC: Local<u32> = Local::new(|| 0).into_static();
    #[composable]
    fn themed(cx: &mut Cx) {
        text(cx, cx.local(&DYNAMIC));
    }
    let values = State::new((0, 0));
    let provider = line!() + 2;
    let (mut host, inspector) = inspected(clone!(values, move |cx| {
        cx.provide(&DYNAMIC, values.get().0, |cx| {
            themed(cx);
            cx.provide(&STATIC, values.get().1, |cx| leaf(cx, 0));
        });
    }));
    values.set((1, 0));
    host.frame();
    let found = causes(&inspector, "themed");
    assert!(
        matches!(found[..], [Cause::Local(at)] if (at.file(), at.line()) == (file!(), provider))
    );
    values.set((1, 1));
    host.frame();
    assert_eq!(causes(&inspector, "leaf"), [Cause::Locals]);
}

#[test]
fn a_new_closure_runs_its_caller_and_not_the_composable_that_took_it() {
    #[composable]
    fn card(cx: &mut Cx, content: impl Fn(&mut Cx) + 'static) {
        content(cx);
    }
    let state = State::new(0);
    let (mut host, inspector) = inspected(clone!(state, move |cx| {
        let value = state.get();
        card(cx, move |cx| text(cx, value));
    }));
    state.set(1);
    host.frame();
    assert_eq!(causes(&inspector, "card::content"), [Cause::Closure]);
    let card = node(&inspector, "card");
    assert_eq!((card.runs, card.skips), (1, 1));
}

#[test]
fn the_runtime_gives_its_own_reasons() {
    #[composable(no_skip)]
    fn eager(cx: &mut Cx) {}
    #[composable]
    fn memoized(cx: &mut Cx, state: &State<u32>) {
        cx.memo(state, |_, state| state.get());
    }
    let (state, list) = (State::new(0), StateList::from(vec![(1, 0)]));
    let handle = Rc::new(RefCell::new(None));
    let (mut host, inspector) = inspected(clone!(state, list, handle, move |cx| {
        handle.replace(Some(cx.invalidator()));
        eager(cx);
        memoized(cx, &state);
        cx.items(&list, |row| row.0, |cx, row| leaf(cx, row.1));
    }));
    let ((), invalidated) = (handle.take().unwrap().invalidate(), line!());
    state.set(1);
    list.set(0, (1, 5));
    host.frame();
    let root = causes(&inspector, "content");
    assert!(matches!(root[..], [Cause::Invalidated(at)] if at.line() == invalidated));
    assert_eq!(causes(&inspector, "eager"), [Cause::NoSkip]);
    assert_eq!(causes(&inspector, "memoized"), [Cause::Memo]);
    assert_eq!(causes(&inspector, "item"), [Cause::Input]);

    host.composition().set_content(|_| {}).unwrap();
    host.frame();
    assert_eq!(causes(&inspector, "content"), [Cause::Content]);
}

#[test]
fn a_failed_scope_shows_as_such_until_a_retry() {
    thread_local!(static IS_BROKEN: RefCell<bool> = const { RefCell::new(true) });
    #[composable]
    fn flaky(cx: &mut Cx) {
        assert!(!IS_BROKEN.take(), "broken");
    }
    #[composable]
    fn parent(cx: &mut Cx) {
        flaky(cx);
    }
    let mut host = Host::unstarted(parent);
    let inspector = Inspector::attach(host.recomposer()).unwrap();
    host.try_frame().unwrap_err();
    assert_eq!(node(&inspector, "flaky").status, Status::Failed);
    host.recomposer().retry();
    host.frame();
    assert_eq!(causes(&inspector, "flaky"), [Cause::Retry]);
    assert_eq!(causes(&inspector, "parent"), [Cause::Interrupted]);
    assert_eq!(node(&inspector, "flaky").status, Status::Active);
}

#[test]
fn a_boundary_runs_its_owner() {
    #[composable]
    fn fragile(cx: &mut Cx, breaks: &State<bool>) {
        if breaks.get() {
            cx.fail("broken");
        }
    }
    let breaks = State::new(false);
    let (mut host, inspector) = inspected(clone!(breaks, move |cx| {
        cx.boundary(|cx| fragile(cx, &breaks), |cx, _| leaf(cx, 0));
    }));
    breaks.set(true);
    host.frame();
    assert_eq!(causes(&inspector, "content"), [Cause::Boundary]);
}

#[test]
fn deactivated_content_is_inactive_and_then_reused() {
    let is_active = State::new(true);
    let (mut host, inspector) = inspected(clone!(is_active, move |cx| {
        cx.active(is_active.get(), |cx| leaf(cx, 0));
    }));
    is_active.set(false);
    host.frame();
    assert_eq!(node(&inspector, "leaf").status, Status::Inactive);
    is_active.set(true);
    host.frame();
    assert_eq!(causes(&inspector, "leaf"), [Cause::Reused]);
}

#[test]
fn moved_content_keeps_its_counts() {
    let (is_left, movable) = (State::new(true), Movable::new(|cx, ()| leaf(cx, 0)));
    let (mut host, inspector) = inspected(clone!(is_left, move |cx| {
        cx.key(is_left.get(), |cx| cx.place(&movable, ()));
    }));
    is_left.set(false);
    host.frame();
    assert_eq!(causes(&inspector, "place"), [Cause::Moved]);
    assert_eq!(node(&inspector, "leaf").runs, 1);
}
