//! Reading and writing one cell in the current view.
//!
//! The steps of a write are inlined into `set` and `modify`: passing values between them through
//! memory would cost as much as the write itself.

use std::iter;
use std::panic::Location;
use std::sync::Arc;

use super::context::is_global;
use super::overlay::Write;
use super::{Current, Pin, WriteBan, horizon};
use crate::snapshot::info::Place;
use crate::snapshot::store::{Commit, Stamp, StateCell, Update, Version};
use crate::snapshot::sync::MutexGuard;
use crate::snapshot::track;
use crate::snapshot::value::{Ref, Shared, Value, is_primitive};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// Only a transaction takes note of it.
    Peek,
    /// The read that an `update` starts from: it subscribes nobody, but the write is not blind.
    Update,
    Tracked,
}

/// What entitles a writer to replace a version.
pub(super) enum Claim<'a> {
    /// It holds the writer lock, until the write is done.
    Locked { _writer: MutexGuard<'a, ()> },
    /// The same, in the lock's quick form.
    Updating(Update<'a>),
    /// Nothing: the write fails if this is no longer the latest version, or someone has the lock.
    Over(Stamp),
}

#[inline(always)]
pub(crate) fn read<T: Send + Sync + 'static>(cell: &Arc<StateCell>, access: Access) -> Ref<T> {
    if !is_primitive::<T>() {
        return Ref::from_shared(read_shared(cell, access));
    }
    let Some((stamp, bits)) = cell.bits_before(horizon()) else {
        return Ref::from_bits(read_bits(cell, access));
    };
    if access == Access::Tracked {
        track::cell_read(cell, stamp);
    }
    Ref::from_bits(bits)
}

/// Kept out of line, so that the rest of a primitive's read is small enough to inline.
#[inline(never)]
fn read_bits(cell: &Arc<StateCell>, access: Access) -> u64 {
    match read_value(cell, access) {
        Value::Bits(bits) => bits,
        Value::Shared(_) => unreachable!("a primitive is kept as bits"),
    }
}

/// Unlike a `Value`, its result is passed in registers.
#[inline(never)]
fn read_shared(cell: &Arc<StateCell>, access: Access) -> Shared {
    read_value(cell, access).into_shared().expect("only a primitive is kept as bits")
}

#[inline(always)]
fn read_value(cell: &Arc<StateCell>, access: Access) -> Value {
    let version = version(cell, access);
    if access == Access::Tracked {
        track::cell_read(cell, version.stamp);
    }
    version.value
}

/// The version in the current view. Snapshots hear of the read; the tracker is left to the caller.
#[inline(always)]
pub(crate) fn version(cell: &Arc<StateCell>, access: Access) -> Version {
    cell.version_before(horizon()).unwrap_or_else(|| version_in_view(cell, access))
}

#[inline(never)]
fn version_in_view(cell: &Arc<StateCell>, access: Access) -> Version {
    let current = Current::get();
    current.record_read(cell, access);
    current.version(cell)
}

/// Replaces the value. It takes the writer lock only if another writer gets in the way.
#[inline]
#[track_caller]
pub(crate) fn set(cell: &Arc<StateCell>, value: Value) {
    match value {
        Value::Bits(bits) if is_global() => set_global_bits(cell, bits),
        value => set_anywhere(cell, value),
    }
}

/// The commonest write, in which the value never leaves the registers.
#[inline(never)]
#[track_caller]
fn set_global_bits(cell: &Arc<StateCell>, bits: u64) {
    WriteBan::check(cell);
    let (new, written_at) = (|| Value::Bits(bits), Location::caller());
    let is_done = cell.bits_before(Stamp::LATEST).is_some_and(|(stamp, old)| {
        is_equivalent(cell, &Value::Bits(old), &new())
            || commit(cell, new(), written_at, (Claim::Over(stamp), &mut Value::Bits(old)), None)
                .is_ok()
    });
    if !is_done {
        set_anywhere(cell, new());
    }
}

#[inline(never)]
#[track_caller]
fn set_anywhere(cell: &Arc<StateCell>, value: Value) {
    let current = Current::get();
    current.admit_write(cell, Access::Peek);
    let mut old = current.overwritten(cell);
    if !is_equivalent(cell, &old.value, &value)
        && let Err(value) =
            current.write(cell, value, Location::caller(), (Claim::Over(old.stamp), &mut old.value))
    {
        modify(cell, Access::Peek, |_| value);
    }
}

