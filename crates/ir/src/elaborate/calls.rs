//! Finding what a call means, and inlining functions and closures.

use super::{Elaborator, Flow, Frame, Linked, MOST_CALLS, Stop, Value};
use crate::link::{Callee, Describe, Hole, Item, Standing};
use crate::methods;
use crate::syntax::{self, Expr, Pattern, Receiver};
use crate::types::Ty;
use std::rc::Rc;

/// A call of one of the device's own methods.
pub(super) struct BuiltIn<'a> {
    pub(super) name: &'a str,
    pub(super) callee: &'a Callee,
    pub(super) hole: syntax::Hole,
}

impl Elaborator {
    fn linked(&mut self, describe: Describe) -> Flow<Rc<Linked>> {
        if let Some(known) = self.functions.get(&(describe as usize)) {
            return Ok(known.clone());
        }
        let link = describe();
        if link.standing == Standing::Plain {
            return self.refuse(
                "this type's `impl` of the trait is not for the device; add `#[device]` to it",
            );
        }
        let function = Linked::new(link).map_err(Stop::Refused)?;
        self.functions.insert(describe as usize, function.clone());
        Ok(function)
    }

    pub(super) fn call_device(&mut self, describe: Describe, arguments: Vec<Value>) -> Flow<Value> {
        self.linked(describe).and_then(|function| self.inline(&function, arguments))
    }

    pub(super) fn inline(&mut self, function: &Rc<Linked>, arguments: Vec<Value>) -> Flow<Value> {
        if self.calls.contains(&function.link.instance) {
            return self.refuse("a device has no recursion; write a loop");
        }
        if self.calls.len() >= MOST_CALLS {
            return self.refuse(format!("calls nest over {MOST_CALLS} deep; write a loop"));
        }
        self.calls.push(function.link.instance);
        let syntax::Function { parameters, body, result, .. } = &function.syntax;
        let value = self.enter(Frame::new(function), parameters, arguments, body, *result);
        self.calls.pop();
        value
    }

    fn enter(
        &mut self,
        frame: Frame,
        parameters: &[Pattern],
        arguments: Vec<Value>,
        body: &Expr,
        result: Option<syntax::Hole>,
    ) -> Flow<Value> {
        if parameters.len() != arguments.len() {
            return self.refuse("it has the wrong number of arguments");
        }
        let outer = std::mem::replace(&mut self.frame, frame);
        let value = self.block(|this, end| {
            this.frame.exit = (end, result);
            parameters
                .iter()
                .zip(arguments)
                .try_for_each(|(pattern, value)| this.bind(pattern, value))?;
            this.value(body).and_then(|value| this.as_declared(value, result))
        });
        self.frame = outer;
        value
    }

    pub(super) fn closure(&mut self, closure: &syntax::Closure) -> Flow<Value> {
        let mut frame = Frame { labels: Vec::new(), ..self.frame.clone() };
        for local in &closure.moved {
            if let Some(Some(Value::Var(var))) = frame.locals.get_mut(*local) {
                let address = self.address(*var);
                *var = self.load(address)?;
            }
        }
        Ok(Value::Closure(Rc::new((closure.clone(), frame))))
    }

    pub(super) fn apply(&mut self, callee: &Value, arguments: Vec<Value>) -> Flow<Value> {
        let Value::Closure(closure) = callee else {
            return self.refuse("this is no closure; write one, as in `|x| f(x)`");
        };
        let (syntax::Closure { parameters, body, result, .. }, frame) = &**closure;
        self.enter(frame.clone(), parameters, arguments, body, *result)
    }

