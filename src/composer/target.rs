use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use crate::applier::{AnyNodes, Applier, Handle, Nodes};

/// A tree that compositions commit to.
pub(crate) struct Target {
    pub(super) nodes: RefCell<Box<dyn AnyNodes>>,
    /// `None` for the tree that the host lends to each frame.
    pub(super) owned: Option<Rc<RefCell<dyn Any>>>,
}

impl Target {
    pub(super) fn new<A: Applier>(owned: Option<Rc<RefCell<dyn Any>>>) -> Rc<Self> {
        Rc::new(Self { nodes: RefCell::new(Box::new(Nodes::<A>::new())), owned })
    }

    pub(super) fn node<A: Applier>(&self, handle: Handle) -> Option<A::Node> {
        let nodes = self.nodes.borrow();
        (&**nodes as &dyn Any).downcast_ref::<Nodes<A>>().map(|nodes| nodes.get(handle).clone())
    }
}

/// The tree that the caller of a commit has in hand.
pub(super) struct InHand<'a> {
    pub(super) target: &'a Rc<Target>,
    pub(super) tree: &'a mut dyn Any,
}

impl InHand<'_> {
    pub(super) fn reborrow(&mut self) -> InHand<'_> {
        InHand { target: self.target, tree: self.tree }
    }
}
