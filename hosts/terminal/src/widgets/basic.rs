//! Text, rows, columns and boxes: one kind of node, arranged in different ways.

use crossterm::event::KeyEvent;
use ratatui::text::Span;
use reprise::{NodeBuilder, NodeId, composable};

use crate::ui::Arrangement;
use crate::{Cx, Modifier, Ui};

/// `make` must capture nothing, or the node could not be reused.
pub(super) fn layout_node<'a>(
    cx: &'a mut Cx,
    make: impl FnOnce(&mut Ui) -> NodeId + 'static,
    modifier: &Modifier,
) -> NodeBuilder<'a, Ui> {
    (cx.node(make)).set(modifier, |ui, node, modifier| ui.set_modifier(*node, modifier))
}

/// One line of text. It ends in `…` if there is no room, and is shown as [`printable`].
///
/// [`printable`]: crate::printable
#[composable(inline)]
pub fn text(cx: &mut Cx, text: &str, #[default] modifier: Modifier) {
    layout_node(cx, |ui| ui.add(Arrangement::Row), &modifier)
        .set(text, |ui, node, text| ui.set_text(*node, vec![text.to_owned().into()]));
}

/// Like [`text`], with a style for each part.
#[composable(inline)]
pub fn styled_text(cx: &mut Cx, spans: &[Span<'static>], #[default] modifier: Modifier) {
    layout_node(cx, |ui| ui.add(Arrangement::Row), &modifier)
        .set(spans, |ui, node, spans| ui.set_text(*node, spans.to_vec()));
}

/// Lays out its children from left to right.
#[composable]
pub fn row(cx: &mut Cx, #[default] modifier: Modifier, content: impl FnOnce(&mut Cx)) {
    layout_node(cx, |ui| ui.add(Arrangement::Row), &modifier).children(content);
}

/// Lays out its children from top to bottom. What has no room is cut off at the bottom.
#[composable]
pub fn column(cx: &mut Cx, #[default] modifier: Modifier, content: impl FnOnce(&mut Cx)) {
    layout_node(cx, |ui| ui.add(Arrangement::Column), &modifier).children(content);
}

/// Stacks its children, the last on top, each where its [`Modifier::align`] says.
#[composable]
pub fn boxed(cx: &mut Cx, #[default] modifier: Modifier, content: impl FnOnce(&mut Cx)) {
    layout_node(cx, |ui| ui.add(Arrangement::Box), &modifier).children(content);
}

/// Hears the keys that nothing around the focused node has taken, unless a popup above has the
/// focus. Later calls are asked first, until one returns `true`.
#[composable]
pub fn shortcuts(cx: &mut Cx, on_key: impl Fn(KeyEvent) -> bool + 'static) {
    let modifier = Modifier::new().on_key(on_key);
    layout_node(cx, |ui| ui.add(Arrangement::Shortcuts), &modifier);
}
