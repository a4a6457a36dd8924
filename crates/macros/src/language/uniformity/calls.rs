//! Calls: of closures, of the group's methods, and of those that a device has of itself.

use super::knowledge::{Known, Name};
use super::{Goal, Walk};
use oneapi_rs_ir::methods;
use oneapi_rs_ir::syntax::Expr;
use proc_macro2::Span;
use syn::{Error, Result};

impl<'a> Walk<'a> {
    fn apply(&mut self, callee: &Known<'a>, arguments: &[Known<'a>]) -> Result<Known<'a>> {
        let Known::Closure(closure) = self.behind(callee.clone()) else { return Ok(Known::Same) };
        self.scope(Goal::Return, None, |this| {
            for (index, pattern) in closure.parameters.iter().enumerate() {
                this.bind(pattern, arguments.get(index).cloned().unwrap_or(Known::Same));
            }
            this.value(&closure.body)
        })
    }

    /// A function that cannot be seen into may overwrite what it is lent, and call what it is passed.
    fn lend(&mut self, arguments: &[Known<'a>]) -> Result<Known<'a>> {
        for argument in arguments {
            self.apply(argument, &[])?;
            self.diverged = false;
            if let Known::Refers(local) = argument
                && !matches!(self.locals[*local], Known::Closure(_))
            {
                self.locals[*local] = Known::Same;
            }
        }
        Ok(Known::Same)
    }

    pub(super) fn call(&mut self, call: &'a Expr) -> Result<Known<'a>> {
        let (Expr::Apply(_, all)
        | Expr::Call(.., all)
        | Expr::Method(.., all)
        | Expr::Library(.., all)) = call
        else {
            return Ok(Known::Same);
        };
        let arguments =
            all.iter().map(|argument| self.value(argument)).collect::<Result<Vec<_>>>()?;
        let any = arguments.iter().find_map(|argument| self.cause(argument));
        match (call, &arguments[..]) {
            (Expr::Apply(callee, _), _) => {
                self.value(callee).and_then(|callee| self.apply(&callee, &arguments))
            }
            (Expr::Method(name, hole, _), [Known::Group, rest @ ..]) => {
                self.of_group(name, self.calls[hole], rest)
            }
            (Expr::Method(name, ..), [receiver, rest @ ..]) if methods::is_built_in(name) => {
                self.lend(rest).map(|_| self.built_in(name, receiver, rest, any))
            }
            (Expr::Method(..), _) => {
                let changed = self.owner(&all[0]).filter(|(local, _)| self.mutable.contains(local));
                self.lend(changed.map(|(local, _)| Known::Refers(local)).as_slice())?;
                self.lend(&arguments)
            }
            (Expr::Library(name, ..), [_, _]) if name == "min" || name == "max" => Ok(any.into()),
            _ => self.lend(&arguments),
        }
    }

    /// `any` tells why the receiver or an argument differs.
    fn built_in(
        &self,
        name: &str,
        receiver: &Known<'a>,
        rest: &[Known<'a>],
        any: Option<Name>,
    ) -> Known<'a> {
        let receiver = self.behind(receiver.clone());
        let (count, item) = receiver.clone().items();
        let argument = rest.first().cloned().unwrap_or(Known::Same);
        let pair = |a, b| Box::new(Known::Parts(vec![("0".to_owned(), a), ("1".to_owned(), b)]));
        let is = |list| methods::find(list, name).is_some();
        match name {
            _ if is(methods::OF_ATOMICS) && matches!(receiver, Known::Atomic(_)) => {
                Known::Differs(Name::of(format!("the result of `{name}`")))
            }
            "len" | "is_empty" => count.into(),
            "iter" | "iter_mut" | "into_iter" | "rev" | "copied" | "cloned" => {
                Known::Items(count, Box::new(item))
            }
            "skip" | "step_by" | "take" if !rest.is_empty() => {
                Known::Items(count.or(argument.cause()), Box::new(item))
            }
            "enumerate" => Known::Items(count, pair(Known::Same, item)),
            "zip" => {
                let (other, second) = argument.items();
                Known::Items(count.or(other), pair(item, second))
            }
            "map" | "filter" if matches!(receiver, Known::Items(..)) => {
                Known::Items(count, Box::new(Known::Same))
            }
            "sum" | "product" => count.or(item.cause()).into(),
            "contains" => count.or(any).into(),
            "get" => argument.cause().or(count).into(),
            _ if is(methods::OF_NUMBERS) || is(methods::OF_OPTIONS) || is(methods::OF_RESULTS) => {
                any.into()
            }
            _ => Known::Same,
        }
    }

    fn of_group(&mut self, name: &str, at: Span, arguments: &[Known<'a>]) -> Result<Known<'a>> {
        let differs = |origin: &str| Known::Differs(Name::of(origin.to_owned()));
        if name == "local_index" && self.sealed.is_some() {
            let problem =
                "any item may run a closure of `tile` or `reduce`, so it cannot use `local_index`";
            return Err(Error::new(at, problem));
        }
        if methods::find(methods::COLLECTIVE, name).is_none() {
            return Ok(if name == "local_index" { differs("`local_index`") } else { Known::Same });
        }
        let problem = match (self.sealed.is_some(), self.control(), name, arguments) {
            (true, ..) => Some("a closure of `tile` or `reduce` can make no collective call; make it before".to_owned()),
            (_, Some(cause), ..) => Some(format!(
                "all items of a group must call `{name}` together, but whether one gets here depends on {cause}; \
                 move the call out of the branch or loop, or decide for the whole group with `any`, `all` or `broadcast`"
            )),
            (.., "broadcast", [_, from]) => from.cause().map(|cause| {
                format!("all items must name the same one, but that depends on {cause}; use `share`, and index it")
            }),
            (.., "atomics", [first]) => (first.part("").cause())
                .map(|cause| format!("all items must give the same values, but they depend on {cause}")),
            _ => None,
        };
        if let Some(problem) = problem {
            return Err(Error::new(at, problem));
        }
        if let ("tile" | "reduce", [_, closure]) = (name, arguments) {
            self.sealed = Some((at, Vec::new()));
            self.apply(closure, &[])?;
            (self.sealed, self.diverged) = (None, false);
        }
        Ok(match name {
            "prefix_sum" => differs("the result of `prefix_sum`"),
            "share" | "tile" => Known::Shared(at, self.loops),
            "atomics" => Known::Atomic(Some((at, self.loops))),
            _ => Known::Same,
        })
    }
}
