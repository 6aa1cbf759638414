//! Calls a body with its arguments: in a restart scope, or inline if one of them cannot be copied.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::rc::Rc;

use super::argument::{Argument, Kept, Original};
use super::closure::ClosureTypes;
use super::shared::Lending;
use crate::composer::scope::Body;
use crate::composer::{Composer, Core, Info, Site};

/// A composable's body with its kept arguments.
struct Function<A, K, F> {
    kept: K,
    body: F,
    tree: PhantomData<fn(&mut A)>,
}

impl<A: 'static, K: Kept, F> Body for Function<A, K, F>
where
    F: Fn(&mut Composer<A>, &K, K::Original<'_>) + 'static,
{
    fn run(&mut self, core: &mut Core) {
        let original = K::Original::default();
        if K::LENDS {
            let lending = Lending::begin(core, &self.kept);
            (self.body)(Composer::of(lending.core), &self.kept, original);
        } else {
            (self.body)(Composer::of(core), &self.kept, original);
        }
    }

    #[cfg(feature = "inspect")]
    fn describe(&self, arguments: &mut crate::composer::records::Arguments) {
        self.kept.describe(&Default::default(), arguments);
    }
}

/// Calls a composable whose signature allows it to restart.
#[inline]
pub fn call<A: 'static, Args: Argument>(
    cx: &mut Composer<A>,
    site: Site,
    closures: ClosureTypes,
    info: &'static Info,
    args: Args,
    body: impl Fn(&mut Composer<A>, &Args::Kept, Original<'_, Args>) + 'static,
) {
    if <Args::Kept as Kept>::NEEDS_ORIGINAL {
        let mut call = cx.__inline(site, info);
        return run_inline(&mut call.keyed_group(site, closures), site, args, body);
    }
    cx.core.declare_and_call(
        (site, closures, info),
        args,
        |params, args| Function { kept: args.keep(params), body, tree: PhantomData::<fn(&mut A)> },
        |params, function, args| args.update(params, &mut function.kept),
    );
}

/// The other arguments are kept as ever, so that closures have handles and the body has one form.
fn run_inline<A: 'static, Args: Argument>(
    cx: &mut Composer<A>,
    site: Site,
    args: Args,
    body: impl Fn(&mut Composer<A>, &Args::Kept, Original<'_, Args>),
) {
    let original = args.original();
    let slot = Rc::clone(cx.core.remembered(site, Rc::<RefCell<_>>::default));
    let mut slot = slot.borrow_mut();
    let kept = match &mut *slot {
        Some(kept) => {
            args.update(&mut cx.core.params, kept);
            kept
        }
        vacant => vacant.insert(args.keep(&mut cx.core.params)),
    };
    #[cfg(feature = "inspect")]
    cx.__describe(|arguments| kept.describe(&original, arguments));
    let lending = Lending::begin(&mut cx.core, kept);
    body(Composer::of(lending.core), kept, original);
}
