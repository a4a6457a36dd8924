//! One queue of the runtime, and the list of its commands in flight.
//!
//! A command points to its timeline, so this is generic over the command and knows nothing of it.

use super::failure::Ledger;
use super::helper::Help;
use super::lease::Lease;
use crate::context::Context;
use crate::device::{Device, Quirks};
use crate::sync::lock;
use crate::{Result, sys};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};

/// How many spans a profiling queue keeps.
const SPANS: usize = 100_000;

/// When a command of a profiling queue ran, in nanoseconds.
#[derive(Clone)]
pub(crate) struct Span {
    pub(crate) name: Arc<str>,
    pub(crate) start: u64,
    pub(crate) end: u64,
}

pub(crate) struct Timeline<Command> {
    queue: Lease,
    context: Arc<sys::Context>,
    pub(crate) in_order: bool,
    pub(crate) profiling: bool,
    pub(super) quirks: &'static Quirks,
    /// The next position. Held for a whole submission, which can be slow, so retiring needs only
    /// the locks below.
    pub(super) turn: Mutex<u64>,
    /// The commands that are not yet retired, by position.
    pub(super) in_flight: Mutex<VecDeque<Arc<Command>>>,
    /// The sum of their weights.
    pub(super) weight: AtomicUsize,
    /// Somebody polled in vain, and nothing has been retired since.
    pub(super) stalled: AtomicBool,
    /// The position after the last command with a step that the host carries out.
    pub(super) past_last_gate: AtomicU64,
    pub(super) help: Mutex<Help<Command>>,
    pub(super) failures: Ledger,
    pub(super) spans: Mutex<VecDeque<Span>>,
}

impl<Command> Timeline<Command> {
    pub(crate) fn new(
        context: &Context,
        device: &Device,
        in_order: bool,
        profiling: bool,
    ) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            queue: Lease::new(context, device, in_order, profiling)?,
            context: context.handle().clone(),
            in_order,
            profiling,
            quirks: device.quirks(),
            turn: Mutex::new(0),
            in_flight: Mutex::default(),
            weight: AtomicUsize::new(0),
            stalled: AtomicBool::new(false),
            past_last_gate: AtomicU64::new(0),
            help: Mutex::new(Help::NONE),
            failures: Ledger::default(),
            spans: Mutex::default(),
        }))
    }

    pub(crate) fn queue(&self) -> &sys::Queue {
        &self.queue
    }

    pub(crate) fn shares_context_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.context, &other.context)
    }

    pub(super) fn add_span(&self, span: Span) {
        let mut spans = lock(&self.spans);
        if spans.len() == SPANS {
            spans.pop_front();
        }
        spans.push_back(span);
    }
}
