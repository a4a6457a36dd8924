//! Calls of methods, and of `from_f32`.
//!
//! The device runs the standard method of each name, but rustc may choose one of the user's
//! traits. So each call gets a probe: a closure that makes the same call in the same place, and so
//! reaches the same method. `oneapi-rs` tries it on the host before it builds the kernel.

use super::expression::bare;
use super::methods::{self, Panics};
use super::{Slot, Translator, hidden, unsupported};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprCall, ExprMethodCall, ExprPath, Result, UnOp, parse_quote};

/// A call that has a probe.
pub(super) struct Probed {
    pub(super) method: String,
    pub(super) source: String,
}

impl Translator {
    /// The one function that a body may call: `f16::from_f32`, or that of another float.
    pub(super) fn conversion(&mut self, call: &mut ExprCall, text: &str) -> Result<(String, Expr)> {
        if let Expr::Path(ExprPath { qself: None, path, .. }) = &*call.func
            && let [owner @ .., last] = &path.segments.iter().collect::<Vec<_>>()[..]
            && (last.ident == "from_f32" && !owner.is_empty() && call.args.len() == 1)
        {
            // Only so that rustc refuses an owner that is no number.
            let root = path.leading_colon;
            self.slot(Slot::Type(Some(parse_quote!(#root #(#owner)::*))));
            let argument = self.value(&mut call.args[0])?;
            let (cpp, function) = (self.call("rust::from_f32", &[&argument]), &call.func);
            return Ok(self.probed(
                cpp,
                &last.ident,
                text,
                None,
                &[&call.args[0]],
                |_| quote!(#function),
            ));
        }
        unsupported("a function call (write `x.sqrt()` for `f32::sqrt(x)`)", call)
    }

    /// The C++ for `call`, and the Rust to put in its place.
    pub(super) fn method(
        &mut self,
        call: &mut ExprMethodCall,
        text: &str,
    ) -> Result<(String, Expr)> {
        if call.method == "len" {
            return Err(Error::new_spanned(
                &call.receiver,
                "this is not a captured buffer; if a binding hides one, take its length beforehand",
            ));
        }
        let panics = methods::look_up(&call.method)?;
        let (mut operands, mut slots) = (vec![self.value(&mut call.receiver)?], Vec::new());
        for argument in &mut call.args {
            operands.push(match panics {
                Panics::Never => self.value(argument)?,
                _ => self.value_with_slot(argument).map(|(text, slot)| (text, slots.push(slot)))?.0,
            });
        }
        let operands: Vec<_> = operands.iter().map(String::as_str).collect();
        let cpp = self.call(&format!("rust::{}", call.method), &operands);
        let cpp = match (panics, &slots[..]) {
            (Panics::Dividing, [divisor]) => self.checked(quote!(Division(#divisor)), text, cpp),
            (Panics::Clamping, [low, high]) => self.checked(quote!(Clamp(#low, #high)), text, cpp),
            // rustc or the probe reports a wrong number of arguments.
            _ => cpp,
        };
        let ExprMethodCall { receiver, method, turbofish, args, .. } = call;
        let arguments: Vec<_> = args.iter().collect();
        Ok(self.probed(
            cpp,
            method,
            text,
            Some(bare(receiver)),
            &arguments,
            |receiver| quote!(#receiver.#method #turbofish),
        ))
    }

    /// Gives a call its probe. `callee` writes all that comes before the arguments.
    fn probed(
        &mut self,
        cpp: String,
        method: &Ident,
        text: &str,
        receiver: Option<&mut Expr>,
        arguments: &[&Expr],
        callee: impl Fn(&TokenStream) -> TokenStream,
    ) -> (String, Expr) {
        let (private, receiver) = (&self.private, receiver.map(|receiver| &*receiver));
        if self.flow.jumped {
            let callee = callee(&quote!((#receiver)));
            return (cpp, parse_quote!(#callee(#(#arguments),*)));
        }
        let name = |name, index| hidden(name, index, method.span());
        let [own, own_type, result_type, trial] =
            ["receiver", "receiver_type", "result_type", "trial"].map(|text| name(text, 0));
        let (values, types): (Vec<_>, Vec<_>) =
            (0..arguments.len()).map(|index| (name("value", index), name("type", index))).unzip();

        // A place stays where it is: it may not be `Copy`, and the method may borrow it mutably.
        let is_place = |receiver: &Expr| match receiver {
            Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
            other => matches!(other, Expr::Path(_)),
        };
        let (evaluate, at_site, afterwards) = match receiver {
            Some(place) if is_place(place) => {
                let place =
                    if let Expr::Path(_) = place { quote!(#place) } else { quote!((#place)) };
                (None, place, Some(quote!(#trial.receiver_is_now(&#own);)))
            }
            Some(value) => {
                let held = hidden("held", 0, value.span());
                (Some(quote!(let mut #held = #value;)), quote!(#held), None)
            }
            None => (None, quote!(), None),
        };
        let [own, own_type] = [&own, &own_type].map(|name| Vec::from_iter(receiver.map(|_| name)));
        let (in_probe, in_body) = (callee(&quote!(#(#own)*)), callee(&at_site));
        let (number, probe) = (self.probes.len(), probe_name(self.probes.len()));
        // The probe comes before the arguments, which could settle the receiver's type and so
        // change the choice.
        let rust = parse_quote!(({
            #evaluate
            #(let #own_type = #private::type_of(&#at_site);)*
            #(let #types = #private::Type::new();)*
            let #result_type = #private::Type::new();
            let _ = #private::is(#probe, move |#trial: &mut #private::Trial| {
                #trial.gives(#result_type);
                if let (#(::core::option::Option::Some(mut #own),)* #(::core::option::Option::Some(#values),)*) =
                    (#(#trial.operand(#own_type),)* #(#trial.operand(#types),)*)
                {
                    #trial.gave(#private::is(#result_type, #in_probe(#(#values),*)));
                    #afterwards
                }
            });
            #private::is(#result_type, #in_body(#(#private::is(#types, #arguments)),*))
        }));
        self.probes.push(Probed { method: method.to_string(), source: text.to_owned() });
        (format!("cast<$result{number}$>({cpp})"), rust)
    }
}

/// The variable that stands for the type of a probe's closure.
pub(super) fn probe_name(index: usize) -> Ident {
    hidden("probe", index, Span::call_site())
}
