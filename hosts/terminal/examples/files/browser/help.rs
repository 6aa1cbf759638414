//! Tells of the keys.

use std::time::Duration;

use reprise::{State, composable};
use reprise_terminal::{
    Align, Cx, Focus, Modifier, Span, Style, THEME, animate, popup, row, styled_text, text,
};

use super::STATUS;
use super::parts::plain;

const HINTS: [(&str, &str); 6] = [
    ("?", "help"),
    ("q", "quit"),
    ("/", "filter"),
    ("s", "sort"),
    ("←→", "leave, open"),
    ("tab", "switch pane"),
];

const KEYS: [(&str, &str); 12] = [
    ("↑ ↓  k j", "Move"),
    ("PgUp PgDn", "Move by a page"),
    ("Home End  g G", "First, last"),
    ("→ Enter  l", "Open the folder"),
    ("← Backspace  h", "Leave the folder"),
    ("/", "Filter by name"),
    ("Esc", "Clear the filter"),
    ("s", "Sort by name, size or age"),
    ("r", "Reverse the order"),
    ("Tab", "List, preview, filter"),
    ("t", "Dark or light"),
    ("q  Ctrl-C", "Quit"),
];

#[composable]
pub(super) fn hints(cx: &mut Cx) {
    let theme = cx.local(&THEME);
    let status = (cx.local(&STATUS)).map(|status| Span::styled(status + "   ", theme.highlight));
    let spans = HINTS.map(|(key, action)| {
        [Span::styled(key, theme.accent), Span::styled(format!(" {action}   "), theme.muted)]
    });
    styled_text(
        cx,
        &Vec::from_iter(status.into_iter().chain(spans.into_iter().flatten())),
        modifier = Modifier::new().height(1).padding(1, 0),
    );
}

/// Slides in, and closes on any key.
#[composable]
pub(super) fn help(cx: &mut Cx, is_open: &State<bool>) {
    let accent = Style::new().fg(cx.local(&THEME).accent);
    let lines_up: State<f32> = animate(cx, 4.0, 0.0, Duration::from_millis(180));
    let modifier = Modifier::new()
        .align(Align::Center, Align::Center)
        .padding(2, 0)
        .offset(move || (0, -lines_up.get().round() as i32))
        .focus(&cx.remember(Focus::default))
        .on_key(move |key| plain(key).inspect(|_| is_open.set(false)).is_some());
    popup(cx, modifier = modifier, move |cx| {
        for (keys, action) in KEYS {
            row(cx, modifier = Modifier::new().height(1), |cx| {
                text(cx, keys, modifier = Modifier::new().width(17).style(accent));
                text(cx, action);
            });
        }
    });
}
