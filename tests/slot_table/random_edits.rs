//! Random calls, legal or not, must do to the table what they do to the model.

use fastrand::Rng;
use reprise::{Anchor, SlotTable, SlotWriter};

use crate::model::{Child, Group, Model, read_rest};

struct Run {
    seed: u64,
    rng: Rng,
    model: Model,
    /// Those that are gone too.
    anchors: Vec<Anchor>,
}

impl Run {
    fn new(seed: u64) -> Self {
        Self { seed, rng: Rng::with_seed(seed), model: Model::default(), anchors: Vec::new() }
    }

    /// Makes one call on both.
    fn call(&mut self, writer: &mut SlotWriter<'_, u32, u32>) {
        let Self { seed, rng, model, anchors } = self;
        let (kind, value) = (rng.u32(..24), rng.u32(..1000));
        let anchor = rng.choice(anchors.iter().copied());
        macro_rules! agree {
            ($table:expr, $model:expr) => {
                assert_eq!($table, $model, "seed {seed}, call of kind {kind}")
            };
        }
        match (kind, anchor) {
            (0..=1, _) => {
                writer.insert_slot(value);
                model.insert(Child::Slot(value));
                model.index += 1;
            }
            (2..=5, _) => {
                let anchor = (kind == 2).then(|| writer.insert_anchored_group(value));
                if anchor.is_none() {
                    writer.insert_group(value);
                }
                anchors.extend(anchor);
                model.insert(Child::Group(Group { data: value, anchor, children: Vec::new() }));
                model.enter().unwrap();
            }
            (6..=8, _) => agree!(writer.exit(), model.exit()),
            (9..=10, _) => agree!(writer.enter().copied(), model.enter()),
            (11, _) => {
                writer.rewind();
                model.index = 0;
            }
            (12, _) => {
                let old = model.slot().map(|slot| std::mem::replace(slot, value));
                model.index += usize::from(old.is_ok());
                agree!(writer.set_slot(value), old);
            }
            (13, _) => {
                let old = model.slot().copied().inspect(|_| _ = model.remove(0));
                agree!(writer.remove_slot(), old);
            }
            (14, _) => {
                let data = model.group().map(|group| group.data);
                agree!(writer.remove_group(), data.inspect(|_| _ = model.remove(0)));
            }
            (15, _) => {
                let ahead = rng.usize(..4);
                agree!(
                    writer.move_sibling(ahead),
                    model.remove(ahead).map(|child| model.insert(child))
                );
            }
            (16, _) => {
                let anchor = writer.anchor();
                if let (Ok(anchor), Ok(group @ Group { anchor: None, .. })) =
                    (anchor, model.group())
                {
                    assert!(!anchors.contains(&anchor), "seed {seed}: an anchor was used again");
                    group.anchor = Some(anchor);
                    anchors.push(anchor);
                }
                agree!(anchor.map(Some), model.group().map(|group| group.anchor));
            }
            (17, Some(anchor)) => {
                agree!(writer.seek(anchor), model.path(anchor).map(|path| model.go_to(path)));
            }
            (18, Some(anchor)) => {
                let inside = model.path(anchor).map(|path| [path, vec![0]].concat());
                agree!(writer.enter_anchor(anchor), inside.map(|path| model.go_to(path)));
            }
            (19..=20, Some(anchor)) => agree!(writer.move_here(anchor), model.move_here(anchor)),
            (21, _) => agree!(
                writer.group_mut().map(|data| *data = value),
                model.group().map(|group| group.data = value)
            ),
            _ => agree!(writer.skip(), model.skip()),
        }
        agree!(writer.peek(), model.peek());
    }

    fn compare(&mut self, table: &SlotTable<u32, u32>) {
        let seed = self.seed;
        assert_eq!(table.check(), Ok(()), "seed {seed}");
        assert_eq!(read_rest(&mut table.reader()), self.model.top, "seed {seed}");
        let Some(anchor) = self.rng.choice(self.anchors.iter().copied()) else {
            return;
        };
        let path = self.model.path(anchor);
        assert_eq!(table.path(anchor), path, "seed {seed}");
        assert_eq!(table.contains(anchor), path.is_ok(), "seed {seed}");
        let Ok(path) = path else { return };

        // A reader that has jumped finds its way out through every group around it.
        let cursor = (self.model.open.clone(), self.model.index);
        self.model.go_to(path);
        assert_eq!(table.group(anchor), Ok(&self.model.group().unwrap().data));
        let mut reader = table.reader();
        if self.rng.bool() {
            reader.seek(anchor).unwrap();
        } else {
            reader.enter_anchor(anchor).unwrap();
            self.model.enter().unwrap();
        }
        loop {
            assert_eq!(reader.peek(), self.model.peek(), "seed {seed}");
            let exited = reader.exit();
            assert_eq!(exited, self.model.exit(), "seed {seed}");
            if exited.is_err() {
                break;
            }
        }
        (self.model.open, self.model.index) = cursor;
    }

    /// A new writer where the last one was.
    fn resume<'t>(&self, table: &'t mut SlotTable<u32, u32>) -> SlotWriter<'t, u32, u32> {
        let mut writer = table.writer();
        for &index in &self.model.open {
            (0..index).for_each(|_| writer.skip().unwrap());
            writer.enter().unwrap();
        }
        (0..self.model.index).for_each(|_| writer.skip().unwrap());
        writer
    }
}

fn run(seeds: std::ops::Range<u64>, writers: usize, calls_each: usize) {
    for seed in seeds {
        let (mut run, mut table) = (Run::new(seed), SlotTable::new());
        for _ in 0..writers {
            let mut writer = run.resume(&mut table);
            (0..calls_each).for_each(|_| run.call(&mut writer));
            drop(writer);
            run.compare(&table);
        }
    }
}

#[test]
fn the_table_is_well_formed_and_equals_the_model_after_every_edit() {
    run(0..60, 300, 1);
}

#[test]
fn a_writer_that_stays_open_across_many_edits_equals_the_model() {
    run(100..300, 20, 40);
}
