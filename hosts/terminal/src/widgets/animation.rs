//! Values that move on the frame clock.

use std::time::Duration;

use reprise::{Composer, State, composable};

/// A state that starts at `initial` and eases to `target` within `duration`. When `target` changes,
/// it sets off from where it is. At rest it asks for no frames.
///
/// Read it in an [`offset`](crate::Modifier::offset) or a [`draw`](crate::Modifier::draw) closure,
/// and the animation runs no composable.
#[composable]
pub fn animate(cx: &mut Composer<()>, initial: f32, target: f32, duration: Duration) -> State<f32> {
    let clock = cx.clock();
    cx.produce_state(
        || initial,
        target,
        async move |value, target| {
            let (distance, end) = (target - value.get(), clock.now().saturating_add(duration));
            while distance != 0.0 && clock.now() < end {
                let share_left = (end - clock.now()).div_duration_f32(duration);
                value.set(target - distance * share_left.powi(3));
                clock.next_frame().await;
            }
            value.set(target);
        },
    )
}
