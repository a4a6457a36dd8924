//! Lends the CPU driver a thread while a task awaits a command.
//!
//! That driver has one worker for each core but one, and counts on a thread that waits to take the last.

use super::Command;
use crate::sync::{Crew, lock};
use std::sync::Arc;

/// Each serves one queue. The driver has room for one, and would let a second wait for its turn.
static HELPERS: Crew = Crew::new("oneapi-rs-help", 4);

/// Whether a queue has a helper, and the command that it is to wait for next.
pub(super) struct Help<Command> {
    engaged: bool,
    next: Option<Arc<Command>>,
}

impl<Command> Help<Command> {
    pub(super) const NONE: Self = Self { engaged: false, next: None };
}

impl Command {
    /// Has a thread wait in the driver until the command ends, if that makes it end sooner.
    pub(super) fn get_help(self: &Arc<Self>) {
        let timeline = self.timeline();
        // A wait on an out-of-order queue stays out of the driver.
        if !(timeline.quirks.waiter_runs_tasks && timeline.in_order && HELPERS.start()) {
            return;
        }
        let mut help = lock(&timeline.help);
        let _earlier = help.next.take_if(|next| next.position() < self.position());
        help.next.get_or_insert_with(|| self.clone());
        if !std::mem::replace(&mut help.engaged, true) {
            let first = self.clone();
            // It concludes nothing: the driver may keep it for another queue's work, and the watcher would
            // have to wait for that.
            HELPERS.run(move || {
                std::iter::from_fn(|| first.next_to_help()).for_each(|next| _ = next.block())
            });
        }
        drop(help);
    }

    fn next_to_help(&self) -> Option<Arc<Self>> {
        let mut help = lock(&self.timeline().help);
        help.engaged = help.next.is_some();
        if !help.engaged {
            HELPERS.free_this_thread();
        }
        help.next.take()
    }
}
