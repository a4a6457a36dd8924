//! A launch as a row of 64-bit words. A kernel's parameters are some of them, so one list serves
//! the printed signature, the launch and the proof.

use crate::link::Input;

/// The number of items. It is less than [`MOST_ITEMS`].
pub const ITEMS: usize = 0;
/// Whether this launch is proved not to fail the checks that the kernel can leave out.
pub const PROVED: usize = 1;
/// An address, and how many words past it are those in which the kernel reports faults and prints.
/// Many launches share the address, which an OpenCL driver is slow to take.
pub const SHEET: usize = 2;
pub const FLAGS: usize = 11;
/// The address of a reduction's partial results.
pub const PARTIAL: usize = 3;
/// How many items each work-item of a reduction takes.
pub const STEPS: usize = 4;
/// For each of three dimensions, how many positions it has, and the first.
pub const EXTENTS: usize = 5;
pub const STARTS: usize = 8;
/// The inputs follow in their order.
pub const INPUTS: usize = 12;

/// Generated code takes the bits above it for a zero that no optimiser can see.
pub const MOST_ITEMS: u64 = 1 << 56;

/// The words of a buffer: its address, then the length and the stride of the part that an item gets.
pub const BUFFER: usize = 3;

/// How many words the printed lines of one launch may take.
pub const LOG: usize = 1 << 16;

impl Input {
    pub fn words(&self) -> usize {
        match self {
            Input::Buffer { .. } => BUFFER,
            Input::Value(ty) => ty.words(),
            Input::Index | Input::Position(_) | Input::Constant(..) => 0,
        }
    }
}

/// The first word of each input.
pub fn offsets(inputs: &[Input]) -> Vec<usize> {
    let next =
        |next: &mut usize, input: &Input| Some(std::mem::replace(next, *next + input.words()));
    inputs.iter().scan(INPUTS, next).collect()
}
