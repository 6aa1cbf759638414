//! Turns the host's frame times into real time, for the waits.

use std::time::{Duration, Instant};

use crate::composer::Demand;

/// The time between the frames of an animation.
pub(super) const DISPLAY_FRAME: Duration = Duration::from_millis(16);

/// After this many frames in a row that each left a change behind, they count as an animation.
const RESTLESS_FRAMES: u32 = 16;

/// An estimate of the host's clock. A frame reads no clock, so all that is known is that by the
/// wait after it, the host's clock has reached the frame's time.
#[derive(Default)]
pub(super) struct Pace {
    /// An instant, and a time that the host's clock had reached by then.
    reference: Option<(Instant, Duration)>,
    /// The time that the last wait took to have come.
    promised: Duration,
    has_new_frame: bool,
    restless_frames: u32,
}

impl Pace {
    #[inline]
    pub(super) fn frame_ended(&mut self, demand: Demand) {
        self.has_new_frame = true;
        self.restless_frames = match demand {
            Demand::Change => self.restless_frames.saturating_add(1),
            Demand::FollowUp | Demand::Nothing => 0,
        };
    }

    /// Whether frames keep causing each other, as when an effect writes what its scope reads.
    pub(super) fn is_restless(&self) -> bool {
        self.restless_frames >= RESTLESS_FRAMES
    }

    /// The real time from `now` until the host's clock shows `due`.
    pub(super) fn time_until(
        &mut self,
        due: Duration,
        last_frame: Duration,
        now: Instant,
    ) -> Duration {
        if std::mem::take(&mut self.has_new_frame)
            && last_frame < std::mem::take(&mut self.promised)
        {
            // The host's clock is slower than real time. Trusting the estimate would spin.
            self.reference = None;
        }
        let estimate = self.reference.map(|(instant, time)| time.saturating_add(now - instant));
        let host_time = estimate.unwrap_or_default().max(last_frame);
        self.reference = Some((now, host_time));
        if due <= host_time {
            self.promised = due;
        }
        due.saturating_sub(host_time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    #[test]
    fn a_slow_frame_does_not_delay_a_sleep() {
        let (mut pace, start) = (Pace::default(), Instant::now());
        assert_eq!(pace.time_until(ms(100), ms(0), start), ms(100));
        pace.frame_ended(Demand::Nothing);
        assert_eq!(pace.time_until(ms(100), ms(10), start + ms(70)), ms(30));
    }

    #[test]
    fn a_slow_first_frame_is_corrected_by_the_next() {
        let (mut pace, start) = (Pace::default(), Instant::now());
        pace.time_until(ms(0), ms(0), start + ms(50));
        pace.frame_ended(Demand::Nothing);
        assert_eq!(pace.time_until(ms(150), ms(50), start + ms(50)), ms(100));
    }

    #[test]
    fn a_host_clock_that_stands_still_does_not_spin() {
        let (mut pace, start) = (Pace::default(), Instant::now());
        pace.time_until(ms(16), ms(0), start);
        assert_eq!(pace.time_until(ms(16), ms(0), start + ms(16)), ms(0));
        assert_eq!(pace.time_until(ms(16), ms(0), start + ms(17)), ms(0));
        pace.frame_ended(Demand::Nothing);
        assert_eq!(pace.time_until(ms(16), ms(0), start + ms(18)), ms(16));
    }
}
