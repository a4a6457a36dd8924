//! BLAS against loops on the host.

use crate::support::*;
use oneapi_rs::prelude::*;
use oneapi_rs_mkl::Float;
use oneapi_rs_mkl::blas::{self, Matrix};

/// A layout with gaps after each line and each matrix.
#[derive(Clone, Copy)]
struct Padded {
    rows: usize,
    columns: usize,
    by_rows: bool,
    count: usize,
}

impl Padded {
    const LEADING: usize = 9;
    const STRIDE: usize = 70;

    fn index(self, matrix: usize, row: usize, column: usize) -> usize {
        let (line, offset) = if self.by_rows { (row, column) } else { (column, row) };
        matrix % self.count * Self::STRIDE + line * Self::LEADING + offset
    }

    fn of<M>(self, memory: M) -> Matrix<M> {
        let matrix = match self.by_rows {
            true => Matrix::row_major(memory, self.rows, self.columns),
            false => Matrix::column_major(memory, self.rows, self.columns),
        };
        matrix.leading_dimension(Self::LEADING).batch(self.count).batch_stride(Self::STRIDE)
    }
}

fn products<T: Float + From<i16>>(queue: &Queue) -> Result {
    let host = [1, 2, 3].map(|seed| numbers::<T>(3 * Padded::STRIDE, seed));
    let (a, b) = (queue.upload(&host[0])?, queue.upload(&host[1])?);
    let [x, y, z] = host.each_ref().map(|values| widened(values));
    for (m, n, k) in [(3, 5, 7), (1, 4, 1), (4, 1, 2), (2, 3, 0), (0, 3, 2)] {
        for counts in [[1, 1, 1], [3, 3, 3], [1, 3, 3], [3, 1, 3]] {
            for layouts in 0..8 {
                let padded = |i: usize, rows, columns| Padded {
                    rows,
                    columns,
                    by_rows: layouts >> i & 1 == 1,
                    count: counts[i],
                };
                let (left, right, out) = (padded(0, m, k), padded(1, k, n), padded(2, m, n));
                let mut expected = z.clone();
                for (t, i, j) in (0..out.count * m * n).map(|e| (e / n / m, e / n % m, e % n)) {
                    let terms = (0..k).map(|l| x[left.index(t, i, l)] * y[right.index(t, l, j)]);
                    let at = out.index(t, i, j);
                    expected[at] = 2.0 * terms.sum::<f64>() - 3.0 * z[at];
                }
                let mut c = queue.upload(&host[2])?;
                let (alpha, beta) = (T::from(2), T::from(-3));
                blas::gemm(queue, alpha, left.of(&a), right.of(&b), beta, out.of(&mut c))?;
                assert_eq!(widened(&read(queue, &c)), expected, "{m} {n} {k} {counts:?} {layouts}");
            }
        }
    }
    Ok(())
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn gemm_matches_the_host_in_every_layout_and_leaves_gaps_alone() -> Result {
    queues().iter().try_for_each(|queue| products::<f32>(queue).and(products::<f64>(queue)))
}

fn vectors<T: Float + From<i16>>(queue: &Queue) -> Result {
    for (m, n) in [(5, 7), (300, 200), (1, 3), (3, 0), (0, 3)] {
        let host = [(m * n, 1), (n + 1, 2), (m, 3)].map(|(len, seed)| numbers::<T>(len, seed));
        let (a, x) = (queue.upload(&host[0])?, queue.upload(&host[1])?);
        let [matrix, vector, old] = host.each_ref().map(|values| widened(values));
        let layouts =
            [(Matrix::row_major(&a, m, n), n, 1), (Matrix::row_major(&a, n, m).transposed(), 1, m)];
        for (a, down, across) in layouts {
            let row =
                |i| (0..n).map(|j| matrix[i * down + j * across] * vector[j + 1]).sum::<f64>();
            let mut y = queue.upload(&host[2])?;
            blas::gemv(queue, T::from(2), a, &x.view(1..), T::from(3), &mut y)?;
            let expected: Vec<_> = (0..m).map(|i| 2.0 * row(i) + 3.0 * old[i]).collect();
            assert_eq!(widened(&read(queue, &y)), expected);
        }
    }
    for len in [0, 1, 10_001] {
        let host = [1, 2].map(|seed| numbers::<T>(len, seed));
        let (x, mut y) = (queue.upload(&host[0])?, queue.upload(&host[1])?);
        let [p, q] = host.each_ref().map(|values| widened(values));
        let dot: f64 = blas::dot(queue, &x, &y)?.wait()?.into();
        assert_eq!(dot, p.iter().zip(&q).map(|(p, q)| p * q).sum::<f64>());
        let norm: f64 = blas::nrm2(queue, &x)?.wait()?.into();
        assert!((norm - p.iter().map(|p| p * p).sum::<f64>().sqrt()).abs() <= 1e-6 * norm);
        blas::axpy(queue, T::from(4), &x, &mut y)?;
        let expected: Vec<_> = p.iter().zip(&q).map(|(p, q)| 4.0 * p + q).collect();
        assert_eq!(widened(&read(queue, &y)), expected);
    }
    Ok(())
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn vector_routines_match_the_host() -> Result {
    queues().iter().try_for_each(|queue| vectors::<f32>(queue).and(vectors::<f64>(queue)))
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn host_and_shared_buffers_and_halves_of_one_buffer_are_operands() -> Result {
    let [queue, _] = queues();
    let mut host = queue.alloc_host::<f64>(4)?.wait()?;
    let mut shared = queue.alloc_shared::<f64>(4)?.wait()?;
    host.copy_from_slice(&[1.0, 2.0, 3.0, 4.0]);
    blas::axpy(&queue, 2.0, &host, &mut shared)?;
    let (left, mut right) = shared.view_mut(..).split_at(2);
    blas::axpy(&queue, 10.0, &left, &mut right)?;
    assert_eq!(shared[..], [2.0, 4.0, 26.0, 48.0]);
    Ok(())
}
