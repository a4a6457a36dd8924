//! The kernels that a context has built for the macros.

use super::generate::{self, Form};
use super::template::Call;
use super::value::Kind;
use crate::context::Context;
use crate::error::error;
use crate::event::Payload;
use crate::info::Aspect;
use crate::info::device::MaxParameterSize;
use crate::kernel::Kernel;
use crate::sync::lock;
use crate::{Error, Result, fork};
use smallvec::SmallVec;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

/// One body, built for one set of types.
pub(super) struct Compiled {
    pub(super) first: Kernel,
    /// Only a reduction has it.
    pub(super) rest: Option<Kernel>,
    pub(super) faults: bool,
}

impl Payload for Compiled {}

/// The template's address, and the types and methods that its instance has.
type Key = (usize, Form, SmallVec<[u8; 24]>, SmallVec<[usize; 4]>);
/// Locked while it is built, so that threads share one build and other bodies do not wait for it.
type Entry = Arc<Mutex<Option<Arc<Compiled>>>>;

impl Call<'_> {
    fn kinds(&self) -> impl Iterator<Item = Kind> {
        let buffers = self.buffers.iter().map(|buffer| buffer.kind);
        buffers.chain(self.slots.iter().map(|slot| slot.value.kind))
    }
}

pub(super) fn get(context: &Context, call: &Call<'_>, form: Form) -> Result<Arc<Compiled>> {
    fork::refuse_child()?;
    let known = context.attachment(Mutex::<HashMap<Key, Entry>>::default);
    let key = (
        std::ptr::from_ref(call.template).addr(),
        form,
        call.kinds().map(|kind| kind as u8).collect(),
        call.probes.iter().map(|probe| probe.address()).collect(),
    );
    let entry = lock(&known).entry(key).or_default().clone();
    let mut entry = lock(&entry);
    match &*entry {
        Some(kernels) => Ok(kernels.clone()),
        None => Ok(entry.insert(Arc::new(build(context, call, form)?)).clone()),
    }
}

fn build(context: &Context, call: &Call<'_>, form: Form) -> Result<Compiled> {
    let place = call.template.place;
    let results = call.probes.iter().map(|probe| probe.check(place)).collect::<Result<Vec<_>>>()?;
    for (kind, aspect) in [(Kind::F64, Aspect::Fp64), (Kind::F16, Aspect::Fp16)] {
        if call.kinds().chain(results.iter().copied()).any(|used| used == kind)
            && let Some(device) = context.get_devices().iter().find(|device| !device.has(aspect))
        {
            return Err(error!(
                Unsupported,
                "the kernel at {place} uses {kind}, which {device} lacks; use f32, in literals too"
            ));
        }
    }
    let faults = call.can_fault();
    let source = generate::source(call, &results, form, faults);
    if std::env::var_os("ONEAPI_RS_PRINT_KERNELS").is_some_and(|value| value != "0") {
        eprintln!("// {place}\n{source}");
    }
    let reorders = context.get_devices().iter().any(|device| device.quirks().reorders_float_loops);
    let bundle = context
        .create_kernel_bundle_from_source(&source)?
        .include("oneapi_rs_shapes.hpp", include_str!("shapes.hpp"))
        .include("oneapi_rs_support.hpp", include_str!("support.hpp"))
        // Rust never fuses a product and a sum.
        .option("-ffp-contract=off")
        .option(if reorders { "-DREORDERS_FLOAT_LOOPS" } else { "-UREORDERS_FLOAT_LOOPS" })
        // Each operator of a long sum is a call around the last. rustc has the lower limit then.
        .option("-fbracket-depth=1000000")
        .build()
        .map_err(|error| blame_arguments(context, call).unwrap_or(error))?;
    let rest = (form != Form::Each).then(|| bundle.get_kernel("rest")).transpose()?;
    Ok(Compiled { first: bundle.get_kernel("first")?, rest, faults })
}

/// The likely cause of a failed build, if the arguments are more than a kernel is sure to take.
fn blame_arguments(context: &Context, call: &Call<'_>) -> Option<Error> {
    /// As many as fit a kernel's description; see `reflect.hpp`.
    const MOST: usize = 600;
    let (captures, words) = (call.captures(), 3 + 2 * call.buffers.len() - call.template.zipped);
    let values: usize = captures.iter().map(|capture| capture.kind.passed_size()).sum();
    let (count, bytes) = (captures.len() + words, values + size_of::<u64>() * words);
    let device = context.get_devices().iter().find(|device| {
        count > MOST || device.get_info::<MaxParameterSize>().is_ok_and(|most| most < bytes)
    })?;
    Some(error!(
        Unsupported,
        "the kernel at {} has {count} arguments, of {bytes} bytes, which is too many for {device}; each mention \
         of a captured value or buffer is one, so copy what is used often into a `let` in the body",
        call.template.place
    ))
}
