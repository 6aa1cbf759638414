//! Clipped drawing in a node's own coordinates.

use ratatui::buffer::{Buffer, CellWidth};
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;

use crate::glyphs::{Glyph, glyphs};

/// A rectangle that, unlike a [`Rect`], may lie outside the screen.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bounds {
    pub(crate) x: i32,
    pub(crate) y: i32,
    pub(crate) width: u16,
    pub(crate) height: u16,
}

impl Bounds {
    fn clipped_to(self, clip: Rect) -> Rect {
        let clamp = |value: i32, low: u16, high: u16| value.clamp(low.into(), high.into()) as u16;
        let column = |x| clamp(x, clip.left(), clip.right());
        let line = |y| clamp(y, clip.top(), clip.bottom());
        let (x, y) = (column(self.x), line(self.y));
        let right = column(self.x.saturating_add(self.width.into()));
        let bottom = line(self.y.saturating_add(self.height.into()));
        Rect::new(x, y, right - x, bottom - y)
    }
}

/// What a [`draw`](crate::Modifier::draw) closure draws on. `(0, 0)` is the top left cell inside
/// the node's border and padding, and whatever falls outside is dropped.
#[derive(Debug)]
pub struct Canvas<'a> {
    buffer: &'a mut Buffer,
    cursor: &'a mut Option<Position>,
    bounds: Bounds,
    clip: Rect,
    inherited: Style,
}

impl<'a> Canvas<'a> {
    pub(crate) fn new(buffer: &'a mut Buffer, cursor: &'a mut Option<Position>) -> Self {
        Self {
            clip: buffer.area,
            buffer,
            cursor,
            bounds: Bounds::default(),
            inherited: Style::new(),
        }
    }

    /// The canvas for a part of this one, unless none of it shows.
    pub(crate) fn within(&mut self, bounds: Bounds, style: Style) -> Option<Canvas<'_>> {
        let clip = bounds.clipped_to(self.clip);
        (!clip.is_empty()).then(|| Canvas {
            buffer: self.buffer,
            cursor: self.cursor,
            bounds,
            clip,
            inherited: self.inherited.patch(style),
        })
    }

    /// The number of columns.
    pub fn width(&self) -> i32 {
        self.bounds.width.into()
    }

    /// The number of lines.
    pub fn height(&self) -> i32 {
        self.bounds.height.into()
    }

    /// Writes one line of text, in `style` over the node's own. Returns the column after the text,
    /// or one past the edge if it does not fit.
    pub fn print(&mut self, mut x: i32, y: i32, text: &str, style: Style) -> i32 {
        let style = self.inherited.patch(style);
        let mut is_first = true;
        for glyph in glyphs(text) {
            if x >= self.width() {
                break;
            }
            if let Some(at) = self.locate(x, y)
                && glyph.width() <= self.clip.right() - at.x
            {
                if std::mem::take(&mut is_first) {
                    self.erase_glyph_that_reaches(at);
                }
                self.put(at, glyph, style);
            }
            x += i32::from(glyph.width());
        }
        x
    }

    /// Shows the terminal's cursor at a cell.
    pub fn show_cursor(&mut self, x: i32, y: i32) {
        *self.cursor = self.locate(x, y);
    }

    /// Covers what was drawn here before.
    pub(crate) fn clear(&mut self) {
        for line in self.clip.rows() {
            self.erase_glyph_that_reaches(line.as_position());
            let start = self.buffer.index_of(line.x, line.y);
            for cell in &mut self.buffer.content[start..][..line.width.into()] {
                cell.reset();
                cell.set_style(self.inherited);
            }
        }
    }

    fn locate(&self, x: i32, y: i32) -> Option<Position> {
        let x = self.bounds.x.checked_add(x)?.try_into().ok()?;
        let y = self.bounds.y.checked_add(y)?.try_into().ok()?;
        Some(Position { x, y }).filter(|&at| self.clip.contains(at))
    }

    fn put(&mut self, at: Position, glyph: Glyph<'_>, style: Style) {
        let cell = &mut self.buffer[at];
        match glyph {
            Glyph::Cluster { text, .. } => cell.set_symbol(text),
            Glyph::Substitute(substitute) => cell.set_char(substitute),
        };
        cell.modifier = ratatui::style::Modifier::empty();
        cell.set_style(style);
        for covered in 1..glyph.width() {
            self.buffer[(at.x + covered, at.y)].set_char(' ');
        }
    }

    /// A wide glyph just left of `at` would hide what is drawn there.
    fn erase_glyph_that_reaches(&mut self, at: Position) {
        let left = at.x.checked_sub(1);
        if let Some(cell) = left.and_then(|x| self.buffer.cell_mut((x, at.y)))
            && cell.cell_width() > 1
        {
            cell.set_char(' ');
        }
    }
}
