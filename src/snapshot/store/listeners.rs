//! Callbacks for every change to the global state.

use std::fmt;
use std::sync::Arc;

use super::timeline;
use crate::snapshot::info::StateInfo;

type Callback = Arc<dyn Fn(&[StateInfo]) + Send + Sync>;
pub(super) type Listeners = Arc<[Callback]>;

/// Calls `callback` with the states that each global write or applied snapshot changed, until the
/// result is dropped.
///
/// It hears the whole process. It runs on the writing thread, after the change has become visible
/// and with no lock held, so it may read and write state.
///
/// ```
/// use std::sync::mpsc;
///
/// let (sender, changes) = mpsc::channel();
/// let _listener = reprise::on_change(move |states| sender.send(states[0].id).unwrap());
/// let volume = reprise::State::new(3);
/// volume.set(4);
/// assert!(changes.try_iter().any(|id| id == volume.id()));
/// ```
pub fn on_change(callback: impl Fn(&[StateInfo]) + Send + Sync + 'static) -> ChangeListener {
    let callback: Callback = Arc::new(callback);
    edit_listeners(|listeners| listeners.push(callback.clone()));
    ChangeListener(callback)
}

/// Keeps a callback of [`on_change`] registered. A call that another thread has already begun may
/// finish after this is dropped.
#[must_use = "the callback is unregistered when this is dropped"]
pub struct ChangeListener(Callback);

impl Drop for ChangeListener {
    fn drop(&mut self) {
        edit_listeners(|listeners| listeners.retain(|other| !Arc::ptr_eq(other, &self.0)));
    }
}

impl fmt::Debug for ChangeListener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChangeListener").finish_non_exhaustive()
    }
}

/// No callback is dropped under the lock here, because its `ChangeListener` holds it too.
fn edit_listeners(edit: impl FnOnce(&mut Vec<Callback>)) {
    let mut timeline = timeline::lock();
    let mut listeners = timeline.listeners.as_deref().unwrap_or_default().to_vec();
    edit(&mut listeners);
    timeline.listeners = (!listeners.is_empty()).then(|| listeners.into());
}
