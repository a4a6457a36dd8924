//! The syntax around the body: `queue, Operator => destination, (bindings) { body }`.

use crate::language::refuse_cfg;
use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Block, Error, Expr, Pat, Result, Token};

pub(super) struct Input {
    /// The path of `oneapi-rs`, which its own macro puts first. Whoever calls this hidden macro
    /// with another path takes on the duties of the `unsafe` call in its expansion.
    pub(super) krate: TokenTree,
    /// The name of that macro.
    pub(super) task: Ident,
    pub(super) queue: Expr,
    pub(super) operator: Option<Operator>,
    pub(super) bindings: Vec<Binding>,
    pub(super) body: Block,
}

pub(super) struct Operator {
    pub(super) name: Ident,
    /// The identity and the function of a `Combine`.
    pub(super) combine: Option<(Expr, Expr)>,
    pub(super) destination: Option<Expr>,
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
    /// `group g of 256` or `group g of [16, 16]`.
    Group(Expr),
    Buffer(Expr),
}

syn::custom_keyword!(group);
syn::custom_keyword!(of);

fn group_pattern(input: ParseStream<'_>) -> Result<Pat> {
    input.parse::<group>()?;
    let pattern = Pat::parse_single(input)?;
    input.parse::<of>().map(|_| pattern)
}

impl Parse for Binding {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let wrong = |error: Error| {
            let forms = "`x in &mut buffer`, `&x in &buffer`, `index i`, `index i in 0..n`, `index [y, x] in [h, w]` or `group g of 256`";
            Error::new(error.span(), format!("expected {forms}"))
        };
        // A binding may itself be called `group` or `index`.
        if group_pattern(&input.fork()).is_ok() {
            return Ok(Self {
                pattern: group_pattern(input)?,
                source: Source::Group(input.parse()?),
            });
        }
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

pub(super) fn parse(tokens: TokenStream) -> Result<Input> {
    let parser = |input: ParseStream<'_>| {
        let krate = input.parse()?;
        input.parse::<Token![,]>()?;
        let task: Ident = input.parse()?;
        input.parse::<Token![,]>()?;
        let queue = input.parse()?;
        input.parse::<Token![,]>()?;
        let scans = task == "inclusive_scan" || task == "exclusive_scan";
        let operator = (scans || task == "reduce").then(|| operator(input, scans)).transpose()?;
        let list;
        let parentheses = syn::parenthesized!(list in input);
        let bindings: Vec<_> =
            list.parse_terminated(Binding::parse, Token![,])?.into_iter().collect();
        if bindings.iter().all(|binding| matches!(binding.source, Source::Index | Source::Group(_)))
        {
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
        if let Some(second) =
            bindings.iter().filter(|binding| matches!(binding.source, Source::Group(_))).nth(1)
        {
            return Err(Error::new_spanned(&second.pattern, "an item is in only one group"));
        }
        refuse_cfg(input.cursor().token_stream())?;
        let body = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        Ok(Input { krate, task, queue, operator, bindings, body })
    };
    parser.parse2(tokens)
}

fn operator(input: ParseStream<'_>, scans: bool) -> Result<Operator> {
    let wrong =
        Error::new(input.span(), "expected `Sum`, `Min`, `Max` or `Combine(identity, |a, b| …)`");
    let name: Ident = input.parse().map_err(|_| wrong.clone())?;
    let combine = match &*name.to_string() {
        "Sum" | "Min" | "Max" => None,
        "Combine" if input.peek(syn::token::Paren) => {
            let list;
            syn::parenthesized!(list in input);
            refuse_cfg(list.cursor().token_stream())?;
            let both = Vec::from_iter(list.parse_terminated(Expr::parse, Token![,])?);
            Some(<[Expr; 2]>::try_from(both).map_err(|_| wrong)?.into())
        }
        _ => return Err(wrong),
    };
    let destination = input.parse::<Option<Token![=>]>>()?.map(|_| input.parse()).transpose()?;
    if scans && destination.is_none() {
        return Err(input.error("a scan needs a buffer to write; add `=> &mut buffer`"));
    }
    input.parse::<Token![,]>()?;
    Ok(Operator { name, combine, destination })
}
