//! Makes the literals of a body editable while a debug build runs.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Lit, UnOp, parse_quote};

use super::{macros, peel};
use crate::settings::Support;

/// Rewrites the literals of `body`, and returns the items that they then refer to.
pub(crate) fn make_live(support: &Support, name: &Ident, body: &mut Block) -> TokenStream {
    // An editor's expansion has no file.
    let file = name.span().unwrap().local_file();
    let Some(path) = file.as_ref().and_then(|file| std::path::absolute(file).ok()) else {
        return TokenStream::new();
    };
    let table = Ident::new("__REPRISE_LITERALS", Span::call_site());
    let mut pass =
        Literals { support, table: &table, file, found: Vec::new(), may_be_promoted: false };
    pass.visit_block_mut(body);
    let (found, count, path) = (&pass.found, pass.found.len(), path.to_string_lossy());
    quote! {
        #[cfg(debug_assertions)]
        static #table: [#support::Literal; #count] = [#(#found),*];
        #[cfg(not(debug_assertions))]
        static #table: [#support::Literal; 0] = [];
        #[cfg(debug_assertions)]
        #support::submit! {
            #support::Literals { path: #path, source: ::core::include_str!(#path), literals: &#table }
        }
    }
}

struct Literals<'a> {
    support: &'a Support,
    table: &'a Ident,
    file: Option<std::path::PathBuf>,
    found: Vec<TokenStream>,
    /// Behind a `&`, where a constant expression gets a `'static` lifetime that a call would not.
    may_be_promoted: bool,
}

/// The literal that `expr` is, and whether it is negated.
fn literal(expr: &Expr) -> Option<(&Lit, bool)> {
    match peel(expr) {
        Expr::Lit(it) => Some((&it.lit, false)),
        Expr::Unary(it) if matches!(it.op, UnOp::Neg(_)) => match &*it.expr {
            Expr::Lit(it) => Some((&it.lit, true)),
            _ => None,
        },
        _ => None,
    }
}

/// Whether `expr` runs code, so that nothing in it can be promoted to a constant.
fn is_evaluated(expr: &Expr) -> bool {
    match expr {
        // A capital letter marks a tuple struct or a variant.
        Expr::Call(call) => match peel(&call.func) {
            Expr::Path(it) => it
                .path
                .segments
                .last()
                .is_some_and(|last| !last.ident.to_string().starts_with(char::is_uppercase)),
            _ => true,
        },
        other => matches!(other, Expr::MethodCall(_) | Expr::Macro(_) | Expr::Closure(_)),
    }
}

impl Literals<'_> {
    fn rewrite(&mut self, expr: &mut Expr, span: Span, negated: bool) {
        let span = span.unwrap();
        if self.may_be_promoted || span.local_file() != self.file {
            return;
        }
        let (support, table, index) = (self.support, self.table, self.found.len());
        let (line, column) = (span.line(), span.column());
        self.found.push(quote!(#support::Literal::new(#line, #column, #negated)));
        *expr = parse_quote!(#support::live(#expr, &#table, #index));
    }
}

impl VisitMut for Literals<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Some((literal, negated)) = literal(expr) {
            if matches!(literal, Lit::Str(_) | Lit::Int(_) | Lit::Float(_) | Lit::Bool(_)) {
                self.rewrite(expr, literal.span(), negated);
            }
            return;
        }
        let outer = self.may_be_promoted;
        self.may_be_promoted = matches!(expr, Expr::Reference(_)) || (outer && !is_evaluated(expr));
        match expr {
            Expr::Const(_) => {}
            // A cast gives a bare literal its type, as in `0xFFFF_FFFF as u32`.
            Expr::Cast(cast) if literal(&cast.expr).is_some() => {}
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        self.may_be_promoted = outer;
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let mut before_format = macros::has_format_string(call) || macros::is_assertion(call);
        let all_are_constant = macros::is_assertion(call);
        macros::with_arguments(call, |argument| {
            if before_format && matches!(literal(argument), Some((Lit::Str(_), _))) {
                before_format = all_are_constant;
            } else {
                self.visit_expr_mut(argument);
            }
        });
    }

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    fn visit_pat_mut(&mut self, _: &mut syn::Pat) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}
