//! Which kind of kernel a launch gets, and over which range that runs.

use super::inputs::{Call, Given};
use super::kernels::Compiled;
use super::parts::Erased;
use super::run::Job;
use crate::Result;
use crate::buffer::Region;
use crate::device::Device;
use crate::error::error;
use crate::info::device::MaxWorkGroupSize;
use crate::range::check_groups;
use crate::sys::Range;
use oneapi_rs_ir::link::{Part, Task};
use oneapi_rs_ir::print::{ALIGNMENT, GPU_GROUP, Processor, Spread, WARP};
use oneapi_rs_ir::words::{EXTENTS, ITEMS, TEAM};
use std::sync::LazyLock;

/// How many elements fill a CPU's vector.
const LONG_ROW: usize = 16;

/// For testing the shapes for GPUs on a machine that has none.
static AS_ON_A_GPU: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("ONEAPI_RS_GPU_SHAPES").is_some_and(|value| value != "0"));

/// Whether it gets the kernels for a CPU.
pub(crate) fn is_cpu(device: &Device) -> bool {
    device.is_cpu() && !*AS_ON_A_GPU
}

/// Whether a work-group may wait for one that has started.
pub(crate) fn looks_back(device: &Device) -> bool {
    device.quirks().started_groups_go_on && (is_cpu(device) || device.quirks().takes_ptx)
}

pub(super) fn processor(
    device: &Device,
    call: &Call<'_>,
    words: &[u64],
    job: Job<'_>,
) -> Processor {
    let mut buffers = call.inputs.iter().filter_map(|input| match &input.0 {
        Given::Buffer(buffer) => Some(buffer),
        _ => None,
    });
    let runs = job.out.filter(|_| matches!(job.task, Task::Reduce(_))).map(|out| out.len);
    if is_cpu(device) {
        let is_long_row = |buffer: &Erased<'_>| {
            buffer.part == Part::Row && buffer.written && buffer.width >= LONG_ROW
        };
        return Processor::Cpu {
            long_rows: runs.is_none() && buffers.any(is_long_row),
            one_run: runs == Some(1),
        };
    }
    let is_aligned =
        |region: Region<'_>| region.len == 0 || region.pointer().addr().is_multiple_of(ALIGNMENT);
    let aligned = buffers.all(|buffer| is_aligned(buffer.region))
        && match runs {
            Some(runs) => runs <= 1 || (words[ITEMS] as usize / runs).is_multiple_of(ALIGNMENT),
            None => job.out.is_none_or(is_aligned),
        };
    // Only the fastest axis can have many groups, and a group may be one item high.
    let group = call.inputs.iter().find_map(|input| match input.0 {
        Given::Group(size, _) => Some(size),
        _ => None,
    });
    let axes = words[EXTENTS..][..3].iter().take_while(|extent| **extent > 0).count();
    let count = |axis: usize| {
        (words[EXTENTS + axis] as usize)
            .div_ceil(group.and_then(|size| size.get(axis).copied()).unwrap_or(1))
    };
    let tiles =
        (0..axes.saturating_sub(1)).all(|axis| count(axis) <= device.quirks().most_groups[1]);
    Processor::Gpu { aligned, tiles }
}

/// Refuses a body's group that `device` cannot have.
pub(super) fn check_group(device: &Device, size: &[usize], place: &str) -> Result<()> {
    let (most, along) = (
        device.get_info::<MaxWorkGroupSize>()?,
        &device.limits().work_item_sizes[3 - size.len()..],
    );
    if size.iter().fold(1, |all, one| one.saturating_mul(all)) <= most
        && size.iter().zip(along).all(|(size, most)| size <= most)
    {
        return Ok(());
    }
    Err(error!(
        InvalidRange,
        "the kernel at {place} has groups of {size:?}, and those of {device} hold at most {most} items, within {along:?}; use smaller ones"
    ))
}

/// The range of a body in its own groups, of which the kernel can hold `most` items.
fn of_groups(
    device: &Device,
    body: &Compiled,
    in_a_row: bool,
    words: &[u64],
    most: usize,
) -> Result<Range> {
    let size = body.program.group.as_ref().map_or(&[1][..], |group| &group.size);
    if size.iter().product::<usize>() > most {
        return Err(error!(
            InvalidRange,
            "the kernel at {} has groups of {size:?}, and on {device} this body's hold at most {most} items; use smaller ones",
            body.place
        ));
    }
    let extents = if size.len() == 1 { &words[ITEMS..] } else { &words[EXTENTS..] };
    let (mut range, last) =
        (Range { dimensions: size.len() as u32, ..Range::linear(1, 1) }, size.len() - 1);
    range.local[..=last].copy_from_slice(size);
    range.global = range.local;
    for (axis, (size, extent)) in size.iter().zip(extents).enumerate() {
        let count = if words[ITEMS] == 0 { 0 } else { (*extent as usize).div_ceil(*size) };
        range.global[if in_a_row { last } else { axis }] *= count;
    }
    checked(range, device, body)
}

/// The range of a kernel that only runs the body, in groups of at most `most`.
pub(super) fn range(
    device: &Device,
    body: &Compiled,
    spread: Spread,
    words: &mut [u64],
    most: usize,
) -> Result<Range> {
    let (items, on_cpu) = (words[ITEMS] as usize, matches!(body.processor, Processor::Cpu { .. }));
    let mut range = Range::linear(items, 1);
    match spread {
        Spread::Groups { in_a_row } => return of_groups(device, body, in_a_row, words, most),
        Spread::Rows => {
            let team = (items / (32 * device.limits().compute_units)).clamp(1, 256);
            words[TEAM] = team as u64;
            return Ok(Range::linear(items.div_ceil(team), 1));
        }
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
            let skewed = matches!(body.processor, Processor::Gpu { aligned: false, .. });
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
        let global = range.global[axis];
        (range.global[axis], range.local[axis]) = match body.has_exact_range() {
            true => (global, local.min(global.max(1))),
            false => (global.next_multiple_of(local), local),
        };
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
