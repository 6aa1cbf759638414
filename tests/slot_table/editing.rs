use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use reprise::{SlotItem, SlotTable};

#[test]
fn many_readers_keep_their_own_places() {
    let mut table = SlotTable::<(), u32>::new();
    (1..=2).for_each(|value| table.writer().insert_slot(value));
    let (mut first, mut second) = (table.reader(), table.reader());
    assert_eq!(first.slot(), Ok(&2));
    assert_eq!(first.clone().slot(), Ok(&1));
    assert_eq!(second.slot(), Ok(&2));
    assert_eq!(first.slot(), Ok(&1));
}

#[test]
fn a_group_is_one_child_whatever_it_gains() {
    let mut table = SlotTable::new();
    table.writer().insert_slot(9);
    let mut writer = table.writer();
    writer.insert_group("outer");
    writer.insert_group("inner");
    (0..100).for_each(|value| writer.insert_slot(value));
    drop(writer);
    let mut reader = table.reader();
    reader.skip().unwrap();
    assert_eq!(reader.peek(), Some(SlotItem::Slot(&9)));
}

#[test]
fn the_dump_shows_the_tree() {
    let mut table = SlotTable::new();
    let mut writer = table.writer();
    writer.insert_group("list");
    writer.insert_anchored_group("row");
    writer.insert_slot(1);
    writer.exit().unwrap();
    writer.insert_slot(2);
    drop(writer);
    let lines = [
        "SlotTable",
        "  group \"list\"",
        "    anchored group \"row\"",
        "      slot 1",
        "    slot 2",
    ];
    assert_eq!(format!("{table:?}"), lines.join("\n"));
}

#[test]
fn a_very_deep_table_needs_no_stack() {
    const DEPTH: usize = 100_000;
    for anchor_every in [1, 7, DEPTH] {
        let mut table = SlotTable::<usize, ()>::new();
        let mut writer = table.writer();
        for depth in 1..DEPTH {
            match depth % anchor_every {
                0 => _ = writer.insert_anchored_group(depth),
                _ => writer.insert_group(depth),
            }
        }
        let deepest = writer.insert_anchored_group(DEPTH);
        drop(writer);
        assert_eq!(table.check(), Ok(()));
        assert_eq!(table.path(deepest).map(|path| path.len()), Ok(DEPTH));
        assert!(format!("{table:?}").ends_with("[depth 100000] anchored group 100000"));
        assert_eq!(table.writer().remove_group(), Ok(1));
        assert!(table.is_empty() && !table.contains(deepest));
    }
}

#[test]
fn a_panicking_destructor_leaves_the_table_whole_and_leaks_nothing() {
    struct Value {
        panics: bool,
        _alive: Rc<()>,
    }
    impl Drop for Value {
        fn drop(&mut self) {
            if self.panics {
                resume_unwind(Box::new(()));
            }
        }
    }
    let alive = Rc::new(());
    let mut table = SlotTable::new();
    let mut writer = table.writer();
    writer.insert_group(());
    for panics in [false, true, false] {
        writer.insert_anchored_group(());
        writer.insert_slot(Value { panics, _alive: alive.clone() });
    }
    drop(writer);
    let removal = catch_unwind(AssertUnwindSafe(|| {
        let mut writer = table.writer();
        writer.enter()?;
        writer.remove_group()
    }));
    assert!(removal.is_err());
    assert_eq!(table.check(), Ok(()));
    assert_eq!(Rc::strong_count(&alive), 1);
}
