//! The applier: a world whose hierarchy is kept in components.
//!
//! Other systems may despawn any entity between ticks. An edit of a missing entity does nothing, and
//! its id keeps its place among its siblings, so the runtime's indices stay right.

use std::ops::Deref;

use hecs::{Entity, World};
use ref_cast::RefCast;
use reprise::{Applier, Insertions, Move, Permutation, Removals};

/// The entity that this one is attached to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parent(pub Entity);

/// The entities attached to this one, in order. An entity gets it with its first child.
///
/// A child that another system has despawned is listed until its composable leaves.
#[derive(Debug, PartialEq, Eq)]
pub struct Children(Vec<Entity>);

impl Deref for Children {
    type Target = [Entity];

    fn deref(&self) -> &[Entity] {
        &self.0
    }
}

/// A [`World`] as a tree that compositions can edit.
#[derive(RefCast)]
#[repr(transparent)]
#[expect(missing_debug_implementations, reason = "a world has none")]
pub struct Scene(pub World);

impl Scene {
    /// Lends the game's world for one frame. Nothing is moved or copied.
    pub fn lend(world: &mut World) -> &mut Self {
        Self::ref_cast_mut(world)
    }

    fn children_mut(&mut self, parent: Entity) -> Option<&mut Vec<Entity>> {
        let children = self.0.query_one_mut::<&mut Children>(parent);
        children.ok().map(|children| &mut children.0)
    }

    /// `list` puts the `new` children into the parent's list.
    fn attach(
        &mut self,
        parent: Entity,
        new: impl IntoIterator<Item = Entity>,
        list: impl FnOnce(&mut Vec<Entity>),
    ) {
        if self.children_mut(parent).is_none() {
            _ = self.0.insert_one(parent, Children(Vec::new()));
        }
        self.children_mut(parent).map(list);
        new.into_iter().for_each(|child| _ = self.0.insert_one(child, Parent(parent)));
    }

    /// `unlist` takes children out of the parent's list, and returns them.
    fn detach(&mut self, parent: Entity, unlist: impl FnOnce(&mut Vec<Entity>) -> Vec<Entity>) {
        for child in self.children_mut(parent).map(unlist).unwrap_or_default() {
            _ = self.0.remove_one::<Parent>(child);
        }
    }
}

impl Applier for Scene {
    type Node = Entity;

    fn insert(&mut self, &parent: &Entity, index: usize, &child: &Entity) {
        self.attach(parent, [child], |children| children.insert(index, child));
    }

    fn insert_many(&mut self, &parent: &Entity, batch: &Insertions<Entity>) {
        self.attach(parent, batch.iter().map(|(_, &child)| child), |children| {
            batch.apply(children)
        });
    }

    fn remove(&mut self, &parent: &Entity, index: usize, count: usize) {
        self.detach(parent, |children| children.drain(index..index + count).collect());
    }

    fn remove_many(&mut self, &parent: &Entity, batch: &Removals) {
        self.detach(parent, |children| batch.apply(children));
    }

    fn move_range(&mut self, &parent: &Entity, from: usize, to: usize, count: usize) {
        if let Some(children) = self.children_mut(parent) {
            Move { from, to, count }.apply(children);
        }
    }

    fn reorder(&mut self, &parent: &Entity, order: &Permutation) {
        if let Some(children) = self.children_mut(parent) {
            order.apply(children);
        }
    }

    fn release(&mut self, &entity: &Entity) {
        _ = self.0.despawn(entity);
    }
}
