//! Checks a function's signature, and decides what kind of composable it is.

use proc_macro2::Ident;
use syn::{Error, FnArg, Signature, Type};

use crate::function::Function;
use crate::parameter::{Parameter, plain_name};
use crate::settings::{Settings, Support, Tools};
use crate::{closure, optional, stability, types};

pub(crate) enum Kind {
    /// It has a scope of its own, and runs from kept arguments.
    Restartable { skips: bool },
    /// It has a group, but runs in its caller's scope, for this reason.
    Inline(String),
    /// It takes `&Composer`, so it has nothing to put in a group.
    ReadOnly,
}

/// The parameter that takes the composer.
pub(crate) struct ComposerParameter {
    pub(crate) name: Ident,
    /// The type behind the reference.
    pub(crate) ty: Type,
    /// Its place among the function's inputs.
    pub(crate) index: usize,
    exclusive: bool,
}

pub(crate) struct Composable {
    pub(crate) function: Function,
    pub(crate) kind: Kind,
    pub(crate) composer: ComposerParameter,
    /// All other parameters.
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) support: Support,
    pub(crate) tools: Tools,
}

impl Composable {
    pub(crate) fn new(settings: Settings, tools: Tools, function: Function) -> syn::Result<Self> {
        let sig = &function.sig;
        check_qualifiers(sig)?;
        let composer = ComposerParameter::find(sig)?;
        let parameters = (sig.inputs.iter().enumerate())
            .filter(|&(index, _)| index != composer.index)
            .map(|(index, input)| Parameter::new(index, input, &sig.generics))
            .collect::<syn::Result<Vec<_>>>()?;
        let kind = if !composer.exclusive {
            Kind::ReadOnly
        } else if let Some(reason) = inline_reason(&settings, sig, &parameters) {
            Kind::Inline(reason)
        } else {
            check_static(sig, &parameters)?;
            let skips = !settings.no_skip;
            Kind::Restartable { skips }
        };
        let composable = Self {
            function: function.without_helpers(),
            kind,
            composer,
            parameters,
            support: settings.support,
            tools,
        };
        optional::check(&composable)?;
        Ok(composable)
    }

    pub(crate) fn optional_parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|it| it.fallback.is_some())
    }

    /// Whether `ty` may name a generic, which an item nested in the function could not.
    ///
    /// The generics of a surrounding `impl` are out of a macro's sight. In a method any type may
    /// be one, and elsewhere any name like `T` or `T2`.
    pub(crate) fn may_be_generic(&self, ty: &Type) -> bool {
        let sig = &self.function.sig;
        let is_generic = |ident: &Ident| {
            let name = ident.to_string();
            name == "Self"
                || name.trim_end_matches(|c: char| c.is_ascii_digit()).len() == 1
                    && name.starts_with(char::is_uppercase)
                || sig.generics.type_params().any(|it| it.ident == *ident)
                || sig.generics.const_params().any(|it| it.ident == *ident)
        };
        sig.receiver().is_some() || types::mentions(ty, &is_generic)
    }
}

fn check_qualifiers(sig: &Signature) -> syn::Result<()> {
    if let Some(token) = sig.asyncness {
        let message = "a composable cannot be `async`: remove this, and start the async work \
            with `cx.launch`";
        return Err(Error::new_spanned(token, message));
    }
    if let Some(token) = sig.constness {
        let message = "a composable cannot be `const`, since it runs in a composition: remove this";
        return Err(Error::new_spanned(token, message));
    }
    if sig.ident == "main" {
        let message = "`main` cannot be a composable: move its body to another function, and pass \
            that to `Recomposer::compose`";
        return Err(Error::new_spanned(&sig.ident, message));
    }
    Ok(())
}

fn check_static(sig: &Signature, parameters: &[Parameter]) -> syn::Result<()> {
    for Parameter { ty, .. } in parameters {
        if let Some(name) = stability::short_lived_parameter(ty, &sig.generics) {
            let message = format!(
                "this parameter cannot be kept, because `{name}` may hold a borrow: add the bound \
                `{name}: 'static`, or write `#[composable(inline)]` to run in the caller's scope"
            );
            return Err(Error::new_spanned(ty, message));
        }
    }
    Ok(())
}

fn inline_reason(settings: &Settings, sig: &Signature, parameters: &[Parameter]) -> Option<String> {
    if settings.inline {
        Some("it is marked `inline`".to_owned())
    } else if !closure::returns_unit(&sig.output) {
        Some("it returns a value".to_owned())
    } else if sig.unsafety.is_some() {
        Some("it is `unsafe`, and its caller answers for one call only".to_owned())
    } else {
        parameters.iter().find_map(|parameter| {
            let obstacle = parameter.passing.obstacle()?;
            Some(format!("`{}` {obstacle}", parameter.name()))
        })
    }
}

impl ComposerParameter {
    /// The first reference to a `Composer` or, for the sake of type aliases, the one named `cx`.
    fn find(sig: &Signature) -> syn::Result<Self> {
        let references = || {
            sig.inputs.iter().enumerate().filter_map(|(index, input)| {
                let FnArg::Typed(typed) = input else {
                    return None;
                };
                let Type::Reference(reference) = types::peel(&typed.ty) else {
                    return None;
                };
                Some((index, &*typed.pat, reference))
            })
        };
        let is_cx = |name: &Ident| types::is_one_of(name, &["cx", "_cx"]);
        let found = references()
            .find(|(_, _, reference)| types::is_named(&reference.elem, &["Composer"]))
            .or_else(|| {
                references().find(|(_, pattern, _)| plain_name(pattern).is_some_and(is_cx))
            });
        let Some((index, pattern, reference)) = found else {
            let message = "a composable needs a composer: add the parameter \
                `cx: &mut Composer<YourTree>`, or `cx: &mut Composer<()>` if it emits no nodes";
            return Err(Error::new(sig.paren_token.span.join(), message));
        };
        let name = plain_name(pattern).cloned();
        Ok(Self {
            name: name.unwrap_or_else(|| crate::settings::hidden("cx")),
            ty: (*reference.elem).clone(),
            index,
            exclusive: reference.mutability.is_some(),
        })
    }
}
