//! Branches, loops and jumps.

use super::knowledge::{Known, Name};
use super::{Goal, Scope, Walk};
use oneapi_rs_ir::syntax::{Expr, Label, Statement};
use syn::Result;

impl<'a> Walk<'a> {
    /// Walks the inside of something that all items leave together. `left` tells why only some enter.
    pub(super) fn scope(
        &mut self,
        goal: Goal,
        left: Option<Name>,
        inside: impl FnOnce(&mut Self) -> Result<Known<'a>>,
    ) -> Result<Known<'a>> {
        self.scopes.push(Scope { goal, left, arrived: None });
        let value = inside(self)?;
        self.jump(goal, value);
        let arrived = self.scopes.pop().and_then(|scope| scope.arrived);
        self.diverged = arrived.is_none();
        Ok(arrived.map_or(Known::Same, |(locals, value)| {
            self.locals = locals;
            value
        }))
    }

    fn jump(&mut self, goal: Goal, value: Known<'a>) {
        let at = self.scopes.iter().rposition(|scope| scope.goal == goal);
        let (Some(at), false) = (at, std::mem::replace(&mut self.diverged, true)) else { return };
        let cause = self.scopes[at..].iter().find_map(|scope| scope.left.clone());
        let (value, locals) = (value.or(cause.clone().into()), self.locals.clone());
        self.scopes[at].left = cause;
        self.scopes[at].arrived = Some(match self.scopes[at].arrived.take() {
            Some((all, one)) => {
                (all.into_iter().zip(locals).map(|(a, b)| a.or(b)).collect(), one.or(value))
            }
            None => (locals, value),
        });
    }

    /// One way through the innermost branch. The next starts from the variables as they were.
    fn way(&mut self, inside: impl FnOnce(&mut Self) -> Result<Known<'a>>) -> Result<()> {
        let before = self.locals.clone();
        let value = inside(self)?;
        self.jump(Goal::Branch, value);
        (self.locals, self.diverged) = (before, false);
        Ok(())
    }

    /// Notes that the rest of the innermost scope runs only where something holds.
    fn only_if(&mut self, cause: Option<Name>) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.left = scope.left.take().or(cause);
        }
    }

    fn condition(&mut self, condition: &'a Expr) -> Result<()> {
        let cause = match condition {
            Expr::And(sides) => {
                return self.condition(&sides.0).and_then(|()| self.condition(&sides.1));
            }
            Expr::Matches(pattern, value) => {
                self.value(value).map(|known| self.bind(pattern, known))?
            }
            other => self.computed([other])?.cause(),
        };
        self.only_if(cause);
        Ok(())
    }

    /// Walks a loop's round until that changes nothing. A `for` may end before each.
    fn rounds(
        &mut self,
        label: Label,
        count: Option<Option<Name>>,
        mut round: impl FnMut(&mut Self) -> Result<Known<'a>>,
    ) -> Result<Known<'a>> {
        self.loops += 1;
        let value = self.scope(Goal::Break(label), count.clone().flatten(), |this| {
            let measure = |this: &Self| {
                (this.locals.iter().map(Known::weight).sum::<usize>(), this.control().is_some())
            };
            loop {
                let (before, locals) = (measure(this), this.locals.clone());
                this.scope(Goal::Continue(label), None, &mut round)?;
                let ends = std::mem::take(&mut this.diverged);
                let after = if ends { locals.clone() } else { std::mem::take(&mut this.locals) };
                this.locals = locals.into_iter().zip(after).map(|(a, b)| a.or(b)).collect();
                if ends || measure(this) == before {
                    this.diverged = count.is_none();
                    return Ok(Known::Same);
                }
            }
        });
        self.loops -= 1;
        value
    }

    pub(super) fn flow(&mut self, expression: &'a Expr) -> Result<Known<'a>> {
        let mut leave = |goal, value: Option<&'a Expr>| {
            let value = value.map_or(Ok(Known::Same), |value| self.value(value))?;
            self.jump(goal, value);
            Ok(Known::Same)
        };
        match expression {
            Expr::Break(label, value) => leave(Goal::Break(*label), Some(value)),
            Expr::Continue(label) => leave(Goal::Continue(*label), None),
            Expr::Return(value) => leave(Goal::Return, Some(value)),
            Expr::Panic(_) => {
                self.diverged = true;
                Ok(Known::Same)
            }
            Expr::Try(operand, _) => {
                let option = self.value(operand)?;
                self.scope(Goal::Branch, option.cause(), |this| {
                    this.way(|this| {
                        this.jump(Goal::Return, Known::Same);
                        Ok(Known::Same)
                    })?;
                    Ok(option.part("0"))
                })
            }
            Expr::Block(statements, tail) => {
                for statement in statements {
                    if !self.diverged {
                        self.statement(statement)?;
                    }
                }
                tail.as_ref()
                    .filter(|_| !self.diverged)
                    .map_or(Ok(Known::Same), |tail| self.value(tail))
            }
            Expr::Labelled(label, inner) => {
                self.scope(Goal::Break(*label), None, |this| this.value(inner))
            }
            Expr::And(sides) | Expr::Or(sides) => self.scope(Goal::Branch, None, |this| {
                this.condition(&sides.0)?;
                this.way(|this| this.computed([&sides.1])).map(|()| Known::Same)
            }),
            Expr::If(parts) => self.scope(Goal::Branch, None, |this| {
                this.condition(&parts.0)?;
                this.way(|this| this.value(&parts.1))?;
                this.value(&parts.2)
            }),
            Expr::Match(value, arms) => {
                let known = self.value(value)?;
                self.scope(Goal::Branch, None, |this| {
                    for arm in arms {
                        let cause = this.bind(&arm.pattern, known.clone());
                        this.only_if(cause.filter(|_| arms.len() > 1));
                        arm.guard.iter().try_for_each(|guard| this.condition(guard))?;
                        this.way(|this| this.value(&arm.body))?;
                    }
                    this.diverged = true;
                    Ok(Known::Same)
                })
            }
            Expr::Loop(label, body) => self.rounds(*label, None, |this| this.value(body)),
            Expr::For(label, pattern, parts) => {
                let (count, item) = self.value(&parts.0).map(|known| self.behind(known).items())?;
                self.rounds(*label, Some(count), |this| {
                    this.bind(pattern, item.clone());
                    this.value(&parts.1)
                })
                .map(|_| Known::Same)
            }
            _ => Ok(Known::Same),
        }
    }

    fn statement(&mut self, statement: &'a Statement) -> Result<()> {
        match statement {
            Statement::Expr(expression) => self.value(expression).map(drop),
            Statement::Let(pattern, value, otherwise) => {
                let known = value.as_ref().map_or(Ok(Known::Same), |value| self.value(value))?;
                let cause = self.bind(pattern, known);
                let Some(otherwise) = otherwise else { return Ok(()) };
                self.scope(Goal::Branch, cause, |this| {
                    this.way(|this| this.value(otherwise)).map(|()| Known::Same)
                })
                .map(drop)
            }
        }
    }
}
