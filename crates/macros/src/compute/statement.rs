//! Statements and blocks, from Rust to C++.

use super::expression::{assigns, bare, function, source};
use super::{Translator, unsupported};
use syn::{Block, Error, Expr, ExprForLoop, Pat, RangeLimits, Result, Stmt, UnOp, parse_quote};

impl Translator {
    /// The statements of a block whose value is not used.
    pub(super) fn block(&mut self, block: &mut Block) -> Result<String> {
        self.scoped(|this| this.statements(&mut block.stmts))
    }

    /// A block as an expression. C++ has none, but clang does, and `break` can leave it.
    pub(super) fn block_value(&mut self, block: &mut Block) -> Result<String> {
        self.scoped(|this| match &mut block.stmts[..] {
            [Stmt::Expr(tail, None)] => this.value(tail),
            [rest @ .., Stmt::Expr(tail, None)] => {
                let (start, jumped) = (this.statements(rest)?, this.flow.jumped);
                let tail = this.value(tail)?;
                Ok(format!("({{\n{start}{};\n}})", if jumped { "unit()" } else { &tail }))
            }
            all => Ok(format!("({{\n{}unit();\n}})", this.statements(all)?)),
        })
    }

    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.locals.len();
        let before = self.scopes.take();
        let result = inside(self);
        let within = self.scopes.take();
        self.scopes.replace(quote::quote!(#before { #within }));
        self.locals.truncate(outer);
        result
    }

    /// Those after a jump are checked, and left out.
    fn statements(&mut self, statements: &mut [Stmt]) -> Result<String> {
        let translate = |statement| {
            let jumped = self.flow.jumped;
            self.statement(statement).map(|cpp| if jumped { String::new() } else { cpp + "\n" })
        };
        statements.iter_mut().map(translate).collect()
    }

    fn statement(&mut self, statement: &mut Stmt) -> Result<String> {
        match statement {
            Stmt::Expr(expression, _) => self.effect(expression),
            Stmt::Local(local) => match &mut local.init {
                Some(init) if init.diverge.is_none() => {
                    // The value first: it still sees what the name meant before.
                    let value = self.value(&mut init.expr)?;
                    self.bind(&local.pat, &value)
                }
                _ => unsupported("a `let` without a plain value", local),
            },
            Stmt::Macro(_) => unsupported("a macro", statement),
            Stmt::Item(_) => unsupported("an item", statement),
        }
    }

    fn bind(&mut self, pattern: &Pat, value: &str) -> Result<String> {
        match pattern {
            Pat::Type(typed) => self.bind(&typed.pat, value),
            Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => {
                Ok(format!("auto {} = {value};", self.declare(&name.ident, None)))
            }
            Pat::Wild(_) => Ok(format!("(void){value};")),
            _ => unsupported("this pattern", pattern),
        }
    }

    /// An expression whose value is not used, as a statement.
    pub(super) fn effect(&mut self, expression: &mut Expr) -> Result<String> {
        let expression = bare(expression);
        let text = source(expression);
        Ok(match expression {
            Expr::Assign(assignment) => {
                let (place, buffer) = self.place(&mut assignment.left)?;
                let right = self.value(&mut assignment.right)?;
                self.flow.assigned.extend(buffer);
                self.assignments.push(place.clone());
                if self.flow.jumped {
                    format!("(void){right};")
                } else {
                    format!("{place} = {right};")
                }
            }
            Expr::Binary(binary) if assigns(binary.op) => {
                let Some((name, divides)) = function(binary.op) else {
                    return unsupported("this operator", binary.op);
                };
                let (place, buffer) = self.place(&mut binary.left)?;
                buffer.into_iter().for_each(|buffer| self.read_element(buffer));
                self.assignments.push(place.clone());
                let mut result = format!("{name}({place}, right)");
                let right = if divides {
                    let (right, cause) = self.divisor(&mut binary.right)?;
                    result = self.checked(cause, &text, result);
                    right
                } else {
                    self.value(&mut binary.right)?
                };
                if self.flow.jumped {
                    return Ok(format!("(void){right};"));
                }
                // Rust evaluates the right side before it reads the left.
                format!("{{ auto right = {right}; {place} = {result}; }}")
            }
            Expr::If(branch) => {
                let condition = self.value(&mut branch.cond)?;
                let [then, otherwise] = self.either(
                    |this| this.block(&mut branch.then_branch),
                    |this| match &mut branch.else_branch {
                        Some((_, otherwise)) => Ok(format!(" else {}", this.effect(otherwise)?)),
                        None => Ok(String::new()),
                    },
                );
                format!("if ({condition}) {{\n{}}}{}", then?, otherwise?)
            }
            Expr::Block(block) if block.label.is_none() => {
                format!("{{\n{}}}", self.block(&mut block.block)?)
            }
            Expr::ForLoop(each) if each.label.is_none() => self.for_loop(each)?,
            Expr::Break(_) | Expr::Continue(_) if self.loops == 0 => {
                return unsupported("a jump outside any `for` of the body", expression);
            }
            Expr::Break(jump) if jump.label.is_none() && jump.expr.is_none() => {
                self.flow.jumped = true;
                "break;".to_owned()
            }
            Expr::Continue(jump) if jump.label.is_none() => {
                self.flow.jumped = true;
                "continue;".to_owned()
            }
            Expr::ForLoop(_) | Expr::Break(_) | Expr::Continue(_) => {
                return unsupported("a label", expression);
            }
            _ => format!("(void){};", self.value(expression)?),
        })
    }

    /// The left side of an assignment, and its buffer if it is an element.
    fn place(&mut self, place: &mut Expr) -> Result<(String, Option<usize>)> {
        let place = bare(place);
        if self.is_captured(place) {
            return Err(Error::new_spanned(
                place,
                "a captured value cannot be changed; use `reduce!` to get a result out",
            ));
        }
        match place {
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                let (cpp, buffer) = self.element(place)?;
                self.buffers[buffer].written = true;
                Ok((cpp, Some(buffer)))
            }
            Expr::Path(_)
                if self
                    .local(&mut place.clone())
                    .is_some_and(|local| local.element_of.is_some()) =>
            {
                Err(Error::new_spanned(
                    &place,
                    format!("this is a reference to the element; write `*{}`", source(place)),
                ))
            }
            Expr::Index(_) => Err(Error::new_spanned(
                place,
                "a captured buffer can only be read; to write one, bind it as `x in &mut buffer`",
            )),
            _ => self
                .local(place)
                .map(|local| (local.cpp.clone(), None))
                .map_or_else(|| unsupported("an assignment to this", place), Ok),
        }
    }

