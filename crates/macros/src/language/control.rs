//! Blocks, branches, loops, jumps and closures.

use super::patterns::Refutable;
use super::{Use, Walked, Walker, has_reference, refuse};
use oneapi_rs_ir::syntax::{self, Arm, Statement};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{BinOp, Block, Expr, ExprClosure, ExprMacro, Item, Local, Pat, Result, ReturnType, Stmt};

fn boxed(value: Option<Box<syntax::Expr>>) -> Box<syntax::Expr> {
    value.unwrap_or_else(|| Box::new(syntax::Expr::unit()))
}

impl Walker {
    pub(crate) fn block(&mut self, block: &mut Block) -> Result<Walked> {
        self.scoped(|this| {
            let (mut statements, mut tail, mut copy) = (Vec::new(), None, TokenStream::new());
            let count = block.stmts.len();
            for (position, statement) in block.stmts.iter_mut().enumerate() {
                if let Stmt::Macro(call) = statement {
                    let expression =
                        Expr::Macro(ExprMacro { attrs: call.attrs.clone(), mac: call.mac.clone() });
                    let end =
                        call.semi_token.or_else(|| (position + 1 < count).then(Default::default));
                    *statement = Stmt::Expr(expression, end);
                }
                match statement {
                    Stmt::Local(local) => {
                        let ((statement, text), tokens) =
                            this.grouped(|this| this.declaration(local))?;
                        statements.push(statement);
                        copy.extend([tokens, text]);
                    }
                    Stmt::Expr(expression, end) => {
                        let ((syntax, text), tokens) =
                            this.grouped(|this| this.expression(expression))?;
                        copy.extend(tokens);
                        if end.is_none() && position + 1 == count {
                            tail = Some(Box::new(syntax));
                            copy.extend(text);
                        } else {
                            statements.push(Statement::Expr(syntax));
                            copy.extend(quote!(#text;));
                        }
                    }
                    Stmt::Item(Item::Const(_) | Item::Use(_)) => {
                        return refuse(
                            statement,
                            "an item in an inner block",
                            "move it to the outermost one",
                        );
                    }
                    Stmt::Item(Item::Static(_)) => {
                        return refuse(statement, "a `static`", "use a `const` or a buffer");
                    }
                    _ => {
                        return refuse(
                            statement,
                            "an item in a body",
                            "move it out, and add `#[device]`",
                        );
                    }
                }
            }
            Ok((syntax::Expr::Block(statements, tail), quote!({ #copy })))
        })
    }

    fn declaration(&mut self, local: &mut Local) -> Result<(Statement, TokenStream)> {
        let (mut value, mut otherwise, mut rest) = (None, None, TokenStream::new());
        // The value first: it still sees what the names meant before.
        if let Some(init) = &mut local.init {
            let untyped = if let Pat::Type(typed) = &local.pat { &*typed.pat } else { &local.pat };
            let plain = matches!(untyped, Pat::Wild(_))
                || matches!(untyped, Pat::Ident(name) if name.by_ref.is_none());
            if !plain {
                self.note(&init.expr, Use::Lent);
            }
            let (syntax, copy) = self.expression(&mut init.expr)?;
            (value, rest) = (Some(syntax), quote!(= #copy));
            if let Some((_, block)) = &mut init.diverge {
                let (syntax, copy) = self.expression(block)?;
                otherwise = Some(syntax);
                rest.extend(quote!(else { #copy }));
            }
        }
        let (pattern, copy) = self.pattern(&local.pat, Refutable(otherwise.is_some()))?;
        let ties = std::mem::take(&mut self.ties);
        Ok((Statement::Let(pattern, value, otherwise), quote!(let #copy #rest; #ties)))
    }

    /// What its `let`s bind stays in scope.
    fn condition(&mut self, condition: &mut Expr) -> Result<Walked> {
        match condition {
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                let ((left, left_copy), (right, right_copy)) =
                    (self.condition(&mut both.left)?, self.condition(&mut both.right)?);
                Ok((syntax::Expr::And(Box::new((left, right))), quote!(#left_copy && #right_copy)))
            }
            Expr::Let(test) => {
                self.note(&test.expr, Use::Lent);
                let (value, value_copy) = self.expression(&mut test.expr)?;
                let (pattern, copy) = self.pattern(&test.pat, Refutable(true))?;
                Ok((
                    syntax::Expr::Matches(pattern, Box::new(value)),
                    quote!(let #copy = #value_copy),
                ))
            }
            other => self.expression(other),
        }
    }

    /// A condition and the block that it guards.
    fn guarded(
        &mut self,
        condition: &mut Expr,
        block: &mut Block,
    ) -> Result<(syntax::Expr, Walked)> {
        self.scoped(|this| {
            let ((condition, condition_copy), (block, copy)) =
                (this.condition(condition)?, this.block(block)?);
            Ok((condition, (block, quote!(#condition_copy #copy))))
        })
    }

    fn arm(&mut self, arm: &mut syn::Arm) -> Result<(Arm, TokenStream)> {
        self.scoped(|this| {
            let (pattern, pattern_copy) = this.pattern(&arm.pat, Refutable(true))?;
            let (guard, guard_copy) =
                arm.guard.as_mut().map(|(_, guard)| this.condition(guard)).transpose()?.unzip();
            let ((body, copy), guard_copy) =
                (this.expression(&mut arm.body)?, guard_copy.into_iter());
            Ok((Arm { pattern, guard, body }, quote!(#pattern_copy #(if #guard_copy)* => #copy,)))
        })
    }

    pub(super) fn branch(&mut self, branch: &mut syn::ExprIf) -> Result<Walked> {
        let (condition, (then, copy)) = self.guarded(&mut branch.cond, &mut branch.then_branch)?;
        let (otherwise, otherwise_copy) =
            match branch.else_branch.as_mut().map(|(_, other)| &mut **other) {
                Some(Expr::If(next)) => self.branch(next)?,
                Some(Expr::Block(last)) => self.block(&mut last.block)?,
                Some(other) => return refuse(other, "this `else`", "put it in braces"),
                None => {
                    return Ok((
                        syntax::Expr::If(Box::new((condition, then, syntax::Expr::unit()))),
                        quote!(if #copy),
                    ));
                }
            };
        Ok((
            syntax::Expr::If(Box::new((condition, then, otherwise))),
            quote!(if #copy else #otherwise_copy),
        ))
    }

    pub(super) fn control(&mut self, expression: &mut Expr) -> Result<Walked> {
        Ok(match expression {
            Expr::Block(syn::ExprBlock { label, block, .. }) => {
                let (number, (inner, copy)) =
                    self.labelled(label.as_ref(), false, |this| this.block(block))?;
                (syntax::Expr::Labelled(number, Box::new(inner)), quote!(#label #copy))
            }
            Expr::Match(choice) => {
                self.note(&choice.expr, Use::Lent);
                let (value, copy) = self.expression(&mut choice.expr)?;
                let (arms, copies): (_, TokenStream) =
                    choice.arms.iter_mut().map(|arm| self.arm(arm)).collect::<Result<_>>()?;
                (syntax::Expr::Match(Box::new(value), arms), quote!(match #copy { #copies }))
            }
            Expr::Loop(syn::ExprLoop { label, body, .. }) => {
                let (number, (body, copy)) =
                    self.labelled(label.as_ref(), true, |this| this.block(body))?;
                (syntax::Expr::Loop(number, Box::new(body)), quote!(#label loop #copy))
            }
            Expr::While(syn::ExprWhile { label, cond, body, .. }) => {
                let (number, (condition, (body, copy))) =
                    self.labelled(label.as_ref(), true, |this| this.guarded(cond, body))?;
                let round = syntax::Expr::If(Box::new((
                    condition,
                    body,
                    syntax::Expr::Break(number, boxed(None)),
                )));
                (syntax::Expr::Loop(number, Box::new(round)), quote!(#label while #copy))
            }
            Expr::ForLoop(syn::ExprForLoop { label, pat, expr, body, .. }) => {
                self.note(expr, Use::Lent);
                let (items, items_copy) = self.expression(expr)?;
                let (number, ((pattern, pattern_copy), (body, copy))) =
                    self.labelled(label.as_ref(), true, |this| {
                        Ok((this.pattern(pat, Refutable(false))?, this.block(body)?))
                    })?;
                (
                    syntax::Expr::For(number, pattern, Box::new((items, body))),
                    quote!(#label for #pattern_copy in #items_copy #copy),
                )
            }
            Expr::Break(jump) => {
                let target = self.names.target(jump.label.as_ref(), &*jump)?;
                let ((value, copy), label) =
                    (self.optional(jump.expr.as_deref_mut())?, &jump.label);
                (syntax::Expr::Break(target, boxed(value)), quote!(break #label #copy))
            }
            Expr::Continue(jump) => (
                syntax::Expr::Continue(self.names.target(jump.label.as_ref(), &*jump)?),
                quote!(#jump),
            ),
            Expr::Return(jump) => {
                let (value, copy) = self.optional(jump.expr.as_deref_mut())?;
                (syntax::Expr::Return(boxed(value)), quote!(return #copy))
            }
            Expr::Try(attempt) => {
                let ((operand, copy), returned) =
                    (self.expression(&mut attempt.expr)?, self.returned.clone());
                (
                    syntax::Expr::Try(
                        Box::new(operand),
                        self.hole(quote!(any_type(#returned.described()))),
                    ),
                    quote!(#copy?),
                )
            }
            Expr::Closure(closure) => self.closure(closure)?.0,
            Expr::Let(test) => {
                return refuse(test, "a `let` here", "use it as the condition of `if` or `while`");
            }
            Expr::Async(_) | Expr::Await(_) => {
                return refuse(expression, "`async` code", "await the macro's event instead");
            }
            _ => {
                return refuse(
                    expression,
                    "this expression",
                    "docs/compute.md lists what a body may hold",
                );
            }
        })
    }

    /// Also gives another closure with the same signature.
    pub(super) fn closure(&mut self, closure: &mut ExprClosure) -> Result<(Walked, TokenStream)> {
        if closure.asyncness.is_some() {
            return refuse(closure.asyncness, "`async` code", "await the macro's event instead");
        }
        let at = closure.or1_token.span();
        let (result, outer, mentioned) =
            (self.token(at), self.names.count(), self.names.mentioned.len());
        let (names, tokens): (Vec<Ident>, Vec<Ident>) =
            closure.inputs.iter().map(|_| (self.name(at), self.token(at))).unzip();
        let returned = self.returned.replace(result.clone());
        let (parameters, copies, ties, (body, copy)) = self.scoped(|this| {
            let patterns =
                closure.inputs.iter().map(|pattern| this.pattern(pattern, Refutable(false)));
            let (parameters, copies): (Vec<_>, Vec<_>) = patterns.collect::<Result<_>>()?;
            Ok::<_, syn::Error>((
                parameters,
                copies,
                std::mem::take(&mut this.ties),
                this.expression(&mut closure.body)?,
            ))
        })?;
        self.returned = returned;
        let (takes, output) = (closure.capture, &closure.output);
        let moved = self.names.mentioned[mentioned..]
            .iter()
            .copied()
            .filter(|local| takes.is_some() && *local < outer)
            .collect();
        let declared = matches!(output, ReturnType::Type(_, ty) if has_reference(ty))
            .then(|| self.any_type(&result));
        let private = &self.private;
        let start = quote! {
            #private::never();
            #(#private::at(#tokens, &#names);)*
            if false { return #result.value(); }
        };
        let syntax = syntax::Expr::Closure(Box::new(syntax::Closure {
            parameters,
            body,
            result: declared,
            moved,
        }));
        let types = closure.inputs.iter().map(|pattern| match pattern {
            Pat::Type(syn::PatType { ty, .. }) => quote!(: #ty),
            _ => quote!(),
        });
        let copy =
            quote!(|#(#names #types),*| #output { #start #(let #copies = #names;)* #ties #copy });
        Ok(((syntax, copy), quote!(|#(#names),*| { #start #result.value() })))
    }
}
