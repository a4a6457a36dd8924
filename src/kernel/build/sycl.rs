//! Building SYCL C++ with the runtime's compiler.

use super::spirv::{self, Module};
use super::{Built, Inputs, described, log, ptx, with_defines};
use crate::context::Context;
use crate::device::Device;
use crate::error::error;
use crate::kernel::{Kernel, SourceBundle};
use crate::sync::lock;
use crate::{Error, Result, sys};
use oneapi_rs_toolchain::{reflect, scan};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

/// All that a context has compiled. The runtime notes by a program's address that its
/// `device_global`s are set up, and never forgets; a later program at that address would crash.
type Kept = Mutex<Vec<Arc<sys::Bundle>>>;

pub(super) fn keep(context: &Context, bundle: sys::Bundle) -> Arc<sys::Bundle> {
    let bundle = Arc::new(bundle);
    lock(context.attachment(Kept::default)).push(bundle.clone());
    bundle
}

/// 2026.2's run-time compiler crashes on the built-in behind `get_work_group_scratch_memory`. So
/// there it gets this name, which nothing defines, and only a source that really calls it fails.
const NO_SCRATCH_MEMORY: &str = "oneapi_rs_no_scratch_memory";

const UNOPTIMISED: &str = "-fno-sycl-early-optimizations";
/// The first of the device libraries that 2025's compiler links. Intel's wheels have none of them.
const DEVICE_LIBRARY: &str = "lib/libsycl-crt.bc";

pub(super) struct Compiled {
    bundle: Arc<sys::Bundle>,
    pub(super) images: Vec<Vec<u8>>,
    /// Those of the images that are SPIR-V.
    modules: Vec<Module>,
    pub(super) log: String,
}

impl reflect::Compiled for Compiled {
    fn images(&self) -> &[Vec<u8>] {
        &self.images
    }
}

fn crashes_on_local_memory(source: &SourceBundle) -> bool {
    source.context.get_devices()[0].quirks().compiler_crashes_on_local_memory
}

/// The option that leaves device libraries out, if any must be, and what to say if they are missed.
fn without_libraries(source: &SourceBundle) -> Option<(&'static str, &'static str)> {
    let devices = source.context.get_devices();
    let is_missing = sys::soname().ends_with(".8")
        && sys::runtime_prefix().is_ok_and(|prefix| !prefix.join(DEVICE_LIBRARY).exists());
    if is_missing && !devices[0].quirks().takes_ptx {
        return Some((
            "-fno-sycl-device-lib=all",
            "This runtime lacks lib/libsycl-crt.bc and the other device libraries, so a kernel can call \
             only SYCL's own functions. They come with the compiler: conda-forge's dpcpp_impl_linux-64.",
        ));
    }
    devices.iter().any(|device| device.quirks().optimiser_crashes_driver).then_some((
        "-fno-sycl-device-lib=libc",
        "With DPC++ 2025, `assert` and `rand` would crash this driver, and are left out. Remove them, or \
         install Intel's GPU driver 23.43 or later.",
    ))
}

fn options_of(source: &SourceBundle) -> Vec<String> {
    // 2025.3 takes `-O3` for the Windows option `/O3`, and then for a file.
    let own = source.options.iter().map(|option| {
        option
            .strip_prefix("-O")
            .map_or_else(|| option.clone(), |level| format!("--optimize={level}"))
    });
    let folders = source.include_dirs.iter().map(|folder| format!("-I{}", folder.display()));
    // Headers from memory appear in the working directory, where a file elsewhere would not look.
    let memory = (!source.headers.is_empty()).then(|| "-iquote.".to_owned());
    let scratch = crashes_on_local_memory(source)
        .then(|| format!("-D__sycl_dynamicLocalMemoryPlaceholder={NO_SCRATCH_MEMORY}"));
    let takes_ptx = source.context.get_devices()[0].quirks().takes_ptx;
    let unoptimised = (source.context.get_devices().iter())
        .any(|device| device.quirks().optimiser_crashes_driver)
        .then(|| UNOPTIMISED.to_owned());
    (takes_ptx.then(|| ptx::options(&source.context)).into_iter().flatten())
        .chain(own)
        .chain(folders)
        .chain(memory)
        .chain(scratch)
        .chain(unoptimised)
        .chain(without_libraries(source).map(|(option, _)| option.to_owned()))
        .chain(reflect::options(sys::soname()).map(String::from))
        .collect()
}

/// Runs the compiler once, with `more` options than those of `source`.
pub(super) fn compile(source: &SourceBundle, text: &str, more: &[String]) -> Result<Compiled> {
    let options = &[&options_of(source), more].concat();
    let input = sys::Source {
        text,
        headers: &source.headers,
        options,
        registered_names: &source.instantiations,
    };
    let (bundle, log) =
        sys::Bundle::build(source.context.handle(), &input).map_err(|error| match error {
            Error::Build { log } if log.contains(NO_SCRATCH_MEMORY) => error!(
                Unsupported,
                "DPC++ 2026 cannot compile `get_work_group_scratch_memory` at run time; declare a \
                 `work_group_memory<T[]>` parameter instead, and pass a `Local`"
            ),
            Error::Build { log } if log.contains("does not support the following opcode") => error!(
                Unsupported,
                "this source uses an extension, such as bindless images, that the driver lacks:\n{log}"
            ),
            Error::Build { log } => {
                let libraries = without_libraries(source).map(|(_, advice)| advice);
                Error::Build { log: log::with_advice(log::tidied(&log, text), libraries) }
            }
            other => other,
        })?;
    let bundle = keep(&source.context, bundle);
    let images = bundle.images()?;
    let modules = images.iter().filter_map(|image| Module::parse(image).ok()).collect();
    Ok(Compiled { bundle, images, modules, log: log::tidied(&log, text) })
}

