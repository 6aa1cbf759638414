//! Small pieces that the panes share.

use std::time::Duration;

use reprise::composable;
use reprise_terminal::{
    Align, Canvas, Cx, Focus, KeyCode, KeyEvent, KeyModifiers, Modifier, Style, THEME, boxed,
    column, row, text,
};

use super::format;

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
const SPINNER_STEP: Duration = Duration::from_millis(80);

/// The key, unless Ctrl or Alt is held.
pub(super) fn plain(key: KeyEvent) -> Option<KeyCode> {
    (key.modifiers - KeyModifiers::SHIFT).is_empty().then_some(key.code)
}

/// Where a key that moves through `count` lines leads from `line`.
pub(super) fn moved(key: KeyEvent, line: usize, page: usize, count: usize) -> Option<usize> {
    let line = match plain(key)? {
        KeyCode::Up | KeyCode::Char('k') => line.saturating_sub(1),
        KeyCode::Down | KeyCode::Char('j') => line + 1,
        KeyCode::PageUp => line.saturating_sub(page),
        KeyCode::PageDown | KeyCode::Char(' ') => line + page,
        KeyCode::Home | KeyCode::Char('g') => 0,
        KeyCode::End | KeyCode::Char('G') => count,
        _ => return None,
    };
    Some(line.min(count.checked_sub(1)?))
}

#[composable]
pub(super) fn pane(
    cx: &mut Cx,
    is_active: bool,
    modifier: Modifier,
    content: impl FnOnce(&mut Cx),
) {
    let theme = cx.local(&THEME);
    let border = if is_active { theme.accent } else { theme.outline };
    column(cx, modifier = modifier.weight(1).border(border), content);
}

/// Fills a pane with a short message in its middle.
#[composable]
pub(super) fn centred(cx: &mut Cx, modifier: Modifier, content: impl FnOnce(&mut Cx)) {
    let area = modifier.weight(1).padding(1, 0).color(cx.local(&THEME).muted);
    let middle = Modifier::new().align(Align::Center, Align::Center).gap(1);
    boxed(cx, modifier = area, |cx| row(cx, modifier = middle, content));
}

/// Stands in for a list, and holds its focus.
#[composable]
pub(super) fn notice(cx: &mut Cx, message: &str, focus: &Focus) {
    centred(cx, Modifier::new().focus(focus), |cx| text(cx, message));
}

#[composable]
pub(super) fn progress(cx: &mut Cx, count: usize, focus: &Focus) {
    let clock = cx.clock();
    let step = cx.produce_state(
        || 0,
        (),
        async move |step, ()| {
            loop {
                clock.sleep(SPINNER_STEP).await;
                step.update(|step| *step = (*step + 1) % SPINNER.len());
            }
        },
    );
    let style = Style::new().fg(cx.local(&THEME).accent);
    let spinner = move |canvas: &mut Canvas<'_>| _ = canvas.print(0, 0, SPINNER[step.get()], style);
    centred(cx, Modifier::new().focus(focus), |cx| {
        boxed(cx, modifier = Modifier::new().width(1).draw(spinner), |_| {});
        text(cx, &format!("Reading: {} entries", format::count(count)));
    });
}
