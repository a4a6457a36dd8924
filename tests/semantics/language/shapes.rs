//! Each item runs once, on its own elements, however a device spreads the items over its work-items.
//! With `ONEAPI_RS_GPU_SHAPES=1`, a CPU spreads them as a GPU does.

use crate::{assert_error, read};
use oneapi_rs::Result;
use oneapi_rs::prelude::*;
use std::fmt::Debug;

/// Around the sizes of a pack and of a work-group of packs.
const LENGTHS: [usize; 12] = [0, 1, 3, 4, 15, 16, 17, 23, 24, 41, 4095, 4113];
const BAND: usize = 32;

fn noise(len: usize, seed: u64) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(seed);
    Vec::from_iter((0..len).map(|_| rng.u8(..)))
}

type Launch<Y, X> = fn(&Queue, &mut ViewMut<'_, Y>, &View<'_, X>) -> Result<Event>;

/// Runs a body on views at every pair of offsets that their types allow, up to 16 bytes. `host` tells
/// whether the item goes through without a fault.
fn at_all_offsets<Y: Pod + Debug, X: Pod>(
    device: Launch<Y, X>,
    host: fn(usize, &mut Y, X) -> bool,
) -> Result<()> {
    let queue = Queue::new();
    let offsets = |step: usize| (BAND..BAND + 16).step_by(step);
    let pairs = offsets(align_of::<Y>())
        .flat_map(|to| offsets(align_of::<X>()).map(move |from| (to, from)));
    // Each length meets the aligned pair, and each pair some lengths.
    let cases = pairs.enumerate().flat_map(|(case, pair)| {
        LENGTHS
            .into_iter()
            .skip(case % 4)
            .step_by(if case == 0 { 1 } else { 4 })
            .map(move |len| (pair, len))
    });
    for ((to, from), len) in cases {
        let (to, from) = (to..to + len * size_of::<Y>(), from..from + len * size_of::<X>());
        let (mut y, x) = (noise(to.end + BAND, 1), noise(from.end + BAND, 2));
        let (mut written, source) = (queue.upload(&y)?, queue.upload(&x)?);
        let outcome = device(
            &queue,
            &mut written.view_mut(to.clone()).cast()?,
            &source.view(from.clone()).cast()?,
        )?
        .wait();
        let mut whole = true;
        for (i, (y, x)) in y[to.clone()]
            .chunks_mut(size_of::<Y>())
            .zip(x[from.clone()].chunks(size_of::<X>()))
            .enumerate()
        {
            let mut element = bytemuck::pod_read_unaligned(y);
            whole &= host(i, &mut element, bytemuck::pod_read_unaligned(x));
            y.copy_from_slice(bytemuck::bytes_of(&element));
        }
        assert_eq!(outcome.is_ok(), whole);
        assert!(read(&queue, &written) == y, "bytes {to:?} from bytes {from:?}");
    }
    Ok(())
}

macro_rules! both {
    (|$i:ident, $y:ident: $to:ty, $x:ident: $from:ty| $body:block) => {
        at_all_offsets::<$to, $from>(
            |queue, y, x| each!(queue, (index $i, $y in y, &$x in x) $body),
            |$i, $y, $x| {
                $body;
                true
            },
        )
    };
}

#[test]
fn elements_of_every_size_are_assigned() -> Result<()> {
    both!(|i, y: u8, x: u8| { *y = x ^ i as u8 })?;
    both!(|i, y: u16, x: u16| { *y = x ^ i as u16 })?;
    both!(|i, y: u32, x: u8| { *y = x as u32 + i as u32 })?;
    both!(|i, y: u8, x: u64| { *y = (x >> 9) as u8 ^ i as u8 })?;
    both!(|i, y: [u8; 4], x: [u16; 2]| { *y = [x[1] as u8, i as u8, x[0] as u8, 7] })?;
    both!(|i, y: [u32; 4], x: [u8; 3]| { *y = [x[2] as u32, i as u32, x[0] as u32, 7] })?;
    both!(|i, y: [u32; 4], x: [u8; 16]| { *y = [x[15] as u32, i as u32, x[0] as u32, 7] })
}

#[test]
fn what_an_item_does_not_assign_stays() -> Result<()> {
    both!(|i, y: u8, x: u8| {
        if x > 40 && i != 5 {
            *y = x
        }
    })?;
    both!(|i, y: u16, x: u8| { *y = y.wrapping_add(x as u16) ^ i as u16 })?;
    both!(|i, y: [u8; 2], x: u8| { y[i % 2] = x })
}

#[test]
fn a_fault_stops_only_its_own_item() -> Result<()> {
    at_all_offsets::<u8, u8>(
        |queue, y, x| {
            each!(queue, (y in y, &x in x) {
                assert!(x % 64 != 0);
                *y = 1;
                assert!(x % 64 != 1);
                *y = x
            })
        },
        |_, y, x| {
            *y = [*y, 1, x][usize::from(x % 64).min(2)];
            x % 64 > 1
        },
    )
}

