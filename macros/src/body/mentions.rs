//! Finds the variables that a piece of code uses but does not declare.

use proc_macro2::Ident;
use syn::Expr;

use super::names::Names;
use super::variable;
use super::walk::{Pass, Region, Walk};
use crate::types;

/// How a variable is used, should it be a composer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    /// `cx.key(..)`, and whether that is in a loop within the code.
    Key {
        in_loop: bool,
    },
    /// `cx.local(..)`, which leaves nothing in the table.
    Read,
    Other,
}

pub(super) struct Mention {
    pub(super) name: Ident,
    pub(super) usage: Usage,
}

pub(super) fn free_in(expr: &mut Expr) -> Vec<Mention> {
    Walk::run(Mentions::default(), &Names::default(), Region::Branch, expr).found
}

pub(super) fn is_loop(expr: &Expr) -> bool {
    matches!(expr, Expr::ForLoop(_) | Expr::Loop(_) | Expr::While(_))
}

#[derive(Default)]
struct Mentions {
    found: Vec<Mention>,
    in_loop: bool,
    /// The usage of the receiver that is visited next.
    next: Option<Usage>,
}

impl Pass for Mentions {
    fn expr(walk: &mut Walk<Self>, expr: &mut Expr) {
        let in_loop = walk.pass.in_loop;
        if let Expr::MethodCall(call) = expr
            && variable(&call.receiver).is_some()
        {
            if types::is_one_of(&call.method, &["key", "key_ref"]) {
                walk.pass.next = Some(Usage::Key { in_loop });
            } else if call.method == "local" {
                walk.pass.next = Some(Usage::Read);
            }
        }
        walk.pass.in_loop |= is_loop(expr);
        walk.descend(expr);
        walk.pass.in_loop = in_loop;
    }

    fn mention(walk: &mut Walk<Self>, name: &Ident) {
        let usage = walk.pass.next.take().unwrap_or(Usage::Other);
        if walk.names.get(name).is_none() {
            let name = name.clone();
            walk.pass.found.push(Mention { name, usage });
        }
    }
}
