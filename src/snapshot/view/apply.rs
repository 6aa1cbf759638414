//! Applying a mutable snapshot to its parent or to the global state.

use std::sync::Arc;
use std::{error, fmt, mem};

use foldhash::HashMap;
use smallvec::SmallVec;

use super::branch::{Branch, Mode};
use super::overlay::{View, Write};
use super::{Current, Pin, WriteBan};
use crate::snapshot::info::{StateId, StateInfo};
use crate::snapshot::store::{Commit, Stamp, StateCell, Version};
use crate::snapshot::sync::MutexGuard;
use crate::snapshot::value::Value;

/// Why a [`MutableSnapshot`](crate::MutableSnapshot) was not applied. None of its writes show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ApplyError {
    /// Someone else changed this state since the snapshot was taken, and its policy did not merge
    /// the two changes.
    Conflict(StateInfo),
    /// The snapshot that this one was taken in has been applied or dropped.
    ParentClosed,
    /// The snapshot wrote this [`ThreadState`](crate::ThreadState), which belongs to another thread.
    WrongThread(StateInfo),
}

impl fmt::Display for ApplyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Conflict(state) => write!(
                f,
                "{state} was changed by someone else since the snapshot was taken: use `transact` \
                 to retry, or give the state a policy that merges"
            ),
            Self::WrongThread(state) => write!(
                f,
                "{state} belongs to another thread: apply the snapshot there, or use a `State`"
            ),
            Self::ParentClosed => f.write_str(
                "the parent snapshot was already applied or dropped: apply nested snapshots first",
            ),
        }
    }
}

impl error::Error for ApplyError {}

/// A closed snapshot on its way to its parent.
struct Transaction {
    /// Still answers for what the snapshot started from.
    view: View,
    mode: Mode,
    reads: HashMap<StateId, Arc<StateCell>>,
    writes: Vec<Write>,
    /// Values and writes that fell away. They are dropped last, with no lock held.
    discarded_values: Vec<Value>,
    discarded_writes: Vec<Write>,
}

impl Branch {
    #[track_caller]
    pub(super) fn apply(&self) -> Result<(), ApplyError> {
        let mut transaction = self.close_for_apply();
        if let Some(write) = transaction.writes.first() {
            WriteBan::check(&write.cell);
        }
        let is_foreign = |write: &&Write| !write.cell.rules.is_at_home(&write.version.value);
        if let Some(write) = transaction.writes.iter().find(is_foreign) {
            return Err(ApplyError::WrongThread(write.cell.info()));
        }
        match &self.parent {
            Some(parent) => transaction.apply_to_parent(parent),
            None => transaction.apply_globally(),
        }
    }

    fn close_for_apply(&self) -> Transaction {
        let mut contents = self.contents.lock();
        let mut view = contents.view.take().expect("applying consumes the snapshot");
        let reads = mem::take(&mut contents.reads);
        drop(contents);
        let writes = view.take_writes();
        let (discarded_values, discarded_writes) = Default::default();
        Transaction { view, mode: self.mode, reads, writes, discarded_values, discarded_writes }
    }
}

fn latest_stamp(cell: &Arc<StateCell>) -> Stamp {
    cell.stamp_at(Stamp::LATEST)
}

impl Transaction {
    fn apply_to_parent(&mut self, parent: &Branch) -> Result<(), ApplyError> {
        if self.writes.is_empty() {
            return parent.contents.lock().view.as_ref().map(drop).ok_or(ApplyError::ParentClosed);
        }
        // Declared before the writer lock, since it may be the last to see some old values.
        let mut target;
        let _writer = parent.writer.lock();
        target = parent.contents.lock().view.as_mut().ok_or(ApplyError::ParentClosed)?.fork();
        self.check_reads(|cell| target.stamp(cell))?;
        self.reconcile(|cell| target.stamp(cell), |cell| target.version(cell))?;
        self.view.forget_inherited();
        target.forget_inherited();

        let mut contents = parent.contents.lock();
        let view = contents.view.as_mut().ok_or(ApplyError::ParentClosed)?;
        self.discarded_writes.extend(self.writes.drain(..).filter_map(|write| view.write(write)));
        Ok(())
    }

