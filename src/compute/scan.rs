//! The kernels of a scan or a filter; see `scan.hpp`.

use super::inputs::Call;
use super::launch::{self, Packed};
use super::parts::Parts;
use super::reduce::reduce_into;
use super::run::{Job, Launch, Launcher, address};
use super::tokens::Type;
use super::{Target, Value, as_one, shapes};
use crate::Result;
use crate::buffer::sealed::Memory;
use crate::buffer::{DeviceBuffer, Region};
use crate::error::error;
use crate::event::Pending;
use crate::queue::Queue;
use crate::sys::Range;
use crate::usm::Allocation;
use bytemuck::Pod;
use oneapi_rs_ir::link::Task;
use oneapi_rs_ir::print::{Role, SECTION};
use oneapi_rs_ir::words::{ITEMS, KEPT, OUT, STORED, TOTALS};
use std::sync::Arc;

/// A filter writes its count to `kept`.
///
/// # Safety
/// `out` must be exclusively borrowed, and have one of the folded values for each item.
unsafe fn by_tiles<S: Launcher>(
    launch: &Launch<'_, S>,
    packed: &mut Packed,
    (out, whole): (Region<'_>, bool),
    kept: Option<&Arc<Allocation>>,
) -> Result<S::Output> {
    let (queue, program, variant) = (launch.queue(), &launch.body.program, &launch.variant);
    let (items, spread) = (out.len, launch.range(&mut packed.words)?);
    let (tile, group) = variant.plan.fold.expect("a scan folds").tile();
    let tiles = items.div_ceil(tile);
    let range = shapes::checked(Range::linear(tiles, group), queue.device(), launch.body)?;

    let total = if kept.is_some() { size_of::<u64>() } else { program.value.layout().0 };
    let totals =
        queue.scratch((8, 8), 1 + (tiles + tiles.div_ceil(SECTION)) * total.div_ceil(4))?;
    let stored = queue.scratch(program.value.layout(), if spread.is_some() { items } else { 0 })?;
    let apart = kept.is_some() && !variant.looks_back;
    let unjoined = queue.scratch(program.folded().layout(), if apart { items } else { 0 })?;
    let others = [(out.allocation, whole), (&totals, true), (&stored, true), (&unjoined, true)];
    let others = Vec::from_iter(others.into_iter().chain(kept.map(|kept| (kept, true))));

    // SAFETY: there is a work-group for each tile, a zeroed entry for each tile and section, and room for
    // a value for each item wherever they go.
    launch.submit(&others, packed, |words, steps| unsafe {
        if items == 0 {
            return Ok(());
        }
        words[OUT] = address(if apart { unjoined.pointer() } else { out.pointer() });
        words[TOTALS] = address(totals.pointer());
        words[KEPT] = kept.map_or(0, |kept| address(kept.pointer()));
        steps.memset(totals.pointer(), 0, totals.size())?;
        if let Some(spread) = &spread {
            words[STORED] = address(stored.pointer());
            launch.step(Role::First, spread, words, steps)?;
        }
        launch.step(
            if spread.is_some() { Role::Rest } else { Role::First },
            &range,
            words,
            steps,
        )?;
        if variant.looks_back {
            return Ok(());
        }
        if apart {
            (words[STORED], words[OUT]) = (words[OUT], address(out.pointer()));
        }
        launch.step(Role::Middle, &Range::linear(1, 1), words, steps)?;
        launch.step(Role::Last, &range, words, steps)
    })
}

/// What the scans call, and `reduce!` with a destination.
///
/// # Errors
/// The macro's.
///
/// # Safety
/// As for [`Target::__each`].
pub unsafe fn fold_into<D: Target + ?Sized, T: Pod + Value>(
    target: &D,
    call: Call<'_>,
    task: Task,
    destination: Parts<'_, &'static mut T>,
) -> Result<D::Output> {
    let (place, out) = (call.template.place, (destination.0.region, destination.0.is_whole()));
    if !super::value::ty::<T>().is_plain() {
        return Err(error!(
            Unsupported,
            "the kernel at {place} cannot write a buffer of `{}`; an element must be numbers, or arrays and structs \
             of them with no padding and no empty field",
            std::any::type_name::<T>()
        ));
    }
    let job = Job { task, result: T::__type, out: Some(out.0) };
    // SAFETY: the destination is borrowed exclusively, and a device lays a plain type out as Rust does.
    as_one(target, place, |recorder| unsafe {
        if let Task::Reduce(_) = task {
            return reduce_into(recorder, &call, job, out);
        }
        let mut packed = Packed::default();
        launch::pack(&call, &mut packed)?;
        let (items, len) = (packed.words[ITEMS], out.0.len);
        if items != len as u64 {
            return Err(error!(
                InvalidArgument,
                "the kernel at {place} scans {items} items into {len} elements; there must be one for each"
            ));
        }
        by_tiles(&Launch::new(recorder, &call, job, &mut packed)?, &mut packed, out, None)
    })
}

/// What `filter_map!` calls.
///
/// # Errors
/// The macro's.
///
/// # Safety
/// As for [`Target::__each`].
pub unsafe fn filter_map<T: Pod + Value>(
    queue: &Queue,
    call: Call<'_>,
    _: Type<Option<T>>,
) -> Result<Pending<DeviceBuffer<T>>> {
    let (job, mut packed) =
        (Job { task: Task::Filter, result: Option::<T>::__type, out: None }, Packed::default());
    launch::pack(&call, &mut packed)?;
    let (launch, kept) =
        (Launch::new(queue, &call, job, &mut packed)?, queue.stage(&[0], size_of::<usize>())?);
    // SAFETY: the buffer is given out only after the command, and only as far as that has written it.
    unsafe {
        let buffer = queue.alloc_uninit(packed.words[ITEMS] as usize)?;
        let event = by_tiles(&launch, &mut packed, (buffer.__region(), true), Some(&kept))?;
        Ok(Pending::new(event, move || buffer.truncated(kept.pointer().cast::<usize>().read())))
    }
}
