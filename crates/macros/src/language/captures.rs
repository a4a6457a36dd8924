//! Names from outside. A kernel body captures them; in a device function they are constants.

use super::names::{bare, root};
use super::{Walked, Walker, hidden, text};
use oneapi_rs_ir::syntax;
use proc_macro2::Ident;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprPath, Result, UnOp, parse_quote};

/// How the host takes a capture.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Taken {
    Value,
    /// A value that is compiled in.
    Constant,
    /// A buffer or a value, as its type tells.
    Place,
    /// The same, but a value is compiled in. Its name is a constant's.
    Table,
    /// Its `len()`.
    Length,
}

pub(crate) struct Capture {
    pub(crate) expression: Expr,
    pub(crate) taken: Taken,
    pub(crate) spelling: String,
}

const PRIMITIVES: &str = "bf16 bool f16 f32 f64 i16 i32 i64 i8 isize u16 u32 u64 u8 usize";

pub(super) fn is_primitive(name: &Ident) -> bool {
    PRIMITIVES.split(' ').any(|primitive| name == primitive)
}

pub(crate) fn is_capitalised(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

/// Whether a path names something of a type's, by its spelling.
pub(super) fn is_associated(path: &ExprPath) -> bool {
    let owner = path.path.segments.iter().nth_back(1);
    path.qself.is_some()
        || owner.is_some_and(|owner| is_capitalised(&owner.ident) || is_primitive(&owner.ident))
}

impl Walker {
    /// Whether it is a variable or constant from outside the body, or a field of one.
    pub(super) fn is_captured(&self, expression: &Expr) -> bool {
        match bare(expression) {
            Expr::Field(field) => self.is_captured(&field.base),
            Expr::Unary(unary) => {
                matches!(unary.op, UnOp::Deref(_)) && self.is_captured(&unary.expr)
            }
            whole @ Expr::Path(path) => {
                let constant = path.path.segments.last().is_some_and(|last| last.ident == "None");
                self.captures.is_some() && !constant && self.names.find(whole).is_none()
            }
            _ => false,
        }
    }

    /// Has the host evaluate `expression`, and puts the result in its place.
    pub(super) fn capture(&mut self, expression: &mut Expr, taken: Taken) -> Walked {
        let (first, captures) = self.captures.get_or_insert_default();
        let (index, spelling) = (*first + captures.len(), text::spelled(bare(expression)));
        let shouts = matches!(root(expression), Expr::Path(path)
            if path.path.segments.last().is_some_and(|last| is_capitalised(&last.ident)));
        let (name, own) = (hidden("input", index, expression.span()), bare(expression).clone());
        // Equal texts stay apart here: under `macro_rules!` they may name different things.
        captures.push(Capture {
            expression: own,
            taken: match taken {
                Taken::Place if shouts => Taken::Table,
                Taken::Value if shouts && self.compiles_constants => Taken::Constant,
                other => other,
            },
            spelling,
        });
        *expression = if taken == Taken::Place {
            parse_quote!((*#name.place()))
        } else {
            parse_quote!(#name)
        };
        (syntax::Expr::Input(index), quote!(#expression))
    }

    /// Walks what is indexed, borrowed or iterated, and so may be a captured buffer.
    pub(super) fn sequence(&mut self, expression: &mut Expr) -> Result<Walked> {
        if self.is_captured(expression) {
            Ok(self.capture(expression, Taken::Place))
        } else {
            self.expression(expression)
        }
    }

    /// Refuses to write to a place that is captured.
    pub(super) fn require_own(&self, place: &Expr) -> Result<()> {
        let problem = match (self.is_captured(place), self.is_captured(root(place))) {
            (true, _) => {
                "a captured value cannot be changed; copy it into a `let mut`, or use `reduce!` to get a result out"
            }
            (_, true) => {
                "a captured buffer can only be read; to write one, bind it as `x in &mut buffer`, \
                 `row in buffer.rows_mut(width)` or `all in buffer.atomic()`"
            }
            _ => return Ok(()),
        };
        Err(Error::new_spanned(place, problem))
    }
}
