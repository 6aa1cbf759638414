//! What composables emit: elements and text.

use std::rc::Rc;

use reprise::{Composer, NodeBuilder};
use wasm_bindgen::JsCast;
use web_sys::Event;

use crate::dom::{Dom, Node, accepted};

/// Emits a text node. The text is never parsed as HTML.
#[track_caller]
pub fn text(cx: &mut Composer<Dom>, text: &str) {
    cx.node(|dom| dom.create_text())
        .set(text, |_, node, text| node.raw().set_node_value(Some(text)));
}

/// Emits an HTML element. Its tag is fixed when it is made, so use one call for each tag.
#[track_caller]
pub fn element<'a>(cx: &'a mut Composer<Dom>, tag: &'static str) -> Element<'a> {
    Element(cx.node(move |dom| dom.create_element(tag)))
}

/// The element that [`element`] is emitting. What a later run leaves out is taken off it again.
#[derive(Debug)]
pub struct Element<'a>(NodeBuilder<'a, Dom>);

impl Element<'_> {
    /// Sets an attribute. The value is never parsed as HTML, but it means to the browser what it
    /// always does: check a user's URL before you give it as an `href`.
    pub fn attribute(self, name: &'static str, value: &str) -> Self {
        fn raw(node: &Node) -> &web_sys::Element {
            node.raw().unchecked_ref()
        }
        Self(self.0.set_keyed(
            name,
            value,
            move |_, node, value| accepted(raw(node).set_attribute(name, value)),
            move |_, node| accepted(raw(node).remove_attribute(name)),
        ))
    }

    /// Sets the element's one handler for `event`.
    pub fn on(self, event: &'static str, handler: impl Fn(&Event) + 'static) -> Self {
        self.listen(event, Rc::new(handler))
    }

    /// Not generic, so that it is compiled once. A new `Rc` is a change, so each run's handler is set.
    fn listen(self, event: &'static str, handler: Rc<dyn Fn(&Event)>) -> Self {
        Self(self.0.set_keyed(
            event,
            handler,
            move |dom, node, handler| dom.listen(node, event, handler.clone()),
            move |_, node| node.stop_listening(event),
        ))
    }

    /// Focuses the element if it appears with `wanted` true, and whenever `wanted` becomes true.
    pub fn focus(self, wanted: bool) -> Self {
        Self(self.0.set(wanted, |dom, node, wanted| {
            if wanted {
                dom.request_focus(node);
            }
        }))
    }

    /// Runs `content`, whose nodes become the element's children.
    pub fn children(self, content: impl FnOnce(&mut Composer<Dom>)) {
        self.0.children(content);
    }

    /// Gives the element a [`text`] as its only child.
    pub fn text(self, value: &str) {
        self.children(|cx| text(cx, value));
    }
}
