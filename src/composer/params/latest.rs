//! A cell that shows composition its pending value, and everything else the committed one.

use std::cell::{OnceCell, Ref, RefCell};

use super::Staged;
use super::views::Views;
use crate::snapshot::Subject;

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
        Self { here: [RefCell::new(first), RefCell::new(None)], more: OnceCell::new() }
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

/// The newest value that a composition has given. Replacing it allocates nothing.
pub(crate) struct LatestCell<T> {
    places: Places<T>,
    views: Views,
}

impl<T> LatestCell<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { places: Places::new(Some(value)), views: Views::new() }
    }

    /// A tracked read: of the pending value while composing, else of the committed one.
    pub(crate) fn read(&self, subject: &'static Subject) -> Ref<'_, T> {
        self.value(self.views.read(subject))
    }

    /// The pending value, without tracking.
    pub(crate) fn peek_pending(&self) -> Ref<'_, T> {
        self.value(self.views.pending())
    }

    fn value(&self, place: usize) -> Ref<'_, T> {
        Ref::map(self.places.at(place).borrow(), |value| {
            value.as_ref().expect("a view's place is never emptied")
        })
    }

    /// Whether a value waits for the commit. If not, the cell must be staged before
    /// [`replace`](Self::replace).
    pub(crate) fn is_staged(&self) -> bool {
        self.views.is_staged()
    }

    /// Makes `value` the pending value, and invalidates the scopes that read the last one.
    #[cfg_attr(feature = "inspect", track_caller)]
    pub(crate) fn replace(&self, value: T) {
        let mut value = Some(value);
        self.views.replace(|index| self.places.try_swap(index, &mut value));
    }
}

impl<T> Staged for LatestCell<T> {
    fn commit(&self) {
        // The old value drops once its place is free: a destructor may read this cell.
        let committed = self.views.commit();
        for index in (0..self.places.len()).filter(|&index| index != committed) {
            self.places.try_swap(index, &mut None);
        }
    }
}
