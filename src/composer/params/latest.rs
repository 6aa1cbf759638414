//! A cell that shows composition its pending value, and everything else the committed one.
//!
//! This code is compiled anew for each closure that a program passes, so it avoids iterator
//! adapters and closures of its own.

use std::cell::{Cell, OnceCell, Ref, RefCell};

use super::Staged;
use crate::composer::is_composing;
use crate::snapshot::Trigger;

/// Room for values that never move, so that one can be replaced while it is borrowed.
///
/// Two places serve a pending and a committed value. More are needed only while a value that is
/// neither is still in use, as when an event handler runs a frame.
struct Places<T> {
    here: [RefCell<Option<T>>; 2],
    more: OnceCell<Box<Places<T>>>,
}

impl<T> Places<T> {
    fn new(first: Option<T>) -> Self {
        Self {
            here: [RefCell::new(first), RefCell::new(None)],
            more: OnceCell::new(),
        }
    }

    fn at(&self, index: usize) -> &RefCell<Option<T>> {
        if index < 2 {
            return &self.here[index];
        }
        self.more.get_or_init(Self::vacant).at(index - 2)
    }

    #[cold]
    fn vacant() -> Box<Self> {
        Box::new(Self::new(None))
    }

    fn len(&self) -> usize {
        match self.more.get() {
            Some(more) => 2 + more.len(),
            None => 2,
        }
    }

    /// Exchanges `value` with what is at `index`, unless that is borrowed. Tells whether it did.
    fn try_swap(&self, index: usize, value: &mut Option<T>) -> bool {
        let Ok(mut place) = self.at(index).try_borrow_mut() else {
            return false;
        };
        std::mem::swap(&mut *place, value);
        true
    }
}

/// One side's view of the cell: which place it reads, and who has read it.
#[derive(Default)]
struct View {
    place: Cell<usize>,
    readers: Trigger,
}

/// The newest value that a composition has given. Replacing it allocates nothing.
pub(crate) struct LatestCell<T> {
    places: Places<T>,
    pending: View,
    committed: View,
}

impl<T> LatestCell<T> {
    pub(crate) fn new(value: T) -> Self {
        Self {
            places: Places::new(Some(value)),
            pending: View::default(),
            committed: View::default(),
        }
    }

    /// A tracked read: of the pending value while composing, else of the committed one.
    pub(crate) fn read(&self) -> Ref<'_, T> {
        let view = if is_composing() {
            &self.pending
        } else {
            &self.committed
        };
        view.readers.track();
        self.value(view)
    }

    /// The pending value, without tracking.
    pub(crate) fn peek_pending(&self) -> Ref<'_, T> {
        self.value(&self.pending)
    }

    fn value(&self, view: &View) -> Ref<'_, T> {
        Ref::map(self.places.at(view.place.get()).borrow(), |value| {
            value.as_ref().expect("a view's place is never emptied")
        })
    }

    /// Whether a value waits for the commit. If not, the cell must be staged before
    /// [`replace`](Self::replace).
    pub(crate) fn is_staged(&self) -> bool {
        self.pending.place != self.committed.place
    }

    /// Makes `value` the pending value, and invalidates the scopes that read the last one.
    pub(crate) fn replace(&self, value: T) {
        let (mut value, mut index) = (Some(value), 0);
        while index == self.committed.place.get() || !self.places.try_swap(index, &mut value) {
            index += 1;
        }
        self.pending.place.set(index);
        self.pending.readers.notify();
    }
}

impl<T> Staged for LatestCell<T> {
    fn commit(&self) {
        self.committed.place.set(self.pending.place.get());
        self.committed.readers.notify();
        for index in 0..self.places.len() {
            if index != self.committed.place.get() {
                // The old value drops once its place is free: a destructor may read this cell.
                self.places.try_swap(index, &mut None);
            }
        }
    }
}
