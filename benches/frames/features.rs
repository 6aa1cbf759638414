//! The costs that offsets, movable content, reuse and budgets are meant to have.

use std::time::{Duration, Instant};

use criterion::Criterion;
use reprise::clone;
use reprise::prelude::*;

use crate::app::{App, Ui, column, number, rich_row};
use crate::shapes::time_steps;
use crate::void::Void;

pub(crate) fn one_node_among_many(criterion: &mut Criterion) {
    #[composable]
    fn blink(cx: &mut Composer<Void>, counter: &State<u64>) {
        if counter.get().is_multiple_of(2) {
            cx.node(|_| ());
        }
    }
    for siblings in [100, 100_000] {
        let (counter, still) = (State::new(0), State::new(0));
        let content = clone!(counter, move |cx: &mut Composer<Void>| {
            (0..siblings).for_each(|index| {
                blink(cx, if index == siblings * 2 / 3 { &counter } else { &still })
            });
        });
        let mut app = App::on((), Void, content);
        let name = format!("frames/toggle a node among {siblings} sibling scopes");
        criterion.bench_function(&name, |bencher| bencher.iter(|| app.step(&counter)));
    }
}

pub(crate) fn moved_subtree(criterion: &mut Criterion) {
    for nodes in [10, 10_000] {
        time_steps(
            criterion,
            (&format!("move a subtree of {nodes} nodes"), 1),
            move |cx, round| {
                let subtree = cx.movable(move |cx, ()| {
                    column(cx, |cx| (1..nodes).for_each(|id| number(cx, id)))
                });
                for side in 0..2 {
                    column(cx, |cx| {
                        if round.get() % 2 == side {
                            cx.place(&subtree, ());
                        }
                    });
                }
            },
        );
    }
}

pub(crate) fn reused_row(criterion: &mut Criterion) {
    const ROWS: u64 = 50;
    time_steps(criterion, ("50 rich rows, new", ROWS), |cx, round| {
        let first = round.get() * ROWS;
        (first..first + ROWS).for_each(|id| cx.key(id, |cx| rich_row(cx, id)));
    });
    time_steps(criterion, ("50 rich rows, reused", ROWS), |cx, round| {
        let first = round.get() * ROWS;
        (first..first + ROWS).for_each(|id| cx.reusable(id, |cx| rich_row(cx, id)));
    });
}

/// Each layout shows the next page of a lazy list, whose rows come from its pool if it has one.
pub(crate) fn reused_item(criterion: &mut Criterion) {
    const PAGE: u64 = 20;
    for (name, pool_size) in [("new", 0), ("reused", 32)] {
        let (sender, receiver) = std::sync::mpsc::channel();
        let mut app = App::new(move |cx| _ = sender.send(cx.subcomposer::<u64>()));
        let (list, mut first) = (receiver.recv().expect("it has been composed"), 0);
        list.set_pool_size(pool_size);
        let mut turn_page = || {
            first += PAGE;
            list.layout(&mut app.tree, |layout| {
                (first..first + PAGE)
                    .try_for_each(|id| layout.compose(id, move |cx| rich_row(cx, id)).map(drop))
            })
            .expect("no row fails");
        };
        let name = format!("frames/a lazy list's page of {PAGE} rich rows, {name}");
        criterion.bench_function(&name, |bencher| bencher.iter(&mut turn_page));
    }
}

/// Prints by how much slices overrun a budget. Criterion's averages would hide the worst ones.
pub(crate) fn budget() {
    const ROWS: u64 = 100_000;
    const PAGE: u64 = 200;
    #[composable]
    fn page(cx: &mut Composer<Ui>, first: u64) {
        (first..first + PAGE).for_each(|id| cx.key(id, |cx| rich_row(cx, id)));
    }
    // It takes many seconds, so it runs only when it is named.
    if !std::env::args().any(|argument| argument == "budget") {
        return;
    }
    let list = StateList::from_iter(0..ROWS);
    report_slices("one loop", |cx| (0..ROWS).for_each(|id| cx.key(id, |cx| rich_row(cx, id))));
    report_slices("items", move |cx| cx.items(&list, |id| *id, |cx, id| rich_row(cx, *id)));
    report_slices("pages of 200", |cx| {
        (0..ROWS).step_by(PAGE as usize).for_each(|first| page(cx, first))
    });
}

fn report_slices(shape: &str, content: impl Fn(&mut Composer<Ui>) + Clone + 'static) {
    const BUDGET: Duration = Duration::from_millis(1);
    const RUNS: usize = 15;
    let (mut slices, mut commits) = (Vec::new(), Vec::new());
    for _ in 0..RUNS {
        let mut app = App::new(|_| ());
        let _rows = app.recomposer.compose(crate::app::new_widget(&mut app.tree), content.clone());
        loop {
            let start = Instant::now();
            let frame = app
                .recomposer
                .frame_within(&mut app.tree, Duration::ZERO, || start.elapsed() >= BUDGET);
            let committed = frame.expect("no frame fails");
            if committed { &mut commits } else { &mut slices }.push(start.elapsed());
            if committed {
                break;
            }
        }
    }
    slices.sort_unstable();
    commits.sort_unstable();
    let overruns = slices.iter().filter(|&&slice| slice > BUDGET * 11 / 10).count();
    println!(
        "budget of {BUDGET:?}, 100,000 rich rows in {shape}: {overruns} of {} slices overrun by 10%, \
         99th percentile {:.2?}, longest {:.2?}; last slice with the commit {:.2?}",
        slices.len(),
        slices[slices.len() * 99 / 100],
        slices[slices.len() - 1],
        commits[RUNS / 2],
    );
}
