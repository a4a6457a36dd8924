//! Launches of SYCL kernels are checked, whether those were just compiled or come from the cache.

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::kernel::ParameterKind;
use oneapi_rs::prelude::*;
use std::sync::LazyLock;

const SOURCE: &str = r#"
    #include <sycl/sycl.hpp>
    namespace X = sycl::ext::oneapi::experimental;
    struct Pair { float a; int b; };
    using real = float;

    KERNEL(1) void iota(real start, long unused, float *out) {
        out[ITEM(1).get_global_id(0)] = start + ITEM(1).get_global_id(0);
    }
    KERNEL(1) void mixed(Pair pair, sycl::float4 v, bool flag, const sycl::float2 *in, const void *any, float *out) {
        *out = pair.a + pair.b + v.w() + flag + (in ? in->y() : 1000) + (any ? 0 : 10000);
    }
    KERNEL(1) void reverse(int *data, X::work_group_memory<int[]> tile, X::work_group_memory<char[8]> fixed) {
        auto item = ITEM(1);
        size_t i = item.get_local_id(0);
        tile[i] = data[item.get_global_id(0)];
        sycl::group_barrier(item.get_group());
        data[item.get_global_id(0)] = tile[item.get_local_range(0) - 1 - i];
    }
    KERNEL(2) [[sycl::reqd_work_group_size(2, 4)]] void shaped(int *out) {
        *out = 10 * ITEM(2).get_local_range(0) + ITEM(2).get_local_range(1);
    }
    KERNEL(1) void last_id(unsigned long *out) {
        if (ITEM(1).get_global_id(0) + 1 == ITEM(1).get_global_range(0)) *out = ITEM(1).get_global_id(0);
    }
    extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((X::single_task_kernel)) void once(const int *in, int *out) { *out += *in; }
"#;

/// As compiled, and as loaded again.
static BUNDLES: LazyLock<[KernelBundle; 2]> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let source = Queue::new()
        .get_context()
        .create_kernel_bundle_from_source(&format!("{PRELUDE}{SOURCE}"))
        .unwrap();
    let bundles =
        [(); 2].map(|()| source.clone().cache(KernelCache::at(folder.path())).build().unwrap());
    assert_eq!(
        bundles.each_ref().map(KernelBundle::is_from_cache),
        [false, caching_queue().is_some()]
    );
    bundles
});

