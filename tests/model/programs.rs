//! Random programs, on several queues and threads, against the same programs on `Vec`s. The tests of
//! `oneapi-rs-mkl` compile this file too.
//!
//! `MODEL_SEEDS=1000` makes a long run, and `MODEL_FIRST_SEED` picks where it starts.

use fastrand::Rng;
use futures::FutureExt;
use futures::executor::block_on;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

const THREADS: u64 = 3;
const STEPS: usize = 400;
const SLOTS: usize = 6;
/// Few lengths, so that the pool reuses memory. The longest keeps commands in flight.
const LENGTHS: [usize; 5] = [0, 7, 1000, 1 << 17, 1 << 17];

/// Memory, and what it will hold once its commands have run.
pub type Part<View, Model> = (View, Model);
/// One more kind of command. It may read the first part and write the second, which are as long.
pub type Extra = fn(
    &Queue,
    &mut Rng,
    Part<View<'_, u32>, &[u32]>,
    Part<ViewMut<'_, u32>, &mut [u32]>,
) -> Result<Event>;

enum Memory {
    Device(DeviceBuffer<u32>),
    Host(HostBuffer<u32>),
    Shared(SharedBuffer<u32>),
}

macro_rules! any_kind {
    ($memory:expr, |$buffer:ident| $body:expr) => {
        match $memory {
            Memory::Device($buffer) => $body,
            Memory::Host($buffer) => $body,
            Memory::Shared($buffer) => $body,
        }
    };
}

/// A buffer, and what it will hold once its commands have run.
struct Slot {
    memory: Memory,
    model: Vec<u32>,
    /// Adds 1 to the buffer twice.
    graph: Option<Graph>,
}

impl Slot {
    fn new(queue: &Queue, rng: &mut Rng) -> Result<Slot> {
        let mut model = vec![0; LENGTHS[rng.usize(..LENGTHS.len())]];
        let memory = match rng.u8(..5) {
            0 => Memory::Device(block_on(queue.alloc_device(model.len())?)?),
            1 => Memory::Host(queue.alloc_host(model.len())?.wait()?),
            2 => Memory::Shared(queue.alloc_shared(model.len())?.wait()?),
            _ => {
                model = numbers(rng, model.len());
                Memory::Device(queue.upload(&model)?)
            }
        };
        Ok(Slot { memory, model, graph: None })
    }

    fn view(&self, range: Range<usize>) -> View<'_, u32> {
        any_kind!(&self.memory, |buffer| buffer.view(range))
    }

    fn view_mut(&mut self, range: Range<usize>) -> ViewMut<'_, u32> {
        any_kind!(&mut self.memory, |buffer| buffer.view_mut(range))
    }

    fn on_host(&self) -> Option<&[u32]> {
        match &self.memory {
            Memory::Device(_) => None,
            Memory::Host(buffer) => Some(buffer),
            Memory::Shared(buffer) => Some(buffer),
        }
    }

    fn on_host_mut(&mut self) -> Option<&mut [u32]> {
        match &mut self.memory {
            Memory::Device(_) => None,
            Memory::Host(buffer) => Some(buffer),
            Memory::Shared(buffer) => Some(buffer),
        }
    }

    fn replay(&mut self, queue: &Queue) -> Result<Event> {
        let graph = match self.graph.take() {
            Some(graph) => graph,
            None => Graph::record(queue, |recorder| {
                let mut all = self.view_mut(0..self.model.len());
                (0..2).try_for_each(|_| each!(recorder, (x in &mut all) { *x = x.wrapping_add(1) }))
            })?,
        };
        self.model.iter_mut().for_each(|x| *x = x.wrapping_add(2));
        any_kind!(&mut self.memory, |buffer| queue.replay(self.graph.insert(graph), buffer))
    }
}

fn numbers(rng: &mut Rng, len: usize) -> Vec<u32> {
    let start = rng.u32(..1 << 30);
    (start..start + len as u32).collect()
}

/// A length up to `most`, and often just that.
fn length(rng: &mut Rng, most: usize) -> usize {
    if rng.bool() { most } else { rng.usize(..=most) }
}

fn place(rng: &mut Rng, len: usize, slot: &Slot) -> Range<usize> {
    let start = rng.usize(..=slot.model.len() - len);
    start..start + len
}

#[track_caller]
fn compare(actual: &[u32], model: &[u32]) {
    if actual != model {
        let wrong = actual.iter().zip(model).position(|(actual, model)| actual != model);
        panic!("the model disagrees, first at element {wrong:?} of {}", model.len());
    }
}

/// One thread's part. It holds a slot's lock only while it submits, never until a command ends.
struct Player<'a> {
    rng: Rng,
    extra: Extra,
    queues: &'a [Queue],
    slots: &'a [Mutex<Slot>],
    downloads: Vec<(Pending<Vec<u32>>, Vec<u32>)>,
}

impl<'a> Player<'a> {
    fn two_slots(&mut self) -> [MutexGuard<'a, Slot>; 2] {
        let first = self.rng.usize(..SLOTS - 1);
        let indices = [first, self.rng.usize(first + 1..SLOTS)];
        let mut pair = indices.map(|index| self.slots[index].lock().unwrap());
        self.rng.shuffle(&mut pair);
        pair
    }

