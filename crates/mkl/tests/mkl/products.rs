//! BLAS on real and complex matrices of every layout, against nalgebra.

use crate::dense::*;
use crate::support::*;
use oneapi_rs::prelude::*;
use oneapi_rs_mkl::Complex;
use oneapi_rs_mkl::blas::{self, Diagonal, Matrix, Side, Triangle};

for_each_type! {
    gemm_and_gemv_take_adjoints: general;
    dot_products_conjugate_only_if_asked: vectors;
    trsm_solves_from_either_side_with_either_triangle: solves;
    syrk_and_herk_change_one_triangle: rank_k;
}

fn general<T: Number>(queue: &Queue) -> Result {
    let [alpha, beta] = factors::<T>();
    for (m, k, n) in [(5, 7, 3), (1, 2, 1), (3, 0, 2), (0, 2, 2)] {
        let [a, b, c] = [random::<T>(m, k, 1), random::<T>(k, n, 2), random::<T>(m, n, 3)];
        let expected = &a * &b * alpha.wide() + &c * beta.wide();
        for left in LAYOUTS {
            let left = Held::<T>::new(queue, &a, left)?;
            for (right, out) in
                LAYOUTS.into_iter().flat_map(|right| WRITTEN.map(|out| (right, out)))
            {
                let (right, mut out) = (Held::new(queue, &b, right)?, Held::new(queue, &c, out)?);
                blas::gemm(queue, alpha, left.input(), right.input(), beta, out.output())?;
                assert_close::<T>(&out.download(queue)?, &expected);
            }
            let first = |matrix: &Host| matrix.columns(0, 1).into_owned();
            let (x, mut y) = (upload_column(queue, &first(&b))?, upload_column(queue, &first(&c))?);
            blas::gemv(queue, alpha, left.input(), &x, beta, &mut y)?;
            assert_close::<T>(&column(queue, &y), &first(&expected));
        }
    }
    Ok(())
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn a_batch_of_adjoints_is_copied_whole() -> Result {
    let [queue, _] = queues();
    let a = queue.upload(&[1.0_f32, 2.0, 3.0, 4.0].map(|re| Complex::new(re, 1.0)))?;
    let (one, mut c) =
        (queue.upload(&[Complex::from(1.0)])?, queue.alloc_filled(4, Complex::from(0.0))?);
    let (left, out) = (
        Matrix::row_major(&a, 1, 2).batch(2).adjoint(),
        Matrix::column_major(&mut c, 2, 1).batch(2),
    );
    blas::gemm(&queue, 1.0.into(), left, Matrix::row_major(&one, 1, 1), 0.0.into(), out)?;
    assert_eq!(read(&queue, &c), [1.0, 2.0, 3.0, 4.0].map(|re| Complex::new(re, -1.0)));
    Ok(())
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn the_type_of_a_norm_tells_that_of_its_vector() -> Result {
    let [queue, _] = queues();
    let norm: f32 = blas::nrm2(&queue, &queue.alloc_device(4)?.wait()?)?.wait()?;
    let complex: f64 =
        blas::nrm2_complex(&queue, &queue.upload(&[Complex::new(3.0, 4.0)])?)?.wait()?;
    assert_eq!((norm, complex), (0.0, 5.0));
    Ok(())
}

fn vectors<T: Number>(queue: &Queue) -> Result {
    for len in [0, 1, 1001] {
        let (x, y, [alpha, _]) = (random::<T>(len, 1, 1), random::<T>(len, 1, 2), factors::<T>());
        let (left, mut right) = (upload_column::<T>(queue, &x)?, upload_column(queue, &y)?);
        let one = |value: Wide| Host::from_element(1, 1, value);
        assert_close::<T>(
            &one(blas::dot(queue, &left, &right)?.wait()?.wide()),
            &(x.transpose() * &y),
        );
        assert_close::<T>(
            &one(blas::dotc(queue, &left, &right)?.wait()?.wide()),
            &(x.adjoint() * &y),
        );
        let mut norm = queue.alloc_device::<T::Real>(1)?.wait()?;
        blas::nrm2_on(queue, &left, &mut norm)?;
        let norm: f64 = read(queue, &norm)[0].into();
        assert_close::<T>(&one(norm.into()), &one(x.norm().into()));
        blas::axpy(queue, alpha, &left, &mut right)?;
        assert_close::<T>(&column(queue, &right), &(x * alpha.wide() + y));
    }
    Ok(())
}

fn solves<T: Number>(queue: &Queue) -> Result {
    let ([alpha, _], whole) =
        (factors::<T>(), random::<T>(5, 5, 1) + Host::identity(5, 5).scale(4.0));
    for (side, diagonal) in [Side::Left, Side::Right]
        .into_iter()
        .flat_map(|side| [(side, Diagonal::Stored), (side, Diagonal::Unit)])
    {
        let b = if side == Side::Left { random::<T>(5, 3, 2) } else { random::<T>(3, 5, 2) };
        for (triangle, layout) in
            TRIANGLES.into_iter().flat_map(|triangle| LAYOUTS.map(|layout| (triangle, layout)))
        {
            let (held, mut a) = (
                Held::<T>::new(queue, &part(&whole, triangle, f64::NAN), layout)?,
                part(&whole, triangle, 0.0),
            );
            if diagonal == Diagonal::Unit {
                a.fill_diagonal(1.0.into());
            }
            for out in WRITTEN {
                let mut x = Held::new(queue, &b, out)?;
                blas::trsm(queue, side, triangle, diagonal, alpha, held.input(), x.output())?;
                let x = x.download(queue)?;
                assert_close::<T>(
                    &if side == Side::Left { &a * x } else { x * &a },
                    &(&b * alpha.wide()),
                );
            }
        }
    }
    let mut broken = whole.clone();
    broken[(3, 3)] = 0.0.into();
    let (a, mut b) =
        (Held::<T>::new(queue, &broken, LAYOUTS[1])?, Held::new(queue, &whole, LAYOUTS[0])?);
    let event = blas::trsm(
        queue,
        Side::Left,
        Triangle::Lower,
        Diagonal::Stored,
        alpha,
        a.input(),
        b.output(),
    )?;
    assert_eq!(singular_at(event.wait()), 3);
    assert_eq!(b.download(queue)?, whole);
    Ok(())
}

fn rank_k<T: Number<Real: Number>>(queue: &Queue) -> Result {
    let ([alpha, beta], [real_alpha, real_beta]) = (factors::<T>(), factors::<T::Real>());
    let c = random::<T>(4, 4, 2);
    let c = &c + c.adjoint();
    for (a, triangle) in
        [6, 0].into_iter().flat_map(|k| TRIANGLES.map(|triangle| (random::<T>(4, k, 1), triangle)))
    {
        for (layout, out) in LAYOUTS.into_iter().flat_map(|layout| WRITTEN.map(|out| (layout, out)))
        {
            let (held, start) = (Held::<T>::new(queue, &a, layout)?, part(&c, triangle, 9.0));
            let (mut symmetric, mut hermitian) =
                (Held::new(queue, &start, out)?, Held::new(queue, &start, out)?);
            blas::syrk(queue, triangle, alpha, held.input(), beta, symmetric.output())?;
            blas::herk(queue, triangle, real_alpha, held.input(), real_beta, hermitian.output())?;
            let expected = &a * a.transpose() * alpha.wide() + &c * beta.wide();
            assert_close::<T>(&symmetric.download(queue)?, &part(&expected, triangle, 9.0));
            let expected = &a * a.adjoint() * real_alpha.wide() + &c * real_beta.wide();
            assert_close::<T>(&hermitian.download(queue)?, &part(&expected, triangle, 9.0));
        }
    }
    Ok(())
}
