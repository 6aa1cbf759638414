//! An event listener that its own handler may set off again.

use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{AddEventListenerOptions, Event, EventTarget};

use crate::dom::accepted;

/// Listens until it is dropped.
#[derive(Debug)]
pub(crate) struct Listener {
    target: EventTarget,
    pub(crate) event: &'static str,
    /// Not `FnMut`, which throws when a handler's `click()` or `focus()` bubbles back to it.
    callback: Closure<dyn Fn(Event)>,
}

impl Listener {
    pub(crate) fn new(
        target: &EventTarget,
        event: &'static str,
        callback: impl Fn(Event) + 'static,
    ) -> Self {
        let (callback, options) = (Closure::new(callback), AddEventListenerOptions::new());
        // Or a handler could not always call `prevent_default`.
        options.set_passive(false);
        accepted(target.add_event_listener_with_callback_and_add_event_listener_options(
            event,
            callback.as_ref().unchecked_ref(),
            &options,
        ));
        Self { target: target.clone(), event, callback }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let callback = self.callback.as_ref().unchecked_ref();
        accepted(self.target.remove_event_listener_with_callback(self.event, callback));
    }
}
