//! The index spaces that kernels run over.

use crate::device::Device;
use crate::sys;
pub(crate) use sealed::Shape;

/// A global size and the size of its work-groups, in `D` dimensions, where `D` is 1 to 3.
///
/// Dimension `i` is the one that the kernel's own language calls dimension `i`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NdRange<const D: usize> {
    global: [usize; D],
    local: [usize; D],
}

impl<const D: usize> NdRange<D> {
    /// `global` work-items in groups of `local`. The launch checks that `local` divides `global`.
    pub const fn new(global: [usize; D], local: [usize; D]) -> Self {
        Self { global, local }
    }
}

/// What a kernel can be launched over: an [`NdRange`], or a global size alone (`1024`,
/// `[480, 640]`), for which a work-group size is chosen.
pub trait LaunchRange: sealed::Sealed {}

mod sealed {
    /// A range of any dimension. Sizes are 1 beyond `dimensions`.
    #[derive(Clone, Copy, Debug)]
    pub struct Shape {
        pub(crate) dimensions: usize,
        pub(crate) global: [usize; 3],
        pub(crate) local: Option<[usize; 3]>,
    }

    pub trait Sealed {
        fn shape(&self) -> Shape;
    }
}

fn padded<const D: usize>(sizes: [usize; D]) -> [usize; 3] {
    const { assert!(1 <= D && D <= 3, "a range has 1, 2 or 3 dimensions") };
    std::array::from_fn(|i| sizes.get(i).copied().unwrap_or(1))
}

impl LaunchRange for usize {}
impl sealed::Sealed for usize {
    fn shape(&self) -> Shape {
        [*self].shape()
    }
}

impl<const D: usize> LaunchRange for [usize; D] {}
impl<const D: usize> sealed::Sealed for [usize; D] {
    fn shape(&self) -> Shape {
        Shape { dimensions: D, global: padded(*self), local: None }
    }
}

impl<const D: usize> LaunchRange for NdRange<D> {}
impl<const D: usize> sealed::Sealed for NdRange<D> {
    fn shape(&self) -> Shape {
        Shape { local: Some(padded(self.local)), ..self.global.shape() }
    }
}

impl Shape {
    /// The range for the runtime, or what is wrong with it. The runtime itself would run a partial
    /// group, let the product of the sizes wrap, and pick groups of 1.
    pub(crate) fn resolve(
        &self,
        device: &Device,
        kernel: &sys::KernelLimits,
    ) -> Result<sys::Range, String> {
        let (dimensions, global) = (self.dimensions, self.global);
        let shown = |sizes: [usize; 3]| format!("{:?}", &sizes[..dimensions]);
        let product = |sizes: [usize; 3]| {
            sizes.iter().try_fold(1_usize, |product, size| product.checked_mul(*size))
        };
        let empty = global.contains(&0);
        if !empty && product(global).is_none_or(|items| items > isize::MAX as usize) {
            return Err(format!(
                "the global size {} has more work-items than can be counted",
                shown(global)
            ));
        }
        // The last dimension is the fastest, and takes the last of the device's three limits.
        let most: [usize; 3] = std::array::from_fn(|i| {
            device.limits().work_item_sizes.get(i + 3 - dimensions).copied().unwrap_or(1)
        });
        // The backend lists the fastest dimension first.
        let required = (kernel.required_work_group_size[0] != 0).then(|| {
            let mut required = kernel.required_work_group_size;
            required[..dimensions].reverse();
            required
        });
        let local = self.local.or(required).unwrap_or_else(|| {
            if empty { [1; 3] } else { choose_local(global, most, device, kernel) }
        });

        if let Some(required) = required.filter(|required| *required != local) {
            return Err(format!(
                "the work-group size is {}, but the kernel requires {}",
                shown(local),
                shown(required)
            ));
        }
        if (0..3).any(|i| global[i].checked_rem(local[i]) != Some(0)) {
            return Err(format!(
                "the work-group size {} does not divide the global size {}; round the global size up, or give it alone",
                shown(local),
                shown(global)
            ));
        }
        if (0..3).any(|i| local[i] > most[i])
            || product(local).is_none_or(|items| items > kernel.work_group_size)
        {
            return Err(format!(
                "the work-group size {} is too large; on {device} the kernel allows {} work-items in a group, and at most {}",
                shown(local),
                kernel.work_group_size,
                shown(most)
            ));
        }
        Ok(sys::Range { dimensions: dimensions as u32, global, local, offset: [0; 3] })
    }
}

/// A good work-group size that divides `global`, which is not empty.
fn choose_local(
    global: [usize; 3],
    most: [usize; 3],
    device: &Device,
    kernel: &sys::KernelLimits,
) -> [usize; 3] {
    // A CPU runs a group as one loop, so it wants large groups, yet some for each core.
    let wanted = match device.is_cpu() {
        true => {
            (global.iter().product::<usize>() / (4 * device.limits().compute_units)).clamp(16, 2048)
        }
        false => 256,
    };
    let mut room = wanted.min(kernel.work_group_size).max(1);
    let mut local = [1; 3];
    for i in (0..3).rev() {
        local[i] = best_divisor(global[i], room.min(most[i]));
        room /= local[i];
    }
    local
}

/// A large divisor of `size` that is at most `limit`; a power of two if one comes close.
fn best_divisor(size: usize, limit: usize) -> usize {
    if size <= limit {
        return size;
    }
    let power = 1 << size.trailing_zeros().min(limit.max(1).ilog2());
    if power * 4 > limit {
        return power;
    }
    (power..=limit).rev().find(|divisor| size.is_multiple_of(*divisor)).unwrap_or(1)
}

#[cfg(test)]
#[test]
fn the_chosen_divisor_is_large() {
    let cases = [(1 << 20, 256), (640, 256), (1_000_000, 256), (999, 256), (1009, 256), (100, 256)];
    assert_eq!(cases.map(|(size, limit)| best_divisor(size, limit)), [256, 128, 250, 111, 1, 100]);
}
