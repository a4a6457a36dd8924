//! The kernels that a context has built for the macros.

use super::inputs::Call;
use super::launch::Packed;
use super::shapes;
use super::value::TypeOf;
use crate::context::Context;
use crate::device::{Device, Features};
use crate::error::error;
use crate::event::Payload;
use crate::info::Aspect;
use crate::info::device::MaxParameterSize;
use crate::kernel::build::on_stack_of;
use crate::kernel::{Kernel, KernelBundle};
use crate::queue::{BuildCell, Queue};
use crate::sync::{Chain, lock};
use crate::{Error, Result, fork, sys};
use oneapi_rs_ir::elaborate::{Refusal, elaborate};
use oneapi_rs_ir::link::Task;
use oneapi_rs_ir::print::{self, Parameter, Plan, Processor, Role};
use oneapi_rs_ir::program::Program;
use oneapi_rs_ir::prove::{self, Verdict};
use oneapi_rs_ir::types::Kind;
use oneapi_rs_ir::{link, words};
use smallvec::SmallVec;
use std::any::TypeId;
use std::sync::{Arc, Mutex};

/// How many kernels one body may get, for launches of which different things can be proved.
const MOST_VARIANTS: usize = 3;
/// A launch with fewer items is not worth another kernel.
const WORTH_A_KERNEL: u64 = 256;
/// As many as fit a kernel's description; see `reflect.hpp`.
const MOST_PARAMETERS: usize = 600;

/// A prime, as addresses are multiples of 8.
const CHAINS: usize = 251;

/// What kind of kernel a body goes into.
#[derive(Clone, Copy)]
pub(super) struct Form {
    /// One use of a macro has one task, and each instance one type of result.
    pub(super) task: Task,
    pub(super) result: TypeOf,
    pub(super) processor: Processor,
}

/// One body, for one set of types.
pub(super) struct Compiled {
    pub(super) program: Program,
    pub(super) inputs: Vec<link::Input>,
    pub(super) place: &'static str,
    pub(super) processor: Processor,
    /// It is for this device, and for the others of its context that have the same limits.
    device: Device,
    /// The words on which a proof depends.
    relevant: Vec<usize>,
    /// They are filled from the first on.
    variants: [BuildCell<Arc<Variant>>; MOST_VARIANTS],
    last: Mutex<Option<Choice>>,
}

/// The relevant words of a launch, its variant, and whether that may take its fast way.
type Choice = (Vec<u64>, Arc<Variant>, bool);

/// The kernels of a body. They are right for every launch, and faster for those of which its facts are proved.
pub(super) struct Variant {
    /// The first is [`Role::First`].
    kernels: Vec<(Role, Kernel)>,
    pub(super) parameters: Vec<Parameter>,
    pub(super) plan: Plan,
    pub(super) looks_back: bool,
    /// Whether its fast way leaves the flags alone.
    silent: bool,
    assumes: Vec<bool>,
    /// The most work-items whose variables a driver's thread can hold.
    most_stacked: usize,
}

impl Payload for Variant {}

/// A body with one set of types and of values that are compiled in.
struct Entry {
    key: (TypeId, Processor, bool),
    device: Device,
    constants: SmallVec<[u64; 4]>,
    body: BuildCell<Arc<Compiled>>,
}

/// Every launch looks here, so it takes no lock. The address of a macro's use picks the chain.
struct Bodies([Chain<Entry>; CHAINS]);

pub(super) fn get<'a>(
    queue: &'a Queue,
    call: &Call<'_>,
    packed: &Packed,
    form: Form,
) -> Result<&'a Arc<Compiled>> {
    fork::refuse_child()?;
    let device = queue.device();
    let Bodies(chains) =
        queue.context().attachment(|| Bodies(std::array::from_fn(|_| Chain::default())));
    let key = (call.body.id, form.processor, packed.merged);
    let entry = chains[std::ptr::from_ref(call.template).addr() % CHAINS].find_or_push(
        |entry| {
            let suits = || entry.device == *device || entry.device.limits() == device.limits();
            (entry.key == key && entry.constants == packed.compiled && suits()).then_some(entry)
        },
        || Entry {
            key,
            device: device.clone(),
            constants: packed.compiled.clone(),
            body: BuildCell::default(),
        },
    );
    if let Some(body) = entry.body.get() {
        return Ok(body);
    }
    let (device, place, describe) = (device.clone(), call.template.place, call.body.describe);
    let inputs: Vec<_> = call.inputs.iter().map(|input| input.describe()).collect();
    let firsts = if packed.merged { call.template.firsts.to_vec() } else { Vec::new() };
    let (task, result) = (form.task, (form.result)(&mut Default::default()));
    entry.body.get_or_build(move || {
        let kernel =
            || link::Kernel { body: describe(), inputs: inputs.clone(), firsts, task, result };
        compile(&device, place, &inputs, form.processor, kernel).map(Arc::new)
    })
}

/// The compiler recurses on expressions.
fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    on_stack_of(64, sys::Need { code: 64, data: 16 }, work)
}

