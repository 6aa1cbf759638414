//! Tracking reads outside composition, by keys of the caller's choosing.

use std::cell::RefCell;
use std::fmt;
use std::hash::Hash;
use std::task::Waker;

use foldhash::HashMap;
use slab::Slab;

use super::track::{Reader, Stale, Subscriber};
use super::view::Current;

/// Remembers what was read under each key, and says which keys have gone out of date. It is for
/// phases such as layout and draw.
///
/// ```
/// use reprise::{Observer, State};
///
/// let (width, colour) = (State::new(10), State::new("red"));
/// let observer = Observer::new();
/// observer.observe("layout", || width.get());
/// observer.observe("draw", || colour.get());
/// colour.set("blue");
/// assert_eq!(observer.take_invalid(), ["draw"]);
/// ```
pub struct Observer<K> {
    subscriber: Subscriber,
    keys: RefCell<Keys<K>>,
}

struct Keys<K> {
    readers: HashMap<K, Reader>,
    entries: Slab<Entry<K>>,
    /// The readers that were not `Valid` when listed. A panic in a derived value leaves them here.
    suspects: Vec<Reader>,
}

struct Entry<K> {
    /// `None` once forgotten. The entry itself stays until no `observe` is running for it.
    key: Option<K>,
    status: Status,
    running: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Valid,
    Unsure,
    Invalid,
}

impl<K: Hash + Eq + Clone> Observer<K> {
    /// Makes an observer with no keys.
    pub fn new() -> Self {
        let (readers, entries, suspects) = Default::default();
        Self {
            subscriber: Subscriber::new(),
            keys: RefCell::new(Keys { readers, entries, suspects }),
        }
    }

    /// Runs `block`, and makes what it reads the dependencies of `key`, in place of any before.
    /// Calls nest: a read belongs to the innermost.
    pub fn observe<R>(&self, key: K, block: impl FnOnce() -> R) -> R {
        struct Running<'a, K: Hash + Eq + Clone>(&'a Observer<K>, Reader);
        impl<K: Hash + Eq + Clone> Drop for Running<'_, K> {
            fn drop(&mut self) {
                self.0.keys.borrow_mut().entries[self.1 as usize].running -= 1;
                self.0.release_if_forgotten(self.1);
            }
        }

        let reader = self.keys.borrow_mut().start(key);
        let _running = Running(self, reader);
        let _observation = self.subscriber.observe(reader);
        block()
    }

    /// The keys for which something that they read has changed, each once.
    ///
    /// Inside a snapshot or a frame's pin, later changes are kept for a later call. A derived
    /// value counts only if its result differs, so this may calculate some.
    pub fn take_invalid(&self) -> Vec<K> {
        if !self.has_changes() {
            return Vec::new();
        }
        let _still = Current::get().hold_still();
        self.subscriber.take_invalid_in(&Current::get(), |reader, stale| {
            self.keys.borrow_mut().suspect(reader, stale);
        });
        let suspects = self.keys.borrow().suspects.clone();
        for reader in suspects {
            // It counts as invalid meanwhile, so that it is reported even if a calculation panics.
            if self.keys.borrow_mut().change_status(reader, Status::Unsure, Status::Invalid)
                && self.subscriber.revalidate(reader).is_none()
            {
                self.keys.borrow_mut().change_status(reader, Status::Invalid, Status::Valid);
            }
        }
        self.keys.borrow_mut().take_invalid()
    }

    /// Whether [`take_invalid`](Self::take_invalid) has anything to look at. It costs two loads.
    pub fn has_changes(&self) -> bool {
        self.subscriber.has_notices() || !self.keys.borrow().suspects.is_empty()
    }

    /// Sets whom to wake, from any thread, when [`has_changes`](Self::has_changes) becomes true.
    /// It replaces the last one. Check `has_changes` after setting it.
    pub fn set_waker(&self, waker: Waker) {
        self.subscriber.set_waker(Some(waker));
    }

    /// Drops a key and its dependencies.
    pub fn forget(&self, key: &K) {
        let forgotten = self.keys.borrow_mut().forget(key);
        if let Some((reader, _keys)) = forgotten {
            self.release_if_forgotten(reader);
        }
    }

    /// Forgets the keys that `keep` rejects.
    pub fn retain(&self, mut keep: impl FnMut(&K) -> bool) {
        let keys: Vec<_> = self.keys.borrow().readers.keys().cloned().collect();
        keys.iter().filter(|key| !keep(key)).for_each(|key| self.forget(key));
        let mut keys = self.keys.borrow_mut();
        keys.readers.shrink_to_fit();
        keys.entries.shrink_to_fit();
    }

    /// Forgets every key.
    pub fn clear(&self) {
        self.retain(|_| false);
    }

    fn release_if_forgotten(&self, reader: Reader) {
        let mut keys = self.keys.borrow_mut();
        if let Entry { key: None, running: 0, .. } = keys.entries[reader as usize] {
            keys.entries.remove(reader as usize);
            drop(keys);
            self.subscriber.forget(reader);
            self.subscriber.trim();
        }
    }
}

impl<K: Hash + Eq + Clone> Keys<K> {
    fn start(&mut self, key: K) -> Reader {
        let reader = *self.readers.entry(key).or_insert_with_key(|key| {
            self.entries.insert(Entry { key: Some(key.clone()), status: Status::Valid, running: 0 })
                as Reader
        });
        let entry = &mut self.entries[reader as usize];
        entry.status = Status::Valid;
        entry.running += 1;
        reader
    }

    /// Returns both copies of the key, to be dropped with nothing borrowed.
    fn forget(&mut self, key: &K) -> Option<(Reader, (K, Option<K>))> {
        let (key, reader) = self.readers.remove_entry(key)?;
        Some((reader, (key, self.entries[reader as usize].key.take())))
    }

    fn suspect(&mut self, reader: Reader, stale: Stale) {
        let status = &mut self.entries[reader as usize].status;
        if *status == Status::Valid {
            self.suspects.push(reader);
        }
        *status = match stale {
            Stale::Changed(_) => Status::Invalid,
            Stale::Maybe => Status::Unsure.max(*status),
        };
    }

    fn change_status(&mut self, reader: Reader, from: Status, to: Status) -> bool {
        let entry = self.entries.get_mut(reader as usize).filter(|entry| entry.status == from);
        entry.map(|entry| entry.status = to).is_some()
    }

    fn take_invalid(&mut self) -> Vec<K> {
        let mut invalid = Vec::new();
        for reader in std::mem::take(&mut self.suspects) {
            if self.change_status(reader, Status::Invalid, Status::Valid) {
                invalid.extend(self.entries[reader as usize].key.clone());
            }
        }
        invalid
    }
}

impl<K: Hash + Eq + Clone> Default for Observer<K> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: fmt::Debug> fmt::Debug for Observer<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Observer").field(&self.keys.borrow().readers.keys()).finish()
    }
}
