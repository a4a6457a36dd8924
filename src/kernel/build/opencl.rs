//! Building OpenCL C with the driver's compiler.

use super::{Built, with_defines};
use crate::kernel::signature::{ForeignType, Indexing, Parameter, ParameterKind, Signature};
use crate::kernel::{Kernel, SourceBundle};
use crate::{Result, sys};
use std::collections::{BTreeMap, BTreeSet};

const NUMBERS: [&str; 10] =
    ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"];
const LANES: [&str; 6] = ["", "2", "3", "4", "8", "16"];

pub(super) fn build(source: &SourceBundle, text: &str) -> Result<Built> {
    let folders = source.include_dirs.iter().map(|folder| format!("-I \"{}\"", folder.display()));
    let options: Vec<_> = source
        .options
        .iter()
        .cloned()
        .chain(folders)
        .chain(["-cl-kernel-arg-info".to_owned()])
        .collect();
    let text = with_defines(source, text);
    let input = sys::Source {
        text: &text,
        headers: &source.headers,
        options: &options,
        registered_names: &[],
    };
    let (program, log) = sys::Program::build(source.context.handle(), &input)?;

    let mut found = Vec::new();
    for symbol in program.symbols()? {
        let handle = program.kernel(&symbol)?.into_direct();
        let parameters: Vec<_> = handle.parameters()?.as_chunks().0.iter().map(parameter).collect();
        found.push((symbol, handle, parameters));
    }
    let unknown = found.iter().flat_map(|kernel| &kernel.2).filter(|parameter| {
        matches!(
            parameter.kind,
            ParameterKind::Value
                | ParameterKind::Pointer
                | ParameterKind::ConstPointer
                | ParameterKind::Local
        ) && parameter.size().is_none()
            && parameter.type_name() != "void"
    });
    let unknown: BTreeSet<_> = unknown.map(Parameter::type_name).collect();
    // One incomplete type fails them all. It alone stays unjudged.
    let resolved = resolve(source, &input, &unknown).unwrap_or_else(|_| {
        unknown
            .iter()
            .flat_map(|name| resolve(source, &input, &[*name].into()).unwrap_or_default())
            .collect()
    });

    let mut kernels = Vec::new();
    for (symbol, handle, mut parameters) in found {
        for parameter in &mut parameters {
            if let Some(element) = resolved.get(parameter.type_name()) {
                parameter.element = element.clone();
            }
        }
        let signature = Signature { parameters, indexing: Indexing::OpenCl };
        kernels.push((Kernel::new(&source.context, symbol.clone(), signature, handle)?, symbol));
    }
    Ok(Built { kernels, log, reloadable: true, _program: Some(program) })
}

fn parameter([name, ty, passing]: &[String; 3]) -> Parameter {
    if let Some(index) =
        ["image1d_t", "image2d_t", "image3d_t"].iter().position(|image| ty == image)
    {
        return Parameter::image(name, index + 1, passing == "const");
    }
    if ty == "sampler_t" {
        return Parameter::sampler(name);
    }
    let pointee = ty.strip_suffix('*').map(str::trim_end);
    let kind = match passing.as_str() {
        "value" if ty != "queue_t" => ParameterKind::Value,
        // Other kinds of image are global too.
        _ if pointee.is_none() && (ty.starts_with("image") || passing == "value") => {
            ParameterKind::Unsupported
        }
        "const" => ParameterKind::ConstPointer,
        "local" => ParameterKind::Local,
        _ => ParameterKind::Pointer,
    };
    // For a typedef of a pointer, the driver does not tell the element.
    let element =
        pointee.unwrap_or(if matches!(kind, ParameterKind::Value | ParameterKind::Unsupported) {
            ty
        } else {
            "void"
        });
    Parameter::new(name, kind, ForeignType::new(element, 0, 1))
}

/// The driver gives structs and typedefs by name alone. So the source is built again with one
/// empty kernel for each, whose required work-group size spells out the size, the alignment and
/// the kind of number.
fn resolve(
    source: &SourceBundle,
    input: &sys::Source<'_>,
    names: &BTreeSet<&str>,
) -> Result<BTreeMap<String, ForeignType>> {
    if names.is_empty() {
        return Ok(BTreeMap::new());
    }
    let numbers: Vec<_> =
        NUMBERS.iter().flat_map(|number| LANES.map(|lanes| format!("{number}{lanes}"))).collect();
    let mut text = input.text.to_owned();
    for (index, name) in names.iter().enumerate() {
        let tests = numbers.iter().zip(1..).map(|(number, code)| {
            format!(" + {code} * __builtin_types_compatible_p({name}, {number})")
        });
        let number: String = tests.collect();
        text += &format!(
            "kernel __attribute__((reqd_work_group_size(sizeof({name}), __alignof__({name}), 1{number}))) void oneapi_rs_probe{index}() {{}}\n"
        );
    }
    let (program, _) =
        sys::Program::build(source.context.handle(), &sys::Source { text: &text, ..*input })?;
    let device = source.context.get_devices()[0].handle();
    let read = |(index, name): (usize, &str)| {
        let [size, alignment, code] = program
            .kernel(&format!("oneapi_rs_probe{index}"))?
            .limits(device)?
            .required_work_group_size;
        let number = code.checked_sub(2).and_then(|index| numbers.get(index));
        Ok((
            name.to_owned(),
            ForeignType::new(number.map_or(name, String::as_str), size, alignment),
        ))
    };
    names.iter().copied().enumerate().map(read).collect()
}
