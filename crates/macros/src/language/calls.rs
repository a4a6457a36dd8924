//! Calls. rustc resolves each: after the copy, the call is made again on the companion that
//! `#[device]` puts beside a function, which gives its description.
//!
//! A device runs the standard method of numbers by each name, but rustc may choose one of the user's
//! traits. So such a call also gets a probe: a closure that makes the same call in the same place,
//! and so reaches the same method. `oneapi-rs` tries it on the host before it builds the kernel.

use super::captures::{is_associated, is_primitive};
use super::names::{bare, root};
use super::{Use, Walked, Walker, companions, hidden, is_capitalised, refuse};
use oneapi_rs_ir::{methods, syntax};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprMethodCall, ExprPath, PathArguments, Result, parse_quote};

/// The `Type` behind the references of `token`'s.
pub(super) fn peeled(token: &Ident) -> TokenStream {
    quote!(#token.peel().peel().peel())
}

#[derive(Default)]
struct Arguments {
    syntax: Vec<syntax::Expr>,
    copies: Vec<TokenStream>,
    /// Expressions of the same types, for the companion.
    stand_ins: Vec<TokenStream>,
    /// Their `Type`s, but for closures, which would lose their inferred signatures.
    tokens: Vec<Ident>,
}

/// How many parameters the last argument of a built-in method has, if it is a function.
fn takes_function(name: &str) -> Option<usize> {
    let unary = "all and_then any for_each is_none_or is_some_and map map_or map_or_else position";
    methods::find(unary, name).map(|_| 1).or((name == "fold").then_some(2))
}

impl Walker {
    /// Turns the name of a function into a closure that calls it.
    pub(super) fn wrap_function(&self, function: &mut Expr, arity: usize) {
        if let whole @ Expr::Path(path) = bare(function)
            && self.names.find(whole).is_none()
        {
            let names: Vec<_> =
                (0..arity).map(|index| hidden("argument", index, path.span())).collect();
            *function = parse_quote!(|#(#names),*| #path(#(#names),*));
        }
    }

    /// The last argument is a function if there is an `arity`.
    fn arguments<'a>(
        &mut self,
        (name, arity): (&str, Option<usize>),
        all: impl ExactSizeIterator<Item = &'a mut Expr>,
    ) -> Result<Arguments> {
        let (mut arguments, count) = (Arguments::default(), all.len());
        for (position, argument) in all.enumerate() {
            let at = argument.span();
            if let Some(arity) = arity.filter(|_| position + 1 == count) {
                self.wrap_function(argument, arity);
            }
            let (borrow, inner) = match argument {
                Expr::Reference(syn::ExprReference { mutability, expr, .. })
                    if matches!(**expr, Expr::Closure(_)) =>
                {
                    (quote!(& #mutability), &mut **expr)
                }
                other => (quote!(), other),
            };
            let (syntax, copy, stand_in) = if let Expr::Closure(closure) = inner {
                let ((syntax, copy), stand_in) = self.closure(closure)?;
                (syntax, quote!(#borrow #copy), quote!(#borrow #stand_in))
            } else if name == "expect" && super::macros::string(Some(inner)).is_some() {
                (syntax::Expr::unit(), quote!(#inner), quote!(#inner))
            } else {
                if methods::find(methods::OF_NUMBERS, name).is_none()
                    && matches!(bare(inner), Expr::Path(_))
                {
                    self.note(inner, Use::Lent);
                }
                let ((syntax, copy), token, private) =
                    (self.expression(inner)?, self.token(at), &self.private);
                arguments.tokens.push(token.clone());
                (syntax, quote!(#private::is(#token, #copy)), quote!(#token.value()))
            };
            arguments.syntax.push(syntax);
            arguments.copies.push(copy);
            arguments.stand_ins.push(stand_in);
        }
        Ok(arguments)
    }

    /// The statement for the copy that makes a probe, and the call that adds it to its hole. `callee`
    /// is all before the arguments; a receiver in it is [`receiver`].
    fn probe(
        &mut self,
        name: &str,
        callee: TokenStream,
        own: Option<(&Ident, bool)>,
        arguments: &Arguments,
        result: &Ident,
    ) -> [TokenStream; 2] {
        if methods::find(methods::OF_NUMBERS, name).is_none()
            || arguments.tokens.len() != arguments.copies.len()
        {
            return Default::default();
        }
        let (probe, trial, private) =
            (self.token(result.span()), hidden("trial", 0, result.span()), &self.private);
        let (types, values) = (
            &arguments.tokens,
            (0..arguments.tokens.len()).map(|index| hidden("value", index, result.span())),
        );
        let (values, receiver) = (Vec::from_iter(values), Vec::from_iter(own.map(|_| receiver())));
        let own_type = own.map(|(token, _)| token).into_iter();
        // The method may borrow a place mutably.
        let afterwards = own
            .filter(|(_, is_place)| *is_place)
            .map(|_| quote!(#trial.receiver_is_now(&#(#receiver)*);));
        let statement = quote! {
            let _ = #private::is(#probe, move |#trial: &mut #private::Trial| {
                #trial.gives(#result);
                if let (#(::core::option::Option::Some(mut #receiver),)* #(::core::option::Option::Some(#values),)*) =
                    (#(#trial.operand(#own_type),)* #(#trial.operand(#types),)*)
                {
                    #trial.gave(#private::is(#result, #callee(#(#values),*)));
                    #afterwards
                }
            });
        };
        [statement, quote!(.probed(#name, unsafe { #private::on_trial(#probe) }))]
    }

    /// Notes the call of a companion, and gives the start of the hole's value.
    fn link(
        &mut self,
        companion: TokenStream,
        at: Span,
        arguments: &Arguments,
        result: &Ident,
        scope: impl Fn(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let (private, stand_ins) = (self.private.clone(), &arguments.stand_ins);
        // rustc points at these parentheses if the callee is not for the device.
        let link = self.linked(at, |link| {
            scope(quote_spanned!(at=> let _ = #private::is(#link, #companion((#(#stand_ins,)*), #result));))
        });
        quote!(#private::Callee::new(unsafe { #private::Link::__describe(#link) }, #result.described()))
    }

    /// The call that adds a `#[device]` implementation of `From` to a hole, if there is one.
    fn conversion(&self, to: &Ident, from: &Ident) -> TokenStream {
        let implementation = self.implementation("From", to, Some(from));
        quote!(.or(#implementation))
    }

    pub(super) fn method(&mut self, call: &mut ExprMethodCall) -> Result<Walked> {
        let (name, at) = (call.method.unraw().to_string(), call.method.span());
        let reads = methods::find(methods::READING_SEQUENCES, &name).is_some();
        if !reads && methods::find(methods::OF_NUMBERS, &name).is_none() {
            self.note(&call.receiver, Use::Lent);
        }
        let arity = match (self.is_group(&call.receiver), &*name) {
            (true, "tile") => Some(1),
            (true, other) => (other == "reduce").then_some(2),
            (false, other) => takes_function(other),
        };
        let is_place = matches!(root(&call.receiver), Expr::Path(_))
            && !(call.args.is_empty() && matches!(&*name, "min" | "max"));
        let (receiver_syntax, copy) = if reads {
            self.sequence(&mut call.receiver)?
        } else {
            self.expression(&mut call.receiver)?
        };
        let (own, result, held) = (self.token(at), self.token(at), self.name(at));
        let mut arguments = self.arguments((&name, arity), call.args.iter_mut())?;
        let (method, turbofish, probed) = (&call.method, &call.turbofish, receiver());
        let [probe, with_probe] = self.probe(
            &name,
            quote!(#probed.#method #turbofish),
            Some((&own, is_place)),
            &arguments,
            &result,
        );

        let ([_, companion], peeled) = (companions(&name, at), peeled(&own));
        let passed_on = turbofish.as_ref().filter(|_| !methods::is_built_in(&name));
        let callee = self.link(
            quote!(#peeled.borrowed().#companion #passed_on),
            at,
            &arguments,
            &result,
            |link| link,
        );
        let converts = (name == "into").then(|| self.conversion(&result, &own));
        let hole = self.hole(quote!(call(#callee.receiver(#peeled.known(), #peeled.ordered()) #converts #with_probe)));
        self.methods.insert(name.clone());
        self.calls.insert(hole, at);
        let (private, copies) = (&self.private, &arguments.copies);
        // The probe comes before the arguments, which could settle the receiver's type and so change the choice.
        let copy = quote!({
            let #held = #private::at(#own, &#copy);
            #probe
            #private::is(#result, (*#held).#method #turbofish(#(#copies),*))
        });
        arguments.syntax.insert(0, receiver_syntax);
        Ok((syntax::Expr::Method(name, hole, arguments.syntax), copy))
    }

    pub(super) fn call(&mut self, call: &mut ExprCall) -> Result<Walked> {
        let path = match bare(&call.func) {
            whole @ Expr::Path(path) if self.names.find(whole).is_none() => path.clone(),
            other if self.is_captured(other) => {
                return refuse(
                    other,
                    "a closure from outside the body",
                    "declare it in the body, or write a `#[device]` function",
                );
            }
            _ => {
                call.args
                    .iter()
                    .filter(|argument| matches!(bare(argument), Expr::Path(_)))
                    .for_each(|argument| self.note(argument, Use::Lent));
                let ((callee, copy), (arguments, copies)) =
                    (self.expression(&mut call.func)?, self.expressions(&mut call.args)?);
                return Ok((
                    syntax::Expr::Apply(Box::new(callee), arguments),
                    quote!(#copy(#(#copies),*)),
                ));
            }
        };
        let mut segments = path.path.segments.iter().rev();
        let (Some(last), owner) = (segments.next(), segments.next()) else {
            return refuse(path, "this call", "name a function");
        };
        if is_capitalised(&last.ident) {
            return self.constructor(&path, call);
        }
        let (name, at) = (last.ident.unraw().to_string(), last.ident.span());
        if name == "default" && owner.is_some() && call.args.is_empty() {
            let (hole, value) = self.constant(quote!(#call), at);
            return Ok((syntax::Expr::Constant(hole), quote!(#value)));
        }
        let (arguments, item, result) = (
            self.arguments((&name, (name == "from_fn").then_some(1)), call.args.iter_mut())?,
            self.token(at),
            self.token(at),
        );
        let (private, copies) = (self.private.clone(), &arguments.copies);
        let copy = quote!(#private::is(#result, #private::is(#item, #path)(#(#copies),*)));

        let known = methods::FUNCTIONS.iter().find(|(module, function)| {
            owner.is_some_and(|owner| owner.ident == module) && name == *function
        });
        if let Some((module, _)) = known {
            // It does not compile unless the path names that function.
            let (module, function) = (Ident::new(module, at), &last.ident);
            self.links.extend(
                quote!(if false { let _ = #private::is(#item, ::core::#module::#function); }),
            );
            return Ok((
                syntax::Expr::Library(name, self.any_type(&result), arguments.syntax),
                copy,
            ));
        }
        let associated = is_associated(&path) || name == "from_f32" && owner.is_some();
        let [probe, with_probe] = match associated {
            true => self.probe(&name, quote!(#path), None, &arguments, &result),
            false => Default::default(),
        };
        let mut companion = path.clone();
        let converts = match &arguments.tokens[..] {
            [from] if associated && name == "from" => Some(self.conversion(&result, from)),
            _ => None,
        };
        let standard =
            |owner: &syn::PathSegment| is_primitive(&owner.ident) || owner.ident == "From";
        let callee = if !probe.is_empty() && owner.is_some_and(standard) {
            quote!(#private::Callee::new(::core::option::Option::None, #result.described()))
        } else if associated {
            companion
                .path
                .segments
                .iter_mut()
                .next_back()
                .into_iter()
                .for_each(|last| last.ident = companions(&name, at)[0].clone());
            self.paths.extend((!probe.is_empty()).then(|| name.clone()));
            self.link(quote!(#companion), at, &arguments, &result, |link| link)
        } else {
            // A struct of the function's name follows it through every `use`. Without one, the outer name is found.
            companion
                .path
                .segments
                .iter_mut()
                .for_each(|segment| segment.arguments = PathArguments::None);
            let (alias, turbofish) = (Ident::new("__Callee", at), &last.arguments);
            let scope = |link| quote!({ use #private::PlainFunction as #alias; { use #companion as #alias; #link } });
            self.link(quote!(#alias::__link #turbofish), at, &arguments, &result, scope)
        };
        let hole = self.hole(quote!(call(#callee.item(#item) #converts #with_probe)));
        Ok((syntax::Expr::Call(name, hole, arguments.syntax), quote!({ #probe #copy })))
    }

    /// `Some`, or a tuple struct. The pattern does not compile for a function.
    fn constructor(&mut self, path: &ExprPath, call: &mut ExprCall) -> Result<Walked> {
        let (fields, copies) = self.expressions(&mut call.args)?;
        let ((hole, copy), value, private) = (
            self.typed(quote!(#path(#(#copies),*)), path.span()),
            self.name(path.span()),
            &self.private,
        );
        let fields = fields
            .into_iter()
            .enumerate()
            .map(|(index, field)| (index.to_string(), field))
            .collect();
        Ok((
            syntax::Expr::Struct(hole, fields, None),
            quote!(match #copy { #value @ #path { .. } => #value, _ => #private::never() }),
        ))
    }

    /// The companions of what has none. rustc finds one for a method only after all others, as it
    /// takes one more reference.
    pub(super) fn fallbacks(&self) -> TokenStream {
        let private = &self.private;
        let signature = quote!(_: A, _: #private::Type<R>);
        let methods = self.methods.iter().map(|name| {
            let ([_, companion], plain) = (companions(name, Span::call_site()), !methods::is_built_in(name));
            let bound = plain.then(|| quote!(where A: #private::DeviceMethod));
            quote!(fn #companion<A, R>(&self, #signature) -> #private::BuiltIn #bound { #private::BuiltIn })
        });
        let paths = self.paths.iter().map(|name| {
            let ([companion, _], own) =
                (companions(name, Span::call_site()), format_ident!("__Function_{name}"));
            let (bound, signature) = match name == "from" {
                true => (quote!(), quote!(<A>(_: A, _: #private::Type<Self>))),
                false => (quote!(#private::Primitive), quote!(<A, R>(#signature))),
            };
            quote! {
                trait #own { fn #companion #signature -> #private::BuiltIn { #private::BuiltIn } }
                impl<T: #bound> #own for T {}
            }
        });
        let methods = (!self.methods.is_empty()).then(|| {
            quote!(trait __Methods { #(#methods)* } impl<T: ?::core::marker::Sized> __Methods for &T {})
        });
        quote!(#methods #(#paths)*)
    }
}

/// What a probe calls its method on.
fn receiver() -> Ident {
    hidden("receiver", 0, Span::call_site())
}
