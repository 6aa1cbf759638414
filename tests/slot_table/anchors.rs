use reprise::{Anchor, SlotError, SlotTable};

/// `outer { a { b }, c }`, with anchors on `a`, `b` and `c`.
fn nested() -> (SlotTable<&'static str, u32>, [Anchor; 3]) {
    let mut table = SlotTable::new();
    let mut writer = table.writer();
    writer.insert_group("outer");
    let a = writer.insert_anchored_group("a");
    let b = writer.insert_anchored_group("b");
    writer.exit().unwrap();
    writer.exit().unwrap();
    let c = writer.insert_anchored_group("c");
    drop(writer);
    (table, [a, b, c])
}

#[test]
fn an_anchor_follows_its_group_through_inserts_removals_and_moves() {
    let (mut table, [a, b, c]) = nested();
    table.writer().insert_slot(1);
    assert_eq!(table.path(b), Ok(vec![1, 0, 0]));
    table.writer().remove_slot().unwrap();
    assert_eq!(table.path(b), Ok(vec![0, 0, 0]));

    let mut writer = table.writer();
    writer.seek(a).unwrap();
    writer.move_sibling(1).unwrap();
    drop(writer);
    assert_eq!(table.path(b), Ok(vec![0, 1, 0]));

    let mut writer = table.writer();
    writer.enter_anchor(c).unwrap();
    writer.move_here(a).unwrap();
    drop(writer);
    assert_eq!(table.path(b), Ok(vec![0, 0, 0, 0]));
    assert_eq!(table.group(b), Ok(&"b"));
}

#[test]
fn a_group_has_one_anchor_and_anchoring_it_keeps_those_inside() {
    let (mut table, [_, b, _]) = nested();
    assert_eq!(table.reader().anchor(), None);
    let outer = table.writer().anchor().unwrap();
    assert_eq!(table.writer().anchor(), Ok(outer));
    assert_eq!(table.reader().anchor(), Some(outer));
    assert_eq!(table.path(b), Ok(vec![0, 0, 0]));
}

#[test]
fn the_anchors_in_a_removed_group_are_gone_for_good() {
    let (mut table, [a, b, c]) = nested();
    let mut writer = table.writer();
    writer.seek(a).unwrap();
    assert_eq!(writer.remove_group(), Ok("a"));
    writer.insert_anchored_group("in the room of a");
    writer.insert_anchored_group("in the room of b");
    for gone in [a, b] {
        assert!(!writer.contains(gone));
        assert_eq!(writer.seek(gone), Err(SlotError::AnchorGone));
        assert_eq!(writer.move_here(gone), Err(SlotError::AnchorGone));
    }
    drop(writer);
    assert_eq!(table.group(c), Ok(&"c"));
}

#[test]
fn an_anchor_from_another_table_is_refused() {
    let ((mut table, _), (_twin, [foreign, ..])) = (nested(), nested());
    let refused = Err(SlotError::ForeignAnchor);
    assert!(!table.contains(foreign));
    assert_eq!(table.group(foreign).map(drop), refused);
    assert_eq!(table.path(foreign).map(drop), refused);
    assert_eq!(table.reader().seek(foreign), refused);
    assert_eq!(table.reader().enter_anchor(foreign), refused);
    assert_eq!(table.writer().move_here(foreign), refused);
}

#[test]
fn a_group_cannot_move_into_itself() {
    let (mut table, [a, b, _]) = nested();
    let mut writer = table.writer();
    writer.enter_anchor(b).unwrap();
    assert_eq!(writer.move_here(a), Err(SlotError::MoveIntoItself));
    assert_eq!(writer.move_here(b), Err(SlotError::MoveIntoItself));
}

#[test]
fn groups_that_leave_one_by_one_free_their_room_and_their_anchors_stay_gone() {
    const GROUPS: usize = 20_000;

    let (mut table, mut anchors) = (SlotTable::<usize, ()>::new(), Vec::with_capacity(GROUPS));
    let held = allocation_counter::measure(|| {
        let mut writer = table.writer();
        for group in 0..GROUPS {
            anchors.push(writer.insert_anchored_group(group));
            writer.exit().unwrap();
        }
        writer.rewind();
        (0..GROUPS - 5).for_each(|group| assert_eq!(writer.remove_group(), Ok(group)));
    });
    assert!(held.bytes_current < 300_000, "{held:?}");
    for (group, &anchor) in anchors.iter().enumerate() {
        let expected = if group < GROUPS - 5 { Err(SlotError::AnchorGone) } else { Ok(&group) };
        assert_eq!(table.group(anchor), expected);
    }
    table.check().unwrap();
}
