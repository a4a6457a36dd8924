//! The compiler's passes, with no device. A device function stands for a body.
//!
//! `SNAPSHOTS=write` updates `printed.txt`.

use oneapi_rs::__private::Type;
use oneapi_rs::prelude::*;
use oneapi_rs_ir::elaborate::{Refusal, elaborate};
use oneapi_rs_ir::link::{Input, Kernel, Part, Task};
use oneapi_rs_ir::print::{self, Target};
use oneapi_rs_ir::program::Program;
use oneapi_rs_ir::prove::{Verdict, verdicts};
use oneapi_rs_ir::types::{Kind, Ty};
use oneapi_rs_ir::words;

#[device]
fn window(i: usize, out: &mut f32, all: &[f32], &width: &usize) {
    *out = 0.0;
    for k in 0..width {
        *out += all[i + k];
    }
}

fn compile(element: Kind, written: bool) -> Result<Program, Refusal> {
    let buffer = |part, written| Input::Buffer { element: Ty::Number(element), part, written };
    let width = Input::Value(Ty::Number(Kind::U64));
    let inputs =
        vec![Input::Index, buffer(Part::Element, written), buffer(Part::Whole, false), width];
    let body = window::__describe_window(Type::new(), Type::new()).finish();
    elaborate(Kernel { body, inputs, firsts: Vec::new(), task: Task::Each, result: Ty::unit() })
}

#[test]
fn the_source_is_as_listed_and_includes_no_other_header() {
    let target = Target {
        processor: print::Processor::Cpu { long_rows: false, one_run: false },
        loses_negations: true,
        merges_variables: false,
        has_warps: false,
        looks_back: true,
        exact_range: true,
        reorders_float_loops: true,
    };
    let text = print::source(&compile(Kind::F32, true).unwrap(), &[true], target).text;
    if std::env::var_os("SNAPSHOTS").is_some_and(|value| value == "write") {
        return std::fs::write("printed.txt", text).unwrap();
    }
    assert_eq!(text, include_str!("printed.txt"));
    assert!(print::HEADERS.iter().all(|(_, header)| !header.contains("#include <")));
}

#[test]
fn a_check_is_proved_exactly_if_no_item_can_fail_it() {
    let program = compile(Kind::F32, true).unwrap();
    let verdict = |items, len, width| {
        let mut launch = [0; words::INPUTS + 2 * words::BUFFER + 1];
        launch[words::ITEMS] = items;
        (launch[words::INPUTS + words::BUFFER + 1], launch[words::INPUTS + 2 * words::BUFFER]) =
            (len, width);
        verdicts(&program, Some(&launch))
    };
    assert_eq!(verdict(10, 12, 3), [Verdict::Proved]);
    assert_eq!(verdict(10, 11, 3), [Verdict::Unknown]);
    assert_eq!(verdict(10, u64::MAX, u64::MAX), [Verdict::Unknown]);
    assert_eq!(verdict(10, 0, 0), [Verdict::Unreached]);
    assert_eq!(program.overwritten, [1]);
}

#[test]
fn the_validator_trusts_no_description() {
    let problem = |element, written| compile(element, written).unwrap_err().problem;
    assert!(problem(Kind::F32, false).contains("a `&f32` where a `&mut f32` is needed"));
    assert!(problem(Kind::U8, true).contains("a `&mut u8` where a `&mut f32` is needed"));
}
