//! Control-flow groups for a closure parameter that is named like a composer but is not typed as
//! one. In `poll_fn(|cx| ..)` it is something else, and must pass through untouched.

use super::rule::Probe;
use crate::composer::{Composer, Group, Site};

/// Opens a group on a composer.
#[derive(Debug)]
pub struct OnComposer;

/// Reborrows any other exclusive reference.
#[derive(Debug)]
pub struct OnReference;

/// Passes on anything else.
#[derive(Debug)]
pub struct OnValue;

impl<A> Probe<&mut Composer<A>, (), 0> {
    /// It is a composer.
    #[inline(always)]
    pub fn brancher(&self) -> OnComposer {
        OnComposer
    }
}

impl<T: ?Sized> Probe<&mut T, (), 1> {
    /// It is another exclusive reference.
    #[inline(always)]
    pub fn brancher(&self) -> OnReference {
        OnReference
    }
}

impl<T> Probe<T, (), 2> {
    /// It is neither.
    #[inline(always)]
    pub fn brancher(&self) -> OnValue {
        OnValue
    }
}

impl OnComposer {
    /// Starts the branch.
    #[inline(always)]
    pub fn open<A: 'static>(self, cx: &mut Composer<A>, site: Site, ordinal: u32) -> Open<'_, A> {
        Open(cx.__branch(site, ordinal))
    }
}

impl OnReference {
    /// Starts the branch.
    #[inline(always)]
    pub fn open<T: ?Sized>(self, reference: &mut T, _: Site, _: u32) -> Passed<&mut T> {
        Passed(Some(reference))
    }
}

impl OnValue {
    /// Starts the branch.
    #[inline(always)]
    pub fn open<T>(self, value: T, _: Site, _: u32) -> Passed<T> {
        Passed(Some(value))
    }
}

/// A branch that has a group on the parameter.
#[derive(Debug)]
pub struct Open<'a, A>(Group<'a, A>);

impl<A> Open<'_, A> {
    /// The parameter as the branch sees it.
    #[inline(always)]
    pub fn enter(&mut self) -> &mut Composer<A> {
        &mut self.0
    }
}

/// A branch that has taken the parameter.
#[derive(Debug)]
pub struct Passed<T>(Option<T>);

impl<T> Passed<T> {
    /// The parameter as the branch sees it.
    #[inline(always)]
    pub fn enter(&mut self) -> T {
        self.0.take().expect("a branch is entered once")
    }
}
