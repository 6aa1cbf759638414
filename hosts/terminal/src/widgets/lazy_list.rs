//! A list that composes only the rows in view, during layout.

use std::ops::Range;
use std::rc::Rc;

use reprise::{Error, NodeId, Subcomposer, composable, named};

use super::basic::layout_node;
use crate::ui::Arrangement;
use crate::{Cx, Modifier, Scroll, Ui, column};

/// How many rows are composed ahead of the scrolling.
const ROWS_AHEAD: usize = 2;

/// Shows those of `count` rows that have room, so its cost does not depend on `count`. Give it a
/// [`weight`](Modifier::weight) or a size: it takes no room for its rows.
///
/// `content` composes the row at an index. It should capture the very data that `count` was taken
/// from. A row that scrolls out forgets what it remembered, and its nodes serve the next one.
///
/// - `key` tells rows apart, so that one keeps its state when its index changes. Keys are unique.
/// - `follow` is called during layout, and the list scrolls to keep that row in view.
#[composable]
pub fn lazy_list(
    cx: &mut Cx,
    scroll: &Scroll,
    count: usize,
    #[default] modifier: Modifier,
    #[default(1)] row_height: u16,
    #[default(|index| index)] key: impl Fn(usize) -> usize + 'static,
    #[default] follow: impl Fn() -> Option<usize> + 'static,
    content: impl Fn(&mut Cx, usize) + 'static,
) {
    let source = Rc::new(Source {
        scroll: scroll.clone(),
        count,
        row_height: row_height.max(1),
        key: Box::new(key),
        follow: Box::new(follow),
        content: Box::new(content),
    });
    layout_node(cx, |ui| ui.add(Arrangement::Lazy), &modifier)
        .subcomposer(|ui, node, items| ui.rows(*node).items = Some(items))
        .set(source, |ui, node, source| ui.rows(*node).source = Some(source.clone()));
}

/// The arguments of a list, as its node keeps them.
struct Source {
    scroll: Scroll,
    count: usize,
    row_height: u16,
    key: Box<dyn Fn(usize) -> usize>,
    follow: Box<dyn Fn() -> Option<usize>>,
    content: Box<RowContent>,
}

type RowContent = dyn Fn(&mut Cx, usize);

impl Source {
    /// Layout and prefetch share this closure's type, which is what lets rows be reused.
    fn row(self: &Rc<Self>, index: usize) -> impl FnMut(&mut Cx) + use<> {
        let source = self.clone();
        move |cx| named!(column(cx, |cx| (source.content)(cx, index)))
    }
}

/// What the node of a lazy list has beyond other nodes.
#[derive(Clone, Default)]
pub(crate) struct Rows {
    source: Option<Rc<Source>>,
    items: Option<Subcomposer<Ui, usize>>,
    shown: Range<usize>,
    is_going_up: bool,
}

impl Rows {
    fn parts(&self) -> Option<(Rc<Source>, Subcomposer<Ui, usize>)> {
        self.source.clone().zip(self.items.clone())
    }

    fn ahead(&self, count: usize) -> Range<usize> {
        let Range { start, end } = self.shown;
        if self.is_going_up {
            start.saturating_sub(ROWS_AHEAD)..start
        } else {
            end..count.min(end.saturating_add(ROWS_AHEAD))
        }
    }
}

impl Ui {
    fn rows(&mut self, list: NodeId) -> &mut Rows {
        self.needs_layout = true;
        self.nodes[list].rows.get_or_insert_default()
    }

    pub(crate) fn lay_out_rows(&mut self, list: NodeId) -> Result<(), Error> {
        let area = self.nodes[list].inner;
        let rows = self.rows(list);
        let Some((source, items)) = rows.parts() else {
            return Ok(());
        };
        let (count, height) = (source.count, source.row_height);
        let top = (source.scroll).settle(count, (area.height / height).into(), (source.follow)());
        let shown = top..count.min(top.saturating_add(area.height.div_ceil(height).into()));
        if top != rows.shown.start {
            rows.is_going_up = top < rows.shown.start;
        }
        rows.shown = shown.clone();

        // A jump composes a whole page before it lets go of the last.
        items.set_pool_size(shown.len() + ROWS_AHEAD);
        items.layout(self, |layout| {
            (shown.into_iter()).try_for_each(|index| {
                layout.compose((source.key)(index), source.row(index)).map(drop)
            })
        })?;
        let mut y = area.y;
        for row in self.nodes.children(list).to_vec() {
            self.measure(row, area.width, height);
            self.place(row, area.x, y)?;
            y = y.saturating_add(height.into());
        }
        Ok(())
    }

    pub(crate) fn prefetch_rows(&self, mut is_busy: impl FnMut() -> bool) -> Result<(), Error> {
        let lists = self.lists.iter();
        for rows in lists.filter_map(|&list| self.nodes.get(list)?.rows.as_ref()) {
            let Some((source, items)) = rows.parts() else {
                continue;
            };
            for index in rows.ahead(source.count).take_while(|_| !is_busy()) {
                // A row is never left half done: its index may mean another by the next frame.
                items.prefetch((source.key)(index), source.row(index), || false)?;
            }
        }
        Ok(())
    }
}
