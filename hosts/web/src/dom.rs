//! The applier: how the runtime's edits reach the document.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use reprise::{Applier, Move};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Document, Event, FocusOptions, HtmlElement};

use crate::listener::Listener;

/// A handle to a DOM node. Two are equal if they stand for the same one.
#[derive(Clone, Debug)]
pub struct Node(Rc<Record>);

#[derive(Debug)]
struct Record {
    raw: web_sys::Node,
    /// Kept here because indexing `childNodes` is slow, and counts what other scripts have added.
    children: RefCell<Vec<web_sys::Node>>,
    listeners: RefCell<Vec<Listener>>,
}

impl Node {
    /// Wraps a DOM node.
    pub fn new(raw: impl Into<web_sys::Node>) -> Self {
        Self(Rc::new(Record {
            raw: raw.into(),
            children: RefCell::default(),
            listeners: RefCell::default(),
        }))
    }

    /// The DOM node itself.
    pub fn raw(&self) -> &web_sys::Node {
        &self.0.raw
    }

    /// The first of `children` that no other script has taken away. The DOM refuses to insert before
    /// any other.
    fn first_held<'a>(&self, children: &'a [web_sys::Node]) -> Option<&'a web_sys::Node> {
        children.iter().find(|child| child.parent_node().as_ref() == Some(self.raw()))
    }

    pub(crate) fn stop_listening(&self, event: &str) {
        let mut listeners = self.0.listeners.borrow_mut();
        listeners.retain(|listener| listener.event != event);
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.raw() == other.raw()
    }
}

/// The page's document, as a tree that compositions can edit.
#[derive(Debug)]
pub struct Dom {
    document: Document,
    /// Moving or removing the focused element fires events, which are not the user's doing.
    is_changing: Rc<Cell<bool>>,
    focused_before: Option<HtmlElement>,
    to_focus: Option<HtmlElement>,
}

impl Dom {
    /// # Panics
    /// Outside a page, as in a worker.
    pub fn new() -> Self {
        let document = web_sys::window().and_then(|window| window.document());
        Self {
            document: document.expect("the DOM exists only on a page's main thread"),
            is_changing: Rc::default(),
            focused_before: None,
            to_focus: None,
        }
    }

    /// Makes an HTML element.
    ///
    /// # Panics
    /// If `tag` is not a valid name.
    pub fn create_element(&self, tag: &str) -> Node {
        Node::new(accepted(self.document.create_element(tag)))
    }

    /// Makes an empty text node.
    pub fn create_text(&self) -> Node {
        Node::new(self.document.create_text_node(""))
    }

    pub(crate) fn listen(&self, node: &Node, event: &'static str, handler: Rc<dyn Fn(&Event)>) {
        let is_changing = self.is_changing.clone();
        let listener = Listener::new(node.raw(), event, move |event| {
            if !is_changing.get() {
                handler(&event);
            }
        });
        node.stop_listening(event);
        node.0.listeners.borrow_mut().push(listener);
    }

    /// Focuses `node` at the end of the changes, since it may not be in the document before that.
    pub(crate) fn request_focus(&mut self, node: &Node) {
        self.to_focus = Some(node.raw().clone().unchecked_into());
    }
}

impl Default for Dom {
    fn default() -> Self {
        Self::new()
    }
}

impl Applier for Dom {
    type Node = Node;

    fn insert(&mut self, parent: &Node, index: usize, child: &Node) {
        let mut children = parent.0.children.borrow_mut();
        accepted(parent.raw().insert_before(child.raw(), parent.first_held(&children[index..])));
        children.insert(index, child.raw().clone());
    }

    fn remove(&mut self, parent: &Node, index: usize, count: usize) {
        for child in parent.0.children.borrow_mut().drain(index..index + count) {
            if let Some(holder) = child.parent_node() {
                accepted(holder.remove_child(&child));
            }
        }
    }

    fn move_range(&mut self, parent: &Node, from: usize, to: usize, count: usize) {
        let mut children = parent.0.children.borrow_mut();
        Move { from, to, count }.apply(&mut children);
        let next = parent.first_held(&children[to + count..]);
        for child in &children[to..to + count] {
            accepted(parent.raw().insert_before(child, next));
        }
    }

    fn release(&mut self, node: &Node) {
        // A handler that holds its own node's handle would otherwise keep both alive.
        node.0.listeners.take();
    }

    fn begin_changes(&mut self) {
        self.is_changing.set(true);
        self.focused_before = self.document.active_element().map(JsCast::unchecked_into);
    }

    fn end_changes(&mut self) {
        // The browser takes the focus from an element that moves, or whose ancestor does.
        if let Some(element) = self.focused_before.take()
            && self.document.active_element().as_ref() != Some(&element)
        {
            let options = FocusOptions::new();
            options.set_prevent_scroll(true);
            accepted(element.focus_with_options(&options));
        }
        self.is_changing.set(false);
        if let Some(element) = self.to_focus.take() {
            accepted(element.focus());
        }
    }
}

/// The browser refuses only a program's mistakes, such as an invalid name, and its message says which.
#[track_caller]
pub(crate) fn accepted<T>(result: Result<T, JsValue>) -> T {
    result.unwrap_or_else(|error| {
        let error: web_sys::js_sys::Error = error.unchecked_into();
        panic!("the DOM refused an edit: {}", String::from(error.message()))
    })
}
