use std::num::ParseIntError;

use reprise::prelude::*;
use reprise::testing::{Host, text};
use reprise::{Error, ErrorKind};

use crate::support::{Cx, Log, OnDrop, hold, with};
use crate::task_scopes::host_with_scope;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    TaskPanics,
    TaskFails,
    SpawnedTaskFails,
    VisitPanics,
    EffectPanics,
}

const FAULTS: [Fault; 5] = [
    Fault::TaskPanics,
    Fault::TaskFails,
    Fault::SpawnedTaskFails,
    Fault::VisitPanics,
    Fault::EffectPanics,
];

#[composable]
fn faulty(cx: &mut Cx, fault: Fault) {
    text(cx, "content");
    let (tasks, tree) = (cx.tasks(), cx.tree_access());
    match fault {
        Fault::TaskPanics => cx.launch((), async |()| panic!("broken")),
        Fault::TaskFails => cx.launch((), async |()| Err::<(), _>("broken")),
        Fault::SpawnedTaskFails => _ = tasks.spawn(async { Err::<(), _>("broken") }),
        Fault::VisitPanics => cx.launch((), async move |()| tree.with(|_| panic!("broken")).await),
        Fault::EffectPanics => cx.effect((), |()| panic!("broken")),
    }
}

#[composable]
fn screen(cx: &mut Cx, fault: Fault) {
    faulty(cx, fault);
}

fn errors_of_next_frames(host: &mut Host) -> Vec<Error> {
    (0..4).filter_map(|_| host.try_frame().err()).collect()
}

#[test]
fn a_fault_leaves_the_frame_once_with_its_stack_and_other_tasks_go_on() {
    for fault in FAULTS {
        let log = Log::default();
        let mut host = Host::unstarted(with!(log => move |cx| {
            screen(cx, fault);
            cx.launch((), with!(log => async move |()| log.push("other")));
        }));
        let [error] = &errors_of_next_frames(&mut host)[..] else {
            panic!("expected one error");
        };
        let stack: Vec<_> = error.stack().iter().map(|frame| frame.name()).collect();
        assert_eq!((error.message(), &stack[..2]), ("broken", &["faulty", "screen"][..]));
        let is_failure = matches!(fault, Fault::TaskFails | Fault::SpawnedTaskFails);
        assert_eq!(error.kind() == ErrorKind::Failed, is_failure);
        log.assert(&["other"]);
    }
}

#[test]
fn a_fault_goes_to_the_boundary_around_it() {
    for fault in FAULTS {
        let mut host = Host::new(move |cx| {
            cx.boundary(|cx| screen(cx, fault), |cx, caught| text(cx, caught.error().message()));
            text(cx, "rest");
        });
        host.settle();
        assert_eq!(host.text(), "broken, rest");
    }
}

#[test]
fn a_tasks_error_keeps_its_type() {
    let (mut host, tasks) = host_with_scope();
    tasks.spawn(async { "x".parse::<u8>().map(drop) });
    assert!(host.try_frame().unwrap_err().downcast_ref::<ParseIntError>().is_some());
}

#[test]
fn a_destructor_that_panics_keeps_no_other_task_alive() {
    let ((mut host, tasks), log) = (host_with_scope(), Log::default());
    tasks.spawn(hold(log.on_drop("older")));
    tasks.spawn(hold(OnDrop(Some(|| panic!("broken")))));
    tasks.spawn(hold(log.on_drop("newer")));
    host.frame();
    host.composition().set_content(|_| {}).unwrap();
    assert_eq!(host.try_frame().unwrap_err().message(), "broken");
    log.assert(&["newer", "older"]);
}

#[test]
fn the_errors_of_tasks_and_callbacks_in_one_frame_are_all_kept() {
    let (mut host, tasks) = host_with_scope();
    tasks.spawn(async { Err::<(), _>("first") });
    tasks.spawn(async { Err::<(), _>("second") });
    host.recomposer().clock().at_frame_end(|| panic!("third"));
    let error = host.try_frame().unwrap_err();
    let others: Vec<_> = error.others().iter().map(Error::message).collect();
    assert_eq!((error.message(), others), ("first", vec!["second", "third"]));
    host.settle();
}
