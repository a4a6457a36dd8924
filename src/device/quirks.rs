//! Where runtimes and drivers depart from SYCL, and which devices that concerns.
//!
//! A workaround asks this table, never the backend or the release, and the shim is told what it
//! needs. One that costs nothing is applied everywhere and has no row.

use crate::info::{Backend, DeviceType};
use oneapi_rs_toolchain::release;

/// What must be worked around on one device. Each was seen with DPC++ 2025.3 or 2026.2.
#[derive(Clone, Copy)]
pub(crate) struct Quirks {
    /// After a fault on the GPU, every event fails or reads unfinished for ever. So CUDA itself is
    /// asked about an unfinished one, and a command's success proves that of all before it.
    pub(crate) fault_is_permanent: bool,
    /// A waiting thread is put to run an out-of-order queue's tasks, and among them another thread's
    /// wait for that queue, which then waits for itself. So such a wait stays out of the driver until
    /// the command has ended. Exit waits alone.
    pub(crate) waiter_runs_tasks: bool,
    /// The driver's worker holds a queue for a moment after a command has ended. If that is the
    /// last reference, it waits for itself and all later commands hang. So no queue is released.
    pub(crate) queue_release_deadlocks: bool,
    /// The adapter stages a copy between two devices, and deadlocks freeing the stage in a callback.
    pub(crate) copy_between_devices_deadlocks: bool,
    /// The adapter has no notion of peers, and cannot be asked about them.
    pub(crate) lacks_peer_query: bool,
    /// The limit of a 1-D image is reported as that of an image buffer.
    pub(crate) image_1d_limit_is_buffers: bool,
    /// SYCL's handler and events cost more than the driver's own launch, which an in-order queue
    /// can use instead.
    pub(crate) launches_directly: bool,
    /// SYCL can make a kernel of the driver's binary, so this crate's own cache works. Elsewhere
    /// the runtime's far slower one is switched on.
    pub(crate) reloads_binaries: bool,
    /// SYCL source becomes PTX, which is reloaded inside a SYCLBIN.
    pub(crate) takes_ptx: bool,
    /// The most work-groups along each axis, from the fastest on. The adapter cuts a count to 32 bits.
    pub(crate) most_groups: [usize; 3],
    /// The most bytes of local memory that a kernel can declare, whatever the device has.
    pub(crate) most_declared_local_memory: usize,
    /// It promises more than SYCL does: a work-group that has started goes on, whatever the others do.
    /// NVIDIA says so of a block, and DPC++ reports "parallel" progress for OpenCL's CPUs.
    pub(crate) started_groups_go_on: bool,
    /// The run-time compiler links SYCL's built-in functions only after it has optimised.
    pub(crate) links_built_ins_late: bool,
    /// It links them in time, but they were compiled for another GPU, so it does not inline them.
    pub(crate) built_ins_have_other_features: bool,
    /// Its back end crashes on a kernel that takes a struct, if that is compiled for a recent GPU.
    pub(crate) compiler_crashes_on_structs: bool,
    /// It looks for the built-ins in the wrong place, and so builds nothing; see `sys/compiler.rs`.
    pub(crate) compiler_mislays_built_ins: bool,
    /// `f32` division and `sqrt` may be off in the last bits, unless the driver is asked to round them.
    pub(crate) divides_roughly: bool,
    /// Asked for a program's binary, the adapter gives its address. The runtime's disk cache stores
    /// that for a SYCLBIN, which then never loads again.
    pub(crate) disk_cache_spoils_syclbins: bool,
    /// The optimiser adds up a loop's floats in another order than the source has.
    pub(crate) reorders_float_loops: bool,
    /// All work-items get the last one's value of a negated float that is kept across a barrier.
    pub(crate) barriers_lose_negations: bool,
    /// The run-time compiler's optimiser turns a test of a product, such as `a * b / b != a`, into an
    /// instruction that SPIR-V lacks, and then fails or ends the process. So only the driver optimises
    /// generated kernels.
    pub(crate) optimiser_outruns_spirv: bool,
    /// The run-time compiler crashes on `group_local_memory` and on work-group scratch memory.
    pub(crate) compiler_crashes_on_local_memory: bool,
}

impl Quirks {
    /// `soname` is the runtime's file name, which tells its year.
    pub(super) fn of(backend: Backend, kind: DeviceType, soname: &str, release: &str) -> Self {
        let (opencl, cuda) = (backend == Backend::OpenCl, backend == Backend::Cuda);
        let (cpu_driver, release_2026) =
            (opencl && kind == DeviceType::Cpu, soname.ends_with(".9"));
        Self {
            fault_is_permanent: cuda,
            waiter_runs_tasks: cpu_driver,
            queue_release_deadlocks: cpu_driver,
            copy_between_devices_deadlocks: opencl,
            lacks_peer_query: opencl,
            image_1d_limit_is_buffers: !opencl,
            launches_directly: opencl || cuda,
            reloads_binaries: opencl || cuda && release::is_known(release),
            takes_ptx: cuda,
            most_groups: if cuda { [i32::MAX as usize, 65_535, 65_535] } else { [usize::MAX; 3] },
            most_declared_local_memory: if cuda { 48 << 10 } else { usize::MAX },
            started_groups_go_on: cuda || cpu_driver,
            links_built_ins_late: cuda && !release_2026,
            built_ins_have_other_features: cuda && release.starts_with("2026.2."),
            compiler_crashes_on_structs: cuda && release.starts_with("2026.2."),
            compiler_mislays_built_ins: cuda && release.starts_with("2026.2."),
            divides_roughly: !cpu_driver && (opencl || backend == Backend::LevelZero),
            disk_cache_spoils_syclbins: cuda,
            reorders_float_loops: cpu_driver,
            barriers_lose_negations: cpu_driver,
            optimiser_outruns_spirv: opencl || backend == Backend::LevelZero,
            compiler_crashes_on_local_memory: release_2026,
        }
    }
}
