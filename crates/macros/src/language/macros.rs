//! The macros of the standard library that a body may call.

use super::calls::peeled;
use super::{Walked, Walker, hidden, refuse};
use oneapi_rs_ir::syntax;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::collections::BTreeSet;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, ExprLit, Lit, LitStr, Macro, Pat, Result, Token, parse_quote};

type Arguments = Punctuated<Expr, Token![,]>;

pub(super) fn string(expression: Option<&Expr>) -> Option<&LitStr> {
    match super::names::bare(expression?) {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text),
        _ => None,
    }
}

/// The message of a fault. A device does not format it.
fn message(what: &str, format: Option<&Expr>) -> String {
    string(format).map_or_else(|| what.to_owned(), |text| format!("{what}: {}", text.value()))
}

/// The variables that a format string names, as in `{x:width$}`.
fn named_in(format: &str) -> BTreeSet<String> {
    let format = format.replace("{{", "");
    let holes = format.split('{').skip(1).filter_map(|rest| rest.split('}').next());
    let names = holes.flat_map(|hole| {
        let (name, style) = hole.split_once(':').unwrap_or((hole, ""));
        let sizes = style
            .rsplit('$')
            .skip(1)
            .filter_map(|before| before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next());
        sizes.map(|size| size.trim_start_matches('0')).chain([name.trim()])
    });
    names.filter(|name| syn::parse_str::<Ident>(name).is_ok()).map(str::to_owned).collect()
}

fn as_match(input: ParseStream<'_>) -> Result<Expr> {
    let (value, _, pattern) = (
        input.parse::<Expr>()?,
        input.parse::<Token![,]>()?,
        Pat::parse_multi_with_leading_vert(input)?,
    );
    let guard = input
        .parse::<Option<Token![if]>>()?
        .map(|_| input.parse::<Expr>())
        .transpose()?
        .into_iter();
    input.parse::<Option<Token![,]>>()?;
    Ok(parse_quote!((match #value { #pattern #(if #guard)* => true, _ => false })))
}

impl Walker {
    pub(super) fn invocation(&mut self, expression: &mut Expr) -> Result<Walked> {
        let Expr::Macro(syn::ExprMacro { mac: call, .. }) = expression else {
            return self.expression(expression);
        };
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        let (private, all) =
            (self.private.clone(), call.parse_body_with(Arguments::parse_terminated));
        // The shorter forms are written out, and walked as that.
        *expression = match &*name {
            "matches" => call.parse_body_with(as_match)?,
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
                let (name, tokens) =
                    (Ident::new(&name["debug_".len()..], call.bang_token.span), &call.tokens);
                parse_quote!((if false { ::core::#name!(#tokens) }))
            }
            "assert" | "assert_eq" | "assert_ne" => {
                let mut all = all?;
                let count = if name == "assert" { 1 } else { 2 };
                let (values, copies) = self.expressions(all.iter_mut().take(count))?;
                call.tokens = quote!(#all);
                let compare =
                    |operator, a, b| syntax::Expr::Binary(operator, Box::new((a, b)), None);
                let (mut values, message) =
                    (values.into_iter(), message("the assertion failed", all.iter().nth(count)));
                let condition = match (&*name, values.next(), values.next()) {
                    ("assert", Some(condition), _) => condition,
                    ("assert_eq", Some(a), Some(b)) => compare(syntax::Operator::Eq, a, b),
                    (_, Some(a), Some(b)) => compare(syntax::Operator::Ne, a, b),
                    _ => return refuse(call, "an assertion of nothing", "give it a condition"),
                };
                return Ok((
                    syntax::Expr::Assert(Box::new(condition), message),
                    quote!(if #(#copies)==* {}),
                ));
            }
            "panic" | "todo" | "unimplemented" | "unreachable" => {
                return Ok((
                    syntax::Expr::Panic(message("it panicked", all?.first())),
                    quote!(#private::never()),
                ));
            }
            "eprint" | "eprintln" | "print" | "println" => return self.print(call, all?),
            "vec" | "format" => {
                return refuse(call, "the heap", "use an array, or a row of a buffer");
            }
            _ => {
                let cure = "a body takes `assert!`, `panic!`, `matches!`, `println!` and their kin; write others as `#[device]` functions";
                return refuse(call, "this macro", cure);
            }
        };
        self.expression(expression)
    }

    /// The device logs the numbers, and the host formats them.
    fn print(&mut self, call: &mut Macro, mut all: Arguments) -> Result<Walked> {
        let format = string(all.first()).cloned();
        if format.is_none() && !all.is_empty() {
            return refuse(&all[0], "this format", "write it as one string");
        }
        let given = |argument: &Expr| {
            if let Expr::Assign(named) = argument { Some(named.left.clone()) } else { None }
        };
        let explicit: BTreeSet<_> =
            all.iter().filter_map(given).map(|name| quote!(#name).to_string()).collect();
        for name in format
            .iter()
            .flat_map(|format| named_in(&format.value()))
            .filter(|name| !explicit.contains(name))
        {
            let name =
                Ident::new(&name, format.as_ref().map_or(call.bang_token.span, LitStr::span));
            all.push(parse_quote!(#name = #name));
        }
        let (at, private) = (call.bang_token.span, self.private.clone());
        let (mut values, mut copy, mut operands) = (Vec::new(), TokenStream::new(), Vec::new());
        let (trial, mut names, mut passed) = (hidden("trial", 0, at), Vec::new(), Vec::new());
        for argument in all.iter_mut().skip(1) {
            let (label, (token, name)) =
                (given(argument).into_iter(), (self.token(at), self.name(at)));
            let (value, text) = self.expression(if let Expr::Assign(named) = argument {
                &mut named.right
            } else {
                argument
            })?;
            values.push(value);
            copy.extend(quote!(#private::at(#token, &#text);));
            operands.push(peeled(&token));
            passed.push(quote!(#(#label =)* #name));
            names.push(name);
        }
        call.tokens = quote!(#all);
        let path = &call.path;
        let printer = self.linked(at, |printer| {
            quote!(let _ = #private::is(#printer, move |#trial: &mut #private::Trial| {
                if let (#(::core::option::Option::Some(#names),)*) = (#(#trial.operand(#operands),)*) {
                    #path!(#format #(, #passed)*);
                }
            });)
        });
        let hole = self.hole(quote!(printer(unsafe { #private::on_trial(#printer) })));
        Ok((syntax::Expr::Print(hole, values), quote!({ #copy })))
    }
}
