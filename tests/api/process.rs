//! Start-up and scarce resources, each in a process of its own.

use crate::support::*;
use futures::FutureExt;
use oneapi_rs::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering};

fn round_trip() {
    let queue = Queue::new();
    assert_eq!(contents(&queue, &queue.upload(&[1, 2]).unwrap()), [1, 2]);
}

#[test]
fn a_missing_runtime_is_an_error_that_says_where_it_looked() {
    isolated(
        |child| child.env("ONEAPI_RS_ROOT", "/nowhere"),
        || {
            assert_error!(
                Queue::try_new(),
                RuntimeUnavailable,
                "libsycl.so",
                "/nowhere (ONEAPI_RS_ROOT)"
            );
            assert_error!(Platform::get_platforms(), RuntimeUnavailable);
        },
    );
}

#[test]
fn a_malformed_selector_is_an_error() {
    isolated(
        |child| child.env("ONEAPI_DEVICE_SELECTOR", "nonsense"),
        || assert_error!(Queue::try_new(), InvalidSelector, "ONEAPI_DEVICE_SELECTOR is `nonsense`"),
    );
}

#[test]
fn a_selector_that_hides_every_device_is_named() {
    isolated(
        |child| child.env("ONEAPI_DEVICE_SELECTOR", "hip:*"),
        || {
            assert_eq!(Device::get_devices().unwrap(), []);
            assert_error!(Queue::try_new(), NoDevice, "no SYCL device", "`hip:*`");
        },
    );
}

#[test]
fn start_up_leaves_the_drivers_variable_as_it_was() {
    isolated(
        |child| child.env_remove("OCL_ICD_FILENAMES"),
        || {
            round_trip();
            assert_eq!(std::env::var_os("OCL_ICD_FILENAMES"), None);
        },
    );
}

/// A thread inside `getenv` holds the address of the list of variables, and no lock.
#[test]
fn start_up_leaves_the_list_of_variables_that_a_reader_holds_untouched() {
    unsafe extern "C" {
        static environ: *const *const libc::c_char;
    }
    isolated(
        |child| child.env_remove("ZES_ENABLE_SYSMAN").env_remove("OCL_ICD_FILENAMES"),
        || {
            // SAFETY: the harness's thread only waits. The C library now owns the list, and would
            // resize it for the next variable.
            unsafe { std::env::set_var("SET_BY_THE_PROGRAM", "kept") };
            let variables: Vec<_> = std::env::vars_os().collect();
            // SAFETY: the list has a pointer for each variable and a null. That it outlives
            // start-up is what is being tested.
            let (list, read) = unsafe {
                (environ, |list| std::slice::from_raw_parts(list, variables.len() + 1).to_vec())
            };
            let before: Vec<*const libc::c_char> = read(list);
            round_trip();
            assert_eq!(read(list), before);
            for (name, value) in &variables {
                assert_eq!(std::env::var_os(name).as_ref(), Some(value), "{name:?}");
            }
        },
    );
}

#[test]
fn the_runtimes_own_cache_is_used_exactly_where_ours_cannot_be() {
    let folder = tempfile::tempdir().unwrap();
    isolated(
        |child| with_cache(child, folder.path()),
        || {
            let queue = Queue::new();
            build(&queue, "KERNEL(1) void nothing() {}").unwrap();
            let theirs = KernelCache::default().folder().unwrap().join("sycl-runtime-cache");
            let backends: Vec<_> =
                Device::get_devices().unwrap().iter().map(Device::get_backend).collect();
            assert_eq!(
                theirs.read_dir().is_ok_and(|mut entries| entries.next().is_some()),
                backends.iter().any(|backend| ![Backend::OpenCl, Backend::Cuda].contains(backend))
            );
            assert_eq!(
                std::env::var("SYCL_CACHE_MAX_DEVICE_IMAGE_SIZE").ok().as_deref(),
                backends.contains(&Backend::Cuda).then_some("1")
            );
        },
    );
}

#[test]
fn libraries_in_the_working_directory_are_not_loaded() {
    let folder = tempfile::tempdir().unwrap();
    for name in
        ["libz.so.1", "librt.so.1", "libdl.so.2", "libm.so.6", "libstdc++.so.6", "libpthread.so.0"]
    {
        std::fs::write(folder.path().join(name), "not a library").unwrap();
    }
    isolated(|child| child.current_dir(&folder), round_trip);
}

