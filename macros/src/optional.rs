//! Optional parameters: the struct that collects named arguments.
//!
//! The struct has a type parameter, an `Option` field and a method for each optional parameter.
//! Until a closure is given, its field has the type of a function pointer.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, Error, FnArg, Lifetime, Type, parse_quote};

use crate::composable::{Composable, Kind};
use crate::function::Function;
use crate::parameter::{Fallback, Parameter, Passing, plain_name};
use crate::settings::hidden;
use crate::types;

pub(crate) fn check(composable: &Composable) -> syn::Result<()> {
    let function = &composable.function;
    for parameter in composable.optional_parameters() {
        let is_opaque = types::mentions(&parameter.ty, &|ident| ident == "impl");
        let problem = if function.sig.receiver().is_some() || function.body.is_none() {
            "only a free function can have optional parameters: take an `Option` instead"
        } else if matches!(composable.kind, Kind::ReadOnly) {
            "a composable with optional parameters takes `&mut Composer`"
        } else if composable.composer.index != 0 {
            "a composable with optional parameters takes the composer first"
        } else if plain_name(&parameter.pattern).is_none() {
            "an optional parameter is given by name: replace this pattern with one"
        } else if !parameter.conditions.is_empty() {
            "an optional parameter cannot have `#[cfg]`: put that on the function"
        } else if is_opaque != parameter.passing.closure().is_some() {
            "an optional parameter needs a type even when it is left out: write a concrete type, \
                or `impl Fn(..)` for a closure"
        } else if let (Passing::OptionalHandle(_), Some(Fallback::Expr { .. })) =
            (&parameter.passing, &parameter.fallback)
        {
            "an optional closure in an `Option` defaults to `None`: write `#[default]`"
        } else {
            continue;
        };
        return Err(Error::new_spanned(&parameter.pattern, problem));
    }
    Ok(())
}

fn struct_name(composable: &Composable) -> Ident {
    let mut name = "OptionalParametersOf".to_owned();
    for word in composable.name().split('_') {
        // Where no capital can mark the start of a word, `row_1` would get the name of `row1`.
        if !word.starts_with(char::is_lowercase) {
            name.push('_');
        }
        let mut letters = word.chars();
        name.extend(letters.next().into_iter().flat_map(char::to_uppercase));
        name.extend(letters);
    }
    format_ident!("{name}")
}

fn fields(composable: &Composable) -> Vec<&Ident> {
    let parameters = composable.optional_parameters();
    parameters.filter_map(|it| plain_name(&it.pattern)).collect()
}

fn is_headless(composable: &Composable) -> bool {
    let ty = &composable.composer.ty;
    types::is_named(ty, &["Composer"]) && types::first_argument(ty).is_none_or(types::is_unit)
}

/// Takes the optional parameters out of `function`'s signature, and defines their struct.
pub(crate) fn declare(composable: &Composable, function: &mut Function) -> TokenStream {
    rewrite_signature(composable, function);
    document(composable, function);
    let (vis, name, fields) = (&function.vis, struct_name(composable), fields(composable));
    let generics: Vec<_> = (0..fields.len()).map(|it| format_ident!("__P{it}")).collect();
    let methods = (composable.optional_parameters().enumerate())
        .map(|(position, parameter)| method(composable, parameter, position, &generics));
    quote! {
        #[doc(hidden)]
        #vis struct #name<#(#generics),*> {
            #(#fields: ::core::option::Option<#generics>),*
        }

        impl<#(#generics),*> ::core::default::Default for #name<#(#generics),*> {
            #[inline(always)]
            fn default() -> Self {
                Self { #(#fields: ::core::option::Option::None),* }
            }
        }

        #(#methods)*
    }
}

