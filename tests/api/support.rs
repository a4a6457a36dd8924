//! What the tests share.

use oneapi_rs::prelude::*;
use std::process::{Command, Output};

/// Elements in a buffer whose copy takes milliseconds on a CPU.
pub const LARGE: usize = 8 << 20;

/// Asserts that a call gives this variant of `Error`, with each of these texts in its message.
macro_rules! assert_error {
    ($result:expr, $variant:ident $(, $text:expr)* $(,)?) => {
        match $result {
            Err(error @ oneapi_rs::Error::$variant { .. }) => {
                let _message = error.to_string();
                $(assert!(_message.contains(&*$text), "`{}` is not in: {_message}", $text);)*
            }
            other => panic!("expected {}, got {other:?}", stringify!($variant)),
        }
    };
}
pub(crate) use assert_error;

/// An in-order and an out-of-order queue.
pub fn both_orders() -> [Queue; 2] {
    [Queue::new(), Queue::builder().out_of_order().build().unwrap()]
}

/// A queue in a context, and so with a pool, that no other test uses.
pub fn private_queue() -> Queue {
    let context = Context::new(&[Device::select("").unwrap()]).unwrap();
    Queue::builder().context(&context).build().unwrap()
}

pub fn contents<T: Pod>(queue: &Queue, source: &impl Source<T>) -> Vec<T> {
    queue.download(source).unwrap().wait().unwrap()
}

pub fn counting(len: usize) -> Vec<u32> {
    (1..=len as u32).collect()
}

/// Gives `queue` about a second of work, and returns the last event.
pub fn keep_busy(queue: &Queue) -> Event {
    let cpu = queue.get_device().has(Aspect::Cpu);
    let (bytes, copies) = if cpu { (64 << 20, 100) } else { (2 << 30, 400) };
    let mut buffer = queue.alloc_device::<u8>(bytes).unwrap().wait().unwrap();
    (0..copies).map(|copy| queue.fill(&mut buffer, copy as u8).unwrap()).last().unwrap()
}

const CHILD: &str = "ONEAPI_RS_TEST_CHILD";

/// Whether this process was started by [`rerun`].
pub fn is_child() -> bool {
    std::env::var_os(CHILD).is_some()
}

/// A command that runs the current test again, alone in a new process.
pub fn rerun() -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .args([
            "--exact",
            std::thread::current().name().unwrap(),
            "--nocapture",
            "--include-ignored",
        ])
        .env(CHILD, "1");
    command
}

/// Runs `body` in a process of its own, whose command `configure` may change.
pub fn isolated(configure: impl FnOnce(&mut Command) -> &mut Command, body: impl FnOnce()) {
    if is_child() {
        return body();
    }
    let output = configure(&mut rerun()).env(CHILD, "1").output().unwrap();
    assert_clean(&output);
    eprint!("{}", String::from_utf8_lossy(&output.stderr));
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "the child ran no test");
}

/// Gives a child this value of `ONEAPI_RS_CACHE`, and none of the variables that this process may
/// have set for the runtime's own cache.
pub fn with_cache(child: &mut Command, cache: impl AsRef<std::ffi::OsStr>) -> &mut Command {
    for name in ["PERSISTENT", "DIR", "MAX_SIZE", "MAX_DEVICE_IMAGE_SIZE"] {
        child.env_remove(format!("SYCL_CACHE_{name}"));
    }
    child.env("ONEAPI_RS_CACHE", cache)
}

pub fn assert_clean(output: &Output) {
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "the child ended with {}:\n{out}\n{err}", output.status);
}

/// A number from `/proc/self/status`, such as `Threads` or `VmRSS` (in KiB).
pub fn process_status(field: &str) -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':')).unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}

/// Lowers a limit of this process, or with `RLIM_INFINITY` lifts it again.
pub fn set_limit(resource: libc::__rlimit_resource_t, value: u64) {
    let limit = libc::rlimit { rlim_cur: value, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the pointer is valid for the call.
    assert_eq!(unsafe { libc::setrlimit(resource, &limit) }, 0);
}

/// Narrow headers build several times faster than `<sycl/sycl.hpp>`.
pub const PRELUDE: &str = r#"
#include <sycl/ext/oneapi/free_function_queries.hpp>
#include <sycl/ext/oneapi/kernel_properties/properties.hpp>
#define KERNEL(D) extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((sycl::ext::oneapi::experimental::nd_range_kernel<D>))
#define ITEM(D) sycl::ext::oneapi::this_work_item::get_nd_item<D>()
"#;

pub fn build(queue: &Queue, kernels: &str) -> oneapi_rs::Result<KernelBundle> {
    queue.get_context().create_kernel_bundle_from_source(&format!("{PRELUDE}{kernels}"))?.build()
}

/// The default queue, if its device is an OpenCL one. Any other must say that it lacks OpenCL C.
pub fn opencl_queue() -> Option<Queue> {
    let queue = Queue::new();
    if queue.get_device().get_backend() == Backend::OpenCl {
        return Some(queue);
    }
    assert_error!(
        queue.get_context().create_kernel_bundle_from_opencl(""),
        Unsupported,
        "cannot run OpenCL C"
    );
    None
}

pub fn is_pocl(queue: &Queue) -> bool {
    let platform = queue.get_device().get_platform();
    platform.get_info::<info::platform::Name>().unwrap() == "Portable Computing Language"
}

/// The default queue, if this crate's own cache serves its device.
pub fn caching_queue() -> Option<Queue> {
    Some(Queue::new()).filter(|queue| {
        [Backend::OpenCl, Backend::LevelZero, Backend::Cuda]
            .contains(&queue.get_device().get_backend())
    })
}

/// Launches a kernel of the tests, each of which stays inside buffers that fit its range.
pub fn launch(
    queue: &Queue,
    range: impl oneapi_rs::range::LaunchRange,
    kernel: &Kernel,
    arguments: impl KernelArgumentList,
) -> oneapi_rs::Result<Event> {
    // SAFETY: see above.
    unsafe { queue.launch(range, kernel, arguments) }
}

/// Whether any images of `queue` are bindless ones, and not OpenCL's.
pub fn is_bindless(queue: &Queue) -> bool {
    queue.get_device().get_backend() != Backend::OpenCl
}

/// The default queue, if its device has images. Any other must say that it lacks them.
pub fn image_queue() -> Option<Queue> {
    let queue = Queue::new();
    if !is_bindless(&queue) || queue.get_device().has(Aspect::ExtOneapiBindlessImages) {
        return Some(queue);
    }
    assert_eq!(queue.get_context().get_image_formats::<2>().unwrap(), []);
    assert_error!(
        queue.alloc_image::<oneapi_rs::image::R8Unorm, 2>([1, 1]),
        Unsupported,
        "image support"
    );
    None
}
