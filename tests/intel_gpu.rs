//! What can be checked on Intel's GPU driver with no hardware, where kernels are built and launched but
//! never run. `.ci/intel-gpu` runs these, on two GPUs that lack `f64`.

#[allow(dead_code, reason = "most of it serves the tests that need results")]
#[path = "api/support.rs"]
mod support;

use oneapi_rs::algorithm::{self, Operator};
use oneapi_rs::prelude::*;
use oneapi_rs::{Result, exclusive_scan, filter_map, inclusive_scan, map};
use support::*;

const IDS: &str = "
    KERNEL(2) void ids(float *out, int axis) {
        out[ITEM(2).get_global_linear_id()] = ITEM(2).get_local_id(axis) + ITEM(2).get_group(1);
    }";

#[test]
fn each_gpu_is_in_a_group_once() {
    isolated(
        |child| child.env("ONEAPI_DEVICE_SELECTOR", "*:gpu"),
        || {
            assert_eq!(Device::get_devices().unwrap().len(), 4);
            for group in [QueueGroup::of_type(DeviceType::Gpu).unwrap(), QueueGroup::all().unwrap()]
            {
                let backends = group.queues().iter().map(|queue| queue.get_device().get_backend());
                assert_eq!(Vec::from_iter(backends), [Backend::LevelZero; 2]);
            }
        },
    );
}

#[test]
fn no_kind_of_buffer_is_larger_than_kernels_can_address() -> Result<()> {
    let queue = Queue::new();
    let len = queue.get_device().get_info::<info::device::MaxMemAllocSize>()? as usize + 1;
    assert_error!(queue.alloc_shared::<u8>(5 << 30), OutOfMemory, "in one allocation", "several");
    assert_error!(queue.alloc_host::<u8>(len), OutOfMemory, "in one allocation");
    assert_error!(queue.alloc_device::<u8>(len), OutOfMemory, "in one allocation");
    assert_eq!(queue.alloc_shared::<u8>(1 << 20)?.wait()?.len(), 1 << 20);
    assert_eq!(queue.alloc_host::<u8>(1 << 20)?.wait()?.len(), 1 << 20);
    Ok(())
}

/// On Arc, the driver brings it back from the device in a handler of `SIGSEGV`.
#[test]
fn the_host_can_touch_a_shared_buffer_after_a_kernel() -> Result<()> {
    let queue = Queue::new();
    let mut shared = queue.alloc_shared::<u32>(1 << 16)?.wait()?;
    for round in 0..2 {
        each!(&queue, (x in &mut shared) { *x += 1 })?;
        shared[7] = round;
        assert_eq!(std::hint::black_box(&shared[..])[7], round);
    }
    Ok(())
}

#[test]
fn threads_use_shared_buffers_side_by_side() {
    let work = || -> Result<()> {
        let queue = Queue::new();
        (0..100).try_for_each(|round| {
            let mut shared = queue.alloc_shared::<u32>(1024)?.wait()?;
            shared[0] = round;
            queue.prefetch(&shared)?;
            each!(&queue, (x in &mut shared) { *x += 1 })?.wait()
        })
    };
    std::thread::scope(|threads| (0..3).for_each(|_| _ = threads.spawn(|| work().unwrap())));
}

#[test]
fn barriers_in_a_row_outlive_each_other() -> Result<()> {
    for _ in 0..20 {
        let (queue, other) = (Queue::new(), Queue::new());
        let barriers = (0..6).map(|_| queue.barrier()).collect::<Result<Vec<_>>>()?;
        for barrier in barriers {
            other.fill(&mut buffer![&other; 0_u8; 64]?, 1)?.wait()?;
            barrier.wait()?;
        }
    }
    Ok(())
}

