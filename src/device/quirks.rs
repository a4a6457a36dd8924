//! Where runtimes and drivers depart from SYCL, and which devices that concerns.
//!
//! A workaround asks this table, never the backend or the release, and the shim is told what it
//! needs. One that costs nothing is applied everywhere and has no row.

use crate::info::{Backend, DeviceType};
use oneapi_rs_toolchain::release;

const INTEL: u32 = 0x8086;
const POCL: &str = "Portable Computing Language";
/// The build of Intel's GPU driver in Ubuntu 24.04, which DPC++ 2025 supports. Debian 12 has 24595.
const SUPPORTED_BUILD: u32 = 27_642;
/// Those of 22.43, which come with IGC 1.0.12504.
const RECURSING_BUILDS: std::ops::Range<u32> = 24_558..25_000;

/// What serves a device.
pub(super) struct Driver<'a> {
    pub(super) backend: Backend,
    pub(super) kind: DeviceType,
    pub(super) vendor: u32,
    pub(super) version: &'a str,
    pub(super) platform: &'a str,
}

impl Driver<'_> {
    /// Intel's GPU driver is `22.43.24595` to OpenCL, and `1.3.24595` or `1.6.31294+12` to Level Zero.
    fn build(&self) -> Option<u32> {
        self.version.split(['.', '+']).nth(2)?.parse().ok()
    }
}

/// What must be worked around on one device. Each was seen with DPC++ 2025.3 or 2026.2.
#[derive(Clone, Copy)]
pub(crate) struct Quirks {
    /// After a fault on the GPU, every event fails or reads unfinished for ever. So CUDA itself is
    /// asked about an unfinished one, and a command's success proves that of all before it.
    pub(crate) fault_is_permanent: bool,
    /// After the GPU has hung, an event reads unfinished for ever, and only a blocking wait fails.
    pub(crate) hang_shows_only_in_a_wait: bool,
    /// It grants host and shared memory above its largest allocation, of which kernels, with their
    /// offsets of 32 bits, would touch the wrong elements.
    pub(crate) grants_too_much: bool,
    /// On a card with memory of its own, a thread that touches shared memory can deadlock with one that
    /// submits. So shared buffers get host memory.
    pub(crate) shared_memory_deadlocks: bool,
    /// An in-order queue's barrier gets the event before it. If that is another barrier's, the adapter
    /// releases it too often. So a barrier is a fill of one byte.
    pub(crate) barriers_share_events: bool,
    /// A queue can wait for the host without holding up others. Level Zero's would wait on the GPU, on an
    /// engine that the host's work may need, so there the thread that submits does that work itself.
    pub(crate) takes_gates: bool,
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
    /// Of a context's binaries, only the first device's can be had.
    pub(crate) gives_one_binary: bool,
    /// The driver's compiler crashes on an id that is read through a cast pointer, as 2025.3's optimiser
    /// and device libraries read them.
    pub(crate) crashes_on_cast_ids: bool,
    /// So SYCL source is built without those two.
    pub(crate) optimiser_crashes_driver: bool,
    /// The driver's compiler may recurse without end; see `sys/gpu_compiler.rs`.
    pub(crate) compiler_recurses: bool,
    /// SYCL source becomes PTX, which is reloaded inside a SYCLBIN.
    pub(crate) takes_ptx: bool,
    /// The most work-groups along each axis, from the fastest on. The adapter cuts a count to 32 bits.
    pub(crate) most_groups: [usize; 3],
    /// The most bytes of local memory that a kernel can declare, whatever the device has.
    pub(crate) most_declared_local_memory: usize,
    /// Submitting blocks inside the driver once a queue has so many unfinished steps; and a profiling one.
    pub(crate) most_pending_steps: [usize; 2],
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
    /// In a kernel that tests whether a work-item is past the end, every store is masked, which takes twice as
    /// long on AMD's processors. The driver takes a range that is no multiple of the work-group instead.
    pub(crate) masks_tested_items: bool,
    /// The optimiser adds up a loop's floats in another order than the source has.
    pub(crate) reorders_float_loops: bool,
    /// All work-items get the last one's value of a negated float that is kept across a barrier.
    pub(crate) barriers_lose_negations: bool,
    /// Its usual way of looping over a group's work-items gets some kernels with barriers wrong, and
    /// never ends on others. So it is told to take its other way.
    pub(crate) miscompiles_barriers: bool,
    /// That way gives all work-items one copy of a variable whose address is kept across a barrier.
    pub(crate) barriers_merge_variables: bool,
    /// All work-groups get the same copy of the local memory that a kernel declares, if the SPIR-V says
    /// that its source was C++.
    pub(crate) shares_local_variables: bool,
    /// It keeps the variables of all of a group's work-items on one thread's stack, and crashes if that is
    /// too small.
    pub(crate) stacks_whole_groups: bool,
    /// The `free` that SYCL uses waits for the last command of every queue, and crashes if another thread is
    /// still submitting that. Memory is freed only after its last use, so the other `free` will do.
    pub(crate) waiting_free_crashes: bool,
    /// It allocates an image only at its first use, and crashes if that fails.
    pub(crate) allocates_images_late: bool,
    /// It puts `_cl_` before the name of an OpenCL C kernel that is called as a built-in function is.
    pub(crate) renames_kernels: bool,
    /// It forgets the kernels' parameters unless its linker too is told to keep them. Others refuse that.
    pub(crate) linker_forgets_parameters: bool,
    /// The run-time compiler's optimiser turns a test of a product, such as `a * b / b != a`, into an
    /// instruction that SPIR-V lacks, and then fails or ends the process. So only the driver optimises
    /// generated kernels.
    pub(crate) optimiser_outruns_spirv: bool,
    /// The run-time compiler crashes on `group_local_memory` and on work-group scratch memory.
    pub(crate) compiler_crashes_on_local_memory: bool,
}

