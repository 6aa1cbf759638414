//! Looks into macro calls, as far as that is safe without expanding them.

use std::ops::Range;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parse;
use syn::punctuated::Punctuated;
use syn::{Expr, Macro, Stmt, Token};
use unicode_ident::{is_xid_continue, is_xid_start};

use super::{is_closure, peel};
use crate::types;

/// Macros whose first string literal is a format string.
const FORMATTING: &[&str] = &[
    "eprint",
    "eprintln",
    "format",
    "format_args",
    "panic",
    "print",
    "println",
    "todo",
    "unimplemented",
    "unreachable",
    "write",
    "writeln",
];

/// Macros whose format string follows one operand.
const ASSERTIONS: &[&str] = &["assert", "debug_assert"];

/// Macros whose format string follows two operands.
const COMPARISONS: &[&str] = &["assert_eq", "assert_ne", "debug_assert_eq", "debug_assert_ne"];

/// Other macros that take a plain list of expressions.
const LISTS: &[&str] = &["clone", "dbg", "vec"];

/// The macros of `log` and `tracing`, which have a format string among syntax of their own.
const LOGGING: &[&str] = &["debug", "error", "info", "trace", "warn"];

fn is_one_of(call: &Macro, names: &[&str]) -> bool {
    (call.path.segments.last()).is_some_and(|segment| types::is_one_of(&segment.ident, names))
}

pub(super) fn has_format_string(call: &Macro) -> bool {
    is_one_of(call, FORMATTING) || is_one_of(call, LOGGING)
}

pub(super) fn is_assertion(call: &Macro) -> bool {
    message_index(call).is_some()
}

/// Which argument of an assertion is its format string.
pub(super) fn message_index(call: &Macro) -> Option<usize> {
    (is_one_of(call, ASSERTIONS).then_some(1)).or(is_one_of(call, COMPARISONS).then_some(2))
}

/// Lets `visit` rewrite each argument of a well-known macro. Tells whether `call` is one.
pub(super) fn with_arguments(call: &mut Macro, mut visit: impl FnMut(&mut Expr)) -> bool {
    if !is_one_of(call, FORMATTING) && !is_one_of(call, LISTS) && !is_assertion(call) {
        return false;
    }
    // The semicolon is that of `vec![element; count]`.
    visit_separated::<Token![,]>(call, &mut visit) || visit_separated::<Token![;]>(call, &mut visit)
}

fn visit_separated<Separator: Parse + ToTokens>(
    call: &mut Macro,
    visit: impl FnMut(&mut Expr),
) -> bool {
    let Ok(mut arguments) = call.parse_body_with(Punctuated::<Expr, Separator>::parse_terminated)
    else {
        return false;
    };
    arguments.iter_mut().for_each(visit);
    call.tokens = arguments.into_token_stream();
    true
}

/// Whether `expr` is `clone!(.., || ..)`.
pub(super) fn is_cloning_closure(expr: &Expr) -> bool {
    let Expr::Macro(call) = peel(expr) else {
        return false;
    };
    let arguments = (call.mac).parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
    // A closure that has been given its own handles is the end of a block by now.
    let ends_in_closure = |last: &Expr| match last {
        Expr::Block(it) => {
            matches!(it.block.stmts.last(), Some(Stmt::Expr(Expr::Closure(_), None)))
        }
        other => is_closure(other),
    };
    is_one_of(&call.mac, &["clone"])
        && arguments.is_ok_and(|it| it.last().is_some_and(ends_in_closure))
}

/// Visits each name that a format string at the top of `tokens` would capture. With `opaque`, also
/// each identifier and format string, at any depth, that could be the use of a variable.
pub(super) fn for_each_name(tokens: TokenStream, opaque: bool, visit: &mut impl FnMut(&Ident)) {
    let mut dots = 0;
    for token in tokens {
        match &token {
            TokenTree::Literal(literal) => {
                let text = literal.to_string();
                for name in captures(&text) {
                    visit(&Ident::new(&text[name], literal.span()));
                }
            }
            // After one dot comes a field or a method, and after two the end of a range.
            TokenTree::Ident(name) if opaque && dots != 1 => visit(name),
            TokenTree::Group(group) if opaque => for_each_name(group.stream(), opaque, visit),
            _ => {}
        }
        let is_dot = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '.');
        dots = if is_dot { dots + 1 } else { 0 };
    }
}

/// Where `{name}` and `{name:..}` have their names in a format string.
pub(super) fn captures(format: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut position = 0;
    while let Some(brace) = format[position..].find('{') {
        position += brace + 1;
        let rest = &format[position..];
        if rest.starts_with('{') {
            position += 1;
        } else if let Some(end) = rest.find(['}', ':'])
            && let name = rest[..end].trim_end()
            && is_name(name)
        {
            found.push(position..position + name.len());
        }
    }
    found
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c| is_xid_start(c) || c == '_') && text.chars().all(is_xid_continue)
}
