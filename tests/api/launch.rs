//! Building SYCL source and launching it.

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;
use std::sync::LazyLock;

static KERNELS: LazyLock<KernelBundle> = LazyLock::new(|| {
    let source = r#"
        struct Affine { float scale; int shift; };
        KERNEL(1) void apply(Affine f, const int *in, char unused, float *out) {
            size_t i = ITEM(1).get_global_id(0);
            out[i] = f.scale * in[i] + f.shift;
        }
        KERNEL(1) void count(unsigned *out) { out[ITEM(1).get_global_id(0)] += 1; }
        KERNEL(2) void ids2(unsigned *out) {
            auto item = ITEM(2);
            out[item.get_global_linear_id()] += 100 * item.get_global_id(0) + item.get_global_id(1);
        }
        KERNEL(3) void groups3(unsigned *out) {
            auto item = ITEM(3);
            out[item.get_global_linear_id()] = 100 * item.get_group(0) + 10 * item.get_group(1) + item.get_group(2);
        }"#;
    build(&Queue::new(), source).unwrap()
});

/// Runs a kernel that writes one element for each work-item, of which there are at most `len`.
fn run(
    queue: &Queue,
    name: &str,
    range: impl oneapi_rs::range::LaunchRange,
    len: usize,
) -> Result<Vec<u32>> {
    let mut out = queue.alloc_device::<u32>(len)?.wait()?;
    // SAFETY: see above.
    unsafe { queue.launch(range, &KERNELS.get_kernel(name)?, (&mut out,)) }?;
    queue.download(&out)?.wait()
}

#[test]
fn values_structs_buffers_and_views_reach_the_kernel() -> Result<()> {
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C)]
    struct Affine(f32, i32);
    for queue in both_orders() {
        let input = queue.upload(&[1, 2, 3, 4])?;
        let mut out = queue.alloc_shared::<f32>(4)?.wait()?;
        let arguments = (Affine(0.5, 10), &input.view(2..), 0_i8, &mut out.view_mut(1..3));
        // SAFETY: both views have an element for each work-item.
        unsafe { queue.launch(2, &KERNELS.get_kernel("apply")?, arguments) }?;
        assert_eq!(out[..], [0.0, 11.5, 12.0, 0.0]);
    }
    Ok(())
}

#[test]
fn a_global_size_alone_runs_each_item_once() -> Result<()> {
    let queue = Queue::new();
    for len in [0, 1, 97, 1000, 10_007, 1 << 20] {
        assert!(run(&queue, "count", len, len)? == vec![1; len], "{len}");
    }
    Ok(())
}

#[test]
fn dimensions_are_in_the_kernels_own_order() -> Result<()> {
    let queue = Queue::new();
    let ids: Vec<u32> = (0..24).map(|i| 100 * (i / 6) + i % 6).collect();
    assert_eq!(run(&queue, "ids2", [4, 6], 24)?, ids);
    assert_eq!(run(&queue, "ids2", NdRange::new([4, 6], [2, 3]), 24)?, ids);
    let groups: Vec<u32> =
        (0..48).map(|i| 100 * (i / 24) + 10 * (i / 6 % 4 / 2) + i % 6 / 3).collect();
    assert_eq!(run(&queue, "groups3", NdRange::new([2, 4, 6], [1, 2, 3]), 48)?, groups);
    Ok(())
}

#[test]
fn invalid_ranges_are_refused_and_the_next_launch_works() -> Result<()> {
    let queue = Queue::new();
    assert_error!(
        run(&queue, "count", NdRange::new([10], [4]), 12),
        InvalidRange,
        "`count`",
        "[4] does not divide",
        "[10]"
    );
    assert_error!(run(&queue, "count", NdRange::new([8], [0]), 8), InvalidRange, "does not divide");
    assert_error!(
        run(&queue, "count", NdRange::new([1 << 20], [1 << 20]), 1 << 20),
        InvalidRange,
        "too large"
    );
    assert_error!(
        run(&queue, "ids2", NdRange::new([512, 512], [512, 512]), 1 << 18),
        InvalidRange,
        "too large"
    );
    assert_error!(run(&queue, "ids2", [1 << 32, 1 << 32], 0), InvalidRange, "more work-items");
    assert_eq!(run(&queue, "ids2", [1 << 40, 0], 0)?.len(), 0);
    assert_eq!(run(&queue, "count", NdRange::new([4], [2]), 4)?, [1; 4]);
    queue.wait()
}

#[test]
fn an_unknown_name_lists_the_kernels() {
    assert_error!(
        KERNELS.get_kernel("cuont"),
        UnknownKernel,
        "`cuont`",
        "`apply`, `count`, `groups3`, `ids2`"
    );
}

#[test]
fn another_contexts_kernel_or_buffer_is_refused() -> Result<()> {
    let other = private_queue();
    assert_error!(run(&other, "count", 1, 1), WrongContext, "kernel `count`");
    let mut foreign = other.upload(&[0_u32])?;
    // SAFETY: one work-item and one element.
    let refused = unsafe { Queue::new().launch(1, &KERNELS.get_kernel("count")?, (&mut foreign,)) };
    assert_error!(refused, WrongContext, "buffer");
    Ok(())
}

#[test]
fn a_compile_error_carries_the_log() -> Result<()> {
    let context = Queue::new().get_context();
    let build = |source| context.create_kernel_bundle_from_source(source)?.build();
    assert_error!(
        build("\nint f() { return missing; }"),
        Build,
        ":2:18: error",
        "undeclared identifier 'missing'"
    );
    assert_error!(build("int a;\nint b;\0 junk"), InvalidArgument, "NUL character in line 2");
    Ok(())
}

#[test]
fn a_kernel_in_flight_outlives_its_bundle() -> Result<()> {
    let queue = Queue::new();
    let kernel =
        build(&queue, "KERNEL(1) void seven(int *out) { *out = 7; }")?.get_kernel("seven")?;
    let mut out = queue.alloc_host::<i32>(1)?.wait()?;
    keep_busy(&queue);
    // SAFETY: one work-item and one element.
    unsafe { queue.launch(1, &kernel, (&mut out,)) }?;
    drop((kernel, queue));
    assert_eq!(out[0], 7);
    Ok(())
}

/// The driver's kernel keeps a pointer from one launch to the next.
#[test]
fn memory_that_gets_a_freed_address_reaches_the_kernel() -> Result<()> {
    let queue = private_queue();
    for round in 0..50_u32 {
        let mut buffer = queue.alloc_filled(1 << (10 + round % 2), round)?;
        each!(&queue, (x in &mut buffer) { *x += 1 })?;
        assert!(contents(&queue, &buffer).iter().all(|x| *x == round + 1));
        drop(buffer);
        queue.get_context().trim_pool();
    }
    Ok(())
}
