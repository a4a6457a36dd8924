//! Kernels to which the compiler adds parameters that their source does not show.

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;

const HEADERS: &str = "#include <sycl/sycl.hpp>\nnamespace X = sycl::ext::oneapi::experimental;\n";
const ROOM: &str = "static volatile int &room() {
    return *static_cast<volatile int *>(X::get_work_group_scratch_memory());
}";

/// As compiled, and as loaded again.
fn bundles(queue: &Queue, kernels: &str) -> Result<[KernelBundle; 2]> {
    let folder = tempfile::tempdir().unwrap();
    let text = format!("{PRELUDE}{HEADERS}{kernels}");
    let source = queue.get_context().create_kernel_bundle_from_source(&text)?;
    let source = source.cache(KernelCache::at(folder.path()));
    let bundles = [source.build()?, source.build()?];
    assert!(bundles[1].is_from_cache());
    Ok(bundles)
}

#[test]
fn scratch_memory_keeps_the_signature_and_is_refused_by_name() -> Result<()> {
    let Some(queue) = opencl_queue() else { return Ok(()) };
    let kernels = "
        KERNEL(1) void spare(int *out) { room() = 5; *out = room(); }
        KERNEL(1) void bare() { room() = 5; }
        KERNEL(1) void plain(int *out) { *out = 7; }";
    let [call, cure] = ["`get_work_group_scratch_memory`", "`work_group_memory<T[]>`"];
    let bundles = match bundles(&queue, &[ROOM, kernels].concat()) {
        Ok(bundles) => bundles,
        refused => {
            assert_error!(refused, Unsupported, "DPC++ 2026", call, cure);
            return Ok(());
        }
    };
    for bundle in bundles {
        let (spare, out) = (&bundle.get_kernel("spare")?, buffer![&queue; 0]?);
        assert_eq!(spare.signature().to_string(), "(int* out)");
        assert_error!(launch(&queue, 1, spare, (&out,)), Unsupported, "`spare`", call, cure);
        assert_error!(queue.bind(1, spare, (&out, Local::<i32>::new(1))), Unsupported, call);
        assert_error!(launch(&queue, 1, &bundle.get_kernel("bare")?, ()), Unsupported, call);
        launch(&queue, 1, &bundle.get_kernel("plain")?, (&out,))?;
        assert_eq!(contents(&queue, &out), [7]);
    }
    Ok(())
}

#[test]
fn scratch_memory_that_no_kernel_reaches_does_no_harm() -> Result<()> {
    let (queue, kernel) = (Queue::new(), "KERNEL(1) void plain(int *out) { *out = 7; }");
    let plain = build(&queue, &[HEADERS, ROOM, kernel].concat())?.get_kernel("plain")?;
    let out = buffer![&queue; 0]?;
    launch(&queue, 1, &plain, (&out,))?;
    assert_eq!(contents(&queue, &out), [7]);
    Ok(())
}

#[test]
fn a_struct_that_the_compiler_takes_apart_is_refused() -> Result<()> {
    let Some(queue) = opencl_queue() else { return Ok(()) };
    let kernels = "struct Tile { X::work_group_memory<int[]> cells; };
        KERNEL(1) void last(int *out, Tile tile) { tile.cells[0] = 1; *out = tile.cells[0]; }";
    let bundles = match bundles(&queue, kernels) {
        Ok(bundles) => bundles,
        // 2025.3 does not compile it.
        refused => {
            assert_error!(
                refused,
                Build,
                "'Tile' cannot be used as the type of a kernel parameter"
            );
            return Ok(());
        }
    };
    for bundle in bundles {
        let (last, out) = (&bundle.get_kernel("last")?, buffer![&queue; 0]?);
        assert_eq!(last.signature().parameters()[0].to_string(), "int* out");
        let refused = launch(&queue, 1, last, (&out, [0_u64; 2]));
        assert_error!(refused, Unsupported, "`last`", "hidden parameters", "of its own");
    }
    Ok(())
}
