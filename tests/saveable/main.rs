//! Saved state, through the public API.

mod format;
mod holder;
mod keys;
mod registry;
mod support;
mod values;
