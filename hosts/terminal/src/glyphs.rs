//! Splits text into what a terminal can show, so that no text is ever taken for a command.

use std::char::EscapeUnicode;
use std::iter;

use ratatui::buffer::CellWidth;
use unicode_segmentation::UnicodeSegmentation;

/// More than any script or emoji needs. It keeps the work linear, and ratatui's width from wrapping.
const MAX_GLYPH_BYTES: usize = 128;

/// What goes into one cell, and may reach into the next.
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
    // What is left of a cluster that is no glyph as a whole.
    let mut parts = "";
    iter::from_fn(move || {
        if let Some(part) = escape.as_mut().and_then(Iterator::next) {
            return Some(Glyph::Substitute(part));
        }
        if parts.is_empty() {
            let cluster = match rest.as_bytes() {
                // Segmentation is slow, and ASCII that is followed by ASCII needs none.
                [0..0x80] | [0..0x80, 0..0x80, ..] => &rest[..1],
                _ => rest.graphemes(true).next()?,
            };
            rest = &rest[cluster.len()..];
            if let Some(glyph) = whole(cluster) {
                return Some(glyph);
            }
            parts = cluster;
        }
        let first = parts.chars().next()?;
        let part = &parts[..length_with_marks(parts)];
        if let Some(glyph) = whole(part) {
            parts = &parts[part.len()..];
            return Some(glyph);
        }
        parts = &parts[first.len_utf8()..];
        let substitute = control_picture(first);
        (substitute.or_else(|| escape.insert(first.escape_unicode()).next())).map(Glyph::Substitute)
    })
}

/// `text` as one glyph, if it is visible and fits two cells. Drawing relies on none being wider.
fn whole(text: &str) -> Option<Glyph<'_>> {
    let is_command = |first: char| first.is_control() || matches!(first, '\u{2028}' | '\u{2029}');
    if text.len() > MAX_GLYPH_BYTES || text.starts_with(is_command) {
        return None;
    }
    let width = text.cell_width();
    matches!(width, 1 | 2).then_some(Glyph::Cluster { text, width })
}

/// The length of the first character, and of as many without a width as a glyph has room for.
fn length_with_marks(text: &str) -> usize {
    let text = &text[..text.floor_char_boundary(MAX_GLYPH_BYTES)];
    let ends_part =
        |letter: char| letter.is_control() || letter.encode_utf8(&mut [0; 4]).cell_width() > 0;
    let next = text.char_indices().skip(1).find(|&(_, letter)| ends_part(letter));
    next.map_or(text.len(), |(start, _)| start)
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
