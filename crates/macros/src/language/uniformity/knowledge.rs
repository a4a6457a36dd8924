//! What is known of a value.

use oneapi_rs_ir::syntax::{Closure, Local};
use proc_macro2::Span;
use std::fmt;
use std::rc::Rc;

/// Why something differs: where that starts, and the last variable on its way.
#[derive(Clone)]
pub(super) struct Name(Rc<str>, Option<Rc<str>>);

impl Name {
    pub(super) fn of(origin: String) -> Self {
        Self(origin.into(), None)
    }

    pub(super) fn through(self, variable: &str) -> Self {
        let latest =
            Some(format!("`{variable}`")).filter(|name| !variable.is_empty() && *name != *self.0);
        Self(self.0, latest.map(Rc::from).or(self.1))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self(origin, Some(latest)) => {
                write!(
                    f,
                    "{latest}, which follows from {origin} and so can differ within the group"
                )
            }
            Self(origin, None) => write!(f, "{origin}, which can differ within the group"),
        }
    }
}

#[derive(Clone)]
pub(super) enum Known<'a> {
    /// Or nothing is known.
    Same,
    Differs(Name),
    /// A sequence whose length differs too.
    Ragged(Name),
    /// Its parts differ, and its length does not.
    Holds(Name),
    /// A tuple, array or struct, as it was made.
    Parts(Vec<(String, Known<'a>)>),
    /// A range or an iterator: why its count differs, and its item.
    Items(Option<Name>, Box<Known<'a>>),
    /// A `&mut` of a variable.
    Refers(Local),
    Closure(&'a Closure),
    Group,
    /// Local memory, with its call and how many loops that is in.
    Shared(Span, usize),
    Atomic(Option<(Span, usize)>),
}

impl From<Option<Name>> for Known<'_> {
    fn from(cause: Option<Name>) -> Self {
        cause.map_or(Known::Same, Known::Differs)
    }
}

impl Known<'_> {
    pub(super) fn cause(&self) -> Option<Name> {
        if let Known::Differs(cause) | Known::Ragged(cause) = self {
            Some(cause.clone())
        } else {
            None
        }
    }

    /// The same, in a variable.
    pub(super) fn named(self, variable: &str) -> Self {
        if let Known::Differs(cause) = self {
            Known::Differs(cause.through(variable))
        } else {
            self
        }
    }

    /// A field, or with no name any element.
    pub(super) fn part(&self, name: &str) -> Self {
        match self {
            Known::Differs(cause) | Known::Ragged(cause) | Known::Holds(cause) => {
                Known::Differs(cause.clone())
            }
            Known::Parts(all) if name.is_empty() => {
                let causes: Option<Vec<_>> = all.iter().map(|(_, part)| part.cause()).collect();
                causes.and_then(|mut all| all.pop()).into()
            }
            Known::Parts(all) => all
                .iter()
                .find(|(own, _)| own == name)
                .map_or(Known::Same, |(_, part)| part.clone()),
            Known::Atomic(_) => Known::Atomic(None),
            _ => Known::Same,
        }
    }

    pub(super) fn indexed(self, index: Self) -> Self {
        match (self, index) {
            (Known::Atomic(_), index) if !matches!(index, Known::Items(..)) => Known::Atomic(None),
            (whole, Known::Items(None, _))
                if !matches!(whole, Known::Parts(_) | Known::Ragged(_)) =>
            {
                whole
            }
            (whole, Known::Items(cause, _)) => {
                cause.or(whole.cause()).map_or(Known::Same, Known::Holds)
            }
            (whole, index) => index.cause().map_or_else(|| whole.part(""), Known::Differs),
        }
    }

    /// Why the count of a loop over it differs, and its item.
    pub(super) fn items(self) -> (Option<Name>, Self) {
        match self {
            Known::Items(count, item) => (count, *item),
            Known::Ragged(cause) => (Some(cause.clone()), Known::Differs(cause)),
            other => (None, other.part("")),
        }
    }

    /// How much of it differs. It grows as control goes round a loop.
    pub(super) fn weight(&self) -> usize {
        match self {
            Known::Differs(_) | Known::Ragged(_) => 1 << 16,
            Known::Holds(_) => 1 << 15,
            Known::Parts(all) => all.iter().filter(|(_, part)| part.weight() > 0).count(),
            _ => 0,
        }
    }

    /// What it is where two ways meet.
    pub(super) fn or(self, other: Self) -> Self {
        if other.weight() > self.weight() { other } else { self }
    }
}