#[test]
fn the_programs_signal_handlers_keep_firing() {
    static FIRED: AtomicBool = AtomicBool::new(false);
    extern "C" fn handler(_: libc::c_int) {
        FIRED.store(true, Ordering::SeqCst);
    }
    isolated(
        |child| child,
        || {
            let signals = [
                libc::SIGINT,
                libc::SIGTERM,
                libc::SIGHUP,
                libc::SIGUSR1,
                libc::SIGUSR2,
                libc::SIGQUIT,
            ];
            for signal in signals {
                // SAFETY: the handler only stores to an atomic.
                unsafe { libc::signal(signal, handler as *const () as libc::sighandler_t) };
            }
            let queue = private_queue();
            let kernel = build(&queue, "KERNEL(1) void nothing() {}")
                .unwrap()
                .get_kernel("nothing")
                .unwrap();
            // SAFETY: the kernel does nothing.
            unsafe { queue.launch(1, &kernel, ()) }.unwrap().wait().unwrap();
            for signal in signals {
                // SAFETY: the signal has a handler.
                unsafe { libc::raise(signal) };
                assert!(FIRED.swap(false, Ordering::SeqCst), "signal {signal}");
            }
        },
    );
}

#[test]
fn an_old_cpp_library_that_was_loaded_first_will_do() {
    // conda's PoCL cannot do without a newer one.
    if !is_pocl(&Queue::new()) {
        isolated(|child| child.env("LD_PRELOAD", "libstdc++.so.6"), round_trip);
    }
}

#[test]
fn memory_exhausted_under_a_cap_is_an_error_and_a_small_allocation_then_works() {
    isolated(
        |child| child,
        || {
            let queue = Queue::new();
            round_trip();
            let cap = (process_status("VmSize") as u64 + 700 * 1024) * 1024;
            set_limit(libc::RLIMIT_AS, cap);
            let mut held = Vec::new();
            let failure = loop {
                match queue.alloc_host::<u8>(128 << 20).and_then(Pending::wait) {
                    Ok(buffer) if held.len() < 16 => held.push(buffer),
                    other => break other,
                }
            };
            assert_error!(failure, OutOfMemory, "134217728 bytes");
            assert_error!(queue.download(&held[0]), OutOfMemory);
            round_trip();
            held.pop();
            assert_eq!(queue.alloc_host::<u8>(100 << 20).unwrap().wait().unwrap()[77], 0);
        },
    );
}

#[test]
fn a_sort_with_no_room_for_its_scratch_leaves_the_input_whole() {
    isolated(
        |child| child,
        || {
            let (queue, len) = (Queue::new(), 1 << 26);
            // A GPU's memory is shared with the other tests.
            if !queue.get_device().has(Aspect::Cpu) {
                return;
            }
            let reversed = || oneapi_rs::map!(&queue, (index i in 0..len) { !(i as u32) }).unwrap();
            let (mut keys, mut values) = (reversed(), reversed());
            let changed = |buffer: &DeviceBuffer<u32>| {
                reduce!(&queue, Sum, (index i, &x in buffer) { (x != !(i as u32)) as u32 })?.wait()
            };
            assert_eq!(changed(&keys).unwrap(), 0);
            // There is room for a copy of the keys, but not of both.
            set_limit(libc::RLIMIT_AS, (process_status("VmSize") as u64 + 400 * 1024) * 1024);
            let sorted = oneapi_rs::algorithm::sort_pairs(&queue, &mut keys, &mut values);
            assert_error!(sorted, OutOfMemory, "268435456 bytes");
            assert_eq!((changed(&keys).unwrap(), changed(&values).unwrap()), (0, 0));
        },
    );
}

#[test]
fn an_image_under_a_cap_takes_the_pools_memory_and_then_is_refused() {
    isolated(
        |child| child,
        || {
            // A GPU's images are outside the process; `images.rs` fills one.
            let Some(queue) = image_queue().filter(|queue| queue.get_device().has(Aspect::Cpu))
            else {
                return;
            };
            // It takes 256 MiB.
            let image = || queue.alloc_image::<oneapi_rs::image::Rgba32Float, 2>([4096, 4096]);
            queue.get_context().set_pool_limit(1 << 30);
            drop(queue.alloc_device::<u8>(256 << 20).unwrap().wait().unwrap());
            set_limit(libc::RLIMIT_DATA, (process_status("VmData") as u64 + 128 * 1024) * 1024);
            let _first = image().unwrap().wait().unwrap();
            assert_error!(image(), OutOfMemory, "268435456 bytes", "room");
        },
    );
}

