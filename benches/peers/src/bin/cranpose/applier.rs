//! Presents the arena as Cranpose's nodes. A `NodeId` is the arena's id.

use std::any::Any;

use cranpose_core::{Applier, Node, NodeError, NodeId};
use peers::arena::{Arena, Id, NO_NODE, with_arena};
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub struct Handle {
    /// `NO_NODE` once the node is freed.
    id: Id,
    /// The link that Cranpose manages. The arena's own `parent` says whose child the node really
    /// is, so that asking takes no search.
    parent: Id,
}

impl Handle {
    pub fn new(id: Id) -> Self {
        Self { id, parent: NO_NODE }
    }
}

pub fn node_id(id: Id) -> NodeId {
    NodeId(id as usize)
}

pub fn arena_id(node: NodeId) -> Id {
    node.0 as Id
}

fn detach(arena: &mut Arena, parent: Id, child: Id) {
    arena[child].parent = NO_NODE;
    let children = &mut arena[parent].children;
    if children.pop_if(|last| *last == child).is_none() {
        let position = children.iter().position(|&other| other == child);
        children.remove(position.expect("a node is in its parent"));
    }
}

impl Node for Handle {
    fn insert_child(&mut self, child: NodeId) -> bool {
        let child = arena_id(child);
        with_arena(|arena| {
            let is_new = arena[child].parent != self.id;
            if is_new {
                arena[child].parent = self.id;
                arena[self.id].children.push(child);
            }
            is_new
        })
    }

    fn remove_child(&mut self, child: NodeId) -> bool {
        let child = arena_id(child);
        with_arena(|arena| {
            let is_child = arena[child].parent == self.id;
            if is_child {
                detach(arena, self.id, child);
            }
            is_child
        })
    }

    fn move_child(&mut self, from: usize, to: usize) {
        with_arena(|arena| {
            let children = &mut arena[self.id].children;
            let to = to.min(children.len() - 1);
            if from < to {
                children[from..=to].rotate_left(1);
            } else {
                children[to..=from].rotate_right(1);
            }
        });
    }

    fn update_children(&mut self, _children: &[NodeId]) {
        unreachable!("no workload replaces a node's children at once");
    }

    fn collect_children_into(&self, children: &mut SmallVec<[NodeId; 8]>) {
        children.clear();
        with_arena(|arena| children.extend(arena[self.id].children.iter().copied().map(node_id)));
    }

    fn for_each_child(&self, visit: &mut dyn FnMut(NodeId)) {
        with_arena(|arena| arena[self.id].children.iter().copied().map(node_id).for_each(visit));
    }

    fn owned_child_index(&self, child: NodeId) -> Option<usize> {
        with_arena(|arena| arena[self.id].children.iter().rposition(|&id| node_id(id) == child))
    }

    fn on_attached_to_parent(&mut self, parent: NodeId) {
        self.parent = arena_id(parent);
    }

    fn on_removed_from_parent(&mut self) {
        self.parent = NO_NODE;
    }

    fn parent(&self) -> Option<NodeId> {
        (self.parent != NO_NODE).then(|| node_id(self.parent))
    }
}

struct Slot {
    handle: Handle,
    generation: u32,
}

#[derive(Default)]
pub struct ArenaApplier {
    slots: Vec<Slot>,
}

impl ArenaApplier {
    fn free_subtree(&mut self, arena: &mut Arena, id: Id) {
        let slot = &mut self.slots[id as usize];
        slot.handle.id = NO_NODE;
        slot.generation += 1;
        for child in arena.free(id) {
            self.free_subtree(arena, child);
        }
    }
}

impl Applier for ArenaApplier {
    fn create(&mut self, node: Box<dyn Node>) -> NodeId {
        let node: Box<dyn Any> = node;
        let handle: Handle = *node.downcast().expect("every node is a handle");
        match self.slots.get_mut(handle.id as usize) {
            Some(slot) => slot.handle = handle,
            None => self.slots.push(Slot { handle, generation: 0 }),
        }
        node_id(handle.id)
    }

    fn create_virtual(&mut self, node: Box<dyn Node>) -> NodeId {
        self.create(node)
    }

    fn get_mut(&mut self, id: NodeId) -> Result<&mut dyn Node, NodeError> {
        match self.slots.get_mut(id.0) {
            Some(Slot { handle, .. }) if handle.id != NO_NODE => Ok(handle),
            _ => Err(NodeError::Missing { id }),
        }
    }

    fn get_ref(&self, id: NodeId) -> Result<&dyn Node, NodeError> {
        match self.slots.get(id.0) {
            Some(Slot { handle, .. }) if handle.id != NO_NODE => Ok(handle),
            _ => Err(NodeError::Missing { id }),
        }
    }

    fn remove(&mut self, node: NodeId) -> Result<(), NodeError> {
        self.get_ref(node)?;
        let id = arena_id(node);
        with_arena(|arena| {
            let parent = arena[id].parent;
            if parent != NO_NODE {
                detach(arena, parent, id);
            }
            self.free_subtree(arena, id);
        });
        Ok(())
    }

    fn node_generation(&self, id: NodeId) -> u32 {
        self.slots.get(id.0).map_or(0, |slot| slot.generation)
    }

    /// There is no layout here, so Cranpose is spared passing dirty flags upwards.
    fn bubble_node(&mut self, _: NodeId, _: u8, _: bool) -> Option<&mut dyn Node> {
        None
    }
}
