//! Groups and slots in gap buffers.
//!
//! A table is a forest of *segments*. Each segment is one gap buffer that lists its entries in
//! document order, and a group may keep its content in a segment of its own, so an edit costs in
//! proportion to the segment it is made in and never to the table.
//!
//! Invariants:
//! - A `Group` entry's `len` covers itself and its descendants, and groups nest. While a cursor
//!   is inside a group, that group's `len` is out of date.
//! - A segment is named by at most one `Link` in the table, and its `parent` and `position` lead
//!   back to that link.

mod access;
mod check;
mod cursor;
mod dump;
mod entry;
mod error;
mod gap_buffer;
mod reader;
mod table;
mod walker;
mod writer;

pub(crate) use cursor::{Cursor, Exit};
pub(crate) use entry::{Entry, SegmentId};
pub use error::SlotError;
pub use reader::SlotReader;
pub use table::{Anchor, SlotTable};
pub use walker::SlotItem;
pub use writer::SlotWriter;
