//! Work-groups on the host: a thread for each item, which meets the others at each collective call.

use super::{Captures, Drawn, OnDevice, banded, judge, mismatch, unless_it_panics};
use fastrand::Rng;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;
use std::any::Any;
use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Barrier, Mutex};

/// What an item brings to a meeting. One that has ended or faulted brings nothing to its last.
type Post = Option<Arc<dyn Any + Send + Sync>>;

struct Meeting {
    posts: Mutex<Vec<Post>>,
    barrier: Barrier,
}

/// It has the methods of a real one.
pub struct Group<'a, P> {
    meeting: &'a Meeting,
    number: usize,
    index: P,
    stopped: std::cell::Cell<bool>,
}

pub struct Cell(AtomicU32);

#[allow(dead_code, reason = "a run of few bodies may lack a call")]
impl Cell {
    pub fn load(&self) -> u32 {
        self.0.load(Relaxed)
    }

    pub fn fetch_add(&self, value: u32) -> u32 {
        self.0.fetch_add(value, Relaxed)
    }
}

#[allow(dead_code, reason = "a run of few bodies may lack a call")]
impl<P: Copy> Group<'_, P> {
    fn meet(&self, post: Post) -> Vec<Post> {
        self.meeting.posts.lock().unwrap()[self.number] = post;
        self.meeting.barrier.wait();
        let all = self.meeting.posts.lock().unwrap().clone();
        self.meeting.barrier.wait();
        all
    }

    pub fn share<T: Clone + Send + Sync + 'static>(&self, value: T) -> Vec<T> {
        let all: Option<Vec<_>> = self.meet(Some(Arc::new(value))).into_iter().collect();
        self.stopped.set(all.is_none());
        let all = all.unwrap_or_else(|| std::panic::resume_unwind(Box::new("the group stops")));
        all.iter().map(|post| post.downcast_ref::<T>().unwrap().clone()).collect()
    }

    pub fn index(&self) -> P {
        self.index
    }

    pub fn barrier(&self) {
        self.share(());
    }

    pub fn reduce<T: Clone + Send + Sync + 'static>(
        &self,
        value: T,
        combine: impl Fn(T, T) -> T,
    ) -> T {
        self.share(value).into_iter().reduce(combine).unwrap()
    }

    pub fn sum<T: Scalar>(&self, value: T) -> T {
        self.reduce(value, T::add)
    }

    pub fn min<T: Scalar + Ord>(&self, value: T) -> T {
        self.reduce(value, T::min)
    }

    pub fn max<T: Scalar + Ord>(&self, value: T) -> T {
        self.reduce(value, T::max)
    }

    pub fn any(&self, holds: bool) -> bool {
        self.share(holds).contains(&true)
    }

    pub fn all(&self, holds: bool) -> bool {
        !self.any(!holds)
    }

    pub fn prefix_sum<T: Scalar + std::iter::Sum>(&self, value: T) -> T {
        self.share(value).into_iter().take(self.number).sum()
    }

    pub fn broadcast<T: Scalar>(&self, value: T, from: usize) -> T {
        self.share(value)[from]
    }

    pub fn tile<T>(&self, len: usize, element: impl Fn(usize) -> T) -> Vec<T> {
        self.barrier();
        (0..len).map(element).collect()
    }

    pub fn atomics<const N: usize>(
        &self,
        first: [u32; N],
    ) -> impl Deref<Target = [Cell; N]> + use<N, P> {
        self.share(Arc::new(first.map(|value| Cell(value.into())))).swap_remove(0)
    }
}

/// The size of a group, or a position among groups.
pub trait Size: Copy + Send + Sync {
    /// The shape of the items, as this kind of group sees it.
    fn shape(captures: Captures) -> [Range<usize>; 2];
    fn as_pair(self) -> [usize; 2];
    fn from_pair(pair: [usize; 2]) -> Self;
}

impl Size for usize {
    fn shape(captures: Captures) -> [Range<usize>; 2] {
        [0..1, 0..captures.len]
    }

    fn as_pair(self) -> [usize; 2] {
        [1, self]
    }

    fn from_pair([_, along]: [usize; 2]) -> Self {
        along
    }
}

impl Size for [usize; 2] {
    fn shape(captures: Captures) -> [Range<usize>; 2] {
        captures.grid()
    }

    fn as_pair(self) -> [usize; 2] {
        self
    }

    fn from_pair(pair: [usize; 2]) -> Self {
        pair
    }
}