fn compile(
    device: &Device,
    place: &'static str,
    inputs: &[link::Input],
    processor: Processor,
    kernel: impl FnOnce() -> link::Kernel + Send,
) -> Result<Compiled> {
    for input in inputs {
        if let link::Input::Group(size, _) = input {
            shapes::check_group(device, size, place)?;
        }
    }
    let mut program = on_large_stack(|| {
        elaborate(kernel()).map_err(|Refusal { site, problem }| {
            let culprit = if site.text.is_empty() {
                String::new()
            } else {
                format!(" `{}` ({})", site.text, site.place)
            };
            error!(Unsupported, "the kernel at {place} cannot run{culprit}: {problem}")
        })
    })?;
    let needs = Features::of(|aspect| match aspect {
        Aspect::Fp64 => program.uses(Kind::F64),
        Aspect::Fp16 => program.uses(Kind::F16),
        _ => false,
    });
    if let Some(lacking) = needs.lacking_on(device) {
        return Err(error!(
            Unsupported,
            "the kernel at {place} uses {lacking}, which {device} lacks; use f32, in literals too"
        ));
    }
    if matches!(processor, Processor::Gpu { .. }) {
        program.allow_narrow_indices();
    }
    let relevant = prove::relevant_words(&program);
    let (device, inputs, (variants, last)) = (device.clone(), inputs.to_vec(), Default::default());
    Ok(Compiled { program, inputs, place, processor, device, relevant, variants, last })
}

impl Variant {
    fn find(&self, role: Role) -> Option<&Kernel> {
        self.kernels.iter().find(|(own, _)| *own == role).map(|(_, kernel)| kernel)
    }

    /// The kernel that has `role` in a launch with these words. The plan must have it.
    pub(super) fn kernel(&self, role: Role, words: &[u64]) -> &Kernel {
        let sure =
            self.find(Role::Sure).filter(|_| role == Role::First && words[words::PROVED] != 0);
        sure.or(self.find(role)).expect("the source has the kernels of its plan")
    }

    /// Whether a launch with these words may write its flags.
    pub(super) fn may_report(&self, words: &[u64]) -> bool {
        words[words::PROVED] == 0 || !self.silent
    }

    /// The largest work-group that the body can have on `queue`.
    pub(super) fn most_items(&self, queue: &Queue) -> Result<usize> {
        let mut own =
            self.kernels.iter().filter(|(role, _)| matches!(role, Role::First | Role::Sure));
        own.try_fold(self.most_stacked, |most, (_, kernel)| {
            Ok(kernel
                .limits_in(queue.context().handle(), queue.device())?
                .work_group_size
                .min(most))
        })
    }

    fn holds(&self, verdicts: &[Verdict]) -> bool {
        self.assumes
            .iter()
            .zip(verdicts)
            .all(|(assumed, verdict)| !assumed || *verdict != Verdict::Unknown)
    }

    /// How many proved facts it makes no use of.
    fn wasted(&self, verdicts: &[Verdict]) -> usize {
        self.assumes
            .iter()
            .zip(verdicts)
            .filter(|(assumed, verdict)| !**assumed && **verdict == Verdict::Proved)
            .count()
    }
}

impl Compiled {
    /// Whether its last work-groups are cut short, so that no work-item need test whether it has an item.
    pub(super) fn has_exact_range(&self) -> bool {
        matches!(self.processor, Processor::Cpu { .. }) && self.device.quirks().masks_tested_items
    }

    /// Whether a launch with these words may take the fast way of `variant`.
    pub(super) fn proves(&self, variant: &Variant, words: &[u64]) -> bool {
        variant.holds(&prove::verdicts(&self.program, Some(words)))
    }

    /// The kernel for a launch, and whether it may take its fast way.
    pub(super) fn choose(
        self: &Arc<Self>,
        context: &Context,
        words: &[u64],
    ) -> Result<(Arc<Variant>, bool)> {
        let key = self.relevant.iter().map(|word| words[*word]);
        if let Some((last, variant, proved)) = &*lock(&self.last)
            && key.clone().eq(last.iter().copied())
        {
            return Ok((variant.clone(), *proved));
        }
        let verdicts = prove::verdicts(&self.program, Some(words));
        let (variant, proved) = loop {
            let built: SmallVec<[_; MOST_VARIANTS]> =
                self.variants.iter().map_while(BuildCell::get).collect();
            let suitable = built.iter().filter(|variant| variant.holds(&verdicts));
            let best = suitable.min_by_key(|variant| variant.wasted(&verdicts));
            let may_build = built.len() < MOST_VARIANTS && words[words::ITEMS] >= WORTH_A_KERNEL;
            match (best, built.first()) {
                (Some(best), _) if !may_build || best.wasted(&verdicts) == 0 => {
                    break (*best, true);
                }
                (None, Some(any)) if !may_build || !verdicts.contains(&Verdict::Proved) => {
                    break (*any, false);
                }
                _ => {}
            }
            // What this launch does not reach is assumed as before.
            let assumes = verdicts.iter().enumerate().map(|(fact, verdict)| match verdict {
                Verdict::Unreached => built.iter().any(|variant| variant.assumes[fact]),
                other => *other == Verdict::Proved,
            });
            let (body, context, assumes) = (self.clone(), context.clone(), assumes.collect());
            // Another thread may fill the place first, with a variant for its own launch.
            self.variants[built.len()]
                .get_or_build(move || body.build(&context, assumes).map(Arc::new))?;
        };
        *lock(&self.last) = Some((key.collect(), variant.clone(), proved));
        Ok((variant.clone(), proved))
    }

