//! Sparse products, against nalgebra's dense ones.

use crate::dense::*;
use crate::support::*;
use oneapi_rs::prelude::*;
use oneapi_rs_mkl::blas::Matrix;
use oneapi_rs_mkl::sparse::{self, Csr};

for_each_type! {
    products_agree_with_dense_ones: products;
}

/// With empty rows, entries out of order and entries that share a place.
fn scattered<T: Number>(
    queue: &Queue,
    rows: usize,
    columns: usize,
    most: usize,
) -> Result<(Csr<T>, Host)> {
    let (mut rng, mut dense) = (fastrand::Rng::with_seed(1), Host::zeros(rows, columns));
    let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in 0..rows {
        for value in random::<T>(rng.usize(..=most), 1, row as u64).iter() {
            let column = rng.usize(..columns);
            dense[(row, column)] += value;
            indices.push(column);
            values.push(T::narrow(*value));
        }
        starts.push(indices.len());
    }
    Ok((Csr::new(queue, rows, columns, &starts, &indices, &values)?, dense))
}

fn products<T: Number>(queue: &Queue) -> Result {
    let [alpha, beta] = factors::<T>();
    for (rows, columns, most) in [(29, 11, 6), (1, 1, 3), (4, 3, 0), (0, 3, 0), (3, 0, 0)] {
        let (a, dense) = scattered::<T>(queue, rows, columns, most)?;
        for (a, dense) in [(a.transposed(), dense.transpose()), (a, dense)] {
            assert_eq!((a.rows(), a.columns()), dense.shape());
            let (b, c) = (random::<T>(a.columns(), 3, 2), random::<T>(a.rows(), 3, 3));
            // With a factor of zero, what was there does not matter.
            for (beta, start) in [(beta, c.clone()), (T::zeroed(), c.map(|_| f64::NAN.into()))] {
                let expected = &dense * &b * alpha.wide() + &c * beta.wide();
                for (layout, out) in
                    LAYOUTS.into_iter().flat_map(|layout| WRITTEN.map(|out| (layout, out)))
                {
                    let mut out = Held::new(queue, &start, out)?;
                    sparse::gemm(
                        queue,
                        alpha,
                        &a,
                        Held::new(queue, &b, layout)?.input(),
                        beta,
                        out.output(),
                    )?;
                    assert_close::<T>(&out.download(queue)?, &expected);
                }
                let first = |matrix: &Host| matrix.columns(0, 1).into_owned();
                let mut y = upload_column(queue, &first(&start))?;
                sparse::gemv(queue, alpha, &a, &upload_column(queue, &first(&b))?, beta, &mut y)?;
                assert_close::<T>(&column(queue, &y), &first(&expected));
            }
        }
    }
    Ok(())
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn a_graph_keeps_its_matrix() -> Result {
    let [queue, _] = queues();
    let (mut x, mut y) = (queue.upload(&[1.0_f32, 0.0])?, queue.alloc_filled(2, 0.0)?);
    let graph = Graph::record(&queue, |recorder| {
        let fibonacci = Csr::new(&queue, 2, 2, &[0_usize, 2, 3], &[0_u32, 1, 0], &[1.0; 3])?;
        sparse::gemv(recorder, 1.0, &fibonacci, &x, 0.0, &mut y)?;
        recorder.copy(&y, &mut x)
    })?;
    (0..10).try_for_each(|_| queue.replay(&graph, (&mut x, &mut y)).map(drop))?;
    assert_eq!(read(&queue, &x), [89.0, 55.0]);
    Ok(())
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn columns_past_two_to_the_31_keep_their_place() -> Result {
    let [queue, _] = queues();
    let far = (1_usize << 31) + 1;
    let a = Csr::new(&queue, 1, far + 1, &[0, 2], &[1, far], &[2.0_f32, 3.0])?;
    // SAFETY: the products read only the elements that are written. The rest takes no memory.
    let mut x: DeviceBuffer<f32> = match unsafe { queue.alloc_uninit(far + 1) } {
        Err(Error::OutOfMemory { .. }) => return Ok(()),
        other => other?,
    };
    queue.fill(&mut x.view_mut(1..2), 10.0)?;
    queue.fill(&mut x.view_mut(far - 1..), 100.0)?;
    let mut y = queue.upload(&[0.0])?;
    sparse::gemv(&queue, 1.0, &a, &x, 0.0, &mut y)?;
    assert_eq!(read(&queue, &y), [320.0]);

    // Here the indices fit 32 bits, but the offsets of the dense matrix do not.
    let (a, leading) = (Csr::new(&queue, 1, 1, &[0, 1], &[0], &[2.0_f32])?, far / 2);
    queue.fill(&mut x.view_mut(..1), 1.0)?;
    queue.fill(&mut x.view_mut(leading..=leading), 10.0)?;
    let mut c = queue.upload(&[0.0; 3])?;
    let b = Matrix::column_major(&x, 1, 3).leading_dimension(leading);
    sparse::gemm(&queue, 1.0, &a, b, 0.0, Matrix::row_major(&mut c, 1, 3))?;
    assert_eq!(read(&queue, &c), [2.0, 20.0, 200.0]);
    let out = Matrix::column_major(&mut x, 1, 3).leading_dimension(leading);
    sparse::gemm(&queue, 1.0, &a, Matrix::column_major(&c, 1, 3), 1.0, out)?;
    assert_eq!(read(&queue, &x.view(far - 1..)), [500.0, 100.0]);
    Ok(())
}
