//! The passes over a composable's body. Each does one thing, and they run in the order of
//! [`Rewriter::rewrite`]. All stand on `walk`, which knows what is in scope.

mod checks;
mod exits;
mod groups;
mod handles;
mod live;
mod macros;
mod mentions;
mod named;
mod names;
mod receiver;
mod walk;

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::{Block, Expr, ExprBlock, Item, Stmt};

pub(crate) use self::groups::{in_group, is_one_node};
pub(crate) use self::live::make_live;
pub(crate) use self::names::is_handle_type;
pub(crate) use self::receiver::alias_receiver;

use self::names::Names;
use self::walk::{Content, Region, Walk};
use crate::composable::Composable;
use crate::parameter::Parameter;
use crate::settings::{Support, generated_at};

/// Rewrites the user's code in one composable: its body and its defaults.
pub(crate) struct Rewriter<'a> {
    composable: &'a Composable,
    /// Numbers the control-flow groups. It depends on the source alone, as their keys must.
    ordinal: u32,
}

impl<'a> Rewriter<'a> {
    pub(crate) fn new(composable: &'a Composable) -> Self {
        Self { composable, ordinal: 0 }
    }

    pub(crate) fn next_ordinal(&mut self) -> u32 {
        self.ordinal += 1;
        self.ordinal
    }

    pub(crate) fn body(&mut self, mut block: Block) -> TokenStream {
        disown_braces(&mut block);
        let names = Names::of_parameters(self.composable, usize::MAX);
        let region = Region::Content(Content::Alone);
        self.rewrite(block_expr(block), &names, region)
    }

    /// The default of `parameter`, which sees the parameters before it.
    pub(crate) fn default_value(&mut self, expr: Expr, parameter: &Parameter) -> TokenStream {
        let names = Names::of_parameters(self.composable, parameter.index);
        self.rewrite(expr, &names, Region::Branch)
    }

    fn rewrite(&mut self, mut expr: Expr, names: &Names, region: Region) -> TokenStream {
        let support = &self.composable.support;
        let groups = groups::Groups::new(support, &mut self.ordinal);
        Walk::run(checks::Checks, names, region, &mut expr);
        Walk::run(handles::CloneHandles, names, region, &mut expr);
        Walk::run(groups, names, region, &mut expr);
        rewrite_named_calls(support, &mut expr);
        expr.into_token_stream()
    }
}

/// Rewrites each call in `expr` that has named arguments.
pub(crate) fn rewrite_named_calls(support: &Support, expr: &mut Expr) {
    Walk::run(named::NamedCalls(support), &Names::default(), Region::Branch, expr);
}

/// Whether `expr` uses a variable from outside it whose name passes `test`.
pub(crate) fn mentions_variable(expr: &Expr, test: &impl Fn(&Ident) -> bool) -> bool {
    let mentions = mentions::free_in(&mut expr.clone());
    mentions.iter().any(|mention| test(&mention.name))
}

fn block_expr(block: Block) -> Expr {
    Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block })
}

/// A block that ends up in another must not be reported to the user as needless braces.
fn disown_braces(block: &mut Block) {
    block.brace_token = syn::token::Brace(generated_at(block.brace_token.span.join()));
}

/// Puts `expr` at the end of a block that starts with `prelude`. Later passes do not see the
/// prelude, so the names that it rebinds keep their roles.
fn prefix(expr: &mut Expr, prelude: TokenStream) {
    let mut inner = std::mem::replace(expr, Expr::PLACEHOLDER);
    if let Expr::Block(it) = &mut inner {
        disown_braces(&mut it.block);
    }
    *expr = block_expr(Block {
        // With this crate's edition, the temporaries of `inner` are dropped before the prelude's guard.
        brace_token: syn::token::Brace(Span::mixed_site()),
        stmts: vec![Stmt::Item(Item::Verbatim(prelude)), Stmt::Expr(inner, None)],
    });
}

/// Whether `expr` is a closure, perhaps behind the prelude of an earlier pass.
fn is_closure(expr: &Expr) -> bool {
    match peel(expr) {
        Expr::Block(it) => matches!(
            &it.block.stmts[..],
            [Stmt::Item(Item::Verbatim(_)), Stmt::Expr(Expr::Closure(_), None)]
        ),
        other => matches!(other, Expr::Closure(_)),
    }
}

/// Looks through parentheses, and the invisible ones around a `macro_rules!` fragment.
fn peel(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => peel(&group.expr),
        Expr::Paren(paren) => peel(&paren.expr),
        _ => expr,
    }
}

/// The name of the variable that `expr` is.
pub(crate) fn variable(expr: &Expr) -> Option<&Ident> {
    match peel(expr) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}
