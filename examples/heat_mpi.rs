//! Heat spreads over a plate whose rows are shared among MPI ranks. Each rank swaps its outer rows
//! with its neighbours while its device computes the inner ones.
//!
//! Run it with `mpiexec -n 3 heat_mpi`. Any number of ranks gives the same bits.

use oneapi_rs::interop::mpi::{Reduction, World};
use oneapi_rs::prelude::*;

const HEIGHT: usize = 509;
const WIDTH: usize = 512;
const STEPS: usize = 40;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let world = World::init()?;
    let (rank, size) = (world.rank(), world.size());
    if size > HEIGHT / 2 {
        return Err(format!("each rank needs two rows; use at most {} ranks", HEIGHT / 2).into());
    }
    let device = world.local_device()?;
    let compute = Queue::builder().device(&device).build()?;
    // On `compute`, the halos' copies would wait their turn behind the interior.
    let transfer = Queue::builder().device(&device).build()?;

    let share = HEIGHT * rank / size * WIDTH..HEIGHT * (rank + 1) / size * WIDTH;
    let last_row = share.len() - WIDTH;
    let plate: Vec<f32> = (0..HEIGHT * WIDTH).map(|i| (i * i % 101) as f32).collect();
    let mut now = compute.upload(&plate[share.clone()])?;
    let mut next = compute.alloc_like(&now)?.wait()?;
    // As rows of `now`, the halos could not be written while the interior reads it. Beyond the
    // plate they stay at 0 degrees.
    let mut above = compute.alloc_device::<f32>(WIDTH)?.wait()?;
    let mut below = compute.alloc_device::<f32>(WIDTH)?.wait()?;

    for _ in 0..STEPS {
        // The sends start first, because a busy device may hold back even another queue's copies.
        let (top, bottom) = (now.view(..WIDTH), now.view(last_row..));
        if rank > 0 {
            world.send(&transfer, &top, rank - 1)?;
        }
        if rank + 1 < size {
            world.send(&transfer, &bottom, rank + 1)?;
        }

        let (up, inner, down) =
            (now.view(..last_row - WIDTH), now.view(WIDTH..last_row), now.view(2 * WIDTH..));
        relax(&compute, up, inner, down, next.view_mut(WIDTH..last_row))?;

        // The halos travel and arrive while the interior runs.
        if rank > 0 {
            world.receive(&transfer, &mut above, rank - 1)?;
        }
        if rank + 1 < size {
            world.receive(&transfer, &mut below, rank + 1)?;
        }

        let (second, last_but_one) =
            (now.view(WIDTH..2 * WIDTH), now.view(last_row - WIDTH..last_row));
        relax(&compute, above.view(..), top, second, next.view_mut(..WIDTH))?;
        relax(&compute, last_but_one, bottom, below.view(..), next.view_mut(last_row..))?;
        std::mem::swap(&mut now, &mut next);
    }
    compute.wait()?;

    // Each rank puts its rows into a plate of zeros, so the sum is the whole plate.
    let mut whole = compute.alloc_device::<f32>(HEIGHT * WIDTH)?.wait()?;
    compute.copy(&now, &mut whole.view_mut(share))?;
    world.all_reduce(&compute, Reduction::Sum, &mut whole)?;
    if rank == 0 {
        let field = compute.download(&whole)?.wait()?;
        assert!(field == on_host(plate), "the devices and the host disagree");
        let hash = field.iter().fold(0xcbf2_9ce4_8422_2325_u64, |hash, cell| {
            (hash ^ u64::from(cell.to_bits())).wrapping_mul(0x100_0000_01b3)
        });
        println!("ranks: {size}; the plate is correct after {STEPS} steps; hash {hash:016x}");
    }
    Ok(())
}

/// One step for whole rows. `up` and `down` are the same rows, shifted by one.
fn relax(
    queue: &Queue,
    up: View<f32>,
    rows: View<f32>,
    down: View<f32>,
    mut next: ViewMut<f32>,
) -> oneapi_rs::Result<Event> {
    each!(queue, (index i, next in &mut next, &up in &up, &down in &down) {
        let column = i % WIDTH;
        let left = if column > 0 { rows[i - 1] } else { 0.0 };
        let right = if column + 1 < WIDTH { rows[i + 1] } else { 0.0 };
        *next = 0.5 * rows[i] + 0.125 * (up + down + left + right);
    })
}

fn on_host(mut plate: Vec<f32>) -> Vec<f32> {
    for _ in 0..STEPS {
        let from = plate.clone();
        for (i, cell) in plate.iter_mut().enumerate() {
            let (row, column) = (i / WIDTH, i % WIDTH);
            let up = if row > 0 { from[i - WIDTH] } else { 0.0 };
            let down = if row + 1 < HEIGHT { from[i + WIDTH] } else { 0.0 };
            let left = if column > 0 { from[i - 1] } else { 0.0 };
            let right = if column + 1 < WIDTH { from[i + 1] } else { 0.0 };
            *cell = 0.5 * from[i] + 0.125 * (up + down + left + right);
        }
    }
    plate
}
