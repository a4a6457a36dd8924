//! Building SYCL C++ with the runtime's compiler.

use super::spirv::Module;
use super::{Built, Inputs, described, log, with_defines};
use crate::error::error;
use crate::kernel::{Kernel, SourceBundle};
use crate::{Error, Result, sys};
use oneapi_rs_build::{reflect, scan};
use std::collections::BTreeMap;

struct Compiled {
    bundle: sys::Bundle,
    images: Vec<Vec<u8>>,
    log: String,
}

impl reflect::Compiled for Compiled {
    fn images(&self) -> &[Vec<u8>] {
        &self.images
    }
}

pub(super) fn build(source: &SourceBundle, text: &str, inputs: &Inputs) -> Result<Built> {
    let headers: Vec<_> = inputs.user_headers(source).collect();
    let texts: Vec<&str> = [text].into_iter().chain(headers.iter().map(AsRef::as_ref)).collect();
    refuse_what_crashes(&texts)?;
    let folders = source.include_dirs.iter().map(|folder| format!("-I{}", folder.display()));
    // Headers from memory appear in the working directory, where a file elsewhere would not look.
    let folders = folders.chain((!source.headers.is_empty()).then(|| "-iquote.".to_owned()));
    let options: Vec<_> = source
        .options
        .iter()
        .cloned()
        .chain(folders)
        .chain(reflect::options(sys::SONAME).map(String::from))
        .collect();
    let names = &source.instantiations;
    let Compiled { bundle, images, log } =
        reflect::compile(&with_defines(source, text), texts.iter().copied(), names, |text| {
            let input = sys::Source {
                text,
                headers: &source.headers,
                options: &options,
                registered_names: names,
            };
            let (bundle, log) = sys::Bundle::build(source.context.handle(), &input).map_err(
                |error| match error {
                    Error::Build { log } => {
                        Error::Build { log: log::with_advice(log::tidied(&log, text)) }
                    }
                    other => other,
                },
            )?;
            Ok::<_, Error>(Compiled {
                images: bundle.images()?,
                bundle,
                log: log::tidied(&log, text),
            })
        })?;

    let modules: Vec<_> = images.iter().filter_map(|image| Module::parse(image).ok()).collect();
    let descriptions = reflect::descriptions(&images);
    let mut handles = BTreeMap::<String, Kernel>::new();
    let mut kernels = Vec::new();
    // An `extern "C"` kernel and an instantiation are known to the runtime by name, others by symbol.
    for (name, symbol) in
        names.iter().map(|name| (name.clone(), name.clone())).chain(reflect::kernels(&images))
    {
        let key = if bundle.symbol(&name)?.is_some() { &name } else { &symbol };
        let (Some(symbol), Some(description)) = (bundle.symbol(key)?, descriptions.get(&name))
        else {
            continue;
        };
        if let Some(twin) = handles.get(&symbol) {
            if twin.name() == name {
                continue;
            }
            return Err(error!(
                InvalidArgument,
                "`{}` and `{name}` are the same kernel; instantiate it once",
                twin.name()
            ));
        }
        let compiled = modules.iter().find_map(|module| module.signature(&symbol));
        let signature = described::signature(&name, description, compiled)?;
        let kernel = Kernel::new(&source.context, name.clone(), signature, bundle.kernel(key)?)?;
        handles.insert(symbol.clone(), kernel.clone());
        kernels.push((kernel, symbol));
    }
    let reloadable =
        modules.len() == images.len() && !modules.iter().any(Module::has_global_variables);
    Ok(Built { kernels, log, reloadable, _program: None })
}

/// 2026.2's run-time compiler crashes on these.
fn refuse_what_crashes(texts: &[&str]) -> Result<()> {
    const FUNCTIONS: [&str; 2] = ["group_local_memory", "group_local_memory_for_overwrite"];
    for text in
        texts.iter().filter(|text| sys::SONAME.ends_with(".9") && text.contains(FUNCTIONS[0]))
    {
        let text = scan::logical_lines(text);
        let tokens: Vec<_> = scan::tokens(&text).collect();
        if let Some(call) =
            tokens.windows(2).find(|pair| FUNCTIONS.contains(&pair[0]) && pair[1] == "<")
        {
            return Err(error!(
                Unsupported,
                "DPC++ 2026 crashes when it compiles `{}` at run time; use `work_group_static`, or a `work_group_memory` parameter",
                call[0]
            ));
        }
    }
    Ok(())
}