#[test]
fn what_needs_f64_is_refused_by_name() -> Result<()> {
    let queue = Queue::new();
    assert_error!(
        each!(&queue, (x in &mut buffer![&queue; 1.0_f64]?) { *x += 1.0 }),
        Unsupported,
        "uses f64"
    );
    let text = format!(
        "{PRELUDE} KERNEL(1) void narrow(float *x) {{ *x *= 3; }}
        namespace wide {{ SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((sycl::ext::oneapi::experimental::single_task_kernel))
        void literal(float *x) {{ *x *= 0.1; }} }}
        template <class T> SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((sycl::ext::oneapi::experimental::single_task_kernel))
        void any(T *x) {{ *x *= 3; }}"
    );
    let source = queue.get_context().create_kernel_bundle_from_source(&text)?;
    let bundle =
        source.instantiate("any<float>").instantiate("any<double>").option("-w").build()?;
    assert_eq!(Vec::from_iter(bundle.kernels().iter().map(Kernel::name)), ["any<float>", "narrow"]);
    for name in ["wide::literal", "any<double>"] {
        assert_error!(bundle.get_kernel(name), Unsupported, name, "uses f64");
    }
    assert_error!(bundle.get_kernel("any<int>"), UnknownKernel);
    if opencl_queue().is_some() {
        let built =
            Kernel::from_opencl(&queue, "kernel void wide(global double *x) { *x *= 3; }", "wide");
        assert_error!(built, Unsupported, "uses f64");
    }
    Ok(())
}

#[test]
fn source_that_would_crash_the_driver_builds_or_is_refused() -> Result<()> {
    let queue = Queue::new();
    launch(
        &queue,
        [4, 4],
        &build(&queue, IDS)?.get_kernel("ids")?,
        (&buffer![&queue; 0.0_f32; 16]?, 1),
    )?;
    let asserting =
        "#include <cassert>\nKERNEL(1) void check(int *x) { assert(x[ITEM(1).get_global_id(0)]); }";
    assert_error!(build(&queue, asserting), Build, "assert");
    Ok(())
}

#[test]
fn opencl_typedefs_and_structs_are_checked() -> Result<()> {
    let Some(queue) = opencl_queue() else { return Ok(()) };
    let text = "typedef float real; typedef ulong16 wide; typedef struct { int all[500]; } large;
        kernel void typed(global real *x, global wide *y, large value) {}";
    let kernel = Kernel::from_opencl(&queue, text, "typed")?;
    assert_eq!(kernel.signature().to_string(), "(float* x, ulong16* y, large value)");
    assert_error!(
        launch(&queue, 1, &kernel, (&buffer![&queue; 1]?, Null, [0; 500])),
        InvalidArgument,
        "(`x`)"
    );
    assert_error!(
        launch(&queue, 1, &kernel, (Null, Null, [0; 499])),
        InvalidArgument,
        "2000 bytes"
    );
    launch(&queue, 1, &kernel, (Null, Null, [0; 500])).map(drop)
}

#[test]
fn a_cached_kernel_launches_on_each_device_and_in_a_graph() -> Result<()> {
    let (context, folder) = (Queue::new().get_context(), tempfile::tempdir().unwrap());
    assert_eq!(context.get_devices().len(), 2);
    let source = context.create_kernel_bundle_from_source(&format!("{PRELUDE}{IDS}"))?;
    let source = source.cache(KernelCache::at(folder.path()));
    let [built, loaded] = [source.build()?, source.build()?];
    assert!(!built.is_from_cache() && loaded.is_from_cache());
    let [built, loaded] = [built.get_kernel("ids")?, loaded.get_kernel("ids")?];
    for device in context.get_devices() {
        assert_eq!(loaded.get_info(device)?, built.get_info(device)?);
        let queue = Queue::builder().device(device).build()?;
        let mut out = buffer![&queue; 0.0_f32; 16]?;
        launch(&queue, [4, 4], &loaded, (&mut out, 1))?.wait()?;
        // SAFETY: there is one element for each work-item.
        let graph = Graph::record(&queue, |recorder| unsafe {
            recorder.launch([4, 4], &loaded, (&mut out, 1))
        })?;
        queue.replay(&graph, &mut out)?.wait()?;
    }
    Ok(())
}

