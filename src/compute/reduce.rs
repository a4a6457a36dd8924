//! The passes of a reduction; see `reduce.hpp`.

use super::inputs::Call;
use super::launch::{self, Packed};
use super::run::{Job, Launch, Launcher, address};
use super::shapes;
use super::tokens::Type;
use super::value::{self, Value};
use crate::Result;
use crate::buffer::Region;
use crate::error::error;
use crate::event::Pending;
use crate::queue::{Queue, layout_of};
use crate::sys::Range;
use oneapi_rs_ir::link::{Reduction, Task};
use oneapi_rs_ir::print::{Fold, LANES, Role, WARP};
use oneapi_rs_ir::types::Ty;
use oneapi_rs_ir::words::{self, CUTS, OUT, PIECE, PIECES, RUN, STORED, TEAM};
use smallvec::SmallVec;

/// The most values that one pass combines.
const CHUNK: usize = 4096;

/// It cuts each of the runs into pieces, and leaves a total for each. The cut depends on their numbers
/// alone, so that the result does not depend on the machine.
struct Pass {
    run: usize,
    cuts: usize,
    piece: usize,
    team: usize,
    range: Range,
}

impl Pass {
    fn new(fold: Fold, runs: usize, run: usize, has_body: bool) -> Self {
        // A body may be much work, so few items make short pieces.
        let wanted = if has_body { (runs * run / CHUNK).clamp(1, CHUNK) } else { CHUNK };
        let cuts = |piece: usize| run.div_ceil(piece).max(1);
        let (cuts, piece, team, groups, size) = match fold {
            Fold::Lanes if has_body => {
                let piece = wanted.min(CHUNK / LANES);
                let groups = cuts(piece * LANES);
                (groups * LANES, piece, 1, groups, LANES)
            }
            Fold::Pieces if has_body => {
                let cuts = cuts(wanted);
                (cuts, run.div_ceil(cuts), 1, (runs * cuts).div_ceil(LANES), LANES)
            }
            Fold::Warps { group, depth, pack, .. } => {
                let team = 1 << (run / (depth * pack)).clamp(1, WARP).ilog2();
                let round = team * depth * pack;
                let piece = if run <= 4 * round { run } else { wanted.min(run) };
                let piece = piece.max(1).next_multiple_of(round);
                (cuts(piece), piece, team, (runs * cuts(piece) * team).div_ceil(group), group)
            }
            _ => {
                let team = CHUNK / run.clamp(1, CHUNK);
                (cuts(CHUNK), CHUNK, team, (runs * cuts(CHUNK)).div_ceil(team), 1)
            }
        };
        Self { run, cuts, piece, team, range: Range::linear(groups, size) }
    }
}

/// Writes a total to each element of `out`, which is all of its allocation if `whole`.
///
/// # Safety
/// As for [`Target::__each`](super::Target::__each). `out` must be exclusively borrowed, and its elements
/// must have the size that the body's values have on the device.
pub(super) unsafe fn reduce_into<S: Launcher>(
    sink: &S,
    call: &Call<'_>,
    job: Job<'_>,
    (out, whole): (Region<'_>, bool),
) -> Result<S::Output> {
    let (mut packed, runs) = (Packed::default(), out.len);
    launch::pack(call, &mut packed)?;
    let items = packed.words[words::ITEMS] as usize;
    if !items.is_multiple_of(runs) {
        return Err(error!(
            InvalidArgument,
            "the kernel at {} cannot cut {items} items into {runs} equal runs; give it one total, or one for each row",
            call.template.place
        ));
    }
    let launch = Launch::new(sink, call, job, &mut packed)?;
    let (queue, ty, spread) =
        (launch.queue(), &launch.body.program.value, launch.range(&mut packed.words)?);
    let fold = launch.variant.plan.fold.expect("a reduction folds");
    let first = Pass::new(fold, runs, items / runs.max(1), spread.is_none());
    let next = |last: &Pass| (last.cuts > 1).then(|| Pass::new(fold, runs, last.cuts, false));
    let passes: SmallVec<[_; 4]> = std::iter::successors(Some(first), next).collect();
    shapes::checked(passes[0].range, queue.device(), launch.body)?;

    let stored = if spread.is_some() { items } else { 0 };
    let partial =
        passes.iter().filter(|pass| pass.cuts > 1).map(|pass| runs * pass.cuts).sum::<usize>();
    let (scratch, size) = (queue.scratch(ty.layout(), stored + partial)?, ty.layout().0);
    // SAFETY: each kernel writes the next part of the scratch memory, which the one after it reads, and the
    // last writes one total for each run.
    launch.submit(
        &[(&scratch, true), (out.allocation, whole)],
        &mut packed,
        |words, steps| unsafe {
            let (mut role, mut free) = (Role::First, address(scratch.pointer()));
            if let Some(range) = &spread {
                words[STORED] = free;
                launch.step(role, range, words, steps)?;
                (role, free) = (Role::Rest, free + (stored * size) as u64);
            }
            for Pass { run, cuts, piece, team, range } in passes {
                for (word, value) in
                    [(RUN, run), (CUTS, cuts), (PIECE, piece), (PIECES, runs * cuts), (TEAM, team)]
                {
                    words[word] = value as u64;
                }
                words[OUT] = if cuts > 1 { free } else { address(out.pointer()) };
                launch.step(role, &range, words, steps)?;
                (role, words[STORED], free) =
                    (Role::Rest, free, free + (runs * cuts * size) as u64);
            }
            Ok(())
        },
    )
}

/// What `reduce!` calls for a total that goes to the host.
///
/// # Errors
/// The macro's.
///
/// # Safety
/// As for [`Target::__each`](super::Target::__each).
pub unsafe fn reduce<T: Value + Copy + 'static>(
    queue: &Queue,
    call: Call<'_>,
    by: Reduction,
    _: Type<T>,
) -> Result<Pending<T>> {
    let ty = value::ty::<T>();
    let result = queue.staging(layout_of::<u8>(ty.layout().0)?)?;
    let out = Region { allocation: &result, offset: 0, len: 1 };
    let job = Job { task: Task::Reduce(by), result: T::__type, out: Some(out) };
    // SAFETY: the result is new, and has that size.
    let event = unsafe { reduce_into(queue, &call, job, (out, true)) }?;
    // SAFETY: this runs only once the last pass has written the result.
    Ok(Pending::new(event, move || unsafe { read(&ty, result.pointer()) }))
}

/// # Safety
/// `start` must hold a `T`, whose type is `ty`, as a device lays it out.
unsafe fn read<T: Value>(ty: &Ty, start: *const u8) -> T {
    let mut words = value::Words::new();
    ty.each_number(0, &mut |offset, kind| {
        let mut bytes = [0; 8];
        // SAFETY: the number lies inside the value, and is no padding.
        unsafe { start.add(offset).copy_to_nonoverlapping(bytes.as_mut_ptr(), kind.size()) };
        // An enum's discriminant is compared with its sign extended.
        words.push(kind.integer(u64::from_le_bytes(bytes)) as u64);
    });
    T::__unpack(&mut &words[..]).expect("a device makes only valid values")
}
