//! The terminal host, on ratatui's test backend.

mod input;
#[cfg(feature = "inspect")]
mod inspector;
mod layout;
mod lazy_list;
mod phases;
mod popup;
mod support;
