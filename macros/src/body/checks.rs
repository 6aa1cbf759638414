//! Mistakes in a body that the compiler would report only as a conflict between borrows.

use syn::{Error, Expr};

use super::walk::{Pass, Walk};
use super::{mentions, variable};

/// Methods whose closures do not run on every composition, and so are not handed the composer.
const CALCULATIONS: &[&str] = &[
    "collect",
    "derived",
    "effect",
    "launch",
    "produce_state",
    "remember",
    "remember_lifecycle",
    "remember_with",
    "saveable",
    "saveable_by",
    "saveable_with",
    "side_effect",
    "state",
    "thread_state",
];

pub(super) struct Checks;

impl Pass for Checks {
    fn expr(walk: &mut Walk<Self>, expr: &mut Expr) {
        if let Expr::MethodCall(call) = expr
            && walk.names.is_composer_call(call, CALCULATIONS)
        {
            let closures = call.args.iter_mut().filter(|it| matches!(it, Expr::Closure(_)));
            for closure in closures {
                let mut mentions = mentions::free_in(closure).into_iter();
                let Some(misuse) = mentions.find(|it| Some(&it.name) == variable(&call.receiver))
                else {
                    continue;
                };
                let message = format!(
                    "composables cannot be called inside `{}`, which does not run on every \
                    composition: use `{}` before this call, and move the result in",
                    call.method, misuse.name,
                );
                *closure =
                    Expr::Verbatim(Error::new(misuse.name.span(), message).into_compile_error());
            }
        }
        walk.descend(expr);
    }
}
