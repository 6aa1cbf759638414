//! Content above the rest of the screen.

use crossterm::event::KeyCode;
use reprise::composable;

use crate::{Align, Cx, Modifier, THEME, Ui, column, shortcuts};

/// Shows `content` in a framed column on a layer of its own, which `modifier` places on the screen.
///
/// It is a child composition: it sees the locals here and leaves with this call, but no node around
/// the call clips it. If anything in it can have the [`Focus`](crate::Focus), it gets all the keys.
#[composable]
pub fn popup(
    cx: &mut Cx,
    #[default(Modifier::new().align(Align::Center, Align::Center))] modifier: Modifier,
    content: impl Fn(&mut Cx) + 'static,
) {
    let theme = cx.local(&THEME);
    let mut modifier = modifier.border(theme.accent);
    let style = &mut modifier.paint.style;
    (style.fg, style.bg) = (style.fg.or(Some(theme.text)), style.bg.or(Some(theme.surface)));
    cx.portal(Ui::add_layer, move |cx| {
        column(cx, modifier = modifier.clone(), |cx| content(cx));
    });
}

/// A panel at the right edge of the screen, which `key` opens and closes. The app under it keeps
/// the focus and goes on working, so it suits tools that watch the app.
#[composable]
pub fn panel_on_key(
    cx: &mut Cx,
    key: KeyCode,
    #[default(48)] width: u16,
    content: impl Fn(&mut Cx) + 'static,
) {
    let is_open = cx.state(|| false);
    let toggle = move |pressed: crate::KeyEvent| {
        is_open.update(|is_open| *is_open ^= pressed.code == key);
        pressed.code == key
    };
    shortcuts(cx, toggle.clone());
    if is_open.get() {
        let edge = Modifier::new().width(width).align(Align::End, Align::Stretch);
        popup(cx, modifier = edge, move |cx| {
            // Heard even if something in the panel takes the focus.
            shortcuts(cx, toggle.clone());
            content(cx);
        });
    }
}
