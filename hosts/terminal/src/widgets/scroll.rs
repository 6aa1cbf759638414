//! The position of a lazy list.

use std::ops::Range;

use ratatui::style::Style;
use reprise::{State, clone, composable};

use crate::{Canvas, Cx, Modifier, THEME, boxed};

/// How far a [`lazy_list`](crate::lazy_list) is scrolled. Layout reads it, so scrolling runs no
/// composable but the rows that come into view.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scroll {
    top: State<usize>,
    page: State<usize>,
    count: State<usize>,
}

impl Scroll {
    /// The index of the first row in view.
    pub fn top(&self) -> usize {
        self.top.get()
    }

    /// How many whole rows had room in the last layout, and at least one.
    pub fn page(&self) -> usize {
        self.page.get().max(1)
    }

    /// Brings a row to the top, or as near as the end of the list allows.
    pub fn scroll_to(&self, index: usize) {
        self.top.set(index);
    }

    /// Settles on a position in which `followed` shows and no room is wasted. Returns the top.
    pub(super) fn settle(&self, count: usize, page: usize, followed: Option<usize>) -> usize {
        let page = page.max(1);
        let wanted = *self.top.peek();
        let top = followed.map_or(wanted, |row| wanted.clamp(row.saturating_sub(page - 1), row));
        self.top.set(top.min(count.saturating_sub(page)));
        self.page.set(page);
        self.count.set(count);
        // Tracked only now, so that layout does not invalidate itself.
        self.top()
    }

    /// The lines of a track that stand for the rows in view, unless all rows are.
    fn thumb(&self, track: i32) -> Option<Range<i32>> {
        let (count, page) = (self.count.get(), self.page());
        let hidden = count.checked_sub(page).filter(|&hidden| hidden > 0)?;
        let share = |lines, part: usize, whole: usize| {
            (f64::from(lines) * part as f64 / whole as f64) as i32
        };
        let length = share(track, page, count).max(1);
        let start = share(track - length, self.top(), hidden);
        Some(start..start + length)
    }
}

/// A bar, one column wide, that shows where a list is. It is blank while all rows fit.
#[composable]
pub fn scrollbar(cx: &mut Cx, scroll: &Scroll) {
    let style = Style::new().fg(cx.local(&THEME).outline);
    let draw = clone!(scroll, move |canvas: &mut Canvas<'_>| {
        for y in scroll.thumb(canvas.height()).unwrap_or_default() {
            canvas.print(0, y, "▐", style);
        }
    });
    boxed(cx, modifier = Modifier::new().width(1).draw(draw), |_| {});
}
