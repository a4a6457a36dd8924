//! Finding out what the names of types mean. The driver gives structs and typedefs by name alone.
//!
//! So the source is built again with one empty kernel for each name, whose required work-group size
//! spells out the type's size, its alignment and which built-in type it is.

use crate::error::error;
use crate::kernel::SourceBundle;
use crate::kernel::signature::ForeignType;
use crate::{Error, Result, sys};
use std::collections::{BTreeMap, BTreeSet};

const ALWAYS: &str = "1";
const HALF: &str = "defined(cl_khr_fp16)";
const DOUBLE: &str = "defined(cl_khr_fp64)";
const IMAGES: &str = "defined(__IMAGE_SUPPORT__)";
const WRITABLE_3D_IMAGES: &str = "defined(cl_khr_3d_image_writes)";
const READ_WRITE_IMAGES: &str = "defined(__opencl_c_read_write_images)";

const UNIVERSAL_NUMBERS: [&str; 9] =
    ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float"];
const LANES: [&str; 6] = ["", "2", "3", "4", "8", "16"];
const IMAGE_KINDS: [&str; 6] = ["1d", "2d", "3d", "1d_array", "1d_buffer", "2d_array"];

/// A type that a typedef may stand for.
struct BuiltIn {
    /// The preprocessor's condition for the device to have the type. Naming one that it lacks
    /// would fail the build.
    condition: &'static str,
    spelling: String,
    /// What the driver calls a parameter that is declared with `spelling`.
    name: String,
}

fn built_ins() -> Vec<BuiltIn> {
    let mut all = Vec::new();
    let mut add = |condition, spelling: &str, name: &str| {
        all.push(BuiltIn { condition, spelling: spelling.to_owned(), name: name.to_owned() })
    };
    // Any device can point to a `half`, even one that cannot compute with it.
    add(ALWAYS, "half", "half");
    add(HALF, "_Float16", "_Float16");
    add(ALWAYS, "signed char", "char");
    add(ALWAYS, "bool", "bool");
    add(IMAGES, "sampler_t", "sampler_t");
    let universal = UNIVERSAL_NUMBERS.map(|number| (ALWAYS, number));
    for (condition, number) in universal.into_iter().chain([(HALF, "half"), (DOUBLE, "double")]) {
        for name in LANES.map(|lanes| format!("{number}{lanes}")) {
            add(condition, &name, &name);
        }
    }
    for kind in IMAGE_KINDS {
        let name = format!("image{kind}_t");
        let writable = if kind == "3d" { WRITABLE_3D_IMAGES } else { IMAGES };
        add(IMAGES, &format!("__read_only {name}"), &name);
        add(writable, &format!("__write_only {name}"), &name);
        add(READ_WRITE_IMAGES, &format!("__read_write {name}"), &name);
    }
    all
}

/// The type that each of `names` has in `input`, where the compiler tells it.
pub(super) fn resolve(
    source: &SourceBundle,
    input: &sys::Source<'_>,
    names: &BTreeSet<&str>,
) -> Result<BTreeMap<String, ForeignType>> {
    if let Ok(all) = resolve_together(source, input, names) {
        return Ok(all);
    }
    // One incomplete type fails them all. It alone stays unjudged, once the probe is known to work.
    resolve_together(source, input, &["int"].into()).map_err(|cause| {
        error!(
            Unsupported,
            "cannot find out the types of the kernels' parameters, to check launches: {cause}"
        )
    })?;
    let mut all = BTreeMap::new();
    for name in names {
        match resolve_together(source, input, &[*name].into()) {
            Err(Error::Build { .. }) => {}
            other => all.extend(other?),
        }
    }
    Ok(all)
}

fn resolve_together(
    source: &SourceBundle,
    input: &sys::Source<'_>,
    names: &BTreeSet<&str>,
) -> Result<BTreeMap<String, ForeignType>> {
    if names.is_empty() {
        return Ok(BTreeMap::new());
    }
    let built_ins = built_ins();
    let mut text = input.text.to_owned();
    text += &format!("#if {HALF}\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n");
    for (index, name) in names.iter().enumerate() {
        // A size cannot be 0, so 1 stands for no built-in type, and their codes start at 2.
        let tests = built_ins.iter().zip(2..).map(|(BuiltIn { condition, spelling, .. }, code)| {
            format!("#if {condition}\n__builtin_types_compatible_p({name}, {spelling}) ? {code} :\n#endif\n")
        });
        let tests: String = tests.collect();
        text += &format!(
            "kernel __attribute__((reqd_work_group_size(sizeof({name}), __alignof__({name}),\n{tests}1))) void oneapi_rs_probe{index}() {{}}\n"
        );
    }
    let (program, _) =
        sys::Program::build(source.context.handle(), &sys::Source { text: &text, ..*input }, c"")?;
    let device = source.context.get_devices()[0].handle();
    let read = |(index, name): (usize, &str)| {
        let [size, alignment, code] = program
            .kernel(&format!("oneapi_rs_probe{index}"))?
            .limits(device)?
            .required_work_group_size;
        let built_in = code.checked_sub(2).and_then(|index| built_ins.get(index));
        let meaning = built_in.map_or(name, |built_in| &built_in.name);
        Ok((name.to_owned(), ForeignType::new(meaning, size, alignment)))
    };
    names.iter().copied().enumerate().map(read).collect()
}
