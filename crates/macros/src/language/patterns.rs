//! Patterns, and assignments that take a value apart.

use super::expressions::member;
use super::names::bare;
use super::{Use, Walked, Walker, has_reference, hidden, is_capitalised, refuse};
use oneapi_rs_ir::syntax::{self, Literal, Pattern, Statement};
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Lit, Pat, Path, RangeLimits, Result, UnOp};

/// Whether a pattern may fail to match. Only then is a capitalised name taken for a constant.
#[derive(Clone, Copy)]
pub(crate) struct Refutable(pub(crate) bool);

/// Splits the parts of a sequence at its `..`, for which `parts` has `None`.
fn sequence(parts: Vec<Option<Pattern>>) -> Pattern {
    let mut sides =
        parts.split(Option::is_none).map(|side| side.iter().flatten().cloned().collect());
    Pattern::Sequence(sides.next().unwrap_or_default(), sides.next())
}

fn is_named(path: &Path, name: &str, owner: &str) -> bool {
    let mut segments = path.segments.iter().rev();
    segments.next().is_some_and(|last| last.ident == name)
        && segments.next().is_none_or(|before| before.ident == owner)
}

impl Walker {
    /// Declares its names. Also gives its text in the copy.
    pub(crate) fn pattern(
        &mut self,
        pattern: &Pat,
        refutable: Refutable,
    ) -> Result<(Pattern, TokenStream)> {
        Ok(match pattern {
            Pat::Wild(_) => (Pattern::Wild, quote!(_)),
            Pat::Paren(inner) => {
                self.pattern(&inner.pat, refutable).map(|(inner, copy)| (inner, quote!((#copy))))?
            }
            Pat::Type(typed) => {
                let ((inner, copy), ty) = (self.pattern(&typed.pat, refutable)?, &typed.ty);
                if !has_reference(ty) {
                    return Ok((inner, quote!(#copy: #ty)));
                }
                let (whole, token, private) =
                    (self.name(ty.span()), self.token(ty.span()), &self.private);
                self.ties.extend(quote!(#private::at(#token, &#whole);));
                (
                    Pattern::Typed(Box::new(inner), self.any_type(&token)),
                    quote!(#whole @ #copy: #ty),
                )
            }
            Pat::Ident(syn::PatIdent {
                ident,
                by_ref: None,
                mutability: None,
                subpat: None,
                ..
            }) if refutable.0 && is_capitalised(ident) => {
                (self.named(&ident.clone().into(), quote!(#ident)), quote!(#ident))
            }
            Pat::Ident(syn::PatIdent { ident, by_ref, mutability, subpat, .. }) => {
                let (inner, copy) = match subpat.as_ref().map(|(_, inner)| &**inner) {
                    Some(Pat::Rest(_)) => {
                        return refuse(
                            pattern,
                            "a name for the rest",
                            "slice it, as in `&all[1..]`",
                        );
                    }
                    Some(inner) => self.pattern(inner, refutable)?,
                    // `name @ _` does not compile if the name is a constant's.
                    None => (Pattern::Wild, quote!(_)),
                };
                let (local, mutable) = (self.names.declare(ident), mutability.is_some());
                let name = if ident.unraw() == "self" {
                    hidden("self", 0, ident.span())
                } else {
                    ident.clone()
                };
                let syntax = Pattern::Bind(
                    local,
                    mutable && by_ref.is_none(),
                    by_ref.map(|_| mutable),
                    Box::new(inner),
                );
                (syntax, quote!(#by_ref #mutability #name @ #copy))
            }
            Pat::Path(path) => (self.named(&path.path, quote!(#path)), quote!(#path)),
            Pat::Lit(literal) => {
                (Pattern::Equal(self.literal(&Expr::Lit(literal.clone()))?), quote!(#literal))
            }
            Pat::Range(range) => {
                let mut end =
                    |end: &Option<Box<Expr>>| end.as_ref().map(|end| self.literal(end)).transpose();
                let inclusive = matches!(range.limits, RangeLimits::Closed(_));
                (Pattern::Range(end(&range.start)?, end(&range.end)?, inclusive), quote!((#range)))
            }
            Pat::Reference(reference) => {
                let ((inner, copy), mutability) =
                    (self.pattern(&reference.pat, refutable)?, reference.mutability);
                (Pattern::Reference(Box::new(inner)), quote!(& #mutability (#copy)))
            }
            Pat::Tuple(tuple) => self
                .parts(&tuple.elems, refutable)
                .map(|(parts, copy)| (sequence(parts), quote!((#copy))))?,
            Pat::Slice(slice) => self
                .parts(&slice.elems, refutable)
                .map(|(parts, copy)| (sequence(parts), quote!([#copy])))?,
            Pat::TupleStruct(syn::PatTupleStruct { path, elems, .. }) => {
                let (parts, copy) = self.parts(elems, refutable)?;
                let cases = [("Some", "Option"), ("Ok", "Result"), ("Err", "Result")];
                let syntax =
                    match cases.into_iter().find(|(name, owner)| is_named(path, name, owner)) {
                        Some((name, _)) => Pattern::Case(
                            name.into(),
                            Box::new(parts.into_iter().flatten().next().unwrap_or(Pattern::Wild)),
                        ),
                        None => sequence(parts),
                    };
                (syntax, quote!(#path(#copy)))
            }
            Pat::Struct(syn::PatStruct { path, fields, rest, .. }) => {
                let fields = fields.iter().map(|field| {
                    let ((inner, copy), name) = (
                        self.pattern(
                            &field.pat,
                            Refutable(refutable.0 && field.colon_token.is_some()),
                        )?,
                        &field.member,
                    );
                    Ok(((member(name), inner), quote!(#name: #copy,)))
                });
                let (fields, copy): (_, TokenStream) = fields.collect::<Result<_>>()?;
                (Pattern::Struct(fields), quote!(#path { #copy #rest }))
            }
            Pat::Or(either) => {
                let before = self.names.count();
                let (cases, copies): (_, Vec<_>) = either
                    .cases
                    .iter()
                    .map(|case| self.pattern(case, Refutable(true)))
                    .collect::<Result<_>>()?;
                if self.names.count() > before {
                    return refuse(
                        pattern,
                        "a `|` pattern that binds a name",
                        "give each case its own arm, or write `name @ (a | b)`",
                    );
                }
                (Pattern::Or(cases), quote!((#(#copies)|*)))
            }
            _ => return refuse(pattern, "this pattern", "bind a name, and test it in a guard"),
        })
    }

    fn parts<'a>(
        &mut self,
        parts: impl IntoIterator<Item = &'a Pat>,
        refutable: Refutable,
    ) -> Result<(Vec<Option<Pattern>>, TokenStream)> {
        let part = |part: &Pat| match part {
            Pat::Rest(_) => Ok((None, quote!(..,))),
            _ => self.pattern(part, refutable).map(|(part, copy)| (Some(part), quote!(#copy,))),
        };
        parts.into_iter().map(part).collect()
    }

    fn named(&mut self, path: &Path, whole: TokenStream) -> Pattern {
        match is_named(path, "None", "Option") {
            true => Pattern::None,
            false => Pattern::Equal(Literal::Constant(
                self.constant(quote!(const { #whole }), path.span()).0,
            )),
        }
    }

    fn literal(&mut self, value: &Expr) -> Result<Literal> {
        Ok(match bare(value) {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Int(integer) if integer.suffix().starts_with('f') => {
                    Literal::Float(integer.base10_digits().into())
                }
                Lit::Int(integer) => Literal::Integer(integer.base10_parse()?),
                Lit::Float(float) => Literal::Float(float.base10_digits().into()),
                Lit::Bool(truth) => Literal::Integer(truth.value.into()),
                Lit::Byte(byte) => Literal::Integer(byte.value().into()),
                _ => return refuse(value, "this literal", "a device has numbers and `bool`"),
            },
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => match self
                .literal(&unary.expr)?
            {
                Literal::Integer(integer) => Literal::Integer(-integer),
                Literal::Float(digits) => Literal::Float(format!("-{digits}")),
                Literal::Constant(_) => return refuse(value, "this pattern", "name a constant"),
            },
            path => Literal::Constant(self.constant(quote!(const { #path }), path.span()).0),
        })
    }

    pub(super) fn assignment(&mut self, left: &mut Expr, right: &mut Expr) -> Result<Walked> {
        let (mut assignments, (value, value_copy)) = (Vec::new(), self.expression(right)?);
        let (pattern, copy) = self.assignee(left, &mut assignments)?;
        let assign = |place, value| syntax::Expr::Assign(Box::new((place, value)));
        let syntax = match pattern {
            Pattern::Bind(..) => assign(assignments.remove(0).0, value),
            _ => {
                let each = assignments
                    .into_iter()
                    .map(|(place, part)| Statement::Expr(assign(place, syntax::Expr::Local(part))));
                syntax::Expr::Block(
                    [Statement::Let(pattern, Some(value), None)].into_iter().chain(each).collect(),
                    None,
                )
            }
        };
        Ok((syntax, quote!(#copy = #value_copy)))
    }

    /// The left side of an assignment as a pattern. Each place in it gets a variable for its part.
    fn assignee(
        &mut self,
        left: &mut Expr,
        places: &mut Vec<(syntax::Expr, syntax::Local)>,
    ) -> Result<(Pattern, TokenStream)> {
        let mut parts =
            |parts: syn::punctuated::IterMut<'_, Expr>| -> Result<(Vec<_>, TokenStream)> {
                let part = |part: &mut Expr| match part {
                    Expr::Range(range) if range.start.is_none() && range.end.is_none() => {
                        Ok((None, quote!(..,)))
                    }
                    _ => {
                        self.assignee(part, places).map(|(part, copy)| (Some(part), quote!(#copy,)))
                    }
                };
                parts.map(part).collect()
            };
        Ok(match left {
            Expr::Infer(_) => (Pattern::Wild, quote!(_)),
            Expr::Tuple(tuple) => parts(tuple.elems.iter_mut())
                .map(|(parts, copy)| (sequence(parts), quote!((#copy))))?,
            Expr::Array(array) => parts(array.elems.iter_mut())
                .map(|(parts, copy)| (sequence(parts), quote!([#copy])))?,
            Expr::Call(syn::ExprCall { func, args, .. }) => parts(args.iter_mut())
                .map(|(parts, copy)| (sequence(parts), quote!(#func(#copy))))?,
            Expr::Struct(syn::ExprStruct { path, fields, dot2_token, .. }) => {
                let fields = fields.iter_mut().map(|field| {
                    let ((inner, copy), name) =
                        (self.assignee(&mut field.expr, places)?, &field.member);
                    Ok(((member(name), inner), quote!(#name: #copy,)))
                });
                let (fields, copy): (_, TokenStream) = fields.collect::<Result<_>>()?;
                (Pattern::Struct(fields), quote!(#path { #copy #dot2_token }))
            }
            place => {
                self.require_own(place)?;
                if !matches!(bare(place), Expr::Path(_)) {
                    self.note(place, Use::Written);
                }
                let ((place, copy), part) = (self.expression(place)?, self.names.anonymous());
                places.push((place, part));
                (Pattern::Bind(part, false, None, Box::new(Pattern::Wild)), copy)
            }
        })
    }
}
