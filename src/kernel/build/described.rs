//! Signatures from the descriptions that `reflect.hpp`, in `oneapi-rs-build`, has SYCL's compiler write.

use crate::Result;
use crate::error::error;
use crate::kernel::signature::{ForeignType, Indexing, Parameter, ParameterKind, Signature};

/// Types that the runtime passes in its own way, as several hidden arguments.
const SPECIAL: [&str; 7] = [
    "sycl::accessor<",
    "sycl::local_accessor<",
    "sycl::stream",
    "sycl::sampler",
    "sycl::kernel_handler",
    "sycl::ext::oneapi::experimental::annotated_",
    "sycl::ext::oneapi::experimental::dynamic_",
];
const WORK_GROUP_MEMORY: &str = "sycl::ext::oneapi::experimental::work_group_memory<";

/// The signature, without parameter names, of the kernel that `lines` describe.
pub(super) fn signature(kernel: &str, lines: &[String]) -> Result<Signature> {
    let parse = || {
        let (mark, lines) = lines.split_first()?;
        let dimensions = mark.parse::<usize>().ok()?.checked_ilog2()?.checked_sub(8).filter(|dimensions| *dimensions <= 3);
        let parameters = lines.chunks(8).map(parameter).collect::<Option<_>>()?;
        Some(Signature { parameters, indexing: Indexing::Sycl(dimensions.map(|dimensions| dimensions as usize)) })
    };
    parse().ok_or_else(|| error!(Runtime, "the compiler's description of kernel `{kernel}` cannot be read"))
}

fn parameter(lines: &[String]) -> Option<Parameter> {
    let [passing, held_bytes, types @ ..] = lines else { return None };
    let (whole, element) = types.split_at_checked(3)?;
    let (whole, element) = (foreign_type(whole)?, foreign_type(element)?);
    Some(match passing.as_str() {
        "const" => Parameter::new("", ParameterKind::ConstPointer, element),
        "mutable" => Parameter::new("", ParameterKind::Pointer, element),
        _ if whole.name().starts_with(WORK_GROUP_MEMORY) => Parameter { fixed_bytes: held_bytes.parse().ok()?, ..Parameter::new("", ParameterKind::Local, element) },
        _ if SPECIAL.iter().any(|start| whole.name().starts_with(start)) => Parameter::new("", ParameterKind::Unsupported, whole),
        _ => Parameter::new("", ParameterKind::Value, whole),
    })
}

fn foreign_type(lines: &[String]) -> Option<ForeignType> {
    let [function, size, alignment] = lines else { return None };
    let name = function.split_once("[T = ")?.1.strip_suffix(']')?.replace("sycl::_V1::", "sycl::");
    Some(ForeignType::new(&name, size.parse().ok()?, alignment.parse().ok()?))
}

/// Takes the names from the `compiled` kernel. If that has other parameters, as for a struct that
/// holds an accessor, our arguments would not line up, so none can be passed.
pub(super) fn copy_names(signature: &mut Signature, compiled: &Signature) {
    if signature.parameters.len() == compiled.parameters.len() {
        signature.parameters.iter_mut().zip(&compiled.parameters).for_each(|(ours, theirs)| ours.name.clone_from(&theirs.name));
    } else if signature.parameters.iter().all(|parameter| parameter.kind != ParameterKind::Unsupported) {
        signature.parameters.iter_mut().for_each(|parameter| parameter.kind = ParameterKind::Unsupported);
    }
}
