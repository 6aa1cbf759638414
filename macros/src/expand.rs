//! Puts a composable's new signature and body together.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Block, Expr, FnArg, Pat, Stmt, parse_quote};

use crate::body::{self, Rewriter};
use crate::closure::FnBound;
use crate::composable::{Composable, Kind};
use crate::function::{Function, attrs_of};
use crate::keep::kept_at;
use crate::parameter::{Parameter, plain_name};
use crate::settings::hidden;
use crate::{defaults, optional, shared_body, types};

pub(crate) fn expand(composable: Composable) -> TokenStream {
    let mut function = composable.function.clone();
    let is_tracked = function.attrs.iter().any(|it| it.path().is_ident("track_caller"));
    if !is_tracked && !matches!(composable.kind, Kind::ReadOnly) {
        function.attrs.push(parse_quote!(#[track_caller]));
    }
    let Some(mut written) = function.body.take() else {
        return quote!(#function);
    };
    let brace_token = written.brace_token;
    let literals = composable
        .tools
        .live_literals
        .then(|| body::make_live(&composable.support, &function.sig.ident, &mut written));
    let body = composable.body(written);
    let stmts = vec![Stmt::Expr(Expr::Verbatim(quote!(#literals #body)), None)];
    function.body = Some(Block { brace_token, stmts });

    let renamed = composable.name_arguments(&mut function);
    if composable.optional_parameters().next().is_some() {
        let options = optional::declare(&composable, &mut function);
        quote!(#options #function)
    } else if renamed {
        let written = &composable.function;
        quote!(#[cfg(doc)] #written #[cfg(not(doc))] #function)
    } else {
        quote!(#function)
    }
}

impl Composable {
    /// Whether the body gets `parameter` from generated code, and not straight from the signature.
    fn rebinds(&self, parameter: &Parameter) -> bool {
        match self.kind {
            Kind::Restartable { .. } => true,
            Kind::Inline(_) => parameter.fallback.is_some() || parameter.passing.handle().is_some(),
            Kind::ReadOnly => false,
        }
    }

    /// Gives each argument that is rebound a plain name. Tells whether rustdoc would notice.
    fn name_arguments(&self, function: &mut Function) -> bool {
        let inputs = &mut function.sig.inputs;
        let mut renamed = false;
        for parameter in self.parameters.iter().filter(|it| self.rebinds(it)) {
            let (input, name) = (&mut inputs[parameter.index], &parameter.argument);
            attrs_of(input).retain(|attr| attr.path().is_ident("cfg"));
            match input {
                FnArg::Receiver(it) if it.reference.is_none() => it.mutability = None,
                FnArg::Receiver(_) => {}
                FnArg::Typed(typed) => {
                    renamed |= plain_name(&typed.pat) != Some(name);
                    *typed.pat = Pat::Verbatim(quote!(#name));
                }
            }
        }
        if let FnArg::Typed(typed) = &mut inputs[self.composer.index]
            && !matches!(self.kind, Kind::ReadOnly)
        {
            let name = &self.composer.name;
            renamed |= plain_name(&typed.pat) != Some(name);
            *typed.pat = Pat::Verbatim(quote!(#name));
        }
        renamed
    }

    fn body(&self, written: Block) -> TokenStream {
        let mut rewriter = Rewriter::new(self);
        let trampolines = self.parameters.iter().filter_map(|it| self.trampoline(it));
        let unpack = optional::unpack(self);
        let call = match &self.kind {
            Kind::Restartable { skips } => self.restartable(&mut rewriter, *skips, written),
            Kind::Inline(reason) => self.inline(&mut rewriter, reason, written),
            Kind::ReadOnly => return rewriter.body(written),
        };
        let call = quote!(#(#trampolines)* #call);
        match self.has_shared_body() {
            true => self.through_shared_body(unpack.as_ref(), &call),
            false => quote!(#unpack #call),
        }
    }

    fn restartable(&self, rewriter: &mut Rewriter, skips: bool, mut written: Block) -> TokenStream {
        let support = &self.support;
        if self.function.sig.receiver().is_some() {
            body::alias_receiver(&mut written);
        }
        let mut arguments: Vec<_> = self.parameters.iter().map(|it| self.argument(it)).collect();
        let kind = if skips {
            quote!(Skippable)
        } else {
            arguments.push(quote!(#support::NoSkip));
            quote!(NoSkip)
        };
        let info = self.info(&self.name(), &kind, &self.parameters);
        let identity = match self.has_shared_body() {
            true => shared_body::identity(),
            false => self.plain_identity(),
        };
        self.call(&self.composer.name, &identity, &info, &self.parameters, arguments, |paths| {
            let mut bindings = TokenStream::new();
            for (parameter, path) in self.parameters.iter().zip(paths) {
                let restore = |kept: &TokenStream| self.restore(parameter, kept, path);
                bindings.extend(self.bind(rewriter, parameter, &kept_at(path), restore));
            }
            let body = rewriter.body(written);
            quote!(#bindings #body)
        })
    }

    fn inline(&self, rewriter: &mut Rewriter, reason: &str, mut written: Block) -> TokenStream {
        let (support, cx, group) = (&self.support, &self.composer.name, hidden("group"));
        let mut bindings = TokenStream::new();
        for parameter in self.parameters.iter().filter(|it| self.rebinds(it)) {
            let (name, ordinal) = (&parameter.argument, rewriter.next_ordinal());
            let adopt = |given: &TokenStream| match parameter.passing.handle() {
                Some(bound) if parameter.may_be_absent() => {
                    let handle = self.remembered_handle(parameter, bound, given);
                    body::in_group(cx, ordinal, &handle)
                }
                Some(bound) => self.remembered_handle(parameter, bound, given),
                None => given.clone(),
            };
            bindings.extend(self.bind(rewriter, parameter, &quote!(#name), adopt));
        }
        let uses_composer = types::mentions(&bindings, &|ident| ident == cx);
        let open = if !uses_composer && body::is_one_node(&mut written, cx) {
            quote!(__wrapper)
        } else {
            quote!(__inline)
        };
        let info = self.info(&self.name(), &quote!(Inline(#reason)), &self.parameters);
        // A closure cannot name an `impl Trait`, and cannot yet be declared to return `!`.
        let output = match &self.function.sig.output {
            syn::ReturnType::Type(_, ty) if matches!(**ty, syn::Type::Never(_)) => None,
            output => Some(output).filter(|it| !types::mentions(it, &|ident| ident == "impl")),
        };
        let (describe, body) = (self.describe_inline_call(), rewriter.body(written));
        quote! {
            let mut #group = #cx.#open(::core::panic::Location::caller(), #info);
            let #cx = &mut *#group;
            let _ = &#cx;
            #describe
            #support::run(|| #output { #bindings #body })
        }
    }

    /// Binds `parameter` for the body. `adopt` turns `source`, or its content if the argument may
    /// be absent, into the value.
    fn bind(
        &self,
        rewriter: &mut Rewriter,
        parameter: &Parameter,
        source: &TokenStream,
        adopt: impl Fn(&TokenStream) -> TokenStream,
    ) -> TokenStream {
        let value = if parameter.may_be_absent() {
            let given = hidden("given");
            defaults::given_or_default(
                self,
                rewriter,
                parameter,
                source,
                &given,
                &adopt(&quote!(#given)),
            )
        } else {
            adopt(source)
        };
        let Parameter { pattern, conditions, attrs, .. } = parameter;
        let unused_self = parameter.is_receiver().then(|| {
            let alias = plain_name(pattern);
            quote!(let _ = &#alias;)
        });
        let ty = defaults::annotation(parameter);
        quote!(#(#[cfg(#conditions)])* #(#attrs)* let #pattern #ty = #value; #unused_self)
    }

    /// The handle for a closure that no restartable call keeps.
    pub(crate) fn remembered_handle(
        &self,
        parameter: &Parameter,
        bound: &FnBound,
        closure: &TokenStream,
    ) -> TokenStream {
        let (support, cx) = (&self.support, &self.composer.name);
        let argument = self.closure_argument(parameter, &self.place(bound, closure));
        let wrap = parameter.wrapper();
        quote!(#wrap(#support::remembered_handle(#cx, #argument)))
    }
}
