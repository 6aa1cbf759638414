#![doc = include_str!("../README.md")]

mod app;
mod canvas;
mod draw;
mod focus;
mod glyphs;
mod inspector;
mod layout;
mod modifier;
mod session;
mod ui;
mod widgets;

pub use app::{App, Error, Phases, SCREEN};
pub use canvas::Canvas;
pub use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
pub use focus::Focus;
pub use glyphs::{printable, text_width};
pub use modifier::{Align, Modifier};
pub use ratatui::style::{Color, Style};
pub use ratatui::text::Span;
pub use session::run;
pub use ui::Ui;
pub use widgets::{
    Scroll, THEME, Theme, animate, boxed, column, lazy_list, panel_on_key, popup, row, scrollbar,
    shortcuts, styled_text, text, text_field,
};

/// The composer of the terminal.
pub type Cx = reprise::Composer<Ui>;
