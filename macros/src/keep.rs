//! Emits the code that keeps arguments, and that hands them back to a body.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Index, Type, parse_quote};

use crate::closure::FnBound;
use crate::composable::Composable;
use crate::parameter::{Parameter, Passing, Stability};
use crate::settings::{generated_at, hidden, relocate};
use crate::{stability, types};

/// The longest tuple that the runtime takes as a list of arguments.
const TUPLE_LENGTH: usize = 8;

impl Composable {
    /// Defines the `static` that describes a composable to the runtime and to tools.
    pub(crate) fn info(
        &self,
        name: &str,
        kind: &TokenStream,
        parameters: &[Parameter],
    ) -> TokenStream {
        let support = &self.support;
        let names = parameters.iter().map(Parameter::name);
        // With the span of the name, `line!()` is the line of `fn` and not of the attribute.
        let line = quote_spanned!(self.function.sig.ident.span()=> ::core::line!());
        quote!({
            static INFO: #support::Info = #support::Info {
                name: #name,
                module: ::core::module_path!(),
                file: ::core::file!(),
                line: #line,
                kind: #support::Kind::#kind,
                parameters: &[#(#names),*],
            };
            &INFO
        })
    }

    pub(crate) fn name(&self) -> String {
        self.function.sig.ident.unraw().to_string()
    }

