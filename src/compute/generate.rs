//! The SYCL source for one template and one set of types.

use super::template::{Call, Operator, Role};
use super::value::{Bits, Kind, Number};
use std::fmt::Write;

/// How many values one work-group of a reduction combines.
pub(super) const CHUNK: usize = 4096;
/// The work-group size of a reduction on a GPU.
pub(super) const GPU_GROUP: usize = 256;

/// What kind of kernel a body goes into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Each,
    /// On a CPU, one work-item takes each chunk. Elsewhere a work-group shares it.
    Reduce {
        operator: Operator,
        result: Kind,
        cpu: bool,
    },
}

fn literal(value: Bits) -> String {
    let Bits { kind: name, bits } = value;
    match value.number() {
        // By its bits, so that no second compiler rounds it again.
        Number::Float(value) => format!("from_bits<{name}>({bits:#x} /* {value:?} */)"),
        Number::Integer(value) if value < 0 => format!("{name}(-{}ul)", -value),
        Number::Integer(value) => format!("{name}({value}ul)"),
    }
}

/// The kernel `first` takes a reduction's partial results, the length, each buffer (with its
/// length if it is indexed), each captured value, and the flags if it `faults`. A reduction's
/// kernel `rest` combines partial results further. `results` are the types of the probed calls.
pub(super) fn source(call: &Call<'_>, results: &[Kind], form: Form, faults: bool) -> String {
    let mut parameters = String::from("u64 len");
    for (index, buffer) in call.buffers.iter().enumerate() {
        let access = if buffer.written { "" } else { "const " };
        _ = write!(parameters, ", {access}{} *__restrict buffer{index}", buffer.kind);
        if index >= call.template.zipped {
            _ = write!(parameters, ", u64 len{index}");
        }
    }
    for (index, slot) in
        call.slots.iter().enumerate().filter(|(_, slot)| slot.role == Role::Argument)
    {
        _ = write!(parameters, ", u{} captured{index}", 8 * slot.value.kind.passed_size());
    }
    let flags = if faults { ", u32 *flags) {" } else { ") {\nconstexpr auto flags = nullptr;" };

    let fill = |hole: &str| {
        if let Some(index) = hole.strip_prefix("result") {
            return Some(results[index.parse::<usize>().ok()?].to_string());
        }
        let slot = &call.slots[hole.parse::<usize>().ok()?];
        Some(match slot.role {
            Role::Constant => literal(slot.value),
            Role::Argument => format!("from_bits<{}>(captured{hole})", slot.value.kind),
            Role::Type => slot.value.kind.to_string(),
        })
    };
    // Every second piece is a hole.
    let pieces = call.template.body.split('$').enumerate();
    let body: String = pieces
        .map(|(position, piece)| {
            (position % 2 == 1).then(|| fill(piece)).flatten().unwrap_or_else(|| piece.into())
        })
        .collect();

    let kernels = match form {
        Form::Each => format!(
            "KERNEL void first({parameters}{flags}\nfor_each(len, buffer0, [&](u64 index) -> unit {{\n{body}return {{}};\n}});\n}}\n"
        ),
        Form::Reduce { operator, result, .. } => {
            let reduce = format!("reduce<{operator:?}>(len, partial");
            format!(
                "KERNEL void first({result} *__restrict partial, {parameters}{flags}\n\
                 {reduce}, [&](u64 index) -> {result} {{\n{body}\n}});\n}}\n\n\
                 KERNEL void rest({result} *__restrict partial, u64 len, const {result} *__restrict values) {{\n\
                 {reduce}, [&](u64 index) {{ return values[index]; }});\n}}\n"
            )
        }
    };
    let shared = matches!(form, Form::Reduce { cpu: false, .. });
    let group = if shared { GPU_GROUP } else { 1 };
    format!(
        "#define CHUNK {CHUNK}\n#define GROUP {group}\n#include \"oneapi_rs_shapes.hpp\"\n\n{}",
        indented(&kernels)
    )
}

fn indented(text: &str) -> String {
    let mut depth = 0_usize;
    let indent = |line: &str| {
        let margin = "  ".repeat(depth.saturating_sub(line.starts_with('}').into()));
        depth = (depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
        format!("{margin}{line}\n")
    };
    text.lines().map(indent).collect()
}
