//! Other libraries on our queues and buffers.

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::interop::native::{opencl_handles, sycl_queue, usm_pointer};
use oneapi_rs::prelude::*;
use oneapi_rs_toolchain::search::Search;
use std::ffi::c_void;
use std::process::Command;
use std::sync::LazyLock;

type Rotate = unsafe extern "C" fn(*mut c_void, *const u32, *mut u32, usize);

/// `native.cpp`, compiled for the runtime in use.
static LIBRARY: LazyLock<libloading::Library> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let [source, library] = ["native.cpp", "libnative.so"].map(|name| folder.path().join(name));
    std::fs::write(&source, include_str!("native.cpp")).unwrap();
    let toolchain = Search::from_environment().toolchains().next().unwrap();
    let mut compiler = Command::new("c++");
    compiler.env_remove("LD_PRELOAD").args([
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
    // SAFETY: it is the library from above.
    unsafe { libloading::Library::new(library) }.unwrap()
});

#[test]
fn a_cpp_function_runs_in_order_with_other_queues_and_the_host() -> Result<()> {
    let producer = Queue::new();
    // SAFETY: that is the function's type.
    let rotate: Rotate = *unsafe { LIBRARY.get(b"rotate") }.unwrap();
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

#[test]
fn an_asynchronous_error_is_returned_and_does_not_abort() {
    isolated(
        |child| child,
        || {
            let queue = Queue::new();
            // SAFETY: that is the function's type. It touches no memory, and waits for its task.
            let (event, ()) = unsafe {
                let fail = LIBRARY.get::<unsafe extern "C" fn(*mut c_void)>(b"fail").unwrap();
                queue.submit_native((), |native| fail(native)).unwrap()
            };
            assert_error!(event.wait(), Runtime, "fails on purpose");
            assert_eq!(contents(&queue, &queue.upload(&[1]).unwrap()), [1]);
        },
    );
}

/// All host tasks share one thread, and one that waits for a library's call would keep it from that call.
#[test]
fn a_host_task_behind_a_librarys_call_lets_that_run() {
    use oneapi_rs::__private::{LibraryQueue, submit_work};
    isolated(
        |child| child,
        || {
            let queue = Queue::new();
            let (context, device) = (queue.get_context(), queue.get_device());
            // SAFETY: that is the function's type. It touches no memory, and waits for its task.
            unsafe {
                let visit_host: unsafe extern "C" fn(*mut c_void) =
                    *LIBRARY.get(b"visit_host").unwrap();
                let call = move || {
                    std::thread::sleep(std::time::Duration::from_millis(200));
                    LibraryQueue::new(&context, &device).map(|own| visit_host(own.pointer()))
                };
                submit_work(&queue, "a call", (), call).unwrap();
                queue.submit_native((), |native| visit_host(native)).unwrap();
            }
            queue.wait().unwrap();
        },
    );
}

/// The CPU driver deadlocks if its own worker drops a queue's last reference.
#[test]
fn the_cpu_drivers_queue_outlives_ours() -> Result<()> {
    let Ok(cpu) = Device::select("opencl:cpu") else { return Ok(()) };
    let queue = Queue::builder().device(&cpu).out_of_order().build()?;
    if is_pocl(&queue) {
        return Ok(());
    }
    let (native, mut references) = (opencl_handles(&queue)?.queue, 0);
    drop(queue);
    type Info = unsafe extern "C" fn(*mut c_void, u32, usize, *mut u32, *mut usize) -> i32;
    // SAFETY: that queue is never released. 0x1092 is CL_QUEUE_REFERENCE_COUNT.
    let status = unsafe {
        let library = libloading::Library::new("libOpenCL.so.1").unwrap();
        let info = library.get::<Info>(b"clGetCommandQueueInfo").unwrap();
        info(native, 0x1092, 4, &mut references, std::ptr::null_mut())
    };
    assert!(status == 0 && references > 0);
    Ok(())
}
