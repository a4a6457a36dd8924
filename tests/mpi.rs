//! Runs under `mpiexec`, with any number of ranks on one machine; see `.ci/mpi`.
//!
//! With no argument it runs the cases. A process can end MPI only once, so each other way of
//! ending is a run of its own, named by the argument.

use oneapi_rs::Result;
use oneapi_rs::interop::mpi::{Reduction, World};
use oneapi_rs::prelude::*;
use std::cell::OnceCell;
use std::fmt::Debug;

/// Far more elements than MPI sends without a receiver.
const LARGE: usize = 1 << 20;

struct Job {
    world: World,
    queue: Queue,
    rank: usize,
    size: usize,
    /// The neighbours in a ring.
    next: usize,
    previous: usize,
}

impl Job {
    fn start() -> Result<Self> {
        let world = World::init()?;
        let queue = Queue::builder().device(&world.local_device()?).build()?;
        let (rank, size) = (world.rank(), world.size());
        let (next, previous) = ((rank + 1) % size, (rank + size - 1) % size);
        Ok(Self { world, queue, rank, size, next, previous })
    }

    fn get<T: Pod>(&self, source: &impl Source<T>) -> Vec<T> {
        self.queue.download(source).and_then(Pending::wait).unwrap()
    }

    fn reduced<T: Scalar>(&self, reduction: Reduction, values: &[T]) -> Result<Vec<T>> {
        let mut data = self.queue.upload(values)?;
        self.world.all_reduce(&self.queue, reduction, &mut data)?;
        Ok(self.get(&data))
    }

    fn another_queue(&self) -> Result<Queue> {
        Queue::builder().device(&self.queue.get_device()).build()
    }
}

#[track_caller]
fn assert_refused(result: Result<impl Debug>, text: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(text), "`{message}` lacks `{text}`");
}

fn churn(mut state: u64, rounds: u64) -> u64 {
    for _ in 0..rounds {
        state = (state ^ (state >> 7)).wrapping_mul(31);
    }
    state
}

/// `churn` on the device, where each round takes a nanosecond or more.
fn slowly(queue: &Queue, data: &mut DeviceBuffer<u64>, rounds: u64) -> Result<Event> {
    each!(queue, (state in data) {
        for _round in 0..rounds {
            *state = (*state ^ (*state >> 7)).wrapping_mul(31);
        }
    })
}

fn ranks_take_devices_in_turn(job: &Job) -> Result<()> {
    assert_eq!(job.world.local_rank(), job.rank);
    let best = Device::select("")?;
    let kind = format!("{}:{}", best.get_backend(), best.get_info::<info::device::DeviceType>()?);
    let devices: Vec<_> =
        (0..).map_while(|i| Device::select(&format!("{kind}:{i}")).ok()).collect();
    assert_eq!(job.world.local_device()?, devices[job.rank % devices.len()]);
    assert_refused(World::init(), "already been started");
    Ok(())
}

fn views_of_every_kind_arrive_in_order(job: &Job) -> Result<()> {
    let Job { world, queue, .. } = job;
    let (own, theirs) = (job.rank as u8, job.previous as u8);
    let pixels = queue.upload(&[[own, 0, 1], [own, 2, 3], [own, 4, 5]])?;
    for range in [2..3, 1..1, 0..2] {
        world.send(queue, &pixels.view(range), job.next)?;
    }
    let mut host = queue.alloc_host::<[u8; 3]>(3)?.wait()?;
    let mut shared = queue.alloc_shared::<[u8; 3]>(2)?.wait()?;
    world.receive(queue, &mut host.view_mut(1..2), job.previous)?;
    world.receive(queue, &mut host.view_mut(..0), job.previous)?;
    world.receive(queue, &mut shared, job.previous)?;
    assert_eq!(host[..], [[0; 3], [theirs, 4, 5], [0; 3]]);
    assert_eq!(shared[..], [[theirs, 0, 1], [theirs, 2, 3]]);
    Ok(())
}

