#![doc = include_str!("../README.md")]

mod entity;
mod scene;

pub use entity::{EntityBuilder, entity};
pub use scene::{Children, Parent, Scene};
