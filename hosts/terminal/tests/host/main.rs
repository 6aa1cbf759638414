//! The terminal host, on ratatui's test backend.

mod input;
mod layout;
mod lazy_list;
mod phases;
mod popup;
mod support;