#[test]
fn a_panicking_waker_or_callback_harms_nothing_else() {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("a payload that panics on purpose");
        }
    }
    struct Panics;
    impl std::task::Wake for Panics {
        fn wake(self: std::sync::Arc<Self>) {
            std::panic::panic_any(Bomb);
        }
    }
    isolated(
        |child| child,
        || {
            let (queue, (sender, receiver)) = (Queue::new(), std::sync::mpsc::channel());
            let (mut event, waker) = (keep_busy(&queue), std::sync::Arc::new(Panics).into());
            assert!(event.poll_unpin(&mut std::task::Context::from_waker(&waker)).is_pending());
            event.on_complete(|_| std::panic::panic_any(Bomb));
            let later = keep_busy(&queue);
            later.on_complete(move |result| sender.send(result).unwrap());
            futures::executor::block_on(later).unwrap();
            receiver.recv().unwrap().unwrap();
            assert!(matches!(event.now_or_never(), Some(Ok(()))));
        },
    );
}

#[test]
fn queues_made_for_each_request_leak_nothing() {
    isolated(
        |child| child,
        || {
            let serve = |request: u32| {
                let builder = Queue::builder();
                let queue =
                    if request.is_multiple_of(3) { builder.out_of_order() } else { builder }
                        .build()
                        .unwrap();
                let mut numbers = queue.upload(&[request; 100]).unwrap();
                assert_eq!(contents(&queue, &numbers), [request; 100]);
                // The queue is dropped with this still in flight.
                queue.fill(&mut numbers, 0).unwrap();
            };
            (0..500).for_each(serve);
            let before = process_status("VmRSS");
            (0..3000).for_each(serve);
            // A new queue of the CPU driver's for each would take over 30 MB.
            let growth = process_status("VmRSS").saturating_sub(before);
            assert!(growth < 6 << 10, "{growth} KiB");
        },
    );
}

#[test]
fn a_new_queue_inherits_nothing_from_a_dropped_one() -> oneapi_rs::Result<()> {
    let context = private_queue().get_context();
    let builder = || Queue::builder().context(&context);
    let (queue, zero) = (builder().build()?, 0);
    let event = each!(&queue, (x in &mut buffer![&queue; 1]?) { *x /= zero })?;
    assert_error!(event.wait(), KernelFault);
    drop((event, queue));
    builder().build()?.wait()?;
    let profiling = builder().profiling().build()?;
    profiling.fill(&mut buffer![&profiling; 1]?, 2)?.get_profiling_info().map(drop)
}

#[test]
fn a_download_under_a_cap_trims_the_pool() {
    isolated(
        |child| child,
        || {
            let queue = Queue::new();
            let big = buffer![&queue; 7_u8; 300 << 20].unwrap();
            drop(queue.alloc_host::<u8>(600 << 20).unwrap().wait().unwrap());
            queue.wait().unwrap();
            assert!(queue.get_context().pool_size() >= 600 << 20);
            set_limit(libc::RLIMIT_AS, (process_status("VmSize") as u64 + (150 << 10)) << 10);
            let bytes = contents(&queue, &big);
            assert_eq!((bytes.len(), bytes.last()), (300 << 20, Some(&7)));
            let more: Vec<_> = (0..3).map(|_| queue.download(&big)).collect();
            let last = more.into_iter().next_back().unwrap();
            assert_error!(last, OutOfMemory, "cannot download", "`ulimit -v`");
            assert_error!(queue.alloc_host::<u8>(900 << 20), OutOfMemory, "`ulimit -v`");
        },
    );
}

/// A debugger opens each library by its name.
#[test]
fn another_process_can_open_the_shim_by_its_name() {
    unsafe extern "C" fn list(
        library: *mut libc::dl_phdr_info,
        _: usize,
        names: *mut std::ffi::c_void,
    ) -> i32 {
        // SAFETY: the loader describes a library, and `names` is the vector below.
        unsafe {
            let name = std::ffi::CStr::from_ptr((*library).dlpi_name).to_string_lossy();
            (*names.cast::<Vec<String>>()).push(name.into_owned());
        }
        0
    }
    let (_queue, mut names) = (Queue::new(), Vec::<String>::new());
    // SAFETY: the last argument is what the callback takes.
    unsafe { libc::dl_iterate_phdr(Some(list), (&raw mut names).cast()) };
    let shim = names.iter().find(|name| name.starts_with("/proc/")).unwrap();
    let mut reader = std::process::Command::new("readlink");
    let target = reader.env_remove("LD_PRELOAD").arg(shim).output().unwrap().stdout;
    assert!(String::from_utf8_lossy(&target).contains("oneapi-rs-shim"), "{shim} is another file");
}
