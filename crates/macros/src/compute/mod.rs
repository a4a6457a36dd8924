//! `each!` and `reduce!`: the host's side of a call, around the walk over its body.

mod input;

use crate::language::{self, Capture, Refutable, Taken, Use, Walker, hidden, quiet};
use input::{Binding, Input, Source};
use oneapi_rs_ir::syntax::Receiver;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Pat, Result};

/// One binding or capture, as the host takes it.
struct Taking {
    name: Ident,
    value: TokenStream,
    /// Whether it is evaluated before any buffer is borrowed.
    early: bool,
    /// What hands it to the launch.
    erased: TokenStream,
}

/// A call of a method of ours on the user's expression, so that a reference to a reference will do.
/// rustc shows its name if the expression is no buffer.
fn through(expression: &Expr, method: &str) -> TokenStream {
    let (at, parenthesised) = (expression.span(), quote!((#expression)));
    let method = Ident::new(method, at);
    quote_spanned!(at=> #parenthesised.#method())
}

fn take_binding(private: &TokenStream, index: usize, binding: &Binding, used: Use) -> Taking {
    let (value, at, early) = match &binding.source {
        Source::Index => (quote!(#private::Index), binding.pattern.span(), true),
        Source::Shape(Expr::Array(axes)) => {
            let each = axes
                .elems
                .iter()
                .map(|axis| quote_spanned!(axis.span()=> #private::Axis::__axis(#axis)));
            (quote!(#private::Shape::grid([#(#each),*])), axes.span(), true)
        }
        Source::Shape(sizes) if matches!(binding.pattern, Pat::Slice(_)) => (
            quote!(#private::Shape::grid((#sizes).map(#private::Axis::__axis))),
            sizes.span(),
            true,
        ),
        Source::Shape(axis) => {
            (quote_spanned!(axis.span()=> #private::Shape::line(#axis)), axis.span(), true)
        }
        Source::Buffer(buffer) => {
            let method = match (&binding.pattern, used) {
                (Pat::Reference(reference), _) if reference.mutability.is_none() => {
                    "as_buffer_or_view"
                }
                (_, Use::Written) => "as_mutable_buffer_or_view",
                (Pat::Ident(_) | Pat::Wild(_), Use::Read) => "as_buffer_or_view",
                _ => "as_any_buffer_or_view",
            };
            (through(buffer, method), buffer.span(), false)
        }
    };
    let name = hidden("input", index, at);
    Taking { erased: quote_spanned!(at=> #name.erase()), name, value, early }
}

fn take_capture(
    private: &TokenStream,
    index: usize,
    Capture { expression, taken, .. }: &Capture,
) -> Taking {
    let name = hidden("input", index, expression.span());
    let (value, erased) = match (taken, expression) {
        (Taken::Length, Expr::MethodCall(call)) => {
            let (receiver, fixed) = (&call.receiver, hidden("fixed", index, Span::call_site()));
            let value = quote!(#expression; let #fixed = #private::type_of(&(#receiver)).peel().peel().fixes_len());
            (value, quote!(#private::Input::length(&#name, #fixed)))
        }
        (Taken::Place, _) => (through(expression, "as_buffer_or_array"), quote!(#name.erase())),
        (Taken::Table, _) => (through(expression, "as_buffer_or_table"), quote!(#name.erase())),
        _ => (
            quote!(#expression),
            quote_spanned!(expression.span()=> #private::Input::value({ &#name })),
        ),
    };
    Taking { name, value, early: matches!(taken, Taken::Value | Taken::Length), erased }
}

pub(crate) fn expand(tokens: TokenStream, reduces: bool) -> Result<TokenStream> {
    let Input { krate, queue, operator, bindings, mut body } = input::parse(tokens, reduces)?;
    let (private, result) = (quote!(#krate::__private), hidden("result", 0, body.span()));
    let items = language::take_items(&mut body);
    let mut walker = Walker::new(&private, &result);
    walker.captures = Some((bindings.len(), Vec::new()));
    let (mut parameters, mut locals) = (Vec::new(), Vec::new());
    for (index, Binding { pattern, source }) in bindings.iter().enumerate() {
        let (first, (syntax, copy)) =
            (walker.declared(), walker.pattern(pattern, Refutable(false))?);
        let name = hidden("input", index, pattern.span());
        parameters.push((syntax, quote!(let #copy = #name.item();)));
        locals.push(first..walker.declared());
        walker.references.extend(
            matches!((pattern, source), (Pat::Ident(_), Source::Buffer(_))).then_some(first),
        );
    }
    let (bound, walked) = (walker.declared(), walker.block(&mut body)?);

    let captures = walker.captures.take().unwrap_or_default().1;
    let mut inputs: Vec<_> = (bindings.iter().zip(locals).enumerate())
        .map(|(index, (binding, locals))| {
            take_binding(&private, index, binding, walker.use_of(locals, bound))
        })
        .collect();
    inputs.extend(
        (bindings.len()..)
            .zip(&captures)
            .map(|(index, capture)| take_capture(&private, index, capture)),
    );
    let spellings =
        bindings.iter().map(|_| "").chain(captures.iter().map(|capture| &*capture.spelling));
    let firsts = (0..bindings.len()).chain(captures.iter().map(|capture| {
        let alike =
            |other: &Capture| (other.taken, &other.spelling) == (capture.taken, &capture.spelling);
        bindings.len() + captures.iter().position(alike).unwrap_or_default()
    }));

    let names: Vec<_> = inputs.iter().map(|input| &input.name).collect();
    let tokens: Vec<_> =
        (0..inputs.len()).map(|index| hidden("type", index, Span::call_site())).collect();
    let description = walker.finish(
        Receiver::None,
        parameters,
        walked,
        None,
        quote!(#(let #names = #tokens.value();)*),
    );
    let (early, late): (Vec<_>, Vec<_>) = inputs.iter().partition(|input| input.early);
    let early = early.iter().map(|Taking { name, value, .. }| quote!(let #name = #value;));
    let (late_names, late) =
        (late.iter().map(|input| &input.name), late.iter().map(|input| &input.value));
    let (patterns, erased) =
        (bindings.iter().map(|binding| &binding.pattern), inputs.iter().map(|input| &input.erased));
    let bound = &names[..bindings.len()];

    let [target, describe, call, outcome] =
        ["target", "describe", "call", "outcome"].map(|name| hidden(name, 0, Span::call_site()));
    let (result_type, run) = match operator {
        Some(operator) => (
            quote!(_),
            quote!(#private::reduce(#target, #call, #private::Reduction::#operator, #result)),
        ),
        None => (quote!(()), quote!(#private::Target::__each(#target, #call))),
    };
    let quiet = quiet();
    // `match` keeps the temporaries of the buffers alive. No user code is inside `unsafe`.
    Ok(quote!({
        #items
        use #private::bindings::*;
        #(#early)*
        let #result = #private::Type::<#result_type>::new();
        let #outcome = match ((#queue).as_queue_or_recorder(), #(#late),*) {
            (#target, #(#late_names),*) => {
                #[allow(unused_braces)]
                #private::gives(#result, || {
                    #(let #patterns = #bound.item();)*
                    #body
                });
                #(let #tokens = #private::type_of(&#names);)*
                #quiet
                let #describe = move || { #description };
                static __TEMPLATE: #private::Template = #private::Template {
                    place: ::core::concat!(::core::file!(), ":", ::core::line!()),
                    spellings: &[#(#spellings),*],
                    firsts: &[#(#firsts),*],
                };
                let #call = #private::Call {
                    template: &__TEMPLATE,
                    body: unsafe { #private::Body::new(#private::type_of(&#describe)) },
                    inputs: &[#(#erased),*],
                };
                unsafe { #run }
            }
        };
        #outcome
    }))
}
