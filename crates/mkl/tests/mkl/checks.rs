//! Refusals, which come before oneMKL is needed.

use crate::support::*;
use oneapi_rs::prelude::*;
use oneapi_rs_mkl::blas::{self, Diagonal, Matrix, Side, Triangle};
use oneapi_rs_mkl::fft::{Fft, RealFft};
use oneapi_rs_mkl::lapack::{self, Pivots};
use oneapi_rs_mkl::rng::Rng;
use oneapi_rs_mkl::sparse::Csr;

#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T>, text: &str) {
    let error = result.unwrap_err();
    assert!(matches!(error, Error::InvalidArgument { .. }), "{error}");
    assert!(error.to_string().contains(text), "{error}");
}

#[test]
fn matrices_that_do_not_fit_are_refused() -> Result {
    let [queue, _] = queues();
    let (input, mut out) = (queue.upload(&[1.0_f32; 8])?, queue.upload(&[5.0_f32; 8])?);
    let square = Matrix::row_major(&input, 2, 2);
    let mut gemm = |a, count, stride| {
        let c = Matrix::row_major(&mut out, 2, 2).batch(count).batch_stride(stride);
        blas::gemm(&queue, 1.0, a, square, 0.0, c)
    };
    let huge = usize::MAX;
    refused(gemm(Matrix::row_major(&input, 2, 3), 1, 4), "`a` is 2×3, `b` is 2×2");
    refused(gemm(square.leading_dimension(1), 1, 4), "each stored row has 2 elements");
    refused(gemm(square.leading_dimension(7), 1, 4), "needs 9 elements, but its buffer has 8");
    refused(gemm(square.leading_dimension(huge), 1, 4), "but its buffer has 8");
    refused(gemm(square.leading_dimension(huge).batch(huge), huge, 4), "too many");
    refused(gemm(square.batch(2), 1, 4), "`a` is a batch of 2 and `c` of 1");
    refused(gemm(square, 2, 3), "`c` has a batch stride of 3");
    refused(gemm(square, 2, 5), "needs 9 elements");
    refused(blas::gemv(&queue, 1.0, square, &input, 0.0, &mut out), "they have 8 and 8");
    refused(blas::gemv(&queue, 1.0, square.batch(2), &input, 0.0, &mut out), "use gemm");
    refused(blas::axpy(&queue, 1.0, &input.view(1..), &mut out), "`x` has 7 elements");
    refused(blas::dot(&queue, &input, &out.view(..2)), "`y` has 2");
    assert_eq!(read(&queue, &out), [5.0; 8]);
    Ok(())
}

#[test]
fn shapes_that_a_routine_cannot_take_are_refused() -> Result {
    let [queue, _] = queues();
    let numbers = |len| queue.alloc_filled(len, 1.0_f32);
    let (input, mut a, mut b, mut short) = (numbers(6)?, numbers(6)?, numbers(6)?, numbers(1)?);
    let (square, lower, mut pivots) =
        (Matrix::row_major(&input, 2, 2), Triangle::Lower, Pivots::new(&queue, 3)?);
    fn rows<M>(memory: M, rows: usize, columns: usize) -> Matrix<M> {
        Matrix::row_major(memory, rows, columns)
    }
    refused(
        blas::trsm(&queue, Side::Right, lower, Diagonal::Unit, 1.0, square, rows(&mut b, 2, 3)),
        "must have 2 columns",
    );
    refused(blas::syrk(&queue, lower, 1.0, square, 0.0, rows(&mut b, 1, 1)), "as many rows");
    refused(blas::dot_on(&queue, &input, &input, &mut b), "`out` has 6 elements");
    refused(lapack::lu(&queue, rows(&mut a, 2, 3), &mut pivots), "must be square");
    refused(lapack::lu(&queue, rows(&mut a, 3, 3), &mut pivots), "needs 9 elements");
    refused(lapack::lu_solve(&queue, square, &pivots, rows(&mut b, 2, 1)), "pivots are for 3 rows");
    let mut unused = Pivots::new(&queue, 2)?;
    refused(lapack::lu(&queue, rows(&mut short, 2, 2), &mut unused), "needs 4 elements");
    refused(lapack::lu_solve(&queue, square, &unused, rows(&mut b, 2, 1)), "with `lu` first");
    refused(lapack::cholesky(&queue, lower, rows(&mut a, 1, 1).batch(2)), "a batch of 2");
    refused(lapack::cholesky_solve(&queue, lower, square, rows(&mut b, 3, 1)), "must have 2 rows");
    refused(
        lapack::qr(&queue, rows(&mut a, 3, 2), &mut short),
        "`tau` has 1 elements, but must have 2",
    );
    refused(lapack::qr_q(&queue, rows(&mut a, 2, 3), &input), "at least as many rows");
    refused(
        lapack::qr_solve(&queue, rows(&mut a, 3, 2), &short, rows(&mut b, 3, 1)),
        "`tau` has 1",
    );
    refused(
        lapack::symmetric_eigen(&queue, lower, rows(&mut a, 2, 2), &mut short),
        "`values` has 1",
    );
    refused(lapack::singular_values(&queue, rows(&mut a, 2, 3), &mut short), "must have 2");
    let mut c = numbers(6)?;
    refused(
        lapack::svd(&queue, rows(&mut a, 1, 3), &mut short, rows(&mut b, 1, 1), rows(&mut c, 3, 1)),
        "`vt` 1×3",
    );
    let mut complex = queue.upload(&[oneapi_rs_mkl::Complex::from(1.0_f32)])?;
    refused(
        lapack::cholesky(&queue, lower, Matrix::row_major(&mut complex, 1, 1).adjoint()),
        "cannot be an adjoint",
    );
    assert_eq!([read(&queue, &a), read(&queue, &b)], [[1.0; 6]; 2]);
    Ok(())
}

