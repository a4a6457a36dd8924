//! Events.

use super::gate::Gate;
use super::{Handle, call, ffi, get};
use crate::Result;
use std::ffi::c_void;
use std::sync::{Arc, OnceLock};

/// The event of a command that was really enqueued; only [`Stream`](super::Stream) makes them.
/// The runtime crashes when asked for the native handle of any other.
pub(crate) type Event = Handle<ffi::sycl_shim_event>;

/// The events of one or more steps that run one after another.
pub(crate) struct Events {
    pub(crate) earlier: Vec<Event>,
    pub(crate) last: Event,
    pub(crate) ends_in_barrier: bool,
    /// The steps that the host carries out.
    pub(crate) gates: Vec<Gate>,
}

/// How far a command has come. One that failed is `Complete`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum State {
    Submitted,
    Running,
    Complete,
}

impl Event {
    pub(crate) fn wait(&self) -> Result<()> {
        // SAFETY: the handle is live.
        call("complete a command", |api| unsafe { api.sycl_shim_event_wait(self.raw()) })
    }

    /// With `ask_cuda`, which needs a CUDA event, one that reads unfinished fails if the GPU has.
    pub(crate) fn state(&self, ask_cuda: bool) -> Result<State> {
        // SAFETY: the handle is live.
        let state = get("query an event", 0, |api, out| unsafe {
            api.sycl_shim_event_status(self.raw(), ask_cuda, out)
        })?;
        Ok(match state {
            ffi::SYCL_SHIM_EVENT_COMPLETE => State::Complete,
            ffi::SYCL_SHIM_EVENT_RUNNING => State::Running,
            _ => State::Submitted,
        })
    }

    /// For Level Zero: whether the command has not ended, and its GPU has not hung. Blocks for a little longer
    /// than the half second after which a wait looks for a hang.
    pub(crate) fn is_under_way(&self) -> bool {
        const NANOSECONDS: u64 = 600_000_000;
        // SAFETY: the handle is live.
        let ask = |api: &ffi::Api, out| unsafe {
            api.sycl_shim_event_outlasts(self.raw(), NANOSECONDS, out)
        };
        get("wait for a command", false, ask).unwrap_or(false)
    }

    pub(crate) fn times(&self) -> Result<ffi::sycl_shim_times> {
        let times = ffi::sycl_shim_times { submit: 0, start: 0, end: 0 };
        // SAFETY: the handle is live.
        get("read profiling times", times, |api, out| unsafe {
            api.sycl_shim_event_times(self.raw(), out)
        })
    }

    /// Asks the backend to call `signal(state)` on completion, and tells whether it will.
    ///
    /// `signal` runs inside the driver, perhaps before this returns. It must not call the runtime.
    pub(crate) fn notify<T: Send + Sync>(&self, state: Arc<T>, signal: fn(Arc<T>)) -> bool {
        type Notice<T> = (Arc<T>, fn(Arc<T>));
        unsafe extern "C" fn deliver<T>(notice: *mut c_void) {
            // SAFETY: this is the box from below, and the backend calls us once.
            let (state, signal) = *unsafe { Box::from_raw(notice.cast::<Notice<T>>()) };
            crate::sync::contain_panics(|| signal(state));
        }
        let notice: *mut Notice<T> = Box::into_raw(Box::new((state, signal)));
        // SAFETY: the handle is live, and `deliver` takes the type that `notice` points to.
        let taken = get("watch an event", false, |api, out| unsafe {
            api.sycl_shim_event_notify(self.raw(), Some(deliver::<T>), notice.cast(), out)
        })
        .unwrap_or(false);
        if !taken {
            // SAFETY: the backend does not have the box, so it is still ours.
            drop(unsafe { Box::from_raw(notice) });
        }
        taken
    }

    /// Blocks outside the driver until the event is complete, if the backend will tell of that.
    pub(crate) fn sleep_until_complete(&self) {
        let ended = Arc::new(OnceLock::new());
        if self.notify(ended.clone(), |ended| _ = ended.set(())) {
            ended.wait();
        }
    }
}

impl Events {
    /// From the first step to the last. Blocks until they have ended.
    pub(crate) fn times(&self) -> Result<ffi::sycl_shim_times> {
        let last = self.last.times()?;
        Ok(ffi::sycl_shim_times {
            end: last.end,
            ..self.earlier.first().map_or(Ok(last), Event::times)?
        })
    }

    /// Waits for every step, and returns the first failure.
    pub(crate) fn wait(&self) -> Result<()> {
        let last = self.last.wait();
        self.earlier.iter().try_for_each(Event::wait).and(last)
    }
}
