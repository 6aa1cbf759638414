//! Checks that a steady frame allocates nothing, and that memory falls back after a list is cleared.
//! It is a program of its own because counting allocations slows them.

use std::time::Duration;

use allocation_counter::measure;
use reprise::prelude::*;

type Ui = Tree<u64>;

const ROWS: u64 = 200_000;

#[composable]
fn row(cx: &mut Composer<Ui>, id: u64, counter: &State<u64>) {
    let own = cx.state(|| id);
    let shown = own.get() + if id < 1000 { counter.get() } else { 0 };
    cx.node(|ui| ui.add(0)).set(shown, |ui, &node, shown| ui[node] = shown);
}

fn check(form: &str, content: fn(&mut Composer<Ui>, &StateList<u64>, &State<u64>)) {
    let (mut ui, mut recomposer) = (Ui::default(), Recomposer::new());
    let (ids, counter) = (StateList::new(), State::new(0));
    let _app =
        recomposer.compose(ui.root(), clone!(ids, counter, move |cx| content(cx, &ids, &counter)));
    let mut frame = |write: &dyn Fn()| {
        measure(|| {
            write();
            recomposer.frame(&mut ui, Duration::ZERO).expect("no frame fails");
        })
    };
    frame(&|| ());
    let mut held = frame(&|| ids.extend(0..ROWS)).bytes_current;
    let full = held;
    let [warming @ .., steady] = [(); 4].map(|()| frame(&|| counter.update(|count| *count += 1)));
    held += warming.iter().map(|heap| heap.bytes_current).sum::<i64>();
    held += frame(&|| ids.clear()).bytes_current;
    println!(
        "{form}: {ROWS} rows hold {full} bytes, and {held} once cleared; updating 1,000 of them allocates {} times",
        steady.count_total,
    );
    assert_eq!(steady.count_total, 0);
    assert!(held < full / 50);
}

fn main() {
    check("a keyed loop", |cx, ids, counter| {
        ids.read().iter().for_each(|&id| cx.key(id, |cx| row(cx, id, counter)));
    });
    check("items", |cx, ids, counter| {
        cx.items(ids, |id| *id, clone!(counter, move |cx, id| row(cx, *id, &counter)));
    });
    check("a loop, and a footer that is made after it", |cx, ids, counter| {
        ids.read().iter().for_each(|&id| cx.key(id, |cx| row(cx, id, counter)));
        if counter.get() > 0 {
            (0..10).for_each(|id| cx.key(id, |cx| row(cx, id, counter)));
        }
    });
}
