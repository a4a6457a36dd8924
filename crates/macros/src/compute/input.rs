//! The syntax around the body: `queue, Operator, (bindings) { body }`.

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Block, Error, Expr, Result, Token};

pub(super) struct Input {
    /// The path of `oneapi-rs`, which its own macro puts first. Whoever calls this hidden macro
    /// with another path takes on the duties of the `unsafe` call in its expansion.
    pub(super) krate: TokenTree,
    pub(super) queue: Expr,
    pub(super) operator: Option<Ident>,
    pub(super) bindings: Vec<Binding>,
    pub(super) body: Block,
}

/// `index name`, `name in buffer` or `&name in buffer`.
pub(super) struct Binding {
    pub(super) name: Ident,
    pub(super) by_value: bool,
    pub(super) buffer: Option<Expr>,
}

impl Parse for Binding {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let wrong =
            |span| Error::new(span, "expected `index i`, `x in &mut buffer` or `&x in &buffer`");
        let by_value = input.parse::<Option<Token![&]>>()?.is_some();
        let name: Ident = input.parse().map_err(|error| wrong(error.span()))?;
        if input.parse::<Option<Token![in]>>()?.is_some() {
            Ok(Self { name, by_value, buffer: Some(input.parse()?) })
        } else if name == "index" && !by_value {
            Ok(Self { name: input.parse()?, by_value, buffer: None })
        } else {
            Err(wrong(name.span()))
        }
    }
}

pub(super) fn parse(tokens: TokenStream, reduces: bool) -> Result<Input> {
    let parser = |input: ParseStream<'_>| {
        let krate = input.parse()?;
        input.parse::<Token![,]>()?;
        let queue = input.parse()?;
        input.parse::<Token![,]>()?;
        let operator = reduces.then(|| operator(input)).transpose()?;
        let list;
        let parentheses = syn::parenthesized!(list in input);
        let bindings: Vec<_> =
            list.parse_terminated(Binding::parse, Token![,])?.into_iter().collect();
        if bindings.iter().all(|binding| binding.buffer.is_none()) {
            return Err(Error::new(
                parentheses.span.join(),
                "at least one buffer is needed, to give the length",
            ));
        }
        refuse_attributes(input.cursor().token_stream())?;
        let body = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        Ok(Input { krate, queue, operator, bindings, body })
    };
    parser.parse2(tokens)
}

fn operator(input: ParseStream<'_>) -> Result<Ident> {
    let span = input.span();
    let name = input
        .parse::<Ident>()
        .ok()
        .filter(|name| ["Sum", "Min", "Max"].iter().any(|known| name == known));
    let name = name.ok_or_else(|| Error::new(span, "expected `Sum`, `Min` or `Max`"))?;
    input.parse::<Token![,]>()?;
    Ok(name)
}

/// `cfg` would hide code from rustc that the device still ran.
fn refuse_attributes(tokens: TokenStream) -> Result<()> {
    tokens.into_iter().try_for_each(|token| match token {
        TokenTree::Group(group) => refuse_attributes(group.stream()),
        TokenTree::Punct(mark) if mark.as_char() == '#' => super::unsupported("an attribute", mark),
        _ => Ok(()),
    })
}
