//! A line of editable text.

use std::ops::Range;

use crossterm::event::{Event, KeyCode, KeyModifiers};
use ratatui::style::Style;
use reprise::{State, composable};
use unicode_segmentation::UnicodeSegmentation;

use crate::{Canvas, Cx, Focus, Modifier, THEME, boxed, text_width};

/// Edits `value` while it has the focus. The text is read only in draw, so typing runs no
/// composable here. Give it a [`weight`](Modifier::weight) or a width.
///
/// It takes characters, pastes, Left, Right, Home, End, Backspace, Delete, and Ctrl with A, E, U
/// or W. Other keys go on to the nodes around it.
#[composable]
pub fn text_field(
    cx: &mut Cx,
    value: &State<String>,
    focus: &Focus,
    #[default] placeholder: &str,
    #[default] modifier: Modifier,
) {
    let field = Field { value: value.clone(), behind_cursor: cx.state(|| 0) };
    let (shown, is_held) = (field.clone(), focus.clone());
    let (placeholder, muted) = (placeholder.to_owned(), cx.local(&THEME).muted);
    let line = Modifier::new()
        .height(1)
        .focus(focus)
        .on_event(move |event| field.edit(event).is_some())
        .draw(move |canvas| {
            if shown.value.read().is_empty() {
                canvas.print(0, 0, &placeholder, Style::new().fg(muted));
            }
            shown.draw(canvas, is_held.is_held());
        });
    boxed(cx, modifier = modifier, |cx| boxed(cx, modifier = line, |_| {}));
}

#[derive(Clone)]
struct Field {
    value: State<String>,
    /// Counted in bytes from the end, so that the cursor stays there when the app sets the text.
    behind_cursor: State<usize>,
}

impl Field {
    fn cursor(&self, text: &str) -> usize {
        text.floor_char_boundary(text.len().saturating_sub(self.behind_cursor.get()))
    }

    fn draw(&self, canvas: &mut Canvas<'_>, has_focus: bool) {
        let text = self.value.read();
        let column = i32::try_from(text_width(&text[..self.cursor(&text)])).unwrap_or(i32::MAX);
        let scrolled = (column - (canvas.width() - 1)).max(0);
        canvas.print(-scrolled, 0, &text, Style::new());
        if has_focus {
            canvas.show_cursor(column - scrolled, 0);
        }
    }

    /// Returns `None` for an event that is not an edit.
    fn edit(&self, event: &Event) -> Option<()> {
        let mut text = self.value.get();
        let (range, replacement) = splice_for(event, &text, self.cursor(&text))?;
        self.behind_cursor.set(text.len() - range.end);
        text.replace_range(range, &replacement);
        self.value.set(text);
        Some(())
    }
}

/// Every edit replaces a range, and leaves the cursor after it.
fn splice_for(event: &Event, text: &str, cursor: usize) -> Option<(Range<usize>, String)> {
    let key = match event {
        Event::Paste(pasted) => return Some((cursor..cursor, pasted.clone())),
        _ => event.as_key_event()?,
    };
    let (before, after) = text.split_at(cursor);
    let previous = cursor - before.graphemes(true).next_back().map_or(0, str::len);
    let next = cursor + after.graphemes(true).next().map_or(0, str::len);
    let (plain, control) = (KeyModifiers::NONE, KeyModifiers::CONTROL);
    let held = key.modifiers - KeyModifiers::SHIFT;
    let range = match key.code {
        KeyCode::Char(typed) if held == plain => return Some((cursor..cursor, typed.into())),
        KeyCode::Char('a') if held == control => 0..0,
        KeyCode::Char('e') if held == control => text.len()..text.len(),
        KeyCode::Char('u') if held == control => 0..cursor,
        KeyCode::Char('w') if held == control => {
            let in_word = |letter: char| !letter.is_whitespace();
            before.trim_end().trim_end_matches(in_word).len()..cursor
        }
        KeyCode::Home => 0..0,
        KeyCode::End => text.len()..text.len(),
        KeyCode::Left => previous..previous,
        KeyCode::Right => next..next,
        KeyCode::Backspace => previous..cursor,
        KeyCode::Delete => cursor..next,
        _ => return None,
    };
    Some((range, String::new()))
}
