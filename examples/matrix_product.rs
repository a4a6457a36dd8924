//! A tiled matrix product with local memory.

use oneapi_rs::prelude::*;

const N: usize = 250;
const TILE: usize = 16;

#[derive(KernelArgumentList)]
struct Product<'a> {
    n: usize,
    a: &'a DeviceBuffer<f32>,
    b: &'a DeviceBuffer<f32>,
    c: &'a mut DeviceBuffer<f32>,
    a_tile: Local<f32>,
    b_tile: Local<f32>,
}

fn main() -> oneapi_rs::Result<()> {
    let queue = Queue::try_new()?;
    let source =
        queue.get_context().create_kernel_bundle_from_source(include_str!("matrix_product.cpp"))?;
    let product = source.define("TILE", TILE).build()?.get_kernel("product")?;

    // Small whole numbers, so that the sums are exact in any order.
    let [a, b] =
        [7, 11].map(|modulus| (0..N * N).map(|i| (i % modulus) as f32).collect::<Vec<_>>());
    let mut c = queue.alloc_device(N * N)?.wait()?;
    let tile = Local::new(TILE * TILE);
    let arguments = Product {
        n: N,
        a: &queue.upload(&a)?,
        b: &queue.upload(&b)?,
        c: &mut c,
        a_tile: tile,
        b_tile: tile,
    };
    let range = NdRange::from_groups([N.div_ceil(TILE); 2], [TILE; 2]);
    // SAFETY: the matrices are N x N, the kernel checks against that, and the tiles fit the groups.
    unsafe { queue.launch(range, &product, arguments) }?;

    let expected =
        (0..N * N).map(|i| (0..N).map(|k| a[i / N * N + k] * b[k * N + i % N]).sum::<f32>());
    assert!(expected.eq(queue.download(&c)?.wait()?));
    println!("the {N} x {N} product is correct");
    Ok(())
}
