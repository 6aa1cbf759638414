//! A composition on the ready tree, and the nodes that the benchmarks emit.

use std::time::Duration;

use reprise::prelude::*;

pub(crate) type Ui = Tree<Widget>;

#[derive(Default)]
pub(crate) struct Widget {
    pub(crate) text: String,
    pub(crate) number: u64,
    pub(crate) on_click: Option<Box<dyn Fn()>>,
}

pub(crate) struct App<A = Ui> {
    pub(crate) tree: A,
    pub(crate) recomposer: Recomposer<A>,
    _composition: Composition<A>,
}

impl App {
    pub(crate) fn new(content: impl FnMut(&mut Composer<Ui>) + 'static) -> Self {
        let tree = Ui::default();
        Self::on(tree.root(), tree, content)
    }
}

impl<A: Applier> App<A> {
    pub(crate) fn on(
        root: A::Node,
        tree: A,
        content: impl FnMut(&mut Composer<A>) + 'static,
    ) -> Self {
        let recomposer = Recomposer::new();
        let mut app = Self { _composition: recomposer.compose(root, content), tree, recomposer };
        app.frame();
        app
    }

    pub(crate) fn frame(&mut self) -> bool {
        self.recomposer.frame(&mut self.tree, Duration::ZERO).expect("no frame fails")
    }

    /// Steps a counter, and runs the frame that shows it.
    pub(crate) fn step(&mut self, counter: &State<u64>) {
        counter.set(*counter.peek() + 1);
        assert!(self.frame(), "the step changed nothing");
    }
}

pub(crate) fn new_widget(ui: &mut Ui) -> reprise::NodeId {
    ui.add(Widget::default())
}

#[composable(inline)]
pub(crate) fn text(cx: &mut Composer<Ui>, text: &str) {
    cx.node(new_widget).set(text, |ui, &node, text| text.clone_into(&mut ui[node].text));
}

#[composable(inline)]
pub(crate) fn number(cx: &mut Composer<Ui>, number: u64) {
    cx.node(new_widget).set(number, |ui, &node, number| ui[node].number = number);
}

#[composable]
pub(crate) fn column(cx: &mut Composer<Ui>, content: impl FnOnce(&mut Composer<Ui>)) {
    cx.node(new_widget).children(content);
}

#[composable]
pub(crate) fn leaf(cx: &mut Composer<Ui>, state: &State<u64>) {
    number(cx, state.get());
}

static ACCENT: Local<u64> = Local::new(|| 1);

#[composable]
fn button(cx: &mut Composer<Ui>, on_click: impl Fn() + 'static) {
    cx.node(new_widget).set((), move |ui, &node, ()| ui[node].on_click = Some(Box::new(on_click)));
}

/// Eight nodes, with a state, an event handler, an effect and a local.
#[composable]
pub(crate) fn rich_row(cx: &mut Composer<Ui>, id: u64) {
    let clicks = cx.state(|| 0);
    cx.effect(id, |id| move || _ = std::hint::black_box(id));
    column(cx, |cx| {
        column(cx, |cx| {
            number(cx, id);
            text(cx, "a title");
        });
        column(cx, |cx| {
            number(cx, cx.local(&ACCENT));
            number(cx, clicks.get());
        });
        button(cx, move || clicks.update(|clicks| *clicks += 1));
    });
}
