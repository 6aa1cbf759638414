//! What compositions do to a world.

use std::time::Duration;

use hecs::{Component, Entity, World};
use reprise::prelude::*;
use reprise::testing::Conformance;
use reprise_ecs::{Children, Parent, Scene, entity};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Id(u32);

#[derive(Clone, Copy, Debug, PartialEq)]
struct Health(u32);

/// A world whose content is a function of one state.
struct Game<T> {
    world: World,
    root: Entity,
    input: State<T>,
    recomposer: Recomposer<Scene>,
    level: Composition<Scene>,
}

impl<T: PartialEq + Send + Sync + 'static> Game<T> {
    fn start(first: T, content: impl Fn(&mut Composer<Scene>, &State<T>) + 'static) -> Self {
        let (mut world, mut recomposer) = (World::new(), Recomposer::new());
        let (root, input) = (world.spawn(()), State::new(first));
        let level = recomposer.compose(root, clone!(input, move |cx| content(cx, &input)));
        let scene = Scene::lend(&mut world);
        recomposer.frame(scene, Duration::ZERO).unwrap();
        Self { world, root, input, recomposer, level }
    }

    fn tick(&mut self, input: T) {
        self.input.set(input);
        let scene = Scene::lend(&mut self.world);
        self.recomposer.frame(scene, Duration::ZERO).unwrap();
    }

    fn children(&self, parent: Entity) -> Vec<Entity> {
        children(&self.world, parent)
    }

    fn get<C: Component + Copy>(&self, entity: Entity) -> Option<C> {
        self.world.get::<&C>(entity).ok().map(|found| *found)
    }
}

fn children(world: &World, parent: Entity) -> Vec<Entity> {
    let children = world.get::<&Children>(parent);
    children.map_or(Vec::new(), |children| children.to_vec())
}

/// Each unit has one child.
fn units(cx: &mut Composer<Scene>, units: &State<Vec<(u32, u32)>>) {
    for (id, health) in units.get() {
        cx.key(id, |cx| {
            let unit = entity(cx).with(Id(id)).with(Health(health));
            unit.children(|cx| _ = entity(cx));
        });
    }
}

#[test]
fn the_applier_conforms_and_every_child_knows_its_parent() {
    let mut world = World::new();
    let root = world.spawn(());
    let checked_children = |scene: &Scene, &parent: &Entity| {
        let mut parents = scene.0.query::<&Parent>();
        let children = children(&scene.0, parent);
        let claimed = parents.iter().filter(|it| it.0 == parent).count();
        assert_eq!(claimed, children.len());
        for &child in &children {
            assert_eq!(*scene.0.get::<&Parent>(child).unwrap(), Parent(parent));
        }
        children
    };
    Conformance::<Scene>::new(|scene| scene.0.spawn(()), checked_children)
        .node_count(|scene| scene.0.len() as usize)
        .check(Scene::lend(&mut world), &root)
        .unwrap();
}

#[test]
fn keyed_entities_are_spawned_reordered_and_despawned_with_their_children() {
    let mut game = Game::start(vec![(1, 9), (2, 9), (3, 9)], units);
    let before = game.children(game.root);
    assert_eq!(game.world.len(), 7);

    game.tick(vec![(3, 9), (1, 9)]);
    assert_eq!(game.children(game.root), [before[2], before[0]]);
    assert_eq!(game.get(before[2]), Some(Id(3)));
    assert_eq!(game.world.len(), 5);

    game.level.dispose(Scene::lend(&mut game.world)).unwrap();
    assert_eq!(game.world.len(), 1);
}

#[test]
fn a_component_is_set_changed_and_removed_on_the_same_entity() {
    let mut game = Game::start(None, |cx, health| {
        entity(cx).with_optional(health.get()).with(Id(7));
    });
    let unit = game.children(game.root)[0];
    for health in [Some(Health(3)), Some(Health(2)), None, Some(Health(2))] {
        game.tick(health);
        assert_eq!((game.get(unit), game.get(unit)), (health, Some(Id(7))));
    }
}

#[test]
fn a_bound_component_follows_its_state_without_a_composable_and_leaves_with_the_binding() {
    let (health, runs) = (State::new(5), State::new(0));
    let content = clone!(health, runs, move |cx: &mut Composer<Scene>, is_bound: &State<bool>| {
        runs.set(*runs.peek() + 1);
        let unit = entity(cx);
        if is_bound.get() {
            unit.bind(clone!(health, move || Health(health.get())));
        }
    });
    let mut game = Game::start(true, content);
    let unit = game.children(game.root)[0];

    health.set(4);
    game.tick(true);
    assert_eq!((game.get(unit), runs.get()), (Some(Health(4)), 1));

    game.tick(false);
    assert_eq!(game.get::<Health>(unit), None);
}

#[test]
fn a_reparented_entity_keeps_its_id_its_children_and_what_other_systems_gave_it() {
    let mut game = Game::start(0, |cx, holder| {
        let item = cx.movable(|cx, ()| entity(cx).children(|cx| _ = entity(cx)));
        for hand in 0..2 {
            entity(cx).children(|cx| {
                if hand == holder.get() {
                    cx.place(&item, ());
                }
            });
        }
    });
    let hands = game.children(game.root);
    let item = game.children(hands[0])[0];
    let parts = game.children(item);
    game.world.insert_one(item, Health(1)).unwrap();

    game.tick(1);
    assert_eq!(game.children(hands[0]), []);
    assert_eq!(game.children(hands[1]), [item]);
    assert_eq!(game.get(item), Some(Parent(hands[1])));
    assert_eq!(game.get(item), Some(Health(1)));
    assert_eq!(game.children(item), parts);

    game.tick(2);
    assert_eq!(game.world.len(), 3);
}

#[test]
fn an_entity_that_another_system_despawned_stays_gone_and_harms_nothing() {
    let mut game = Game::start(vec![(1, 9), (2, 9)], units);
    let before = game.children(game.root);
    game.world.despawn(before[0]).unwrap();
    let stranger = game.world.spawn((Health(100),));

    game.tick(vec![(2, 8), (1, 8)]);
    assert_eq!(game.get(before[1]), Some(Health(8)));

    game.tick(vec![(2, 8)]);
    assert_eq!(game.children(game.root), [before[1]]);
    assert_eq!(game.get(stranger), Some(Health(100)));
    assert_eq!(game.world.len(), 4);
}
