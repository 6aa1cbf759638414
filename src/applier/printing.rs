//! Prints a [`Tree`] as an outline.

use std::fmt::{self, Display, Write};

use super::Tree;
use crate::indent::indent;

/// One line for each attached node, indented by two spaces a level. Control characters in values
/// are escaped, and lines more than 40 levels deep give their depth as a number.
impl<T: Display> Display for Tree<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (node, depth) in self.walk(self.root()) {
            indent(f, depth)?;
            write!(EscapeControls(&mut *f), "{}", self[node])?;
            f.write_char('\n')?;
        }
        Ok(())
    }
}

/// Keeps a value on its line, and away from the terminal's controls.
struct EscapeControls<W>(W);

impl<W: Write> Write for EscapeControls<W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let mut written = 0;
        for (at, control) in text.match_indices(char::is_control) {
            write!(self.0, "{}{}", &text[written..at], control.escape_debug())?;
            written = at + control.len();
        }
        self.0.write_str(&text[written..])
    }
}
