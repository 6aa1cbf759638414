//! What the host does to a running program.

use fastrand::Rng;

use crate::world::{Edit, LISTS, ListEdit, STATES, WIDE_LIST};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Action {
    Edit(Edit),
    /// Runs frames until none is needed, and checks everything.
    Settle,
    /// Runs up to this many frames that pause at once. The frame may be left unfinished.
    Slices(usize),
    SetContent,
    SetContentWithReuse,
    /// Each of these ends the composition and starts another.
    DropComposition,
    DisposeComposition,
    /// Takes the composition out of the frames, until the next `Settle` applies it.
    Pause,
    /// Resumes the paused composition up to this many times.
    Resume(usize),
    /// Prefetches one item of each subcomposer, for up to this many slices.
    Prefetch {
        key: u32,
        slices: usize,
    },
}

/// Half of all scripts only edit and settle, which lets the most be checked.
pub(crate) fn script(rng: &mut Rng, steps: usize) -> Vec<Action> {
    let meddles = rng.bool();
    let wide = if rng.u8(..40) == 0 { 900 } else { rng.usize(20..80) };
    let fill = |(list, count)| Edit::List { list, how: ListEdit::Insert(count), seed: rng.u8(..) };
    let mut script: Vec<_> =
        [3, 3, wide].into_iter().enumerate().map(fill).map(Action::Edit).collect();
    for _ in 0..steps {
        script.push(Action::Settle);
        for _ in 0..rng.usize(1..=4) {
            script.push(Action::Edit(edit(rng)));
            if meddles && rng.bool() {
                script.push(meddling(rng));
            }
        }
    }
    // Some end with work outstanding, for the disposal to deal with.
    script.extend(rng.bool().then_some(Action::Settle));
    script
}

fn meddling(rng: &mut Rng) -> Action {
    match rng.u32(..20) {
        0 => Action::SetContent,
        1 => Action::SetContentWithReuse,
        2 => Action::DropComposition,
        3 => Action::DisposeComposition,
        4..=5 => Action::Pause,
        6..=9 => Action::Resume(rng.usize(1..8)),
        10..=12 => Action::Prefetch { key: rng.u32(..5), slices: rng.usize(1..4) },
        _ => Action::Slices(rng.usize(1..8)),
    }
}

pub(crate) fn edit(rng: &mut Rng) -> Edit {
    if rng.u8(..5) < 3 {
        return Edit::Set { state: rng.usize(..STATES), value: rng.u32(..4) };
    }
    let list = rng.usize(..LISTS);
    let count = if list == WIDE_LIST && rng.bool() { rng.usize(1..40) } else { rng.usize(1..3) };
    let how = match rng.u8(..12) {
        0..=2 => ListEdit::Insert(count),
        3..=5 => ListEdit::Remove(count),
        6..=7 => ListEdit::Change,
        8 => ListEdit::Swap,
        9 => ListEdit::Move,
        10 => ListEdit::Reverse,
        _ => ListEdit::Shuffle,
    };
    Edit::List { list, how, seed: rng.u8(..) }
}
