//! From a [`Program`](crate::program::Program) to SYCL C++ that needs no header but its own.

mod gpu;
mod kernels;
mod loops;
mod parameters;
mod plan;
mod rows;
mod spine;
mod statements;
mod types;

pub use kernels::source;
pub use parameters::Parameter;
pub use plan::{Fold, GPU_GROUP, Plan, Spread, WARP};

macro_rules! headers {
    ($($name:literal)*) => { [$((concat!("oneapi_rs_", $name), include_str!($name))),*] };
}

/// What the source includes, by name.
pub const HEADERS: [(&str, &str); 11] = headers! {
    "atomics.hpp" "folds.hpp" "groups.hpp" "local.hpp" "numbers.hpp" "packs.hpp" "reduce.hpp" "scan.hpp"
    "shapes.hpp" "support.hpp" "values.hpp"
};

/// The work-group size of [`Fold::Lanes`] and [`Fold::Pieces`].
pub const LANES: usize = 16;
/// The most that a GPU moves at once.
pub const ALIGNMENT: usize = 16;
/// How many tiles of a scan on a GPU have one more total between them.
pub const SECTION: usize = WARP;

/// The kind of device, and what of a launch matters to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Processor {
    Cpu {
        /// Each item writes a row that fills a vector.
        long_rows: bool,
        /// A reduction has one total.
        one_run: bool,
    },
    Gpu {
        /// Every buffer starts at a multiple of [`ALIGNMENT`] bytes, and a reduction's runs of as many items.
        aligned: bool,
        /// The device can launch the items as a grid.
        tiles: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub processor: Processor,
    /// The optimiser adds up a loop's floats in another order than the source has.
    pub reorders_float_loops: bool,
    /// It loses a negated float at a barrier; see `numbers.hpp`.
    pub loses_negations: bool,
    /// It may give a group's items one copy of a variable that is reached by address; see `groups.hpp`.
    pub merges_variables: bool,
    /// The source becomes PTX.
    pub has_warps: bool,
    /// A work-group that has started will go on, so a tile of a scan may wait for those before it.
    pub looks_back: bool,
    /// A launch with one item for each work-item is not rounded up to whole work-groups.
    pub exact_range: bool,
}

/// The kernels that a source may have. All take the same parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It runs the body.
    First,
    /// The same, for the launches that set [`PROVED`](crate::words::PROVED). It is wrong for others.
    Sure,
    /// It reduces, scans or filters stored values.
    Rest,
    /// Where tiles do not look back, these scan their totals, and then apply that.
    Middle,
    Last,
}

impl Role {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Debug)]
pub struct Source {
    pub text: String,
    pub kernels: Vec<Role>,
    pub parameters: Vec<Parameter>,
    pub plan: Plan,
    /// How many bytes of local memory the body's work-groups take.
    pub local_memory: usize,
    /// At most how many bytes the variables of one work-item take.
    pub private_memory: usize,
}
