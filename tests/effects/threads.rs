use std::future::poll_fn;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc;
use std::task::{Poll, Waker};
use std::thread;
use std::time::Duration;

use futures_lite::{StreamExt, future::block_on};
use reprise::prelude::*;
use reprise::testing::{Host, RecordingTree};
use reprise::{ThreadPresenter, transact};

use crate::support::{Log, PATIENCE, show, slice, with};
use crate::task_scopes::host_with_scope;

const ACCOUNTS: usize = 6;
const OPENING_BALANCE: u32 = 100;

fn balances(tree: &RecordingTree) -> Vec<u32> {
    let text = tree.text();
    text.split(", ").map(|balance| balance.parse().unwrap()).collect()
}

/// Two threads transfer money until `frame` has shown many different balances.
fn watch_transfers(frame: impl Fn(&mut Host, &[State<u32>])) {
    let accounts = [(); ACCOUNTS].map(|()| State::new(OPENING_BALANCE));
    let mut host = Host::new(with!(accounts => move |cx| {
        accounts.iter().for_each(|account| show(cx, account.clone()));
    }));
    let is_done = AtomicBool::new(false);
    let transfer = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        while !is_done.load(Relaxed) {
            let [from, to] = [(); 2].map(|()| &accounts[random.usize(..ACCOUNTS)]);
            transact(|| {
                let amount = from.get().min(7);
                from.set(from.get() - amount);
                to.set(to.get() + amount);
            });
            thread::yield_now();
        }
    };
    thread::scope(|scope| {
        let _stop = crate::support::OnDrop(Some(|| is_done.store(true, Relaxed)));
        scope.spawn(|| transfer(1));
        scope.spawn(|| transfer(2));
        let (mut last, mut changes) = (Vec::new(), 0);
        while changes < 300 {
            assert!(host.recomposer().is_paused() || host.recomposer().wait_timeout(PATIENCE));
            frame(&mut host, &accounts);
            let shown = balances(host.tree());
            assert_eq!(shown.iter().sum::<u32>(), OPENING_BALANCE * ACCOUNTS as u32);
            changes += u32::from(shown != last);
            last = shown;
        }
    });
    host.settle();
    assert_eq!(balances(host.tree()), accounts.map(|account| account.get()));
}

#[test]
fn frames_never_show_half_a_transfer() {
    watch_transfers(|host, _| _ = host.frame());
}

#[test]
fn budgeted_frames_never_show_half_a_transfer() {
    watch_transfers(|host, _| slice(host, Duration::ZERO));
}

#[test]
fn drawing_sees_the_balances_that_were_composed() {
    watch_transfers(|host, accounts| {
        let (recomposer, tree) = host.parts();
        let draw = |tree: &mut RecordingTree, _| {
            thread::yield_now();
            assert_eq!(balances(tree), Vec::from_iter(accounts.iter().map(State::get)));
        };
        recomposer.frame_and(tree, Duration::ZERO, draw).unwrap();
    });
}

#[test]
fn a_presenter_and_a_ui_both_settle_on_each_burst() {
    let counter = State::new(0);
    let mut presenter = ThreadPresenter::spawn(with!(counter => move |_| counter.get())).unwrap();
    let mut host = Host::new(with!(counter => move |cx| show(cx, counter.clone())));
    for last in (1..=100).map(|burst| burst * 50) {
        thread::scope(|scope| {
            scope.spawn(|| (0..50).for_each(|_| counter.update(|counter| *counter += 1)));
            scope.spawn(|| while block_on(presenter.try_next()).unwrap() != Some(last) {});
            while host.text() != last.to_string() {
                assert!(host.recomposer().wait_timeout(PATIENCE));
                host.frame();
            }
        });
    }
    assert_eq!(counter.get(), 5000);
}

#[test]
fn wakers_on_another_thread_race_with_dropping_the_recomposer() {
    let (sender, wakers) = mpsc::channel::<Waker>();
    let waking = thread::spawn(|| {
        for waker in wakers {
            (0..200).for_each(|_| waker.wake_by_ref());
        }
    });
    let log = Log::default();
    for _ in 0..500 {
        let (mut host, tasks) = host_with_scope();
        let held = (sender.clone(), log.on_drop("dropped"));
        tasks.spawn(poll_fn(move |task| {
            let (sender, _guard) = &held;
            sender.send(task.waker().clone()).unwrap();
            Poll::<()>::Pending
        }));
        host.frame();
        host.frame();
        drop(host);
        log.assert(&["dropped"]);
    }
    drop(sender);
    waking.join().unwrap();
}
