//! The tasks, done with `ocl`.

use benches::{CALLS, Result, SMALL, serve, stream_len, time};
use ocl::{Buffer, ProQue};

const SOURCE: &str = "
    #pragma OPENCL FP_CONTRACT OFF
    kernel void iota(double start, global double *out) {
        out[get_global_id(0)] = start + get_global_id(0);
    }
    kernel void triad(global double *a, global double *b, global double *c, double scalar) {
        size_t i = get_global_id(0);
        a[i] = b[i] + scalar * c[i];
    }";

fn last(buffer: &Buffer<f64>) -> Result<f64> {
    let mut element = [0.0];
    buffer.read(&mut element[..]).offset(buffer.len() - 1).enq()?;
    Ok(element[0])
}

fn main() -> Result {
    let queue = ProQue::builder().src(SOURCE).dims(SMALL).build()?;
    let out = queue.create_buffer::<f64>()?;
    let iota =
        queue.kernel_builder("iota").local_work_size(SMALL).arg(0.0_f64).arg(&out).build()?;
    let len = stream_len(true);
    let filled = |value| queue.buffer_builder::<f64>().len(len).fill_val(value).build();
    let (a, b, c) = (filled(0.0)?, filled(1.0)?, filled(2.0)?);
    let mut triad = queue.kernel_builder("triad");
    triad.global_work_size(len).local_work_size(2048).arg(&a).arg(&b).arg(&c).arg(3.0_f64);
    let triad = triad.build()?;

    serve(|task| {
        let begun = std::time::Instant::now();
        let written = if task == "triad" { &a } else { &out };
        written.write(&[0.0][..]).offset(written.len() - 1).enq()?;
        if task == "triad" {
            // SAFETY: `triad` touches one element of each array for each work-item.
            let seconds = time(4, |_| Ok(unsafe { triad.enq() }.and_then(|()| queue.finish())?))?;
            assert_eq!(last(&a)?, 7.0);
            return Ok(seconds);
        }
        let seconds = time(CALLS, |start| {
            iota.set_arg(0, start as f64)?;
            iota.set_arg(1, &out)?;
            // SAFETY: `iota` writes one element for each work-item.
            unsafe { iota.enq() }?;
            Ok(if task == "launch-wait" { queue.finish() } else { Ok(()) }?)
        })?;
        assert_eq!(last(&out)?, (CALLS + SMALL - 2) as f64);
        Ok(if task == "burst" { begun.elapsed().as_secs_f64() / CALLS as f64 } else { seconds })
    })
}
