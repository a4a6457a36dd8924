//! A `tracing` span for each command, with the feature `tracing`.

use super::Submission;
use crate::Result;
use crate::device::Device;
use crate::event::Payload;
use crate::sync::contain_panics;
use std::sync::Arc;
use tracing::Span;
use tracing::span::EnteredSpan;

/// A span, whose subscriber cannot unwind through its drop. That would kill the thread that wakes
/// all futures, or leave a call before it has waited for a copy into the caller's slice.
pub(super) struct Contained<S>(Option<S>);

impl<S> Drop for Contained<S> {
    fn drop(&mut self) {
        contain_panics(|| drop(self.0.take()));
    }
}

/// Keeps a command's span open for as long as the command keeps its payload.
struct Traced {
    _span: Contained<Span>,
    payload: Option<Arc<dyn Payload>>,
}

impl Payload for Traced {
    unsafe fn verdict(&self) -> Result<()> {
        // SAFETY: the caller's duty is the same.
        self.payload.as_ref().map_or(Ok(()), |payload| unsafe { payload.verdict() })
    }
}

impl Submission<'_> {
    /// Opens the command's span. A subscriber is arbitrary code, so no lock may be held, here or
    /// when the result is dropped.
    pub(super) fn in_span(mut self, name: &str, device: &Device) -> (Self, Contained<EnteredSpan>) {
        let span = tracing::debug_span!(target: "oneapi_rs", "command", name, %device);
        if !span.is_disabled() {
            let traced =
                Traced { _span: Contained(Some(span.clone())), payload: self.payload.take() };
            self.payload = Some(Arc::new(traced));
        }
        (self, Contained(Some(span.entered())))
    }
}
