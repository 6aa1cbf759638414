//! The composables that apps are made of.

mod animation;
mod basic;
mod lazy_list;
mod popup;
mod scroll;
mod text_field;
mod theme;

pub use animation::animate;
pub use basic::{boxed, column, row, shortcuts, styled_text, text};
pub(crate) use lazy_list::Rows;
pub use lazy_list::lazy_list;
pub use popup::{panel_on_key, popup};
pub use scroll::{Scroll, scrollbar};
pub use text_field::text_field;
pub use theme::{THEME, Theme};
