//! The walk over a kernel body or a device function.
//!
//! A macro cannot see types. So it writes the code's [`syntax`], with holes, and a copy of the code
//! that never runs. In the copy each expression of interest is tied to a `Type<T>`, whose `T` rustc
//! infers; from those the program fills the holes. The copy comes after a call that never returns,
//! so its borrows are not checked. rustc checks those of the user's own text.

mod calls;
mod captures;
mod control;
mod expressions;
mod macros;
mod names;
mod operators;
mod patterns;
pub(crate) mod text;
mod uniformity;

pub(crate) use captures::{Capture, Taken, is_capitalised};
pub(crate) use names::Use;
pub(crate) use patterns::Refutable;
pub(crate) use uniformity::Seed;

use oneapi_rs_ir::syntax::{self, Hole};
use proc_macro2::{Delimiter, Ident, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::collections::{BTreeMap, BTreeSet};
use syn::{Block, Error, Item, Result, Stmt};

pub(crate) fn refuse<T>(tokens: impl ToTokens, what: &str, cure: &str) -> Result<T> {
    Err(Error::new_spanned(tokens, format!("{what} cannot run on a device; {cure}")))
}

/// A name of ours, which the user's code can neither see nor shadow.
pub(crate) fn hidden(name: &str, index: usize, at: Span) -> Ident {
    format_ident!("__{name}{index}", span = Span::mixed_site().located_at(at))
}

/// The names of what `#[device]` puts beside a function, for calls by a path and as a method. rustc
/// shows them when one is missing.
pub(crate) fn companions(name: &str, at: Span) -> [Ident; 2] {
    ["", "method_"].map(|kind| format_ident!("add_device_attribute_to_{kind}{name}", span = at))
}

/// Whether any token, at any depth, passes `test`.
pub(crate) fn mentions(tokens: TokenStream, test: &impl Fn(&TokenTree) -> bool) -> bool {
    tokens.into_iter().any(|token| match &token {
        TokenTree::Group(group) => mentions(group.stream(), test),
        other => test(other),
    })
}

/// Whether a value may be coerced to this type.
pub(crate) fn has_reference(ty: impl ToTokens) -> bool {
    mentions(
        ty.to_token_stream(),
        &|token| matches!(token, TokenTree::Punct(mark) if "&'".contains(mark.as_char())),
    )
}

/// `cfg` would hide code from rustc that the device still ran.
pub(crate) fn refuse_cfg(tokens: TokenStream) -> Result<()> {
    let is_cfg = |token: &TokenTree| matches!(token, TokenTree::Ident(name) if name == "cfg" || name == "cfg_attr");
    let mut in_attribute = false;
    tokens.into_iter().try_for_each(|token| {
        match &token {
            TokenTree::Group(group) if in_attribute && group.delimiter() == Delimiter::Bracket && mentions(group.stream(), &is_cfg) => {
                let cure = "put it on a whole `#[device]` item, or test a `const`";
                return refuse(group, "an inner `cfg`", cure);
            }
            TokenTree::Group(group) => refuse_cfg(group.stream())?,
            _ => {}
        }
        in_attribute = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '#' || in_attribute && mark.as_char() == '!');
        Ok(())
    })
}

/// Takes the `const` and `use` items out of a body's outermost block. They must be in scope wherever
/// its constants are evaluated.
pub(crate) fn take_items(body: &mut Block) -> TokenStream {
    let is_item =
        |statement: &mut Stmt| matches!(statement, Stmt::Item(Item::Const(_) | Item::Use(_)));
    body.stmts.extract_if(.., is_item).map(Stmt::into_token_stream).collect()
}

/// An expression's syntax, and its text in the copy.
pub(crate) type Walked = (syntax::Expr, TokenStream);

#[derive(Default)]
pub(crate) struct Walker {
    /// The path of `oneapi-rs`'s hidden module.
    private: TokenStream,
    /// What a kernel body captures, and how many inputs come before. A device function has none.
    pub(crate) captures: Option<(usize, Vec<Capture>)>,
    /// The variables that its bindings give as references.
    pub(crate) references: Vec<syntax::Local>,
    /// Whether it compiles in the constants that it captures, as a tile's length must be.
    pub(crate) compiles_constants: bool,
    /// What is known of the variables that parameters bind, and where each method call is.
    seeds: Vec<(syntax::Local, Seed)>,
    calls: BTreeMap<Hole, Span>,
    /// A kernel's `Combine`, and its copy.
    combine: Option<((syntax::Expr, syntax::Expr), TokenStream)>,
    names: names::Names,
    /// The `Type` of what `return` gives.
    returned: Option<Ident>,
    /// Statements before the copy, which declare its constants and its groups of `Type`s.
    setup: TokenStream,
    declared: usize,
    /// The `Type`s of the group that is being walked, and the statements that declare all groups' again
    /// after the copy.
    tokens: Vec<Ident>,
    groups: TokenStream,
    /// How many expressions enclose the one that is being walked.
    depth: usize,
    /// Statements for the copy that tie the types of the patterns just walked.
    ties: TokenStream,
    /// Statements after the copy, which find each callee's description.
    links: TokenStream,
    /// The names that are called as methods, and the built-in ones that are called by a path.
    methods: BTreeSet<String>,
    paths: BTreeSet<String>,
    /// For each hole, the call of a method of `Holes` that fills it.
    holes: Vec<TokenStream>,
}

