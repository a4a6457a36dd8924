//! Other libraries on our queues and buffers.

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::interop::native::{opencl_handles, sycl_queue, usm_pointer};
use oneapi_rs::prelude::*;
use oneapi_rs_build::toolchain::Search;
use std::ffi::c_void;
use std::process::Command;

type Rotate = unsafe extern "C" fn(*mut c_void, *const u32, *mut u32, usize);

/// Compiles `native.cpp` for the runtime in use.
fn rotate() -> Rotate {
    let folder = tempfile::tempdir().unwrap();
    let [source, library] = ["native.cpp", "libnative.so"].map(|name| folder.path().join(name));
    std::fs::write(&source, include_str!("native.cpp")).unwrap();
    let toolchain = Search::from_environment().toolchains().next().unwrap();
    let mut compiler = Command::new("c++");
    compiler.args([
        "-std=c++17",
        "-w",
        "-shared",
        "-fPIC",
        "-DSYCL_DISABLE_FSYCL_SYCLHPP_WARNING",
        "-I",
    ]);
    compiler.arg(toolchain.prefix.join("include")).arg(source).arg("-o").arg(&library);
    assert_clean(
        &compiler.arg(toolchain.prefix.join("lib").join(toolchain.soname)).output().unwrap(),
    );
    // SAFETY: it is the library from above, which stays loaded, and that is its function's type.
    unsafe {
        *Box::leak(Box::new(libloading::Library::new(library).unwrap())).get(b"rotate").unwrap()
    }
}

#[test]
fn a_cpp_function_runs_in_order_with_other_queues_and_the_host() -> Result<()> {
    let (producer, rotate) = (Queue::new(), rotate());
    let original = producer.upload(&counting(LARGE))?;
    for (queue, panics) in both_orders().iter().flat_map(|queue| [(queue, false), (queue, true)]) {
        let (mut input, mut output) =
            (queue.alloc_like(&original)?.wait()?, queue.alloc_host::<u32>(LARGE)?.wait()?);
        producer.copy(&original, &mut input)?;
        let (from, to, ours) = (usm_pointer(&input), usm_pointer(&output), sycl_queue(queue)?);
        // SAFETY: `rotate` enqueues two copies within the borrowed buffers.
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| unsafe {
            queue.submit_native((&input, &mut output), |native| {
                rotate(native, from, to, LARGE);
                assert!(!panics, "a panic on purpose, with work in flight");
                native
            })
        }));
        assert_eq!(outcome.ok().map(|result| result.unwrap().1), (!panics).then_some(ours));
        producer.fill(&mut input, 0)?;
        assert_eq!(output[LARGE - 2..], [LARGE as u32, 1]);
        assert!(output[..LARGE - 1].iter().copied().eq(2..=LARGE as u32));
    }
    Ok(())
}

#[test]
fn opencl_handles_belong_together() -> Result<()> {
    let Some(queue) = opencl_queue() else {
        assert_error!(opencl_handles(&Queue::new()), Unsupported, "no OpenCL handles");
        return Ok(());
    };
    let handles = opencl_handles(&queue)?;
    type Info = unsafe extern "C" fn(*mut c_void, u32, usize, *mut *mut c_void, *mut usize) -> i32;
    // CL_QUEUE_CONTEXT and CL_QUEUE_DEVICE.
    for (query, expected) in [(0x1090, handles.context), (0x1091, handles.device)] {
        let mut answer = std::ptr::null_mut();
        // SAFETY: the runtime has loaded that library, and both answers are pointers.
        let status = unsafe {
            let opencl = libloading::Library::new("libOpenCL.so.1").unwrap();
            opencl.get::<Info>(b"clGetCommandQueueInfo").unwrap()(
                handles.queue,
                query,
                8,
                &mut answer,
                std::ptr::null_mut(),
            )
        };
        assert_eq!((status, answer), (0, expected));
    }
    Ok(())
}
