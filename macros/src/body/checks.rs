//! Mistakes in a body that the compiler would report only as a conflict between borrows.

use syn::{Error, Expr};

use super::walk::{Pass, Walk};
use super::{mentions, variable};

/// Methods whose closures do not run on every composition, and so are not handed the composer.
const CALCULATIONS: &[&str] = &[
    "derived",
    "effect",
    "launch",
    "produce_state",
    "remember",
    "remember_with",
    "side_effect",
    "state",
    "thread_state",
];

pub(super) struct Checks;

impl Pass for Checks {
    fn expr(walk: &mut Walk<Self>, expr: &mut Expr) {
        if let Expr::MethodCall(call) = expr
            && walk.names.is_composer_call(call, CALCULATIONS)
            && let Some(closure @ Expr::Closure(_)) = call.args.last_mut()
            && let Some(misuse) = (mentions::free_in(closure).into_iter())
                .find(|mention| Some(&mention.name) == variable(&call.receiver))
        {
            let message = format!(
                "composables cannot be called inside `{}`, which does not run on every \
                composition: use `{}` before this call, and move the result in",
                call.method, misuse.name,
            );
            *closure = Expr::Verbatim(Error::new(misuse.name.span(), message).into_compile_error());
        }
        walk.descend(expr);
    }
}