#[test]
fn two_written_buffers_may_be_skewed_differently() -> Result<()> {
    let queue = Queue::new();
    for (first, second) in [(0, 0), (0, 1), (3, 0), (5, 14)] {
        let (mut a, mut b) = (queue.upload(&[1_u8; 120])?, queue.upload(&[2_u8; 120])?);
        each!(&queue, (index i, a in &mut a.view_mut(first..first + 100), b in &mut b.view_mut(second..second + 100)) {
            (*a, *b) = (i as u8, *b + i as u8)
        })?;
        let expected = |start: usize, old: u8, added: u8| {
            [vec![old; start], Vec::from_iter(added..added + 100), vec![old; 20 - start]].concat()
        };
        assert_eq!(
            (read(&queue, &a), read(&queue, &b)),
            (expected(first, 1, 0), expected(second, 2, 2))
        );
    }
    Ok(())
}

#[test]
fn every_position_of_a_grid_is_visited_once() -> Result<()> {
    let queue = Queue::new();
    // The last two have more rows or planes than a GPU's grid.
    for [depth, height, width] in
        [[1, 1, 1], [3, 7, 143], [2, 33, 5], [5, 4, 64], [1, 70_001, 2], [70_001, 1, 3]]
    {
        let len = depth * height * width;
        let (numbers, mut out) =
            (queue.upload(&Vec::from_iter(0..len as u32))?, buffer![&queue; 0_u32; len]?);
        let rows = depth * height;
        // In packs, and then in tiles.
        each!(&queue, (index [z, y, x] in [1..depth + 1, 2..height + 2, 3..width + 3], out in &mut out) {
            *out += (((z - 1) * height + y - 2) * width + x - 3) as u32
        })?;
        each!(&queue, (index [z, y, x] in [1..depth + 1, 2..height + 2, 3..width + 3], out in &mut out) {
            *out += numbers[((z - 1) * height + y - 2) * width + x - 3]
        })?;
        each!(&queue, (index [y, x] in [rows, width], out in &mut out) { *out += numbers[y * width + x] + 1 })?;
        assert!(
            read(&queue, &out).into_iter().eq((0..len as u32).map(|i| 3 * i + 1)),
            "{depth}, {height}, {width}"
        );
        let sum = reduce!(&queue, Sum, (index i in 0..len) { numbers[i] as usize })?.wait()?;
        assert_eq!(sum, len * (len - 1) / 2);
    }
    Ok(())
}

#[test]
fn indices_past_31_bits_are_not_cut() -> Result<()> {
    let queue = Queue::new();
    let (numbers, mut out) =
        (queue.upload(&Vec::from_iter(0..600_u32))?, buffer![&queue; 0_u64; 600]?);
    for top in [0_usize, (1 << 31) / 300 - 1, 1 << 31, 1 << 40] {
        let (width, base) = (300, top * 300);
        each!(&queue, (index [y, x] in [top..top + 2, 0..width], out in &mut out) {
            let i = y * width + x;
            *out = if i >= base + 1 { (i + numbers[i - base] as usize) as u64 } else { 0 }
        })?;
        let expected = (0..600).map(|i| if i > 0 { (base + 2 * i) as u64 } else { 0 });
        assert!(read(&queue, &out).into_iter().eq(expected), "{top}");
    }
    Ok(())
}

#[test]
fn a_graph_gets_its_checks_back_when_a_capture_changes() -> Result<()> {
    let (queue, side, shift) = (Queue::new(), 40, 0_usize);
    let (numbers, mut out) =
        (queue.upload(&Vec::from_iter(0..1600_u32))?, buffer![&queue; 0_u32; 1600]?);
    let mut graph = Graph::record(
        &queue,
        |recorder| each!(recorder, (index [y, x] in [side, side], out in &mut out) { *out = numbers[x * side + y + shift] }),
    )?;
    for shift in [0, 1, 1 << 32, 0_usize] {
        graph.set_captured(0, "shift", shift)?;
        for _ in 0..2 {
            assert_eq!(queue.replay(&graph, (&numbers, &mut out))?.wait().is_ok(), shift == 0);
        }
    }
    assert!(read(&queue, &out).into_iter().eq((0..1600).map(|i| i % 40 * 40 + i / 40)));
    Ok(())
}

#[test]
fn more_work_groups_than_a_device_runs_are_refused() {
    let queue = Queue::new();
    if queue.get_device().get_backend() == Backend::Cuda {
        assert_error!(
            each!(&queue, (index i in 0..(1 << 40) + 1) { assert!(i > 0) }),
            InvalidRange,
            "work-groups"
        );
        assert_error!(
            reduce!(&queue, Sum, (index i in 0..(1 << 48) + 1) { i as u8 }),
            InvalidRange,
            "work-groups"
        );
    }
}
