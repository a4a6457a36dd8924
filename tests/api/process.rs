//! Start-up and exit, each in a process of its own.

use crate::support::*;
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
fn exit_is_clean_while_other_threads_launch_free_and_build() {
    if !is_child() {
        return (0..3)
            .for_each(|_| assert_clean(&rerun().env("ONEAPI_RS_CACHE", "off").output().unwrap()));
    }
    const SOURCE: &str = "KERNEL(1) void bump(int *out) { out[ITEM(1).get_global_id(0)] += 1; }";
    let queue = Queue::new();
    queue.get_context().set_pool_limit(0);
    let kernel = build(&queue, SOURCE).unwrap().get_kernel("bump").unwrap();
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                loop {
                    let mut buffer = queue.upload(&[0_i32; 4096]).unwrap();
                    // SAFETY: one element for each work-item.
                    let event = unsafe { queue.launch(4096, &kernel, (&mut buffer,)) }.unwrap();
                    event.on_complete(|result| result.unwrap());
                }
            });
        }
        scope.spawn(|| {
            (0..1000)
                .for_each(|round| drop(build(&queue, &format!("{SOURCE} // {round}")).unwrap()))
        });
        std::thread::sleep(std::time::Duration::from_millis(300));
        std::process::exit(0);
    });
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
    std::thread::sleep(std::time::Duration::from_millis(delay.parse().unwrap()));
}

#[test]
fn an_old_cpp_library_either_works_or_is_named_as_the_cause() {
    isolated(
        |child| child.env("LD_PRELOAD", "libstdc++.so.6"),
        || match Queue::try_new() {
            Ok(_) => round_trip(),
            failed => assert_error!(failed, NoDevice, "driver cannot be loaded", "libstdc++"),
        },
    );
}
