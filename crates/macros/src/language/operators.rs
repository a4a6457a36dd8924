//! Unary and binary operators.

use super::names::bare;
use super::{Use, Walked, Walker, text};
use oneapi_rs_ir::syntax::{self, Hole, OPERATOR_TRAITS, Operator};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprUnary, Result, UnOp};

/// From this many operators on, a chain such as `a + b + c` is walked in a loop.
const LONG: usize = 8;

/// An operator, and whether this is its assigning form.
fn operator(operator: BinOp) -> Option<(Operator, bool)> {
    use Operator::*;
    let text = operator.to_token_stream().to_string();
    let comparisons = [("==", Eq), ("!=", Ne), ("<", Lt), ("<=", Le), (">", Gt), (">=", Ge)];
    let others = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"].into_iter();
    let others = others.zip([Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr]);
    let find =
        |text| comparisons.into_iter().chain(others.clone()).find(|(known, _)| *known == text);
    find(&*text)
        .map(|found| (found.1, false))
        .or_else(|| Some((find(text.strip_suffix('=')?)?.1, true)))
}

/// Whether finding a place can do or depend on anything.
fn is_fixed(place: &Expr) -> bool {
    match bare(place) {
        Expr::Field(field) => is_fixed(&field.base),
        Expr::Unary(unary) => is_fixed(&unary.expr),
        other => matches!(other, Expr::Path(_)),
    }
}

impl Walker {
    /// What gives the `#[device]` implementation of one of the [`OPERATOR_TRAITS`].
    pub(super) fn implementation(
        &self,
        name: &str,
        left: impl ToTokens,
        right: Option<&Ident>,
    ) -> TokenStream {
        let (number, private) =
            (OPERATOR_TRAITS.iter().position(|known| *known == name), &self.private);
        let right =
            right.map_or_else(|| quote!(#private::Type::<()>::new()), Ident::to_token_stream);
        quote!(#private::Operands::<#number, _, _>::new(#left, #right).link())
    }

    pub(super) fn operator(
        &mut self,
        name: &str,
        left: impl ToTokens,
        right: Option<&Ident>,
    ) -> Hole {
        let implementation = self.implementation(name, left, right);
        self.hole(quote!(operator(#implementation)))
    }

    pub(super) fn unary(&mut self, unary: &mut ExprUnary) -> Result<Walked> {
        let (sign, (operand, copy)) = (unary.op, self.expression(&mut unary.expr)?);
        let (name, make): (_, fn(_, _) -> _) = match sign {
            UnOp::Neg(_) => ("Neg", syntax::Expr::Neg),
            UnOp::Not(_) => ("Not", syntax::Expr::Not),
            _ => return Ok((syntax::Expr::Deref(Box::new(operand)), quote!(#sign #copy))),
        };
        let (token, copy) = self.tied(copy, sign.span());
        Ok((make(Box::new(operand), self.operator(name, token, None)), quote!(#sign #copy)))
    }

    pub(super) fn binary(&mut self, binary: &mut ExprBinary) -> Result<Walked> {
        if let Some((_, true)) = operator(binary.op) {
            self.require_own(&binary.left)?;
            if !matches!(bare(&binary.left), Expr::Path(_)) {
                self.note(&binary.left, Use::Written);
            }
        }
        let lefts = std::iter::successors(Some(&*binary), |link| {
            if let Expr::Binary(left) = &*link.left { Some(left) } else { None }
        });
        if lefts.count() >= LONG {
            return self.chain(binary);
        }
        let sides = (self.expression(&mut binary.left)?, self.expression(&mut binary.right)?);
        Ok(self.joined(binary.op, sides, is_fixed(&binary.left)))
    }

    /// In the copy, each link is a statement.
    fn chain(&mut self, binary: &mut ExprBinary) -> Result<Walked> {
        let (mut links, mut left) = (vec![(binary.op, &mut *binary.right)], &mut *binary.left);
        while let Expr::Binary(link) = left {
            links.push((link.op, &mut link.right));
            left = &mut link.left;
        }
        let (name, (mut all, first)) = (self.name(binary.op.span()), self.expression(left)?);
        let mut copy = quote!(let #name = #first;);
        for (sign, right) in links.into_iter().rev() {
            let mut site = text::site(right);
            site.text = format!("… {} {}", sign.to_token_stream(), site.text);
            let ((syntax, link), tokens) = self.grouped(|this| {
                let sides = ((all, quote!(#name)), this.expression(right)?);
                Ok(this.joined(sign, sides, true))
            })?;
            all = syntax::Expr::At(site, Box::new(syntax));
            copy.extend(quote!(#tokens let #name = #link;));
        }
        Ok((all, quote!({ #copy #name })))
    }

    fn joined(
        &mut self,
        sign: BinOp,
        ((left, left_copy), (right, right_copy)): (Walked, Walked),
        fixed: bool,
    ) -> Walked {
        let (operands, at) = (Box::new((left, right)), sign.span());
        let syntax = match operator(sign) {
            None if matches!(sign, BinOp::And(_)) => syntax::Expr::And(operands),
            None => syntax::Expr::Or(operands),
            Some((operator, _)) if operator.compares() => {
                syntax::Expr::Binary(operator, operands, None)
            }
            Some((operator, assigns)) => {
                let ((left, left_copy), right) = (self.tied(left_copy, at), self.token(at));
                let name = format!("{operator:?}{}", if assigns { "Assign" } else { "" });
                let hole = self.operator(&name, &left, Some(&right));
                let syntax = if assigns {
                    let order = quote!(constant(&!(#left.known() && #right.known())));
                    syntax::Expr::Compound(
                        operator,
                        operands,
                        hole,
                        (!fixed).then(|| self.hole(order)),
                    )
                } else {
                    syntax::Expr::Binary(operator, operands, Some(hole))
                };
                let private = &self.private;
                return (syntax, quote!(#left_copy #sign #private::is(#right, #right_copy)));
            }
        };
        (syntax, quote!(#left_copy #sign #right_copy))
    }
}
