//! Where a macro's or an algorithm's command goes.

use super::inputs::Call;
use super::run::each_into;
use crate::Result;
use crate::event::Event;
use crate::graph::Recorder;
use crate::queue::{Queue, Sink};

pub(crate) mod sealed {
    pub trait Sealed {}

    /// Only this crate can make one.
    #[derive(Debug)]
    pub struct Own(pub(super) ());
}

/// What [`each!`](crate::each) takes first: a [`Queue`] or a [`Recorder`]. So do the other macros and the
/// [algorithms](crate::algorithm) that give an [`Event`].
///
/// ```
/// use oneapi_rs::compute::Target;
/// use oneapi_rs::prelude::*;
///
/// fn double<T: Target>(target: &T, x: &mut DeviceBuffer<u32>) -> oneapi_rs::Result<T::Output> {
///     each!(target, (x in x) { *x *= 2 })
/// }
///
/// let queue = Queue::try_new()?;
/// let mut x = buffer![&queue; 1]?;
/// double(&queue, &mut x)?;
/// let graph = Graph::record(&queue, |recorder| double(recorder, &mut x))?;
/// queue.replay(&graph, (&mut x,))?;
/// assert_eq!(queue.download(&x)?.wait()?, [4]);
/// # Ok::<(), Error>(())
/// ```
pub trait Target: sealed::Sealed {
    /// What `each!` gives: an [`Event`] on a queue, and `()` on a recorder.
    type Output;

    /// Lets a reference to a reference do.
    #[doc(hidden)]
    fn as_queue_or_recorder(&self) -> &Self {
        self
    }

    /// What `each!` calls.
    ///
    /// # Safety
    /// `call` must be what the macro built.
    #[doc(hidden)]
    unsafe fn __each(&self, call: Call<'_>) -> Result<Self::Output>;

    #[doc(hidden)]
    fn __queue(&self, _: sealed::Own) -> &Queue;

    #[doc(hidden)]
    fn __as_one(
        &self,
        _: sealed::Own,
        name: &str,
        record: &mut dyn FnMut(&Recorder) -> Result<()>,
    ) -> Result<Self::Output>;
}

/// Makes one command of all that `record` records. If that fails, nothing runs.
///
/// The commands run after `record` has returned. So it must leave the buffers that it records to them: it may
/// neither read them on the host, nor give them to another queue or to the user's code.
pub(crate) fn as_one<D: Target + ?Sized>(
    target: &D,
    name: &str,
    mut record: impl FnMut(&Recorder) -> Result<()>,
) -> Result<D::Output> {
    target.__as_one(sealed::Own(()), name, &mut record)
}

/// The queue whose context and device the commands of `target` are for.
pub fn queue_of(target: &impl Target) -> &Queue {
    target.__queue(sealed::Own(()))
}

impl sealed::Sealed for Queue {}
impl sealed::Sealed for Recorder {}

impl Target for Queue {
    type Output = Event;

    fn __queue(&self, _: sealed::Own) -> &Queue {
        self
    }

    unsafe fn __each(&self, call: Call<'_>) -> Result<Event> {
        // SAFETY: the caller's duty is the same.
        unsafe { each_into(self, &call) }
    }

    fn __as_one(
        &self,
        _: sealed::Own,
        name: &str,
        record: &mut dyn FnMut(&Recorder) -> Result<()>,
    ) -> Result<Event> {
        Recorder::run_as_one(self, name, record)
    }
}

impl Target for Recorder {
    type Output = ();

    fn __queue(&self, _: sealed::Own) -> &Queue {
        Sink::queue(self)
    }

    unsafe fn __each(&self, call: Call<'_>) -> Result<()> {
        // SAFETY: the caller's duty is the same.
        unsafe { each_into(self, &call) }
    }

    fn __as_one(
        &self,
        _: sealed::Own,
        _: &str,
        record: &mut dyn FnMut(&Recorder) -> Result<()>,
    ) -> Result<()> {
        self.record_as_one(record)
    }
}
