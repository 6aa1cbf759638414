//! Emits the code that stands in for an argument that was not given.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Expr, parse_quote};

use crate::body::{self, Rewriter};
use crate::closure::FnBound;
use crate::composable::{Composable, Kind};
use crate::parameter::{Fallback, Parameter, Passing};
use crate::settings::hidden;
use crate::types;

/// The type that a default is checked against.
pub(crate) fn annotation(parameter: &Parameter) -> Option<TokenStream> {
    // A kept copy does not live as long as a named lifetime says.
    let mut ty = parameter.ty.clone();
    types::for_each_lifetime(&mut ty, |lifetime| *lifetime = parse_quote!('_));
    (parameter.fallback.is_some() && parameter.passing.closure().is_none()).then(|| quote!(: #ty))
}

/// The value of a parameter whose argument may be absent: `value` if `source` holds something,
/// which is then called `given`, and otherwise the default.
pub(crate) fn given_or_default(
    composable: &Composable,
    rewriter: &mut Rewriter,
    parameter: &Parameter,
    source: &TokenStream,
    given: &Ident,
    value: &TokenStream,
) -> TokenStream {
    let choose = |value: &TokenStream, default: &TokenStream| {
        quote!(match #source {
            ::core::option::Option::Some(#given) => #value,
            ::core::option::Option::None => #default,
        })
    };
    let written = match &parameter.fallback {
        Some(Fallback::Expr { value, .. }) => Some((**value).clone()),
        _ => None,
    };
    match &parameter.passing {
        Passing::OptionalHandle(_) => choose(
            &quote!(::core::option::Option::Some(#value)),
            &quote!(::core::option::Option::None),
        ),
        Passing::Handle(bound) => {
            let closure = default_closure(composable, rewriter, parameter, bound, written);
            let name = hidden("default");
            let handle = composable.remembered_handle(parameter, bound, &quote!(#name));
            let default = quote!({ let #name = #closure; #handle });
            choose(
                value,
                &body::in_group(&composable.composer.name, rewriter.next_ordinal(), &default),
            )
        }
        Passing::BorrowedClosure(bound) => {
            let closure = default_closure(composable, rewriter, parameter, bound, written);
            let (given, default) = (
                quote!(::core::result::Result::Ok(#value)),
                quote!(::core::result::Result::Err(#closure)),
            );
            either_closure(composable, bound, &choose(&given, &default))
        }
        _ => choose(value, &default_value(composable, rewriter, parameter, written)),
    }
}

fn default_value(
    composable: &Composable,
    rewriter: &mut Rewriter,
    parameter: &Parameter,
    written: Option<Expr>,
) -> TokenStream {
    let (support, cx, ty) = (&composable.support, &composable.composer.name, &parameter.ty);
    let is_constant = written.as_ref().map_or_else(|| !body::is_handle_type(ty), is_constant);
    let default = written.unwrap_or_else(|| parse_quote!(::core::default::Default::default()));
    let names_a_parameter = |ident: &Ident| {
        let binds = |it: &Parameter| types::mentions(&it.pattern, &|name| name == ident);
        composable.parameters.iter().any(binds)
    };
    // A scope of its own spares the default when the body restarts, but it cannot borrow.
    let has_scope = matches!(composable.kind, Kind::Restartable { .. })
        && matches!(parameter.passing, Passing::Value)
        && !is_constant
        && !body::mentions_variable(&default, &names_a_parameter);
    let default = rewriter.default_value(default, parameter);
    if has_scope {
        let scoped =
            quote!(#support::default_value::<_, #ty>(#cx, |#cx| { let _ = &#cx; #default }));
        body::in_group(cx, rewriter.next_ordinal(), &scoped)
    } else {
        default
    }
}

fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) | Expr::Path(_) | Expr::Const(_) => true,
        Expr::Unary(unary) => is_constant(&unary.expr),
        Expr::Group(group) => is_constant(&group.expr),
        Expr::Tuple(tuple) => tuple.elems.iter().all(is_constant),
        _ => false,
    }
}

/// The closure that was written as a default, or one that does nothing.
fn default_closure(
    composable: &Composable,
    rewriter: &mut Rewriter,
    parameter: &Parameter,
    bound: &FnBound,
    written: Option<Expr>,
) -> TokenStream {
    let ignored = bound.inputs.iter().map(|_| quote!(_));
    let closure = match written {
        Some(expr) => rewriter.default_value(expr, parameter),
        None => quote!(|#(#ignored),*| ::core::default::Default::default()),
    };
    let detached = bound.detached(&|ty| composable.may_be_generic(ty));
    detached.expect(bound, &closure)
}

/// One closure that calls whichever closure is in the `Result` that `choice` gives.
fn either_closure(composable: &Composable, bound: &FnBound, choice: &TokenStream) -> TokenStream {
    let (chosen, closure, arguments) = (hidden("chosen"), hidden("closure"), bound.arguments());
    let (binding, access) = match bound.kind.to_string().as_str() {
        "Fn" => (quote!(), quote!(&)),
        "FnMut" => (quote!(mut), quote!(&mut)),
        _ => (quote!(), quote!()),
    };
    let either = quote!(move |#(#arguments),*| match #access #chosen {
        ::core::result::Result::Ok(#closure) => #closure(#(#arguments),*),
        ::core::result::Result::Err(#closure) => #closure(#(#arguments),*),
    });
    let either = bound.detached(&|ty| composable.may_be_generic(ty)).expect(bound, &either);
    quote!({ let #binding #chosen = #choice; #either })
}
