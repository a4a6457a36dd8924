//! Forms that can be awaited, of the calls that would block a thread.

use super::transfer::STAGED_WRITE;
use super::{Queue, Submission, attempt, check_lengths};
use crate::buffer::{Destination, DeviceBuffer, Source};
use crate::event::{Errand, Event, Payload};
use crate::sync::{Crew, JANITOR};
use crate::sys::Steps;
use crate::{Result, fork};
use bytemuck::Pod;
use std::cell::Cell;
use std::sync::Arc;
use std::task::Poll;

static BACKGROUND: Crew = Crew::new("oneapi-rs-work", 16);
/// Each has several threads of its own while it lasts.
static TRANSFERS: Crew = Crew::new("oneapi-rs-copy", 4);

/// Keeping an executor's threads free.
impl Queue {
    /// Ready when the queue has room, so that the next command will not block to make some.
    ///
    /// Another task may take the room first; [`Queue::when_ready`] is not open to that.
    pub async fn ready(&self) {
        if fork::is_child() {
            return;
        }
        let timeline = &self.inner.timeline;
        for command in self.prerequisites() {
            if !command.timeline().shares_context_with(timeline) {
                command.ended().await;
            }
        }
        timeline.room().await
    }

    /// Gives what `submit` returns, having awaited all that it would block for: room in the queue, and the
    /// kernels of its bodies and algorithms, which are built on background threads.
    ///
    /// ```
    /// use oneapi_rs::prelude::*;
    ///
    /// # futures::executor::block_on(async {
    /// let queue = Queue::try_new()?;
    /// let mut x = queue.upload(&[1.0_f32, 2.0])?;
    /// queue.when_ready(|queue| each!(queue, (x in &mut x) { *x *= 3.0 })).await?;
    /// let sum = queue.when_ready(|queue| reduce!(queue, Sum, (&x in &x) { x })).await?;
    /// assert_eq!(sum.await?, 9.0);
    /// # Ok::<(), Error>(()) })?;
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// `submit` runs in the calling task. Where a kernel is missing, that command returns an error, and
    /// **`submit` is called again** once the build has ended. So it should change nothing that outlives it, such
    /// as a counter or a generator of random numbers, and should submit on no other thread. A context must be made
    /// beforehand, as a new one never has the kernel. Only this queue's room is awaited.
    ///
    /// Commands that write only buffers which that call has allocated may be repeated with it. After a command that
    /// writes an older buffer there is no going back, so a build then blocks as usual. Make such a command the last
    /// of its closure.
    ///
    /// Some calls yield to the executor even if all is ready, so that a loop of them starves no other task.
    /// Dropping the future lets a build run on, and keeps its kernels for the next call.
    ///
    /// # Errors
    /// Those of `submit`, which is given the error of a build that has failed.
    pub async fn when_ready<T>(&self, mut submit: impl FnMut(&Queue) -> Result<T>) -> Result<T> {
        take_turns().await;
        let mut failed = Vec::new();
        loop {
            fork::refuse_child()?;
            self.ready().await;
            let (build, events) = match attempt::make(&failed, || submit(self)) {
                Ok(result) => return result,
                Err(given_up) => given_up,
            };
            if build.errand.ended().await.is_err() {
                failed.push(build);
            }
            // The next attempt repeats any failure of these, and only that one is the user's to hear of.
            for event in events {
                _ = event.await;
            }
        }
    }

