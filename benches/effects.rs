//! What tasks, locals and `items` add to a frame, on a tree that costs nothing.

#[path = "common/void.rs"]
mod void;

use std::hint::black_box;
use std::task::Waker;
use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion};
use reprise::NextFrame;
use reprise::prelude::*;

use crate::void::Void;

const MANY: u32 = 100_000;
const HOUR: Duration = Duration::from_secs(3600);

type Cx = Composer<Void>;

struct App {
    recomposer: Recomposer<Void>,
    _composition: Composition<Void>,
}

impl App {
    fn new(content: impl FnMut(&mut Cx) + 'static) -> Self {
        let mut recomposer = Recomposer::new();
        let _composition = recomposer.compose((), content);
        while recomposer.next_frame() == NextFrame::Now {
            recomposer.frame(&mut Void, Duration::ZERO).unwrap();
        }
        Self { recomposer, _composition }
    }

    fn frame(&mut self) -> bool {
        self.recomposer.frame(&mut Void, black_box(Duration::ZERO)).unwrap()
    }

    /// A write, and the frame that shows it.
    fn update(&mut self, value: &State<u32>) {
        value.set(value.get().wrapping_add(1));
        assert!(self.frame());
    }
}

#[composable(inline)]
fn number(cx: &mut Cx, value: u32) {
    cx.node(|_| ()).set(value, |_, (), value| _ = black_box(value));
}

#[composable]
fn leaf(cx: &mut Cx, value: State<u32>) {
    number(cx, value.get());
}

#[composable]
fn sleepers(cx: &mut Cx, count: u32) {
    for index in 0..count {
        let sleep = cx.clock().sleep(HOUR + Duration::from_millis(index.into()));
        cx.launch((), |()| sleep);
    }
}

fn app_with_sleepers(count: u32, value: &State<u32>) -> App {
    let value = value.clone();
    App::new(move |cx| {
        sleepers(cx, count);
        leaf(cx, value.clone());
    })
}

fn sleeping_tasks(criterion: &mut Criterion) {
    for count in [0, MANY] {
        let value = State::new(0);
        let mut app = app_with_sleepers(count, &value);
        for waker in ["no_waker", "waker"] {
            let name = |what| format!("{what}/{waker}/sleeping_tasks={count}");
            criterion.bench_function(&name("idle_frame"), |bencher| bencher.iter(|| app.frame()));
            criterion.bench_function(&name("leaf_update"), |bencher| {
                bencher.iter(|| app.update(&value))
            });
            app.recomposer.set_waker(Waker::noop().clone());
        }
    }
}

fn animation(criterion: &mut Criterion) {
    let mut app = App::new(|cx| {
        let clock = cx.clock();
        cx.launch((), async move |()| {
            loop {
                clock.next_frame().await;
            }
        });
    });
    criterion.bench_function("frame_with_one_frame_waiter", |bencher| bencher.iter(|| app.frame()));
}

static SHADE: Local<u32> = Local::new(|| 0);

#[composable]
fn shaded(cx: &mut Cx) {
    let shade = cx.local(&SHADE);
    number(cx, shade);
}

/// `MANY` leaves under five levels of ten. The first reads the local, and the second the state.
#[composable]
fn branch(cx: &mut Cx, first: u32, leaves: u32, value: State<u32>) {
    match (first, leaves) {
        (0, 1) => shaded(cx),
        (1, 1) => leaf(cx, value),
        (_, 1) => number(cx, first),
        _ => cx.node(|_| ()).children(|cx| {
            for part in 0..10 {
                branch(cx, first + part * leaves / 10, leaves / 10, value.clone());
            }
        }),
    }
}

fn locals(criterion: &mut Criterion) {
    let (shade, value) = (State::new(0), State::new(0));
    let read = (shade.clone(), value.clone());
    let mut app = App::new(move |cx| {
        let (shade, value) = &read;
        cx.provide(&SHADE, shade.get(), |cx| branch(cx, 0, MANY, value.clone()));
    });
    for (name, changed) in [("leaf_update", value), ("local_with_one_reader", shade)] {
        criterion.bench_function(&format!("under_100k_nodes/{name}"), |bencher| {
            bencher.iter(|| app.update(&changed));
        });
    }
}

/// Times the edit and its frame. The row is put back outside the timing.
fn items(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("items_remove_one");
    for rows in [1_000, 1_000_000] {
        let mut prepared = None;
        for place in ["middle", "random"] {
            group.bench_function(BenchmarkId::new(place, rows), |bencher| {
                let (list, app, random) = prepared.get_or_insert_with(|| {
                    let list = StateList::from_iter(0..rows);
                    let read = list.clone();
                    let app = App::new(move |cx| {
                        cx.items(&read, |id| *id, |cx, id: &u32| number(cx, *id))
                    });
                    (list, app, fastrand::Rng::with_seed(1))
                });
                let mut remove_one = || {
                    let index =
                        if place == "middle" { rows / 2 } else { random.u32(..rows) } as usize;
                    let start = Instant::now();
                    let id = list.remove(index);
                    assert!(app.frame());
                    let time = start.elapsed();
                    list.insert(index, id);
                    app.frame();
                    time
                };
                bencher.iter_custom(|count| (0..count).map(|_| remove_one()).sum());
            });
        }
    }
    group.finish();
}

/// Criterion measures elapsed time, so this one is printed by hand.
fn idle_cpu() {
    let app = app_with_sleepers(MANY, &State::new(0));
    let start = cpu_time::ProcessTime::now();
    assert!(!app.recomposer.wait_timeout(Duration::from_secs(1)));
    println!("CPU time of one second's wait beside {MANY} sleeping tasks: {:?}\n", start.elapsed());
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(500))
        .sample_size(20)
        .configure_from_args();
    idle_cpu();
    for group in [sleeping_tasks, animation, locals, items] {
        group(&mut criterion);
    }
    criterion.final_summary();
}
