//! Bounds on a parser's memory and time. Both are counted by thread, since tests run side by side.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// The bytes held, and the most that were. Freeing another thread's memory counts below 0.
    static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(change: isize) {
    let (held, peak) = HELD.get();
    let held = held.saturating_add(change);
    HELD.set((held, peak.max(held)));
}

// SAFETY: `System` does all the work, and counting neither allocates nor panics.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller's duties are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller's duties are the same.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: the caller's duties are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The result of `work`, and the most bytes that it held at once.
pub fn peak_memory<T>(work: impl FnOnce() -> T) -> (T, usize) {
    HELD.set((0, 0));
    (work(), HELD.get().1 as usize)
}

/// The result of `parse`, which must need no more memory than a multiple of `input`.
pub fn in_linear_memory<T>(input: &[u8], parse: impl FnOnce() -> T) -> T {
    let (result, peak) = peak_memory(parse);
    assert!(peak <= (2 << 20) + 128 * input.len(), "{} bytes took {peak} to parse", input.len());
    result
}

/// Panics unless `parse` takes about 16 times as long for `input(16 * n)` as for `input(n)`.
/// Quadratic time would make it 256.
#[cfg(test)]
#[track_caller]
pub fn assert_linear_time<T>(input: impl Fn(usize) -> T, parse: impl Fn(&T)) {
    let now = || {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the pointer is to a live `timespec`.
        assert_eq!(unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) }, 0);
        time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
    };
    let seconds = |input: &T| {
        let start = now();
        parse(input);
        now() - start
    };
    let (small, large) = (input(500), input(8000));
    // Noise only ever adds time, so one good round is enough. The millisecond is for coarse clocks.
    let bound = || 64.0 * seconds(&small).min(seconds(&small)) + 1e-3;
    assert!((0..3).any(|_| seconds(&large) < bound()), "the time grows faster than the input");
}
