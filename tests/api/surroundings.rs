//! Missing folders and limits on memory, each in a process of its own.

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

const SINE: &str =
    "#include <sycl/sycl.hpp>\nKERNEL(1) void sine(float *y) { *y = sycl::sin(*y); }";

fn uncached(child: &mut Command) -> &mut Command {
    with_cache(child, "off")
}

fn increment(queue: &Queue) -> Result<Vec<u32>> {
    let mut y = queue.upload(&[1_u32, 5])?;
    each!(queue, (y in &mut y) { *y += 1 })?.wait()?;
    queue.download(&y)?.wait()
}

fn increment_in_opencl_c(queue: &Queue) -> Result<Vec<u32>> {
    let text = "kernel void increment(global uint *y) { y[get_global_id(0)] += 1; }";
    let bundle = queue.get_context().create_kernel_bundle_from_opencl(text)?.build()?;
    let mut y = queue.upload(&[1_u32, 5])?;
    launch(queue, 2, &bundle.get_kernel("increment")?, (&mut y,))?.wait()?;
    queue.download(&y)?.wait()
}

fn delete_the_working_directory() {
    let folder = tempfile::tempdir().unwrap();
    std::env::set_current_dir(folder.path()).unwrap();
    folder.close().unwrap();
}

/// Turns a hang, also one at exit, into a failure.
fn set_a_deadline() {
    // SAFETY: the call has no preconditions.
    unsafe { libc::alarm(120) };
}

#[test]
fn start_up_in_a_deleted_working_directory_is_an_error_until_it_is_left() {
    isolated(uncached, || {
        set_a_deadline();
        delete_the_working_directory();
        assert_error!(Queue::try_new(), Runtime, "working directory", "set_current_dir");
        std::env::set_current_dir("/").unwrap();
        assert_eq!(increment(&Queue::new()).unwrap(), [2, 6]);
    });
}

#[test]
fn a_working_directory_deleted_later_stops_only_sycls_compiler_until_it_is_left() {
    isolated(uncached, || {
        set_a_deadline();
        let queue = Queue::new();
        delete_the_working_directory();
        assert_error!(increment(&queue), Runtime, "working directory", "set_current_dir");
        if opencl_queue().is_some() {
            assert_eq!(increment_in_opencl_c(&private_queue()).unwrap(), [2, 6]);
        }
        assert!(std::env::current_dir().is_err(), "the working directory was changed");
        std::env::set_current_dir("/").unwrap();
        assert_eq!(increment(&queue).unwrap(), [2, 6]);
    });
}

#[test]
fn a_missing_temporary_folder_is_named_until_it_is_made() {
    let parent = (!is_child()).then(|| tempfile::tempdir().unwrap());
    isolated(
        |child| uncached(child).env("TMPDIR", parent.as_ref().unwrap().path().join("missing")),
        || {
            let (queue, folder) = (Queue::new(), std::env::var("TMPDIR").unwrap());
            assert_error!(increment(&queue), Runtime, folder, "No such file", "set TMPDIR");
            if opencl_queue().is_some() {
                assert_eq!(increment_in_opencl_c(&queue).unwrap(), [2, 6]);
            }
            std::fs::create_dir(folder).unwrap();
            assert_eq!(increment(&queue).unwrap(), [2, 6]);
        },
    );
}

#[test]
fn a_read_only_temporary_folder_is_named() {
    let folder = tempfile::tempdir().unwrap();
    isolated(
        |child| uncached(child).env("TMPDIR", folder.path()).current_dir("/"),
        || {
            // The compiler is loaded first, while its folder can be read.
            let (queue, folder) = (Queue::new(), std::env::var("TMPDIR").unwrap());
            build(&queue, "KERNEL(1) void nothing() {}").unwrap();
            std::fs::set_permissions(&folder, Permissions::from_mode(0o555)).unwrap();
            // SAFETY: the calls have no preconditions. Root can write anywhere.
            let refused = unsafe {
                let user = libc::geteuid();
                libc::seteuid(65534);
                let refused = increment(&queue);
                libc::seteuid(user);
                refused
            };
            std::fs::set_permissions(&folder, Permissions::from_mode(0o700)).unwrap();
            assert_error!(refused, Runtime, folder, "Permission denied", "set TMPDIR");
        },
    );
}