type OnHost<Y, X, T, P> =
    fn(&Group<'_, P>, (usize, [usize; 2]), &mut Y, X, &mut [u32], &[T], Captures);

pub struct GroupCase<Y: Pod, X: Pod, T: Pod, P> {
    pub number: u64,
    pub text: &'static str,
    pub size: P,
    pub device: OnDevice<Y, X, T, ()>,
    pub host: OnHost<Y, X, T, P>,
}

impl<Y: Drawn + Scalar, X: Drawn + Scalar, T: Drawn + Scalar, P: Size> GroupCase<Y, X, T, P> {
    pub fn check(&self) {
        let (queue, mut rng) = (Queue::new(), Rng::with_seed(self.number));
        for round in 0..20 {
            // One launch is large enough to get a kernel of its own.
            let len = if round == 1 { 288 } else { rng.choice([1, 7, 16, 48, 96, 100]).unwrap() };
            if !judge(&queue, self.text, (round, len), self.difference(&queue, len, &mut rng)) {
                break;
            }
        }
    }

    fn difference(&self, queue: &Queue, len: usize, rng: &mut Rng) -> Result<Option<String>> {
        let captures = Captures { seed: rng.u64(..), len, width: 1 };
        let table_len = rng.choice([2, len, len + 50, 1000, 1000]).unwrap();
        let (mut y, y_range) = banded::<Y>(rng, len, false);
        let (x, x_range) = banded::<X>(rng, len, false);
        let (table, table_range) = banded::<T>(rng, table_len, false);
        let (mut z, z_range) = banded::<u32>(rng, len, false);

        let (mut written, mut cells) = (queue.upload(&y)?, queue.upload(&z)?);
        let device = (self.device)(
            queue,
            &mut written.view_mut(y_range.clone()),
            &queue.upload(&x)?.view(x_range.clone()),
            &mut cells.view_mut(z_range.clone()),
            &queue.upload(&table)?.view(table_range.clone()),
            captures,
        );
        let faults = matches!(device, Err(Error::KernelFault { .. }));
        device.or_else(|error| if faults { Ok(()) } else { Err(error) })?;
        let (written, cells) = (queue.download(&written)?.wait()?, queue.download(&cells)?.wait()?);

        let panics = self.model(
            &mut y[y_range.clone()],
            &x[x_range],
            &mut z[z_range.clone()],
            &table[table_range],
            captures,
        );
        let result =
            (faults != panics).then(|| format!("it faults: {faults}, and on the host: {panics}"));
        Ok(mismatch("y", &y, &written, y_range.start)
            .or(mismatch("z", &z, &cells, z_range.start))
            .or(result))
    }

    /// Whether an item panics.
    fn model(&self, y: &mut [Y], x: &[X], z: &mut [u32], table: &[T], captures: Captures) -> bool {
        let ([height, width], [down, across], len) =
            (self.size.as_pair(), P::shape(captures), y.len());
        let meeting = &Meeting {
            posts: Mutex::new(vec![None; height * width]),
            barrier: Barrier::new(height * width),
        };
        let (results, is_grid) = (&Mutex::new((y, z, false)), size_of::<P>() > size_of::<usize>());
        let item = |number: usize, index: [usize; 2]| {
            let [r, c] = [index[0] * height + number / width, index[1] * width + number % width];
            let inside = r < down.len() && c < across.len();
            let i = if inside || !is_grid { r * across.len() + c } else { len };
            let (mut own, x) = if inside {
                (results.lock().unwrap().0[i], x[i])
            } else {
                (Y::zeroed(), X::zeroed())
            };
            let (g, mut added) = (
                Group { meeting, number, index: P::from_pair(index), stopped: false.into() },
                vec![0; len],
            );
            let at = (i, [down.start + r, across.start + c]);
            let ended =
                unless_it_panics(|| (self.host)(&g, at, &mut own, x, &mut added, table, captures));
            if !g.stopped.get() {
                g.meet(None);
            }
            let (y, z, panics) = &mut *results.lock().unwrap();
            *panics |= ended.is_none() && !g.stopped.get();
            z.iter_mut().zip(added).for_each(|(sum, added)| *sum += added);
            y.get_mut(i).into_iter().for_each(|y| *y = own);
        };
        let groups = [down.len().div_ceil(height), across.len().div_ceil(width)];
        std::thread::scope(|threads| {
            for number in 0..height * width {
                threads.spawn(move || {
                    (0..groups[0] * groups[1])
                        .for_each(|k| item(number, [k / groups[1], k % groups[1]]))
                });
            }
        });
        results.lock().unwrap().2
    }
}
