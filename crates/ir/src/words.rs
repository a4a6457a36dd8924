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
pub const FLAGS: usize = 3;
/// For each of three dimensions, how many positions it has, and the first.
pub const EXTENTS: usize = 4;
pub const STARTS: usize = 7;
/// The addresses to which a kernel writes values, and from which it reads those of an earlier kernel.
pub const OUT: usize = 10;
pub const STORED: usize = 11;
/// A reduction has runs of this length. Each is cut into so many pieces, of at most this length, and
/// there are so many in all. So many work-items of a GPU share one, and one of a CPU takes so many, or so many rows.
pub const RUN: usize = 12;
pub const CUTS: usize = 13;
pub const PIECE: usize = 14;
pub const PIECES: usize = 15;
pub const TEAM: usize = 16;
/// The addresses at which the tiles of a scan or filter leave their totals, and a filter its count.
pub const TOTALS: usize = 17;
pub const KEPT: usize = 18;
/// The inputs follow in their order.
pub const INPUTS: usize = 19;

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
            Input::Index | Input::Position(_) | Input::Group(..) | Input::Constant(..) => 0,
        }
    }
}

/// The first word of each input.
pub fn offsets(inputs: &[Input]) -> Vec<usize> {
    let next =
        |next: &mut usize, input: &Input| Some(std::mem::replace(next, *next + input.words()));
    inputs.iter().scan(INPUTS, next).collect()
}