    /// What a hole tells of a call, and the device function that it leads to.
    fn callee<'a>(
        &mut self,
        caller: &'a Linked,
        hole: syntax::Hole,
    ) -> Flow<(&'a Callee, Option<Rc<Linked>>)> {
        let Some(Hole::Call(callee)) = caller.hole(hole) else {
            return self.refuse("a call is missing");
        };
        Ok((callee, callee.device.map(|describe| self.linked(describe)).transpose()?))
    }

    pub(super) fn call(
        &mut self,
        name: &str,
        hole: syntax::Hole,
        arguments: &[Expr],
    ) -> Flow<Value> {
        let caller = self.frame.function.clone();
        let (callee, function) = self.callee(&caller, hole)?;
        let arguments = self.values(arguments)?;
        // A companion is shown a closure of the same signature, but of another type.
        let takes_closure = arguments.iter().any(|argument| matches!(argument, Value::Closure(_)));
        let same = |(a, b): (Item, Item)| a.0 == b.0 || takes_closure && a.path() == b.path();
        match function {
            Some(function) if function.link.item.zip(callee.item).is_some_and(same) => self.inline(&function, arguments),
            _ if callee.probe.is_some() => {
                let operands = arguments.into_iter().map(|argument| self.as_var(argument)).collect::<Flow<_>>()?;
                self.of_numbers(&BuiltIn { name, callee, hole }, operands)
            }
            _ => self.refuse(format!(
                "Rust chooses another `{name}` here than the one with `#[device]`; add `#[device]` to it, or rename one"
            )),
        }
    }

    pub(super) fn method(
        &mut self,
        name: &str,
        hole: syntax::Hole,
        arguments: &[Expr],
    ) -> Flow<Value> {
        let caller = self.frame.function.clone();
        let (callee, function) = self.callee(&caller, hole)?;
        let Some((receiver, arguments)) = arguments.split_first() else {
            return self.refuse("a receiver is missing");
        };
        let Some(function) = function
            .filter(|function| !callee.concrete || function.link.standing != Standing::Hidden)
        else {
            let mutable = name.ends_with("_mut")
                || methods::find("copy_from_slice fill replace swap take", name).is_some();
            let receiver = self.place(receiver, mutable)?;
            return self.built_in(&BuiltIn { name, callee, hole }, receiver, arguments);
        };
        let by_value = name == "into" || callee.ordered && matches!(name, "clamp" | "max" | "min");
        if by_value && matches!(function.syntax.receiver, Receiver::Reference(_)) {
            return self.refuse(format!(
                "Rust may choose the standard `{name}` here, which takes `self`; rename yours"
            ));
        }
        let mutable = function.syntax.receiver == Receiver::Reference(true);
        let place = self.address_of(receiver, mutable).and_then(|place| self.peel(place))?;
        let receiver = match function.syntax.receiver {
            Receiver::Reference(mutable) => self.borrow(place, mutable)?,
            _ => self.load(place)?,
        };
        let arguments = [Value::Var(receiver)].into_iter().chain(self.values(arguments)?).collect();
        self.inline(&function, arguments)
    }

    fn built_in(&mut self, call: &BuiltIn<'_>, receiver: Value, arguments: &[Expr]) -> Flow<Value> {
        let Value::Var(place) = receiver else {
            return self
                .values(arguments)
                .and_then(|arguments| self.of_iterator(call, receiver, &arguments));
        };
        let (behind_reference, place) =
            (matches!(self.target(place)?.0, Ty::Ref(..)), self.peel(place)?);
        let (ty, _) = self.target(place)?;
        let value = match &ty {
            Ty::Number(_) if methods::find(methods::OF_BOOLS, call.name).is_some() => {
                let (condition, arguments) = (self.load(place)?, self.values(arguments)?);
                self.of_bool(call, condition, &arguments)?
            }
            Ty::Number(_) => {
                let operands =
                    [self.load(place)?].into_iter().chain(self.vars(arguments)?).collect();
                self.of_numbers(call, operands)?
            }
            Ty::Group => {
                self.values(arguments).and_then(|arguments| self.of_group(call, &arguments))?
            }
            Ty::Cell(_) => self
                .values(arguments)
                .and_then(|arguments| self.of_cell(call, place, &arguments))?,
            Ty::Array(..) if call.name == "into_iter" && !behind_reference => self
                .load(place)
                .and_then(|array| self.iterator(Value::Var(array)))
                .map(Value::Iterator)?,
            Ty::Array(..) | Ty::Slice(_) | Ty::Column(_) => self
                .values(arguments)
                .and_then(|arguments| self.of_sequence(call, place, &arguments))?,
            _ if matches!(ty, Ty::Option(_)) || ty.is_result() => {
                self.of_option(call, place, arguments)?
            }
            _ => return self.no_method(call, &ty),
        };
        match (&value, &call.callee.result) {
            (Value::Var(var), Some(result)) if self.ty(*var).kind() != result.kind() => {
                self.no_method(call, &ty)
            }
            _ => Ok(value),
        }
    }

    pub(super) fn no_method<T>(
        &self,
        call: &BuiltIn<'_>,
        receiver: &dyn std::fmt::Display,
    ) -> Flow<T> {
        self.refuse(format!(
            "the `{}` that Rust chooses for a `{receiver}` here is not for the device; add `#[device]` to its `impl`, \
             and to its trait if it has one",
            call.name
        ))
    }

    pub(super) fn library(
        &mut self,
        name: &str,
        result: syntax::Hole,
        arguments: &[Expr],
    ) -> Flow<Value> {
        match (name, &self.values(arguments)?[..]) {
            ("swap", [Value::Var(a), Value::Var(b)]) => self.swap(*a, *b),
            ("replace", [Value::Var(place), Value::Var(new)]) => {
                self.replace(*place, *new).map(Value::Var)
            }
            ("min" | "max", [Value::Var(a), Value::Var(b)]) => {
                self.extreme(name == "min", *a, *b).map(Value::Var)
            }
            ("from_fn", [closure]) => {
                let ty = self.declared(result);
                self.tabulate(ty, |this, index| this.apply(closure, vec![Value::Var(index)]))
            }
            _ => self.refuse(format!("a device has no `{name}` for these arguments")),
        }
    }
}
