//! How a kernel reports where Rust would have panicked.

use super::template::{Call, Cause, Hazard, Role, Template};
use super::value::Number;
use crate::Result;
use crate::error::error;
use crate::event::Payload;
use crate::queue::Queue;
use crate::usm::Allocation;
use std::sync::Arc;

impl Call<'_> {
    /// Whether any hazard can happen with these types and literals. If none can, the kernel has
    /// no flags.
    pub(super) fn can_fault(&self) -> bool {
        let literal = |slot: usize| {
            Some(&self.slots[slot])
                .filter(|slot| slot.role == Role::Constant)
                .map(|slot| slot.value.number())
        };
        self.template.hazards.iter().any(|hazard| match hazard.cause {
            Cause::Index => true,
            Cause::Division(slot) if self.slots[slot].value.kind.is_float() => false,
            Cause::Division(slot) => matches!(literal(slot), None | Some(Number::Integer(0 | -1))),
            Cause::Clamp(low, high) => {
                !literal(low).zip(literal(high)).is_some_and(|(low, high)| low <= high)
            }
        })
    }
}

/// One word of host memory for each hazard, which the kernel sets. It belongs to the command.
pub(crate) struct Flags {
    pub(super) words: Arc<Allocation>,
    template: &'static Template,
}

impl Flags {
    pub(super) fn new(queue: &Queue, template: &'static Template) -> Result<Self> {
        Ok(Self { words: queue.stage(&[0; 4], template.hazards.len())?, template })
    }

    /// Other flags for the same kernel.
    pub(crate) fn fresh(&self, queue: &Queue) -> Result<Self> {
        Self::new(queue, self.template)
    }

    pub(crate) fn size(&self) -> usize {
        size_of::<u32>() * self.template.hazards.len()
    }

    pub(crate) fn pointer(&self) -> *mut u8 {
        self.words.pointer()
    }
}

impl Payload for Flags {
    unsafe fn verdict(&self) -> Result<()> {
        let hazards = self.template.hazards;
        // SAFETY: there is an initialised word for each hazard, and the kernel has ended.
        let words =
            unsafe { std::slice::from_raw_parts(self.pointer().cast::<u32>(), hazards.len()) };
        let Some((Hazard { cause, source }, _)) =
            hazards.iter().zip(words).find(|(_, word)| **word != 0)
        else {
            return Ok(());
        };
        let problem = match cause {
            Cause::Index => "the index is out of range",
            Cause::Division(_) => "the divisor is zero, or the quotient overflows",
            Cause::Clamp(..) => "the lower bound is above the upper, or one is NaN",
        };
        Err(error!(
            KernelFault,
            "the kernel at {} stopped at `{source}`: {problem}", self.template.place
        ))
    }
}