fn rewrite_signature(composable: &Composable, function: &mut Function) {
    let (mut blank, mut given) = (Vec::new(), Vec::new());
    let mut lifetimes = 0;
    for parameter in composable.optional_parameters() {
        let mut ty = match &parameter.passing {
            Passing::OptionalHandle(_) => types::first_argument(&parameter.ty),
            _ => None,
        }
        .unwrap_or(&parameter.ty)
        .clone();
        // A lifetime cannot be elided inside `impl Trait`.
        types::for_each_lifetime(&mut ty, |lifetime| {
            if lifetime.ident == "_" {
                *lifetime =
                    Lifetime::new(&format!("'optional{lifetimes}"), proc_macro2::Span::call_site());
                function.sig.generics.params.push(parse_quote!(#lifetime));
                lifetimes += 1;
            }
        });
        let closure = parameter.passing.closure();
        blank.push(closure.map_or_else(|| quote!(#ty), |it| it.pointer(&quote!())));
        given.push(ty);
    }
    let mut composer = types::peel(&composable.composer.ty).clone();
    if let Type::Path(path) = &mut composer
        && let Some(segment) = path.path.segments.last_mut()
        && is_headless(composable)
    {
        let any_tree = parse_quote!(<impl ::core::marker::Sized + 'static>);
        segment.arguments = syn::PathArguments::AngleBracketed(any_tree);
    }
    let (support, name, cx) =
        (&composable.support, struct_name(composable), &composable.composer.name);
    let caller: FnArg = parse_quote! {
        #cx: &mut impl #support::Caller<#name<#(#blank),*>, Composer = #composer, Given = #name<#(#given),*>>
    };
    let required = composable.parameters.iter().filter(|it| it.fallback.is_none());
    let required = required.map(|it| function.sig.inputs[it.index].clone());
    function.sig.inputs = std::iter::once(caller).chain(required).collect();
}

/// Lists the optional parameters in the function's documentation, as its signature no longer can.
fn document(composable: &Composable, function: &mut Function) {
    if !function.attrs.iter().any(|it| it.path().is_ident("doc")) {
        return;
    }
    let mut section = "\n # Optional parameters\n".to_owned();
    for parameter in composable.optional_parameters() {
        let (name, ty) = (parameter.name(), spelling(&parameter.ty));
        let default = match &parameter.fallback {
            Some(Fallback::Expr { source, .. }) => source.replace('\n', " "),
            _ => "Default::default()".to_owned(),
        };
        section += &format!("\n - `` {name}: {ty} = {default} ``");
    }
    let lines = section.split('\n');
    function.attrs.extend(lines.map(|line| -> Attribute { parse_quote!(#[doc = #line]) }));
}

/// A type on one line, without the spaces that printing tokens puts around punctuation.
fn spelling(ty: &Type) -> String {
    const TIDY: &[(&str, &str)] =
        &[("\n", " "), ("& ", "&"), (" :: ", "::"), (" < ", "<"), (" >", ">")];
    let printed = ty.to_token_stream().to_string();
    TIDY.iter().fold(printed, |text, (loose, tight)| text.replace(loose, tight))
}

/// The method that gives the optional parameter at `position`.
fn method(
    composable: &Composable,
    parameter: &Parameter,
    position: usize,
    generics: &[Ident],
) -> TokenStream {
    let (vis, name, value) = (&composable.function.vis, struct_name(composable), hidden("value"));
    let mut others = fields(composable);
    let (field, own) = (others.remove(position), &generics[position]);
    let mut declared: Vec<_> = generics.iter().map(ToTokens::to_token_stream).collect();
    let mut before = declared.clone();
    let mut closure_generic = None;
    if let Some(bound) = parameter.passing.closure() {
        let detached = bound.detached(&|ty| composable.may_be_generic(ty));
        let bound = detached.signature.bound();
        before[position] = detached.signature.pointer(&quote!());
        declared
            .splice(position..=position, detached.generics.iter().map(ToTokens::to_token_stream));
        closure_generic = Some(quote!(<#own: #bound>));
    }
    let (ty, stored) = match parameter.passing {
        Passing::OptionalHandle(_) => (quote!(::core::option::Option<#own>), quote!(#value)),
        _ => (quote!(#own), quote!(::core::option::Option::Some(#value))),
    };
    quote! {
        #[allow(dead_code, reason = "no caller has to give this argument")]
        impl<#(#declared),*> #name<#(#before),*> {
            #[doc(hidden)]
            #[inline(always)]
            #vis fn #field #closure_generic(self, #value: #ty) -> #name<#(#generics),*> {
                #name { #field: #stored, #(#others: self.#others),* }
            }
        }
    }
}

/// Separates the composer from the named arguments that came with it.
pub(crate) fn unpack(composable: &Composable) -> Option<TokenStream> {
    composable.optional_parameters().next()?;
    let (support, cx) = (&composable.support, &composable.composer.name);
    let (given, fields) = (hidden("given"), fields(composable));
    let arguments = composable.optional_parameters().map(|it| &it.argument);
    let headless = is_headless(composable).then(|| quote!(let #cx = #cx.headless();));
    Some(quote! {
        let (#cx, #given) = #support::Caller::split(#cx);
        #(let #arguments = #given.#fields;)*
        #headless
    })
}
