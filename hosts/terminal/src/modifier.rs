//! Everything that can be said about a node, sorted by the phase that reads it.

use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use crossterm::event::{Event, KeyEvent};
use ratatui::style::{Color, Style};

use crate::{Canvas, Focus};

/// How a node is sized, placed, painted and steered.
///
/// A closure given here is called in the phase that needs its result, so a state that it reads
/// re-runs that phase and no composable.
///
/// ```
/// # use reprise::State;
/// # use reprise_terminal::{Color, Modifier, Style};
/// let (x, color) = (State::new(0), State::new(Color::Red));
/// let modifier = Modifier::new()
///     .padding(1, 0)
///     .offset(move || (x.get(), 0)) // Read in layout.
///     .style_with(move || Style::new().fg(color.get())); // Read in draw.
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Modifier {
    pub(crate) shape: Shape,
    pub(crate) placement: Placement,
    pub(crate) paint: Paint,
    pub(crate) handlers: Vec<Handler>,
}

// Closures compare by identity, and what they read is tracked where they are called.
impl reprise::Stable for Modifier {}

/// What decides the sizes of nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Shape {
    pub(crate) width: Option<u16>,
    pub(crate) height: Option<u16>,
    pub(crate) weight: u16,
    pub(crate) padding: (u16, u16),
    pub(crate) gap: u16,
    pub(crate) has_border: bool,
    pub(crate) align: (Align, Align),
}

/// What layout reads once the sizes are known.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Placement {
    pub(crate) offset: Option<Callback<dyn Fn() -> (i32, i32)>>,
    pub(crate) focus: Option<Focus>,
}

/// What draw reads.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Paint {
    pub(crate) style: Style,
    pub(crate) style_with: Option<Callback<dyn Fn() -> Style>>,
    pub(crate) border: Option<Color>,
    pub(crate) draw: Option<Painter>,
}

type Painter = Callback<dyn Fn(&mut Canvas<'_>)>;
pub(crate) type Handler = Callback<dyn Fn(&Event) -> bool>;

/// Where a child of a [`boxed`](crate::boxed) goes, along one axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Align {
    /// It takes all the room, unless it has a size of its own.
    #[default]
    Stretch,
    /// At the left or the top.
    Start,
    /// In the middle.
    Center,
    /// At the right or the bottom.
    End,
}

impl Modifier {
    /// A modifier that changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Fixes the width, border and padding included.
    pub fn width(mut self, columns: u16) -> Self {
        self.shape.width = Some(columns);
        self
    }

    /// Fixes the height, border and padding included.
    pub fn height(mut self, lines: u16) -> Self {
        self.shape.height = Some(lines);
        self
    }

    /// Takes this share of the room that is left in a row or a column.
    pub fn weight(mut self, share: u16) -> Self {
        self.shape.weight = share;
        self
    }

    /// Leaves room on each side of the content.
    pub fn padding(mut self, columns: u16, lines: u16) -> Self {
        self.shape.padding = (columns, lines);
        self
    }

    /// Leaves room between the children of a row or a column.
    pub fn gap(mut self, cells: u16) -> Self {
        self.shape.gap = cells;
        self
    }

    /// Places a child of a [`boxed`](crate::boxed), or a [`popup`](crate::popup).
    pub fn align(mut self, horizontal: Align, vertical: Align) -> Self {
        self.shape.align = (horizontal, vertical);
        self
    }

    /// Shifts the node by the columns and lines that `offset` returns during layout.
    pub fn offset(mut self, offset: impl Fn() -> (i32, i32) + 'static) -> Self {
        self.placement.offset = Some(Callback(Rc::new(offset)));
        self
    }

    /// Draws a line around the node.
    pub fn border(mut self, color: Color) -> Self {
        (self.shape.has_border, self.paint.border) = (true, Some(color));
        self
    }

    /// Sets the colour of text, here and below.
    pub fn color(self, color: Color) -> Self {
        self.style(Style::new().fg(color))
    }

    /// Covers the node's area with a colour.
    pub fn background(self, color: Color) -> Self {
        self.style(Style::new().bg(color))
    }

    /// Adds to the style, here and below.
    pub fn style(mut self, style: Style) -> Self {
        self.paint.style = self.paint.style.patch(style);
        self
    }

    /// Adds the style that `style` returns during draw.
    pub fn style_with(mut self, style: impl Fn() -> Style + 'static) -> Self {
        self.paint.style_with = Some(Callback(Rc::new(style)));
        self
    }

    /// Draws over the node's text, and under its children.
    pub fn draw(mut self, draw: impl Fn(&mut Canvas<'_>) + 'static) -> Self {
        self.paint.draw = Some(Callback(Rc::new(draw)));
        self
    }

    /// Lets the node have the focus.
    pub fn focus(mut self, focus: &Focus) -> Self {
        self.placement.focus = Some(focus.clone());
        self
    }

    /// Hears the events that reach the focused node, if that is this one or below it, until a
    /// handler returns `true`. The focused node is asked first, and each node's handlers in order.
    pub fn on_event(mut self, handle: impl Fn(&Event) -> bool + 'static) -> Self {
        self.handlers.push(Callback(Rc::new(handle)));
        self
    }

    /// Like [`on_event`](Self::on_event), for keys alone.
    pub fn on_key(self, handle: impl Fn(KeyEvent) -> bool + 'static) -> Self {
        self.on_event(move |event| event.as_key_event().is_some_and(&handle))
    }
}

/// A shared closure that compares by identity.
pub(crate) struct Callback<F: ?Sized>(Rc<F>);

impl<F: ?Sized> Deref for Callback<F> {
    type Target = F;

    fn deref(&self) -> &F {
        &self.0
    }
}

impl<F: ?Sized> Clone for Callback<F> {
    fn clone(&self) -> Self {
        Self(Rc::clone(&self.0))
    }
}

impl<F: ?Sized> PartialEq for Callback<F> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<F: ?Sized> fmt::Debug for Callback<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Callback")
    }
}