/// Atomically replaces the value with what `next` makes of it.
#[inline]
#[track_caller]
pub(crate) fn modify(cell: &Arc<StateCell>, access: Access, next: impl FnOnce(&Value) -> Value) {
    let mut next = Some(next);
    modify_erased(cell, access, &mut |old| next.take().expect("it is called once")(old));
}

#[track_caller]
fn modify_erased(cell: &Arc<StateCell>, access: Access, next: &mut dyn FnMut(&Value) -> Value) {
    let current = Current::get();
    current.admit_write(cell, access);
    // Declared before the writer lock, so that they are dropped after it.
    let (mut old, new);
    let claim;
    (claim, old) = current.lock_writer(cell);
    new = {
        let _ban = WriteBan::while_writing();
        next(&old)
    };
    if !is_equivalent(cell, &old, &new) {
        let written = current.write(cell, new, Location::caller(), (claim, &mut old));
        debug_assert!(written.is_ok(), "the writer lock keeps other writers out");
    }
}

#[inline]
fn is_equivalent(cell: &StateCell, old: &Value, new: &Value) -> bool {
    let _ban = WriteBan::while_writing();
    (cell.rules.equivalent)(old, new)
}

impl Current {
    #[inline(always)]
    #[track_caller]
    fn admit_write(&self, cell: &Arc<StateCell>, access: Access) {
        WriteBan::check(cell);
        if let Self::Branch(branch) = self {
            branch.admit_write(cell, access);
        }
    }

    /// Takes the writer lock, and returns the value that it guards.
    #[inline(always)]
    fn lock_writer<'a>(&'a self, cell: &'a Arc<StateCell>) -> (Claim<'a>, Value) {
        if let Self::Branch(branch) = self {
            let _writer = branch.writer.lock();
            return (Claim::Locked { _writer }, self.overwritten(cell).value);
        }
        if let Some((update, latest)) = cell.try_update() {
            return (Claim::Updating(update), latest);
        }
        (Claim::Locked { _writer: cell.lock_writer() }, cell.version_at(Stamp::LATEST).value)
    }

    /// The version that a write would replace. A pass writes over the latest, seen or not.
    #[inline(always)]
    fn overwritten(&self, cell: &Arc<StateCell>) -> Version {
        match self {
            Self::Branch(branch) => branch.with_view(|view| view.version(cell)),
            _ => cell.version_at(Stamp::LATEST),
        }
    }

    /// Gives the value back if the claim does not hold.
    #[inline(always)]
    fn write(
        &self,
        cell: &Arc<StateCell>,
        value: Value,
        written_at: Place,
        claim: (Claim<'_>, &mut Value),
    ) -> Result<(), Value> {
        match self {
            Self::Branch(branch) => branch.write(cell, value, written_at, claim.0),
            _ => commit(
                cell,
                value,
                written_at,
                claim,
                self.pin().filter(|pin| pin.is_up_to_date(cell)),
            ),
        }
    }
}

/// Commits one write over `old`, which `pin` then shows.
#[inline(always)]
fn commit(
    cell: &Arc<StateCell>,
    value: Value,
    written_at: Place,
    (mut claim, old): (Claim<'_>, &mut Value),
    pin: Option<&Pin>,
) -> Result<(), Value> {
    // Declared first, so that they are dropped after every lock.
    let (unseen, _replaced);
    let mut commit = Commit::default();
    commit.prepare(cell, &value);
    let mut installer = commit.begin();
    let locked = cell.lock();
    match &mut claim {
        Claim::Over(stamp) if !locked.is_free_at(*stamp) => return Err(value),
        Claim::Updating(update) => update.end_with(&locked),
        _ => {}
    }
    if let Some(pin) = pin {
        let version = Version { stamp: installer.stamp, value: value.clone() };
        unseen = Pin::as_author(Some(pin), |author| {
            installer.install(locked, value, written_at, author)
        });
        drop(installer);
        _replaced = pin.show(Write { cell: cell.clone(), version, written_at });
    } else {
        unseen = installer.install(locked, value, written_at, &mut None);
        drop(installer);
    }
    drop(claim);
    commit.announce(iter::once_with(|| cell.info()));
    if let (Value::Shared(old), Some(unseen)) = (old, unseen) {
        old.absorb(unseen);
    }
    Ok(())
}
