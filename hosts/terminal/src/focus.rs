//! Which node has the focus, and the way of an event from there to the root.

use std::iter;
use std::sync::atomic::{AtomicU64, Ordering};

use crossterm::event::{Event, KeyCode};
use reprise::{NodeId, State};

use crate::Ui;
use crate::ui::{Arrangement, Node};

/// Lets a node [have the focus](crate::Modifier::focus). Remember one for each such node.
///
/// The focus is in the top layer that has a node for it. There it goes to the node that has asked
/// last, or else to the first. So a popup takes the focus, and gives it back when it closes. Tab
/// and Shift-Tab move it, unless a handler takes those keys.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Focus {
    /// Later requests have higher numbers.
    request: State<u64>,
    is_held: State<bool>,
}

impl Focus {
    /// Asks for the focus from the next layout on. The node need not exist yet.
    pub fn request(&self) {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        self.request.set(NEXT.fetch_add(1, Ordering::Relaxed));
    }

    /// Whether the last layout gave this the focus. It is a tracked read.
    pub fn is_held(&self) -> bool {
        self.is_held.get()
    }
}

/// The nodes that events can go to, in document order.
#[derive(Default)]
pub(crate) struct Receivers {
    focusable: Vec<(NodeId, Focus)>,
    shortcuts: Vec<NodeId>,
    /// Where the layer that is being placed starts in `shortcuts`, until it has a focusable node.
    layer_start: Option<usize>,
    focused: Option<(NodeId, Focus)>,
}

impl Receivers {
    pub(crate) fn clear(&mut self) {
        self.focusable.clear();
        self.shortcuts.clear();
    }

    pub(crate) fn begin_layer(&mut self) {
        self.layer_start = Some(self.shortcuts.len());
    }

    pub(crate) fn note(&mut self, id: NodeId, node: &Node) {
        if let Some(focus) = &node.modifier.placement.focus {
            // A layer that can have the focus shuts off those below it.
            if let Some(start) = self.layer_start.take() {
                self.focusable.clear();
                self.shortcuts.drain(..start);
            }
            self.focusable.push((id, focus.clone()));
        }
        if node.arrangement == Arrangement::Shortcuts {
            self.shortcuts.push(id);
        }
    }
}

impl Ui {
    pub(crate) fn move_focus(&mut self) {
        let Receivers { focusable, focused, .. } = &mut self.receivers;
        // Of equal requests the last is taken, so search backwards to prefer the first node.
        let next = focusable.iter().rev().max_by_key(|(_, focus)| focus.request.get());
        if next != focused.as_ref() {
            focused.iter().for_each(|(_, focus)| focus.is_held.set(false));
            *focused = next.cloned();
            focused.iter().for_each(|(_, focus)| focus.is_held.set(true));
        }
    }

    /// Returns whether anyone took the event.
    pub(crate) fn dispatch(&self, event: &Event) -> bool {
        let focused = self.receivers.focused.as_ref().map(|&(node, _)| node);
        let focused = focused.filter(|&node| self.nodes.contains(node));
        iter::successors(focused, |&node| self.nodes.parent(node))
            .chain(self.receivers.shortcuts.iter().rev().copied())
            .filter_map(|node| self.nodes.get(node))
            .flat_map(|node| &node.modifier.handlers)
            .any(|handle| handle(event))
            || self.tab(event).is_some()
    }

    fn tab(&self, event: &Event) -> Option<()> {
        let Receivers { focusable, focused, .. } = &self.receivers;
        let current = focusable.iter().position(|it| Some(it) == focused.as_ref())?;
        let step = match event.as_key_event()?.code {
            KeyCode::Tab => 1,
            KeyCode::BackTab => focusable.len() - 1,
            _ => return None,
        };
        focusable[(current + step) % focusable.len()].1.request();
        Some(())
    }
}
