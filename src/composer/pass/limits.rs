//! Keeps recursion from overflowing the stack, and ends it when it has run away.

use crate::composer::core::Core;
use crate::composer::scope::ScopeId;

/// Past this much stack, restartable calls are deferred to the outermost walk.
const DEFER_AT_BYTES: isize = 128 * 1024;
/// Inline calls cannot be deferred. This leaves room for user code on a stack of 1 MiB.
const MAX_STACK_BYTES: isize = 768 * 1024;
const MAX_DEPTH: usize = 250_000;
const MAX_COMPOSITIONS: usize = 1000;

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
    pub(in crate::composer) fn check_stack(&mut self) {
        if self.stack_used() > MAX_STACK_BYTES {
            self.out_of_stack();
        }
    }

    #[inline]
    pub(super) fn check_depth(&mut self, callee: ScopeId) {
        if self.pass.path.levels.len() > MAX_DEPTH {
            self.too_deep(callee);
        }
    }

    /// Checks a context whose children would be inside `depth` compositions.
    #[inline]
    pub(in crate::composer) fn check_nesting(&mut self, depth: usize) {
        if depth > MAX_COMPOSITIONS {
            self.too_many_compositions();
        }
    }

    #[inline(always)]
    fn stack_used(&self) -> isize {
        // Stacks grow downwards on every target that Rust has.
        self.pass.stack_start.wrapping_sub(stack_address()).cast_signed()
    }

    #[cold]
    #[inline(never)]
    fn out_of_stack(&mut self) -> ! {
        let name = self.innermost_name();
        self.end_recursion(format_args!(
            "`{name}` is nested in inline calls that take over {} KiB of stack. If the recursion \
             does end, make it restartable: a `#[composable]` that returns nothing and borrows no \
             closure",
            MAX_STACK_BYTES / 1024,
        ))
    }

    #[cold]
    #[inline(never)]
    fn too_deep(&mut self, callee: ScopeId) -> ! {
        let name = self.table[callee].info.name;
        self.end_recursion(format_args!(
            "`{name}` is nested in more than {MAX_DEPTH} composables. Give its recursion an end"
        ))
    }

    /// The failure of a child does not stop those around it, so they are told of this one.
    #[cold]
    #[inline(never)]
    fn too_many_compositions(&mut self) -> ! {
        let (id, name) = (self.pass.unit, self.innermost_name());
        let runaway = &self.units[id.index()].ticket;
        for member in self.compositions_around(id).chain([id]) {
            let ticket = &self.units[member.index()].ticket;
            if ticket.parent.is_some() {
                ticket.set_runaway(runaway);
            }
        }
        self.end_recursion(format_args!(
            "`{name}` nests child compositions more than {MAX_COMPOSITIONS} deep. Give its \
             recursion an end"
        ))
    }

    fn innermost_name(&self) -> &'static str {
        self.stack_frames().next().map_or("content", |frame| frame.name())
    }
}
