//! Snapshots and transactions, as users see them.

use std::convert::Infallible;
use std::fmt;
use std::sync::{Arc, OnceLock};

use super::branch::{Branch, Callback, Mode};
use super::{ApplyError, Current};
use crate::snapshot::info::StateInfo;
use crate::snapshot::store::Stamp;

/// A read-only view of all state as it was at one moment. Dropping it frees the old values.
///
/// It can be sent to and shared with other threads.
///
/// ```
/// use reprise::{Snapshot, State};
///
/// let name = State::new("old");
/// let before = Snapshot::take();
/// name.set("new");
/// assert_eq!(before.enter(|| name.get()), "old");
/// ```
#[must_use = "a snapshot does nothing unless it is entered"]
pub struct Snapshot(Arc<Branch>);

impl Snapshot {
    /// Takes a snapshot of what this thread sees: the global state, or the snapshot it is in.
    #[track_caller]
    pub fn take() -> Self {
        Self(Branch::read_only(&Current::get()))
    }

    /// Runs `block` in this snapshot. Writing state there panics.
    pub fn enter<R>(&self, block: impl FnOnce() -> R) -> R {
        let _entered = self.0.clone().enter();
        block()
    }

    /// Calls `observer` for each tracked read in this snapshot and in those taken in it later.
    ///
    /// # Panics
    /// If the snapshot already has a read observer.
    #[track_caller]
    pub fn on_read(self, observer: impl Fn(StateInfo) + Send + Sync + 'static) -> Self {
        set_observer(&self.0.on_read, Box::new(observer));
        self
    }
}

/// An isolated copy of all state. Its writes stay private until [`apply`](Self::apply) shows them
/// all at once, and vanish if it is dropped first.
///
/// It can be sent to and shared with other threads. Snapshots nest up to 256 deep.
///
/// ```
/// use reprise::{MutableSnapshot, State};
///
/// let name = State::new("old");
/// let draft = MutableSnapshot::take();
/// draft.enter(|| name.set("new"));
/// assert_eq!(name.get(), "old");
/// draft.apply()?;
/// assert_eq!(name.get(), "new");
/// # Ok::<(), reprise::ApplyError>(())
/// ```
#[must_use = "a snapshot's writes vanish unless it is applied"]
pub struct MutableSnapshot(Arc<Branch>);

impl MutableSnapshot {
    /// Takes a snapshot of what this thread sees. Taken inside another mutable snapshot, it will
    /// apply to that one.
    ///
    /// # Panics
    /// Inside a read-only snapshot.
    #[track_caller]
    pub fn take() -> Self {
        Self(Branch::new(&Current::get(), Mode::Mutable))
    }

    /// Runs `block` in this snapshot.
    pub fn enter<R>(&self, block: impl FnOnce() -> R) -> R {
        let _entered = self.0.clone().enter();
        block()
    }

    /// Shows all the writes at once, to the parent snapshot or else to everyone.
    ///
    /// If someone else has written one of the same states meanwhile, the two writes agree when
    /// they are equivalent and this snapshot never read that state, `peek` aside. Otherwise the
    /// state's [`Policy`](crate::Policy) has to merge them. States that were only read never
    /// conflict; [`transact`] checks those too.
    ///
    /// # Errors
    /// See [`ApplyError`]. Nothing has changed then.
    #[track_caller]
    pub fn apply(self) -> Result<(), ApplyError> {
        self.0.apply()
    }

    /// Calls `observer` for each tracked read in this snapshot and in those taken in it.
    ///
    /// # Panics
    /// If the snapshot already has a read observer.
    #[track_caller]
    pub fn on_read(self, observer: impl Fn(StateInfo) + Send + Sync + 'static) -> Self {
        set_observer(&self.0.on_read, Box::new(observer));
        self
    }

    /// Calls `observer` after each write that changes a state in this snapshot or a nested one.
    ///
    /// # Panics
    /// If the snapshot already has a write observer.
    #[track_caller]
    pub fn on_write(self, observer: impl Fn(StateInfo) + Send + Sync + 'static) -> Self {
        set_observer(&self.0.on_write, Box::new(observer));
        self
    }
}

impl Drop for MutableSnapshot {
    fn drop(&mut self) {
        // A nested snapshot can keep the branch alive, but not its writes or its moment.
        let _view = self.0.contents.lock().view.take();
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").finish_non_exhaustive()
    }
}

impl fmt::Debug for MutableSnapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MutableSnapshot").finish_non_exhaustive()
    }
}

#[track_caller]
fn set_observer(slot: &OnceLock<Callback>, observer: Callback) {
    assert!(
        slot.set(observer).is_ok(),
        "this snapshot already has such an observer: call both from one closure"
    );
}

/// Runs `block` on the global state, whichever snapshot this thread is in.
///
/// ```
/// use reprise::{MutableSnapshot, State, global};
///
/// let attempts = State::new(0);
/// let draft = MutableSnapshot::take();
/// draft.enter(|| global(|| attempts.set(1)));
/// drop(draft);
/// assert_eq!(attempts.get(), 1);
/// ```
pub fn global<R>(block: impl FnOnce() -> R) -> R {
    let _entered = Current::Global.enter(Stamp::LATEST);
    block()
}

/// Runs `block` as one serializable transaction: as if nothing else ran meanwhile.
///
/// If anything that it read or wrote was changed by someone else, its writes are discarded and it
/// runs again, so it should have no other effects. If it panics, its writes are discarded.
///
/// ```
/// use reprise::{State, transact};
///
/// let (checking, savings) = (State::new(100), State::new(0));
/// transact(|| {
///     let amount = checking.get().min(30);
///     checking.update(|balance| *balance -= amount);
///     savings.update(|balance| *balance += amount);
/// });
/// assert_eq!((checking.get(), savings.get()), (70, 30));
/// ```
///
/// # Panics
/// Inside a read-only snapshot.
#[track_caller]
pub fn transact<R>(mut block: impl FnMut() -> R) -> R {
    let Ok(result) = try_transact(|| Ok::<_, Infallible>(block()));
    result
}

/// Like [`transact`], but discards the writes if `block` fails.
///
/// # Errors
/// The error of `block`.
///
/// # Panics
/// Inside a read-only snapshot.
#[track_caller]
pub fn try_transact<R, E>(mut block: impl FnMut() -> Result<R, E>) -> Result<R, E> {
    let mut from = Current::get();
    loop {
        let attempt = MutableSnapshot(Branch::new(&from, Mode::Serializable));
        let result = attempt.enter(&mut block)?;
        match attempt.apply() {
            Ok(()) => return Ok(result),
            // A frame's pin never catches up, so another attempt on it would fail the same way.
            Err(ApplyError::Conflict(_)) if matches!(from, Current::Pass(_)) => {
                from = Current::Global;
            }
            Err(ApplyError::Conflict(_)) => {}
            Err(error) => panic!("the transaction cannot be applied: {error}"),
        }
    }
}
