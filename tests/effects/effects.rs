use std::rc::Rc;

use reprise::prelude::*;
use reprise::testing::{Host, text};

use crate::support::{Cx, Log, with};

#[track_caller]
fn logged(cx: &mut Cx, log: &Log, name: &'static str, key: u32) {
    let log = log.clone();
    cx.effect(key, move |key| {
        log.push(format!("set up {name}{key}"));
        move || log.push(format!("clean {name}{key}"))
    });
}

#[test]
fn cleanups_run_in_reverse_before_the_new_setups() {
    let (log, key) = (Log::default(), State::new(0));
    let mut host = Host::new(with!(log, key => move |cx| {
        logged(cx, &log, "a", key.get());
        logged(cx, &log, "fixed", 0);
        logged(cx, &log, "b", key.get());
    }));
    log.assert(&["set up a0", "set up fixed0", "set up b0"]);
    key.set(1);
    host.frame();
    log.assert(&["clean b0", "clean a0", "set up a1", "set up b1"]);
    drop(host);
    log.assert(&["clean b1", "clean fixed0", "clean a1"]);
}

#[test]
fn an_effect_without_cleanup_runs_when_a_key_or_their_number_changes() {
    let (log, keys, other) = (Log::default(), State::new(vec![1]), State::new(0));
    let mut host = Host::new(with!(log, keys, other => move |cx| {
        text(cx, other.get());
        cx.effect(&keys.read()[..], with!(log => move |keys: Vec<i32>| log.push(format!("{keys:?}"))));
    }));
    log.assert(&["[1]"]);
    other.set(1);
    host.frame();
    log.assert(&[]);
    keys.set(vec![1, 1]);
    host.frame();
    log.assert(&["[1, 1]"]);
}

#[test]
fn a_cleanup_may_be_optional() {
    let (log, key) = (Log::default(), State::new(0));
    let mut host = Host::new(with!(log, key => move |cx| {
        cx.effect(key.get(), with!(log => move |key| (key == 1).then_some(move || log.push("clean"))));
    }));
    key.set(1);
    host.frame();
    log.assert(&[]);
    host.dispose();
    log.assert(&["clean"]);
}

#[test]
fn side_effects_follow_all_setups_and_not_a_skipped_scope() {
    #[composable]
    fn child(cx: &mut Cx, #[stable] log: Rc<Log>) {
        let log = log.clone();
        cx.side_effect(move || log.push("child"));
    }
    let (log, tick) = (Log::default(), State::new(0));
    let mut host = Host::new(with!(log, tick => move |cx| {
        text(cx, tick.get());
        cx.side_effect(with!(log => move || log.push("first")));
        let shared = cx.remember(|| Rc::new(log.clone()));
        child(cx, shared);
        cx.side_effect(with!(log => move || log.push("last")));
        logged(cx, &log, "a", 0);
    }));
    log.assert(&["set up a0", "first", "child", "last"]);
    tick.set(1);
    host.frame();
    log.assert(&["first", "last"]);
}

#[test]
fn an_effect_that_removes_its_own_branch_is_cleaned_up_once() {
    let (log, shown) = (Log::default(), State::new(true));
    let mut host = Host::new(with!(log, shown => move |cx| {
        if shown.get() {
            text(cx, "branch");
            cx.effect((), with!(log, shown => move |()| {
                shown.set(false);
                move || log.push("clean")
            }));
        }
    }));
    assert_eq!(host.text(), "branch");
    log.assert(&[]);
    host.settle();
    assert_eq!(host.text(), "");
    drop(host);
    log.assert(&["clean"]);
}

#[test]
fn an_effect_holds_two_reads_of_one_derived_value() {
    let (log, source) = (Log::default(), State::new(2));
    let _host = Host::new(with!(log => move |cx| {
        let doubled = cx.derived(source.clone(), |source| source.get() * 2);
        cx.effect((), with!(log, source => move |()| {
            let (first, second) = (doubled.read(), doubled.read());
            source.set(3);
            log.push(format!("{} {} {}", *first, *second, doubled.get()));
        }));
    }));
    log.assert(&["4 4 6"]);
}

#[test]
fn an_effect_of_a_failed_pass_never_starts() {
    let log = Log::default();
    let mut host = Host::unstarted(with!(log => move |cx| {
        logged(cx, &log, "a", 0);
        cx.launch((), with!(log => async move |()| log.push("task")));
        cx.fail("refused");
    }));
    assert_eq!(host.try_frame().unwrap_err().message(), "refused");
    host.settle();
    drop(host);
    log.assert(&[]);
}
