//! Keeps recursion from overflowing the stack, and ends it when it has run away.

use crate::composer::core::Core;
use crate::composer::scope::ScopeId;

/// Past this much stack, restartable calls are deferred to the outermost walk.
const DEFER_AT_BYTES: usize = 128 * 1024;
/// Inline calls cannot be deferred. This leaves room for user code on a stack of 1 MiB.
const MAX_STACK_BYTES: usize = 768 * 1024;
const MAX_DEPTH: usize = 250_000;

#[inline(always)]
pub(super) fn stack_address() -> usize {
    let probe = 0_u8;
    std::ptr::from_ref(&probe).addr()
}

impl Core {
    #[inline]
    pub(super) fn stack_is_deep(&self) -> bool {
        self.stack_used() > DEFER_AT_BYTES
    }

    #[inline]
    pub(in crate::composer) fn check_stack(&self) {
        if self.stack_used() > MAX_STACK_BYTES {
            self.out_of_stack();
        }
    }

    #[inline]
    pub(super) fn check_depth(&self, callee: ScopeId) {
        if self.pass.path.levels.len() > MAX_DEPTH {
            self.too_deep(callee);
        }
    }

    #[inline(always)]
    fn stack_used(&self) -> usize {
        stack_address().abs_diff(self.pass.stack_start)
    }

    #[cold]
    #[inline(never)]
    fn out_of_stack(&self) -> ! {
        let innermost = self.stack_frames().next();
        panic!(
            "`{}` is nested in inline calls that take over {} KiB of stack. If the recursion does \
             end, make it restartable: a `#[composable]` that returns nothing and borrows no closure",
            innermost.map_or("content", |frame| frame.name()),
            MAX_STACK_BYTES / 1024,
        )
    }

    #[cold]
    #[inline(never)]
    fn too_deep(&self, callee: ScopeId) -> ! {
        panic!(
            "`{}` is nested in more than {MAX_DEPTH} composables. Give its recursion an end",
            self.table[callee].info.name,
        )
    }
}
