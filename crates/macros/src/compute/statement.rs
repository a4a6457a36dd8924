//! Statements and blocks, from Rust to C++.

use super::expression::{assigns, bare, function, source};
use super::{Translator, unsupported};
use syn::{Block, Error, Expr, ExprForLoop, Pat, RangeLimits, Result, Stmt, UnOp};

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
                Ok(format!("({{\n{}{};\n}})", this.statements(rest)?, this.value(tail)?))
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

    fn statements(&mut self, statements: &mut [Stmt]) -> Result<String> {
        statements.iter_mut().map(|statement| Ok(self.statement(statement)? + "\n")).collect()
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
            Expr::Assign(assignment) => format!(
                "{} = {};",
                self.place(&mut assignment.left)?,
                self.value(&mut assignment.right)?
            ),
            Expr::Binary(binary) if assigns(binary.op) => {
                let Some((name, divides)) = function(binary.op) else {
                    return unsupported("this operator", binary.op);
                };
                let place = self.place(&mut binary.left)?;
                let mut result = format!("{name}({place}, right)");
                let right = if divides {
                    let (right, cause) = self.divisor(&mut binary.right)?;
                    result = self.checked(cause, &text, &result);
                    right
                } else {
                    self.value(&mut binary.right)?
                };
                // Rust evaluates the right side before it reads the left.
                format!("{{ auto right = {right}; {place} = {result}; }}")
            }
            Expr::If(branch) => {
                let start = format!(
                    "if ({}) {{\n{}}}",
                    self.value(&mut branch.cond)?,
                    self.block(&mut branch.then_branch)?
                );
                match &mut branch.else_branch {
                    Some((_, otherwise)) => format!("{start} else {}", self.effect(otherwise)?),
                    None => start,
                }
            }
            Expr::Block(block) if block.label.is_none() => {
                format!("{{\n{}}}", self.block(&mut block.block)?)
            }
            Expr::ForLoop(each) if each.label.is_none() => self.for_loop(each)?,
            Expr::Break(_) | Expr::Continue(_) if self.loops == 0 => {
                return unsupported("a jump outside any `for` of the body", expression);
            }
            Expr::Break(jump) if jump.label.is_none() && jump.expr.is_none() => "break;".to_owned(),
            Expr::Continue(jump) if jump.label.is_none() => "continue;".to_owned(),
            Expr::ForLoop(_) | Expr::Break(_) | Expr::Continue(_) => {
                return unsupported("a label", expression);
            }
            _ => format!("(void){};", self.value(expression)?),
        })
    }

    /// The left side of an assignment.
    fn place(&mut self, place: &mut Expr) -> Result<String> {
        let place = bare(place);
        if self.is_captured(place) {
            return Err(Error::new_spanned(
                place,
                "a captured value cannot be changed; use `reduce!` to get a result out",
            ));
        }
        match place {
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                let (cpp, operand) = self.element(place)?;
                self.operands[operand].written = true;
                Ok(cpp)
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
                .map(|local| local.cpp.clone())
                .map_or_else(|| unsupported("an assignment to this", place), Ok),
        }
    }

    /// The only loop, since it always ends: C++ may delete an endless one, and a bounds check with it.
    fn for_loop(&mut self, each: &mut ExprForLoop) -> Result<String> {
        let reversed =
            matches!(bare(&mut each.expr), Expr::MethodCall(call) if call.method == "rev");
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
        let range =
            format!("range<{inclusive}, {reversed}>({}, {})", self.value(start)?, self.value(end)?);
        self.loops += 1;
        let body = self.scoped(|this| {
            Ok::<_, Error>(format!(
                "{}\n{}",
                this.bind(&each.pat, "steps.take()")?,
                this.block(&mut each.body)?
            ))
        })?;
        self.loops -= 1;
        Ok(format!("{{\nauto steps = {range};\nwhile (steps.more()) {{\n{body}}}\n}}"))
    }
}
