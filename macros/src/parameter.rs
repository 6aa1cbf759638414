//! One parameter of a composable, classified by how it is written.

use proc_macro2::{Ident, Span};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Attribute, Error, Expr, FnArg, Generics, Meta, Pat, Type, TypeParamBound, parse_quote};

use crate::closure::FnBound;
use crate::settings::hidden;
use crate::{stability, types};

/// Types whose whole purpose is to be written through `&`. A kept copy would swallow the writes.
const CELLS: &[&str] = &["Cell", "Mutex", "OnceCell", "OnceLock", "RefCell", "RwLock"];

/// How an argument reaches the body.
pub(crate) enum Passing {
    /// Kept, and cloned for each run.
    Value,
    /// A `&T`, with the `T` that is copied and kept.
    Reference(Type),
    /// An `impl Fn + 'static`, which becomes a handle.
    Handle(FnBound),
    /// An `Option` of one.
    OptionalHandle(FnBound),
    /// Any other closure.
    BorrowedClosure(FnBound),
    /// It cannot outlive the call, for this reason.
    Borrowed(&'static str),
}

/// Who decides whether an argument can be compared.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stability {
    Inferred,
    /// `#[stable]`
    Vouched,
    /// `#[changed]`
    Changed,
}

/// What stands in for an argument that was not given.
pub(crate) enum Fallback {
    /// `#[default]`
    OfType,
    /// `#[default(..)]`
    Expr { value: Box<Expr>, source: String },
}

pub(crate) struct Parameter {
    /// The variable that holds the whole argument.
    pub(crate) argument: Ident,
    /// What the body binds.
    pub(crate) pattern: Pat,
    pub(crate) ty: Type,
    pub(crate) passing: Passing,
    pub(crate) stability: Stability,
    pub(crate) fallback: Option<Fallback>,
    /// The conditions of its `#[cfg]` attributes.
    pub(crate) conditions: Vec<proc_macro2::TokenStream>,
    /// Its other attributes, such as lint levels.
    pub(crate) attrs: Vec<Attribute>,
    /// Its place among the function's inputs.
    pub(crate) index: usize,
}

pub(crate) fn is_helper(attr: &Attribute) -> bool {
    let name = attr.path().get_ident();
    name.is_some_and(|name| types::is_one_of(name, &["changed", "default", "stable"]))
}

/// The name that a pattern binds the whole value to, if that is all it does.
pub(crate) fn plain_name(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Ident(it) if it.by_ref.is_none() && it.subpat.is_none() => Some(&it.ident),
        _ => None,
    }
}

/// What a restartable body calls `self`, which a closure cannot bind.
pub(crate) fn receiver_alias(span: Span) -> Ident {
    Ident::new("__self", span)
}

impl Parameter {
    pub(crate) fn new(index: usize, input: &FnArg, generics: &Generics) -> syn::Result<Self> {
        let (attrs, mut parameter) = match input {
            FnArg::Receiver(receiver) => {
                let alias = receiver_alias(receiver.self_token.span);
                let mutability = receiver.mutability.filter(|_| receiver.reference.is_none());
                let pattern = parse_quote!(#mutability #alias);
                let argument = receiver.self_token.into();
                let parameter = Self::plain(index, argument, pattern, &receiver.ty, generics);
                (&receiver.attrs, parameter)
            }
            FnArg::Typed(typed) => {
                // Lints object to any use of a name that starts with an underscore.
                let name = plain_name(&typed.pat).filter(|name| !name.to_string().starts_with('_'));
                let argument =
                    name.map_or_else(|| hidden(&format!("argument{index}")), Ident::clone);
                let pattern = (*typed.pat).clone();
                let parameter = Self::plain(index, argument, pattern, &typed.ty, generics);
                (&typed.attrs, parameter)
            }
        };
        for attr in attrs {
            parameter.apply(attr)?;
        }
        Ok(parameter)
    }

    pub(crate) fn plain(
        index: usize,
        argument: Ident,
        pattern: Pat,
        ty: &Type,
        generics: &Generics,
    ) -> Self {
        Self {
            argument,
            pattern,
            ty: ty.clone(),
            passing: Passing::of(ty, generics),
            stability: Stability::Inferred,
            fallback: None,
            conditions: Vec::new(),
            attrs: Vec::new(),
            index,
        }
    }

    fn apply(&mut self, attr: &Attribute) -> syn::Result<()> {
        let name = attr.path().get_ident().map(Ident::to_string);
        match name.as_deref() {
            Some("stable") => return self.decide(attr, Stability::Vouched),
            Some("changed") => return self.decide(attr, Stability::Changed),
            Some("default") if self.fallback.is_some() => {
                return Err(Error::new_spanned(attr, "a parameter has one default: remove one"));
            }
            Some("default") => {
                self.fallback = Some(match attr.meta {
                    Meta::Path(_) => Fallback::OfType,
                    _ => Fallback::Expr {
                        value: attr.parse_args()?,
                        source: attr.meta.require_list()?.tokens.to_string(),
                    },
                });
            }
            Some("cfg") => self.conditions.push(attr.meta.require_list()?.tokens.clone()),
            _ => self.attrs.push(attr.clone()),
        }
        Ok(())
    }

    fn decide(&mut self, attr: &Attribute, stability: Stability) -> syn::Result<()> {
        attr.meta.require_path_only()?;
        if self.stability != Stability::Inferred {
            let message = "a parameter is either `#[stable]` or `#[changed]`: remove one";
            return Err(Error::new_spanned(attr, message));
        }
        if self.passing.handle().is_some() {
            let message = "a closure parameter is never compared: remove this attribute, and write \
                `#[composable(no_skip)]` to run on every call";
            return Err(Error::new_spanned(attr, message));
        }
        self.stability = stability;
        Ok(())
    }

    pub(crate) fn is_receiver(&self) -> bool {
        self.argument == "self"
    }

    /// The parameter as diagnostics and tools name it.
    pub(crate) fn name(&self) -> String {
        match plain_name(&self.pattern) {
            _ if self.is_receiver() => "self".to_owned(),
            Some(name) => name.unraw().to_string(),
            None => self.pattern.to_token_stream().to_string(),
        }
    }
}

impl Passing {
    fn of(ty: &Type, generics: &Generics) -> Self {
        if let Some(closure) = Self::of_closure(ty, generics) {
            return closure;
        }
        let option = types::first_argument(ty).filter(|_| types::is_named(ty, &["Option"]));
        match option.and_then(|inner| Self::of_closure(inner, generics)) {
            Some(Self::Handle(bound)) => return Self::OptionalHandle(bound),
            Some(_) => return Self::Borrowed("holds a closure that cannot become a handle"),
            None => {}
        }
        match types::peel(ty) {
            Type::Reference(reference) if reference.mutability.is_some() => {
                Self::Borrowed("is a `&mut`")
            }
            Type::Reference(reference) if !types::is_static(reference.lifetime.as_ref()) => {
                Self::of_referent(&reference.elem, generics)
            }
            _ if types::borrows(ty) => Self::Borrowed("may hold a borrow"),
            _ => Self::Value,
        }
    }

