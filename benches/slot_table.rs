//! Slot table operations at 1k, 100k and 1M groups.
//!
//! A *flat* table keeps every group in one gap buffer. A *chunked* one keeps a hundred groups in
//! each anchored group, as the composer keeps each scope's.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion};
use reprise::{Anchor, SlotError, SlotTable, SlotWriter};

type Table = SlotTable<u32, u64>;
type Writer<'t> = SlotWriter<'t, u32, u64>;

const SIZES: [usize; 3] = [1_000, 100_000, 1_000_000];
const CHUNK: usize = 100;
/// The edits between two untimed restorations of the table.
const BATCH: u64 = 250;

fn insert_row(writer: &mut Writer<'_>) {
    writer.insert_group(0);
    writer.insert_slot(0);
    writer.exit().unwrap();
}

fn remove_row(writer: &mut Writer<'_>) {
    black_box(writer.remove_group()).unwrap();
}

fn flat(groups: usize) -> Table {
    let mut table = Table::new();
    let mut writer = table.writer();
    (0..groups).for_each(|_| insert_row(&mut writer));
    drop(writer);
    table
}

fn chunked(groups: usize) -> (Table, Vec<Anchor>) {
    let mut table = Table::new();
    let mut writer = table.writer();
    let chunk = |_| {
        let anchor = writer.insert_anchored_group(0);
        (1..CHUNK).for_each(|_| insert_row(&mut writer));
        writer.exit().unwrap();
        anchor
    };
    let anchors = (0..groups / CHUNK).map(chunk).collect();
    drop(writer);
    (table, anchors)
}

fn skip(writer: &mut Writer<'_>, count: usize) {
    (0..count).try_for_each(|_| writer.skip()).unwrap();
}

/// Brings the gap to the cursor, and leaves the table as it was.
fn touch(writer: &mut Writer<'_>) {
    writer.move_sibling(0).unwrap();
}

/// Times one of inserting and removing rows at the front; the other restores the table.
fn time_edits(table: &mut Table, iterations: u64, inserts: bool) -> Duration {
    let (mut total, mut left) = (Duration::ZERO, iterations);
    while left > 0 {
        let count = left.min(BATCH);
        left -= count;
        let mut writer = table.writer();
        let start = Instant::now();
        (0..count).for_each(|_| remove_row(&mut writer));
        let removed = Instant::now();
        (0..count).for_each(|_| insert_row(&mut writer));
        total += if inserts { removed.elapsed() } else { removed - start };
        // Moves the gap back to the front.
        writer.rewind();
        touch(&mut writer);
    }
    total
}

fn flat_table(criterion: &mut Criterion, size: usize) {
    let id = |name| BenchmarkId::new(name, size);
    let mut group = criterion.benchmark_group("slot_table");
    let mut table = flat(size);
    touch(&mut table.writer());
    for (name, inserts) in [("insert", true), ("remove", false)] {
        group.bench_function(id(name), |bencher| {
            bencher.iter_custom(|iterations| time_edits(&mut table, iterations, inserts));
        });
    }
    group.bench_function(id("move_past_neighbour"), |bencher| {
        let mut writer = table.writer();
        bencher.iter(|| writer.move_sibling(1));
    });
    group.bench_function(id("skip"), |bencher| {
        let mut reader = table.reader();
        bencher.iter(|| {
            if black_box(reader.skip()) == Err(SlotError::EndOfGroup) {
                reader.rewind();
            }
        });
    });
    // Both go there and back, and include the skips that lead there.
    for (name, distance) in [("gap_near", 8), ("gap_far", size - 1)] {
        group.bench_function(id(name), |bencher| {
            let mut writer = table.writer();
            bencher.iter(|| {
                skip(&mut writer, distance);
                touch(&mut writer);
                writer.rewind();
                touch(&mut writer);
            });
        });
    }
}

fn chunked_table(criterion: &mut Criterion, size: usize) {
    let id = |name| BenchmarkId::new(name, size);
    let mut group = criterion.benchmark_group("slot_table");
    let (mut table, anchors) = chunked(size);
    let ends = [anchors[0], anchors[anchors.len() - 1]];
    group.bench_function(id("anchor_look_up"), |bencher| {
        let mut rng = fastrand::Rng::with_seed(1);
        bencher.iter(|| table.group(anchors[rng.usize(..anchors.len())]).copied());
    });
    group.bench_function(id("edit_both_ends_by_anchor"), |bencher| {
        let mut writer = table.writer();
        bencher.iter(|| {
            for end in ends {
                writer.enter_anchor(end).unwrap();
                touch(&mut writer);
            }
        });
    });
    group.bench_function(id("move_between_both_ends"), |bencher| {
        let mut writer = table.writer();
        bencher.iter(|| {
            for end in ends {
                writer.enter_anchor(end).unwrap();
                writer.move_here(anchors[1]).unwrap();
            }
        });
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for size in SIZES {
        flat_table(&mut criterion, size);
        chunked_table(&mut criterion, size);
    }
    criterion.final_summary();
}
