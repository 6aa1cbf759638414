//! The panel's keys and frame.

use crossterm::event::{Event, KeyCode, KeyModifiers};
use ratatui::Frame;
use ratatui::style::Style;
use reprise::inspect::Inspector;
use reprise::{Error, Recomposer};

use super::views::{THEME, View};
use crate::canvas::Bounds;
use crate::{Canvas, Ui};

const KEYS: &str = "  Alt ←→ view  Alt ↑↓ scroll  F12 close";

/// The inspector is attached only while the panel is open.
pub(crate) struct InspectorPanel(Option<Open>);

struct Open {
    inspector: Inspector,
    /// An index into [`View::ALL`].
    view: usize,
    first_line: usize,
    /// How many lines the last draw had room for.
    page: usize,
    /// The runs with a number above this belong to the latest frame that had any.
    fresh_after: u64,
    runs_seen: u64,
}

impl InspectorPanel {
    pub(crate) const CLOSED: Self = Self(None);

    /// Returns whether the event was meant for the panel.
    pub(crate) fn handle(
        &mut self,
        event: &Event,
        recomposer: &Recomposer<Ui>,
    ) -> Result<bool, Error> {
        let Event::Key(key) = event else {
            return Ok(false);
        };
        match (key.code, &mut self.0) {
            (KeyCode::F(12), None) => self.0 = Some(Open::new(Inspector::attach(recomposer)?)),
            (KeyCode::F(12), Some(_)) => self.0 = None,
            (code, Some(open)) if key.modifiers == KeyModifiers::ALT => return Ok(open.press(code)),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Returns whether anything has run since the last call.
    pub(crate) fn catch_up(&mut self) -> bool {
        let Some(open) = &mut self.0 else {
            return false;
        };
        let runs = open.inspector.run_count();
        let has_news = runs > open.runs_seen;
        if has_news {
            open.fresh_after = std::mem::replace(&mut open.runs_seen, runs);
        }
        has_news
    }

    /// Covers the lower half of the screen.
    pub(crate) fn draw(&mut self, frame: &mut Frame<'_>) {
        let Some(open) = &mut self.0 else { return };
        let (screen, mut cursor) = (frame.area(), None);
        let bounds = Bounds {
            x: 0,
            y: (screen.height / 2).into(),
            width: screen.width,
            height: screen.height.div_ceil(2),
        };
        let style = Style::new().fg(THEME.text).bg(THEME.surface);
        if let Some(mut canvas) = Canvas::new(frame.buffer_mut(), &mut cursor).within(bounds, style)
        {
            canvas.clear();
            open.draw_tabs(&mut canvas);
            open.draw_lines(&mut canvas);
        }
    }
}

impl Open {
    fn new(inspector: Inspector) -> Self {
        Self { inspector, view: 0, first_line: 0, page: 0, fresh_after: 0, runs_seen: 0 }
    }

    fn press(&mut self, code: KeyCode) -> bool {
        let (line, views) = (self.first_line, View::ALL.len());
        (self.view, self.first_line) = match code {
            KeyCode::Right => ((self.view + 1) % views, 0),
            KeyCode::Left => ((self.view + views - 1) % views, 0),
            KeyCode::Down => (self.view, line + 1),
            KeyCode::Up => (self.view, line.saturating_sub(1)),
            KeyCode::PageDown => (self.view, line + self.page),
            KeyCode::PageUp => (self.view, line.saturating_sub(self.page)),
            _ => return false,
        };
        true
    }

    fn draw_tabs(&self, canvas: &mut Canvas<'_>) {
        let mut x = 0;
        for (index, view) in View::ALL.iter().enumerate() {
            let style = match index == self.view {
                true => Style::new().fg(THEME.background).bg(THEME.accent),
                false => Style::new().fg(THEME.accent),
            };
            x = canvas.print(x, 0, &format!(" {view:?} "), style);
        }
        canvas.print(x, 0, KEYS, Style::new().fg(THEME.muted));
    }

    fn draw_lines(&mut self, canvas: &mut Canvas<'_>) {
        let lines = View::ALL[self.view].lines(&self.inspector, self.fresh_after);
        self.page = usize::try_from(canvas.height() - 1).unwrap_or(0);
        self.first_line = self.first_line.min(lines.len().saturating_sub(self.page));
        for (y, line) in (1..canvas.height()).zip(&lines[self.first_line..]) {
            (line.iter()).fold(1, |x, span| canvas.print(x, y, &span.content, span.style));
        }
    }
}
