//! The syntax around the body: `queue, Operator, (bindings) { body }`.

use crate::language::refuse_cfg;
use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Block, Error, Expr, Pat, Result, Token};

pub(super) struct Input {
    /// The path of `oneapi-rs`, which its own macro puts first. Whoever calls this hidden macro
    /// with another path takes on the duties of the `unsafe` call in its expansion.
    pub(super) krate: TokenTree,
    pub(super) queue: Expr,
    pub(super) operator: Option<Ident>,
    pub(super) bindings: Vec<Binding>,
    pub(super) body: Block,
}

pub(super) struct Binding {
    pub(super) pattern: Pat,
    pub(super) source: Source,
}

pub(super) enum Source {
    /// `index i`.
    Index,
    /// `index i in 0..n` or `index [y, x] in [h, w]`.
    Shape(Expr),
    Buffer(Expr),
}

impl Parse for Binding {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let wrong = |error: Error| {
            let forms = "`x in &mut buffer`, `&x in &buffer`, `index i`, `index i in 0..n` or `index [y, x] in [h, w]`";
            Error::new(error.span(), format!("expected {forms}"))
        };
        // A binding may itself be called `index`.
        let is_index = input.fork().parse::<Ident>().is_ok_and(|word| word == "index")
            && !input.peek2(Token![in]);
        if is_index {
            input.parse::<Ident>()?;
        }
        let pattern = Pat::parse_single(input).map_err(wrong)?;
        if is_index && !input.peek(Token![in]) {
            return Ok(Self { pattern, source: Source::Index });
        }
        input.parse::<Token![in]>().map_err(wrong)?;
        if !is_index && let Ok(range @ Expr::Range(_)) = input.fork().parse() {
            return Err(Error::new_spanned(range, "a range is no buffer; write `index i in 0..n`"));
        }
        Ok(Self {
            pattern,
            source: if is_index { Source::Shape } else { Source::Buffer }(input.parse()?),
        })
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
        if bindings.iter().all(|binding| matches!(binding.source, Source::Index)) {
            let problem = "nothing tells how many items there are; bind at least one buffer, or write `index i in 0..n`";
            return Err(Error::new(parentheses.span.join(), problem));
        }
        if let Some(second) =
            bindings.iter().filter(|binding| matches!(binding.source, Source::Shape(_))).nth(1)
        {
            return Err(Error::new_spanned(
                &second.pattern,
                "only one index can have a range; write `index [y, x] in [h, w]`",
            ));
        }
        refuse_cfg(input.cursor().token_stream())?;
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