    fn of_closure(ty: &Type, generics: &Generics) -> Option<Self> {
        let bounds = stability::bounds_of(ty, generics)?;
        let closure = FnBound::find(&bounds)?;
        let handle_meets = |bound: &TypeParamBound| match bound {
            TypeParamBound::Trait(bound) => (bound.path.segments.last())
                .is_some_and(|segment| types::is_one_of(&segment.ident, &["Fn", "Clone"])),
            other => types::is_static_bound(other),
        };
        let signature = closure.bound();
        let names_a_lifetime = (generics.lifetimes())
            .any(|it| types::mentions(&signature, &|ident| *ident == it.lifetime.ident));
        let is_handle = bounds.iter().any(types::is_static_bound)
            && bounds.iter().all(handle_meets)
            && !names_a_lifetime;
        Some(if is_handle { Self::Handle(closure) } else { Self::BorrowedClosure(closure) })
    }

    fn of_referent(ty: &Type, generics: &Generics) -> Self {
        let is_atomic = types::last_segment(ty).is_some_and(|segment| {
            let name = segment.ident.to_string();
            name.strip_prefix("Atomic").is_some_and(is_primitive)
        });
        if matches!(types::peel(ty), Type::TraitObject(_)) {
            Self::Borrowed("borrows a trait object")
        } else if Self::of_closure(ty, generics).is_some() {
            Self::Borrowed("borrows a closure")
        } else if is_atomic || types::is_named(ty, CELLS) {
            Self::Borrowed("can be written through its reference")
        } else if types::borrows(ty) {
            Self::Borrowed("may hold a borrow")
        } else {
            Self::Reference(ty.clone())
        }
    }

    /// The signature of the closure that becomes a handle.
    pub(crate) fn handle(&self) -> Option<&FnBound> {
        match self {
            Self::Handle(bound) | Self::OptionalHandle(bound) => Some(bound),
            _ => None,
        }
    }

    /// The signature of any closure.
    pub(crate) fn closure(&self) -> Option<&FnBound> {
        match self {
            Self::BorrowedClosure(bound) => Some(bound),
            other => other.handle(),
        }
    }

    /// Why the argument cannot be kept.
    pub(crate) fn obstacle(&self) -> Option<&'static str> {
        match self {
            Self::BorrowedClosure(_) => Some("is a closure other than `impl Fn + 'static`"),
            Self::Borrowed(reason) => Some(reason),
            _ => None,
        }
    }
}

/// The `Bool`, `U32` or `Usize` in the name of an atomic.
fn is_primitive(name: &str) -> bool {
    let width = name.strip_prefix(['I', 'U']);
    matches!(name, "Bool" | "Ptr") || matches!(width, Some("8" | "16" | "32" | "64" | "size"))
}