pub(super) fn build(source: &SourceBundle, text: &str, inputs: &Inputs) -> Result<Built> {
    let texts = inputs.texts(source, text);
    let texts: Vec<&str> = texts.iter().map(AsRef::as_ref).collect();
    if crashes_on_local_memory(source) {
        refuse_group_local_memory(&texts)?;
    }
    // The compiler looks once, whichever device it first builds for.
    if Device::get_devices()?.iter().any(|device| device.quirks().compiler_mislays_built_ins) {
        sys::show_compiler_its_library();
    }
    let devices = source.context.get_devices();
    let takes_ptx = devices[0].quirks().takes_ptx;
    if takes_ptx && devices.len() > 1 {
        return Err(error!(
            Unsupported,
            "the CUDA adapter cannot build kernels for a context of {} GPUs; give the queue a context of its \
             own, with `Queue::builder().context(&Context::new(&[device])?)`, or set CUDA_VISIBLE_DEVICES",
            devices.len()
        ));
    }
    // In PTX, one that has a value and no linkage looks like any table.
    let names_a_global = texts.iter().any(|text| text.contains("device_global"));
    let (names, mut options) = (&source.instantiations, Vec::new());
    let Compiled { bundle, images, modules, log } =
        reflect::compile(&with_defines(source, text), texts.clone(), names, |text| {
            let compiled = compile(source, text, &options)?;
            if compiled.modules.iter().any(Module::has_faulty_saturation) {
                // The driver then optimises alone, which is right but can be much slower.
                options.push(UNOPTIMISED.to_owned());
                return compile(source, text, &options);
            }
            match ptx::options_to_inline(&source.context, &compiled.images) {
                Some(more) => compile(source, text, &[&options[..], &more].concat()),
                None => Ok(compiled),
            }
        })
        .map_err(|error| blame_lambdas(error, &texts))?;

    let reloadable = match takes_ptx {
        true => !names_a_global && !images.iter().any(|image| ptx::has_global_variables(image)),
        false => {
            let runs_on_all = |module: &Module| {
                devices.iter().all(|device| module.needs().lacking_on(device).is_none())
            };
            modules.len() == images.len()
                && modules
                    .iter()
                    .all(|module| !module.has_global_variables() && runs_on_all(module))
        }
    };
    let (descriptions, mended) = (reflect::descriptions(&images), mended(source, &images)?);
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
        let module = modules.iter().find(|module| module.signature(&symbol).is_some());
        let compiled = module.and_then(|module| module.signature(&symbol));
        let signature = described::signature(&name, description, compiled)?;
        let handle = match mended.iter().find(|(module, _)| module.signature(&symbol).is_some()) {
            Some((_, bundle)) => bundle.kernel(&symbol)?,
            None => bundle.kernel(key)?,
        };
        let handle = if reloadable { handle.into_direct() } else { handle };
        let needs = module.map(Module::needs).unwrap_or_default();
        let kernel = Kernel::needing(needs, &source.context, name.clone(), signature, handle)?;
        handles.insert(symbol.clone(), kernel.clone());
        kernels.push((kernel, symbol));
    }
    // One that is described and absent was left out, which `get_kernel` explains.
    if kernels.is_empty()
        && !descriptions.values().any(|lines| reflect::is_of_kernel(lines))
        && let Some(advice) = reflect::advice_for_lambdas(texts)
    {
        return Err(error!(InvalidArgument, "cannot use this source: {advice}"));
    }
    let ptx = if takes_ptx { images } else { Vec::new() };
    Ok(Built { kernels, log, reloadable, ptx, _program: None })
}

/// Mending the errors of a source that marks no kernel would not help.
fn blame_lambdas(error: Error, texts: &[&str]) -> Error {
    let is_marked = texts.iter().any(|text| text.contains("SYCL_EXT_ONEAPI_FUNCTION_PROPERTY"));
    match (error, reflect::advice_for_lambdas(texts.iter().copied()).filter(|_| !is_marked)) {
        (Error::Build { log }, Some(advice)) => {
            Error::Build { log: format!("{log}\nBesides, {advice}.") }
        }
        (error, _) => error,
    }
}

/// Builds again those of `images` that the driver has got wrong.
fn mended(source: &SourceBundle, images: &[Vec<u8>]) -> Result<Vec<(Module, sys::Bundle)>> {
    let for_driver = source.options.iter().filter_map(|option| option.strip_prefix("-Xscl-"));
    let options = Vec::from_iter(for_driver.map(|option| format!("-cl-{option}")));
    let wrong = images.iter().filter(|image| spirv::would_share_locals(&source.context, image));
    // SAFETY: the compiler wrote it.
    let build = |image| unsafe { spirv::build_mended(&source.context, image, &options) };
    wrong.map(|image| Ok((Module::parse(image)?, build(image)?.0))).collect()
}

fn refuse_group_local_memory(texts: &[&str]) -> Result<()> {
    const FUNCTIONS: [&str; 2] = ["group_local_memory", "group_local_memory_for_overwrite"];
    for text in texts.iter().filter(|text| text.contains(FUNCTIONS[0])) {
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
