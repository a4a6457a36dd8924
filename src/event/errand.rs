//! Work on a background thread, whose result can be awaited.

use super::listeners::{Listeners, Subscription};
use crate::error::error;
use crate::sync::{Crew, contain_panics, lock};
use crate::{Error, Result, fork};
use std::sync::{Arc, Mutex, OnceLock};
use std::task::Poll;

/// It runs to its end, whether or not anybody still waits.
pub(crate) struct Errand<T> {
    /// The value is there until it is taken.
    result: OnceLock<Result<Mutex<Option<T>>>>,
    listeners: Listeners,
}

impl<T: Send + 'static> Errand<T> {
    pub(crate) fn start(
        crew: &'static Crew,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Arc<Self> {
        let errand = Arc::new(Self { result: OnceLock::new(), listeners: Listeners::default() });
        if let Err(error) = fork::refuse_child() {
            errand.result.get_or_init(|| Err(error));
            return errand;
        }
        let own = errand.clone();
        crew.run(move || {
            own.listeners.announce(|| {
                contain_panics(|| _ = own.result.set(work().map(|value| Mutex::new(Some(value)))));
                own.result.get_or_init(|| {
                    Err(error!(Runtime, "the work on a background thread panicked"))
                });
            })
        });
        errand
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.result.get().is_some()
    }

    /// How it has failed, if it has.
    pub(crate) fn error(&self) -> Option<Error> {
        self.result.get()?.as_ref().err().cloned()
    }

    async fn result(&self) -> Result<&Mutex<Option<T>>> {
        let mut subscription = Subscription::default();
        std::future::poll_fn(|context| {
            fork::refuse_child()?;
            let listen = |listener| _ = self.listeners.add(Some(listener));
            let result = subscription.poll(context.waker(), listen, || self.result.get());
            result
                .map_or(Poll::Pending, |result| Poll::Ready(result.as_ref().map_err(Clone::clone)))
        })
        .await
    }

    /// Any number of tasks can await this.
    pub(crate) async fn ended(&self) -> Result<()> {
        self.result().await.map(drop)
    }

    /// Only whoever started the errand may await this.
    pub(crate) async fn value(self: Arc<Self>) -> Result<T> {
        let value = self.result().await?;
        Ok(lock(value).take().expect("the value is taken once"))
    }
}
