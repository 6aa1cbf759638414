//! A host for tests: a recomposer, a recording tree and a clock that only moves when told to.

use std::{cell::RefCell, rc::Rc, time::Duration};

use super::{Op, RecordingTree};
use crate::{
    composer::{Composer, Composition, Error, Info, Monitor},
    recomposer::{NextFrame, Recomposer},
};

/// The most frames that `settle` runs, and that `advance` runs without the time moving.
const FRAME_LIMIT: usize = 10_000;

/// The names of the composables that ran, in order.
#[derive(Debug, Default)]
struct Runs(RefCell<Vec<&'static str>>);

impl Monitor for Runs {
    fn ran(&self, info: &'static Info) {
        // Scopes that the runtime makes by itself are no concern of a test.
        if info.module != env!("CARGO_CRATE_NAME") {
            self.0.borrow_mut().push(info.name);
        }
    }
}

/// Runs a composition on a [`RecordingTree`] in virtual time.
///
/// It keeps two logs, of the tree's changes and of the composables that ran. Each drains when it
/// is asserted. See the [module](super) for an example.
#[derive(Debug)]
pub struct Host {
    composition: Option<Composition<RecordingTree>>,
    recomposer: Recomposer<RecordingTree>,
    tree: RecordingTree,
    runs: Rc<Runs>,
    now: Duration,
}

impl Host {
    /// The time between two frames of the virtual display.
    pub const DISPLAY_FRAME: Duration = Duration::from_millis(16);

    /// Composes `content` in a first frame, and starts with empty logs.
    ///
    /// # Panics
    ///
    /// If that frame fails.
    #[track_caller]
    pub fn new(content: impl FnMut(&mut Composer<RecordingTree>) + 'static) -> Self {
        let mut host = Self::unstarted(content);
        host.frame();
        host.clear_logs();
        host
    }

    /// Runs no frame yet, so that a test can look at what the first one does.
    #[track_caller]
    pub fn unstarted(content: impl FnMut(&mut Composer<RecordingTree>) + 'static) -> Self {
        let (recomposer, tree) = (Recomposer::new(), RecordingTree::new());
        let runs = Rc::new(Runs::default());
        recomposer.runtime.set_monitor(Some(runs.clone()));
        let composition = Some(recomposer.compose(tree.root(), content));
        Self { composition, recomposer, tree, runs, now: Duration::ZERO }
    }

    /// Runs one frame without moving the clock, and returns whether the tree changed.
    ///
    /// # Panics
    ///
    /// If the frame fails.
    #[track_caller]
    pub fn frame(&mut self) -> bool {
        match self.try_frame() {
            Ok(changed) => changed,
            Err(error) => panic!("the frame failed: {error}"),
        }
    }

    /// Like [`frame`](Self::frame), for tests that expect a failure.
    ///
    /// # Errors
    ///
    /// As for [`Recomposer::frame`].
    pub fn try_frame(&mut self) -> Result<bool, Error> {
        self.recomposer.frame(&mut self.tree, self.now)
    }

    /// Moves the clock on, running each frame that falls due on the way and one at the end.
    ///
    /// # Panics
    ///
    /// If a frame fails, or 10,000 are needed at one instant.
    #[track_caller]
    pub fn advance(&mut self, duration: Duration) {
        let end = self.now.saturating_add(duration);
        loop {
            self.run_frames_until(self.now);
            if self.now == end {
                return;
            }
            self.now = self.next_frame_time().map_or(end, |due| due.min(end));
            self.frame();
        }
    }

    /// Runs frames, moving the clock as they ask, until no other is needed.
    ///
    /// # Panics
    ///
    /// If a frame fails, or 10,000 are not enough.
    #[track_caller]
    pub fn settle(&mut self) {
        self.run_frames_until(Duration::MAX);
    }

    #[track_caller]
    fn run_frames_until(&mut self, end: Duration) {
        let mut frames = 0;
        while let Some(due) = self.next_frame_time().filter(|&due| due <= end) {
            assert!(
                frames < FRAME_LIMIT,
                "still busy after {FRAME_LIMIT} frames: look for a scope that writes what it \
                 reads, and use `advance` for an animation or a timer that never ends"
            );
            frames += 1;
            self.now = due;
            self.frame();
        }
    }

    fn next_frame_time(&self) -> Option<Duration> {
        match self.recomposer.next_frame() {
            NextFrame::Now => Some(self.now),
            NextFrame::Display => Some(self.now.saturating_add(Self::DISPLAY_FRAME)),
            NextFrame::At(time) => Some(time.max(self.now)),
            NextFrame::Never => None,
        }
    }

    /// The virtual time, which starts at zero.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// The tree on one line, such as `title, column[a, b]`.
    pub fn text(&self) -> String {
        self.tree.text()
    }

    /// Drains the log of the tree's changes.
    pub fn take_ops(&mut self) -> Vec<Op> {
        self.tree.take_ops()
    }

    /// Drains the log of the tree's changes.
    ///
    /// # Panics
    ///
    /// Unless its [`Op`]s print as `expected`.
    #[track_caller]
    pub fn assert_ops(&mut self, expected: &[&str]) {
        self.tree.assert_ops(expected);
    }

    /// How often the composables of this name have run since the log of runs was last drained.
    pub fn runs(&self, name: &str) -> usize {
        self.runs.0.borrow().iter().filter(|&&ran| ran == name).count()
    }

    /// Drains the log of runs: the name of each `#[composable]` whose body began, in order.
    pub fn take_runs(&mut self) -> Vec<&'static str> {
        self.runs.0.take()
    }

    /// Drains the log of runs.
    ///
    /// # Panics
    ///
    /// Unless it is `expected`.
    #[track_caller]
    pub fn assert_runs(&mut self, expected: &[&str]) {
        assert_eq!(
            self.take_runs(),
            expected,
            "the composables that ran (left) are not the expected ones"
        );
    }

    /// Empties both logs.
    pub fn clear_logs(&mut self) {
        self.take_ops();
        self.take_runs();
    }

    /// The tree.
    pub fn tree(&self) -> &RecordingTree {
        &self.tree
    }

    /// The recomposer.
    pub fn recomposer(&self) -> &Recomposer<RecordingTree> {
        &self.recomposer
    }

    /// The composition of the content that the host was made with.
    ///
    /// # Panics
    ///
    /// After [`dispose`](Self::dispose).
    #[track_caller]
    pub fn composition(&self) -> &Composition<RecordingTree> {
        self.composition.as_ref().expect("the host's composition was disposed")
    }

    /// Lends the recomposer and the tree together, for calls that the host does not wrap.
    pub fn parts(&mut self) -> (&mut Recomposer<RecordingTree>, &mut RecordingTree) {
        (&mut self.recomposer, &mut self.tree)
    }

    /// Disposes of the composition at once: its nodes are released and its cleanups run.
    ///
    /// # Panics
    ///
    /// If a cleanup does.
    #[track_caller]
    pub fn dispose(&mut self) {
        let disposal =
            self.composition.take().map(|composition| composition.dispose(&mut self.tree));
        if let Some(Err(error)) = disposal {
            panic!("disposal failed: {error}");
        }
    }
}
