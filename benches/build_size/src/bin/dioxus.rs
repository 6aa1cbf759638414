//! The generated app in Dioxus.

use std::hint::black_box;

use dioxus_core::{Element, EventHandler, NoOpMutations, VirtualDom};
use dioxus_core_macro::{Props, component, rsx};
use dioxus_hooks::use_signal;
use dioxus_signals::WritableExt;

include!(concat!(env!("OUT_DIR"), "/dioxus.rs"));

/// The elements that `rsx!` may use.
mod dioxus_elements {
    pub mod elements {
        pub use super::{column, label};
    }

    pub mod column {
        pub const TAG_NAME: &str = "column";
        pub const NAME_SPACE: Option<&str> = None;
    }

    pub mod label {
        pub const TAG_NAME: &str = "label";
        pub const NAME_SPACE: Option<&str> = None;
    }
}

#[component]
fn Button(text: &'static str, on_click: EventHandler) -> Element {
    if black_box(false) {
        on_click(());
    }
    rsx! { "{text}" }
}

fn main() {
    let mut dom = VirtualDom::new(|| rsx! { Part0 { id: 0, title: "app", on_reset: |()| {} } });
    dom.rebuild(&mut NoOpMutations);
    black_box(&mut dom).render_immediate(&mut NoOpMutations);
}
