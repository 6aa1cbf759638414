//! Control-flow groups: code that may run any number of times gets a group, so that what it
//! leaves in the table is never mistaken for what the code around it leaves.
//!
//! A group costs an entry each time it runs, so there is none where it would buy nothing, and none
//! where it would keep keys from matching across the iterations of a loop.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{BinOp, Block, Expr, Stmt};

use super::mentions::{self, Usage};
use super::names::{Binding, Names, Role};
use super::walk::{Content, Pass, Region, Walk};
use super::{exits, prefix, variable};
use crate::settings::{Support, hidden};
use crate::types;

/// What is known about the group that the code in hand runs in.
#[derive(Clone, Copy, Default)]
struct Enclosing {
    /// The depth of the composer's variable and how often it is used, if all uses are in sight.
    uses: Option<(usize, usize)>,
    /// Whether the code in hand can run more than once in that group.
    repeats: bool,
}

/// How a piece of code uses the composer.
#[derive(Default)]
struct Uses {
    count: usize,
    has_key: bool,
    has_key_outside_loops: bool,
}

impl Uses {
    fn of(expr: &mut Expr, composer: &Ident) -> Self {
        let mut uses = Self::default();
        for mention in mentions::free_in(expr) {
            if mention.name == *composer && mention.usage != Usage::Read {
                uses.count += 1;
                uses.has_key |= matches!(mention.usage, Usage::Key { .. });
                uses.has_key_outside_loops |= mention.usage == Usage::Key { in_loop: false };
            }
        }
        uses
    }
}

/// The composer that `expr` uses, its depth, and how. If `expr` uses two, one borrows from the
/// other, and a group on either could not stay open.
fn composer_used_by(expr: &mut Expr, names: &Names) -> Option<(usize, Binding, Uses)> {
    let mut used = names.composers().filter_map(|(depth, composer)| {
        let uses = Uses::of(expr, &composer.name);
        (uses.count > 0).then(|| (depth, composer.clone(), uses))
    });
    used.next().filter(|_| used.next().is_none())
}

pub(super) struct Groups<'a> {
    support: &'a Support,
    ordinal: &'a mut u32,
    enclosing: Enclosing,
}

impl<'a> Groups<'a> {
    pub(super) fn new(support: &'a Support, ordinal: &'a mut u32) -> Self {
        Self { support, ordinal, enclosing: Enclosing::default() }
    }

    /// Visits `expr` with `inside`, and gives it a group if it needs one.
    fn enclose(
        walk: &mut Walk<Self>,
        region: Region,
        expr: &mut Expr,
        inside: impl FnOnce(&mut Walk<Self>, &mut Expr),
    ) {
        let Some((depth, composer, uses)) = composer_used_by(expr, &walk.names) else {
            return inside(walk, expr);
        };
        let outer = walk.pass.enclosing;
        let own = Enclosing { uses: Some((depth, uses.count)), repeats: false };
        let around = match region {
            Region::Branch => outer,
            Region::Closure => Enclosing { repeats: true, ..outer },
            Region::Content(Content::Alone) => own,
            Region::Content(Content::Once) => Enclosing { uses: None, ..outer },
            // The function that is given the closure may call it once for each item of a list.
            Region::Content(Content::Unknown) => {
                Enclosing { uses: None, repeats: uses.has_key_outside_loops }
            }
        };
        let is_distinct = region == Region::Content(Content::Once) && !exits::may_return(expr)
            || around.uses == own.uses
            || uses.count == 1 && ends_in_node(expr, &composer.name);
        let hides_keys = around.repeats && uses.has_key;
        walk.pass.enclosing = if is_distinct || hides_keys { around } else { own };
        inside(walk, expr);
        walk.pass.enclosing = outer;
        match (is_distinct, hides_keys) {
            (true, _) => {}
            (false, true) => walk.pass.group_calls_beside_keys(&composer, expr),
            (false, false) => walk.pass.group(&composer, expr),
        }
    }

    fn group(&mut self, composer: &Binding, expr: &mut Expr) {
        *self.ordinal += 1;
        let prelude = match composer.role {
            Role::Composer => open(&composer.name, *self.ordinal),
            _ => open_if_composer(self.support, &composer.name, *self.ordinal),
        };
        prefix(expr, prelude);
    }

