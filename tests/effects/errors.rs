use std::mem;
use std::num::ParseIntError;
use std::panic::{AssertUnwindSafe, catch_unwind, panic_any};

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

/// A panic's payload whose destructor panics with another such.
struct Restless;

impl Drop for Restless {
    fn drop(&mut self) {
        panic_any(Self);
    }
}

#[test]
fn a_payload_that_panics_when_dropped_stops_nothing_else() {
    let faults: [fn(&mut Cx); 5] = [
        |cx| cx.boundary(|_| panic_any(Restless), |cx, caught| cx.fail(caught.error().clone())),
        |cx| cx.effect((), |()| panic_any(Restless)),
        |cx| cx.launch((), async |()| panic_any(Restless)),
        |cx| _ = cx.clock().at_frame_end(|| panic_any(Restless)),
        |cx| _ = cx.node(|_| panic_any(Restless)),
    ];
    for (index, fault) in faults.into_iter().enumerate() {
        let mut host = Host::unstarted(fault);
        let errors = catch_unwind(AssertUnwindSafe(|| errors_of_next_frames(&mut host)));
        let errors =
            errors.map_err(mem::forget).unwrap_or_else(|()| panic!("fault {index} escaped"));
        assert!(errors[0].message().contains("a panic without a message"));
    }
}

#[test]
fn payloads_that_panic_when_dropped_keep_no_other_task_alive() {
    let ((mut host, tasks), log) = (host_with_scope(), Log::default());
    tasks.spawn(hold(log.on_drop("oldest")));
    (0..2).for_each(|_| _ = tasks.spawn(hold(OnDrop(Some(|| panic_any(Restless))))));
    host.frame();
    host.composition().set_content(|_| {}).unwrap();
    let failed = catch_unwind(AssertUnwindSafe(|| host.try_frame().is_err()));
    assert_eq!(failed.map_err(mem::forget), Ok(true));
    log.assert(&["oldest"]);
}