fn all_can_send_first_and_drop_the_source(job: &Job) -> Result<()> {
    let Job { world, queue, .. } = job;
    let message = |from: usize, to: usize| -> Vec<u32> {
        (0..LARGE).map(|i| (i * 64 + from * 8 + to) as u32).collect()
    };
    for to in 0..job.size {
        world.send(queue, &queue.upload(&message(job.rank, to))?, to)?;
    }
    // This would take over the memory of a send that did not keep it.
    queue.alloc_host::<u32>(LARGE)?.wait()?;
    let mut data = queue.alloc_device::<u32>(LARGE)?.wait()?;
    for from in 0..job.size {
        world.receive(queue, &mut data, from)?;
        assert!(job.get(&data) == message(from, job.rank));
    }
    Ok(())
}

fn calls_keep_their_place_among_commands_of_other_queues(job: &Job) -> Result<()> {
    const ROUNDS: u64 = 5_000_000;
    let (Job { world, queue, .. }, other) = (job, &job.another_queue()?);
    let seed = |rank: usize| rank as u64 + 1;
    let mut data = queue.upload(&[seed(job.rank)])?;
    let mut before = queue.upload(&[0])?;
    slowly(other, &mut data, ROUNDS)?;
    world.send(queue, &data, job.next)?;
    slowly(other, &mut data, ROUNDS)?;
    other.copy(&data, &mut before)?;
    world.receive(queue, &mut data, job.previous)?;
    slowly(other, &mut data, 1)?;
    assert_eq!(job.get(&before), [churn(seed(job.rank), 2 * ROUNDS)]);
    assert_eq!(job.get(&data), [churn(seed(job.previous), ROUNDS + 1)]);

    slowly(other, &mut before, ROUNDS)?;
    world.all_reduce(queue, Reduction::Max, &mut before)?;
    let greatest = (0..job.size).map(|rank| churn(seed(rank), 3 * ROUNDS)).max();
    assert_eq!(other.download(&before)?.wait()?, [greatest.unwrap()]);
    Ok(())
}

fn receives_do_not_wait_for_kernels(job: &Job) -> Result<()> {
    let Job { world, queue, .. } = job;
    let (mut busy, mut halo) = (queue.upload(&[1])?, queue.upload(&[job.rank])?);
    world.send(queue, &halo, job.next)?;
    world.send(queue, &halo, job.next)?;
    assert_eq!(job.reduced(Reduction::Sum, &[1])?, [job.size]);
    let kernel = slowly(queue, &mut busy, 300_000_000)?;
    world.receive(queue, &mut halo, job.previous)?;
    world.receive(queue, &mut halo, job.previous)?;
    assert_ne!(kernel.status()?, EventStatus::Complete);
    assert_eq!(job.get(&halo), [job.previous]);
    Ok(())
}

fn reductions_mean_what_they_do_in_rust(job: &Job) -> Result<()> {
    macro_rules! check {
        ($($integer:ty)*) => {$(
            let of = |rank: usize| [<$integer>::MAX, <$integer>::MIN, 3][rank % 3];
            let (own, all) = ([of(job.rank)], (0..job.size).map(of));
            assert_eq!(job.reduced(Reduction::Min, &own)?, [all.clone().min().unwrap()]);
            assert_eq!(job.reduced(Reduction::Max, &own)?, [all.clone().max().unwrap()]);
            assert_eq!(job.reduced(Reduction::Sum, &own)?, [all.fold(0, <$integer>::wrapping_add)]);
        )*};
    }
    check!(i8 u8 i16 u16 i32 u32 i64 u64 isize usize);

    // Each rank has the only number of one element.
    let own: Vec<_> = (0..job.size).map(|i| if i == job.rank { 2.5 } else { f64::NAN }).collect();
    assert_eq!(job.reduced(Reduction::Min, &own)?, vec![2.5; job.size]);
    assert_eq!(job.reduced(Reduction::Max, &own)?, vec![2.5; job.size]);
    assert_eq!(job.reduced(Reduction::Sum, &[0.5_f64])?, [job.size as f64 / 2.0]);
    assert_eq!(job.reduced::<f32>(Reduction::Sum, &[])?, []);
    let many = job.reduced(Reduction::Max, &vec![job.rank as f32; LARGE])?;
    assert!(many == vec![(job.size - 1) as f32; LARGE]);

    let mut data = job.queue.upload(&[1_f32; 3])?;
    job.world.all_reduce(&job.queue, Reduction::Sum, &mut data.view_mut(1..2))?;
    assert_eq!(job.get(&data), [1.0, job.size as f32, 1.0]);
    Ok(())
}

