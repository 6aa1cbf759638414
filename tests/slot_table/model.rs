//! A slot table as plain nested vectors, with a cursor that is a path.

use reprise::{Anchor, SlotError, SlotItem, SlotReader};

#[derive(Debug, PartialEq)]
pub(crate) enum Child {
    Slot(u32),
    Group(Group),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Group {
    pub(crate) data: u32,
    pub(crate) anchor: Option<Anchor>,
    pub(crate) children: Vec<Child>,
}

#[derive(Default)]
pub(crate) struct Model {
    pub(crate) top: Vec<Child>,
    /// The index of each open group.
    pub(crate) open: Vec<usize>,
    pub(crate) index: usize,
}

impl Model {
    pub(crate) fn siblings(&mut self) -> &mut Vec<Child> {
        children_at(&mut self.top, &self.open)
    }

    pub(crate) fn child(&mut self) -> Result<&mut Child, SlotError> {
        let index = self.index;
        self.siblings().get_mut(index).ok_or(SlotError::EndOfGroup)
    }

    pub(crate) fn peek(&mut self) -> Option<SlotItem<'_, u32, u32>> {
        Some(match self.child().ok()? {
            Child::Slot(value) => SlotItem::Slot(value),
            Child::Group(group) => SlotItem::Group(&group.data),
        })
    }

    pub(crate) fn slot(&mut self) -> Result<&mut u32, SlotError> {
        match self.child()? {
            Child::Slot(value) => Ok(value),
            Child::Group(_) => Err(SlotError::NotASlot),
        }
    }

    pub(crate) fn group(&mut self) -> Result<&mut Group, SlotError> {
        match self.child()? {
            Child::Group(group) => Ok(group),
            Child::Slot(_) => Err(SlotError::NotAGroup),
        }
    }

    pub(crate) fn skip(&mut self) -> Result<(), SlotError> {
        self.child()?;
        self.index += 1;
        Ok(())
    }

    pub(crate) fn enter(&mut self) -> Result<u32, SlotError> {
        let data = self.group()?.data;
        self.open.push(std::mem::take(&mut self.index));
        Ok(data)
    }

    pub(crate) fn exit(&mut self) -> Result<(), SlotError> {
        self.index = self.open.pop().ok_or(SlotError::AtTopLevel)? + 1;
        Ok(())
    }

    pub(crate) fn insert(&mut self, child: Child) {
        let index = self.index;
        self.siblings().insert(index, child);
    }

    pub(crate) fn remove(&mut self, ahead: usize) -> Result<Child, SlotError> {
        let index = self.index + ahead;
        self.siblings().get(index).ok_or(SlotError::EndOfGroup)?;
        Ok(self.siblings().remove(index))
    }

    pub(crate) fn path(&self, anchor: Anchor) -> Result<Vec<usize>, SlotError> {
        find(&self.top, anchor).ok_or(SlotError::AnchorGone)
    }

    pub(crate) fn go_to(&mut self, mut path: Vec<usize>) {
        self.index = path.pop().unwrap();
        self.open = path;
    }

    pub(crate) fn move_here(&mut self, anchor: Anchor) -> Result<(), SlotError> {
        let source = self.path(anchor)?;
        if self.open.starts_with(&source) {
            return Err(SlotError::MoveIntoItself);
        }
        let (&index, parent) = source.split_last().unwrap();
        let group = children_at(&mut self.top, parent).remove(index);
        let mut place = [&self.open[..], &[self.index]].concat();
        if self.open.starts_with(parent) && place[parent.len()] > index {
            place[parent.len()] -= 1;
        }
        self.go_to(place);
        self.insert(group);
        Ok(())
    }
}

fn children_at<'a>(top: &'a mut Vec<Child>, path: &[usize]) -> &'a mut Vec<Child> {
    path.iter().fold(top, |children, &index| match &mut children[index] {
        Child::Group(group) => &mut group.children,
        Child::Slot(_) => panic!("a path leads through groups"),
    })
}

fn find(children: &[Child], anchor: Anchor) -> Option<Vec<usize>> {
    children.iter().enumerate().find_map(|(index, child)| match child {
        Child::Group(group) if group.anchor == Some(anchor) => Some(vec![index]),
        Child::Group(group) => Some([vec![index], find(&group.children, anchor)?].concat()),
        Child::Slot(_) => None,
    })
}

/// The rest of the reader's open group.
pub(crate) fn read_rest(reader: &mut SlotReader<'_, u32, u32>) -> Vec<Child> {
    std::iter::from_fn(|| {
        Some(match reader.peek()? {
            SlotItem::Slot(_) => Child::Slot(*reader.slot().unwrap()),
            SlotItem::Group(_) => {
                let anchor = reader.anchor();
                let data = *reader.enter().unwrap();
                let children = read_rest(reader);
                reader.exit().unwrap();
                Child::Group(Group { data, anchor, children })
            }
        })
    })
    .collect()
}
