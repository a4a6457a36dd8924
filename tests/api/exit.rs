//! Exit, with work in flight and other threads busy. Each in a process of its own.

use crate::support::*;
use oneapi_rs::prelude::*;
use std::cell::RefCell;
use std::ffi::{c_char, c_void};
use std::sync::OnceLock;
use std::time::Duration;

const BUMP: &str = "KERNEL(1) void bump(int *out) { out[ITEM(1).get_global_id(0)] += 1; }";

/// Exits as many children, each at another moment.
fn exit_while_busy(rounds: u64) {
    let Ok(round) = std::env::var("ROUND") else {
        return (0..rounds).for_each(|round| {
            let output = rerun().env("ROUND", round.to_string()).output().unwrap();
            assert_clean(&output);
            // A panic on another thread does not show in the status.
            let errors = String::from_utf8_lossy(&output.stderr);
            assert!(!errors.contains("panicked"), "{errors}");
        });
    };
    // SAFETY: the call has no preconditions. It turns a hang into a failure.
    unsafe { libc::alarm(120) };
    let (queue, round) = (Queue::new(), round.parse::<u64>().unwrap());
    queue.get_context().set_pool_limit(0);
    let source = queue.get_context().create_kernel_bundle_from_source(&format!("{PRELUDE}{BUMP}"));
    // Exit waits for a running compiler, which takes a second. It must have run once before.
    let cache = if round % 5 == 0 { KernelCache::disabled() } else { KernelCache::default() };
    let source = source.unwrap().cache(cache);
    let kernel = source.build().unwrap().get_kernel("bump").unwrap();
    for (queue, kernel) in both_orders().into_iter().zip([kernel.clone(), kernel]) {
        std::thread::spawn(move || {
            for turn in 0_u64.. {
                let mut buffer = queue.upload(&[0_i32; 4096]).unwrap();
                let event = launch(&queue, 4096, &kernel, (&mut buffer,)).unwrap();
                match turn % 16 {
                    0 => futures::executor::block_on(event).unwrap(),
                    _ => event.on_complete(|result| result.unwrap()),
                }
            }
        });
    }
    std::thread::spawn(move || {
        loop {
            source.build().unwrap();
        }
    });
    std::thread::sleep(Duration::from_millis(20 + round * 37 % 200));
    // Otherwise the harness exits, on the main thread.
    if round % 2 == 0 {
        std::process::exit(0);
    }
}

#[test]
fn exit_is_clean_while_other_threads_launch_free_and_build() {
    exit_while_busy(4);
}

#[test]
#[ignore = "takes a minute or two"]
fn soak_a_hundred_exits_are_clean() {
    exit_while_busy(100);
}

#[test]
fn exit_is_clean_while_another_thread_starts_the_runtime_or_its_compiler() {
    let Ok(delay) = std::env::var("DELAY_MS") else {
        for delay in ["5", "20", "35", "50", "100", "200", "400"] {
            assert_clean(
                &rerun().env("DELAY_MS", delay).env("ONEAPI_RS_CACHE", "off").output().unwrap(),
            );
        }
        return;
    };
    std::thread::spawn(|| build(&Queue::new(), "KERNEL(1) void nothing() {}"));
    // The harness then exits, on the main thread.
    std::thread::sleep(Duration::from_millis(delay.parse().unwrap()));
}

/// Uses its handles once more as it is dropped.
struct Handles {
    queue: Queue,
    kernel: Kernel,
    buffer: SharedBuffer<i32>,
    _pending: Pending<Vec<i32>>,
}

impl Drop for Handles {
    fn drop(&mut self) {
        launch(&self.queue, 1, &self.kernel, (&mut self.buffer,)).unwrap();
        println!("dropped with {}", self.buffer[0]);
    }
}

#[test]
fn handles_in_thread_locals_work_until_they_are_dropped() {
    thread_local!(static HANDLES: RefCell<Option<Handles>> = const { RefCell::new(None) });
    fn keep_handles() {
        // Made first, so that it is dropped after any thread-local that the runtime makes.
        HANDLES.set(None);
        let queue = Queue::new();
        let kernel = build(&queue, BUMP).unwrap().get_kernel("bump").unwrap();
        let mut buffer = queue.alloc_shared(1).unwrap().wait().unwrap();
        launch(&queue, 1, &kernel, (&mut buffer,)).unwrap();
        let _pending = queue.download(&buffer).unwrap();
        HANDLES.set(Some(Handles { queue, kernel, buffer, _pending }));
    }
    if !is_child() {
        let output = rerun().env("ONEAPI_RS_CACHE", "off").output().unwrap();
        assert_clean(&output);
        return assert_eq!(
            String::from_utf8_lossy(&output.stdout).matches("dropped with 2").count(),
            2
        );
    }
    std::thread::spawn(keep_handles).join().unwrap();
    keep_handles();
    std::process::exit(0);
}