fn a_refused_message_can_still_be_received(job: &Job) -> Result<()> {
    let (Job { world, queue, .. }, from) = (job, job.previous);
    world.send(queue, &queue.upload(&[1_u32, 2, 3, 4])?, job.next)?;
    let mut data = queue.upload(&[9_u32; 5])?;
    for len in [0, 3, 5] {
        let refusal = world.receive(queue, &mut data.view_mut(..len), from);
        assert!(matches!(refusal, Err(Error::LengthMismatch { source_len: 4, .. })));
    }
    for len in [2, 4] {
        let refusal = world.receive(queue, &mut queue.alloc_filled(len, 0_u64)?, from);
        assert_refused(refusal, "4 elements of 4 bytes");
    }
    let refusal = world.receive(&foreign_queue(job)?, &mut data.view_mut(..4), from);
    assert!(matches!(refusal, Err(Error::WrongContext { .. })));
    assert_eq!(job.get(&data), [9; 5]);
    world.receive(queue, &mut data.view_mut(1..), from)?;
    assert_eq!(job.get(&data), [9, 1, 2, 3, 4]);
    Ok(())
}

fn foreign_queue(job: &Job) -> Result<Queue> {
    let device = job.queue.get_device();
    Queue::builder().device(&device).context(&Context::new(std::slice::from_ref(&device))?).build()
}

fn what_mpi_cannot_take_is_refused(job: &Job) -> Result<()> {
    let Job { world, queue, .. } = job;
    let mut data = queue.upload(&[1])?;
    for rank in [job.size, 1 << 32, usize::MAX] {
        assert_refused(world.send(queue, &data, rank), &format!("no rank {rank}"));
        assert_refused(world.receive(queue, &mut data, rank), &format!("no rank {rank}"));
    }
    assert_refused(world.receive(queue, &mut data, job.rank), "from itself");

    // SAFETY: every use is refused, so nothing reads it.
    let mut huge: HostBuffer<u8> = unsafe { queue.alloc_uninit(1 << 31) }?;
    assert_refused(world.send(queue, &huge, job.next), "counts up to");
    assert_refused(world.receive(queue, &mut huge, job.previous), "counts up to");
    assert_refused(world.all_reduce(queue, Reduction::Sum, &mut huge), "counts up to");
    assert_refused(world.send(queue, &queue.upload(&[[0_u8; 32768]])?, job.next), "32768 bytes");
    Ok(())
}

fn ranks_that_disagree_all_get_an_error(job: &Job) -> Result<()> {
    let (Job { world, queue, .. }, odd) = (job, job.rank == 0);
    let mut data = queue.upload(&[1_u32, 2])?;
    if job.size > 1 {
        let mut part = data.view_mut(usize::from(odd)..);
        assert_refused(world.all_reduce(queue, Reduction::Sum, &mut part), "from 1 to 2 elements");
        let reduction = if odd { Reduction::Min } else { Reduction::Sum };
        assert_refused(world.all_reduce(queue, reduction, &mut data), "must be the same");
        let refusal = if odd {
            world.all_reduce(queue, Reduction::Sum, &mut data.view_mut(..).cast::<f32>()?)
        } else {
            world.all_reduce(queue, Reduction::Sum, &mut data)
        };
        assert_refused(refusal, "must be the same");
    }
    let used = if odd { &foreign_queue(job)? } else { queue };
    let text = if odd { "another context" } else { "failed on rank 0" };
    assert_refused(world.all_reduce(used, Reduction::Sum, &mut data), text);
    world.all_reduce(queue, Reduction::Sum, &mut data)?;
    assert_eq!(job.get(&data), [job.size as u32, 2 * job.size as u32]);
    Ok(())
}

