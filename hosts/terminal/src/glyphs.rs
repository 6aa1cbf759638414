//! Splits text into what a terminal can show, so that no text is ever taken for a command.

use std::char::EscapeUnicode;
use std::iter;

use ratatui::buffer::CellWidth;
use unicode_segmentation::UnicodeSegmentation;

/// What goes into one cell, and may reach into the following ones.
#[derive(Clone, Copy)]
pub(crate) enum Glyph<'a> {
    Cluster {
        text: &'a str,
        width: u16,
    },
    /// Stands for a character that cannot be shown, or for a part of one.
    Substitute(char),
}

impl Glyph<'_> {
    pub(crate) fn width(self) -> u16 {
        match self {
            Self::Cluster { width, .. } => width,
            Self::Substitute(_) => 1,
        }
    }
}

pub(crate) fn glyphs(mut rest: &str) -> impl Iterator<Item = Glyph<'_>> {
    let mut escape: Option<EscapeUnicode> = None;
    iter::from_fn(move || {
        if let Some(part) = escape.as_mut().and_then(Iterator::next) {
            return Some(Glyph::Substitute(part));
        }
        let text = match rest.as_bytes() {
            // Segmentation is slow, and ASCII that is followed by ASCII needs none.
            [0..0x80] | [0..0x80, 0..0x80, ..] => &rest[..1],
            _ => rest.graphemes(true).next()?,
        };
        let first = text.chars().next()?;
        let is_command = first.is_control() || matches!(first, '\u{2028}' | '\u{2029}');
        let width = if is_command { 0 } else { text.cell_width() };
        if width > 0 {
            rest = &rest[text.len()..];
            return Some(Glyph::Cluster { text, width });
        }
        rest = &rest[first.len_utf8()..];
        let substitute = control_picture(first);
        (substitute.or_else(|| escape.insert(first.escape_unicode()).next())).map(Glyph::Substitute)
    })
}

fn control_picture(control: char) -> Option<char> {
    match control {
        '\0'..='\x1f' => char::from_u32(u32::from('␀') + u32::from(control)),
        '\x7f' => Some('␡'),
        _ => None,
    }
}

/// The number of columns that `text` takes on the screen.
pub fn text_width(text: &str) -> usize {
    glyphs(text).map(|glyph| usize::from(glyph.width())).sum()
}

/// `text` as the screen shows it, with control characters and invisible ones spelled out.
///
/// Everything that is drawn gets this treatment. Call it for what you print yourself.
///
/// ```
/// assert_eq!(reprise_terminal::printable("a\x1b[2J\u{202e}"), r"a␛[2J\u{202e}");
/// ```
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for glyph in glyphs(text) {
        match glyph {
            Glyph::Cluster { text, .. } => shown.push_str(text),
            Glyph::Substitute(substitute) => shown.push(substitute),
        }
    }
    shown
}
