//! What `tests/host.test.mjs` runs inside the browser.

use std::iter::successors;
use std::time::Duration;

use reprise::prelude::*;
use reprise::testing::Conformance;
use reprise_web::{Dom, Node, element, mount, text};
use wasm_bindgen::JsCast;
use wasm_bindgen::prelude::wasm_bindgen;
use web_sys::{Element, Event, HtmlElement};

/// A composition that lasts until JavaScript frees it.
#[wasm_bindgen]
#[derive(Debug)]
pub struct Mounted {
    _composition: Composition<Dom>,
}

fn mounted(root: Element, content: impl FnMut(&mut Composer<Dom>) + 'static) -> Mounted {
    Mounted { _composition: mount(root, content) }
}

/// Checks the applier against the children that the browser reports.
#[wasm_bindgen]
pub fn conformance(root: Element) -> Result<(), String> {
    let children = |_: &Dom, parent: &Node| {
        let children = successors(parent.raw().first_child(), web_sys::Node::next_sibling);
        children.map(Node::new).collect()
    };
    Conformance::<Dom>::new(|dom| dom.create_element("div"), children)
        .check(&mut Dom::new(), &Node::new(root))
        .map_err(|fault| fault.to_string())
}

/// Sleeps for many display frames, and then counts ten of them.
#[wasm_bindgen]
pub fn sleep_then_animate(root: Element) -> Mounted {
    mounted(root, |cx| {
        let (count, clock) = (cx.state(|| 0), cx.clock());
        text(cx, &count.get().to_string());
        cx.launch((), async move |()| {
            clock.sleep(Duration::from_millis(500)).await;
            for frame in 1..=10 {
                clock.next_frame().await;
                count.set(frame);
            }
        });
    })
}

/// A button that loses an attribute and its handler at the first click.
#[wasm_bindgen]
pub fn one_shot_button(root: Element) -> Mounted {
    mounted(root, |cx| {
        let clicks = cx.thread_state(|| 0);
        let mut button = element(cx, "button");
        if clicks.get() == 0 {
            let count = clone!(clicks, move |_: &_| clicks.update(|clicks| *clicks += 1));
            button = button.attribute("title", "unused").on("click", count);
        }
        let label = clicks.get().to_string();
        button.attribute("id", "last").text(&label);
    })
}

/// A button, and after it the last three counts of its clicks, newest first.
#[wasm_bindgen]
pub fn recent_counts(root: Element) -> Mounted {
    mounted(root, |cx| {
        let clicks = cx.state(|| 2);
        let count = clone!(clicks, move |_: &_| clicks.update(|clicks| *clicks += 1));
        element(cx, "button").on("click", count).text("+");
        for number in (clicks.get() - 2..=clicks.get()).rev() {
            cx.key(number, |cx| element(cx, "i").text(&number.to_string()));
        }
    })
}

/// A row that passes a click on to its button, and counts the clicks that reach it.
#[wasm_bindgen]
pub fn forwarded_click(root: Element) -> Mounted {
    mounted(root, |cx| {
        let clicks = cx.state(|| 0);
        let forward = clone!(clicks, move |event: &Event| {
            clicks.update(|clicks| *clicks += 1);
            let clicked = event.target().map(JsCast::unchecked_into::<Element>);
            if let Some(button) = clicked.and_then(|clicked| clicked.first_element_child()) {
                button.unchecked_into::<HtmlElement>().click();
            }
        });
        element(cx, "p").on("click", forward).children(|cx| {
            element(cx, "button").text(&clicks.get().to_string());
        });
    })
}

/// Fails inside a boundary.
#[wasm_bindgen]
pub fn caught_failure(root: Element) -> Mounted {
    mounted(root, |cx| {
        cx.boundary(failing, |cx, caught| {
            text(cx, &format!("caught: {}", caught.error().message()));
        });
    })
}

/// Fails outside any boundary.
#[wasm_bindgen]
pub fn uncaught_failure(root: Element) -> Mounted {
    mounted(root, failing)
}

#[composable]
fn failing(cx: &mut Composer<Dom>) {
    text(cx, "never shown");
    cx.fail("no data");
}
