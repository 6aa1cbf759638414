//! Rewrites calls with named arguments, such as `button(cx, "OK", enabled = false)`.
//!
//! The arguments are evaluated first and the composer is borrowed last, as in a plain call. Their
//! types come from a call that never runs:
//!
//! ```text
//! match (&mut button, expected_caller(), expected()) {
//!     (function, caller, parameter) => {
//!         if false { function(&mut caller.placeholder(), parameter.placeholder()); }
//!         match (parameter.argument("OK"), caller.blank().enabled(false)) {
//!             (argument, named) => function(&mut caller.join(cx, named), argument),
//!         }
//!     }
//! }
//! ```
//!
//! The `&mut` is for invariance: without it, the two calls would infer generics of their own.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprCall};

use super::walk::{Pass, Walk};
use super::{is_closure, macros, variable};
use crate::settings::{Support, hidden};

pub(super) struct NamedCalls<'a>(pub(super) &'a Support);

impl Pass for NamedCalls<'_> {
    fn expr(walk: &mut Walk<Self>, expr: &mut Expr) {
        walk.descend(expr);
        if let Expr::Call(call) = expr
            && call.args.iter().skip(1).any(|it| named(it).is_some())
        {
            let rewritten = rewrite(walk.pass.0, call);
            *expr = Expr::Verbatim(rewritten.unwrap_or_else(Error::into_compile_error));
        }
    }
}

fn named(argument: &Expr) -> Option<(&Ident, &Expr)> {
    match argument {
        Expr::Assign(assign) => Some((variable(&assign.left)?, &assign.right)),
        _ => None,
    }
}

/// The calls that give the named arguments to the callee's struct of optional parameters.
fn setters(call: &ExprCall) -> syn::Result<TokenStream> {
    let mut seen = Vec::new();
    let mut setters = TokenStream::new();
    for (name, value) in call.args.iter().filter_map(named) {
        if seen.contains(&name) {
            let message = format!("the argument `{name}` is given twice: remove one");
            return Err(Error::new(name.span(), message));
        }
        seen.push(name);
        setters.extend(quote!(.#name(#value)));
    }
    Ok(setters)
}

fn rewrite(support: &Support, call: &ExprCall) -> syn::Result<TokenStream> {
    let (caller, given) = (hidden("caller"), hidden("given"));
    let mut setters = Some(setters(call)?);
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    let (mut values, mut bindings) = (Vec::new(), Vec::new());
    for (index, value) in call.args.iter().enumerate().skip(1) {
        if named(value).is_none() {
            let parameter = hidden(&format!("parameter{index}"));
            let argument = hidden(&format!("argument{index}"));
            if is_closure(value) || macros::is_cloning_closure(value) {
                // Only in the call itself does a closure learn its signature from a bound.
                arguments.push(quote!(#value));
            } else {
                values.push(quote!(#parameter.argument(#value)));
                arguments.push(quote!(#argument));
                bindings.push(argument);
            }
            parameters.push(parameter);
        } else if let Some(setters) = setters.take() {
            values.push(quote!(#caller.blank() #setters));
            bindings.push(given.clone());
        }
    }
    let expected = parameters.iter().map(|_| quote!(#support::expected()));
    let (attrs, callee, cx) = (&call.attrs, &call.func, &call.args[0]);
    // These spans are the user's, because they make the call site that the callee sees.
    let function = Ident::new("composable_with_named_arguments", callee.span());
    let arguments = quote!(&mut #caller.join(#cx, #given), #(#arguments),*);
    let real_call = quote_spanned!(call.paren_token.span.join()=> #function(#arguments));
    Ok(quote!(#(#attrs)* (match (&mut #callee, #support::expected_caller(), #(#expected,)*) {
        (#function, #caller, #(#parameters,)*) => {
            if false {
                let _ = #function(&mut #caller.placeholder(), #(#parameters.placeholder()),*);
            }
            match (#(#values,)*) {
                (#(#bindings,)*) => #real_call,
            }
        }
    })))
}
