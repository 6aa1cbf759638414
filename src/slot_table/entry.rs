use std::num::NonZeroU32;

/// Names a live segment. It is reused once the segment is freed; an `Anchor` is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SegmentId(pub(super) NonZeroU32);

impl SegmentId {
    /// That of the first segment that a table makes.
    pub(crate) const FIRST: Self = Self(NonZeroU32::MIN);

    #[inline]
    pub(crate) fn from_index(index: u32) -> Self {
        NonZeroU32::new(index).map_or(Self::FIRST, Self)
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.get() as usize
    }
}

pub(crate) enum Entry<G, S> {
    Slot(S),
    /// A group whose content is the next `len - 1` entries.
    Group {
        len: u32,
        data: G,
    },
    /// A group whose content is another segment.
    Link {
        segment: SegmentId,
        data: G,
    },
}

impl<G, S> Entry<G, S> {
    #[inline]
    pub(crate) fn empty_group(data: G) -> Self {
        Self::Group { len: 1, data }
    }

    /// The distance to the next sibling.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Group { len, .. } => *len as usize,
            Self::Slot(_) | Self::Link { .. } => 1,
        }
    }

    #[inline]
    pub(crate) fn link(&self) -> Option<SegmentId> {
        match self {
            Self::Link { segment, .. } => Some(*segment),
            Self::Slot(_) | Self::Group { .. } => None,
        }
    }
}
