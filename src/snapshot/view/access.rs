//! Reading and writing one cell in the current view.

use std::iter;
use std::panic::Location;
use std::sync::Arc;

use super::overlay::Write;
use super::{Current, Pin, WriteBan, horizon};
use crate::snapshot::store::{Commit, Stamp, StateCell, Version};
use crate::snapshot::track;
use crate::snapshot::value::{Ref, Value, is_primitive};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    /// Only a transaction takes note of it.
    Peek,
    /// The read that an `update` starts from: it subscribes nobody, but the write is not blind.
    Update,
    Tracked,
}

#[inline]
pub(crate) fn read<T: Send + Sync + 'static>(cell: &Arc<StateCell>, access: Access) -> Ref<T> {
    if is_primitive::<T>()
        && let Some((stamp, bits)) = cell.bits_before(horizon())
    {
        if access == Access::Tracked {
            track::cell_read(cell, stamp);
        }
        return Ref::from_bits(bits);
    }
    read_value(cell, access).into_ref()
}

fn read_value(cell: &Arc<StateCell>, access: Access) -> Value {
    let version = version(cell, access);
    if access == Access::Tracked {
        track::cell_read(cell, version.stamp);
    }
    version.value
}

/// The version in the current view. Snapshots hear of the read; the tracker is left to the caller.
#[inline]
pub(crate) fn version(cell: &Arc<StateCell>, access: Access) -> Version {
    cell.version_before(horizon()).unwrap_or_else(|| {
        let current = Current::get();
        current.record_read(cell, access);
        current.version(cell)
    })
}

/// Atomically replaces the value with what `change` makes of it, unless that is `None`.
///
/// `change` should leave whatever it discards to its caller, to be dropped with no lock held.
#[inline]
#[track_caller]
pub(crate) fn modify<T: Send + Sync + 'static>(
    cell: &Arc<StateCell>,
    access: Access,
    change: impl FnOnce(&Value) -> Option<Value>,
) {
    WriteBan::check(cell);
    let written_at = Location::caller();
    let current = Current::get();
    let pin = match &current {
        Current::Global => None,
        Current::Pass(pin) => Some(pin),
        Current::Branch(branch) => return branch.modify(cell, access, change),
    };

    // Declared before the writer lock, so that it is dropped after it.
    let old;
    let writer = cell.writer.lock();
    old = match is_primitive::<T>()
        .then(|| cell.bits_before(Stamp::LATEST))
        .flatten()
    {
        Some((_, bits)) => Value::Bits(bits),
        None => cell.version_at(Stamp::LATEST).value,
    };
    let ban = WriteBan::while_writing();
    let Some(value) = change(&old) else { return };
    drop(ban);

    let mut commit = Commit::default();
    commit.prepare(cell, &value);
    let _garbage = match pin.filter(|pin| pin.is_up_to_date(cell)) {
        None => (
            commit.begin().install(cell, value, written_at, &mut None),
            None,
        ),
        Some(pin) => Pin::as_author(Some(pin), |author| {
            let mut installer = commit.begin();
            let version = Version {
                stamp: installer.stamp,
                value: value.clone(),
            };
            let unseen = installer.install(cell, value, written_at, author);
            drop(installer);
            (
                unseen,
                pin.show(Write {
                    cell: cell.clone(),
                    version,
                    written_at,
                }),
            )
        }),
    };
    drop(writer);
    commit.announce(iter::once_with(|| cell.info()));
}
