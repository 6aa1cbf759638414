//! Mounting and unmounting for ever takes no more memory than doing it a few times.
//!
//! It is a program of its own: memory is counted by thread, and another test's open snapshot would
//! free old values on that test's thread. `REPRISE_SCALE` multiplies the number of cycles.

use std::time::Duration;

use reprise::prelude::*;

type Ui = Tree<u64>;

static CYCLE: Local<u64> = Local::new(|| 0);

#[composable(inline)]
fn number(cx: &mut Composer<Ui>, value: u64) {
    cx.node(|ui| ui.add(0)).set(value, |ui, node, value| ui[*node] = value);
}

/// Uses most features once, and reads state that outlives it.
#[composable]
fn screen(
    cx: &mut Composer<Ui>,
    cycle: u64,
    clock: &State<u64>,
    rows: &StateList<u64>,
    banner: &Movable<Ui>,
) {
    let own = cx.state(|| cycle);
    let (ticks, shown) = (clock.clone(), own.clone());
    let sum = cx.derived((), move |()| ticks.get() + shown.get());
    cx.effect(cycle, |_| || {});
    cx.launch(cycle, async |_| std::future::pending::<()>().await);
    cx.provide(&CYCLE, sum.get(), |cx| {
        cx.items(
            rows,
            |&row| row,
            |cx, _| {
                let cycle = cx.local(&CYCLE);
                number(cx, cycle);
            },
        );
        cx.portal(|ui| ui.add(0), move |cx| number(cx, own.get()));
    });
    cx.boundary(|cx| cx.fail("always"), |cx, _| number(cx, 0));
    cx.reusable(clock.get(), |cx| number(cx, cycle));
    cx.place(banner, ());
}

#[test]
fn mount_and_unmount_cycles_keep_memory_flat() {
    const WARM_UP: u64 = 200;
    /// Room for buffers that grow late. A leak of a byte a cycle is over it.
    const SLACK_BYTES: i64 = 512;

    let (mut ui, mut recomposer) = (Ui::new(0), Recomposer::new());
    let (clock, rows) = (State::new(0), StateList::from_iter(0..3));
    let banner = Movable::new(|cx, ()| number(cx, 7));
    let content = || {
        let (clock, rows, banner) = (clock.clone(), rows.clone(), banner.clone());
        move |cx: &mut Composer<Ui>| match clock.get() {
            time if time % 2 == 1 => screen(cx, time, &clock, &rows, &banner),
            _ => cx.place(&banner, ()),
        }
    };
    // One composition lasts and toggles the screen, and another comes and goes with it.
    let _lasting = recomposer.compose(ui.root(), content());
    let side = ui.add(0);
    let mut cycles = |count| {
        for _ in 0..count {
            let passing = recomposer.compose(side, content());
            clock.update(|time| *time += 1);
            recomposer.frame(&mut ui, Duration::ZERO).unwrap();
            assert_eq!(ui.children(side).len(), 6);
            drop(passing);
            clock.update(|time| *time += 1);
            recomposer.frame(&mut ui, Duration::ZERO).unwrap();
            assert_eq!(ui.len(), 3);
        }
    };
    cycles(WARM_UP);
    let count =
        1000 * std::env::var("REPRISE_SCALE").map_or(1, |scale| scale.parse::<u64>().unwrap());
    let growth = allocation_counter::measure(|| cycles(count)).bytes_current;
    assert!(growth <= SLACK_BYTES, "{count} cycles have kept {growth} bytes");
}
