//! OpenCL C.

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;

fn compiled_and_reloaded(source: SourceBundle) -> Result<[KernelBundle; 2]> {
    let folder = tempfile::tempdir().unwrap();
    let source = source.cache(KernelCache::at(folder.path()));
    let bundles = [source.build()?, source.build()?];
    assert_eq!(bundles.each_ref().map(KernelBundle::is_from_cache), [false, true]);
    Ok(bundles)
}

#[test]
fn dimensions_and_offsets_are_in_opencls_order() -> Result<()> {
    let Some(queue) = opencl_queue() else { return Ok(()) };
    let text = "kernel __attribute__((reqd_work_group_size(2, 3, 1))) void shape(global int *out) {
        if (get_global_id(0) != get_global_offset(0) || get_global_id(1) != get_global_offset(1)) return;
        for (int i = 0; i < 2; ++i) out[i] = 100 * get_global_size(i) + 10 * get_local_size(i) + get_global_id(i);
    }";
    for bundle in
        compiled_and_reloaded(queue.get_context().create_kernel_bundle_from_opencl(text)?)?
    {
        let (shape, out) = (bundle.get_kernel("shape")?, buffer![&queue; 0, 0]?);
        assert_error!(
            launch(&queue, NdRange::new([6, 6], [3, 2]), &shape, (&out,)),
            InvalidRange,
            "is [3, 2]",
            "requires [2, 3]"
        );
        assert_error!(launch(&queue, 6, &shape, (&out,)), InvalidRange, "1-D range cannot have");
        assert_error!(
            launch(
                &queue,
                NdRange::from_global([2, 3]).with_offset([0, usize::MAX]),
                &shape,
                (&out,)
            ),
            InvalidRange,
            "offset"
        );
        launch(&queue, NdRange::from_global([4, 6]).with_offset([7, 1]), &shape, (&out,))?;
        assert_eq!(contents(&queue, &out), [427, 631]);
    }
    Ok(())
}

#[test]
fn typedefs_structs_vectors_and_local_memory_are_checked() -> Result<()> {
    let Some(queue) = opencl_queue() else { return Ok(()) };
    let text = "typedef float real; typedef float3 real3; typedef struct { int a, b, c; } Triple;
        kernel void all(real x, Triple t, real3 v, constant uint *c, local short *scratch, global real *out) {
            local volatile int own[100];
            own[t.a] = t.c;
            *scratch = 2;
            barrier(CLK_LOCAL_MEM_FENCE);
            *out = x + own[t.b] + v.z + *c * *scratch;
        }
        kernel void picture(read_only image2d_t image) {}
        struct Opaque; kernel void opaque(global struct Opaque *o) {}";
    for bundle in
        compiled_and_reloaded(queue.get_context().create_kernel_bundle_from_opencl(text)?)?
    {
        let all = &bundle.get_kernel("all")?;
        assert!(all.get_info(&queue.get_device())?.local_memory.is_some_and(|bytes| bytes >= 400));
        let (c, out) = (buffer![&queue; 2000_u32]?, buffer![&queue; 0.0_f32]?);
        let (t, v, scratch) = ([5, 5, 20], [0.0_f32, 0.0, 300.0, 0.0], Local::<i16>::new(1));
        assert_error!(
            launch(&queue, 1, all, (1_i32, t, v, &c, scratch, &out)),
            InvalidArgument,
            "(`x`)",
            "expected float, got i32"
        );
        assert_error!(
            launch(&queue, 1, all, (1.0_f32, [0; 2], v, &c, scratch, &out)),
            InvalidArgument,
            "Triple (12 bytes)"
        );
        assert_error!(
            launch(&queue, 1, all, (1.0_f32, t, [0.0_f32; 3], &c, scratch, &out)),
            InvalidArgument,
            "pass [f32; 4]"
        );
        assert_error!(
            launch(&queue, 1, all, (1.0_f32, t, v, &c, &c, &out)),
            InvalidArgument,
            "expected local short*"
        );
        assert_error!(
            launch(&queue, 1, all, (1.0_f32, t, v, &c, scratch, &c)),
            InvalidArgument,
            "expected float*"
        );
        assert_error!(
            launch(&queue, 1, all, (1.0_f32, t, v, &c, scratch)),
            InvalidArgument,
            "(`out`)"
        );
        assert_error!(
            launch(&queue, 1, &bundle.get_kernel("picture")?, (&c,)),
            InvalidArgument,
            "expected read_only image2d_t"
        );
        launch(&queue, 1, all, (1.0_f32, t, v, &c, scratch, &out))?;
        assert_eq!(contents(&queue, &out), [4321.0]);
    }
    Ok(())
}

