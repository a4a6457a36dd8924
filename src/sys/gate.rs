//! Steps that the host carries out, in their place among the device's.
//!
//! Such a step is a marker, a gate and another marker. When the first marker completes, the driver's callback
//! hands the work to a thread, which then opens the gate. So no thread waits for a step whose turn has not come.

use super::{Event, Events, Handle, call, exit, ffi, get};
use crate::Result;
use crate::error::error;
use crate::sync::{Crew, Job, Mutex, contain_panics, lock};
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

/// What the host does in a step. It may call the runtime, and must not wait for any command of ours.
pub(crate) type HostWork = Arc<dyn Fn() -> Result<()> + Send + Sync>;

static WORKERS: Crew = Crew::new("oneapi-rs-host", 8);
/// How many steps have their work still to do.
static UNDONE: AtomicUsize = AtomicUsize::new(0);

/// One run of a [`HostWork`].
pub(crate) struct Gate {
    /// Which of the command's earlier events tells that its turn has come.
    pub(super) start: usize,
    /// Set before the step ends.
    pub(super) outcome: Arc<OnceLock<Result<()>>>,
}

pub(super) fn carry_out(work: &HostWork, outcome: &OnceLock<Result<()>>) {
    contain_panics(|| _ = outcome.set(work()));
    outcome.get_or_init(|| Err(error!(Runtime, "a command panicked on the host")));
}

/// Whether any step may still need the one thread of SYCL's host tasks. A host task keeps that thread while it
/// waits for earlier commands, so one behind such a step would wait for ever.
pub(crate) fn has_undone_host_work() -> bool {
    UNDONE.load(Ordering::Relaxed) > 0
}

/// Whether there is a thread for the work.
pub(super) fn can_defer() -> bool {
    WORKERS.start()
}

/// Enqueues `work` on an OpenCL queue, and gives the events of its start and of its end.
///
/// # Safety
/// The handles in `order` must be live.
pub(super) unsafe fn enqueue(
    order: ffi::sycl_shim_order,
    work: HostWork,
    outcome: Arc<OnceLock<Result<()>>>,
) -> Result<[Event; 2]> {
    // Exit waits for the queue, and so for the work, which must still be let into the runtime then.
    let pass = exit::enter_or_park()
        .ok_or_else(|| error!(Runtime, "cannot enqueue a command: the process is exiting"))?;
    let empty = ffi::sycl_shim_gated { start: null_mut(), gate: null_mut(), end: null_mut() };
    // SAFETY: the caller vouches for the handles.
    let made = get("enqueue a command", empty, |api, out| unsafe {
        api.sycl_shim_queue_gate(order, out)
    })?;
    let own = |event| Handle(NonNull::new(event).expect("the shim has succeeded"));
    let ([start, gate, end], ticket) = ([made.start, made.gate, made.end].map(own), pass.ticket());
    UNDONE.fetch_add(1, Ordering::Relaxed);
    let job = move || {
        let pass = ticket.redeem();
        carry_out(&work, &outcome);
        UNDONE.fetch_sub(1, Ordering::Relaxed);
        // SAFETY: the handle is live. Only a second opening can fail.
        _ = call("end a command", |api| unsafe { api.sycl_shim_gate_open(gate.raw()) });
        // Before `work` is dropped, which may need a lock of a thread that exit has stopped.
        drop(pass);
    };
    let job = Arc::new(Mutex::new(Some(Box::new(job) as Job)));
    let hand_over = |job: Arc<Mutex<Option<Job>>>| {
        lock(&job).take().into_iter().for_each(|job| WORKERS.run(job))
    };
    if !start.notify(job.clone(), hand_over) {
        _ = start.wait();
        hand_over(job);
    }
    Ok([start, end])
}

impl Events {
    /// Waits for each step in turn: in the driver while the device works, and asleep while the host does.
    pub(crate) fn follow(&self) {
        for (index, event) in self.earlier.iter().chain([&self.last]).enumerate() {
            _ = event.wait();
            self.gates
                .iter()
                .filter(|gate| gate.start == index)
                .for_each(|gate| _ = gate.outcome.wait());
        }
    }

    /// The first failure so far of a step on the host.
    pub(crate) fn verdict_of_gates(&self) -> Result<()> {
        self.gates.iter().filter_map(|gate| gate.outcome.get()).try_for_each(Clone::clone)
    }
}
