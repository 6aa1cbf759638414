//! Groups: stretches of a scope whose children are matched among themselves.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::mem::{self, ManuallyDrop};
use std::ops::{Deref, DerefMut};
use std::panic::Location;

use super::context::Composer;
use super::core::Core;
use super::info::{Info, Site};
use super::layout::{self, Entry, fingerprint, same_site};
use super::matching::Unclaimed;
use super::scope::Marks;
use crate::erased::Erased;
use crate::slot_table::Exit;

/// The ordinal of groups that are not branches of control flow.
const PLAIN: u32 = u32::MAX;

/// What an open group needs to get back to the one around it.
pub(super) struct Opened {
    pub(super) exit: Exit,
    outer_unclaimed: Option<Box<Unclaimed>>,
}

/// An open group, which closes when this is dropped: at the end of a block, on `return`, `?` or
/// `break`, and on unwinding.
pub struct Group<'a, A> {
    cx: &'a mut Composer<A>,
    /// `None` for a wrapper, whose node serves as its group. `drop` always takes it, and saying
    /// so spares each group in a program a call.
    opened: ManuallyDrop<Option<Opened>>,
    is_call: bool,
}

impl Core {
    /// Steps into the group of length `len` at the cursor.
    #[inline]
    pub(super) fn open(&mut self, len: usize) -> Opened {
        Opened { exit: self.cursor.enter(len), outer_unclaimed: self.unclaimed.take() }
    }

    #[inline(never)]
    pub(super) fn close(&mut self, opened: Opened) {
        if self.pass.may_be_unwinding() || !self.has_no_candidates() {
            return self.close_with_leftovers(opened);
        }
        self.step_out(opened);
    }

    /// Like [`close`](Self::close), where the content is known to have returned.
    #[inline(never)]
    fn close_on_return(&mut self, opened: Opened) {
        if self.pass.has_unwound() || !self.has_no_candidates() {
            return self.close_with_leftovers(opened);
        }
        self.step_out(opened);
    }

    /// Apart from [`close`](Self::close), so that the usual case saves no registers.
    #[inline(never)]
    fn close_with_leftovers(&mut self, opened: Opened) {
        let interrupted = self.note_exit();
        self.settle_children(interrupted);
        self.step_out(opened);
    }

    #[inline(always)]
    fn step_out(&mut self, opened: Opened) {
        if self.marks.contains(Marks::RESTRUCTURED) {
            self.cursor.exit(&mut self.table, opened.exit);
        } else {
            self.cursor.leave(opened.exit);
        }
        // The field is empty, so there is nothing to drop.
        mem::forget(mem::replace(&mut self.unclaimed, opened.outer_unclaimed));
    }

    /// Opens the first group that `matches`.
    #[inline(always)]
    fn open_group(
        &mut self,
        fingerprint: impl FnOnce(&Self) -> u32,
        matches: impl Fn(&layout::Group) -> bool,
    ) -> Option<Opened> {
        self.check_stack();
        let len = self.seek(fingerprint, |_, entry| match entry {
            Entry::Group { len, data } if matches(data) => Some(*len as usize),
            _ => None,
        })?;
        Some(self.open(len))
    }

    #[inline]
    pub(super) fn open_new(&mut self, group: impl FnOnce() -> layout::Group) -> Opened {
        self.insert(|| Entry::empty_group(group()));
        self.open(1)
    }

    fn open_branch(&mut self, site: Site, ordinal: u32) -> Opened {
        self.open_group(
            |_| fingerprint(site, ordinal),
            |group| matches!(group, layout::Group::Branch { site: s, ordinal: o } if *o == ordinal && same_site(s, site)),
        )
        .unwrap_or_else(|| self.open_new(|| layout::Group::Branch { site, ordinal }))
    }

    fn open_inline(&mut self, site: Site, info: &'static Info) -> Opened {
        let opened = self.open_group(
            |_| fingerprint(site, 0),
            |group| matches!(group, layout::Group::Inline { site: s, info: i } if std::ptr::eq(*i, info) && same_site(s, site)),
        )
        .unwrap_or_else(|| self.open_new(|| layout::Group::Inline { site, info }));
        self.begin_inline_call(site, info);
        opened
    }

    fn begin_wrapper(&mut self, site: Site, info: &'static Info) {
        self.check_stack();
        self.begin_inline_call(site, info);
        self.node_site = Some(site);
    }

    #[inline(never)]
    fn end_wrapper(&mut self) {
        self.note_exit();
        self.node_site = None;
    }

    /// Opens the group that kept a `K` equal to `key`.
    #[inline]
    fn open_keyed<K, Q>(&mut self, site: Site, key: &Q) -> Option<Opened>
    where
        K: Borrow<Q> + 'static,
        Q: Hash + Eq + ?Sized,
    {
        self.open_group(
            |core| core.key_fingerprint(site, key),
            |group| match group {
                layout::Group::Keyed { site: s, key: kept, .. } => {
                    kept.downcast_ref::<K>().is_some_and(|kept| kept.borrow() == key)
                        && same_site(s, site)
                }
                _ => false,
            },
        )
    }

    #[inline(never)]
    fn open_new_keyed<K: Hash + 'static>(&mut self, site: Site, key: K) -> Opened {
        let fingerprint = self.key_fingerprint(site, &key);
        self.open_new(|| layout::Group::Keyed { site, fingerprint, key: Erased::new(key) })
    }

    #[inline]
    pub(super) fn key_fingerprint(&self, site: Site, key: &(impl Hash + ?Sized)) -> u32 {
        fingerprint(site, self.hasher.hash_one(key) as u32)
    }
}