    /// The only loop, since it always ends: C++ may delete an endless one, and a bounds check with it.
    fn for_loop(&mut self, each: &mut ExprForLoop) -> Result<String> {
        let reversed = matches!(bare(&mut each.expr), Expr::MethodCall(call) if call.method == "rev" && call.args.is_empty());
        let range = match (bare(&mut each.expr), reversed) {
            (Expr::MethodCall(call), true) => bare(&mut call.receiver),
            (other, _) => other,
        };
        let Expr::Range(syn::ExprRange { start: Some(start), end: Some(end), limits, .. }) = range
        else {
            return unsupported(
                "a loop over anything but a range with both ends, or its `.rev()`,",
                range,
            );
        };
        let inclusive = matches!(limits, RangeLimits::Closed(_));
        let (start, end) = (self.value(start)?, self.value(end)?);
        let steps = self.call(&format!("range<{inclusive}, {reversed}>"), &[&start, &end]);
        if reversed {
            // By its path, as a trait of the user's could give a range of floats a `rev`.
            *each.expr = parse_quote!(::core::iter::Iterator::rev(#range));
        }
        let earlier = self.assignments.len();
        self.loops += 1;
        let (body, _) = self.maybe(|this| {
            this.scoped(|this| {
                let counter = this.bind(&each.pat, "steps.take()")?;
                Ok::<_, Error>(format!("{counter}\n{}", this.block(&mut each.body)?))
            })
        });
        self.loops -= 1;
        let outer = self.locals.iter().map(|local| &local.cpp);
        let carried = outer.filter(|name| self.assignments[earlier..].contains(name));
        let carried: String = carried.map(|name| format!(", {name}")).collect();
        Ok(match (body?, self.flow.jumped) {
            (_, true) => format!("{steps};"),
            (body, false) => {
                format!(
                    "{{\nauto steps = {steps};\nwhile (goes_on(steps, len{carried})) {{\n{body}}}\n}}"
                )
            }
        })
    }
}
