//! How composition behaves, through the public API.

mod portal;
mod properties;
mod smoke;