/// On Level Zero, an event here behaves as after a hang: it reads unfinished for ever, and a wait returns.
#[test]
fn an_await_ends_when_only_a_wait_can_tell() -> Result<()> {
    let queue = Queue::new();
    let event = queue.fill(&mut buffer![&queue; 0_u8; 64]?, 1)?;
    if queue.get_device().get_backend() == Backend::LevelZero {
        assert_ne!(event.status()?, EventStatus::Complete);
    }
    futures::executor::block_on(event)
}

fn algorithms_of<T: Scalar + PartialOrd>(
    queue: &Queue,
    len: usize,
    range: std::ops::Range<T>,
) -> Result<()> {
    let (mut keys, mut values) = (buffer![queue; T::zeroed(); len]?, buffer![queue; 0.0_f32; len]?);
    let mut positions = buffer![queue; 0_u32; len]?;
    algorithm::sort(queue, &mut keys)?;
    algorithm::sort_pairs(queue, &mut keys, &mut values)?;
    algorithm::argsort(queue, &keys, &mut positions)?;
    algorithm::lower_bound(queue, &keys, &keys, &mut positions)?;
    algorithm::upper_bound(queue, &keys, &keys, &mut positions)?;
    algorithm::histogram(queue, &keys, range.clone(), &mut positions.view_mut(..100))?;
    algorithm::histogram(queue, &keys, range, &mut positions)?;
    drop(algorithm::unique(queue, &keys)?);
    drop(algorithm::reduce_by_key(queue, Operator::Sum, &keys, &values)?);
    queue.wait()
}

#[test]
fn algorithms_build_for_narrow_keys() -> Result<()> {
    algorithms_of(&Queue::new(), 70_000, 0.0_f32..1.0)
}

#[test]
fn algorithms_build_for_wide_keys() -> Result<()> {
    algorithms_of(&Queue::new(), 70_000, -5_i64..1000)
}

/// The sizes reach each size of tile, slices, and both thin forms.
#[test]
fn products_build() -> Result<()> {
    let queue = Queue::new();
    for [m, k, n] in [[4096, 16, 4096], [20, 8192, 20], [300, 300, 2], [2, 300, 300]] {
        let [a, b, mut c] = [m * k, k * n, m * n].map(|len| buffer![&queue; 0.0_f32; len].unwrap());
        algorithm::matmul(&queue, &a, &b, &mut c, [m, k, n])?;
    }
    let (a, mut c) = (buffer![&queue; 1.0_f64; 64]?, buffer![&queue; 0.0; 64]?);
    assert_error!(algorithm::matmul(&queue, &a, &a, &mut c, [8; 3]), Unsupported, "uses f64");
    queue.wait()
}

#[test]
fn the_macros_build() -> Result<()> {
    let (queue, len) = (Queue::new(), 70_000);
    let mut x = map!(&queue, (index i in 0..len) { i as u32 })?;
    let mut sums = buffer![&queue; 0.0_f32; len]?;
    inclusive_scan!(&queue, Sum => &mut sums, (&x in &x) { x as f32 })?;
    exclusive_scan!(&queue, Max => &mut sums, (&x in &x) { x as f32 })?;
    reduce!(&queue, Min => &mut sums.view_mut(..7000), (&x in &x) { x as f32 })?;
    drop(
        reduce!(&queue, Combine((0, 0), |a, b| if b.0 > a.0 { b } else { a }), (index i, &x in &x) { (x, i) })?,
    );
    drop(filter_map!(&queue, (&x in &x) { (x > 5).then_some(x) })?);
    algorithm::sum_by_key(&queue, &x, &buffer![&queue; 1.0_f32; len]?, &mut sums.view_mut(..100))?;
    algorithm::sort_by!(&queue, &mut x, |a, b| a % 7 < b % 7)?;
    drop(algorithm::partition!(&queue, &mut x, |x| x % 2 == 0)?);
    queue.wait()
}