impl Quirks {
    /// `soname` is the runtime's file name, which tells its year.
    pub(super) fn of(driver: &Driver<'_>, soname: &str, release: &str) -> Self {
        let Driver { backend, kind, vendor, .. } = *driver;
        let level_zero = backend == Backend::LevelZero;
        let intel_gpu = vendor == INTEL && kind == DeviceType::Gpu;
        let old_intel_gpu =
            intel_gpu && driver.build().is_some_and(|build| build < SUPPORTED_BUILD);
        let (opencl, cuda) = (backend == Backend::OpenCl, backend == Backend::Cuda);
        let (pocl, release_2026) = (driver.platform == POCL, soname.ends_with(".9"));
        let cpu_driver = opencl && kind == DeviceType::Cpu && !pocl;
        Self {
            fault_is_permanent: cuda,
            hang_shows_only_in_a_wait: level_zero,
            grants_too_much: intel_gpu,
            shared_memory_deadlocks: old_intel_gpu && opencl,
            barriers_share_events: level_zero && !release_2026,
            takes_gates: opencl,
            waiter_runs_tasks: cpu_driver,
            queue_release_deadlocks: cpu_driver,
            copy_between_devices_deadlocks: opencl,
            lacks_peer_query: opencl,
            image_1d_limit_is_buffers: cuda,
            launches_directly: opencl || cuda,
            reloads_binaries: opencl || level_zero || cuda && release::is_known(release),
            gives_one_binary: level_zero,
            crashes_on_cast_ids: old_intel_gpu,
            optimiser_crashes_driver: old_intel_gpu && !release_2026,
            compiler_recurses: intel_gpu
                && driver.build().is_some_and(|build| RECURSING_BUILDS.contains(&build)),
            takes_ptx: cuda,
            most_groups: if cuda { [i32::MAX as usize, 65_535, 65_535] } else { [usize::MAX; 3] },
            most_declared_local_memory: if cuda { 48 << 10 } else { usize::MAX },
            most_pending_steps: if cuda { [1021, 340] } else { [usize::MAX; 2] },
            started_groups_go_on: cuda || cpu_driver,
            links_built_ins_late: cuda && !release_2026,
            built_ins_have_other_features: cuda && release.starts_with("2026.2."),
            compiler_crashes_on_structs: cuda && release.starts_with("2026.2."),
            compiler_mislays_built_ins: cuda && release.starts_with("2026.2."),
            divides_roughly: kind != DeviceType::Cpu && (opencl || level_zero),
            disk_cache_spoils_syclbins: cuda,
            masks_tested_items: cpu_driver,
            reorders_float_loops: cpu_driver,
            barriers_lose_negations: cpu_driver,
            miscompiles_barriers: pocl,
            barriers_merge_variables: pocl,
            shares_local_variables: pocl,
            stacks_whole_groups: pocl,
            waiting_free_crashes: pocl,
            allocates_images_late: pocl,
            renames_kernels: pocl,
            linker_forgets_parameters: pocl,
            optimiser_outruns_spirv: opencl || level_zero,
            compiler_crashes_on_local_memory: release_2026,
        }
    }
}

#[cfg(test)]
#[test]
fn intels_gpu_driver_is_told_by_its_build() {
    let quirks = |backend, version| {
        let driver =
            Driver { backend, kind: DeviceType::Gpu, vendor: INTEL, version, platform: "" };
        Quirks::of(&driver, "libsycl.so.8", "2025.3.2")
    };
    for (version, is_old) in [
        ("22.43.24595", true),
        ("1.3.24595", true),
        ("1.6.31294+12", false),
        ("25.18.033578", false),
    ] {
        assert_eq!(quirks(Backend::LevelZero, version).crashes_on_cast_ids, is_old, "{version}");
    }
    let backends = [Backend::OpenCl, Backend::LevelZero, Backend::Cuda];
    let limits = backends.map(|backend| quirks(backend, "").image_1d_limit_is_buffers);
    assert_eq!(limits, [false, false, true]);
}