    fn build(&self, context: &Context, assumes: Vec<bool>) -> Result<Variant> {
        let (device, quirks) = (&self.device, self.device.quirks());
        let target = print::Target {
            processor: self.processor,
            reorders_float_loops: quirks.reorders_float_loops,
            loses_negations: quirks.barriers_lose_negations,
            merges_variables: quirks.barriers_merge_variables,
            has_warps: quirks.takes_ptx,
            looks_back: shapes::looks_back(device),
            exact_range: self.has_exact_range(),
        };
        let print::Source { text, kernels, parameters, plan, local_memory, private_memory } =
            on_large_stack(|| Ok(print::source(&self.program, &assumes, target)))?;
        if std::env::var_os("ONEAPI_RS_PRINT_KERNELS").is_some_and(|value| value != "0") {
            eprintln!("// {}\n{text}", self.place);
        }
        let blame = || self.blame_parameters(&parameters);
        if let Some(error) = (parameters.len() > 4 * MOST_PARAMETERS).then(blame).flatten() {
            return Err(error);
        }
        let most = device.limits().local_memory.min(quirks.most_declared_local_memory);
        if self.program.group.is_some() && local_memory > most {
            return Err(error!(
                Unsupported,
                "the kernel at {} needs {local_memory} bytes of local memory, and {device} gives it at most {most}; \
                 use smaller groups or tiles",
                self.place
            ));
        }
        let stack = if quirks.stacks_whole_groups { sys::thread_stack() / 2 } else { usize::MAX };
        let most_stacked = stack / private_memory.max(1);
        if most_stacked < plan.fold.map_or(1, |fold| fold.tile().1.max(print::LANES)) {
            return Err(error!(
                Unsupported,
                "the variables of the kernel at {} take up to {private_memory} bytes for each item, which is too \
                 much for the stacks of {device}; use smaller arrays, or raise `ulimit -s`",
                self.place
            ));
        }
        let bundle =
            build_with_headers(context, &text).map_err(|error| blame().unwrap_or(error))?;
        let kernels = kernels.into_iter().map(|role| Ok((role, bundle.get_kernel(&role.name())?)));
        Ok(Variant {
            kernels: kernels.collect::<Result<_>>()?,
            parameters,
            plan,
            looks_back: target.looks_back,
            silent: self.program.is_silent_given(&assumes),
            assumes,
            // Sizes are rounded to powers of two.
            most_stacked: 1 << most_stacked.ilog2(),
        })
    }

    /// The likely cause of a failed build, if the parameters are more than a kernel is sure to take.
    fn blame_parameters(&self, parameters: &[Parameter]) -> Option<Error> {
        let (count, bytes) = (
            parameters.len(),
            parameters.iter().map(|parameter| parameter.size.unwrap_or(8)).sum(),
        );
        let device = Some(&self.device).filter(|device| {
            count > MOST_PARAMETERS
                || device.get_info::<MaxParameterSize>().is_ok_and(|most| most < bytes)
        })?;
        Some(error!(
            Unsupported,
            "the kernel at {} has {count} arguments, of {bytes} bytes, which is too many for {device}; each captured \
             number is one, so upload large arrays or make them `const`",
            self.place
        ))
    }
}

/// Builds a source that includes the compiler's headers.
pub(crate) fn build_with_headers(context: &Context, text: &str) -> Result<KernelBundle> {
    let quirks = context.get_devices().iter().map(|device| device.quirks());
    let mut source = context.create_kernel_bundle_from_source(text)?;
    if quirks.clone().any(|quirks| quirks.optimiser_outruns_spirv) {
        source = source.option("-fno-sycl-early-optimizations");
    }
    // `-Xs` hands the driver what follows it, behind a dash.
    if quirks.clone().any(|quirks| quirks.divides_roughly) {
        source = source.option("-Xscl-fp32-correctly-rounded-divide-sqrt");
    }
    if quirks.clone().any(|quirks| quirks.compiler_recurses) && !sys::end_compilers_recursion() {
        source = source.option("-Xscl-opt-disable");
    }
    (print::HEADERS.into_iter().fold(source, |source, (name, text)| source.include(name, text)))
        // Rust never fuses a product and a sum, and its loops need not end.
        .option("-ffp-contract=off")
        .option("-fno-finite-loops")
        // Atomics move an element as words of another type.
        .option("-fno-strict-aliasing")
        .option("-fbracket-depth=100000")
        .build()
}
