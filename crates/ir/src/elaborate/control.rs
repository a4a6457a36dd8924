//! Branches, loops and jumps.

use super::effects::Effect;
use super::{Elaborator, Flow, Value};
use crate::program::{Label, Op};
use crate::syntax::{self, Arm, Expr, Pattern, Statement};
use crate::types::Ty;

impl Elaborator {
    pub(super) fn control(&mut self, expression: &Expr) -> Flow<Value> {
        let truth = |value| move |this: &mut Self| Ok(Value::Var(this.truth(value)));
        match expression {
            Expr::Block(statements, tail) => {
                statements.iter().try_for_each(|statement| self.statement(statement))?;
                match tail {
                    Some(tail) => self.value(tail),
                    None => Ok(self.unit()),
                }
            }
            Expr::And(sides) => self.either(
                |this, otherwise| {
                    this.condition(&sides.0, otherwise).and_then(|()| this.value(&sides.1))
                },
                truth(false),
            ),
            Expr::Or(sides) => self.either(
                |this, otherwise| {
                    this.condition(&sides.0, otherwise).and_then(|()| truth(true)(this))
                },
                |this| this.value(&sides.1),
            ),
            Expr::If(parts) => self.either(
                |this, otherwise| {
                    this.condition(&parts.0, otherwise).and_then(|()| this.value(&parts.1))
                },
                |this| this.value(&parts.2),
            ),
            Expr::Match(value, arms) => self.choose(value, arms),
            Expr::Labelled(label, inner) => {
                self.block(|this, end| this.labelled((*label, end, None), |this| this.value(inner)))
            }
            Expr::Loop(label, body) => self.block(|this, end| {
                this.forever(|this, next| {
                    this.labelled((*label, end, Some(next)), |this| this.value(body).map(drop))
                })
            }),
            Expr::For(label, pattern, parts) => {
                let items = self.value(&parts.0).and_then(|items| self.iterator(items))?;
                self.block(|this, end| {
                    this.for_each(&items, |this, item, next| {
                        this.bind(pattern, Value::Var(item))?;
                        this.labelled((*label, end, Some(next)), |this| {
                            this.value(&parts.1).map(drop)
                        })
                    })
                })
            }
            Expr::Break(label, value) => {
                let (value, (end, _)) = (self.value(value)?, self.label(*label)?);
                self.exit(end, value)
            }
            Expr::Continue(label) => match (self.label(*label)?, self.unit()) {
                ((_, Some(next)), nothing) => self.exit(next, nothing),
                _ => self.refuse("only a loop can be continued"),
            },
            Expr::Return(value) => self.value(value).and_then(|value| self.leave(value)),
            Expr::Try(operand, returned) => {
                let option = self.var(operand)?;
                let (Ty::Option(_), Some(ty @ Ty::Option(_))) =
                    (self.ty(option), self.declared(*returned))
                else {
                    return self.refuse("`?` takes only an `Option` here; use `match`");
                };
                let some = self.field(option, 0)?;
                self.branch(
                    some,
                    |this| Ok(this.unit()),
                    |this| {
                        let none = this.emit(Op::Zero, ty);
                        this.leave(Value::Var(none))
                    },
                )?;
                self.field(option, 1).map(Value::Var)
            }
            _ => self.refuse("a `let` can only be the condition of `if` or `while`"),
        }
    }

    fn leave(&mut self, value: Value) -> Flow<Value> {
        let (end, ty) = self.frame.exit;
        let value = self.as_declared(value, ty)?;
        self.exit(end, value)
    }

    fn labelled<T>(
        &mut self,
        label: (syntax::Label, Label, Option<Label>),
        inside: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.frame.labels.push(label);
        let result = inside(self);
        self.frame.labels.pop();
        result
    }

    fn label(&self, label: syntax::Label) -> Flow<(Label, Option<Label>)> {
        let found = self.frame.labels.iter().find(|(own, ..)| *own == label);
        found.map_or_else(
            || self.refuse("it jumps out of the body"),
            |(_, end, next)| Ok((*end, *next)),
        )
    }

    /// Goes on if `condition` holds, and else leaves the block `otherwise`.
    fn condition(&mut self, condition: &Expr, otherwise: Label) -> Flow<()> {
        match condition {
            Expr::And(sides) => {
                self.condition(&sides.0, otherwise)?;
                self.condition(&sides.1, otherwise)
            }
            Expr::Matches(pattern, value) => {
                let place = self.place(value, pattern.borrows_mutably())?;
                self.test(pattern, place, Some(otherwise))
            }
            _ => self.var(condition).and_then(|condition| self.exit_unless(condition, otherwise)),
        }
    }

    fn choose(&mut self, value: &Expr, arms: &[Arm]) -> Flow<Value> {
        let place = self.place(value, arms.iter().any(|arm| arm.pattern.borrows_mutably()))?;
        let Some((last, others)) = arms.split_last() else { return self.refuse("it has no arms") };
        self.block(|this, end| {
            for Arm { pattern, guard, body } in others {
                this.block(|this, next| {
                    this.test(pattern, place.clone(), Some(next))?;
                    let ((), effect) = this.watching(|this| guard.iter().try_for_each(|guard| this.condition(guard, next)))?;
                    if effect == Effect::Changes && pattern.any(&|part| matches!(part, Pattern::Or(_))) {
                        return this.refuse("Rust runs a guard for each case of a `|`, and this one changes something; use `if` in the arm");
                    }
                    let value = this.value(body)?;
                    this.exit(end, value)
                })?;
            }
            // rustc has seen that the arms cover every value.
            this.test(&last.pattern, place, None)?;
            this.value(&last.body)
        })
    }

    fn statement(&mut self, statement: &Statement) -> Flow<()> {
        match statement {
            Statement::Expr(expression) => self.value(expression).map(drop),
            Statement::Let(_, None, _) => Ok(()),
            Statement::Let(pattern, Some(value), None) => {
                let place = self.place(value, pattern.borrows_mutably())?;
                self.test(pattern, place, None)
            }
            // The `else` never ends, so what the pattern binds is set in all that follows.
            Statement::Let(pattern, Some(value), Some(otherwise)) => {
                let place = self.place(value, pattern.borrows_mutably())?;
                let matched = |this: &mut Self, label| {
                    this.test(pattern, place, Some(label)).map(|()| this.unit())
                };
                let ends = |this: &mut Self| {
                    this.value(otherwise).and_then(|_| this.refuse("its `else` must not end"))
                };
                self.either(matched, ends).map(drop)
            }
        }
    }
}
