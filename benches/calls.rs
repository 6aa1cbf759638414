//! What one call of a composable costs when its caller runs again. Times are for each call.
//!
//! With `--features inspect`, setting `ATTACH` in the environment attaches an inspector.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::Criterion;
use reprise::{Composer, Recomposer, State, Tree, composable};

type Ui = Tree<()>;

/// Enough calls in a frame that the frame's own cost is lost among them.
const CALLS: u32 = 1000;

/// Runs `call` with each index, and with a number that differs from frame to frame.
fn per_call(
    criterion: &mut Criterion,
    name: &str,
    call: impl Fn(&mut Composer<Ui>, u32, u64) + 'static,
) {
    let (mut ui, mut recomposer) = (Ui::default(), Recomposer::new());
    #[cfg(feature = "inspect")]
    let _inspector = std::env::var_os("ATTACH")
        .map(|_| reprise::inspect::Inspector::attach(&recomposer).expect("it is the first"));
    let round = State::new(0);
    let root = reprise::clone!(round, move |cx: &mut Composer<Ui>| {
        let round = round.get();
        (0..CALLS).for_each(|index| call(cx, black_box(index), round));
    });
    let _app = recomposer.compose(ui.root(), root);
    criterion.bench_function(name, |bencher| {
        bencher.iter_custom(|frames| {
            let start = Instant::now();
            for _ in 0..frames {
                round.update(|round| *round += 1);
                recomposer.frame(&mut ui, Duration::ZERO).expect("nothing panics");
            }
            start.elapsed() / CALLS
        });
    });
}

#[composable]
fn row(cx: &mut Composer<Ui>, id: u32, label: &State<String>, selected: bool) {
    black_box((id, label, selected));
}

#[composable]
fn caption(cx: &mut Composer<Ui>, text: &str) {
    black_box(text);
}

#[composable]
fn button(cx: &mut Composer<Ui>, on_click: impl Fn() -> u64 + 'static) {
    black_box(&on_click);
}

#[composable]
fn styled(cx: &mut Composer<Ui>, #[default(1)] width: u32, #[default] bold: bool) {
    black_box((width, bold));
}

#[composable]
fn table(cx: &mut Composer<Ui>, rows: &[u64]) {
    black_box(rows);
}

/// Ten levels that all run, and hand `rows` down.
#[composable]
fn chain(cx: &mut Composer<Ui>, rows: &[u64], depth: u8, round: u64) {
    match depth {
        1 => table(cx, rows),
        _ => chain(cx, rows, depth - 1, round),
    }
}

#[composable(inline)]
fn inline(cx: &mut Composer<Ui>, id: u32) {
    black_box(id);
}

fn calls(criterion: &mut Criterion) {
    let label = State::new("label".to_owned());
    per_call(
        criterion,
        "skip/row",
        reprise::clone!(label, move |cx, id, _| row(cx, id, &label, false)),
    );
    per_call(criterion, "skip/text", |cx, _, _| caption(cx, black_box("a short caption")));
    per_call(criterion, "skip/named", |cx, id, _| reprise::named!(styled(cx, width = id)));
    per_call(criterion, "skip/same_closure", |cx, _, _| button(cx, || 0));
    per_call(criterion, "skip/new_closure", |cx, _, round| button(cx, move || round));
    per_call(criterion, "run/row", move |cx, id, round| row(cx, id, &label, round % 2 == 0));
    per_call(criterion, "run/inline", |cx, id, _| inline(cx, id));
    let rows = vec![0; 1000];
    per_call(criterion, "run/8kB_through_10", move |cx, _, round| chain(cx, &rows, 10, round));
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    calls(&mut criterion);
    criterion.final_summary();
}
