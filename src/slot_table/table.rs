use std::mem;
use std::ops::{Index, IndexMut, Range};
use std::sync::atomic::{AtomicU64, Ordering};

use super::entry::{Entry, SegmentId};
use super::gap_buffer::GapBuffer;
use crate::capacity::Headroom;
use crate::pool::Pool;

/// A tree of groups that carry a `G`, with slots that hold an `S`, kept in gap buffers.
///
/// It is read and edited through a cursor: any number of [readers](Self::reader), or one
/// [writer](Self::writer). An edit costs in proportion to its distance from the last edit within
/// the nearest [anchored](Anchor) group, and not to the size of the table.
///
/// This is the table that the composer runs on. `D` is where the composer keeps its scopes; in a
/// table of your own it is `()`.
///
/// ```
/// use reprise::{SlotItem, SlotTable};
///
/// let mut table = SlotTable::new();
/// let mut writer = table.writer();
/// writer.insert_group("list");
/// let row = writer.insert_anchored_group("row");
/// writer.insert_slot(7);
/// drop(writer);
/// assert_eq!(table.path(row)?, [0, 0]);
///
/// let mut writer = table.writer();
/// writer.move_here(row)?;
/// drop(writer);
/// assert_eq!(table.path(row)?, [0]);
///
/// let mut reader = table.reader();
/// reader.enter_anchor(row)?;
/// assert_eq!(reader.peek(), Some(SlotItem::Slot(&7)));
/// # Ok::<(), reprise::SlotError>(())
/// ```
pub struct SlotTable<G, S, D = ()> {
    pub(super) segments: Pool<Segment<G, S, D>>,
    /// The low half of the table's number. Serials start at the whole number, so the anchors of
    /// tables that share a low half still differ.
    pub(super) id: u32,
    created: u64,
}

pub(super) struct Segment<G, S, D> {
    pub(super) entries: GapBuffer<Entry<G, S>>,
    pub(super) parent: Option<SegmentId>,
    /// The position of this segment's link in the parent's buffer.
    pub(super) position: u32,
    serial: u64,
    data: D,
}

/// Follows a group wherever it goes, and knows when the group is gone.
///
/// An anchored group keeps its content in a gap buffer of its own, so edits inside it disturb
/// nothing outside, and moving it does not touch its content. A group has one anchor for life,
/// and no other group, in this table or another, ever answers to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Anchor {
    pub(super) table: u32,
    pub(super) segment: SegmentId,
    serial: u64,
}

impl<G, S, D> SlotTable<G, S, D> {
    /// A table without any segment.
    pub(crate) fn empty() -> Self {
        static TABLES: AtomicU64 = AtomicU64::new(0);
        let number = TABLES.fetch_add(1, Ordering::Relaxed);
        Self { segments: Pool::default(), id: number as u32, created: number }
    }

    /// Makes a segment that nothing links to yet.
    #[inline(always)]
    pub(crate) fn create(&mut self, capacity: usize, data: D) -> SegmentId {
        self.create_with(capacity, || data)
    }

    /// Like [`create`](Self::create), and builds the data in its place. `data` must not panic.
    #[inline(always)]
    pub(crate) fn create_with(&mut self, capacity: usize, data: impl FnOnce() -> D) -> SegmentId {
        self.created += 1;
        let (entries, serial) = (GapBuffer::with_capacity(capacity), self.created);
        let segment = || Segment { entries, parent: None, position: 0, serial, data: data() };
        SegmentId(self.segments.insert_with(segment))
    }

    /// Drops the entries of a segment that is about to be freed, last first. After a panic in a
    /// destructor, another call goes on with the rest.
    #[inline]
    pub(crate) fn drop_entries(&mut self, id: SegmentId) {
        self.segment_mut(id).entries.drop_each();
    }

    /// Drops one segment. Those that it links to are the caller's to free.
    #[inline]
    pub(crate) fn free(&mut self, id: SegmentId) {
        self.segments.remove(id.index());
    }

    #[inline]
    pub(crate) fn set_headroom(&mut self, headroom: Headroom) {
        self.segments.set_headroom(headroom);
    }

    /// Gives memory back after many segments were freed.
    pub(crate) fn trim(&mut self) {
        self.segments.trim();
    }

    #[inline]
    pub(crate) fn anchor_of(&self, id: SegmentId) -> Anchor {
        Anchor { table: self.id, segment: id, serial: self.segment(id).serial }
    }

    #[inline]
    pub(crate) fn resolve(&self, anchor: Anchor) -> Option<SegmentId> {
        let segment = self.segments.get(anchor.segment.index())?;
        (segment.serial == anchor.serial).then_some(anchor.segment)
    }

