//! How composition behaves, through the public API.

mod properties;
mod smoke;
