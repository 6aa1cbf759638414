//! The draw phase: paints every node into ratatui's buffer, which sends on the cells that differ.

use ratatui::Frame;
use ratatui::style::{Color, Style};
use reprise::NodeId;

use crate::ui::Node;
use crate::{Canvas, Ui};

impl Ui {
    pub(crate) fn draw(&self, frame: &mut Frame<'_>) {
        let mut cursor = None;
        let mut screen = Canvas::new(frame.buffer_mut(), &mut cursor);
        for &layer in &self.layers {
            self.draw_node(layer, &mut screen);
        }
        if let Some(position) = cursor {
            frame.set_cursor_position(position);
        }
    }

    fn draw_node(&self, id: NodeId, parent: &mut Canvas<'_>) {
        let node = &self.nodes[id];
        if !node.is_active {
            return;
        }
        let paint = &node.modifier.paint;
        let late_style = paint.style_with.as_ref().map(|style| style());
        let style = paint.style.patch(late_style.unwrap_or_default());
        let Some(mut outer) = parent.within(node.outer, style) else {
            return;
        };
        if style.bg.is_some() {
            outer.clear();
        }
        if let Some(color) = paint.border {
            draw_border(&mut outer, color);
        }
        let Some(mut inner) = outer.within(node.inner, Style::new()) else {
            return;
        };
        draw_text(&mut inner, node);
        if let Some(draw) = &paint.draw {
            draw(&mut inner);
        }
        for &child in self.nodes.children(id) {
            self.draw_node(child, &mut inner);
        }
    }
}

fn draw_text(canvas: &mut Canvas<'_>, node: &Node) {
    let mut x = 0;
    for span in &node.text {
        x = canvas.print(x, 0, &span.content, span.style);
    }
    if node.text_width > node.inner.width.into() {
        canvas.print(canvas.width() - 1, 0, "…", Style::new());
    }
}

fn draw_border(canvas: &mut Canvas<'_>, color: Color) {
    let style = Style::new().fg(color);
    let (right, bottom) = (canvas.width() - 1, canvas.height() - 1);
    for x in 1..right {
        canvas.print(x, 0, "─", style);
        canvas.print(x, bottom, "─", style);
    }
    for y in 0..=bottom {
        let (start, end) = match y {
            0 => ("╭", "╮"),
            _ if y == bottom => ("╰", "╯"),
            _ => ("│", "│"),
        };
        canvas.print(0, y, start, style);
        canvas.print(right, y, end, style);
    }
}
