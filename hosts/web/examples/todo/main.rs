//! A to-do list with keyed rows, editing and filters.

mod model;
mod view;

use wasm_bindgen::prelude::wasm_bindgen;
use web_sys::console;

/// Shows the app inside `root`, for as long as the page is open.
#[wasm_bindgen]
pub fn start(root: web_sys::Element) {
    std::panic::set_hook(Box::new(|panic| {
        console::error_1(&panic.to_string().into());
    }));
    std::mem::forget(reprise_web::mount(root, view::app));
}
