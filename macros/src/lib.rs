//! The `#[composable]` attribute of Reprise. Use it through the `reprise` crate.
//!
//! The macro sees only syntax. It reads the signature (`composable`, `parameter`), rewrites the
//! body in small passes (`body`), and emits calls into `reprise::macro_support` (`expand`), where
//! the logic lives.

mod body;
mod closure;
mod composable;
mod defaults;
mod expand;
mod function;
mod inspect;
mod keep;
mod optional;
mod parameter;
mod settings;
mod shared_body;
mod stability;
mod types;

use proc_macro::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Path, Token, parse_macro_input};

use crate::composable::Composable;
use crate::function::Function;
use crate::settings::{Settings, Support, Tools};

// The runtime exports the one that fits its features. Features of this crate would not do: one build
// of it serves every build of the runtime, such as a build script's and the program's.
macro_rules! attributes {
    ($($name:ident: inspect $inspect:literal, live_literals $live_literals:literal;)+) => {$(
        /// Turns a function that takes a composer into a composable.
        #[proc_macro_attribute]
        pub fn $name(attribute: TokenStream, item: TokenStream) -> TokenStream {
            expand_attribute(attribute, item, Tools { inspect: $inspect, live_literals: $live_literals })
        }
    )+};
}

attributes! {
    composable: inspect false, live_literals false;
    inspected_composable: inspect true, live_literals false;
    live_composable: inspect false, live_literals true;
    live_inspected_composable: inspect true, live_literals true;
}

fn expand_attribute(attribute: TokenStream, item: TokenStream, tools: Tools) -> TokenStream {
    let function = parse_macro_input!(item as Function);
    let expansion = Settings::parse(attribute.into())
        .and_then(|settings| Composable::new(settings, tools, function.clone()))
        .map(expand::expand);
    // The function stays in place after an error, so that its callers and the editor keep working.
    let with_error = |error: syn::Error| {
        let (error, function) = (error.into_compile_error(), function.without_helpers());
        quote!(#error #function)
    };
    expansion.unwrap_or_else(with_error).into()
}

/// The implementation of `reprise::named!`. Takes the runtime's path and an expression.
#[doc(hidden)]
#[proc_macro]
pub fn named_arguments(input: TokenStream) -> TokenStream {
    let rewrite = |input: ParseStream| {
        let support = Support::new(&input.parse::<Path>()?);
        input.parse::<Token![,]>()?;
        let mut expr: Expr = input.parse()?;
        body::rewrite_named_calls(&support, &mut expr);
        Ok(expr.into_token_stream())
    };
    let expansion = rewrite.parse(input);
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}
