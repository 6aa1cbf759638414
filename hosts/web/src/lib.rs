#![doc = include_str!("../README.md")]

mod dom;
mod element;
mod frames;
mod listener;

pub use dom::{Dom, Node};
pub use element::{Element, element, text};
pub use frames::mount;
