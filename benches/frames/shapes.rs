//! Trees and changes of many shapes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use criterion::{Criterion, Throughput};
use reprise::prelude::*;
use reprise::{Move, clone};

use crate::app::{App, Ui, column, leaf, number, rich_row, text};

const ROWS: u64 = 1000;

/// Times `step` on an app whose content is given the counter that it steps.
pub(crate) fn time_steps(
    criterion: &mut Criterion,
    (name, rows): (&str, u64),
    content: impl Fn(&mut Composer<Ui>, &State<u64>) + 'static,
) {
    let counter = State::new(0);
    let mut app = App::new(clone!(counter, move |cx| content(cx, &counter)));
    let mut group = criterion.benchmark_group("frames");
    group.throughput(Throughput::Elements(rows));
    group.bench_function(name, |bencher| bencher.iter(|| app.step(&counter)));
}

pub(crate) fn tiny_tree(criterion: &mut Criterion) {
    fn ten_nodes(cx: &mut Composer<Ui>, counter: &State<u64>) {
        column(cx, |cx| {
            (0..8).for_each(|_| text(cx, "fixed"));
            leaf(cx, counter);
        });
    }
    time_steps(criterion, ("ten nodes, update one", 1), ten_nodes);
    let counter = State::new(0);
    let new_app = || App::new(clone!(counter, move |cx| ten_nodes(cx, &counter)));
    criterion.bench_function("frames/ten nodes, from new recomposer to drop", |bencher| {
        bencher.iter(new_app)
    });
    let mut app = new_app();
    criterion.bench_function("frames/idle", |bencher| bencher.iter(|| app.frame()));
}

pub(crate) fn rich_rows(criterion: &mut Criterion) {
    time_steps(criterion, ("1k rich rows, replace", ROWS), |cx, round| {
        let first = round.get() * ROWS;
        (first..first + ROWS).for_each(|id| cx.key(id, |cx| rich_row(cx, id)));
    });
    time_steps(criterion, ("1k rich rows, update", ROWS), |cx, round| {
        let first = round.get() * ROWS;
        (first..first + ROWS).for_each(|id| rich_row(cx, id));
    });
}

pub(crate) fn long_strings(criterion: &mut Criterion) {
    #[composable]
    fn paragraph(cx: &mut Composer<Ui>, words: &str) {
        text(cx, words);
    }
    let mut orders = [(); 2].map(|()| Vec::from_iter((0..ROWS).map(|id| format!("{id:>200}"))));
    fastrand::Rng::with_seed(1).shuffle(&mut orders[1]);
    time_steps(
        criterion,
        ("1k rows keyed by 200-byte strings, shuffle", ROWS),
        move |cx, round| {
            for words in &orders[round.get() as usize % 2] {
                cx.key_ref(words.as_str(), |cx| paragraph(cx, words));
            }
        },
    );
}

pub(crate) fn deep_and_narrow(criterion: &mut Criterion) {
    #[composable]
    fn nest(cx: &mut Composer<Ui>, depth: u64, counter: &State<u64>) {
        match depth {
            0 => leaf(cx, counter),
            _ => column(cx, |cx| nest(cx, depth - 1, counter)),
        }
    }
    time_steps(criterion, ("10k deep, update the leaf", 10_000), |cx, counter| {
        nest(cx, 10_000, counter)
    });
    time_steps(criterion, ("10k deep, replace", 10_000), |cx, counter| {
        cx.key(counter.get(), |cx| nest(cx, 10_000, counter));
    });
}

pub(crate) fn many_compositions(criterion: &mut Criterion) {
    let (mut ui, mut recomposer) = (Ui::default(), Recomposer::new());
    let counters = Vec::from_iter((0..ROWS).map(State::new));
    let _compositions = Vec::from_iter(counters.iter().map(|counter| {
        recomposer
            .compose(crate::app::new_widget(&mut ui), clone!(counter, move |cx| leaf(cx, &counter)))
    }));
    for (name, count) in [("one", 1), ("all", counters.len())] {
        criterion.bench_function(&format!("frames/1k compositions, update {name}"), |bencher| {
            bencher.iter(|| {
                counters[..count].iter().for_each(|counter| counter.update(|count| *count += 1));
                recomposer.frame(&mut ui, Duration::ZERO).expect("no frame fails")
            });
        });
    }
}

pub(crate) fn derived_diamonds(criterion: &mut Criterion) {
    const DIAMONDS: u64 = 30;
    time_steps(criterion, ("30 derived diamonds in a row", 3 * DIAMONDS), |cx, counter| {
        let end = cx.remember(|| {
            (0..DIAMONDS).fold(Derived::new(clone!(counter, move || counter.get())), |top, _| {
                let [left, right] =
                    [1, 2].map(|offset| Derived::new(clone!(top, move || top.get() + offset)));
                Derived::new(move || left.get().midpoint(right.get()))
            })
        });
        number(cx, end.get());
    });
}

pub(crate) fn racing_writer(criterion: &mut Criterion) {
    let (busy, done) = (State::new(0), AtomicBool::new(false));
    thread::scope(|threads| {
        threads.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                busy.update(|count| *count += 1);
            }
        });
        let content = clone!(busy, move |cx: &mut Composer<Ui>, counter: &State<u64>| {
            leaf(cx, counter);
            leaf(cx, &busy);
        });
        time_steps(
            criterion,
            ("two leaves, one written by another thread without pause", 1),
            content,
        );
        done.store(true, Ordering::Relaxed);
    });
}

/// Has only the three required methods. Every node is a child of the root.
#[derive(Default)]
struct Minimal(Vec<u64>);

impl Applier for Minimal {
    type Node = u64;

    fn insert(&mut self, _: &u64, index: usize, child: &u64) {
        self.0.insert(index, *child);
    }

    fn remove(&mut self, _: &u64, index: usize, count: usize) {
        self.0.drain(index..index + count);
    }

    fn move_range(&mut self, _: &u64, from: usize, to: usize, count: usize) {
        Move { from, to, count }.apply(&mut self.0);
    }
}

pub(crate) fn appliers(criterion: &mut Criterion) {
    let mut orders = [(); 2].map(|()| Vec::from_iter(0..10 * ROWS));
    fastrand::Rng::with_seed(1).shuffle(&mut orders[1]);
    let content = clone!(orders, move |cx: &mut Composer<Ui>, round: &State<u64>| {
        orders[round.get() as usize % 2].iter().for_each(|&id| cx.key(id, |cx| number(cx, id)));
    });
    time_steps(criterion, ("10k rows, shuffle, ready tree", 10 * ROWS), content);

    let round = State::new(0);
    let content = clone!(round, move |cx: &mut Composer<Minimal>| {
        orders[round.get() as usize % 2]
            .iter()
            .for_each(|&id| cx.key(id, |cx| _ = cx.node(move |_| id)));
    });
    let mut app = App::on(u64::MAX, Minimal::default(), content);
    criterion.bench_function("frames/10k rows, shuffle, three-method applier", |bencher| {
        bencher.iter(|| app.step(&round))
    });
}