    /// Does one thing to the buffers and to the model, and returns its event if it has one.
    fn step(&mut self) -> Result<Option<Event>> {
        let [mut to, from] = self.two_slots();
        let rng = &mut self.rng;
        let queue = &self.queues[rng.usize(..self.queues.len())];
        let len = length(rng, to.model.len());
        let part = place(rng, len, &to);
        Ok(match rng.u8(..15) {
            0 => {
                *to = Slot::new(queue, rng)?;
                None
            }
            1 => {
                let value = if rng.bool() { rng.u32(..) } else { u32::MAX };
                to.model[part.clone()].fill(value);
                Some(queue.fill(&mut to.view_mut(part), value)?)
            }
            2 => {
                let values = numbers(rng, len);
                to.model[part.clone()].copy_from_slice(&values);
                Some(queue.write(&values, &mut to.view_mut(part))?)
            }
            action @ 3..=6 => {
                let len = length(rng, to.model.len().min(from.model.len()));
                let (part, source) = (place(rng, len, &to), place(rng, len, &from));
                let (model, values) = (&mut to.model[part.clone()], &from.model[source.clone()]);
                if action < 5 {
                    model.copy_from_slice(values);
                    Some(queue.copy(&from.view(source), &mut to.view_mut(part))?)
                } else {
                    let key = rng.u32(..);
                    model.iter_mut().zip(values).for_each(|(y, x)| *y = y.rotate_left(5) ^ x ^ key);
                    Some(each!(queue, (y in &mut to.view_mut(part), &x in &from.view(source)) {
                        *y = y.rotate_left(5) ^ x ^ key
                    })?)
                }
            }
            12.. => {
                let len = length(rng, to.model.len().min(from.model.len()));
                let (part, source) = (place(rng, len, &to), place(rng, len, &from));
                let Slot { memory, model, .. } = &mut *to;
                let written =
                    (any_kind!(memory, |buffer| buffer.view_mut(part.clone())), &mut model[part]);
                Some((self.extra)(
                    queue,
                    rng,
                    (from.view(source.clone()), &from.model[source]),
                    written,
                )?)
            }
            7 => Some(to.replay(queue)?),
            8 => {
                let pending = queue.download(&to.view(part.clone()))?;
                self.downloads.push((pending, to.model[part].to_vec()));
                None
            }
            9 => {
                let mut values = vec![0; len];
                match to.on_host() {
                    Some(elements) => values.copy_from_slice(&elements[part.clone()]),
                    None => queue.read(&to.view(part.clone()), &mut values)?,
                }
                compare(&values, &to.model[part]);
                None
            }
            10 => {
                let values = numbers(rng, len);
                if let Some(elements) = to.on_host_mut() {
                    elements[part.clone()].copy_from_slice(&values);
                    to.model[part].copy_from_slice(&values);
                }
                None
            }
            _ => Some(queue.barrier()?),
        })
    }

    /// Waits for, awaits, cancels, forgets or drops a future. `wait` is its blocking form.
    fn dispose<T, F: Future<Output = Result<T>> + Unpin>(
        &mut self,
        mut future: F,
        wait: impl FnOnce(F) -> Result<T>,
        odds: u8,
    ) -> Result<Option<T>> {
        match self.rng.u8(..odds) {
            0 => wait(future).map(Some),
            1 => block_on(future).map(Some),
            2 => (&mut future).now_or_never().transpose(),
            3 if self.rng.u8(..8) == 0 => {
                std::mem::forget(future);
                Ok(None)
            }
            _ => Ok(None),
        }
    }

    fn play(mut self) -> Result<()> {
        for _ in 0..STEPS {
            if let Some(event) = self.step()? {
                self.dispose(event, |event| event.wait(), 24)?;
            }
            if self.downloads.len() > 3 {
                let (pending, model) = self.downloads.swap_remove(self.rng.usize(..4));
                self.dispose(pending, Pending::wait, 4)?.inspect(|actual| compare(actual, &model));
            }
        }
        let mut left = self.downloads.into_iter();
        left.try_for_each(|(pending, model)| pending.wait().map(|actual| compare(&actual, &model)))
    }
}

pub fn check(extra: Extra) -> Result<()> {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let in_order = [Queue::builder(), Queue::builder(), Queue::builder().profiling()];
    let builders = in_order.into_iter().chain([(); 2].map(|()| Queue::builder().out_of_order()));
    let queues = &builders.map(|builder| builder.build()).collect::<Result<Vec<_>>>()?;

    for seed in (setting("MODEL_FIRST_SEED", 0_u64)..).take(setting("MODEL_SEEDS", 6) as usize) {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        // With little room, memory is freed behind commands as well as reused.
        queues[0].get_context().set_pool_limit([1 << 30, 1 << 20, 0][seed as usize % 3]);
        let slots = (0..SLOTS).map(|_| Slot::new(&queues[0], &mut rng).map(Mutex::new));
        let slots = &slots.collect::<Result<Vec<_>>>()?;
        std::thread::scope(|scope| {
            for _ in 0..THREADS {
                let player =
                    Player { rng: rng.fork(), extra, queues, slots, downloads: Vec::new() };
                scope.spawn(|| player.play().unwrap());
            }
        });
        for slot in slots.iter().map(|slot| slot.lock().unwrap()) {
            compare(&queues[0].download(&slot.view(0..slot.model.len()))?.wait()?, &slot.model);
        }
        queues.iter().try_for_each(Queue::wait)?;
    }
    Ok(())
}