#[test]
fn an_exit_handler_can_drop_a_kernel_and_gets_errors() {
    static KEPT: std::sync::Mutex<Option<(Queue, Kernel)>> = std::sync::Mutex::new(None);
    extern "C" fn handler() {
        let (queue, _kernel) = KEPT.lock().unwrap().take().unwrap();
        assert_error!(queue.barrier(), Runtime, "exiting");
        println!("the handler ran");
    }
    if !is_child() {
        let output = rerun().env("ONEAPI_RS_CACHE", "off").output().unwrap();
        assert_clean(&output);
        return assert!(String::from_utf8_lossy(&output.stdout).contains("the handler ran"));
    }
    // SAFETY: the handler can run at any time from now on.
    unsafe { libc::atexit(handler) };
    let queue = Queue::new();
    let kernel = build(&queue, BUMP).unwrap().get_kernel("bump").unwrap();
    *KEPT.lock().unwrap() = Some((queue, kernel));
}

/// Counts the exit handlers that a process registers.
const COUNTER: &str = r#"
#include <atomic>
#include <dlfcn.h>
static std::atomic<int> count;
extern "C" int handlers_registered() { return count; }
extern "C" int __cxa_atexit(void (*handler)(void *), void *argument, void *library) {
  ++count;
  auto real = (decltype(&__cxa_atexit))dlsym(RTLD_NEXT, "__cxa_atexit");
  return real(handler, argument, library);
}
"#;

#[test]
fn exit_handlers_do_not_pile_up_with_builds_and_contexts() {
    let folder = tempfile::tempdir().unwrap();
    isolated(
        |child| {
            let [source, library] = ["count.cpp", "count.so"].map(|name| folder.path().join(name));
            std::fs::write(&source, COUNTER).unwrap();
            let mut compiler = std::process::Command::new("c++");
            compiler.env_remove("LD_PRELOAD").args(["-shared", "-fPIC", "-Wl,--as-needed", "-o"]);
            assert_clean(&compiler.arg(&library).arg(source).output().unwrap());
            let preloaded = std::env::var("LD_PRELOAD").unwrap_or_default();
            child
                .env("LD_PRELOAD", format!("{preloaded} {}", library.display()))
                .env("ONEAPI_RS_CACHE", folder.path())
        },
        || {
            let this = libloading::os::unix::Library::this();
            // SAFETY: that is the function's type.
            let registered =
                *unsafe { this.get::<extern "C" fn() -> i32>(b"handlers_registered") }.unwrap();
            let device = Device::select("").unwrap();
            let source = opencl_queue().map(|queue| {
                queue.get_context().create_kernel_bundle_from_opencl("kernel void k() {}").unwrap()
            });
            let repeat = |times| {
                for _ in 0..times {
                    Context::new(std::slice::from_ref(&device)).unwrap();
                    source.iter().for_each(|source| drop(source.build().unwrap()));
                }
                registered()
            };
            let (early, late) = (repeat(40), repeat(60));
            assert!(early > 0 && late - early < 10, "{early} handlers grew to {late}");
        },
    );
}

/// Each thread that ends would also search all of them.
#[test]
fn exit_handlers_do_not_pile_up_with_threads() {
    isolated(
        |child| child,
        || {
            let queue = Queue::new();
            let heap_after = |threads| {
                let call = || oneapi_rs::interop::native::sycl_queue(&queue).map(drop).unwrap();
                (0..threads)
                    .for_each(|_| std::thread::scope(|scope| scope.spawn(call).join().unwrap()));
                // SAFETY: it only reads counters.
                unsafe { libc::mallinfo() }.uordblks
            };
            let (early, late) = (heap_after(100), heap_after(10_000));
            assert!(late - early < 100_000, "the heap grew from {early} bytes to {late}");
        },
    );
}

/// Another thread may be using it until the process is gone.
#[test]
fn memory_that_the_host_can_reach_outlasts_every_exit_handler() {
    type Write = extern "C" fn(*mut c_void, *const c_char, usize) -> usize;
    #[repr(C)]
    struct Callbacks([Option<Write>; 4]);
    unsafe extern "C" {
        fn fopencookie(cookie: *mut c_void, mode: *const c_char, _: Callbacks) -> *mut libc::FILE;
    }
    static KEPT: OnceLock<Vec<&[u8]>> = OnceLock::new();
    extern "C" fn check(_: *mut c_void, _: *const c_char, len: usize) -> usize {
        let intact = KEPT.wait().iter().filter(|bytes| bytes.iter().all(|&byte| byte == 7));
        println!("{} are intact", intact.count());
        len
    }
    if !is_child() {
        // `free` then overwrites what it is given.
        let output = rerun().env("MALLOC_PERTURB_", "1").output().unwrap();
        assert_clean(&output);
        let printed = String::from_utf8_lossy(&output.stdout);
        return assert!(printed.contains("6 are intact"), "{printed}");
    }
    let queue = Queue::new();
    let kept = [100, 1 << 14, 1 << 22].map(|len| {
        let host = Box::leak(Box::new(queue.alloc_host(len).unwrap().wait().unwrap()));
        let shared = Box::leak(Box::new(queue.alloc_shared(len).unwrap().wait().unwrap()));
        host.fill(7);
        shared.fill(7);
        [&host[..], &shared[..]]
    });
    KEPT.set(kept.concat()).unwrap();
    let callbacks = Callbacks([None, Some(check), None, None]);
    // SAFETY: the second callback is the one that writes. Flushing streams is the last step of `exit`.
    unsafe { libc::fputc(0, fopencookie(std::ptr::null_mut(), c"w".as_ptr(), callbacks)) };
}
