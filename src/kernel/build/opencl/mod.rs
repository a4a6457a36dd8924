//! Building OpenCL C with the driver's compiler.

mod probe;

use super::{Built, with_defines};
use crate::device::Features;
use crate::error::error;
use crate::info::Aspect;
use crate::kernel::signature::{ForeignType, Indexing, Parameter, ParameterKind, Signature};
use crate::kernel::{Kernel, SourceBundle};
use crate::{Error, Result, sys};
use std::collections::BTreeMap;

/// What the driver tells of a parameter: its name, its type and how it is passed.
type Reported = [String; 3];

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
    let quirks = source.context.get_devices()[0].quirks();
    let link_options = if quirks.linker_forgets_parameters { c"-cl-kernel-arg-info" } else { c"" };
    let (program, log) = sys::Program::build(source.context.handle(), &input, link_options)
        .map_err(|error| blame_device(source, error))?;

    let mut found = Vec::new();
    for symbol in program.symbols()? {
        let handle = program.kernel(&symbol)?.into_direct();
        let reported = handle.parameters()?.as_chunks().0.to_vec();
        found.push((symbol, handle, reported));
    }
    let unknown = found.iter().flat_map(|(.., reported)| reported).filter_map(unknown_type);
    let resolved = probe::resolve(source, &input, &unknown.collect())?;

    let mut kernels = Vec::new();
    for (symbol, handle, reported) in found {
        let parameters = reported.iter().map(|reported| resolved_parameter(reported, &resolved));
        let signature = Signature::new(parameters.collect(), Indexing::OpenCl);
        let name =
            symbol.strip_prefix("_cl_").filter(|_| quirks.renames_kernels).unwrap_or(&symbol);
        kernels.push((Kernel::new(&source.context, name.to_owned(), signature, handle)?, symbol));
    }
    Ok(Built { kernels, log, reloadable: true, ptx: Vec::new(), _program: Some(program) })
}

/// To its compiler, a type that the device lacks is an error in the source.
fn blame_device(source: &SourceBundle, error: Error) -> Error {
    let Error::Build { log } = &error else { return error };
    let is_missed = |aspect: Aspect| {
        let extension = format!("requires cl_khr_{}", aspect.sycl_name());
        log.lines().any(|line| line.contains("error") && line.contains(&extension))
    };
    let needs = Features::of(is_missed);
    let refusal = source.context.get_devices().iter().find_map(|device| {
        let lacking = needs.lacking_on(device)?;
        Some(error!(Unsupported, "this source uses {lacking}, which {device} lacks:\n{log}"))
    });
    refusal.unwrap_or(error)
}

/// The name of a parameter's type or element, if the name alone does not tell what it is.
fn unknown_type(reported: &Reported) -> Option<&str> {
    use ParameterKind::{ConstPointer, Local, Pointer, Value};
    let ([_, ty, _], parameter) = (reported, parameter(reported));
    let has_element = matches!(parameter.kind, Value | Pointer | ConstPointer | Local);
    let name = ty.strip_suffix('*').unwrap_or(ty).trim_end();
    (has_element && parameter.size().is_none() && name != "void").then_some(name)
}

/// The parameter as if it were declared without typedefs.
fn resolved_parameter(reported: &Reported, resolved: &BTreeMap<String, ForeignType>) -> Parameter {
    let ([name, ty, passing], mut declared) = (reported, parameter(reported));
    let is_object = |ty: &&ForeignType| ty.name() == "sampler_t" || ty.name().starts_with("image");
    if let Some(object) = resolved.get(ty).filter(|meaning| meaning.name() != ty).filter(is_object)
    {
        return parameter(&[name.clone(), object.name().to_owned(), passing.clone()]);
    }
    if let Some(element) = resolved.get(declared.type_name()) {
        declared.element = element.clone();
    }
    declared
}

fn parameter([name, ty, passing]: &Reported) -> Parameter {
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
