//! Reusing the runtime's queues where they cannot be released.

use crate::context::Context;
use crate::device::Device;
use crate::sync::lock;
use crate::{Result, fork, sys};
use std::ops::Deref;
use std::sync::{Arc, Mutex};

/// The device, and whether the queue is in order and profiles.
type Key = (Device, bool, bool);
/// A context's queues that no timeline has.
type Spares = Mutex<Vec<(Key, Arc<sys::Queue>)>>;

/// A queue of the runtime, which a timeline has to itself until it and all its commands are gone.
pub(super) struct Lease {
    queue: Arc<sys::Queue>,
    key: Key,
    /// Where it goes then, if it is reused.
    spares: Option<Arc<Spares>>,
}

impl Lease {
    pub(super) fn new(
        context: &Context,
        device: &Device,
        in_order: bool,
        profiling: bool,
    ) -> Result<Self> {
        let (quirks, key) = (device.quirks(), (device.clone(), in_order, profiling));
        let options = sys::QueueOptions {
            in_order,
            profiling,
            // Only SYCL's own events have times.
            direct: quirks.launches_directly && in_order && !profiling,
            fills_for_barriers: quirks.barriers_share_events && in_order,
            immortal: quirks.queue_release_deadlocks,
        };
        let spares = options.immortal.then(|| context.attachment(Arc::<Spares>::default).clone());
        let spare = spares.as_ref().and_then(|spares| {
            let mut spares = lock(spares);
            let index = spares.iter().rposition(|(known, _)| *known == key)?;
            Some(spares.swap_remove(index).1)
        });
        let queue = spare
            .map_or_else(|| sys::Queue::new(context.handle(), device.handle(), options), Ok)?;
        Ok(Self { queue, key, spares })
    }
}

impl Deref for Lease {
    type Target = sys::Queue;

    fn deref(&self) -> &sys::Queue {
        &self.queue
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(spares) = self.spares.as_ref().filter(|_| !fork::is_child()) {
            lock(spares).push((self.key.clone(), self.queue.clone()));
        }
    }
}
