//! Filling buffers.
//!
//! The runtime's own `fill` is 15 times slower than `memset` on the CPU and 250 times on an H100,
//! so a pattern is copied in once and then doubled. That reads as much memory as it writes, so a
//! large fill is a kernel: OpenCL C on a CPU, and on an NVIDIA GPU PTX, which needs no compiler.

use super::{BuildCell, Queue, Sink, Submission};
use crate::Result;
use crate::buffer::Destination;
use crate::event::Event;
use crate::kernel::build::ptx;
use crate::kernel::{Kernel, KernelBundle};
use crate::range::good_group_size;
use crate::sys::{Argument, Range};
use bytemuck::{Pod, bytes_of};

/// The size of the first copy. Below it, another step costs more than the bytes do.
const SEED_BYTES: usize = 64 << 10;
/// From this size on, one fill repays loading the kernels from the cache.
const KERNEL_BYTES: usize = 32 << 20;
/// What a thread of `fill.ptx` writes.
const PIECE: usize = 16;

const KERNELS: &str = "
#define FILL(SIZE, T) kernel void fill##SIZE(global T *out, ulong len, T value) { \\
    if (get_global_id(0) < len) out[get_global_id(0)] = value; }
FILL(2, ushort) FILL(4, uint) FILL(8, ulong)";

/// `None` if the context cannot build them.
#[derive(Default)]
struct FillKernels {
    opencl: BuildCell<Option<KernelBundle>>,
    ptx: BuildCell<Option<Kernel>>,
}

impl Queue {
    /// Sets every element of `destination` to `value`.
    ///
    /// On a CPU, a context's first fill of 32 MiB or more loads a kernel, which takes milliseconds
    /// from the cache and about 0.3 s without. On an NVIDIA GPU, its first of more than 64 KiB loads
    /// one, which takes up to some 20 ms.
    ///
    /// # Errors
    /// Only the [common ones](crate::Error#common-errors).
    pub fn fill<T: Pod>(&self, destination: &mut impl Destination<T>, value: T) -> Result<Event> {
        Self::fill_into(self, destination, value)
    }

    pub(crate) fn fill_into<T: Pod, S: Sink>(
        sink: &S,
        destination: &mut impl Destination<T>,
        value: T,
    ) -> Result<S::Output> {
        let region = destination.__region();
        let (start, total) = (region.pointer(), region.len * size_of::<T>());
        let submission = Submission::named("fill").sets(region.allocation, region.is_whole::<T>());
        let pattern = bytes_of(&value);
        let byte = pattern.first().copied().unwrap_or(0);
        if pattern.iter().all(|other| *other == byte) {
            // SAFETY: the submission writes the allocation that holds the region.
            return sink.accept(submission, |stream| unsafe { stream.memset(start, byte, total) });
        }
        if let Some((kernel, range)) = sink.queue().fill_kernel(start, region.len, pattern.len()) {
            let arguments = [
                Argument::pointer(start),
                Argument::value(bytes_of(&region.len)),
                Argument::value(pattern),
            ];
            // SAFETY: the kernel writes the region's elements, whose allocation the submission names.
            return sink.accept(submission.keeps(kernel.payload()), |stream| unsafe {
                stream.launch(kernel.handle(), &range, &arguments)
            });
        }
        if let Some((kernel, range)) = sink.queue().fill_ptx(total, pattern.len()) {
            // A pattern's size divides that of a piece, so all pieces are alike.
            let piece: [u8; PIECE] =
                std::array::from_fn(|at| pattern[at.wrapping_sub(start.addr()) % pattern.len()]);
            let (ends, (low, high)) = ([start, start.wrapping_add(total)], piece.split_at(8));
            let arguments = [
                Argument::pointer(ends[0]),
                Argument::pointer(ends[1]),
                Argument::value(low),
                Argument::value(high),
            ];
            // SAFETY: the kernel writes between the ends of the region, whose allocation the submission names.
            return sink.accept(submission.keeps(kernel.payload()), |stream| unsafe {
                stream.launch(kernel.handle(), &range, &arguments)
            });
        }
        let count = region.len.min(SEED_BYTES.div_ceil(pattern.len()));
        let seed = sink.queue().stage(pattern, count)?;
        let mut filled = count * pattern.len();
        // SAFETY: the submission reads the seed and writes the region's allocation. Each later
        // step copies from the filled part of the region into the space behind it.
        sink.accept(submission.reads(&seed).stages(filled), |stream| unsafe {
            stream.copy(start, seed.pointer(), filled)?;
            while filled < total {
                let size = filled.min(total - filled);
                stream.copy(start.wrapping_add(filled), start, size)?;
                filled += size;
            }
            Ok(())
        })
    }

    /// The launch of `fill.ptx` for `total` bytes of elements of `size`, if it can do that.
    fn fill_ptx(&self, total: usize, size: usize) -> Option<(Kernel, Range)> {
        let (context, device) = (self.context(), self.device());
        // The adapter loads nothing into a context of several GPUs.
        let loads = device.quirks().takes_ptx && context.get_devices().len() == 1;
        if !(loads && PIECE.is_multiple_of(size) && total > SEED_BYTES) {
            return None;
        }
        let owner = context.clone();
        let load = move || {
            // SAFETY: it is valid, and has this kernel.
            Ok(unsafe { ptx::kernel(&owner, include_str!("fill.ptx"), "__sycl_kernel_fill") })
        };
        let kernel =
            context.attachment(FillKernels::default).ptx.get_or_build(load).ok()?.clone()?;
        // The ends may each lie inside a piece.
        let (pieces, local) = (total / PIECE + 2, good_group_size(total, device));
        Some((kernel, Range::linear(pieces.div_ceil(local), local)))
    }

    /// The launch that fills `len` elements of `size` bytes at `start`, if it beats copying.
    fn fill_kernel(&self, start: *mut u8, len: usize, size: usize) -> Option<(Kernel, Range)> {
        let (context, device) = (self.context(), self.device());
        let is_word = matches!(size, 2 | 4 | 8) && start.addr().is_multiple_of(size);
        if !(device.is_cpu() && is_word && len * size >= KERNEL_BYTES) {
            return None;
        }
        let owner = context.clone();
        let build = move || {
            Ok(owner
                .create_kernel_bundle_from_opencl(KERNELS)
                .and_then(|source| source.build())
                .ok())
        };
        let bundle = context.attachment(FillKernels::default).opencl.get_or_build(build).ok()?;
        let kernel = bundle.as_ref()?.get_kernel(&format!("fill{size}")).ok()?;
        let most = kernel.limits_in(context.handle(), device).ok()?.work_group_size;
        let local = good_group_size(len, device).min(most);
        Some((kernel, Range::linear(len.div_ceil(local), local)))
    }
}
