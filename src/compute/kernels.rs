//! The kernels that a context has built for the macros.

use super::generate::{self, Form};
use super::template::{Call, Kind};
use crate::Result;
use crate::context::Context;
use crate::error::error;
use crate::event::Payload;
use crate::info::Aspect;
use crate::kernel::Kernel;
use crate::sync::lock;
use smallvec::SmallVec;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

pub(super) struct Kernels {
    pub(super) first: Kernel,
    /// Only a reduction has it.
    pub(super) rest: Option<Kernel>,
    pub(super) faults: bool,
}

impl Payload for Kernels {}

/// The template's address, and the types that its instance has.
type Key = (usize, Form, SmallVec<[u8; 24]>);
/// Locked while it is built, so that threads share one build and other bodies do not wait for it.
type Entry = Arc<Mutex<Option<Arc<Kernels>>>>;

impl Call<'_> {
    fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.operands
            .iter()
            .map(|operand| operand.kind)
            .chain(self.slots.iter().map(|slot| slot.kind))
    }
}

pub(super) fn get(context: &Context, call: &Call<'_>, form: Form) -> Result<Arc<Kernels>> {
    let known = context.attachment(Mutex::<HashMap<Key, Entry>>::default);
    let key = (
        std::ptr::from_ref(call.template).addr(),
        form,
        call.kinds().map(|kind| kind as u8).collect(),
    );
    let entry = lock(&known).entry(key).or_default().clone();
    let mut entry = lock(&entry);
    match &*entry {
        Some(kernels) => Ok(kernels.clone()),
        None => Ok(entry.insert(Arc::new(build(context, call, form)?)).clone()),
    }
}

fn build(context: &Context, call: &Call<'_>, form: Form) -> Result<Kernels> {
    let place = call.template.place;
    for (kind, aspect) in [(Kind::F64, Aspect::Fp64), (Kind::F16, Aspect::Fp16)] {
        if call.kinds().any(|used| used == kind)
            && let Some(device) = context.get_devices().iter().find(|device| !device.has(aspect))
        {
            return Err(error!(
                Unsupported,
                "the kernel at {place} uses {kind}, which {device} lacks; use f32, in literals too"
            ));
        }
    }
    let faults = call.can_fault();
    let source = generate::source(call, form, faults);
    if std::env::var_os("ONEAPI_RS_PRINT_KERNELS").is_some_and(|value| value != "0") {
        eprintln!("// {place}\n{source}");
    }
    let bundle = context
        .create_kernel_bundle_from_source(&source)?
        .include("oneapi_rs_shapes.hpp", include_str!("shapes.hpp"))
        .include("oneapi_rs_support.hpp", include_str!("support.hpp"))
        // Rust never fuses a product and a sum.
        .option("-ffp-contract=off")
        .build()?;
    let rest = (form != Form::Each).then(|| bundle.get_kernel("rest")).transpose()?;
    Ok(Kernels { first: bundle.get_kernel("first")?, rest, faults })
}
