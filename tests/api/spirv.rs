//! SPIR-V. `.ci/precompiled` covers what `icpx` writes.

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;

/// `kernel void put(global uint *out, uint v) { *out = v; }`
fn module() -> Vec<u8> {
    let text = |name: &[u8; 4]| u32::from_le_bytes(*name);
    let [void, uint, pointer, signature, put, out, v, label] = [1, 2, 3, 4, 5, 6, 7, 8];
    let instructions: [(u32, &[u32]); 17] = [
        (17, &[4]),                              // Capability Addresses
        (17, &[6]),                              // Capability Kernel
        (14, &[2, 2]),                           // MemoryModel Physical64 OpenCL
        (15, &[6, put, text(b"put\0")]),         // EntryPoint Kernel
        (5, &[out, text(b"out\0")]),             // Name
        (5, &[v, text(b"v\0\0\0")]),             // Name
        (19, &[void]),                           // TypeVoid
        (21, &[uint, 32, 0]),                    // TypeInt
        (32, &[pointer, 5, uint]),               // TypePointer CrossWorkgroup
        (33, &[signature, void, pointer, uint]), // TypeFunction
        (54, &[void, put, 0, signature]),        // Function
        (55, &[pointer, out]),                   // FunctionParameter
        (55, &[uint, v]),                        // FunctionParameter
        (248, &[label]),                         // Label
        (62, &[out, v]),                         // Store
        (253, &[]),                              // Return
        (56, &[]),                               // FunctionEnd
    ];
    let mut words = vec![0x0723_0203, 0x0001_0000, 0, label + 1, 0];
    for (opcode, operands) in instructions {
        words.push((operands.len() as u32 + 1) << 16 | opcode);
        words.extend(operands);
    }
    bytemuck::cast_slice(&words).to_vec()
}

#[test]
fn a_module_runs_with_checked_arguments() -> Result<()> {
    let queue = Queue::new();
    // SAFETY: the module is valid.
    let source = unsafe { queue.get_context().create_kernel_bundle_from_spirv(&module()) };
    if queue.get_device().get_backend() == Backend::Cuda {
        assert_error!(source, Unsupported, "cannot run SPIR-V");
        return Ok(());
    }
    let folder = tempfile::tempdir().unwrap();
    let source = source?.cache(KernelCache::at(folder.path()));
    assert_error!(source.clone().define("A", 1).build(), InvalidArgument, "compiled already");
    for put in [source.build()?.get_kernel("put")?, source.build()?.get_kernel("put")?] {
        let (out, wide) = (buffer![&queue; 0]?, buffer![&queue; 0_u64]?);
        assert_error!(launch(&queue, 1, &put, (&out,)), InvalidArgument, "parameter 1 (`v`)");
        assert_error!(
            launch(&queue, 1, &put, (&out, 1.0_f32)),
            InvalidArgument,
            "expected 32-bit integer, got f32"
        );
        assert_error!(launch(&queue, 1, &put, (&wide, 1)), InvalidArgument, "a buffer of u64");
        launch(&queue, 1, &put, (&out, -3))?;
        assert_eq!(contents(&queue, &out), [-3]);
    }
    Ok(())
}

#[test]
fn every_truncation_is_refused() {
    let (context, module) = (Queue::new().get_context(), module());
    for bytes in
        (0..module.len()).map(|len| &module[..len]).chain([&b"kernel void source() {}\n"[..]])
    {
        // SAFETY: nothing is built.
        let refused = unsafe { context.create_kernel_bundle_from_spirv(bytes) };
        assert_error!(refused, InvalidArgument, "not a usable SPIR-V module");
    }
}