    #[inline]
    pub(crate) fn parent_of(&self, id: SegmentId) -> Option<SegmentId> {
        self.segment(id).parent
    }

    #[inline(always)]
    pub(crate) fn parent_and_data(&mut self, id: SegmentId) -> (Option<SegmentId>, &mut D) {
        let segment = self.segment_mut(id);
        (segment.parent, &mut segment.data)
    }

    /// Orders the segments of one parent, until that parent is next edited.
    #[inline]
    pub(crate) fn sibling_order(&self, id: SegmentId) -> u32 {
        self.segment(id).position
    }

    /// The parent segment, and the index there of the link to `id`.
    pub(crate) fn place_of(&self, id: SegmentId) -> Option<(SegmentId, usize)> {
        let segment = self.segment(id);
        let parent = segment.parent?;
        Some((parent, self.segment(parent).entries.index_at(segment.position as usize)))
    }

    #[inline]
    pub(crate) fn len_of(&self, id: SegmentId) -> usize {
        self.segment(id).entries.len()
    }

    #[inline]
    pub(crate) fn entry(&self, id: SegmentId, index: usize) -> Option<&Entry<G, S>> {
        self.segment(id).entries.get(index)
    }

    /// Starts to load a segment, which need not exist.
    #[inline]
    pub(crate) fn prefetch(&self, id: SegmentId) {
        self.segments.prefetch(id.index());
    }

    #[inline]
    pub(crate) fn prefetch_entries(&self, id: SegmentId) {
        self.segment(id).entries.prefetch();
    }

    /// The siblings among the entries at `range`, each with its index.
    #[inline]
    pub(crate) fn siblings(
        &self,
        id: SegmentId,
        range: Range<usize>,
    ) -> impl Iterator<Item = (usize, &Entry<G, S>)> {
        let [before, after] = self.segment(id).entries.runs(range.clone());
        let mut next = 0;
        std::iter::from_fn(move || {
            let entry = before.get(next).or_else(|| after.get(next - before.len()))?.as_ref()?;
            let index = range.start + next;
            next += entry.len();
            Some((index, entry))
        })
    }

    #[inline]
    pub(crate) fn entry_mut(&mut self, id: SegmentId, index: usize) -> Option<&mut Entry<G, S>> {
        self.segment_mut(id).entries.get_mut(index)
    }

    #[inline]
    pub(crate) fn entries(&self, id: SegmentId) -> impl DoubleEndedIterator<Item = &Entry<G, S>> {
        self.segment(id).entries.iter()
    }

    #[inline]
    pub(crate) fn entries_mut(&mut self, id: SegmentId) -> impl Iterator<Item = &mut Entry<G, S>> {
        self.segment_mut(id).entries.iter_mut()
    }

    /// The entries from `index` on, up to the gap or else the end. None of the cells is empty.
    #[inline]
    pub(crate) fn run_from(&mut self, id: SegmentId, index: usize) -> &mut [Option<Entry<G, S>>] {
        self.segment_mut(id).entries.run_from(index)
    }

    /// Inserts one entry. The lengths of the groups around it are the caller's to mend.
    #[inline(always)]
    pub(crate) fn insert_at(&mut self, id: SegmentId, index: usize, entry: Entry<G, S>) {
        self.insert_with(id, index, || entry);
    }

    /// Like [`insert_at`](Self::insert_at), and builds the entry in its cell. `build` must not panic.
    #[inline(always)]
    pub(crate) fn insert_with(
        &mut self,
        id: SegmentId,
        index: usize,
        build: impl FnOnce() -> Entry<G, S>,
    ) {
        let cell = match self.segment_mut(id).entries.append_at(index) {
            Some(cell) => cell,
            None => self.add_cell(id, index),
        };
        let entry = build();
        let link = entry.link();
        // The cell is empty, so there is nothing to drop.
        mem::forget(cell.replace(entry));
        if let Some(child) = link {
            let child = self.segment_mut(child);
            (child.parent, child.position) = (Some(id), index as u32);
        }
    }

    #[inline(never)]
    fn add_cell(&mut self, id: SegmentId, index: usize) -> &mut Option<Entry<G, S>> {
        &mut self.add_cells(id, index, 1)[0]
    }

    #[inline(always)]
    fn add_cells(
        &mut self,
        id: SegmentId,
        index: usize,
        count: usize,
    ) -> &mut [Option<Entry<G, S>>] {
        if !self.segment(id).entries.has_room(index, count) {
            self.make_room(id, index, count);
        }
        self.segment_mut(id).entries.add_cells(index, count)
    }

