//! What the tests share: a log of events, remembered values that write to it, and a host with an input.

use std::cell::{Cell, RefCell};
use std::ops::{Deref, DerefMut};
use std::time::Duration;

pub(crate) use reprise::prelude::*;
pub(crate) use reprise::testing::{Host, RecordingTree, column, node, row, text};
pub(crate) use reprise::{Error, ErrorKind, NextFrame};
use reprise::{Lifecycle, NodeId};

pub(crate) type Cx = Composer<RecordingTree>;

// Each test has a thread of its own.
thread_local! {
    static LOG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    static SERIAL: Cell<u32> = const { Cell::new(0) };
}

pub(crate) fn log(event: impl ToString) {
    LOG.with_borrow_mut(|log| log.push(event.to_string()));
}

pub(crate) fn take_log() -> Vec<String> {
    LOG.take()
}

/// Drains the log.
#[track_caller]
pub(crate) fn assert_log(expected: &[&str]) {
    assert_eq!(take_log(), expected);
}

/// Logs `+name` when remembered, `-name` when forgotten and `!name` when abandoned.
#[derive(Clone)]
pub(crate) struct Watched(pub(crate) String);

impl Lifecycle for Watched {
    fn remembered(&self) {
        log(format!("+{}", self.0));
    }

    fn forgotten(&self) {
        log(format!("-{}", self.0));
    }

    fn abandoned(&self) {
        log(format!("!{}", self.0));
    }
}

/// Remembers a [`Watched`], keyed by its name.
#[track_caller]
pub(crate) fn watch(cx: &mut Composer<()>, name: impl ToString) {
    cx.remember_lifecycle(name.to_string(), Watched);
}

/// A remembered number, from 1 in order of creation since the scene began.
#[track_caller]
pub(crate) fn serial(cx: &mut Composer<()>) -> u32 {
    cx.remember(|| SERIAL.replace(SERIAL.get() + 1) + 1)
}

/// Shows `name#serial`, so that the tree tells whether its state was kept.
#[composable]
pub(crate) fn stateful(cx: &mut Cx, name: &str) {
    let serial = serial(cx);
    text(cx, format!("{name}#{serial}"));
}

#[composable]
pub(crate) fn reader(cx: &mut Cx, state: &State<i32>) {
    text(cx, state.get());
}

/// Shows the state, and panics while it is negative.
#[composable]
pub(crate) fn fragile(cx: &mut Cx, state: &State<i32>) {
    let value = state.get();
    assert!(value >= 0, "negative");
    text(cx, value);
}

#[track_caller]
pub(crate) fn portal(cx: &mut Cx, content: impl FnMut(&mut Cx) + 'static) {
    cx.portal(|tree| tree.create("layer"), content);
}

/// The names in an error's stack, innermost first.
pub(crate) fn stack(error: &Error) -> Vec<&'static str> {
    error.stack().iter().map(|frame| frame.name()).collect()
}

/// A value that a test's content hands out to the test.
pub(crate) struct Out<T>(std::rc::Rc<RefCell<Option<T>>>);

impl<T> Out<T> {
    pub(crate) fn new() -> Self {
        Self(std::rc::Rc::default())
    }

    pub(crate) fn put(&self, value: T) {
        self.0.replace(Some(value));
    }

    #[track_caller]
    pub(crate) fn take(&self) -> T {
        self.0.take().expect("the content has handed out a value")
    }
}

impl<T> Clone for Out<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// A host whose content reads one input, and has a second root called `side`.
pub(crate) struct Scene<T> {
    host: Host,
    pub(crate) input: State<T>,
    pub(crate) side: NodeId,
}

impl<T: Clone + PartialEq + Send + Sync + 'static> Scene<T> {
    /// Runs the first frame, and starts with empty logs.
    #[track_caller]
    pub(crate) fn new(initial: T, mut content: impl FnMut(&mut Cx, T) + 'static) -> Self {
        Self::with_side(initial, move |cx, input, _| content(cx, input))
    }

    #[track_caller]
    pub(crate) fn with_side(
        initial: T,
        mut content: impl FnMut(&mut Cx, T, NodeId) + 'static,
    ) -> Self {
        SERIAL.set(0);
        let (mut host, input) = (Host::unstarted(|_| {}), State::new(initial));
        let side = host.parts().1.add_root("side");
        let content = clone!(input, move |cx: &mut Cx| content(cx, input.get(), side));
        host.composition().set_content(content).unwrap();
        host.frame();
        host.clear_logs();
        take_log();
        Self { host, input, side }
    }

    /// Writes the input, runs one frame, and returns the tree.
    #[track_caller]
    pub(crate) fn show(&mut self, input: T) -> String {
        self.input.set(input);
        self.shown()
    }

    /// Writes the input, and runs a frame that has to fail.
    #[track_caller]
    pub(crate) fn fail(&mut self, input: T) -> Error {
        self.input.set(input);
        self.try_frame().expect_err("the frame should fail")
    }
}

impl<T> Scene<T> {
    /// Runs one frame, and checks the runtime's own records after it.
    #[track_caller]
    pub(crate) fn try_frame(&mut self) -> Result<bool, Error> {
        let result = self.host.try_frame();
        self.check();
        result
    }

    #[track_caller]
    pub(crate) fn frame(&mut self) -> bool {
        self.try_frame().unwrap()
    }

    #[track_caller]
    pub(crate) fn check(&self) {
        reprise::testing::check_invariants(self.recomposer()).unwrap();
    }

    /// Runs one frame, and returns the tree.
    #[track_caller]
    pub(crate) fn shown(&mut self) -> String {
        self.frame();
        self.text()
    }

    pub(crate) fn side_text(&self) -> String {
        self.tree().text_below(self.side)
    }

    /// Starts another composition under `side`.
    pub(crate) fn compose_side(
        &self,
        content: impl FnMut(&mut Cx) + 'static,
    ) -> Composition<RecordingTree> {
        self.recomposer().compose(self.side, content)
    }

    /// Runs a frame with the smallest budget, and returns whether it has paused.
    #[track_caller]
    pub(crate) fn slice(&mut self) -> bool {
        let (recomposer, tree) = self.parts();
        recomposer.frame_within(tree, Duration::ZERO, || true).unwrap();
        self.check();
        self.recomposer().is_paused()
    }

    #[track_caller]
    pub(crate) fn assert_idle(&self) {
        assert_eq!(self.recomposer().next_frame(), NextFrame::Never);
    }
}

impl<T> Deref for Scene<T> {
    type Target = Host;

    fn deref(&self) -> &Host {
        &self.host
    }
}

impl<T> DerefMut for Scene<T> {
    fn deref_mut(&mut self) -> &mut Host {
        &mut self.host
    }
}
