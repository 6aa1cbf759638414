//! A small app for each test, and a log of what happened in it.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use reprise::{Composer, Composition, NeverEqual, Recomposer, State, Tree, composable};

pub(crate) type Ui = Tree<String>;

thread_local! {
    static LOG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

pub(crate) fn log(event: impl Into<String>) {
    LOG.with_borrow_mut(|log| log.push(event.into()));
}

/// The events since the last call, separated by spaces.
pub(crate) fn events() -> String {
    LOG.take().join(" ")
}

/// A composition whose root runs again each time it is given an input, even an equal one.
pub(crate) struct App<T> {
    input: State<T>,
    tree: Ui,
    recomposer: Recomposer<Ui>,
    _composition: Composition<Ui>,
    /// The events of the first frame.
    pub(crate) started: String,
}

impl App<()> {
    pub(crate) fn new(content: impl Fn(&mut Composer<Ui>) + 'static) -> Self {
        Self::with((), move |cx, ()| content(cx))
    }
}

impl<T: Clone + Send + Sync + 'static> App<T> {
    pub(crate) fn with(input: T, content: impl Fn(&mut Composer<Ui>, T) + 'static) -> Self {
        let input = State::with_policy::<NeverEqual>(input);
        let (tree, recomposer) = (Ui::default(), Recomposer::new());
        let root = reprise::clone!(input, move |cx: &mut Composer<Ui>| content(cx, input.get()));
        let mut app = Self {
            _composition: recomposer.compose(tree.root(), root),
            input,
            tree,
            recomposer,
            started: String::new(),
        };
        app.started = app.frame();
        app
    }

    /// Runs the root with `input`, and gives the events.
    pub(crate) fn set(&mut self, input: T) -> String {
        self.input.set(input);
        self.frame()
    }

    /// Runs the root with the same input, and gives the events.
    pub(crate) fn rerun(&mut self) -> String {
        self.set(self.input.get())
    }

    /// Runs a frame, and gives the events.
    pub(crate) fn frame(&mut self) -> String {
        assert!(self.try_frame(), "a composable panicked");
        events()
    }

    /// Runs the root with `input`, and tells whether the frame succeeded.
    pub(crate) fn try_set(&mut self, input: T) -> bool {
        self.input.set(input);
        self.try_frame()
    }

    fn try_frame(&mut self) -> bool {
        self.recomposer.frame(&mut self.tree, Duration::ZERO).is_ok()
    }

    /// How many allocations the frame makes that runs the root with `input`.
    pub(crate) fn allocations(&mut self, input: T) -> u64 {
        self.input.set(input);
        allocation_counter::measure(|| assert!(self.try_frame())).count_total
    }

    /// The text of every node, in document order.
    pub(crate) fn text(&self) -> String {
        let nodes = self.tree.walk(self.tree.root()).skip(1);
        let texts: Vec<_> = nodes.map(|(node, _)| self.tree[node].as_str()).collect();
        texts.join(" ")
    }
}

#[composable(inline)]
pub(crate) fn text(cx: &mut Composer<Ui>, value: &str) {
    cx.node(|ui| ui.add(String::new()))
        .set(value, |ui, node, value| value.clone_into(&mut ui[*node]));
}

#[composable]
pub(crate) fn column(cx: &mut Composer<Ui>, content: impl FnOnce(&mut Composer<Ui>)) {
    cx.node(|ui| ui.add("column".to_owned())).children(content);
}

struct Resource(String);

impl Drop for Resource {
    fn drop(&mut self) {
        log(format!("-{}", self.0));
    }
}

/// Remembers `name`, and logs when that comes, goes, or is handed to another name.
///
/// It has no macro and one call site, so only the groups around it tell its uses apart.
pub(crate) fn slot(cx: &mut Composer<Ui>, name: &str) -> bool {
    let resource = cx.remember(|| {
        log(format!("+{name}"));
        Rc::new(Resource(name.to_owned()))
    });
    if resource.0 != name {
        log(format!("{name}={}", resource.0));
    }
    true
}
