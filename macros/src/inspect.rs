//! Emits the code that shows arguments to an inspector. Without the `inspect` feature there is none.

use proc_macro2::TokenStream;
use quote::quote;

use crate::composable::Composable;
use crate::keep::{kept_at, tuple};
use crate::parameter::{Parameter, Passing, Stability, plain_name};
use crate::settings::hidden;

impl Composable {
    /// Like [`tuple`], for `arguments` that begin with those for `parameters`.
    pub(crate) fn inspectable_tuple(
        &self,
        parameters: &[Parameter],
        mut arguments: Vec<TokenStream>,
    ) -> (TokenStream, Vec<TokenStream>) {
        if !self.tools.inspect || parameters.is_empty() {
            return tuple(arguments, &quote!());
        }
        let (support, kept, list) = (&self.support, hidden("_kept"), hidden("_list"));
        for (argument, index) in arguments.iter_mut().take(parameters.len()).zip(0_u32..) {
            *argument = quote!(#support::noted::<#index, _>(#argument));
        }
        let (_, paths) = tuple(arguments.clone(), &quote!());
        let entries = parameters.iter().zip(paths).enumerate();
        let entries = entries.map(|(index, (parameter, path))| {
            let noted = quote!(#kept #path);
            if parameter.passing.handle().is_some() {
                let compared = quote!(#support::Compared::Handle);
                return list_opaque(index, parameter, &quote!(#noted.inner), &compared);
            }
            let shown = self.shown(parameter, &quote!(#path.inner));
            let obstacle = match parameter.stability {
                Stability::Changed => quote!(#support::Obstacle::Marked),
                _ => quote!(#shown.obstacle()),
            };
            let compared = quote!(#noted.compared(#obstacle));
            list_shown(index, parameter, &shown, &compared)
        });
        let (arguments, mut paths) = tuple(arguments, &quote!(.inner));
        for path in &mut paths[..parameters.len()] {
            path.extend(quote!(.inner));
        }
        let original = hidden("_original");
        let described =
            quote!(#support::described(#arguments, |#kept, #original, #list| { #(#entries)* }));
        (described, paths)
    }

    /// The runtime's `Shown` for the argument that `path` leads to.
    fn shown(&self, parameter: &Parameter, path: &TokenStream) -> TokenStream {
        let (support, given, kept) = (&self.support, hidden("given"), kept_at(path));
        let look = |kept: &TokenStream| match parameter.passing {
            Passing::Reference(_) => self.restore(parameter, kept, path),
            _ => quote!(#support::held(#kept)),
        };
        if parameter.may_be_absent() {
            let value = look(&quote!(#given));
            quote!(#support::Shown(::core::option::Option::as_ref(#kept).map(|#given| #value)))
        } else {
            let value = look(&kept);
            quote!(#support::Shown(::core::option::Option::Some(#value)))
        }
    }

    /// Shows the arguments of an inline composable, which are gone when it returns.
    pub(crate) fn describe_inline_call(&self) -> Option<TokenStream> {
        if !self.tools.inspect || self.parameters.is_empty() {
            return None;
        }
        let (support, cx, list) = (&self.support, &self.composer.name, hidden("_list"));
        let compared = quote!(#support::Compared::Inline);
        let entries = self.parameters.iter().enumerate().map(|(index, parameter)| {
            let name = &parameter.argument;
            let is_named = parameter.is_receiver() || plain_name(&parameter.pattern) == Some(name);
            let value = if parameter.may_be_absent() {
                quote!(::core::option::Option::as_ref(&#name))
            } else if is_named {
                quote!(::core::option::Option::Some(&#name))
            } else {
                return list_opaque(index, parameter, &quote!(#name), &compared);
            };
            list_shown(index, parameter, &quote!(#support::Shown(#value)), &compared)
        });
        Some(quote!(#cx.__describe(|#list| { #(#entries)* });))
    }
}

/// Lists a parameter whose value cannot be shown. `argument` is used only if it may be absent.
fn list_opaque(
    index: usize,
    parameter: &Parameter,
    argument: &TokenStream,
    compared: &TokenStream,
) -> TokenStream {
    let is_given = match parameter.may_be_absent() {
        true => quote!(#argument.is_some()),
        false => quote!(true),
    };
    list(parameter, &quote!(#index, #is_given, ::core::option::Option::None, #compared))
}

fn list_shown(
    index: usize,
    parameter: &Parameter,
    shown: &TokenStream,
    compared: &TokenStream,
) -> TokenStream {
    list(parameter, &quote!(#index, #shown.is_given(), #shown.debug(), #compared))
}

fn list(parameter: &Parameter, details: &TokenStream) -> TokenStream {
    let (conditions, list) = (&parameter.conditions, hidden("_list"));
    quote!(#(#[cfg(#conditions)])* #list.add(#details);)
}