/// Rank 0 leaves first, and every rank leaves a large message that nobody receives.
fn leaving_strands_nobody(job: Job) -> Result<()> {
    let Job { world, queue, rank, size, next, .. } = job;
    let mut data = queue.alloc_filled(LARGE, rank as u32 + 7)?;
    if rank == 0 {
        (0..size).try_for_each(|to| world.send(&queue, &data, to))?;
    } else {
        world.send(&queue, &data, next)?;
        world.receive(&queue, &mut data, 0)?;
        for _ in 0..2 {
            assert_refused(world.receive(&queue, &mut data, 0), "has left");
            assert_refused(world.all_reduce(&queue, Reduction::Sum, &mut data), "has left");
        }
    }
    drop(world);
    assert!(mpi::is_finalized());
    assert_refused(World::init(), "already been started");
    assert!(queue.download(&data)?.wait()? == vec![7; LARGE]);
    Ok(())
}

fn sends_without_a_receiver_are_bounded(job: &Job) -> Result<()> {
    let Job { world, queue, .. } = job;
    let mut data = queue.upload(&[0_u8; 16384])?;
    let refusal = (0..20_000).try_for_each(|_| world.send(queue, &data, job.rank));
    assert_refused(refusal, "still wait for their receivers");
    world.receive(queue, &mut data, job.rank)?;
    world.send(queue, &data, job.rank)
}

/// Leaves a send unfinished, a kernel running and a thread submitting, for the exit gate to meet.
fn keep_busy(job: &Job) -> Result<()> {
    job.world.send(&job.queue, &job.queue.alloc_filled(LARGE, 1_u32)?, job.next)?;
    slowly(&job.queue, &mut job.queue.upload(&[1])?, 100_000_000)?;
    let queue = job.another_queue()?;
    std::thread::spawn(move || {
        loop {
            queue.alloc_host::<u32>(1024).and_then(Pending::wait).unwrap();
        }
    });
    Ok(())
}

fn main() -> Result<()> {
    thread_local!(static UNTIL_EXIT: OnceCell<Job> = const { OnceCell::new() });
    let job = Job::start()?;
    let (rank, size) = (job.rank, job.size);
    macro_rules! run {
        ($($case:ident),* $(,)?) => {{$(
            $case(&job)?;
            if rank == 0 {
                println!("ok: {}", stringify!($case));
            }
        )*}};
    }
    let ending = std::env::args().nth(1).unwrap_or_default();
    match ending.as_str() {
        "flood" => run!(sends_without_a_receiver_are_bounded),
        "drop" => keep_busy(&job)?,
        "forget" => {
            keep_busy(&job)?;
            std::mem::forget(job);
        }
        "thread-local" => {
            keep_busy(&job)?;
            UNTIL_EXIT.with(|slot| _ = slot.set(job));
        }
        _ => {
            run!(
                ranks_take_devices_in_turn,
                views_of_every_kind_arrive_in_order,
                all_can_send_first_and_drop_the_source,
                calls_keep_their_place_among_commands_of_other_queues,
                receives_do_not_wait_for_kernels,
                reductions_mean_what_they_do_in_rust,
                a_refused_message_can_still_be_received,
                what_mpi_cannot_take_is_refused,
                ranks_that_disagree_all_get_an_error,
            );
            leaving_strands_nobody(job)?;
        }
    }
    if rank == 0 {
        println!("ranks: {size}; passed");
    }
    Ok(())
}
