//! The index spaces that kernels run over.

use crate::device::Device;
use crate::sys;
pub(crate) use sealed::ErasedRange;

/// A global size and the size of its work-groups, in `D` dimensions, where `D` is 1 to 3.
///
/// Dimension `i` is the one that the kernel's own language calls dimension `i`.
///
/// ```
/// use oneapi_rs::range::NdRange;
///
/// // 480 × 640 work-items, in groups of 16 × 16.
/// assert_eq!(NdRange::new([480, 640], [16, 16]), NdRange::from_groups([30, 40], [16, 16]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NdRange<const D: usize> {
    global: [usize; D],
    local: Option<[usize; D]>,
    offset: [usize; D],
}

impl<const D: usize> NdRange<D> {
    /// `global` work-items in groups of `local`. The launch checks that `local` divides `global`.
    pub const fn new(global: [usize; D], local: [usize; D]) -> Self {
        Self { global, local: Some(local), offset: [0; D] }
    }

    /// `groups` work-groups of `local` work-items each.
    pub fn from_groups(groups: [usize; D], local: [usize; D]) -> Self {
        // A size that overflows is refused at the launch.
        Self::new(std::array::from_fn(|i| groups[i].saturating_mul(local[i])), local)
    }

    /// `global` work-items, in groups of a size that the launch chooses.
    pub const fn from_global(global: [usize; D]) -> Self {
        Self { global, local: None, offset: [0; D] }
    }

    /// Starts the global ids at `offset`. Only OpenCL C has offsets.
    #[must_use]
    pub const fn with_offset(self, offset: [usize; D]) -> Self {
        Self { offset, ..self }
    }
}

/// What a kernel can be launched over: an [`NdRange`], or a global size alone (`1024`,
/// `[480, 640]`), for which a work-group size is chosen.
pub trait LaunchRange: sealed::Sealed {}

mod sealed {
    /// A range of any dimension. Beyond `dimensions`, sizes are 1 and offsets 0.
    #[derive(Clone, Copy, Debug)]
    pub struct ErasedRange {
        pub(crate) dimensions: usize,
        pub(crate) global: [usize; 3],
        pub(crate) local: Option<[usize; 3]>,
        pub(crate) offset: [usize; 3],
    }

    pub trait Sealed {
        fn __erase(&self) -> ErasedRange;
    }
}

fn padded<const D: usize>(sizes: [usize; D], rest: usize) -> [usize; 3] {
    const { assert!(1 <= D && D <= 3, "a range has 1, 2 or 3 dimensions") };
    std::array::from_fn(|i| sizes.get(i).copied().unwrap_or(rest))
}

impl LaunchRange for usize {}
impl sealed::Sealed for usize {
    fn __erase(&self) -> ErasedRange {
        [*self].__erase()
    }
}

impl<const D: usize> LaunchRange for [usize; D] {}
impl<const D: usize> sealed::Sealed for [usize; D] {
    fn __erase(&self) -> ErasedRange {
        NdRange::from_global(*self).__erase()
    }
}

impl<const D: usize> LaunchRange for NdRange<D> {}
impl<const D: usize> sealed::Sealed for NdRange<D> {
    fn __erase(&self) -> ErasedRange {
        ErasedRange {
            dimensions: D,
            global: padded(self.global, 1),
            local: self.local.map(|local| padded(local, 1)),
            offset: padded(self.offset, 0),
        }
    }
}

/// Which dimension of a kernel's language runs over neighbouring work-items.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    /// SYCL's, and so the runtime's.
    LastFastest,
    /// OpenCL C's, and the backends'.
    FirstFastest,
}

impl Order {
    /// From this order to the runtime's, or back.
    fn convert(self, mut sizes: [usize; 3], dimensions: usize) -> [usize; 3] {
        if self == Order::FirstFastest {
            sizes[..dimensions].reverse();
        }
        sizes
    }
}

impl ErasedRange {
    /// The range for the runtime, or what is wrong with it. The runtime itself would run a partial
    /// group, let the product of the sizes wrap, and pick groups of 1.
    pub(crate) fn resolve(
        &self,
        order: Order,
        device: &Device,
        kernel: &sys::KernelLimits,
    ) -> Result<sys::Range, String> {
        let dimensions = self.dimensions;
        let convert = |sizes| order.convert(sizes, dimensions);
        let (global, offset) = (convert(self.global), convert(self.offset));
        let shown = |sizes| format!("{:?}", &convert(sizes)[..dimensions]);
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
        if (0..3).any(|i| global[i].checked_add(offset[i]).is_none()) {
            return Err(format!(
                "the offset {} puts ids beyond what can be counted",
                shown(offset)
            ));
        }
        // The last dimension is the fastest, and takes the last of the device's three limits.
        let most: [usize; 3] = std::array::from_fn(|i| {
            device.limits().work_item_sizes.get(i + 3 - dimensions).copied().unwrap_or(1)
        });
        let required = Some(kernel.required_work_group_size).filter(|required| required[0] != 0);
        if let Some(required) =
            required.filter(|required| required[dimensions..].iter().any(|size| *size > 1))
        {
            return Err(format!(
                "it requires work-groups of {required:?}, which a {dimensions}-D range cannot have"
            ));
        }
        let required = required.map(|required| Order::FirstFastest.convert(required, dimensions));
        let local = self.local.map(convert).or(required).unwrap_or_else(|| {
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
                "the work-group size {} does not divide the global size {}; round the global size up{}",
                shown(local),
                shown(global),
                if required.is_some() {
                    ", as the kernel requires such groups"
                } else {
                    ", or give it alone"
                }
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
        let range = sys::Range { dimensions: dimensions as u32, global, local, offset };
        check_groups(&range, device).map(|()| range)
    }
}

/// What is wrong if `device` cannot run so many work-groups.
pub(crate) fn check_groups(range: &sys::Range, device: &Device) -> Result<(), String> {
    let axes = (0..range.dimensions as usize).rev().zip(device.quirks().most_groups);
    let mut counts = axes.map(|(axis, most)| (axis, range.global[axis] / range.local[axis], most));
    match counts.find(|(_, groups, most)| groups > most) {
        Some((axis, groups, most)) if !range.global.contains(&0) => Err(format!(
            "it needs {groups} work-groups along dimension {axis}, and {device} runs at most {most}; launch it in parts"
        )),
        _ => Ok(()),
    }
}

/// How many of `items` work-items `device` likes to have in one group.
pub(crate) fn good_group_size(items: usize, device: &Device) -> usize {
    // A CPU runs a group as one loop, so it wants large groups, yet some for each core.
    if device.is_cpu() {
        (items / (4 * device.limits().compute_units)).clamp(16, 2048)
    } else {
        256
    }
}

/// A good work-group size that divides `global`, which is not empty.
fn choose_local(
    global: [usize; 3],
    most: [usize; 3],
    device: &Device,
    kernel: &sys::KernelLimits,
) -> [usize; 3] {
    let wanted = good_group_size(global.iter().product(), device);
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