    fn apply_globally(&mut self) -> Result<(), ApplyError> {
        if self.writes.is_empty() {
            return Ok(());
        }
        if self.commit(None)? {
            return Ok(());
        }
        // Every transaction locks in the order of ids, so none waits for another in a circle.
        self.writes.sort_unstable_by_key(|write| StateId::of(&write.cell));
        let cells: Vec<_> = self.writes.iter().map(|write| write.cell.clone()).collect();
        let writers = cells.iter().map(|cell| cell.lock_writer()).collect();
        self.check_reads(latest_stamp)?;
        self.reconcile(latest_stamp, |cell| cell.version_at(Stamp::LATEST))?;
        self.commit(Some(writers)).map(drop)
    }

    /// Without the writer locks it gives up, and returns `false`, if another writer is in the way.
    fn commit(&mut self, writers: Option<Vec<MutexGuard<'_, ()>>>) -> Result<bool, ApplyError> {
        // A pass sees the whole transaction or none of it, and nothing based on a later moment.
        let current = Current::get();
        let pin = current.pin().filter(|pin| {
            self.view.time() <= pin.view().time()
                && self.writes.iter().all(|write| pin.is_up_to_date(&write.cell))
        });
        let mut commit = Commit::default();
        self.writes.iter().for_each(|write| commit.prepare(&write.cell, &write.version.value));

        let mut installer = commit.begin();
        let mut cells = SmallVec::<[_; 16]>::with_capacity(self.writes.len());
        self.check_reads(latest_stamp)?;
        for Write { cell, .. } in &self.writes {
            let base = self.view.stamp(cell);
            let locked = cell.lock();
            if writers.is_none() && !locked.is_free_at(base) {
                return Ok(false);
            }
            cells.push(locked);
        }
        installer.end(&mut self.view.lease);
        cells.iter().for_each(|locked| locked.mark_busy());
        let stamp = installer.stamp;
        Pin::as_author(pin, |author| {
            for (locked, write) in cells.drain(..).zip(&self.writes) {
                let value = write.version.value.clone();
                if let Some(unseen) = installer.install(locked, value, write.written_at, author) {
                    self.discarded_values.push(Value::Shared(unseen));
                }
            }
        });
        drop((installer, writers));

        if let Some(pin) = pin {
            self.view.forget_inherited();
            let replaced = self.writes.iter().cloned().filter_map(|mut write| {
                write.version.stamp = stamp;
                pin.show(write)
            });
            self.discarded_writes.extend(replaced);
        }
        commit.announce(self.writes.iter().map(|write| write.cell.info()));
        Ok(true)
    }

    fn check_reads(&self, stamp: impl Fn(&Arc<StateCell>) -> Stamp) -> Result<(), ApplyError> {
        if self.mode != Mode::Serializable {
            return Ok(());
        }
        let changed = self.reads.values().find(|cell| stamp(cell) != self.view.stamp(cell));
        changed.map_or(Ok(()), |cell| Err(ApplyError::Conflict(cell.info())))
    }

    /// Settles each write to a state that the target has changed too: drops it, merges it or fails.
    fn reconcile(
        &mut self,
        stamp: impl Fn(&Arc<StateCell>) -> Stamp,
        version: impl Fn(&Arc<StateCell>) -> Version,
    ) -> Result<(), ApplyError> {
        let _ban = WriteBan::while_writing();
        let mut agreed = Vec::new();
        for Write { cell, version: mine, .. } in &mut self.writes {
            if stamp(cell) == self.view.stamp(cell) {
                continue;
            }
            let (id, theirs) = (StateId::of(cell), version(cell).value);
            if !self.reads.contains_key(&id) && (cell.rules.equivalent)(&theirs, &mine.value) {
                agreed.push(id);
                continue;
            }
            let base = self.view.version(cell).value;
            let value = (cell.rules.merge)(&base, &theirs, &mine.value)
                .ok_or_else(|| ApplyError::Conflict(cell.info()))?;
            let merged = Version { stamp: Stamp::private(), value };
            self.discarded_values.push(mem::replace(mine, merged).value);
        }
        if !agreed.is_empty() {
            agreed.sort_unstable();
            let is_agreed =
                |write: &mut Write| agreed.binary_search(&StateId::of(&write.cell)).is_ok();
            self.discarded_writes.extend(self.writes.extract_if(.., is_agreed));
        }
        Ok(())
    }
}
