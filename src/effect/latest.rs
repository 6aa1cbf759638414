//! The newest argument, for an effect that must not restart when it changes.

use std::ops::Deref;
use std::panic::Location;
use std::rc::Rc;

use crate::composer::Composer;
use crate::composer::handle::handle;
use crate::composer::params::latest::LatestCell;
use crate::snapshot::Subject;

/// The newest value given to one call of [`Composer::latest`].
///
/// Composables see that of the running pass. Tasks, effects and event handlers see the committed
/// one, so never a value of a pass that has failed or is paused. Reads are tracked.
pub struct Latest<T>(Rc<LatestCell<T>>);

handle!(Latest<T>);

impl<T> Latest<T> {
    /// A clone of the value.
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        T::clone(&self.read())
    }

    /// Borrows the value. The borrow may last across an `await`, and keeps showing the same value.
    pub fn read(&self) -> impl Deref<Target = T> {
        self.0.read(&Subject::LATEST)
    }
}

impl<A> Composer<A> {
    /// A remembered holder that takes `value` on each run. The value is not compared, so it may be a
    /// closure, and whoever has read it hears of every run.
    ///
    /// ```
    /// # use reprise::prelude::*;
    /// # use std::time::Duration;
    /// fn toast(cx: &mut Composer<()>, on_timeout: impl Fn() + 'static) {
    ///     let (clock, on_timeout) = (cx.clock(), cx.latest(on_timeout));
    ///     cx.launch((), async move |()| {
    ///         clock.sleep(Duration::from_secs(3)).await;
    ///         on_timeout.read()();
    ///     });
    /// }
    /// ```
    #[track_caller]
    pub fn latest<T: 'static>(&mut self, value: T) -> Latest<T> {
        let slot = self.core.slot(Location::caller(), |_| true);
        if slot.is_vacant() {
            return slot.insert(Latest(Rc::new(LatestCell::new(value)))).clone();
        }
        let latest = slot.into_mut().clone();
        if !latest.0.is_staged() {
            self.core.params.stage(latest.0.clone());
        }
        latest.0.replace(value);
        latest
    }
}