    /// Hands `count` entries to `sink`. The segments that they link to lose their parent.
    #[inline]
    pub(crate) fn remove_at(
        &mut self,
        id: SegmentId,
        index: usize,
        count: usize,
        mut sink: impl FnMut(Entry<G, S>),
    ) {
        self.edit(id, |table, entries| {
            entries.move_gap(index, |entry, at| table.follow(entry, at));
            for entry in entries.widen_gap(index, count).iter_mut().filter_map(Option::take) {
                entry.link().into_iter().for_each(|child| table.orphan(child));
                sink(entry);
            }
        });
    }

    /// Takes out `count` entries that may well come back. The segments that they link to keep their
    /// parent, and a position that means nothing, until they are [lowered](Self::lower) again or
    /// [orphaned](Self::orphan).
    #[inline]
    pub(crate) fn lift(
        &mut self,
        id: SegmentId,
        index: usize,
        count: usize,
        out: &mut Vec<Option<Entry<G, S>>>,
    ) {
        if !self.segment(id).entries.has_gap_at(index) {
            self.make_room(id, index, 0);
        }
        let start = out.len();
        out.resize_with(start + count, || None);
        out[start..].swap_with_slice(self.segment_mut(id).entries.widen_gap(index, count));
    }

    /// Moves entries that were [lifted](Self::lift) from this segment back in.
    #[inline(always)]
    pub(crate) fn lower(
        &mut self,
        id: SegmentId,
        index: usize,
        lifted: &mut [Option<Entry<G, S>>],
    ) {
        if lifted.is_empty() {
            return;
        }
        for (position, entry) in (index..).zip(&*lifted) {
            entry.iter().for_each(|entry| self.follow(entry, position));
        }
        let cells = self.add_cells(id, index, lifted.len());
        cells.iter_mut().zip(lifted).for_each(|(cell, entry)| mem::swap(cell, entry));
    }

    #[inline]
    pub(crate) fn orphan(&mut self, id: SegmentId) {
        self.segment_mut(id).parent = None;
    }

    /// Exchanges two runs of `count` entries, which do not overlap.
    pub(crate) fn exchange(&mut self, id: SegmentId, first: usize, second: usize, count: usize) {
        self.edit(id, |table, entries| {
            entries.exchange(first, second, count, |entry, at| table.follow(entry, at));
        });
    }

    /// Frees a segment's unused cells if there are more than `tolerated`.
    #[inline(always)]
    pub(crate) fn shrink(&mut self, id: SegmentId, tolerated: usize) {
        let entries = &self.segment(id).entries;
        if entries.capacity() > entries.len() + tolerated {
            self.shrink_to(id, tolerated / 4);
        }
    }

    #[inline(never)]
    fn shrink_to(&mut self, id: SegmentId, spare: usize) {
        self.edit(id, |table, entries| entries.shrink(spare, |entry, at| table.follow(entry, at)));
    }

    #[inline(never)]
    fn make_room(&mut self, id: SegmentId, index: usize, count: usize) {
        self.edit(id, |table, entries| {
            entries.make_room(index, count, |entry, at| table.follow(entry, at));
        });
    }

    /// Lends out one segment's buffer, so that its children can be told where their links go.
    #[inline]
    fn edit(&mut self, id: SegmentId, edit: impl FnOnce(&mut Self, &mut GapBuffer<Entry<G, S>>)) {
        let mut entries = mem::take(&mut self.segment_mut(id).entries);
        edit(self, &mut entries);
        // What it gets back is the empty stand-in.
        mem::forget(mem::replace(&mut self.segment_mut(id).entries, entries));
    }

    #[inline]
    fn follow(&mut self, entry: &Entry<G, S>, position: usize) {
        if let Some(child) = entry.link() {
            self.segment_mut(child).position = position as u32;
        }
    }

    #[inline]
    pub(super) fn segment(&self, id: SegmentId) -> &Segment<G, S, D> {
        &self.segments[id.index()]
    }

    #[inline]
    pub(super) fn segment_mut(&mut self, id: SegmentId) -> &mut Segment<G, S, D> {
        &mut self.segments[id.index()]
    }
}

impl<G, S, D> Index<SegmentId> for SlotTable<G, S, D> {
    type Output = D;

    #[inline]
    fn index(&self, id: SegmentId) -> &D {
        &self.segment(id).data
    }
}

impl<G, S, D> IndexMut<SegmentId> for SlotTable<G, S, D> {
    #[inline]
    fn index_mut(&mut self, id: SegmentId) -> &mut D {
        &mut self.segment_mut(id).data
    }
}
