use reprise::prelude::*;
use reprise::testing::{Host, text};
use reprise::{NextFrame, Task, Tasks};

use crate::support::{Log, OnDrop, Outlet, hold, ms, with};

pub(crate) fn host_with_scope() -> (Host, Tasks) {
    let scope = Outlet::new();
    let host = Host::new(with!(scope => move |cx| scope.put(cx.tasks())));
    (host, scope.get())
}

#[test]
fn a_scope_is_the_same_for_life_and_then_cancels_its_tasks() {
    let (log, scope, step) = (Log::default(), Outlet::new(), State::new(0));
    let mut host = Host::new(with!(scope, step => move |cx| {
        if step.get() < 2 {
            scope.put(cx.tasks());
        }
    }));
    let tasks = scope.get();
    let first = tasks.spawn(hold(log.on_drop("first")));
    tasks.spawn(hold(log.on_drop("second")));
    step.set(1);
    host.frame();
    assert_eq!(scope.get(), tasks);
    assert!(!first.is_finished());
    step.set(2);
    host.frame();
    log.assert(&["second", "first"]);
    assert!(first.is_finished());
}

#[test]
fn a_scope_first_used_after_leaving_drops_the_future() {
    let ((host, tasks), log) = (host_with_scope(), Log::default());
    drop(host);
    assert!(tasks.spawn(hold(log.on_drop("dropped"))).is_finished());
    log.assert(&["dropped"]);
}

#[test]
fn a_task_spawned_while_composing_waits_for_the_commit() {
    for is_abandoned in [false, true] {
        let log = Log::default();
        let mut host = Host::unstarted(with!(log => move |cx| cx.boundary(
            |cx| {
                let (log, guard) = (log.clone(), log.on_drop("dropped"));
                cx.tasks().spawn(async move {
                    log.push("ran");
                    drop(guard);
                });
                if is_abandoned {
                    cx.fail("refused");
                }
            },
            |_, _| {},
        )));
        host.settle();
        log.assert(if is_abandoned { &["dropped"] } else { &["ran", "dropped"] });
    }
}

#[test]
fn cancelling_drops_one_future_at_once_and_never_its_successor() {
    let ((mut host, tasks), log) = (host_with_scope(), Log::default());
    let first = tasks.spawn(hold(log.on_drop("first")));
    first.cancel();
    log.assert(&["first"]);
    let second = tasks.spawn(hold(log.on_drop("second")));
    first.cancel();
    host.settle();
    log.assert(&[]);
    assert!(!second.is_finished());
    tasks.cancel_all();
    log.assert(&["second"]);
    tasks.spawn(with!(log => async move { log.push("third") }));
    host.settle();
    log.assert(&["third"]);
}

#[test]
fn a_task_that_cancels_itself_runs_to_its_next_await() {
    let ((mut host, tasks), log) = (host_with_scope(), Log::default());
    let (own, clock) = (Outlet::<Task>::new(), host.recomposer().clock());
    own.put(tasks.spawn(with!(log, own => async move {
        let _guard = log.on_drop("dropped");
        own.get().cancel();
        log.push("went on");
        clock.sleep(ms(1)).await;
        log.push("resumed");
    })));
    host.frame();
    log.assert(&["went on", "dropped"]);
    assert_eq!(host.recomposer().next_frame(), NextFrame::Never);
}

#[test]
fn tasks_that_keep_spawning_tasks_let_frames_end() {
    fn spawn_chain(tasks: &Tasks, log: &Log) {
        tasks.spawn(with!(tasks, log => async move {
            log.push("link");
            spawn_chain(&tasks, &log);
        }));
    }
    let ((mut host, tasks), log) = (host_with_scope(), Log::default());
    spawn_chain(&tasks, &log);
    host.frame();
    host.frame();
    log.assert(&["link", "link"]);
}

#[test]
fn a_futures_destructor_may_spawn_and_cancel() {
    let ((mut host, tasks), log) = (host_with_scope(), Log::default());
    let other = tasks.spawn(hold(log.on_drop("other")));
    let task = tasks.spawn(hold(OnDrop(Some(with!(tasks, log => move || {
        other.cancel();
        tasks.spawn(async move { log.push("spawned") });
    })))));
    task.cancel();
    host.settle();
    log.assert(&["other", "spawned"]);
}

#[test]
fn state_used_only_in_a_handler_runs_nothing_again() {
    let (log, clicks, handler) = (Log::default(), State::new(0), Outlet::new());
    let mut host = Host::new(with!(log, clicks, handler => move |cx| {
        log.push("composed");
        text(cx, "button");
        let (tasks, clicks) = (cx.tasks(), clicks.clone());
        handler.put(move || {
            clicks.set(clicks.get() + 1);
            tasks.spawn(with!(clicks => async move { clicks.set(clicks.get() + 1) }));
        });
    }));
    for _ in 0..2 {
        handler.get()();
        host.settle();
    }
    assert_eq!(clicks.get(), 4);
    log.assert(&["composed"]);
}

#[test]
fn finished_and_cancelled_tasks_leave_no_memory_behind() {
    let (mut host, tasks) = host_with_scope();
    let clock = host.recomposer().clock();
    let kept = allocation_counter::measure(|| {
        for delay in 0..20_000 {
            tasks.spawn(clock.sleep(ms(delay)));
        }
        host.advance(ms(100));
        tasks.cancel_all();
    });
    assert_eq!(host.recomposer().next_frame(), NextFrame::Never);
    assert!(kept.bytes_current < 300_000, "{kept:?}");
}
