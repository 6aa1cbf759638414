//! The frame loop: an animation frame when one is needed, and nothing in between.

use std::cell::RefCell;
use std::sync::Arc;
use std::task::Wake;
use std::time::Duration;

use gloo_render::{AnimationFrame, request_animation_frame};
use gloo_timers::callback::Timeout;
use reprise::{Composer, Composition, NextFrame, Recomposer};
use web_sys::console;

use crate::dom::{Dom, Node};

/// `setTimeout` fires at once if it is given more.
const LONGEST_TIMEOUT_MS: u128 = i32::MAX as u128;

thread_local! {
    /// Every composition on the page shares one loop. A waker must be `Send`, so it finds it here.
    /// It is leaked because it lasts as long as the page, which so needs no code to drop it.
    static HOST: &'static RefCell<(Recomposer<Dom>, Dom)> = {
        let recomposer = Recomposer::new();
        recomposer.set_waker(Arc::new(RequestFrame).into());
        Box::leak(Box::new(RefCell::new((recomposer, Dom::new()))))
    };
    static FRAME: RefCell<Option<AnimationFrame>> = const { RefCell::new(None) };
    static ALARM: RefCell<Option<Timeout>> = const { RefCell::new(None) };
}

/// Shows `content` inside `root` from the next animation frame on, until the result is dropped.
/// Errors and warnings go to the console.
///
/// # Panics
/// During a frame. A composable can use [`Composer::child_composition`] instead.
#[track_caller]
pub fn mount(
    root: web_sys::Element,
    content: impl FnMut(&mut Composer<Dom>) + 'static,
) -> Composition<Dom> {
    let Ok(host) = HOST.with(|&host| host.try_borrow()) else {
        panic!("`mount` cannot be called during a frame: use `cx.child_composition`");
    };
    host.0.compose(Node::new(root), content)
}

struct RequestFrame;

impl Wake for RequestFrame {
    fn wake(self: Arc<Self>) {
        request_frame();
    }
}

fn request_frame() {
    FRAME.with_borrow_mut(|frame| {
        frame.get_or_insert_with(|| request_animation_frame(run_frame));
    });
}

fn run_frame(milliseconds: f64) {
    let now = Duration::from_micros((milliseconds * 1000.0) as u64);
    let next = HOST.with(|host| {
        let (recomposer, dom) = &mut *host.borrow_mut();
        if let Err(error) = recomposer.frame(dom, now) {
            console::error_1(&error.to_string().into());
        }
        for warning in recomposer.take_warnings() {
            console::warn_1(&warning.to_string().into());
        }
        recomposer.next_frame()
    });
    // Only now, so that a wake-up which the frame itself has served asks for nothing.
    FRAME.take();
    ALARM.take();
    match next {
        NextFrame::Now | NextFrame::Display => request_frame(),
        NextFrame::At(time) => {
            let wait = time.saturating_sub(now).as_millis().min(LONGEST_TIMEOUT_MS);
            ALARM.set(Some(Timeout::new(wait as u32, request_frame)));
        }
        NextFrame::Never => {}
    }
}
