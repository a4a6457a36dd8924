//! The probes take `standard.rs` for what the device computes. This runs each of its methods there.

use super::Target;
use super::bits::Bits;
use super::inputs::{AsRead, AsWritten, Body, Call, Input, Template};
use super::probe::{agree, samples};
use super::standard::{self, Standard};
use crate::Result;
use crate::queue::Queue;
use crate::sync::lock;
use oneapi_rs_ir::link::{Callee, Function, Hole, Probe, Standing};
use oneapi_rs_ir::methods;
use oneapi_rs_ir::syntax::{self, Arm, Expr, Literal, Operator, Pattern, Receiver};
use oneapi_rs_ir::types::{Kind, Ty};
use std::any::TypeId;
use std::sync::Mutex;

/// What a result stays if a method gives `None`.
const UNTOUCHED: u64 = 0x1234_5678_9abc_def1;

/// A body whose item holds the number of an arm and three operands. No macro could write it, as it
/// calls each method with every type that the device takes.
#[derive(Default)]
struct Writer {
    holes: Vec<Hole>,
    arms: Vec<Arm>,
}

fn bind(local: usize) -> Pattern {
    Pattern::Bind(local, false, None, Box::new(Pattern::Wild))
}

impl Writer {
    fn hole(&mut self, hole: Hole) -> usize {
        self.holes.push(hole);
        self.holes.len() - 1
    }

    fn constant(&mut self, value: u64) -> Expr {
        Expr::Constant(self.hole(Hole::Constant(Ty::Number(Kind::U64), vec![value])))
    }

    fn call(&mut self, name: &str, operands: Vec<Expr>, result: Kind) -> Expr {
        let probe = Some(Probe(Box::new(move || Ok(result))));
        Expr::Call(
            name.into(),
            self.hole(Hole::Call(Callee { probe, ..Callee::default() })),
            operands,
        )
    }

    fn word(&mut self, at: u64, kind: Kind) -> Expr {
        let word = Expr::Index(Box::new((Expr::Local(1), self.constant(at))), [usize::MAX; 2]);
        if kind == Kind::Bool {
            return Expr::Binary(Operator::Ne, Box::new((word, self.constant(0))), None);
        }
        let to = if kind.is_float() { kind.unsigned() } else { kind };
        let integer = Expr::Cast(Box::new(word), self.hole(Hole::Type(Some(Ty::Number(to)))));
        if kind.is_float() { self.call("from_bits", vec![integer], kind) } else { integer }
    }

    fn arm(&mut self, method: &str, kinds: &[Kind], result: Kind) {
        let operands = kinds.iter().zip(1..).map(|(kind, at)| self.word(at, *kind)).collect();
        let bits = self.call("to_bits", vec![Expr::Local(2)], Kind::U64);
        let store = Expr::Assign(Box::new((Expr::Deref(Box::new(Expr::Local(0))), bits)));
        let value = match method.starts_with("checked_") {
            true => Pattern::Case("Some".into(), Box::new(bind(2))),
            false => bind(2),
        };
        let given = Expr::Matches(value, Box::new(self.call(method, operands, result)));
        let pattern = Pattern::Equal(Literal::Integer(self.arms.len() as i128));
        let body = Expr::If(Box::new((given, store, Expr::unit())));
        self.arms.push(Arm { pattern, guard: None, body });
    }

    fn finish(mut self) -> Function {
        let function = syntax::Function {
            locals: vec![String::new(); 3],
            receiver: Receiver::None,
            parameters: vec![bind(0), bind(1)],
            body: Expr::Match(Box::new(self.word(0, Kind::U64)), self.arms),
            result: None,
            combine: None,
        };
        let (syntax, instance) = (function.to_bytes().leak(), TypeId::of::<Self>());
        Function { syntax, holes: self.holes, instance, item: None, standing: Standing::Sound }
    }
}

#[test]
fn the_standard_methods_are_those_of_the_device() -> Result<()> {
    use Kind::*;
    static NEXT: Mutex<Option<Function>> = Mutex::new(None);
    static TEMPLATE: Template = Template { place: "", spellings: &[""; 3], firsts: &[0, 1, 2] };
    let body = Body { id: TypeId::of::<Writer>(), describe: || lock(&NEXT).take().unwrap() };
    let halves = [F16, Bf16].into_iter().filter(|_| cfg!(feature = "half"));
    let queue = Queue::try_new()?;

    for kind in [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64].into_iter().chain(halves) {
        let mut shapes = vec![vec![kind], vec![kind; 2], vec![kind; 3]];
        shapes.extend([I8, U32, U64].map(|count| vec![kind, count]));
        let (mut writer, mut inputs, mut wanted) = (Writer::default(), Vec::new(), Vec::new());
        for (method, kinds) in methods::OF_NUMBERS
            .split(' ')
            .flat_map(|method| shapes.iter().map(move |kinds| (method, kinds)))
        {
            let mut result = None;
            for operands in samples(kinds) {
                let (expected, exact) = match standard::call(method, &operands, F32) {
                    None => break,
                    Some(Standard::Panics) => continue,
                    Some(Standard::Nothing) => (Bits::of(UNTOUCHED), true),
                    Some(Standard::Exactly(expected)) => (expected, true),
                    Some(Standard::Nearly(expected)) => (expected, false),
                };
                let [a, b, c] = [0, 1, 2].map(|at| operands.get(at).map_or(0, |value| value.bits));
                inputs.push([writer.arms.len() as u64, a, b, c]);
                result = Some(expected.kind);
                wanted.push((method, operands, expected, exact));
            }
            result.into_iter().for_each(|result| writer.arm(method, kinds, result));
        }
        *lock(&NEXT) = Some(writer.finish());

        let (inputs, mut out) =
            (queue.upload(&inputs)?, queue.alloc_filled(wanted.len(), UNTOUCHED)?);
        let (written, read, number) =
            (out.as_mutable_buffer_or_view(), inputs.as_buffer_or_view(), kind as u8);
        // The constant gives each kind a kernel of its own.
        let inputs = &[written.erase(), read.erase(), Input::perhaps_fixed(&number, true)];
        // SAFETY: the body's closure is not used, and the compiler checks the rest.
        unsafe { queue.__each(Call { template: &TEMPLATE, body, inputs }) }?.wait()?;

        assert!(wanted.len() > 1000);
        for ((method, operands, expected, exact), bits) in
            wanted.iter().zip(queue.download(&out)?.wait()?)
        {
            let result = Bits { bits, ..*expected };
            assert!(
                agree(result, *expected, *exact),
                "{method} of {operands:?}: {result}, not {expected}"
            );
        }
    }
    Ok(())
}