    /// A restartable call. `body` is given the path to each of `arguments`, such as `.7.0`.
    pub(crate) fn call(
        &self,
        cx: &Ident,
        identity: &TokenStream,
        info: &TokenStream,
        parameters: &[Parameter],
        arguments: Vec<TokenStream>,
        body: impl FnOnce(&[TokenStream]) -> TokenStream,
    ) -> TokenStream {
        let (support, kept) = (&self.support, hidden("_kept"));
        let original = hidden("_original");
        let (arguments, paths) = self.inspectable_tuple(parameters, arguments);
        let body = body(&paths);
        quote! {
            #support::call(
                #cx,
                #identity,
                #info,
                #arguments,
                move |#cx, #kept, #original| { let _ = &#cx; #body },
            )
        }
    }

    /// The call site and closure types of a call whose body shows those types by itself.
    pub(crate) fn plain_identity(&self) -> TokenStream {
        let support = &self.support;
        quote!(::core::panic::Location::caller(), #support::ClosureTypes::NONE)
    }

    /// The runtime's `Argument` for `parameter`.
    pub(crate) fn argument(&self, parameter: &Parameter) -> TokenStream {
        let name = &parameter.argument;
        let given = self.given_argument(parameter);
        let argument = if parameter.may_be_absent() {
            quote!(::core::option::Option::map(#name, |#name| #given))
        } else {
            given
        };
        match &parameter.conditions[..] {
            [] => argument,
            conditions => quote!({
                #[cfg(all(#(#conditions),*))]
                { #argument }
            }),
        }
    }

    fn given_argument(&self, parameter: &Parameter) -> TokenStream {
        let span = generated_at(parameter.ty.span());
        let (support, name) = (self.support.at(span), &parameter.argument);
        match &parameter.passing {
            Passing::Reference(referent) => {
                let rule = self.rule(parameter, referent, &quote!(#name));
                let shape = self.shape(parameter, referent);
                let store = quote_spanned!(span=> #support::probe::<_, #shape>(#name).store());
                quote_spanned!(span=> #support::reference(#name, #store, #rule))
            }
            Passing::Handle(bound) | Passing::OptionalHandle(bound) => {
                let given = match self.has_shared_body() {
                    true => quote!(#name),
                    false => self.place(bound, &quote!(#name)),
                };
                self.closure_argument(parameter, &given)
            }
            _ => {
                let rule = self.rule(parameter, &parameter.ty, &quote!(&#name));
                quote_spanned!(span=> #support::value(#rule, #name))
            }
        }
    }

    /// The rule that compares `value`, which is a reference to a `ty`.
    fn rule(&self, parameter: &Parameter, ty: &Type, value: &TokenStream) -> TokenStream {
        let span = generated_at(parameter.ty.span());
        let support = self.support.at(span);
        match parameter.stability {
            Stability::Changed => quote!(#support::Changed),
            Stability::Vouched => {
                quote_spanned!(span=> #support::vouched(#support::probe::<_, ()>(#value).rule()))
            }
            Stability::Inferred => {
                let shape = self.shape(parameter, ty);
                quote!(#support::probe::<_, #shape>(#value).rule())
            }
        }
    }

    /// The type that decides whether `ty` is mutable.
    fn shape(&self, parameter: &Parameter, ty: &Type) -> Type {
        let shape = stability::shape(ty, &self.function.sig.generics);
        if parameter.stability == Stability::Vouched {
            parse_quote!(())
        } else if types::mentions(&shape, &|ident| ident == "impl") {
            // It cannot be named, so the worst is assumed.
            parse_quote!(::core::cell::Cell<()>)
        } else {
            shape
        }
    }

    /// What the body sees of an argument that was given. `kept` is a reference to what is kept of it,
    /// and `path` leads to it among the arguments.
    pub(crate) fn restore(
        &self,
        parameter: &Parameter,
        kept: &TokenStream,
        path: &TokenStream,
    ) -> TokenStream {
        let span = generated_at(parameter.ty.span());
        let support = self.support.at(span);
        let kept = relocate(kept, span);
        match parameter.passing {
            Passing::Reference(_) => {
                let original = hidden("_original");
                let original = relocate(&quote!(#original #path), span);
                quote_spanned!(span=> #support::borrowed(#kept, #original))
            }
            Passing::Handle(_) | Passing::OptionalHandle(_) => {
                let wrap = parameter.wrapper();
                quote!(#wrap(#support::handle(#kept)))
            }
            _ => quote_spanned!(span=> #support::owned(#kept)),
        }
    }

    /// Defines the trampoline of a closure parameter, and the closure that makes one from a handle.
    pub(crate) fn trampoline(&self, parameter: &Parameter) -> Option<TokenStream> {
        let bound = parameter.passing.handle()?;
        let detached = bound.detached(&|ty| self.may_be_generic(ty));
        let (support, name, it) = (&self.support, trampoline_name(parameter), hidden("it"));
        let enter = self.enter_content(parameter, bound);
        let trampoline = detached.trampoline(support, &name, enter.is_some());
        let (conditions, wrap, erased) =
            (&parameter.conditions, parameter.wrapper(), bound.bound());
        Some(quote! {
            #(#[cfg(#conditions)])*
            #trampoline
            #(#[cfg(#conditions)])*
            let #wrap = #support::wrapper::<dyn #erased, _, _>(|#it| #name(#it, #enter));
        })
    }

    /// Puts `closure` in the runtime's `Place`.
    pub(crate) fn place(&self, bound: &FnBound, closure: &TokenStream) -> TokenStream {
        let (support, erased, it) = (&self.support, bound.bound(), hidden("it"));
        quote!(#support::place::<_, dyn #erased>(#closure, |#it| #it))
    }

    /// The runtime's `Argument` for the closure in `place`, which is passed for `parameter`.
    pub(crate) fn closure_argument(
        &self,
        parameter: &Parameter,
        place: &TokenStream,
    ) -> TokenStream {
        let (support, wrap) = (&self.support, parameter.wrapper());
        quote!(#support::closure(#place, #wrap))
    }

    /// If a closure is content that can restart, the place of its composer and its other inputs.
    fn content_parameters(&self, bound: &FnBound) -> Option<(usize, Vec<Parameter>)> {
        let own_composer = types::bare_name(&self.composer.ty);
        let composer = bound.inputs.iter().position(|ty| {
            let is_alias = matches!(types::peel(ty), Type::Reference(it) if it.mutability.is_some()
                && own_composer.is_some()
                && types::bare_name(&it.elem) == own_composer);
            is_alias || types::is_composer(ty)
        })?;
        let generics = &self.function.sig.generics;
        let others: Vec<_> = (bound.arguments().into_iter().zip(&bound.inputs).enumerate())
            .filter(|&(index, _)| index != composer)
            .map(|(index, (name, ty))| {
                Parameter::plain(index, name.clone(), parse_quote!(#name), ty, generics)
            })
            .collect();
        let can_be_kept =
            |it: &Parameter| matches!(it.passing, Passing::Value | Passing::Reference(_));
        (bound.returns_unit() && others.iter().all(can_be_kept)).then_some((composer, others))
    }

    /// The function that calls content in a restart scope of its own.
    fn enter_content(&self, parameter: &Parameter, bound: &FnBound) -> Option<TokenStream> {
        let (composer, inputs) = self.content_parameters(bound)?;
        let (support, handle, names) = (&self.support, hidden("handle"), bound.arguments());
        let name = format!("{}::{}", self.name(), parameter.name());
        let info = self.info(&name, &quote!(Content), &inputs);
        let mut arguments: Vec<_> = inputs.iter().map(|it| self.argument(it)).collect();
        arguments.push(quote!(#support::content(#handle)));
        let call = self.call(&names[composer], &self.plain_identity(), &info, &inputs, arguments, |paths| {
            let bindings = inputs.iter().zip(paths).map(|(input, path)| {
                let (name, value) = (&input.argument, self.restore(input, &kept_at(path), path));
                quote!(let #name = #value;)
            });
            let handle = kept_at(&paths[inputs.len()]);
            quote!(#(#bindings)* (#support::borrowed(#handle, ::core::option::Option::None).read())(#(#names),*))
        });
        Some(quote!(|#handle, #(#names),*| #call))
    }
}

impl Parameter {
    /// The variable with the closure that makes this parameter's trampoline from a handle.
    pub(crate) fn wrapper(&self) -> Ident {
        hidden(&format!("wrap{}", self.index))
    }

    /// Whether the argument arrives in an `Option`.
    pub(crate) fn may_be_absent(&self) -> bool {
        self.fallback.is_some() || matches!(self.passing, Passing::OptionalHandle(_))
    }
}

/// A reference to the kept argument that `path` leads to.
pub(crate) fn kept_at(path: &TokenStream) -> TokenStream {
    let kept = hidden("_kept");
    quote!(&#kept #path)
}

fn trampoline_name(parameter: &Parameter) -> Ident {
    format_ident!("__trampoline{}", parameter.index)
}

/// Puts `items` in a tuple, nested if they are many, and says where each is found from `root`.
pub(crate) fn tuple(
    mut items: Vec<TokenStream>,
    root: &TokenStream,
) -> (TokenStream, Vec<TokenStream>) {
    let field = |index| {
        let index = Index::from(index);
        quote!(#root.#index)
    };
    let mut places: Vec<_> = (0..items.len()).map(field).collect();
    if items.len() > TUPLE_LENGTH {
        let last = TUPLE_LENGTH - 1;
        let (rest, rest_places) = tuple(items.split_off(last), &field(last));
        items.push(rest);
        places.splice(last.., rest_places);
    }
    (quote!((#(#items,)*)), places)
}
