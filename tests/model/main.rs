//! The model test. `.ci/mutants` shows that it fails when parts of the dependency tracking are taken out.
#![forbid(unsafe_code)]

mod programs;

use futures::executor::block_on;
use oneapi_rs::prelude::*;

#[test]
fn random_programs_agree_with_vectors() -> oneapi_rs::Result<()> {
    programs::check(|queue, rng, (from, values), (mut to, model)| {
        if rng.u8(..4) == 0 {
            model.copy_from_slice(values);
            block_on(queue.write_async(values.to_vec(), &mut to))?;
            return queue.barrier();
        }
        model.iter_mut().zip(values).for_each(|(y, x)| *y = y.wrapping_add(*x));
        block_on(queue.when_ready(
            |queue| each!(queue, (y in &mut to, &x in &from) { *y = y.wrapping_add(x) }),
        ))
    })
}
