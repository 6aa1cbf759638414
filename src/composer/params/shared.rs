//! Comparison propagation: a value that is passed down by reference is kept and compared once.
//!
//! A running body borrows its reference parameters from [`Shared`] copies, and those copies are
//! on loan meanwhile. A callee that is handed the address of one takes a share of it instead of
//! cloning. Nothing is assumed about the code in between: the address is the proof.

use std::any::Any;
use std::borrow::Borrow;
use std::ptr;
use std::rc::Rc;

use super::Params;
use super::argument::Kept;
use super::borrowed::Store;
use super::rule::Rule;
use crate::composer::Core;

/// Names one value of one copy, within a runtime.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Version(u64);

#[derive(Debug)]
struct Versioned<Owned> {
    value: Owned,
    version: Version,
    /// The value that this one replaced, if the two were compared and found to differ.
    differs_from: Option<Version>,
}

/// A copy that a chain of composables holds together.
#[derive(Debug)]
pub struct Shared<Owned>(Rc<Versioned<Owned>>);

/// The copies that running bodies borrow from, outermost first.
#[derive(Debug, Default)]
pub struct Loans(Vec<Rc<dyn Any>>);

/// The runtime's record of shared copies.
#[derive(Default)]
pub(super) struct Copies {
    loans: Loans,
    /// Where the loans of the innermost lending body start. It can borrow from no others.
    innermost: usize,
    latest: Version,
}

impl Copies {
    fn find<T, Owned>(&self, value: &T) -> Option<Rc<Versioned<Owned>>>
    where
        T: ?Sized,
        Owned: Borrow<T> + 'static,
    {
        let loan = self.loans.0[self.innermost..].iter().find(|loan| {
            loan.downcast_ref::<Versioned<Owned>>()
                .is_some_and(|copy| ptr::eq(copy.value.borrow(), value))
        })?;
        Rc::clone(loan).downcast().ok()
    }

    fn next_version(&mut self) -> Version {
        self.latest.0 += 1;
        self.latest
    }

    fn copy<T: ToOwned + ?Sized>(
        &mut self,
        value: &T,
        differs_from: Option<Version>,
    ) -> Rc<Versioned<T::Owned>> {
        Rc::new(Versioned { value: value.to_owned(), version: self.next_version(), differs_from })
    }
}

impl<Owned: 'static> Kept for Shared<Owned> {
    type Original<'a> = ();

    const LENDS: bool = true;

    #[inline(never)]
    fn lend(&self, loans: &mut Loans) {
        loans.0.push(Rc::clone(&self.0) as Rc<dyn Any>);
    }
}

impl<T, Owned> Store<T> for Shared<Owned>
where
    T: ToOwned<Owned = Owned> + ?Sized,
    Owned: Borrow<T> + 'static,
{
    fn new(params: &mut Params, value: &T) -> Self {
        let copies = &mut params.copies;
        Self(copies.find(value).unwrap_or_else(|| copies.copy(value, None)))
    }

    #[inline(never)]
    fn update<R: Rule<T>>(&mut self, params: &mut Params, value: &T) -> bool {
        let kept: &T = self.0.value.borrow();
        if ptr::eq(kept, value) {
            return !R::COMPARES;
        }
        if let Some(lent) = params.copies.find(value) {
            let changed = lent.differs_from == Some(self.0.version) || !R::same(kept, value);
            self.0 = lent;
            return changed;
        }
        if R::same(kept, value) {
            return false;
        }
        self.overwrite(&mut params.copies, value, R::COMPARES);
        true
    }

    #[inline]
    fn get<'a>(&'a self, _: Option<&'a T>) -> &'a T {
        self.0.value.borrow()
    }
}

impl<Owned> Shared<Owned> {
    fn overwrite<T>(&mut self, copies: &mut Copies, value: &T, compared: bool)
    where
        T: ToOwned<Owned = Owned> + ?Sized,
    {
        let differs_from = compared.then_some(self.0.version);
        match Rc::get_mut(&mut self.0) {
            Some(copy) => {
                copy.version = copies.next_version();
                copy.differs_from = differs_from;
                value.clone_into(&mut copy.value);
            }
            None => self.0 = copies.copy(value, differs_from),
        }
    }
}

/// Keeps the shared copies of a body on loan until it returns or unwinds.
pub(super) struct Lending<'a> {
    pub(super) core: &'a mut Core,
    outer: usize,
}

impl<'a> Lending<'a> {
    pub(super) fn begin(core: &'a mut Core, kept: &impl Kept) -> Self {
        let copies = &mut core.params.copies;
        let outer = std::mem::replace(&mut copies.innermost, copies.loans.0.len());
        kept.lend(&mut copies.loans);
        Self { core, outer }
    }
}

impl Drop for Lending<'_> {
    fn drop(&mut self) {
        let copies = &mut self.core.params.copies;
        copies.loans.0.truncate(copies.innermost);
        copies.innermost = self.outer;
    }
}