impl Walker {
    /// `returned` names the `Type` of the result.
    pub(crate) fn new(private: &TokenStream, returned: &Ident) -> Self {
        Self { private: private.clone(), returned: Some(returned.clone()), ..Self::default() }
    }

    fn name(&mut self, at: Span) -> Ident {
        self.declared += 1;
        hidden("t", self.declared, at)
    }

    /// Declares a `Type` for rustc to infer.
    pub(crate) fn token(&mut self, at: Span) -> Ident {
        let name = self.name(at);
        self.tokens.push(name.clone());
        name
    }

    /// Walks a statement, and also gives one to put before it, which declares its `Type`s. rustc looks at
    /// every unknown type at each step, so it would be quadratic in a long body to declare them all first.
    fn grouped<T>(
        &mut self,
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, TokenStream)> {
        let outer = std::mem::take(&mut self.tokens);
        let result = inside(self)?;
        let tokens = std::mem::replace(&mut self.tokens, outer);
        if tokens.is_empty() {
            return Ok((result, TokenStream::new()));
        }
        let (group, private) = (self.name(Span::call_site()), &self.private);
        let unknown = tokens.iter().map(|_| quote!(#private::Type::new()));
        self.setup.extend(quote!(let #group = #private::Type::new();));
        self.groups.extend(quote!(let (#(#tokens,)*) = unsafe { #private::conjure(#group) };));
        Ok((result, quote!(let (#(#tokens,)*) = #private::is(#group, (#(#unknown,)*));)))
    }

    /// Declares a `Type`, which the statement that `infer` makes of it ties after the copy.
    fn linked(&mut self, at: Span, infer: impl FnOnce(&Ident) -> TokenStream) -> Ident {
        let (name, private) = (self.name(at), &self.private);
        let statement = infer(&name);
        self.links.extend(
            quote!(let #name = #private::Type::new(); if false { #private::never(); #statement }),
        );
        name
    }

    fn hole(&mut self, fill: TokenStream) -> Hole {
        self.holes.push(fill);
        self.holes.len() - 1
    }

    /// A hole for the type of `token`, if that is a type of the device.
    pub(crate) fn any_type(&mut self, token: &Ident) -> Hole {
        self.hole(quote!(any_type(#token.described())))
    }

    /// Ties `copy`, which must be of a type of the device, to a hole.
    fn typed(&mut self, copy: TokenStream, at: Span) -> (Hole, TokenStream) {
        let token = self.token(at);
        let (hole, private) = (self.hole(quote!(of_type(#token))), &self.private);
        (hole, quote!(#private::is(#token, #copy)))
    }

    /// Has the host evaluate `value` once, for each instance.
    fn constant(&mut self, value: TokenStream, at: Span) -> (Hole, Ident) {
        let name = self.name(at);
        self.setup.extend(quote!(let #name = #value;));
        (self.hole(quote_spanned!(at=> constant({ &#name }))), name)
    }

    /// Walks the two parts of a `Combine`. They see none of the bindings, so it comes before those.
    pub(crate) fn combine(
        &mut self,
        identity: &mut syn::Expr,
        function: &mut syn::Expr,
    ) -> Result<()> {
        self.wrap_function(function, 2);
        let syn::Expr::Closure(closure) = names::bare_mut(function) else {
            return refuse(
                function,
                "this operator",
                "write a closure, or name a `#[device]` function",
            );
        };
        let ((closure, copy), _) = self.closure(closure)?;
        // The host works it out, as it may call what a device cannot.
        let (identity, _) = self.capture(identity, Taken::Value);
        let (private, returned) = (&self.private, &self.returned);
        self.combine = Some(((identity, closure), quote!(#private::combines(#returned, #copy);)));
        Ok(())
    }

    /// The statements that give the `Holes`. `before` declares what the parameters take, and `parameters`
    /// binds their patterns.
    pub(crate) fn finish(
        mut self,
        receiver: syntax::Receiver,
        parameters: Vec<(syntax::Pattern, TokenStream)>,
        (body, copy): Walked,
        result: Option<Hole>,
        before: TokenStream,
    ) -> Result<TokenStream> {
        let (parameters, bindings): (Vec<_>, Vec<_>) = parameters.into_iter().unzip();
        let (locals, witnesses) = self.names.finish();
        let (combine, combine_copy) = self.combine.take().unzip();
        let function = syntax::Function { locals, receiver, parameters, body, result, combine };
        uniformity::check(&function, &self.seeds, &self.calls)?;
        let bytes = Literal::byte_string(&function.to_bytes());
        let fallbacks = self.fallbacks();
        let (Self { private, returned, setup, tokens, groups, links, holes, .. }, all) =
            (self, hidden("holes", 0, Span::call_site()));
        Ok(quote! {
            use #private::descriptions::*;
            #fallbacks
            #setup
            #(let #tokens = #private::Type::new();)*
            if false {
                #private::never();
                { #witnesses };
                #before
                #combine_copy
                #private::gives(#returned, || {
                    #private::never();
                    #(#bindings)*
                    #copy
                });
            }
            #groups
            #links
            let mut #all = #private::Holes::new(#bytes, || ());
            #(#all.#holes;)*
            #all
        })
    }
}

/// What silences the lints of generated code. The user's own text still gets them. It names few, as
/// none can be allowed that the user forbids.
pub(crate) fn quiet() -> TokenStream {
    quote!(#[allow(warnings, non_snake_case, unreachable_code, unused_braces)])
}
