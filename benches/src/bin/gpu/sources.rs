//! A user's SYCL source, compiled at run time.

use crate::indexed::{BODIES, force_on};
use crate::{Memory, check, launches, noise};
use benches::Result;
use oneapi_rs::prelude::*;

pub const SOURCE: &str = include_str!("groups.cpp");
const GROUP: usize = 256;

pub fn run(
    queue: &Queue,
    memory: &mut Memory,
    built: &mut Option<KernelBundle>,
    name: &str,
) -> Result<f64> {
    if built.is_none() {
        let source = queue.get_context().create_kernel_bundle_from_source(SOURCE)?;
        *built = Some(source.option("-ffp-contract=off").build()?);
    }
    let kernel = built.as_ref().ok_or("no kernels")?.get_kernel(name)?;
    if name == "n_body" {
        let (out, all, _) = memory.views::<f32, f32>(4 * BODIES, 0)?;
        let (mut out, range) = (out.split_at(BODIES).0, NdRange::new([BODIES], [GROUP]));
        let seconds = launches(queue, 2, || {
            let tile = Local::<[f32; 4]>::new(GROUP);
            // SAFETY: there are four numbers and one result for each work-item.
            unsafe { queue.launch(range, &kernel, (&mut out, &all, BODIES as i32, tile)) }
        })?;
        return check(queue, &out, force_on).map(|()| seconds);
    }
    let (mut out, numbers, _) = memory.views::<f32, f32>(1 << 24, 0)?;
    let range = NdRange::new([out.len()], [GROUP]);
    // SAFETY: there is one element of each for each work-item.
    let seconds =
        launches(queue, 4, || unsafe { queue.launch(range, &kernel, (&mut out, &numbers)) })?;
    let mean = |i: usize| {
        (0..32).map(|lane| f32::from(noise(0, i / 32 * 32 + lane))).sum::<f32>() / 8192.0
    };
    check(queue, &out, mean).map(|()| seconds)
}
