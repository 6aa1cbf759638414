use std::error::Error;
use std::fmt;

/// A call on a [`SlotTable`](crate::SlotTable), its reader or its writer that could not be made.
/// Neither the table nor the cursor has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SlotError {
    /// The open group has no further child, or not as many as were asked for.
    EndOfGroup,
    /// The call needs a group, and found a slot.
    NotAGroup,
    /// The call needs a slot, and found a group.
    NotASlot,
    /// No group is open.
    AtTopLevel,
    /// The anchor's group was removed.
    AnchorGone,
    /// The anchor was made by another table.
    ForeignAnchor,
    /// The cursor is inside the group that was to be moved to it.
    MoveIntoItself,
}

impl fmt::Display for SlotError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::EndOfGroup => "the open group has no such child; `peek` tells where it ends",
            Self::NotAGroup => "found a slot instead of a group; `peek` tells which comes next",
            Self::NotASlot => "found a group instead of a slot; `peek` tells which comes next",
            Self::AtTopLevel => "no group is open; call `exit` once for each group entered",
            Self::AnchorGone => "the anchor's group was removed; `contains` tells if it is there",
            Self::ForeignAnchor => "the anchor is from another table; use the table that made it",
            Self::MoveIntoItself => "a group cannot move into itself; `exit` from it first",
        })
    }
}

impl Error for SlotError {}
