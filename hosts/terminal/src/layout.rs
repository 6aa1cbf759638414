//! The layout phase: taffy measures, then a walk places each node and composes the lazy rows.

use reprise::{Error, NodeId};
use taffy::prelude::{auto, fr, length, line, minmax, percent, zero};
use taffy::{AlignSelf, Display, FlexDirection, Overflow, Point, Rect, Size, Style};

use crate::canvas::Bounds;
use crate::modifier::Shape;
use crate::ui::{Arrangement, MIRRORED};
use crate::{Align, Ui};

impl Ui {
    pub(crate) fn lay_out(&mut self, width: u16, height: u16) -> Result<(), Error> {
        self.receivers.clear();
        self.lists.clear();
        // A row that is composed on the way may add a layer.
        let mut placed = Vec::new();
        while let Some(&layer) = self.layers.iter().find(|layer| !placed.contains(*layer)) {
            placed.push(layer);
            self.receivers.begin_layer();
            self.measure(layer, width, height);
            self.place(layer, 0, 0)?;
        }
        self.move_focus();
        Ok(())
    }

    /// Sizes a node that has no parent in taffy's tree, and all below it.
    pub(crate) fn measure(&mut self, top: NodeId, width: u16, height: u16) {
        let mut modifier = self.nodes[top].modifier.clone();
        (modifier.shape.width, modifier.shape.height) = (Some(width), Some(height));
        self.set_modifier(top, &modifier);
        let twin = self.nodes[top].twin;
        if !self.taffy.dirty(twin).expect(MIRRORED) {
            return;
        }
        let room = Size { width: length(width), height: length(height) };
        let measured =
            self.taffy.compute_layout_with_measure(twin, room, |input, _, text, style| {
                let size = text.map_or(Size::ZERO, |&mut width| Size { width, height: 1.0 });
                taffy::compute_leaf_layout(input, style, |_, _| 0.0, |_, _| size)
            });
        measured.expect(MIRRORED);
    }

    /// Places a measured node, given the top left corner of its parent.
    pub(crate) fn place(&mut self, id: NodeId, x: i32, y: i32) -> Result<(), Error> {
        let node = &mut self.nodes[id];
        if !node.is_active {
            return Ok(());
        }
        let measured = self.taffy.layout(node.twin).expect(MIRRORED);
        let offset = node.modifier.placement.offset.as_ref();
        let (right, down) = offset.map_or((0, 0), |offset| offset());
        let x = x.saturating_add(measured.location.x as i32).saturating_add(right);
        let y = y.saturating_add(measured.location.y as i32).saturating_add(down);
        let Size { width, height } = measured.size.map(|length| length as u16);
        let inset = measured.border + measured.padding;
        node.outer = Bounds { x, y, width, height };
        node.inner = Bounds {
            x: x.saturating_add(inset.left as i32),
            y: y.saturating_add(inset.top as i32),
            width: measured.content_box_width() as u16,
            height: measured.content_box_height() as u16,
        };
        self.receivers.note(id, node);
        if node.arrangement == Arrangement::Lazy {
            self.lists.push(id);
            return self.lay_out_rows(id);
        }
        for index in 0..self.nodes.children(id).len() {
            self.place(self.nodes.children(id)[index], x, y)?;
        }
        Ok(())
    }
}

pub(crate) fn flex_style(arrangement: Arrangement, shape: Shape, is_active: bool) -> Style {
    let (columns, lines) = shape.padding;
    let size = Size { width: shape.width, height: shape.height };
    let mut style = Style {
        overflow: Point { x: Overflow::Hidden, y: Overflow::Hidden },
        size: size.map(|cells| cells.map_or(auto(), length)),
        min_size: size.map(|cells| length(cells.unwrap_or(0))),
        // Unlike a stretched child of a box, an aligned one would not shrink to fit.
        max_size: Size { width: shape.align.0, height: shape.align.1 }
            .map(|align| alignment(align).map_or(auto(), |_| percent(1.0))),
        flex_grow: shape.weight.into(),
        flex_basis: if shape.weight > 0 { zero() } else { auto() },
        padding: Rect {
            left: length(columns),
            right: length(columns),
            top: length(lines),
            bottom: length(lines),
        },
        border: length(u16::from(shape.has_border)),
        gap: length(shape.gap),
        justify_self: alignment(shape.align.0),
        align_self: alignment(shape.align.1),
        // A box is a grid with a single cell, which all its children share.
        grid_row: line(1),
        grid_column: line(1),
        ..Style::default()
    };
    match arrangement {
        _ if !is_active => style.display = Display::None,
        Arrangement::Shortcuts => style.display = Display::None,
        Arrangement::Row | Arrangement::Lazy => {}
        Arrangement::Column => style.flex_direction = FlexDirection::Column,
        Arrangement::Box => {
            style.display = Display::Grid;
            style.grid_template_rows = vec![minmax(zero(), fr(1.0))];
            style.grid_template_columns = style.grid_template_rows.clone();
        }
    }
    style
}

fn alignment(align: Align) -> Option<AlignSelf> {
    match align {
        Align::Stretch => None,
        Align::Start => Some(AlignSelf::START),
        Align::Center => Some(AlignSelf::SAFE_CENTER),
        Align::End => Some(AlignSelf::SAFE_END),
    }
}
