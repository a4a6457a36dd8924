//! The one thread that learns of completions and wakes futures.
//!
//! It hears from the backend's callback where there is one, and polls elsewhere. It never waits
//! for a command, so a slow one delays no other. Wakers are arbitrary code: they run here, not in
//! the driver's callback, with no lock held.

use super::listeners::{Listener, Subscription};
use super::{Command, Timeline};
use crate::sync::Crew;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, LazyLock};
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

/// Polling never pauses for this long after news.
const BUSY: Duration = Duration::from_micros(200);
/// After that it pauses for a tenth of the time that it has been idle, up to this.
const LONGEST_PAUSE: Duration = Duration::from_millis(1);
/// A command that has been polled for the first of these may be on a GPU that has hung. Finding out keeps a
/// core busy for a while, so the pauses then double, up to the second.
const SUSPICION: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(16)];

/// Looks for hangs where only a wait tells of one. Polling goes on beside it, and finds their commands
/// concluded.
static SENTRY: Crew = Crew::new("oneapi-rs-wait", 1);
/// `None` if the system had no thread to spare.
static WATCHER: LazyLock<Option<Sender<Message>>> = LazyLock::new(|| {
    let (sender, messages) = mpsc::channel();
    let thread = std::thread::Builder::new().name("oneapi-rs-wake".to_owned());
    thread.spawn(|| run(messages)).ok().map(|_| sender)
});

fn send(message: Message) {
    _ = WATCHER.as_ref().map(|watcher| watcher.send(message));
}

enum Message {
    Ended(Arc<Command>),
    Poll(Arc<Command>),
}

struct Polled {
    command: Arc<Command>,
    /// When it next goes to the sentry, and the pause before that.
    due: Option<(Instant, Duration)>,
}

impl Command {
    /// Runs `job`, which must be quick, once the command has ended.
    pub(crate) fn then(self: &Arc<Self>, job: impl FnOnce() + Send + 'static) {
        listen(self, Some(Listener::Call(Box::new(job))));
    }

    /// Ready once the command is concluded, however it went.
    pub(super) fn poll_end(
        self: &Arc<Self>,
        subscription: &mut Subscription,
        waker: &Waker,
    ) -> Poll<()> {
        if !subscription.has_begun() && self.ends_soon() {
            return Poll::Ready(());
        }
        let listen = |listener| {
            listen(self, Some(listener));
            self.get_help();
        };
        subscription
            .poll(waker, listen, || self.outcome())
            .map_or(Poll::Pending, |_| Poll::Ready(()))
    }

    /// The same, as a future.
    pub(crate) async fn ended(self: &Arc<Self>) {
        let mut subscription = Subscription::default();
        std::future::poll_fn(|context| self.poll_end(&mut subscription, context.waker())).await
    }
}

impl Timeline {
    /// Has the commands in flight retired in the background, for a queue that is being dropped.
    pub(crate) fn abandon(&self) {
        self.failures.close();
        let commands = self.in_flight();
        let implied = if self.in_order { commands.len().saturating_sub(1) } else { 0 };
        commands[implied..].iter().for_each(watch);
    }
}

/// Has `command` retired when it ends.
pub(super) fn watch(command: &Arc<Command>) {
    listen(command, None);
}

/// Also tells any `listener` then, or soon if the command has ended.
pub(super) fn listen(command: &Arc<Command>, listener: Option<Listener>) {
    if !command.listeners.add(listener) {
        return;
    }
    if WATCHER.is_none() {
        // The system has no thread to spare, so blocking is all that is left.
        return announce(command);
    }
    let signal = |command| send(Message::Ended(command));
    if command.is_concluded() || !command.events().last.notify(command.clone(), signal) {
        send(Message::Poll(command.clone()));
    }
}

fn announce(command: &Command) {
    // It may have been concluded as another queue's input, which retires nothing.
    command.listeners.announce(|| _ = command.retire());
}

fn run(messages: Receiver<Message>) {
    let mut polled = Vec::new();
    let mut last_news = Instant::now();
    loop {
        let idle = last_news.elapsed();
        let first = if idle < BUSY && !polled.is_empty() {
            std::thread::yield_now();
            None
        } else if polled.is_empty() {
            messages.recv().ok()
        } else {
            messages.recv_timeout((idle / 10).min(LONGEST_PAUSE)).ok()
        };
        // Bounded, so that a flood of messages cannot starve the polling.
        for message in first.into_iter().chain(messages.try_iter().take(64)) {
            last_news = Instant::now();
            match message {
                Message::Ended(command) => announce(&command),
                Message::Poll(command) => {
                    let may_hang = command.timeline().quirks.hang_shows_only_in_a_wait;
                    polled.push(Polled {
                        command,
                        due: may_hang.then(|| (last_news + SUSPICION[0], SUSPICION[0])),
                    });
                }
            }
        }
        if poll_round(&mut polled) {
            last_news = Instant::now();
        }
    }
}

/// Announces the commands that have ended, and tells whether there were any.
fn poll_round(polled: &mut Vec<Polled>) -> bool {
    let before = polled.len();
    // On an in-order queue, nothing behind a running command needs asking.
    let mut running: Vec<(*const Timeline, u64)> = Vec::new();
    polled.retain_mut(|Polled { command, due }| {
        let (timeline, position) = (std::ptr::from_ref(command.timeline()), command.position());
        if running.iter().any(|ahead| ahead.0 == timeline && ahead.1 < position) {
            return true;
        }
        let ended = command.is_ripe();
        if let Some((at, pause)) = due.as_mut().filter(|(at, _)| !ended && *at < Instant::now()) {
            *pause = SUSPICION[1].min(*pause * 2);
            *at = Instant::now() + *pause;
            let command = command.clone();
            SENTRY.run(move || {
                if !command.is_concluded() && !command.events().last.is_under_way() {
                    command.conclude();
                }
            });
        }
        if ended {
            announce(command);
        } else if command.timeline().in_order {
            running.push((timeline, position));
        }
        !ended
    });
    polled.len() < before
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prelude::*;

    /// OpenCL has callbacks, so nothing else reaches the polling there.
    #[test]
    fn polling_announces_each_command_after_it_has_ended() -> crate::Result<()> {
        let queue = Queue::try_new()?;
        let mut buffer = queue.alloc_device::<u8>(16 << 20)?.wait()?;
        let (sender, receiver) = std::sync::mpsc::channel();
        for byte in 0..50 {
            let event = queue.fill(&mut buffer, byte)?;
            let (command, sender) = (event.command().clone(), sender.clone());
            let report = move || sender.send((byte, event.command().is_concluded())).unwrap();
            assert!(command.listeners.add(Some(Listener::Call(Box::new(report)))));
            send(Message::Poll(command));
        }
        drop(sender);
        let mut reports: Vec<_> = receiver.iter().collect();
        reports.sort();
        assert_eq!(reports, (0..50).map(|byte| (byte, true)).collect::<Vec<_>>());
        Ok(())
    }
}