#[test]
fn sparse_structures_that_lead_out_of_bounds_are_refused() {
    let [queue, _] = queues();
    let new =
        |starts: &[i128], indices: &[i128]| Csr::new(&queue, 2, 3, starts, indices, &[1.0_f32; 2]);
    refused(new(&[0, 2], &[0, 1]), "needs 3 row starts, but has 2");
    refused(new(&[0, 1, 2], &[0]), "1 column indices for 2 values");
    refused(new(&[1, 1, 2], &[0, 1]), "go from 1 to 2");
    refused(new(&[0, 1, 3], &[0, 1]), "go from 0 to 3");
    refused(
        new(&[0, 5, 2], &[0, 1]),
        "row 0 of a sparse matrix of 2 entries starts at 0 and ends at 5",
    );
    refused(new(&[0, -1, 2], &[0, 1]), "ends at -1");
    refused(new(&[0, 1, 2], &[0, 3]), "entry 1 of a sparse matrix, in row 1, has the column 3");
    refused(new(&[0, 1, 2], &[-1, 0]), "the column -1");
    refused(new(&[0, 1, 2], &[0, 1 << 64]), "entry 1");
    // They take no memory, but their copy would take more than there is.
    #[derive(Clone, Copy)]
    struct Zero;
    impl From<Zero> for i64 {
        fn from(_: Zero) -> i64 {
            0
        }
    }
    let vast = Csr::<f32>::new(&queue, (1 << 58) - 1, 1, &[Zero; 1 << 58], &[0; 0], &[]);
    assert!(matches!(vast, Err(Error::OutOfMemory { .. })));
    refused(Csr::<f32>::new(&queue, usize::MAX, 1, &[0; 0], &[0; 0], &[]), "row starts, but has 0");
}

#[test]
fn impossible_plans_and_distributions_are_refused() -> Result {
    let [queue, _] = queues();
    refused(Fft::<f32>::new(&queue, [4, 0]), "a length is 0");
    // The data of the last would fit, but not its tables.
    let memory = queue.get_device().get_info::<info::device::GlobalMemSize>()? as usize;
    for shape in [[1, 1 << 50], [1 << 32, 1 << 32], [1, memory / 16 / 17 * 17]] {
        assert!(matches!(RealFft::<f32>::new(&queue, shape), Err(Error::OutOfMemory { .. })));
    }
    let (mut rng, mut out) = (Rng::new(0), queue.upload(&[0.0_f32])?);
    for (low, high) in [(1.0, 1.0), (f32::NAN, 1.0), (f32::MIN, f32::MAX)] {
        refused(rng.fill_uniform(&queue, &mut out, low, high), "less than `high`");
    }
    refused(rng.fill_uniform(&queue, &mut out, 0.0, 1e-37), "too close");
    for (mean, std_dev) in [(0.0, 0.0), (f32::NAN, 1.0), (0.0, f32::INFINITY), (0.0, f32::MAX)] {
        refused(rng.fill_normal(&queue, &mut out, mean, std_dev), "deviation positive");
    }
    Ok(())
}

#[test]
#[cfg(not(mkl))]
fn a_build_without_onemkl_says_how_to_get_it() -> Result {
    let [queue, _] = queues();
    let error = blas::nrm2(&queue, &queue.upload(&[1.0_f32])?).unwrap_err();
    assert!(matches!(error, Error::RuntimeUnavailable { .. }), "{error}");
    assert!(error.to_string().contains("scripts/with-sycl --mkl"), "{error}");
    Ok(())
}

/// The other tests ask for the CPU.
#[test]
fn an_nvidia_gpu_is_refused() -> Result {
    let Ok(device) = Device::select("cuda") else { return Ok(()) };
    let queue = Queue::builder().device(&device).build()?;
    let refusal = Rng::new(0).fill_normal(&queue, &mut queue.upload(&[0.0_f32])?, 0.0, 1.0);
    assert!(matches!(refusal, Err(Error::Unsupported { .. })), "{refusal:?}");
    Ok(())
}

#[test]
fn lu_is_refused_only_on_pocl() -> Result {
    let [queue, _] = queues();
    let platform = queue.get_device().get_platform().get_info::<info::platform::Name>()?;
    let is_refused = matches!(Pivots::new(&queue, 2), Err(Error::Unsupported { .. }));
    assert_eq!(is_refused, platform == "Portable Computing Language");
    Ok(())
}
