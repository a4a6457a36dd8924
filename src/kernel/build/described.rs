//! Signatures from the descriptions that `reflect.hpp`, in `oneapi-rs-toolchain`, has SYCL's
//! compiler write.

use crate::Result;
use crate::error::error;
use crate::kernel::signature::{
    ForeignType, Hidden, Indexing, Parameter, ParameterKind, Signature,
};

/// Of one description. A parameter takes about 150 bytes.
const MAX_BYTES: usize = 4 << 20;
/// Types that the runtime passes in its own way, as several hidden arguments.
const SPECIAL: [&str; 6] = [
    "sycl::accessor<",
    "sycl::local_accessor<",
    "sycl::stream",
    "sycl::kernel_handler",
    "sycl::ext::oneapi::experimental::annotated_",
    "sycl::ext::oneapi::experimental::dynamic_",
];
const EXPERIMENTAL: &str = "sycl::ext::oneapi::experimental::";
const WORK_GROUP_MEMORY: &str = "sycl::ext::oneapi::experimental::work_group_memory<";

/// The signature of the kernel that `lines` describe. `compiled` is what its SPIR-V shows.
///
/// # Errors
/// If the lines are malformed, or disagree with the SPIR-V.
pub fn signature(
    kernel: &str,
    lines: &[String],
    compiled: Option<&Signature>,
) -> Result<Signature> {
    if lines.iter().map(|line| line.len() + 1).sum::<usize>() > MAX_BYTES {
        return Err(error!(
            Unsupported,
            "the description of kernel `{kernel}` is over the limit of 4 MiB; give it fewer parameters, or types with shorter names"
        ));
    }
    let unreadable =
        || error!(Runtime, "the compiler's description of kernel `{kernel}` cannot be read");
    let [names, marks, lines @ ..] = lines else { return Err(unreadable()) };
    let dimensions = marks.parse::<usize>().ok().filter(|marks| *marks <= 4);
    let dimensions = dimensions.ok_or_else(unreadable)?.checked_sub(1);
    let mut parameters: Vec<_> =
        lines.chunks(8).map(parameter).collect::<Option<_>>().ok_or_else(unreadable)?;

    // PTX has none.
    give_names(&mut parameters, names);
    let mut hidden = None;
    if let Some(compiled) = compiled.map(Signature::parameters) {
        match compiled.get(parameters.len()..) {
            Some([]) => take_names(&mut parameters, compiled),
            // The pieces of a parameter that was taken apart have names, and scratch memory has none.
            Some([last]) if last.kind == ParameterKind::Local && last.name().is_none() => {
                take_names(&mut parameters, compiled);
                hidden = Some(Hidden::ScratchMemory);
            }
            // A launch is then refused with that parameter's name, which tells more.
            _ if parameters.iter().any(|ours| ours.kind == ParameterKind::Unsupported) => {}
            _ => hidden = Some(Hidden::Other),
        }
    }
    Ok(Signature { parameters, indexing: Indexing::Sycl(dimensions), hidden })
}

/// The parameters and the result of the host function that `lines` describe.
pub(crate) fn function(
    name: &str,
    lines: &[String],
) -> Result<(Vec<Parameter>, Option<Parameter>)> {
    let mut parameters = signature(name, lines, None)?.parameters;
    let result = parameters.pop();
    give_names(&mut parameters, &lines[0]);
    Ok((parameters, result))
}

/// `names` were read from the source's text, and so may be another function's.
fn give_names(parameters: &mut [Parameter], names: &str) {
    if names.split(',').count() == parameters.len() {
        parameters
            .iter_mut()
            .zip(names.split(','))
            .for_each(|(parameter, name)| parameter.name = name.to_owned());
    }
}

fn take_names(parameters: &mut [Parameter], compiled: &[Parameter]) {
    use ParameterKind::{ConstPointer, Pointer, Value};
    // SPIR-V names local memory, images and samplers after the insides of their classes.
    let named = parameters.iter_mut().zip(compiled).filter(|(_, theirs)| {
        matches!(theirs.kind, Value | Pointer | ConstPointer) && theirs.name().is_some()
    });
    named.for_each(|(ours, theirs)| ours.name.clone_from(&theirs.name));
}

fn parameter(lines: &[String]) -> Option<Parameter> {
    let [passing, held_bytes, types @ ..] = lines else { return None };
    let (whole, element) = types.split_at_checked(3)?;
    let (whole, element) = (foreign_type(whole)?, foreign_type(element)?);
    Some(match passing.as_str() {
        "const" => Parameter::new("", ParameterKind::ConstPointer, element),
        "mutable" => Parameter::new("", ParameterKind::Pointer, element),
        other if other != "value" => return None,
        _ if whole.name().starts_with(WORK_GROUP_MEMORY) => Parameter {
            fixed_bytes: held_bytes.parse().ok()?,
            ..Parameter::new("", ParameterKind::Local, element)
        },
        _ if whole.name() == "sycl::sampler" => Parameter::sampler(""),
        _ if whole.name().starts_with("sycl::accessor<")
            && whole.name().contains("target::image")
            && !whole.name().contains("image_array") =>
        {
            // The dimensions come just before the access mode.
            let (before, mode) = whole.name().split_once(", sycl::access::mode::")?;
            Parameter::image(
                "",
                before.rsplit(' ').next()?.parse().ok().filter(|count| (1..=3).contains(count))?,
                mode.starts_with("read,"),
            )
        }
        _ if SPECIAL.iter().any(|start| whole.name().starts_with(start)) => {
            Parameter::new("", ParameterKind::Unsupported, whole)
        }
        _ => (whole.name().strip_prefix(EXPERIMENTAL).and_then(Parameter::image_handle))
            .unwrap_or_else(|| Parameter::new("", ParameterKind::Value, whole)),
    })
}

fn foreign_type(lines: &[String]) -> Option<ForeignType> {
    let [function, size, alignment] = lines else { return None };
    let name = function.split_once("[T = ")?.1.strip_suffix(']')?.replace("sycl::_V1::", "sycl::");
    ForeignType::checked(&name, size.parse().ok()?, alignment.parse().ok()?)
}