#[test]
fn files_headers_and_logs_work_as_for_sycl() -> Result<()> {
    let Some(queue) = opencl_queue() else { return Ok(()) };
    let root = tempfile::Builder::new().prefix("my kernels é ").tempdir().unwrap();
    let file = root.path().join("a b.cl");
    let text = "\u{feff}#include \"beside.h\" // é\r\n#warning mind\r\n#include \"memory.h\"\r\n\
        kernel void sum(global int *out) { *out = BESIDE + MEMORY + DEFINED + OPTION; }";
    std::fs::write(&file, text).unwrap();
    std::fs::write(root.path().join("beside.h"), "#define BESIDE 1").unwrap();
    let source =
        queue.get_context().create_kernel_bundle_from_file(&file)?.define("DEFINED", "(3 * 100)");
    let source = source.include("memory.h", "#define MEMORY 20");
    assert_error!(source.build(), Build, "a b.cl:4:", "OPTION");
    assert_error!(source.clone().instantiate("sum<int>").build(), InvalidArgument, "only SYCL");
    for bundle in compiled_and_reloaded(source.option("-D OPTION=4000"))? {
        let is_warning = |line: &str| {
            ["a b.cl:2:2: ", "warning: ", ": mind"].iter().all(|part| line.contains(part))
        };
        assert!(bundle.log().lines().any(is_warning), "{}", bundle.log());
        let out = buffer![&queue; 0]?;
        launch(&queue, 1, &bundle.get_kernel("sum")?, (Named("out", &out),))?;
        assert_eq!(contents(&queue, &out), [4321]);
    }
    Ok(())
}

#[test]
fn a_source_without_kernels_says_so() {
    let Some(queue) = opencl_queue() else { return };
    assert_error!(
        Kernel::from_opencl(&queue, "int helper() { return 1; }", "a"),
        UnknownKernel,
        "has none"
    );
}

#[test]
fn a_typedef_is_checked_as_the_type_that_it_names() -> Result<()> {
    let Some(queue) = opencl_queue() else { return Ok(()) };
    let device = queue.get_device();
    let mut numbers =
        vec!["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float"];
    numbers.extend(device.has(Aspect::Fp16).then_some("half"));
    numbers.extend(device.has(Aspect::Fp64).then_some("double"));
    // Each type, with what stands before and after it in a parameter.
    let mut types = Vec::new();
    for ty in numbers.iter().flat_map(|ty| ["", "2", "3", "4", "8", "16"].map(|n| [ty, n].concat()))
    {
        types.extend([("", ty.clone(), ""), ("global", ty.clone(), "*"), ("local", ty, "*")]);
    }
    types.extend(["signed char", "bool", "half"].map(|ty| ("global", ty.into(), "*")));
    types.extend(device.has(Aspect::Fp16).then(|| ("global", "_Float16".into(), "*")));
    let objects =
        ["global half*", "sampler_t", "image1d_t", "write_only image2d_t", "image2d_array_t"];
    types.extend(objects.map(|ty| ("", ty.into(), "")));

    let mut text = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n".to_owned();
    let mut lists = [Vec::new(), Vec::new()];
    for (index, (before, ty, after)) in types.iter().enumerate() {
        text += &format!("typedef {ty} alias{index}_t;\n");
        lists[0].push(format!("{before} {ty}{after} p{index}"));
        lists[1].push(format!("{before} alias{index}_t{after} p{index}"));
    }
    for (name, list) in ["plain", "aliased"].iter().zip(&lists) {
        for (index, part) in list.chunks(32).enumerate() {
            text += &format!("kernel void {name}{index}({}) {{}}\n", part.join(", "));
        }
    }
    for bundle in
        compiled_and_reloaded(queue.get_context().create_kernel_bundle_from_opencl(&text)?)?
    {
        for index in 0..types.len().div_ceil(32) {
            let plain = bundle.get_kernel(&format!("plain{index}"))?;
            let aliased = bundle.get_kernel(&format!("aliased{index}"))?;
            assert_eq!(aliased.signature().to_string(), plain.signature().to_string());
            assert_eq!(aliased.signature(), plain.signature());
        }
    }
    Ok(())
}

#[test]
fn a_typedef_of_half_refuses_other_numbers_of_its_size() -> Result<()> {
    let Some(queue) = opencl_queue() else { return Ok(()) };
    let text =
        "typedef half number; kernel void put(global number *p) { vstore_half(1.0f, 0, p); }";
    let put = &Kernel::from_opencl(&queue, text, "put")?;
    let (signed, bits) = (buffer![&queue; 0_i16]?, buffer![&queue; 0_u16]?);
    assert_error!(launch(&queue, 1, put, (&signed,)), InvalidArgument, "expected half*", "of f16");
    #[cfg(feature = "half")]
    assert_error!(
        launch(&queue, 1, put, (&buffer![&queue; half::bf16::ONE]?,)),
        InvalidArgument,
        "bf16"
    );
    launch(&queue, 1, put, (&bits,))?;
    assert_eq!(contents(&queue, &bits), [0x3c00]);
    Ok(())
}
