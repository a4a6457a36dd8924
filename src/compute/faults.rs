//! How a kernel reports where Rust would have panicked, and what it prints.

use super::kernels::{Compiled, Variant};
use crate::Result;
use crate::error::error;
use crate::event::Payload;
use crate::queue::Queue;
use crate::usm::Allocation;
use oneapi_rs_ir::program::Hazard;
use oneapi_rs_ir::words;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// What it takes to read a kernel's flags.
#[derive(Clone)]
pub(super) struct Legend {
    pub(super) body: Arc<Compiled>,
    /// Flags keep the kernels too.
    pub(super) _variant: Arc<Variant>,
    /// The launch's words up to the end of its shape.
    pub(super) shape: [u64; words::STARTS + 3],
}

/// Host memory that the kernel writes: for each hazard one more than the index of an item that
/// stopped there, and then its log. It belongs to the command.
pub(crate) struct Flags {
    pub(super) words: Arc<Allocation>,
    /// Where they start in it, in bytes.
    pub(super) offset: usize,
    legend: Legend,
    printed: AtomicBool,
}

impl Flags {
    /// Those of a command that is `repeated` have their allocation to themselves, as it orders the runs.
    pub(super) fn new(queue: &Queue, legend: Legend, repeated: bool) -> Result<Self> {
        let size = legend.size();
        let (words, offset) =
            if repeated { (queue.stage(&[0], size)?, 0) } else { queue.zeros(size)? };
        Ok(Self { words, offset, legend, printed: AtomicBool::new(false) })
    }

    /// Other flags for the same kernel.
    pub(crate) fn fresh(&self, queue: &Queue) -> Result<Self> {
        Self::new(queue, self.legend.clone(), false)
    }

    pub(crate) fn size(&self) -> usize {
        self.legend.size()
    }

    pub(crate) fn pointer(&self) -> *mut u8 {
        self.words.pointer().wrapping_add(self.offset)
    }
}

impl Legend {
    /// The bytes of the flags.
    fn size(&self) -> usize {
        size_of::<u64>() * self.body.program.flag_words()
    }

    /// Whom a flag blames. An item's position is as its binding gives it.
    fn culprit(&self, flag: u64) -> String {
        if flag == u64::MAX {
            return "in its `Combine`".to_owned();
        }
        let (program, mut index) = (&self.body.program, flag - 1);
        let group = program.group.as_ref().map(|group| &group.size).filter(|size| size.len() > 1);
        let mut position = vec![0; program.dimensions];
        for (axis, along) in position.iter_mut().enumerate().rev() {
            let size = group.map_or(1, |size| size[axis] as u64);
            let extent = self.shape[words::EXTENTS + axis].max(1).next_multiple_of(size);
            *along = self.shape[words::STARTS + axis].wrapping_add(if axis > 0 {
                index % extent
            } else {
                index
            });
            index /= extent;
        }
        let outside = |(axis, along): (usize, &u64)| {
            along.wrapping_sub(self.shape[words::STARTS + axis])
                >= self.shape[words::EXTENTS + axis]
        };
        let extra = program.group.is_some() && position.iter().enumerate().any(outside);
        let remark =
            if extra { ", which is past the shape and only fills up its group" } else { "" };
        if let [only] = position[..] {
            format!("item {only}{remark}")
        } else {
            format!("item {position:?}{remark}")
        }
    }

    /// Each line of the log is one more than its printer's number, and then its numbers.
    fn print(&self, asked: u64, mut log: &[u64]) {
        while let Some((printer, kinds)) = log
            .split_off_first()
            .and_then(|number| self.body.program.printers.get((*number as usize).checked_sub(1)?))
            && let Some(bits) = log.split_off(..kinds.len())
        {
            // A closed standard output, or a width past its limit, must not end a worker.
            let print = || printer.0(&mut kinds.iter().copied().zip(bits.iter().copied()));
            if std::panic::catch_unwind(std::panic::AssertUnwindSafe(print)).is_err() {
                return;
            }
        }
        if asked > words::LOG as u64 {
            let notice = format!(
                "oneapi-rs: the kernel at {} printed more than fits its log; the rest is left out\n",
                self.body.place
            );
            _ = std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes());
        }
    }
}

impl Payload for Flags {
    unsafe fn verdict(&self) -> Result<()> {
        let Compiled { program, place, .. } = &*self.legend.body;
        // SAFETY: this many words are initialised, and the kernel has ended.
        let words = unsafe {
            std::slice::from_raw_parts(self.pointer().cast::<u64>(), program.flag_words())
        };
        let (items, log) = words.split_at(program.hazards.len());
        if let [asked, log @ ..] = log
            && !self.printed.swap(true, Ordering::Relaxed)
        {
            self.legend.print(*asked, log);
        }
        let Some((Hazard { site, problem }, item)) =
            program.hazards.iter().zip(items).rfind(|(_, item)| **item != 0)
        else {
            return Ok(());
        };
        Err(error!(
            KernelFault,
            "the kernel at {place} stopped at `{}`: {problem} ({}, at {})",
            site.text,
            self.legend.culprit(*item),
            site.place
        ))
    }
}