    /// A branch with keys cannot have a group, so its other calls each get one.
    fn group_calls_beside_keys(&mut self, composer: &Binding, branch: &mut Expr) {
        let Expr::Block(branch) = branch else {
            return;
        };
        let is_composer = |name: &Ident| *name == composer.name;
        for stmt in &mut branch.block.stmts {
            match stmt {
                Stmt::Local(local) if types::mentions(&local.pat, &is_composer) => return,
                Stmt::Expr(call, _) if may_call_helper(call, &composer.name) => {
                    let uses = Uses::of(call, &composer.name);
                    if uses.count > 0 && !uses.has_key {
                        self.group(composer, call);
                    }
                }
                _ => {}
            }
        }
    }
}

impl Pass for Groups<'_> {
    fn expr(walk: &mut Walk<Self>, expr: &mut Expr) {
        let ends_early = match expr {
            Expr::Block(block) => block.label.is_some(),
            Expr::If(it) => has_conditional_binding(&mut it.cond, &walk.names),
            _ => false,
        };
        let repeats = mentions::is_loop(expr);
        if !ends_early && !repeats {
            return walk.descend(expr);
        }
        let outer = walk.pass.enclosing;
        Self::enclose(walk, Region::Branch, expr, |walk, expr| {
            walk.pass.enclosing.repeats |= repeats;
            walk.descend(expr);
        });
        walk.pass.enclosing = outer;
    }

    fn region(walk: &mut Walk<Self>, region: Region, expr: &mut Expr) {
        // An `else if` leaves the groups to its arms, unless its condition needs one.
        if let (Region::Branch, Expr::If(it)) = (region, &mut *expr)
            && composer_used_by(&mut it.cond, &walk.names).is_none()
        {
            return walk.descend(expr);
        }
        Self::enclose(walk, region, expr, Self::expr);
    }
}

/// Whether `expr` is a call that could be to a plain function, which has no call site of its own.
fn may_call_helper(expr: &Expr, composer: &Ident) -> bool {
    match expr {
        Expr::Call(_) => true,
        Expr::MethodCall(call) => call.args.iter().any(|it| variable(it) == Some(composer)),
        Expr::Try(it) => may_call_helper(&it.expr, composer),
        _ => false,
    }
}

/// Whether a later `let` of a let chain uses the composer. A block around just that `let`'s value
/// would drop its temporaries too early, so the whole `if` gets the group.
fn has_conditional_binding(condition: &mut Expr, names: &Names) -> bool {
    let Expr::Binary(chain) = condition else {
        return false;
    };
    matches!(chain.op, BinOp::And(_))
        && (matches!(*chain.right, Expr::Let(_))
            && composer_used_by(&mut chain.right, names).is_some()
            || has_conditional_binding(&mut chain.left, names))
}

/// Whether the value of `expr` is a `cx.node(..)` chain. A node has an identity of its own, and the
/// builder could not leave a group that it borrows.
fn ends_in_node(expr: &Expr, composer: &Ident) -> bool {
    match expr {
        Expr::Block(it) => matches!(it.block.stmts.last(),
            Some(Stmt::Expr(last, _)) if ends_in_node(last, composer)),
        Expr::MethodCall(call) if variable(&call.receiver) == Some(composer) => {
            call.method == "node"
        }
        Expr::MethodCall(call) => ends_in_node(&call.receiver, composer),
        _ => false,
    }
}

/// Whether `body` is one `cx.node(..)` chain and nothing else, so that the node can stand for the
/// whole call.
pub(crate) fn is_one_node(body: &mut Block, composer: &Ident) -> bool {
    let [Stmt::Expr(chain @ Expr::MethodCall(_), _)] = &mut body.stmts[..] else {
        return false;
    };
    ends_in_node(chain, composer) && Uses::of(chain, composer).count == 1
}

fn open(cx: &Ident, ordinal: u32) -> TokenStream {
    let group = hidden("group");
    quote! {
        let mut #group = #cx.__branch(::core::panic::Location::caller(), #ordinal);
        let #cx = &mut *#group;
    }
}

fn open_if_composer(support: &Support, cx: &Ident, ordinal: u32) -> TokenStream {
    let group = hidden("group");
    quote! {
        let mut #group = #support::probe::<_, ()>(&#cx)
            .brancher()
            .open(#cx, ::core::panic::Location::caller(), #ordinal);
        let #cx = #group.enter();
    }
}

/// Evaluates generated code in a group.
pub(crate) fn in_group(cx: &Ident, ordinal: u32, code: &TokenStream) -> TokenStream {
    let open = open(cx, ordinal);
    quote!({ #open #code })
}

#[cfg(test)]
mod tests;
