//! Expressions, from Rust to C++. A slot appears in the C++ as `$index$`.

use super::{Buffer, Local, Slot, Translator, hidden, unsupported, witness};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{BinOp, Error, Expr, Lit, Result, Stmt, Type, UnOp, parse_quote};

/// `expression` without its parentheses, or those that a macro put around it.
pub(super) fn bare(expression: &mut Expr) -> &mut Expr {
    // rustc ignores a macro's invisible ones when it reads them back from us.
    if let Expr::Group(group) = expression {
        let inner = &group.expr;
        *expression = parse_quote!((#inner));
    }
    match expression {
        Expr::Paren(inner) => bare(&mut inner.expr),
        other => other,
    }
}

/// Whether it is a literal, perhaps negated. A cast around such gives the literal its type.
fn is_literal(expression: &mut Expr) -> bool {
    match bare(expression) {
        Expr::Lit(literal) => {
            matches!(literal.lit, Lit::Int(_) | Lit::Float(_) | Lit::Bool(_) | Lit::Byte(_))
        }
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && is_literal(&mut unary.expr),
        Expr::Block(block) => {
            matches!(&mut block.block.stmts[..], [Stmt::Expr(tail, None)] if is_literal(&mut tail.clone()))
        }
        _ => false,
    }
}

/// The text of `expression` for a message.
pub(super) fn source(expression: &Expr) -> String {
    let text = expression.to_token_stream().to_string();
    let text = text.strip_prefix("* ").map_or_else(|| text.clone(), |rest| format!("*{rest}"));
    text.replace(" [", "[").replace(" . ", ".").replace("(* ", "(*")
}

/// The function for an operator or its assigning form, and whether it divides.
pub(super) fn function(operator: BinOp) -> Option<(&'static str, bool)> {
    use BinOp::*;
    let name = match operator {
        Div(_) | DivAssign(_) => return Some(("divide", true)),
        Rem(_) | RemAssign(_) => return Some(("modulo", true)),
        Add(_) | AddAssign(_) => "add",
        Sub(_) | SubAssign(_) => "sub",
        Mul(_) | MulAssign(_) => "mul",
        BitAnd(_) | BitAndAssign(_) => "bit_and",
        BitOr(_) | BitOrAssign(_) => "bit_or",
        BitXor(_) | BitXorAssign(_) => "bit_xor",
        Shl(_) | ShlAssign(_) => "shl",
        Shr(_) | ShrAssign(_) => "shr",
        Eq(_) => "eq",
        Ne(_) => "ne",
        Lt(_) => "lt",
        Le(_) => "le",
        Gt(_) => "gt",
        Ge(_) => "ge",
        _ => return None,
    };
    Some((name, false))
}

pub(super) fn assigns(operator: BinOp) -> bool {
    use BinOp::*;
    !matches!(operator, Eq(_) | Ne(_) | Le(_) | Ge(_))
        && operator.to_token_stream().to_string().ends_with('=')
}

impl Translator {
    /// The local that `expression` names.
    pub(super) fn local(&self, expression: &mut Expr) -> Option<&Local> {
        let Expr::Path(path) = bare(expression) else { return None };
        let name = path.path.get_ident()?.unraw();
        let local = self.locals.iter().rfind(|local| name == local.rust)?;
        let (witness, number) = (witness(&name), local.number);
        self.scopes.borrow_mut().extend(quote!(let _: [(); #number] = #witness;));
        Some(local)
    }

    /// Whether it names something outside the body: a variable, a constant or a field of one.
    pub(super) fn is_captured(&self, expression: &mut Expr) -> bool {
        match bare(expression) {
            Expr::Field(field) => self.is_captured(&mut field.base),
            Expr::Unary(unary) => {
                matches!(unary.op, UnOp::Deref(_)) && self.is_captured(&mut unary.expr)
            }
            path @ Expr::Path(_) => self.local(path).is_none(),
            _ => false,
        }
    }

    /// Moves `expression` into a slot, which the host evaluates, and returns the slot's index.
    fn hoist(&mut self, expression: &mut Expr, slot: fn(Expr) -> Slot) -> usize {
        // Equal texts are not merged: under `macro_rules!` they may name different things.
        let at = expression.span();
        let index = self.slot(slot(bare(expression).clone()));
        let name = hidden("slot", index, at);
        *expression = parse_quote!(#name);
        index
    }

    /// The C++ for the value of `expression`.
    pub(super) fn value(&mut self, expression: &mut Expr) -> Result<String> {
        let (literal, captured) = (is_literal(expression), self.is_captured(expression));
        let (constant, argument) = match bare(expression) {
            Expr::Cast(cast) => (is_literal(&mut cast.expr), false),
            Expr::MethodCall(call) => (
                false,
                call.method == "len"
                    && call.args.is_empty()
                    && self.is_captured(&mut call.receiver),
            ),
            _ => (literal, captured),
        };
        if constant || argument {
            return Ok(format!(
                "${}$",
                self.hoist(expression, if constant { Slot::Constant } else { Slot::Argument })
            ));
        }
        let expression = bare(expression);
        if let Some(local) = self.local(expression) {
            let (cpp, buffer) = (local.cpp.clone(), local.element_of);
            buffer.into_iter().for_each(|buffer| self.read_element(buffer));
            return Ok(cpp);
        }
        let text = source(expression);
        Ok(match expression {
            Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => {
                let operand = self.value(&mut unary.expr)?;
                self.call(if let UnOp::Neg(_) = unary.op { "neg" } else { "bit_not" }, &[&operand])
            }
            Expr::Unary(_) => {
                let (cpp, buffer) = self.element(expression)?;
                self.read_element(buffer);
                cpp
            }
            Expr::Binary(binary) if !assigns(binary.op) => {
                let left = self.value(&mut binary.left)?;
                match function(binary.op) {
                    Some((name, true)) => {
                        let (right, cause) = self.divisor(&mut binary.right)?;
                        self.checked(cause, &text, self.call(name, &[&left, &right]))
                    }
                    Some((name, false)) => {
                        let right = self.value(&mut binary.right)?;
                        self.call(name, &[&left, &right])
                    }
                    None => {
                        let right = self.maybe(|this| this.value(&mut binary.right)).0?;
                        format!("({left} {} {right})", binary.op.to_token_stream())
                    }
                }
            }
            Expr::Cast(cast) if matches!(*cast.ty, Type::Infer(_)) => {
                return unsupported("a cast to `_`", cast);
            }
            Expr::Cast(cast) => {
                let ty = self.slot(Slot::Type(Some((*cast.ty).clone())));
                let operand = self.value(&mut cast.expr)?;
                self.call(&format!("cast<${ty}$>"), &[&operand])
            }
            Expr::Index(_) => self.indexed(expression, &text)?,
            Expr::MethodCall(call) => {
                let cpp;
                (cpp, *expression) = self.method(call, &text)?;
                cpp
            }
            Expr::Call(call) => {
                let cpp;
                (cpp, *expression) = self.conversion(call, &text)?;
                cpp
            }
            Expr::Block(block) if block.label.is_none() => self.block_value(&mut block.block)?,
            Expr::If(syn::ExprIf { cond, then_branch, else_branch: Some((_, other)), .. }) => {
                let condition = self.value(cond)?;
                let [then, otherwise] =
                    self.either(|this| this.block_value(then_branch), |this| this.value(other));
                format!("({condition} ? {} : {})", then?, otherwise?)
            }
            Expr::If(_)
            | Expr::Assign(_)
            | Expr::Binary(_)
            | Expr::ForLoop(_)
            | Expr::Break(_)
            | Expr::Continue(_) => {
                format!("({{ {} unit(); }})", self.effect(expression)?)
            }
            Expr::While(_) | Expr::Loop(_) => {
                return unsupported("a loop that might never end", expression);
            }
            Expr::Macro(_) => return unsupported("a macro", expression),
            Expr::Lit(_) => return unsupported("this literal", expression),
            _ => return unsupported("this expression", expression),
        })
    }

    /// The C++ for `*binding`, and the binding's buffer.
    pub(super) fn element(&self, dereference: &mut Expr) -> Result<(String, usize)> {
        let local =
            if let Expr::Unary(unary) = dereference { self.local(&mut unary.expr) } else { None };
        let found = local.and_then(|local| Some((local.cpp.clone(), local.element_of?)));
        found.ok_or_else(|| {
            Error::new_spanned(
                dereference,
                "only bindings of the form `x in buffer` can be dereferenced",
            )
        })
    }

    /// The C++ for a divisor, and the `Cause` that tells whether it can fault.
    pub(super) fn divisor(&mut self, divisor: &mut Expr) -> Result<(String, TokenStream)> {
        let (text, slot) = self.value_with_slot(divisor)?;
        Ok((text, quote!(Division(#slot))))
    }

    /// Also gives a slot that has the type of `expression`, and its value if that is a literal.
    pub(super) fn value_with_slot(&mut self, expression: &mut Expr) -> Result<(String, usize)> {
        let text = self.value(expression)?;
        if let Ok(slot) = text.trim_matches('$').parse() {
            return Ok((text, slot));
        }
        let slot = self.slot(Slot::Type(None));
        let (private, name) = (self.private.clone(), hidden("slot", slot, expression.span()));
        let inner = bare(expression).clone();
        *expression = parse_quote!(#private::is(#name, #inner));
        Ok((text, slot))
    }

    fn indexed(&mut self, expression: &mut Expr, text: &str) -> Result<String> {
        let Expr::Index(indexing) = expression else {
            return unsupported("this expression", expression);
        };
        if !self.is_captured(&mut indexing.expr) {
            return Err(Error::new_spanned(
                &indexing.expr,
                "only a buffer that is captured by its name or a field can be indexed, and no binding may hide that name",
            ));
        }
        let buffer = self.buffers.len();
        self.buffers.push(Buffer::new((*indexing.expr).clone()));
        let index = self.value(&mut indexing.index)?;
        let (private, name, position) =
            (&self.private, hidden("buffer", buffer, indexing.expr.span()), &indexing.index);
        *expression = parse_quote!(#private::Read::at(&#name, #position));
        let cpp = self.call("at", &[&format!("buffer{buffer}"), &format!("len{buffer}"), &index]);
        Ok(self.checked(quote!(Index), text, cpp))
    }
}
