//! Blocks that return a value and still restart on their own.

use std::marker::PhantomData;
use std::panic::Location;

use super::context::Composer;
use super::core::Core;
use super::info::Info;
use super::input::{Input, Kept, Lent};
use super::scope::{Body, Flags};
use super::tools::Why;

static MEMO: Info = Info::built_in("memo");

struct Memo<A, K, F, T> {
    keys: K,
    block: F,
    result: Option<T>,
    tree: PhantomData<fn(&mut A)>,
}

impl<A, K, F, T> Body for Memo<A, K, F, T>
where
    A: 'static,
    K: Kept,
    F: for<'a> Fn(&mut Composer<A>, K::Lent<'a>) -> T + 'static,
    T: PartialEq + 'static,
{
    fn run(&mut self, core: &mut Core) {
        let result = Some((self.block)(Composer::of(core), self.keys.lend()));
        if result != self.result {
            if let Some(caller) = core.table.parent_of(core.scope()) {
                core.rerun_entered(caller, Why::Memo);
            }
            self.result = result;
        }
    }
}

impl<A: 'static> Composer<A> {
    /// Runs `block` in a restart scope of its own, and returns a clone of its result.
    ///
    /// The block runs again when `keys` differ or when state that it read changes. The caller runs
    /// again, in the same frame, only if the result is then another. Whatever else the block
    /// depends on belongs in `keys`.
    ///
    /// ```
    /// # use reprise::prelude::*;
    /// fn is_scrolled(cx: &mut Composer<()>, offset: &State<u32>) -> bool {
    ///     cx.memo(offset, |_, offset| offset.get() > 0)
    /// }
    /// ```
    #[track_caller]
    pub fn memo<K, F, T>(&mut self, keys: K, block: F) -> T
    where
        K: Input,
        F: for<'a> Fn(&mut Self, Lent<'a, K>) -> T + 'static,
        T: Clone + PartialEq + 'static,
    {
        let core = &mut self.core;
        core.check_stack();
        let id = core.declare(
            (Location::caller(), &MEMO),
            (keys, block),
            |_, (keys, block)| Memo::<A, _, _, T> {
                keys: keys.keep(),
                block,
                result: None,
                tree: PhantomData,
            },
            |_, memo, (keys, block)| {
                memo.block = block;
                let changed = !keys.matches(&memo.keys);
                if changed {
                    keys.update(&mut memo.keys);
                }
                changed
            },
        );
        // The caller needs a value, so the block can neither sleep nor be deferred.
        if core.table[id].is(Flags::FAILED) {
            core.table[id].flags |= Flags::STALE;
        }
        if core.step_past(id) {
            core.visit(id);
        }
        let memo = core.table[id].body::<Memo<A, K::Kept, F, T>>();
        memo.and_then(|memo| memo.result.clone()).expect("a memo that has run has a result")
    }
}