/// Raises each limit in steps, from what the process has, until `work` is no longer refused. So
/// `work` runs with the least memory that the crate accepts for it. `prepare` runs before any
/// limit is set, and tells whether the device can do such work at all.
fn with_the_least_memory(prepare: impl FnOnce() -> bool, work: impl Fn() -> Result<()>) {
    let Ok(option) = std::env::var("LIMIT") else {
        return ["-v", "-d"].into_iter().for_each(|option| {
            assert_clean(&uncached(&mut rerun()).env("LIMIT", option).output().unwrap());
        });
    };
    let (resource, field) = match option.as_str() {
        "-v" => (libc::RLIMIT_AS, "VmSize"),
        _ => (libc::RLIMIT_DATA, "VmData"),
    };
    set_a_deadline();
    if !prepare() {
        return;
    }
    let used = process_status(field) as u64 * 1024;
    for step in 1..1000 {
        set_limit(resource, used + step * (8 << 20));
        match work() {
            Ok(()) => return assert!(step > 1, "nothing was refused"),
            refused => assert_error!(refused, OutOfMemory, format!("`ulimit {option}`"), "raise"),
        }
    }
    panic!("no limit was high enough");
}

#[test]
fn start_up_under_a_cap_is_refused_or_works() {
    with_the_least_memory(
        || true,
        || {
            let devices = Device::get_devices_of_type(info::DeviceType::Cpu);
            // NVIDIA's driver takes far more address space, and is started only once.
            if devices.as_ref().is_err_and(|error| error.to_string().contains("cuda backend")) {
                assert_error!(devices, OutOfMemory, "raise", "`ulimit -v`");
                return Ok(());
            }
            for device in devices? {
                let queue = Queue::builder().device(&device).build()?;
                assert_eq!(contents(&queue, &queue.upload(&[1, 2])?), [1, 2]);
            }
            Ok(())
        },
    );
}

#[test]
fn building_sycl_source_under_a_cap_is_refused_or_works() {
    let queue = std::cell::LazyCell::new(Queue::new);
    with_the_least_memory(
        || {
            queue.wait().unwrap();
            true
        },
        || build(&queue, SINE)?.get_kernel("sine").map(drop),
    );
}

#[test]
fn building_sycl_source_again_under_a_cap_is_refused_or_works() {
    let queue = std::cell::LazyCell::new(Queue::new);
    with_the_least_memory(
        || {
            assert_eq!(increment(&queue).unwrap(), [2, 6]);
            true
        },
        || build(&queue, SINE)?.get_kernel("sine").map(drop),
    );
}

#[test]
fn loading_from_the_cache_under_a_cap_is_refused_or_works() {
    let folder = tempfile::tempdir().unwrap();
    let source = std::cell::LazyCell::new(|| {
        let source =
            opencl_queue()?.get_context().create_kernel_bundle_from_opencl("kernel void k() {}");
        Some(source.unwrap().cache(KernelCache::at(folder.path())))
    });
    with_the_least_memory(
        || source.as_ref().map(|source| source.build().unwrap()).is_some(),
        || source.as_ref().unwrap().build().map(|bundle| assert!(bundle.is_from_cache())),
    );
}

#[test]
fn building_opencl_c_under_a_cap_is_refused_or_works() {
    let queue = std::cell::LazyCell::new(opencl_queue);
    with_the_least_memory(
        || queue.is_some(),
        || increment_in_opencl_c(queue.as_ref().unwrap()).map(|y| assert_eq!(y, [2, 6])),
    );
}

#[test]
fn a_build_under_a_cap_trims_the_pool() {
    isolated(uncached, || {
        // NVIDIA's driver keeps the address space of the memory that it frees.
        let Some(queue) = opencl_queue() else { return };
        drop(queue.alloc_host::<u8>(900 << 20).unwrap().wait().unwrap());
        assert!(queue.get_context().pool_size() >= 900 << 20);
        set_limit(libc::RLIMIT_AS, (process_status("VmSize") as u64 + 100 * 1024) * 1024);
        assert_eq!(increment(&queue).unwrap(), [2, 6]);
    });
}

#[test]
fn builds_on_several_threads_under_a_cap_do_not_count_on_the_same_memory() {
    isolated(uncached, || {
        let Some(queue) = opencl_queue() else { return };
        // There is room for two compilers' stacks, with none to spare for the compilers.
        set_limit(libc::RLIMIT_DATA, (process_status("VmData") as u64 + 530 * 1024) * 1024);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert_eq!(increment_in_opencl_c(&queue).unwrap(), [2, 6]));
            }
        });
    });
}