impl<A> Composer<A> {
    /// Runs `content` in a group of its own, identified by this call site.
    ///
    /// `#[composable]` does this for every branch. Use it in plain functions and closures, where two
    /// calls of one helper would otherwise be told apart only by their order.
    #[track_caller]
    #[inline]
    pub fn group<R>(&mut self, content: impl FnOnce(&mut Self) -> R) -> R {
        self.__branch(Location::caller(), PLAIN).around(content)
    }

    /// Runs `content` in a group identified by `key`. When siblings change order, their state and
    /// nodes move with their keys. Equal keys are legal, and pair up in order.
    ///
    /// For a borrowed key, use [`key_ref`](Self::key_ref). If state in `content` is saved, see "Keys
    /// that last" in `docs/saved-state.md`.
    ///
    /// ```
    /// # use reprise::prelude::*;
    /// fn rows(cx: &mut Composer<Tree<u32>>, ids: &[u32]) {
    ///     for &id in ids {
    ///         cx.key(id, |cx| {
    ///             cx.node(move |tree| tree.add(id));
    ///         });
    ///     }
    /// }
    /// ```
    #[track_caller]
    #[inline]
    pub fn key<K: Hash + Eq + 'static, R>(
        &mut self,
        key: K,
        content: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let site = Location::caller();
        if !cfg!(feature = "serde") {
            return self.keyed_group(site, key).around(content);
        }
        let label = self.core.label(&key);
        self.keyed_group(site, key).around(|cx| cx.under_key(site, label, content))
    }

    /// Opens the group of `key`, which does not become part of the key path.
    #[inline]
    pub(super) fn keyed_group<K: Hash + Eq + 'static>(
        &mut self,
        site: Site,
        key: K,
    ) -> Group<'_, A> {
        let Some(opened) = self.core.open_keyed::<K, K>(site, &key) else {
            let opened = self.core.open_new_keyed(site, key);
            return Group::new(self, opened);
        };
        let group = Group::new(self, opened);
        // A destructor that panics while a function returns leaks the result, which would stay open.
        drop(key);
        group
    }

    /// Like [`key`](Self::key), for a borrowed key such as a `&str`, which is copied only when new.
    #[track_caller]
    #[inline]
    pub fn key_ref<Q, R>(&mut self, key: &Q, content: impl FnOnce(&mut Self) -> R) -> R
    where
        Q: Hash + Eq + ToOwned<Owned: Hash + 'static> + ?Sized,
    {
        let (site, label) = (Location::caller(), self.core.label(key));
        let opened = self.core.open_keyed::<Q::Owned, Q>(site, key);
        let opened = opened.unwrap_or_else(|| self.core.open_new_keyed(site, key.to_owned()));
        Group::new(self, opened).around(|cx| cx.under_key(site, label, content))
    }

    #[doc(hidden)]
    #[inline]
    pub fn __branch(&mut self, site: Site, ordinal: u32) -> Group<'_, A> {
        let opened = self.core.open_branch(site, ordinal);
        Group::new(self, opened)
    }

    #[doc(hidden)]
    #[inline]
    pub fn __inline(&mut self, site: Site, info: &'static Info) -> Group<'_, A> {
        let opened = self.core.open_inline(site, info);
        Group { cx: self, opened: ManuallyDrop::new(Some(opened)), is_call: true }
    }

    #[doc(hidden)]
    #[inline]
    pub fn __wrapper(&mut self, site: Site, info: &'static Info) -> Group<'_, A> {
        self.core.begin_wrapper(site, info);
        Group { cx: self, opened: ManuallyDrop::new(None), is_call: true }
    }
}

impl<'a, A> Group<'a, A> {
    #[inline]
    pub(super) fn new(cx: &'a mut Composer<A>, opened: Opened) -> Self {
        Self { cx, opened: ManuallyDrop::new(Some(opened)), is_call: false }
    }

    /// Runs `content` in a group that is not a call's, and closes it.
    #[inline(always)]
    fn around<R>(mut self, content: impl FnOnce(&mut Composer<A>) -> R) -> R {
        let result = self.run_and_close(content);
        mem::forget(self);
        result
    }

    /// Like [`around`](Self::around), without moving the group, which must be forgotten afterwards.
    #[inline(always)]
    pub(super) fn run_and_close<R>(&mut self, content: impl FnOnce(&mut Composer<A>) -> R) -> R {
        let result = content(self.cx);
        if let Some(opened) = self.opened.take() {
            self.cx.core.close_on_return(opened);
        }
        result
    }

    /// The index of the group's own entry in the running scope.
    pub(super) fn header(&self) -> Option<usize> {
        self.opened.as_ref().map(|opened| opened.exit.header())
    }
}

impl<A> Drop for Group<'_, A> {
    #[inline]
    fn drop(&mut self) {
        let core = &mut self.cx.core;
        match self.opened.take() {
            Some(opened) => core.close(opened),
            None => core.end_wrapper(),
        }
        if self.is_call {
            core.end_inline_call();
        }
    }
}

impl<A> Deref for Group<'_, A> {
    type Target = Composer<A>;

    #[inline]
    fn deref(&self) -> &Composer<A> {
        self.cx
    }
}

impl<A> DerefMut for Group<'_, A> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Composer<A> {
        self.cx
    }
}

impl<A> fmt::Debug for Group<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Group").finish_non_exhaustive()
    }
}
