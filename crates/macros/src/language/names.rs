//! The variables and labels in scope.

use super::Walker;
use oneapi_rs_ir::syntax::{Label, Local};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Error, Expr, Lifetime, Result, UnOp};

/// The most that the code does with a variable. It tells how a binding's buffer is borrowed.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(crate) enum Use {
    #[default]
    Read,
    /// It goes to something that may write through it.
    Lent,
    Written,
}

#[derive(Default)]
pub(super) struct Names {
    /// Every variable of the function.
    all: Vec<(String, Use)>,
    /// Innermost last.
    visible: Vec<Local>,
    /// The variables that have been mentioned, in order.
    pub(super) mentioned: Vec<Local>,
    /// Each with whether it is a loop's. Innermost last.
    labels: Vec<(Option<String>, Label, bool)>,
    labelled: usize,
    /// The blocks, declarations and uses so far, with [`witness`] names.
    witnesses: TokenStream,
}

/// A name that rustc resolves exactly as it does `name`.
///
/// We can match names only by their text, but under `macro_rules!` equal texts may name different
/// things. So each declaration and use is repeated with these, and rustc refuses a wrong match.
fn witness(name: &Ident, kind: &str) -> Ident {
    let text = name.unraw().to_string();
    format_ident!(
        "_{kind}{text}_has_two_meanings_in_this_kernel_body_so_rename_one",
        span = name.span()
    )
}

impl Names {
    fn declare_witness(&mut self, witness: Ident, number: usize) {
        self.witnesses.extend(quote!(let #witness = [(); #number];));
    }

    fn use_witness(&mut self, witness: Ident, number: usize) {
        self.witnesses.extend(quote!(let _: [(); #number] = #witness;));
    }

    pub(super) fn declare(&mut self, name: &Ident) -> Local {
        let local = self.all.len();
        self.all.push((name.unraw().to_string(), Use::Read));
        self.visible.push(local);
        self.declare_witness(witness(name, ""), local);
        local
    }

    /// A variable that the user's code cannot name.
    pub(super) fn anonymous(&mut self) -> Local {
        self.all.push(Default::default());
        self.all.len() - 1
    }

    pub(super) fn count(&self) -> usize {
        self.all.len()
    }

    /// The variable that `expression` names.
    pub(super) fn find(&self, expression: &Expr) -> Option<Local> {
        let Expr::Path(path) = expression else { return None };
        let name = path.path.get_ident().filter(|_| path.qself.is_none())?.unraw();
        self.visible.iter().copied().rfind(|local| name == self.all[*local].0)
    }

    pub(super) fn mention(&mut self, name: &Ident, local: Local) {
        self.mentioned.push(local);
        self.use_witness(witness(name, ""), local);
    }

    /// The label that a `break` or `continue` means.
    pub(super) fn target(
        &mut self,
        label: Option<&Lifetime>,
        jump: impl ToTokens,
    ) -> Result<Label> {
        let found = self.labels.iter().rfind(|(name, _, is_loop)| match label {
            Some(label) => name.as_ref().is_some_and(|name| label.ident == name),
            None => *is_loop,
        });
        let Some(&(_, number, _)) = found else {
            return Err(Error::new_spanned(
                jump,
                "this jumps to a loop outside the body; `return` ends an item",
            ));
        };
        label
            .into_iter()
            .for_each(|label| self.use_witness(witness(&label.ident, "label_"), number));
        Ok(number)
    }

    pub(super) fn finish(&mut self) -> (Vec<String>, TokenStream) {
        (self.all.drain(..).map(|(name, _)| name).collect(), std::mem::take(&mut self.witnesses))
    }
}

/// `expression` without its parentheses, or those that a macro put around it.
pub(super) fn bare(expression: &Expr) -> &Expr {
    match expression {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        other => other,
    }
}

pub(super) fn bare_mut(expression: &mut Expr) -> &mut Expr {
    match expression {
        Expr::Paren(inner) => bare_mut(&mut inner.expr),
        Expr::Group(inner) => bare_mut(&mut inner.expr),
        other => other,
    }
}

/// What a place is a part of.
pub(super) fn root(place: &Expr) -> &Expr {
    match bare(place) {
        Expr::Field(field) => root(&field.base),
        Expr::Index(index) => root(&index.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => root(&unary.expr),
        other => other,
    }
}

impl Walker {
    pub(super) fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, before) = (self.names.visible.len(), std::mem::take(&mut self.names.witnesses));
        let result = inside(self);
        let within = std::mem::replace(&mut self.names.witnesses, before);
        self.names.witnesses.extend((!within.is_empty()).then(|| quote!({ #within })));
        self.names.visible.truncate(outer);
        result
    }

    /// Walks the inside of a loop or of a labelled block.
    pub(super) fn labelled<T>(
        &mut self,
        label: Option<&syn::Label>,
        is_loop: bool,
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Label, T)> {
        let (number, name) = (self.names.labelled, label.map(|label| &label.name.ident));
        self.names.labelled += 1;
        self.names.labels.push((name.map(Ident::to_string), number, is_loop));
        let result = self.scoped(|this| {
            name.into_iter()
                .for_each(|name| this.names.declare_witness(witness(name, "label_"), number));
            inside(this)
        });
        self.names.labels.pop();
        Ok((number, result?))
    }

    /// Notes what is done with the variable that `place` is a part of.
    pub(super) fn note(&mut self, place: &Expr, done: Use) {
        if let Some(local) = self.names.find(root(place))
            && self.names.all[local].1 < done
        {
            self.names.all[local].1 = done;
        }
    }

    /// How many variables have been declared.
    pub(crate) fn declared(&self) -> usize {
        self.names.count()
    }

    /// What is done with any of these variables, which are among the first `bound`.
    pub(crate) fn use_of(&self, locals: std::ops::Range<Local>, bound: usize) -> Use {
        let most = |all: &[(String, Use)]| {
            all.iter().fold(Use::Read, |most, (_, used)| if *used > most { *used } else { most })
        };
        match most(&self.names.all[locals]) {
            // It may have been given another name.
            Use::Read if most(&self.names.all[bound..]) > Use::Read => Use::Lent,
            other => other,
        }
    }
}
