//! Expressions, from Rust to C++. A slot appears in the C++ as `$index$`.

use super::methods::{self, Panics};
use super::{Local, Operand, Slot, Translator, hidden, unsupported, witness};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    BinOp, Error, Expr, ExprCall, ExprMethodCall, ExprPath, Lit, Result, Stmt, Type, UnOp,
    parse_quote,
};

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
            return Ok(local.cpp.clone());
        }
        let text = source(expression);
        Ok(match expression {
            Expr::Unary(unary) => match unary.op {
                UnOp::Neg(_) => format!("neg({})", self.value(&mut unary.expr)?),
                UnOp::Not(_) => format!("bit_not({})", self.value(&mut unary.expr)?),
                _ => self.element(expression)?.0,
            },
            Expr::Binary(binary) if !assigns(binary.op) => {
                let left = self.value(&mut binary.left)?;
                match function(binary.op) {
                    Some((name, true)) => {
                        let (right, cause) = self.divisor(&mut binary.right)?;
                        self.checked(cause, &text, &format!("{name}({left}, {right})"))
                    }
                    Some((name, false)) => {
                        format!("{name}({left}, {})", self.value(&mut binary.right)?)
                    }
                    None => format!(
                        "({left} {} {})",
                        binary.op.to_token_stream(),
                        self.value(&mut binary.right)?
                    ),
                }
            }
            Expr::Cast(cast) if matches!(*cast.ty, Type::Infer(_)) => {
                return unsupported("a cast to `_`", cast);
            }
            Expr::Cast(cast) => {
                let ty = self.slot(Slot::Type(Some((*cast.ty).clone())));
                format!("cast<${ty}$>({})", self.value(&mut cast.expr)?)
            }
            Expr::Index(_) => self.indexed(expression, &text)?,
            Expr::MethodCall(call) => self.method(call, &text)?,
            Expr::Block(block) if block.label.is_none() => self.block_value(&mut block.block)?,
            Expr::If(branch) if branch.else_branch.is_some() => {
                let (condition, then) =
                    (self.value(&mut branch.cond)?, self.block_value(&mut branch.then_branch)?);
                let otherwise = branch
                    .else_branch
                    .as_mut()
                    .map(|(_, otherwise)| self.value(otherwise))
                    .transpose()?;
                format!("({condition} ? {then} : {})", otherwise.unwrap_or_default())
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
            Expr::Call(call) => self.conversion(call)?,
            Expr::Macro(_) => return unsupported("a macro", expression),
            Expr::Lit(_) => return unsupported("this literal", expression),
            _ => return unsupported("this expression", expression),
        })
    }

    /// The C++ for `*binding`, and the binding's operand.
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
    fn value_with_slot(&mut self, expression: &mut Expr) -> Result<(String, usize)> {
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
        let operand = self.operands.len();
        self.operands.push(Operand { expression: (*indexing.expr).clone(), written: false });
        let index = self.value(&mut indexing.index)?;
        let (private, name, position) =
            (&self.private, hidden("operand", operand, indexing.expr.span()), &indexing.index);
        *expression = parse_quote!(#private::Read::at(&#name, #position));
        Ok(self.checked(
            quote!(Index),
            text,
            &format!("at(buffer{operand}, len{operand}, {index})"),
        ))
    }

    /// The one function that a body may call: `f16::from_f32`, or that of `bf16`.
    fn conversion(&mut self, call: &mut ExprCall) -> Result<String> {
        if let Expr::Path(ExprPath { qself: None, path, .. }) = &*call.func
            && let [owner @ .., last] = &path.segments.iter().collect::<Vec<_>>()[..]
            && (last.ident == "from_f32" && !owner.is_empty() && call.args.len() == 1)
        {
            let root = path.leading_colon;
            let ty = self.slot(Slot::Type(Some(parse_quote!(#root #(#owner)::*))));
            return Ok(format!("rust::from_f32<${ty}$>({})", self.value(&mut call.args[0])?));
        }
        unsupported("a function call (write `x.sqrt()` for `f32::sqrt(x)`)", call)
    }

    fn method(&mut self, call: &mut ExprMethodCall, text: &str) -> Result<String> {
        if call.method == "len" {
            return Err(Error::new_spanned(
                &call.receiver,
                "this is not a captured buffer; if a binding hides one, take its length beforehand",
            ));
        }
        let panics = methods::look_up(&call.method)?;
        let (mut arguments, mut slots) = (vec![self.value(&mut call.receiver)?], Vec::new());
        for argument in &mut call.args {
            arguments.push(match panics {
                Panics::Never => self.value(argument)?,
                _ => self.value_with_slot(argument).map(|(text, slot)| (text, slots.push(slot)))?.0,
            });
        }
        let cpp = format!("rust::{}({})", call.method, arguments.join(", "));
        Ok(match (panics, &slots[..]) {
            (Panics::Dividing, [divisor]) => self.checked(quote!(Division(#divisor)), text, &cpp),
            (Panics::Clamping, [low, high]) => self.checked(quote!(Clamp(#low, #high)), text, &cpp),
            // rustc reports a wrong number of arguments.
            _ => cpp,
        })
    }
}
