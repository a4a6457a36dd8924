//! Prints, when the process exits, the failures that nobody has seen.

use super::{Timeline, failure};
use crate::sync::WeakList;
use crate::sys;
use std::sync::Arc;

static TIMELINES: WeakList<Timeline> = WeakList::new();

impl Timeline {
    /// Has exit look at the commands that are then still in flight.
    pub(crate) fn check_at_exit(self: &Arc<Self>) {
        sys::after_last_command(print_unseen);
        TIMELINES.push(self);
    }
}

/// The runtime can no longer be asked, but the faults of kernel bodies are in host memory.
fn print_unseen() {
    let timelines = TIMELINES.alive();
    let commands = timelines.iter().flat_map(|timeline| timeline.in_flight());
    // Kept until the end, so that all failures with one message make one line.
    let _failures: Vec<_> = commands
        .filter(|command| !command.is_concluded())
        // SAFETY: exit has waited for every queue.
        .filter_map(|command| Some(command.fail(unsafe { command.verdict() }.err()?)))
        .collect();
    failure::print_all_unseen();
}
