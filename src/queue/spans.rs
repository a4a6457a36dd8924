//! A `tracing` span for each command, with the feature `tracing`.

use super::Submission;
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

/// The span stays open for as long as the command keeps its payloads.
impl Payload for Contained<Span> {}

impl Submission<'_> {
    /// Opens the command's span. A subscriber is arbitrary code, so no lock may be held, here or
    /// when the result is dropped.
    pub(super) fn in_span(mut self, name: &str, device: &Device) -> (Self, Contained<EnteredSpan>) {
        let span = tracing::debug_span!(target: "oneapi_rs", "command", name, %device);
        if !span.is_disabled() {
            self = self.keeps(Arc::new(Contained(Some(span.clone()))));
        }
        (self, Contained(Some(span.entered())))
    }
}
