//! A forked child gets errors, and never hangs.

use crate::support::*;
use futures::executor::block_on;
use oneapi_rs::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};

/// Runs `body` in a forked child, which must exit cleanly within a minute.
fn forked(body: impl FnOnce()) {
    // SAFETY: the child runs `body` and exits, and `status` is valid for the call.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(60);
            libc::exit(catch_unwind(AssertUnwindSafe(body)).is_err().into());
        }
        let mut status = 0;
        assert_eq!((libc::waitpid(child, &mut status, 0), status), (child, 0));
    }
}

fn work(queue: &Queue) -> oneapi_rs::Result<u32> {
    let mut numbers = queue.upload(&[1_u32; 100_000])?;
    each!(queue, (x in &mut numbers) { *x += 1 })?;
    Ok(block_on(queue.download(&numbers)?)?[0])
}

#[test]
fn a_child_forked_before_the_first_call_starts_its_own_runtime() {
    isolated(|child| child, || forked(|| assert_eq!(work(&Queue::new()).unwrap(), 2)));
}

fn use_everything(queue: &Queue, mut busy: DeviceBuffer<u32>, download: Pending<Vec<u32>>) {
    let (context, event) = (queue.get_context(), download.event().clone());
    let (sender, receiver) = std::sync::mpsc::channel();
    event.on_complete(move |result| sender.send(result).unwrap());
    for result in [
        Queue::try_new().map(drop),
        Queue::builder().context(&context).build().map(drop),
        Queue::builder().device(&queue.get_device()).build().map(drop),
        Context::new(context.get_devices()).map(drop),
        queue.get_device().get_info::<info::device::Name>().map(drop),
        queue.get_device().create_sub_devices(Partition::Equally(1)).map(drop),
        work(queue).map(drop),
        queue.fill(&mut busy, 1).map(drop),
        each!(queue, (x in &mut busy) { *x = 1 }).map(drop),
        reduce!(queue, Sum, (&x in &busy) { x }).map(drop),
        queue.download(&busy).map(drop),
        queue.alloc_image::<oneapi_rs::image::R32Uint, 2>([2, 2]).map(drop),
        build(queue, "").map(drop),
        queue.wait(),
        event.status().map(drop),
        event.wait(),
        receiver.recv().unwrap(),
        block_on(event),
        block_on(download).map(drop),
    ] {
        assert_error!(result, RuntimeUnavailable, "forked", "`spawn`");
    }
    context.set_pool_limit(0);
    context.trim_pool();
}

#[test]
fn a_later_child_gets_errors_whatever_other_threads_were_doing() {
    isolated(
        |child| child,
        || {
            let (queue, stop) = (Queue::new(), AtomicBool::new(false));
            assert_eq!(work(&queue).unwrap(), 2);
            std::thread::scope(|scope| {
                for _ in 0..2 {
                    scope.spawn(|| {
                        while !stop.load(Ordering::Relaxed) {
                            assert_eq!(work(&queue).unwrap(), 2);
                        }
                    });
                }
                let outcome = catch_unwind(AssertUnwindSafe(|| {
                    for _ in 0..100 {
                        let busy = buffer![&queue; 3_u32; 1 << 20].unwrap();
                        let download = queue.download(&busy).unwrap();
                        forked(|| use_everything(&queue, busy, download));
                    }
                }));
                stop.store(true, Ordering::Relaxed);
                outcome.unwrap();
            });
        },
    );
}

#[test]
fn a_childs_exit_runs_the_programs_handlers_and_no_librarys() {
    use std::ffi::{c_int, c_void};
    unsafe extern "C" {
        fn __cxa_atexit(handler: extern "C" fn(), data: *mut c_void, library: *const u8) -> c_int;
    }
    static LIBRARY: u8 = 0;
    extern "C" fn of_the_program() {
        println!("<program>");
    }
    extern "C" fn of_a_library() {
        println!("<library>");
    }
    if !is_child() {
        let output = rerun().output().unwrap();
        assert_clean(&output);
        let printed = String::from_utf8_lossy(&output.stdout);
        let (child, parent) = printed.split_once("<ended>").unwrap();
        let counts = |text: &str| ["<program>", "<library>"].map(|word| text.matches(word).count());
        return assert_eq!((counts(child), counts(parent)), ([1, 0], [1, 1]), "{printed}");
    }
    // SAFETY: both can run at any time, and no library has that address.
    unsafe {
        libc::atexit(of_the_program);
        __cxa_atexit(of_a_library, std::ptr::null_mut(), &LIBRARY);
    }
    assert_eq!(work(&Queue::new()).unwrap(), 2);
    forked(|| ());
    println!("<ended>");
}

#[test]
fn a_child_can_read_a_host_buffer_that_was_complete_at_the_fork() {
    isolated(
        |child| child,
        || {
            let queue = Queue::new();
            let mut host = queue.alloc_host::<u32>(4).unwrap().wait().unwrap();
            queue.fill(&mut host, 7).unwrap().wait().unwrap();
            forked(|| {
                assert_error!(host.wait(), RuntimeUnavailable, "forked");
                assert_eq!(host, [7; 4]);
            });
        },
    );
}
