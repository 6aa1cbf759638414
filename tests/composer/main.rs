//! How composition behaves, through the public API.

mod smoke;
