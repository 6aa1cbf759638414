//! One tick that moves 1,000 of 100,000 entities.

use std::time::Duration;

use criterion::Criterion;
use hecs::World;
use reprise::prelude::*;
use reprise_ecs::{Scene, entity};

const SQUADS: u32 = 1000;
/// A leader, which moves, and its children, which do not.
const SQUAD_SIZE: u32 = 100;

#[derive(Clone, Copy, PartialEq)]
struct Position(u32, u32);

#[composable]
fn followers(cx: &mut Composer<Scene>) {
    for rank in 1..SQUAD_SIZE {
        entity(cx).with(Position(rank, 0));
    }
}

#[composable]
fn recomposed_squad(cx: &mut Composer<Scene>, lane: u32, tick: &State<u32>) {
    entity(cx).with(Position(lane, tick.get())).children(followers);
}

#[composable]
fn bound_squad(cx: &mut Composer<Scene>, lane: u32, tick: &State<u32>) {
    entity(cx).bind(move || Position(lane, tick.get())).children(followers);
}

fn composed(criterion: &mut Criterion) {
    type Squad = fn(&mut Composer<Scene>, u32, &State<u32>);
    for (name, squad) in [("recomposed", recomposed_squad as Squad), ("bound", bound_squad)] {
        let (mut world, mut recomposer, tick) = (World::new(), Recomposer::new(), State::new(0));
        let army = clone!(tick, move |cx: &mut Composer<Scene>| {
            (0..SQUADS).for_each(|lane| squad(cx, lane, &tick));
        });
        let _army = recomposer.compose(world.spawn(()), army);
        let mut step = || {
            tick.update(|tick| *tick += 1);
            let frame = recomposer.frame(Scene::lend(&mut world), Duration::ZERO);
            frame.expect("nothing fails");
        };
        step();
        criterion.bench_function(name, |bencher| bencher.iter(&mut step));
        assert_leaders_are_at(tick.get(), &mut world);
    }
}

/// The floor: a system that knows which entities move, and writes them by id.
fn by_hand(criterion: &mut Criterion) {
    let mut world = World::new();
    let all = (0..SQUADS * SQUAD_SIZE).map(|index| world.spawn((Position(index, 0),)));
    let all = Vec::from_iter(all);
    let leaders = Vec::from_iter(all.into_iter().step_by(SQUAD_SIZE as usize));
    let mut tick = 0;
    let mut step = || {
        tick += 1;
        for &leader in &leaders {
            let position = world.query_one_mut::<&mut Position>(leader);
            position.expect("it has one").1 = tick;
        }
    };
    step();
    criterion.bench_function("by hand", |bencher| bencher.iter(&mut step));
    assert_leaders_are_at(tick, &mut world);
}

fn assert_leaders_are_at(tick: u32, world: &mut World) {
    let positions = Vec::from_iter(world.query_mut::<&Position>());
    assert_eq!(positions.len() as u32, SQUADS * SQUAD_SIZE);
    let moved = positions.iter().filter(|position| position.1 == tick);
    assert_eq!(moved.count() as u32, SQUADS);
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    composed(&mut criterion);
    by_hand(&mut criterion);
    criterion.final_summary();
}
