//! The arguments of the attribute itself.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::{Path, parse_quote};

/// What `#[composable(..)]` asked for.
pub(crate) struct Settings {
    pub(crate) inline: bool,
    pub(crate) no_skip: bool,
    pub(crate) support: Support,
}

impl Settings {
    pub(crate) fn parse(arguments: TokenStream) -> syn::Result<Self> {
        let (mut inline, mut no_skip) = (false, false);
        let mut runtime: Path = parse_quote!(::reprise);
        let parser = syn::meta::parser(|meta| {
            if meta.path.is_ident("inline") {
                inline = true;
            } else if meta.path.is_ident("no_skip") {
                no_skip = true;
            } else if meta.path.is_ident("crate") {
                runtime = meta.value()?.parse()?;
            } else {
                return Err(meta.error("expected `inline`, `no_skip` or `crate = path`"));
            }
            if inline && no_skip {
                return Err(meta.error(
                    "an inline composable runs whenever its caller does: remove `no_skip`",
                ));
            }
            Ok(())
        });
        parser.parse2(arguments)?;
        let support = Support::new(&runtime);
        Ok(Self { inline, no_skip, support })
    }
}

/// The path of the runtime's `macro_support` module.
pub(crate) struct Support(TokenStream);

impl Support {
    pub(crate) fn new(runtime: &Path) -> Self {
        Self(quote!(#runtime::macro_support))
    }

    /// The same path, with errors about it reported at `span`.
    pub(crate) fn at(&self, span: Span) -> TokenStream {
        relocate(&self.0, span)
    }
}

impl ToTokens for Support {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.0.to_tokens(tokens);
    }
}

/// A local variable that the user's code cannot name or shadow.
pub(crate) fn hidden(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// A span for generated code whose errors belong at `span`. Lints still know it as generated.
pub(crate) fn generated_at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// `tokens`, with errors about them reported at `span`.
pub(crate) fn relocate(tokens: &TokenStream, span: Span) -> TokenStream {
    let relocate = |mut token: TokenTree| {
        token.set_span(token.span().located_at(span));
        token
    };
    tokens.clone().into_iter().map(relocate).collect()
}

/// The runtime's features that expansions serve.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tools {
    pub(crate) inspect: bool,
    pub(crate) live_literals: bool,
}
