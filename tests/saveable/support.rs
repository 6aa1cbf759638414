use std::cell::RefCell;
use std::rc::Rc;

use reprise::prelude::*;
use reprise::testing::{Host, RecordingTree, text};
use reprise::{SaveProblem, SaveProblemKind, StateRegistry};

pub(crate) type Cx = Composer<RecordingTree>;

const EMPTY: &str = "reprise-saved-state 1\nend 0\n";

/// One start of a program.
pub(crate) struct App {
    pub(crate) host: Host,
    pub(crate) registry: StateRegistry,
    problems: Rc<RefCell<Vec<SaveProblem>>>,
}

impl App {
    pub(crate) fn new(content: impl FnMut(&mut Cx) + 'static) -> Self {
        Self::restored(EMPTY, content)
    }

    pub(crate) fn restored(data: impl AsRef<[u8]>, content: impl FnMut(&mut Cx) + 'static) -> Self {
        let mut app = Self::unstarted(data, content);
        app.host.frame();
        app
    }

    pub(crate) fn unstarted(
        data: impl AsRef<[u8]>,
        mut content: impl FnMut(&mut Cx) + 'static,
    ) -> Self {
        let problems = Rc::<RefCell<Vec<SaveProblem>>>::default();
        let heard = problems.clone();
        let registry =
            StateRegistry::restore(data, move |problem| heard.borrow_mut().push(problem)).unwrap();
        let provided = registry.clone();
        let host = Host::unstarted(move |cx| provided.provide(cx, &mut content));
        Self { host, registry, problems }
    }

    pub(crate) fn restart(&self, content: impl FnMut(&mut Cx) + 'static) -> Self {
        Self::restored(self.registry.save(), content)
    }

    /// Runs a frame and returns the tree.
    pub(crate) fn show(&mut self) -> String {
        self.host.frame();
        self.host.text()
    }

    /// The saved entries without their checksums.
    pub(crate) fn entries(&self) -> Vec<String> {
        let saved = self.registry.save();
        let entries = saved.lines().filter_map(|line| line.split_once('\t'));
        entries.map(|(_, fields)| fields.replace('\t', " ")).collect()
    }

    pub(crate) fn problems(&self) -> Vec<SaveProblem> {
        self.problems.take()
    }

    pub(crate) fn kinds(&self) -> Vec<SaveProblemKind> {
        self.problems().iter().map(SaveProblem::kind).collect()
    }
}

/// Shows a saveable number. Tests tell a restored one from a new one by `initial`.
#[composable]
pub(crate) fn number(cx: &mut Composer<RecordingTree>, name: &str, initial: u32) {
    let number = cx.saveable(name, || initial);
    text(cx, number.get());
}

/// Shows the nth of a series of numbers, which are new each time one is asked for.
#[derive(Clone, Default)]
pub(crate) struct Tickets(Rc<std::cell::Cell<u32>>);

impl Tickets {
    pub(crate) fn show(&self, cx: &mut Cx) {
        let ticket = cx.saveable("ticket", || self.0.replace(self.0.get() + 1) + 1);
        text(cx, ticket.get());
    }
}
