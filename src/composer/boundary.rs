//! Error boundaries.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::{fmt, iter};

use foldhash::HashMap;

use super::context::Composer;
use super::env::Env;
use super::error::Error;
use super::info::Site;
use crate::slot_table::Anchor;
use crate::snapshot::{Subject, Trigger};

/// More boundaries than this from one call site, one inside the other, are part of a recursion.
const MAX_REPEATS: usize = 8;

pub(super) struct Boundary {
    site: Site,
    /// The scope that calls `cx.boundary`.
    owner: Anchor,
    error: RefCell<Option<Error>>,
    changed: Trigger,
    has_left: Cell<bool>,
    outer: RefCell<Option<Rc<Boundary>>>,
}

impl Boundary {
    pub(super) fn owner(&self) -> Anchor {
        self.owner
    }

    pub(super) fn has_error(&self) -> bool {
        self.error.borrow().is_some()
    }

    /// Takes an error of the pass that is about to run its owner.
    pub(super) fn show(&self, error: Error) {
        let errors = self.error.take().into_iter().chain([error]);
        self.error.replace(Error::join(errors));
    }

    /// Hands an error from outside the owner's pass to the nearest boundary that has not left.
    /// Returns it if there is none.
    pub(super) fn offer(nearest: Option<Rc<Self>>, error: Error) -> Option<Error> {
        let Some(boundary) = Self::outwards(nearest).find(|boundary| !boundary.has_left.get())
        else {
            return Some(error);
        };
        boundary.show(error);
        boundary.changed.notify();
        None
    }

    /// The boundary that catches a runaway recursion. One that recurs with it would discard a single
    /// level, and the recursion would go on with its next branch.
    pub(super) fn outside_recursion(nearest: Option<Rc<Self>>) -> Option<Rc<Self>> {
        let (mut repeats, mut catcher) = (HashMap::<Site, usize>::default(), nearest.clone());
        for boundary in Self::outwards(nearest) {
            let count = repeats.entry(boundary.site).or_default();
            *count += 1;
            if *count > MAX_REPEATS {
                catcher = boundary.outer.borrow().clone();
            }
        }
        catcher
    }

    fn outwards(nearest: Option<Rc<Self>>) -> impl Iterator<Item = Rc<Self>> {
        iter::successors(nearest, |boundary| boundary.outer.borrow().clone())
    }
}

/// Without recursion, since boundaries nest as deep as composables do.
impl Drop for Boundary {
    fn drop(&mut self) {
        let mut outer = self.outer.take();
        while let Some(last) = outer.and_then(Rc::into_inner) {
            outer = last.outer.take();
        }
    }
}

/// A boundary's slot.
struct Kept {
    boundary: Rc<Boundary>,
    /// The environments outside and inside it.
    envs: Option<(Rc<Env>, Rc<Env>)>,
}

impl Drop for Kept {
    fn drop(&mut self) {
        self.boundary.has_left.set(true);
    }
}

/// The error that a [boundary](Composer::boundary) has caught, and the way to try again.
#[derive(Clone)]
pub struct Caught {
    error: Error,
    boundary: Rc<Boundary>,
}

impl Caught {
    /// What went wrong. Further errors of the same content are among its [`others`](Error::others).
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// Replaces the fallback with the content, composed afresh.
    #[track_caller]
    pub fn reset(&self) {
        if self.boundary.error.take().is_some() {
            self.boundary.changed.notify();
        }
    }
}

impl fmt::Debug for Caught {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Caught").field(&self.error).finish()
    }
}

impl<A> Composer<A> {
    /// Shows `content` until a composable, an effect or a task in it panics or [fails](Self::fail).
    /// Then it discards the content, and shows `fallback` until [`Caught::reset`].
    ///
    /// An error in the fallback goes to the next boundary out. The error of a runaway recursion
    /// passes the boundaries that recur with it.
    ///
    /// ```
    /// # use reprise::prelude::*;
    /// # use reprise::testing::{RecordingTree, text};
    /// fn quantity(cx: &mut Composer<RecordingTree>, typed: &str) {
    ///     cx.boundary(
    ///         |cx| match typed.parse::<u32>() {
    ///             Ok(number) => text(cx, &format!("{number} pieces")),
    ///             Err(error) => cx.fail(error),
    ///         },
    ///         |cx, caught| text(cx, caught.error().message()),
    ///     );
    /// }
    /// ```
    #[track_caller]
    pub fn boundary(
        &mut self,
        content: impl FnOnce(&mut Self),
        fallback: impl FnOnce(&mut Self, &Caught),
    ) {
        let site = Location::caller();
        let (boundary, env) = self.keep_boundary(site);
        boundary.changed.track_as(&Subject::BOUNDARY);
        let cx = &mut *self.__branch(site, 0);
        if boundary.error.borrow().is_none() {
            let (start, was_deferring) = (cx.core.cursor.index, cx.core.pass.deferring);
            let earlier = cx.core.pass.failure.take();
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                cx.within(env, |cx| content(&mut cx.__branch(site, 1)))
            }));
            let passing = outcome.err().and_then(|payload| cx.core.catch_for(&boundary, payload));
            match std::mem::replace(&mut cx.core.pass.failure, earlier) {
                Some(failure)
                    if failure.boundary.as_ref().is_some_and(|own| Rc::ptr_eq(own, &boundary)) =>
                {
                    cx.core.show_in_boundary(*failure);
                    // Stepping back leaves the content unvisited, which removes it.
                    (cx.core.cursor.index, cx.core.pass.deferring) = (start, was_deferring);
                }
                Some(failure) => cx.core.add_failure(failure),
                None => {}
            }
            if let Some(payload) = passing {
                resume_unwind(payload);
            }
        }
        let error = boundary.error.borrow().clone();
        if let Some(error) = error {
            fallback(&mut cx.__branch(site, 2), &Caught { error, boundary });
        }
    }

    /// Fails the running composable as a panic would, but without unwinding: it runs on to its end.
    /// The error goes to the nearest [`boundary`](Self::boundary), or else out of the frame.
    pub fn fail(&mut self, error: impl Into<Box<dyn std::error::Error + Send + Sync>>) {
        self.core.fail(Error::failed(error.into()));
    }

    fn keep_boundary(&mut self, site: Site) -> (Rc<Boundary>, Rc<Env>) {
        let (owner, outer) = (self.core.table.anchor_of(self.core.scope()), self.core.env.clone());
        let new = || Boundary {
            site,
            owner,
            error: RefCell::new(None),
            changed: Trigger::new(),
            has_left: Cell::new(false),
            outer: RefCell::new(None),
        };
        let kept = self.core.remembered(site, || Kept { boundary: Rc::new(new()), envs: None });
        kept.envs.take_if(|(seen, _)| !Rc::ptr_eq(seen, &outer));
        let (_, inner) = kept.envs.get_or_insert_with(|| {
            kept.boundary.outer.replace(outer.boundary.clone());
            (outer.clone(), Rc::new(outer.with_boundary(kept.boundary.clone())))
        });
        (kept.boundary.clone(), inner.clone())
    }
}
