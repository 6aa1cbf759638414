//! A function as it was written: free, in an `impl`, or in a trait.

use proc_macro2::TokenStream;
use quote::{ToTokens, TokenStreamExt};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Block, FnArg, Signature, Token, TraitItemFn, Visibility};

use crate::parameter;

#[derive(Clone)]
pub(crate) struct Function {
    pub(crate) attrs: Vec<Attribute>,
    pub(crate) vis: Visibility,
    pub(crate) sig: Signature,
    /// `None` for a required method of a trait.
    pub(crate) body: Option<Block>,
}

impl Function {
    /// The function without the parameter attributes that only this macro understands.
    pub(crate) fn without_helpers(mut self) -> Self {
        for input in &mut self.sig.inputs {
            attrs_of(input).retain(|attr| !parameter::is_helper(attr));
        }
        self
    }
}

pub(crate) fn attrs_of(input: &mut FnArg) -> &mut Vec<Attribute> {
    match input {
        FnArg::Receiver(receiver) => &mut receiver.attrs,
        FnArg::Typed(typed) => &mut typed.attrs,
    }
}

impl Parse for Function {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut attrs = input.call(Attribute::parse_outer)?;
        let vis = input.parse()?;
        if input.fork().parse::<Signature>().is_err() && !input.peek(Token![fn]) {
            return Err(input.error("`#[composable]` belongs on a function"));
        }
        let function: TraitItemFn = input.parse()?;
        // Inner attributes mean the same when they are written outside.
        attrs.extend(
            function
                .attrs
                .into_iter()
                .map(|attr| Attribute { style: syn::AttrStyle::Outer, ..attr }),
        );
        Ok(Self { attrs, vis, sig: function.sig, body: function.default })
    }
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.append_all(&self.attrs);
        self.vis.to_tokens(tokens);
        self.sig.to_tokens(tokens);
        match &self.body {
            Some(body) => body.to_tokens(tokens),
            None => <Token![;]>::default().to_tokens(tokens),
        }
    }
}
