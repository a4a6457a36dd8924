//! Places, and the making of values.

use super::names::bare;
use super::{Taken, Use, Walked, Walker, hidden, refuse, text};
use oneapi_rs_ir::syntax;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Expr, Lit, Member, RangeLimits, Result, Stmt, UnOp, parse_quote};

/// The walk recurses, on rustc's stack.
const MOST_NESTED: usize = 700;

/// Whether it is a literal, perhaps negated. A cast around such gives the literal its type.
fn is_literal(expression: &Expr) -> bool {
    match bare(expression) {
        Expr::Lit(literal) => {
            matches!(literal.lit, Lit::Int(_) | Lit::Float(_) | Lit::Bool(_) | Lit::Byte(_))
        }
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && is_literal(&unary.expr),
        Expr::Block(block) => {
            matches!(&block.block.stmts[..], [Stmt::Expr(tail, None)] if is_literal(tail))
        }
        _ => false,
    }
}

/// Moves a cast onto the literal that ends a block, which takes its type from it.
fn cast_tail(operand: &mut Expr, ty: &syn::Type) {
    match operand {
        Expr::Paren(inner) => cast_tail(&mut inner.expr, ty),
        Expr::Block(block) => match block.block.stmts.last_mut() {
            Some(Stmt::Expr(tail, None)) if is_literal(tail) => *tail = parse_quote!(#tail as #ty),
            Some(Stmt::Expr(tail, None)) => cast_tail(tail, ty),
            _ => {}
        },
        _ => {}
    }
}

pub(super) fn member(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

impl Walker {
    /// Walks `expression`, and replaces its captures.
    pub(super) fn expression(&mut self, expression: &mut Expr) -> Result<Walked> {
        // rustc ignores a macro's invisible parentheses when it reads them back from us.
        if let Expr::Group(group) = expression {
            let inner = &group.expr;
            *expression = parse_quote!((#inner));
        }
        if self.is_captured(expression) {
            return Ok(self.capture(expression, Taken::Value));
        }
        if matches!(expression, Expr::MethodCall(call) if call.method == "len" && call.args.is_empty() && self.is_captured(&call.receiver))
        {
            return Ok(self.capture(expression, Taken::Length));
        }
        let constant = match &*expression {
            Expr::Cast(cast) if is_literal(&cast.expr) => Some(quote!(#cast)),
            Expr::Const(block) => Some(quote!(#block)),
            Expr::Path(path) if self.names.find(expression).is_none() => {
                Some(quote!(const { #path }))
            }
            other => is_literal(other).then(|| quote!(#other)),
        };
        if let Some(constant) = constant {
            let (hole, name) = self.constant(constant, expression.span());
            return Ok((syntax::Expr::Constant(hole), quote!(#name)));
        }
        match (self.names.find(expression), expression) {
            (_, Expr::Paren(inner)) => self.expression(&mut inner.expr),
            (Some(local), Expr::Path(path)) => {
                let name = &path.path.segments[0].ident;
                self.names.mention(name, local);
                let name =
                    if name == "self" { hidden("self", 0, name.span()) } else { name.clone() };
                Ok((syntax::Expr::Local(local), quote!(#name)))
            }
            (_, expression) if self.depth == MOST_NESTED => refuse(
                expression,
                &format!("an expression inside {MOST_NESTED} others"),
                "name its parts with `let`, or use `match`",
            ),
            (_, expression) => {
                let site = text::site(expression);
                self.depth += 1;
                let (syntax, copy) = self.compound(expression)?;
                self.depth -= 1;
                Ok((syntax::Expr::At(site, Box::new(syntax)), quote!((#copy))))
            }
        }
    }

    pub(super) fn expressions<'a>(
        &mut self,
        all: impl IntoIterator<Item = &'a mut Expr>,
    ) -> Result<(Vec<syntax::Expr>, Vec<TokenStream>)> {
        all.into_iter().map(|expression| self.expression(expression)).collect()
    }

    pub(super) fn optional(
        &mut self,
        expression: Option<&mut Expr>,
    ) -> Result<(Option<Box<syntax::Expr>>, Option<TokenStream>)> {
        let walked = expression.map(|expression| self.expression(expression)).transpose()?;
        Ok(walked.map(|(syntax, copy)| (Box::new(syntax), copy)).unzip())
    }

    /// Ties a copy to a new `Type`. It stays a place if it is one.
    pub(super) fn tied(&mut self, copy: TokenStream, at: Span) -> (Ident, TokenStream) {
        let (token, private) = (self.token(at), &self.private);
        let copy = quote!((*#private::at(#token, &#copy)));
        (token, copy)
    }

    /// The kinds that people nest deeply come first, to keep the stack small.
    fn compound(&mut self, expression: &mut Expr) -> Result<Walked> {
        match expression {
            Expr::Binary(binary) => self.binary(binary),
            Expr::Unary(unary) => self.unary(unary),
            Expr::If(branch) => self.branch(branch),
            Expr::Block(block) if block.label.is_none() => self.block(&mut block.block),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method(call),
            _ => self.other(expression),
        }
    }

    fn other(&mut self, expression: &mut Expr) -> Result<Walked> {
        Ok(match expression {
            Expr::Assign(assignment) => {
                if let Some(local) = self.names.find(bare(&assignment.left))
                    && self.references.contains(&local)
                {
                    let name = text::spelled(&assignment.left);
                    return Err(Error::new_spanned(
                        &assignment.left,
                        format!("this is a reference to the element; write `*{name}`"),
                    ));
                }
                return self.assignment(&mut assignment.left, &mut assignment.right);
            }
            Expr::Cast(cast) => {
                cast_tail(&mut cast.expr, &cast.ty);
                let ((operand, copy), ty) = (self.expression(&mut cast.expr)?, &cast.ty);
                let (hole, copy) = self.typed(quote!(#copy as #ty), ty.span());
                (syntax::Expr::Cast(Box::new(operand), hole), copy)
            }
            Expr::Reference(borrow) => {
                let mutable = borrow.mutability;
                if mutable.is_some() {
                    self.require_own(&borrow.expr)?;
                    self.note(&borrow.expr, Use::Lent);
                }
                let (place, copy) = self.sequence(&mut borrow.expr)?;
                (syntax::Expr::Borrow(Box::new(place), mutable.is_some()), quote!(& #mutable #copy))
            }
            Expr::Field(field) => {
                let ((base, copy), name) = (self.expression(&mut field.base)?, &field.member);
                (syntax::Expr::Field(Box::new(base), member(name)), quote!(#copy.#name))
            }
            Expr::Index(indexing) => {
                let at = indexing.bracket_token.span.join();
                let ((base, base_copy), (index, index_copy)) =
                    (self.sequence(&mut indexing.expr)?, self.expression(&mut indexing.index)?);
                let ((base_type, base_copy), index_type) =
                    (self.tied(base_copy, at), self.token(at));
                let holes = ["Index", "IndexMut"].map(|name| {
                    self.operator(name, super::calls::peeled(&base_type), Some(&index_type))
                });
                let private = &self.private;
                (
                    syntax::Expr::Index(Box::new((base, index)), holes),
                    quote!(#base_copy[#private::is(#index_type, #index_copy)]),
                )
            }
            Expr::Range(range) => {
                let ((start, start_copy), (end, end_copy)) = (
                    self.optional(range.start.as_deref_mut())?,
                    self.optional(range.end.as_deref_mut())?,
                );
                let limits = range.limits;
                (
                    syntax::Expr::Range(start, end, matches!(limits, RangeLimits::Closed(_))),
                    quote!(#start_copy #limits #end_copy),
                )
            }
            Expr::Tuple(tuple) => {
                let (fields, copies) = self.expressions(&mut tuple.elems)?;
                (syntax::Expr::Tuple(fields), quote!((#(#copies,)*)))
            }
            Expr::Array(array) => {
                let (elements, copies) = self.expressions(&mut array.elems)?;
                let (hole, copy) =
                    self.typed(quote!([#(#copies),*]), array.bracket_token.span.join());
                (syntax::Expr::Array(elements, hole), copy)
            }
            Expr::Repeat(repeat) => {
                let ((element, copy), len) = (self.expression(&mut repeat.expr)?, &repeat.len);
                let (hole, copy) =
                    self.typed(quote!([#copy; #len]), repeat.bracket_token.span.join());
                (syntax::Expr::Repeat(Box::new(element), hole), copy)
            }
            Expr::Struct(literal) => {
                // A capture gets another name. Any other shorthand stays, or lints would ask for it.
                for field in &mut literal.fields {
                    if self.is_captured(&field.expr) {
                        field.colon_token.get_or_insert_default();
                    }
                }
                let (values, copies) =
                    self.expressions(literal.fields.iter_mut().map(|field| &mut field.expr))?;
                let (rest, rest_copy) = self.optional(literal.rest.as_deref_mut())?;
                let (path, dots) = (&literal.path, literal.dot2_token);
                let members: Vec<_> = literal.fields.iter().map(|field| &field.member).collect();
                let (hole, copy) = self
                    .typed(quote!(#path { #(#members: #copies,)* #dots #rest_copy }), path.span());
                (
                    syntax::Expr::Struct(
                        hole,
                        members.into_iter().map(member).zip(values).collect(),
                        rest,
                    ),
                    copy,
                )
            }
            Expr::Macro(_) => return self.invocation(expression),
            Expr::Lit(_) => {
                return refuse(expression, "this literal", "a device has numbers and `bool`");
            }
            Expr::Unsafe(block) => {
                return refuse(
                    block.unsafe_token,
                    "`unsafe`",
                    "write such a kernel in C++, and use `Queue::launch`",
                );
            }
            Expr::RawAddr(_) => return refuse(expression, "a raw pointer", "use a reference"),
            _ => return self.control(expression),
        })
    }
}