    /// Starts `work` on a background thread, where it may block, and gives a future of its result. Up to 16
    /// run at once and the rest wait their turn, so one must not wait for another. Dropping the future does not stop it.
    ///
    /// Use it to warm up: run a program's bodies once, on small data, while the executor serves other tasks.
    ///
    /// ```
    /// use oneapi_rs::prelude::*;
    ///
    /// let queue = Queue::try_new()?;
    /// let sum = queue.in_background(|queue| reduce!(queue, Sum, (index i in 0..1000) { i as u32 })?.wait());
    /// let max = queue.in_background(|queue| reduce!(queue, Max, (index i in 0..1000) { i as u32 })?.wait());
    /// assert_eq!(futures::executor::block_on(futures::future::try_join(sum, max))?, (499_500, 999));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of `work`, and [`Runtime`](crate::Error::Runtime) if it panics.
    pub fn in_background<T, F>(&self, work: F) -> impl Future<Output = Result<T>> + Send + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&Queue) -> Result<T> + Send + 'static,
    {
        let queue = self.clone();
        Errand::start(&BACKGROUND, move || work(&queue)).value()
    }

    /// [`Queue::upload`] that does not block for the copy. It takes `data`, such as a `Vec<T>` or an `Arc<[T]>`, so that the
    /// future can be dropped at any time.
    ///
    /// ```
    /// use oneapi_rs::prelude::*;
    ///
    /// # futures::executor::block_on(async {
    /// let queue = Queue::try_new()?;
    /// let mut buffer = queue.upload_async(vec![1_u32; 1 << 21]).await?;
    /// queue.write_async([7, 8], &mut buffer.view_mut(..2)).await?;
    /// assert_eq!(queue.download(&buffer.view(..3))?.await?, [7, 8, 1]);
    /// # Ok::<(), Error>(()) })?;
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory) if the device has no room.
    pub async fn upload_async<T: Pod>(
        &self,
        data: impl AsRef<[T]> + Send + Sync + 'static,
    ) -> Result<DeviceBuffer<T>> {
        if !self.reads_in_place() {
            return self.upload_aside(data).value().await;
        }
        // SAFETY: the write covers the buffer, or refuses it, as in `upload`.
        let mut buffer = unsafe { self.alloc_uninit(data.as_ref().len()) }?;
        self.write_async(data, &mut buffer).await?;
        Ok(buffer)
    }

    /// [`Queue::write`] that does not block for the copy. It takes `data`, and is ready when the copy has ended. If the future
    /// is dropped, `destination` gets all of the data or none.
    ///
    /// On a GPU the data passes through a device buffer of its own, which needs that much memory again.
    ///
    /// # Errors
    /// As for [`Queue::write`].
    pub async fn write_async<T: Pod>(
        &self,
        data: impl AsRef<[T]> + Send + Sync + 'static,
        destination: &mut impl Destination<T>,
    ) -> Result<()> {
        check_lengths(data.as_ref().len(), destination.__region().len)?;
        self.check_reach(destination.__region().allocation, false)?;
        let event = if self.reads_in_place() {
            let lent = Arc::new(Lent(Some(data)));
            self.when_ready(|queue| queue.write_lent(&lent, destination)).await?
        } else {
            let arrived = self.upload_aside(data).value().await?;
            self.when_ready(|queue| queue.copy(&arrived, destination)).await?
        };
        event.await
    }

    /// [`Queue::download`] that keeps the task's thread free at any size. From a GPU, `download` itself pins
    /// memory when it is called and fills the vector when it is polled: a millisecond or two for each megabyte.
    ///
    /// More than 4 MiB from a GPU pass through a device buffer of their own, which needs that much memory again.
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory) if the host or the device has no room, and any failure that the
    /// data depends on.
    pub async fn download_async<T: Pod + Send>(&self, source: &impl Source<T>) -> Result<Vec<T>> {
        if self.device().is_cpu() || source.__region().len * size_of::<T>() <= STAGED_WRITE {
            return self.when_ready(|queue| queue.download(source)).await?.await;
        }
        self.download_aside(source).await
    }

    async fn download_aside<T: Pod + Send>(&self, source: &impl Source<T>) -> Result<Vec<T>> {
        // The thread goes on if the future is dropped, and the borrow of `source` with it.
        // SAFETY: the copy covers the buffer.
        let mut own: DeviceBuffer<T> = unsafe { self.alloc_uninit(source.__region().len) }?;
        self.when_ready(|queue| queue.copy(source, &mut own)).await?.delivering().await?;
        let queue = self.clone();
        Errand::start(&TRANSFERS, move || queue.vector_in_chunks(&own)).value().await
    }

    fn upload_aside<T: Pod>(
        &self,
        data: impl AsRef<[T]> + Send + 'static,
    ) -> Arc<Errand<DeviceBuffer<T>>> {
        let queue = self.clone();
        Errand::start(&TRANSFERS, move || queue.upload(data.as_ref()))
    }

    /// Whether a copy from ordinary memory can be submitted without blocking. A GPU's driver stages it first.
    fn reads_in_place(&self) -> bool {
        self.device().is_cpu() && self.context().get_devices().len() == 1
    }

    fn write_lent<T: Pod, D: AsRef<[T]> + Send + Sync>(
        &self,
        lent: &Arc<Lent<D>>,
        destination: &mut impl Destination<T>,
    ) -> Result<Event> {
        let (data, to) = (lent.0.as_ref().map_or(&[][..], D::as_ref), destination.__region());
        // `as_ref` may give another slice each time.
        check_lengths(data.len(), to.len)?;
        let submission =
            Submission::named("write").sets(to.allocation, to.is_whole::<T>()).keeps(lent.clone());
        // SAFETY: the submission writes the region's allocation. It keeps the owner of `data`, which is neither
        // moved nor borrowed mutably until the command has ended.
        self.submit(submission, |stream| unsafe {
            stream.copy(to.pointer(), data.as_ptr().cast(), size_of_val(data))
        })
    }
}

/// Yields to the executor now and then. A loop of calls that are all ready would keep its other tasks waiting.
async fn take_turns() {
    const IN_A_ROW: u8 = 16;
    thread_local!(static CALLS: Cell<u8> = const { Cell::new(0) });
    CALLS.set((CALLS.get() + 1) % IN_A_ROW);
    let mut yields = CALLS.get() == 0;
    std::future::poll_fn(|context| {
        if !std::mem::take(&mut yields) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await
}

/// The user's data, while a command reads it.
struct Lent<D: Send + 'static>(Option<D>);

impl<D: Send + Sync> Payload for Lent<D> {}

impl<D: Send> Drop for Lent<D> {
    fn drop(&mut self) {
        // This may be the thread that wakes all futures, and unmapping a large vector takes long.
        if !fork::is_child() {
            let data = self.0.take();
            JANITOR.run(|| drop(data));
        }
    }
}

/// Only a GPU comes here by itself.
#[cfg(test)]
#[test]
fn a_download_aside_gives_the_data_or_its_failure() -> Result<()> {
    use futures::executor::block_on;
    let (queue, numbers) = (Queue::try_new()?, Vec::from_iter(0..3_000_001_u32));
    let mut buffer = queue.upload(&numbers)?;
    assert!(block_on(queue.download_aside(&buffer.view(1..)))? == numbers[1..]);
    crate::each!(&queue, (x in &mut buffer.view_mut(..1)) { *x /= *x })?;
    assert!(block_on(queue.download_aside(&buffer)).is_err());
    // This tells the task's thread alone.
    assert!(queue.wait().is_err());
    assert!(block_on(queue.download_aside(&buffer))? == numbers);
    Ok(())
}
