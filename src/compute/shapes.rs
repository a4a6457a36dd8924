//! Which kind of kernel a launch gets, and over which range that runs.

use super::inputs::{Call, Given};
use super::kernels::Compiled;
use super::parts::Erased;
use crate::Result;
use crate::device::Device;
use crate::error::error;
use crate::range::check_groups;
use crate::sys::Range;
use oneapi_rs_ir::link::Part;
use oneapi_rs_ir::print::{ALIGNMENT, GPU_GROUP, Processor, Spread};
use oneapi_rs_ir::words::{EXTENTS, ITEMS};
use std::sync::LazyLock;

/// How many elements fill a CPU's vector.
const LONG_ROW: usize = 16;
const FEWER_THAN_A_VECTOR: usize = 4;
/// How many work-items of a GPU run in step.
const WARP: usize = 32;

/// For testing the shapes for GPUs on a machine that has none.
static AS_ON_A_GPU: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("ONEAPI_RS_GPU_SHAPES").is_some_and(|value| value != "0"));

pub(super) fn processor(
    device: &Device,
    call: &Call<'_>,
    words: &[u64],
    reduces: bool,
) -> Processor {
    let mut buffers = call.inputs.iter().filter_map(|input| match &input.0 {
        Given::Buffer(buffer) => Some(buffer),
        _ => None,
    });
    if device.is_cpu() && !*AS_ON_A_GPU {
        let is_long_row = |buffer: &Erased<'_>| {
            buffer.part == Part::Row && buffer.written && buffer.width >= LONG_ROW
        };
        return Processor::Cpu { long_rows: !reduces && buffers.any(is_long_row) };
    }
    let is_aligned = |buffer: &Erased<'_>| {
        buffer.region.len == 0 || buffer.region.pointer().addr().is_multiple_of(ALIGNMENT)
    };
    // Only the fastest axis can have many groups, and a group may be one item high.
    let [first, second, third] = [0, 1, 2].map(|axis| words[EXTENTS + axis] as usize);
    let slower = if third > 0 {
        first.max(second)
    } else if second > 0 {
        first
    } else {
        0
    };
    Processor::Gpu {
        aligned: !reduces && buffers.all(is_aligned),
        tiles: reduces || slower <= device.quirks().most_groups[1],
    }
}

/// The range of an `each!`, in groups of at most `most`.
pub(super) fn range(
    device: &Device,
    body: &Compiled,
    spread: Spread,
    words: &[u64],
    most: usize,
) -> Result<Range> {
    let (items, on_cpu) =
        (words[ITEMS] as usize, matches!(body.form.processor, Processor::Cpu { .. }));
    let mut range = Range::linear(items, 1);
    match spread {
        Spread::Grid | Spread::Tiles(_) if items > 0 => {
            range.dimensions = body.program.dimensions as u32;
            let extents = &words[EXTENTS..][..body.program.dimensions];
            range
                .global
                .iter_mut()
                .zip(extents)
                .for_each(|(size, extent)| *size = *extent as usize);
        }
        Spread::Grid | Spread::Tiles(_) => return Ok(range),
        Spread::Packs(len) if items > 0 => {
            // The first pack may start before the first item.
            let skewed = matches!(body.form.processor, Processor::Gpu { aligned: false, .. });
            range.global[0] = items.div_ceil(len) + usize::from(skewed);
        }
        _ => {}
    }
    let last = range.dimensions as usize - 1;
    if let Spread::Tiles(stack) = spread {
        range.global[0] = range.global[0].div_ceil(stack);
    }

    let (all, units) = (range.global.iter().product::<usize>(), device.limits().compute_units);
    let wanted = match spread {
        Spread::Rows => FEWER_THAN_A_VECTOR,
        // A CPU pays for each group, and with no local memory to fit, one can be as large as it takes.
        _ if on_cpu => (all / (8 * units)).max(16),
        // Smaller groups spread a few items over the whole GPU.
        _ => (all / (4 * units)).clamp(2 * WARP, GPU_GROUP),
    };
    let mut room = wanted.next_power_of_two().min(most);
    // A tile is as high as it can be, and has the rest of its room for width.
    let height = range.global[..last]
        .iter()
        .map(|size| size.next_power_of_two())
        .fold(1, usize::saturating_mul);
    let mut widest = if on_cpu { room } else { (room / height).max(2 * WARP) };
    for axis in (0..=last).rev() {
        let limit = device.limits().work_item_sizes[axis + 2 - last];
        let local = room.min(widest).min(range.global[axis].next_power_of_two()).min(limit);
        (range.global[axis], range.local[axis]) =
            (range.global[axis].next_multiple_of(local), local);
        (room, widest) = (room / local, room);
    }
    checked(range, device, body)
}

/// `range`, if the device can run so many work-groups.
pub(super) fn checked(range: Range, device: &Device, body: &Compiled) -> Result<Range> {
    check_groups(&range, device)
        .map_err(|problem| error!(InvalidRange, "the kernel at {}: {problem}", body.place))?;
    Ok(range)
}