fn kernels(name: &str) -> [Kernel; 2] {
    BUNDLES.each_ref().map(|bundle| bundle.get_kernel(name).unwrap())
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Pair(f32, i32);

#[test]
fn signatures_have_exact_types_names_and_dimensions() -> Result<()> {
    for kernel in kernels("iota") {
        assert_eq!(kernel.signature().to_string(), "(float start, long unused, float* out)");
        assert_eq!(kernel.signature().dimensions(), Some(1));
    }
    for kernel in kernels("mixed") {
        use ParameterKind::*;
        let found: Vec<_> = kernel
            .signature()
            .parameters()
            .iter()
            .map(|p| (p.kind(), p.size().unwrap_or(0)))
            .collect();
        assert_eq!(
            found,
            [
                (Value, 8),
                (Value, 16),
                (Value, 1),
                (ConstPointer, 8),
                (ConstPointer, 0),
                (Pointer, 4)
            ]
        );
        let device = Queue::new().get_device();
        let info = kernel.get_info(&device)?;
        assert!(
            (64..=device.get_info::<info::device::MaxWorkGroupSize>()?)
                .contains(&info.work_group_size)
        );
        assert!(
            info.sub_group_size.is_power_of_two() && info.preferred_work_group_size_multiple > 0,
            "{info:?}"
        );
    }
    Ok(())
}

#[test]
fn wrong_arguments_are_named_and_spoil_no_later_launch() -> Result<()> {
    let queue = Queue::new();
    for iota in &kernels("iota") {
        let (out, integers) = (buffer![&queue; 0.0_f32; 2]?, buffer![&queue; 0_u32; 2]?);
        launch(&queue, 2, iota, (5.0_f32, 0_i64, &out))?;
        assert_error!(
            launch(&queue, 2, iota, (1.0_f32, 0_i64)),
            InvalidArgument,
            "parameter 2 (`out`)",
            "takes 3 arguments",
            "got 2"
        );
        assert_error!(
            launch(&queue, 2, iota, (1.0_f32, 0_i64, &out, 1)),
            InvalidArgument,
            "too many",
            "got 4"
        );
        assert_eq!(
            launch(&queue, 2, iota, (2.5, 0_i64, &out)).unwrap_err().to_string(),
            "kernel `iota`, parameter 0 (`start`): expected float, got f64; write 2.5_f32"
        );
        assert_error!(
            launch(&queue, 2, iota, (1_u32, 0_i64, &out)),
            InvalidArgument,
            "expected float, got u32"
        );
        assert_error!(
            launch(&queue, 2, iota, (1.0_f32, 7, &out)),
            InvalidArgument,
            "(`unused`)",
            "write 7_i64"
        );
        assert_error!(
            launch(&queue, 2, iota, (1.0_f32, 0_u64, &out)),
            InvalidArgument,
            "expected long, got u64"
        );
        assert_error!(
            launch(&queue, 2, iota, (1.0_f32, &out, &out)),
            InvalidArgument,
            "expected long, got a buffer of f32"
        );
        assert_error!(
            launch(&queue, 2, iota, (1.0_f32, 0_i64, 0_u64)),
            InvalidArgument,
            "expected float*, got u64"
        );
        assert_error!(
            launch(&queue, 2, iota, (1.0_f32, 0_i64, &integers)),
            InvalidArgument,
            "expected float*, got a buffer of u32"
        );
        assert_error!(
            launch(&queue, 2, iota, (1.0_f32, 0_i64, Local::<f32>::new(2))),
            InvalidArgument,
            "got Local<f32>"
        );
        assert_error!(
            launch(&queue, [2, 2], iota, (1.0_f32, 0_i64, &out)),
            InvalidRange,
            "takes a 1-D range, and got a 2-D"
        );
        let offset = NdRange::from_global([1]).with_offset([1]);
        assert_error!(
            launch(&queue, offset, iota, (1.0_f32, 0_i64, &out)),
            InvalidRange,
            "only OpenCL C"
        );
        assert_eq!(contents(&queue, &out), [5.0, 6.0]);
        launch(&queue, 2, iota, (8.0_f32, 0_isize, &out))?;
        assert_eq!(contents(&queue, &out), [8.0, 9.0]);
    }
    queue.wait()
}

#[test]
fn structs_vectors_and_null_are_passed_and_checked() -> Result<()> {
    let queue = Queue::new();
    for mixed in &kernels("mixed") {
        let (flat, out) = (buffer![&queue; 0.0_f32, 300.0, 0.0]?, buffer![&queue; 0.0_f32]?);
        let (pair, vector) = (Pair(0.5, 2), [0.0_f32, 0.0, 0.0, 40.0]);
        launch(&queue, 1, mixed, (pair, vector, 1_u8, &flat, &flat, &out))?;
        assert_eq!(contents(&queue, &out), [343.5]);
        launch(&queue, 1, mixed, (pair, vector, 0_u8, Null, flat.view(..0), &out))?;
        assert_eq!(contents(&queue, &out), [11042.5]);
        assert_error!(
            launch(&queue, 1, mixed, ([0_u32; 3], vector, 0_u8, Null, Null, &out)),
            InvalidArgument,
            "Pair (8 bytes)",
            "(12 bytes)"
        );
        assert_error!(
            launch(&queue, 1, mixed, (pair, [0_i32; 4], 0_u8, Null, Null, &out)),
            InvalidArgument,
            "pass [f32; 4]"
        );
        assert_error!(
            launch(&queue, 1, mixed, (pair, vector, 0_u8, flat.view(1..), Null, &out)),
            InvalidArgument,
            "aligned to 8"
        );
    }
    Ok(())
}

#[test]
fn local_memory_is_sized_by_the_host_and_bounded() -> Result<()> {
    let queue = Queue::new();
    let room = queue.get_device().get_info::<info::device::LocalMemSize>()? as usize;
    for reverse in &kernels("reverse") {
        let data = buffer![&queue; 1, 2, 3, 4, 5, 6]?;
        let run = |tile, fixed| {
            launch(
                &queue,
                NdRange::from_groups([2], [3]),
                reverse,
                (&data, Local::<i32>::new(tile), Local::<u8>::new(fixed)),
            )
        };
        for len in [0, (1 << 30) + 16, usize::MAX] {
            assert_error!(run(len, 8), InvalidArgument, "(`tile`)", "at least 1");
        }
        assert_error!(run(3, 7), InvalidArgument, "(`fixed`)", "at least 8");
        assert_error!(run(room / 8, room / 2 + 8), InvalidArgument, "(`fixed`)", "left");
        run(3, 8)?;
        assert_eq!(contents(&queue, &data), [3, 2, 1, 6, 5, 4]);
    }
    Ok(())
}

#[test]
fn required_work_group_sizes_and_single_tasks_are_honoured() -> Result<()> {
    let queue = Queue::new();
    for (shaped, once) in kernels("shaped").iter().zip(&kernels("once")) {
        let (one, out) = (buffer![&queue; 1]?, buffer![&queue; 0]?);
        assert_error!(
            launch(&queue, NdRange::new([4, 4], [4, 2]), shaped, (&out,)),
            InvalidRange,
            "requires [2, 4]"
        );
        assert_error!(
            launch(&queue, NdRange::from_groups([1 << 62, 1], [8, 1]), shaped, (&out,)),
            InvalidRange,
            "more work-items"
        );
        assert_error!(launch(&queue, 2, once, (&one, &out)), InvalidRange, "single task");
        launch(&queue, [2, 4], shaped, (&out,))?;
        launch(&queue, 1, once, (&one, &out))?;
        assert_eq!(contents(&queue, &out), [25]);
    }
    Ok(())
}

#[test]
fn ids_go_beyond_32_bits() -> Result<()> {
    // An out-of-order queue launches through SYCL's handler, which has limits of its own.
    let cases = kernels("last_id").into_iter().zip([(1 << 32) + 4096, (1 << 31) + 4096]);
    for ((kernel, items), queue) in cases.zip(both_orders().into_iter().rev()) {
        let out = buffer![&queue; 0_u64]?;
        launch(&queue, items, &kernel, (&out,))?;
        assert_eq!(contents(&queue, &out), [items as u64 - 1]);
    }
    Ok(())
}

#[test]
fn arguments_go_by_name_and_from_structs() -> Result<()> {
    #[derive(KernelArgumentList)]
    struct ByName<'a, T: Pod> {
        out: &'a mut DeviceBuffer<T>,
        unused: i64,
        start: T,
    }
    #[derive(KernelArgumentList)]
    struct ByPosition<'a>(f32, i64, ViewMut<'a, f32>);

    let queue = Queue::new();
    for iota in &kernels("iota") {
        let mut out = buffer![&queue; 0.0_f32; 3]?;
        launch(&queue, 1, iota, ByName { out: &mut out, unused: 0, start: 1.0 })?;
        launch(&queue, 1, iota, ByPosition(2.0, 0, out.view_mut(1..)))?;
        launch(&queue, 1, iota, (Named("out", out.view_mut(2..)), 3.0_f32, 0_i64))?;
        assert_eq!(contents(&queue, &out), [1.0, 2.0, 3.0]);
        assert_error!(
            kernel!(&queue, 1, iota, begin = 1.0_f32, 0_i64, &out),
            InvalidArgument,
            "no parameter named `begin`",
            "float start"
        );
        assert_error!(
            kernel!(&queue, 1, iota, out = &out, 0_i64, out = &out),
            InvalidArgument,
            "(`out`)",
            "twice"
        );
    }
    Ok(())
}

