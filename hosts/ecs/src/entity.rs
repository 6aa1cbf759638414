//! What composables emit: entities, with components as their properties.

use std::borrow::Cow;

use hecs::{Component, Entity};
use reprise::{Composer, NodeBuilder};

use crate::scene::Scene;

/// Emits an entity, which is spawned when this call appears and despawned when it leaves.
#[track_caller]
pub fn entity(cx: &mut Composer<Scene>) -> EntityBuilder<'_> {
    // Other systems keep ids and add components of their own, so new content gets a new entity.
    EntityBuilder(cx.node(|scene| scene.0.spawn(())).reusable(false))
}

/// The entity that [`entity`] is emitting. A component that a later run leaves out is removed, and
/// those that other systems have added are left alone.
#[derive(Debug)]
pub struct EntityBuilder<'a>(NodeBuilder<'a, Scene>);

impl EntityBuilder<'_> {
    /// Sets a component, and sets it again whenever it differs from what was given last time.
    pub fn with<C: Component + Clone + PartialEq>(self, component: C) -> Self {
        Self(self.0.set_with_undo(&component, set::<C>, remove::<C>))
    }

    /// Like [`with`](Self::with), and `None` removes the component.
    pub fn with_optional<C: Component + Clone + PartialEq>(self, component: Option<C>) -> Self {
        match component {
            Some(component) => self.with(component),
            None => self,
        }
    }

    /// Keeps a component equal to what `component` returns. When a state that it reads changes, no
    /// composable runs.
    #[track_caller]
    pub fn bind<C: Component + Clone + PartialEq>(
        self,
        component: impl Fn() -> C + 'static,
    ) -> Self {
        let node = self.0.set_with_undo((), |_, _, ()| {}, remove::<C>);
        Self(node.bind(move || Cow::Owned(component()), set::<C>))
    }

    /// Runs `content`, whose entities become this one's children.
    pub fn children(self, content: impl FnOnce(&mut Composer<Scene>)) {
        self.0.children(content);
    }
}

fn set<C: Component + Clone>(scene: &mut Scene, &entity: &Entity, component: &C) {
    _ = scene.0.insert_one(entity, component.clone());
}

fn remove<C: Component>(scene: &mut Scene, &entity: &Entity) {
    _ = scene.0.remove_one::<C>(entity);
}
