//! Finds the ways in which the body of a closure can end early.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Item, Macro};

use super::macros;

/// Whether `body` has a `return`, a `?`, or a macro that could hide one.
pub(super) fn may_return(body: &mut Expr) -> bool {
    let mut search = Exits { is_found: false };
    search.visit_expr_mut(body);
    search.is_found
}

struct Exits {
    is_found: bool,
}

impl VisitMut for Exits {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Return(_) | Expr::Try(_) => self.is_found = true,
            Expr::Async(_) | Expr::Closure(_) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let is_known = macros::with_arguments(call, |argument| self.visit_expr_mut(argument));
        self.is_found |= !is_known;
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