#[test]
fn a_bound_launch_repeats_with_one_thing_changed() -> Result<()> {
    let queue = Queue::new();
    let (first, second) = (buffer![&queue; 0.0_f32; 2]?, buffer![&queue; 0.0_f32; 2]?);
    let mut bound = kernel!(&queue, 2, &kernels("iota")[1], unused = 0_i64, 1.0_f32, &first)?;
    // SAFETY: both buffers fit every range used here.
    let enqueue = |bound: &BoundLaunch<'_>| unsafe { bound.enqueue() };
    assert_error!(bound.set("start", 1.0), InvalidArgument, "write 1.0_f32");
    assert_error!(bound.set_at(3, 1.0), InvalidArgument, "no parameter 3");
    assert_error!(bound.set_range([1, 1]), InvalidRange);
    enqueue(&bound)?;
    assert_eq!(contents(&queue, &first), [1.0, 2.0]);
    enqueue(bound.set("start", 7.0_f32)?)?;
    enqueue(bound.set_at(2, &second)?.set_range(1)?)?;
    assert_eq!([contents(&queue, &first), contents(&queue, &second)], [[7.0, 8.0], [7.0, 0.0]]);
    Ok(())
}

#[test]
fn a_const_pointer_is_a_read_and_any_other_a_write() -> Result<()> {
    let [slow, other] = both_orders();
    let once = &kernels("once")[0];
    let (mut input, out) = (slow.alloc_host::<i32>(1)?.wait()?, buffer![&slow; 0]?);
    input[0] = 4;
    keep_busy(&slow);
    let event = launch(&slow, 1, once, (&input, &out))?;
    assert_eq!(input[0], 4);
    assert_ne!(
        event.status()?,
        EventStatus::Complete,
        "reading the input waited for another reader"
    );
    assert_eq!(contents(&other, &out), [4]);
    Ok(())
}

#[test]
fn one_kernel_serves_many_threads_with_their_own_arguments() {
    for bundle in BUNDLES.iter() {
        std::thread::scope(|scope| {
            for (thread, queue) in (0..).zip([both_orders(), both_orders()].concat()) {
                scope.spawn(move || {
                    let iota = bundle.get_kernel("iota").unwrap();
                    let mut out = buffer![&queue; -1.0_f32; 2000].unwrap();
                    let expected: Vec<_> =
                        (0..2000).map(|i| (10_000 * thread + i) as f32).collect();
                    for (i, start) in expected.iter().enumerate() {
                        launch(&queue, 1, &iota, (*start, 0_i64, out.view_mut(i..))).unwrap();
                    }
                    assert!(contents(&queue, &out) == expected);
                });
            }
        });
    }
}
