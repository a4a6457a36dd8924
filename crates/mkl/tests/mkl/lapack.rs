//! LAPACK, by residuals and against nalgebra.

use crate::dense::*;
use crate::support::*;
use oneapi_rs::prelude::*;
use oneapi_rs_mkl::blas::{Matrix, Triangle};
use oneapi_rs_mkl::lapack::{self, Pivots};

for_each_type! {
    lu_factors_and_solves: lu;
    cholesky_factors_and_solves: cholesky;
    qr_factors_and_fits: qr;
    eigenvectors_belong_to_their_values: eigen;
    svd_gives_the_matrix_back: svd;
    a_bad_matrix_is_an_error_that_says_where: bad_matrices;
    numbers_that_are_not_finite_give_no_finite_answer: not_finite;
}

fn pairs() -> impl Iterator<Item = (Layout, Layout)> {
    WRITTEN.into_iter().flat_map(|first| WRITTEN.map(|second| (first, second)))
}

fn definite<T: Number>(order: usize) -> Host {
    let root = random::<T>(order, order, 5);
    &root * root.adjoint() + Host::identity(order, order)
}

fn lu<T: Number>(queue: &Queue) -> Result {
    for (order, (layout, out)) in
        [0, 1, 23].into_iter().flat_map(|order| pairs().map(move |pair| (order, pair)))
    {
        let (a, b) = (random::<T>(order, order, 1), random::<T>(order, 2, 2));
        let (mut held, mut x, mut pivots) = (
            Held::<T>::new(queue, &a, layout)?,
            Held::new(queue, &b, out)?,
            Pivots::new(queue, order)?,
        );
        lapack::lu(queue, held.output(), &mut pivots)?;
        lapack::lu_solve(queue, held.input(), &pivots, x.output())?;
        let (factors, x, mut swapped) = (held.download(queue)?, x.download(queue)?, a.clone());
        pivots
            .download(queue)?
            .wait()?
            .into_iter()
            .enumerate()
            .for_each(|(row, other)| swapped.swap_rows(row, other));
        let mut lower = factors.lower_triangle();
        lower.fill_diagonal(1.0.into());
        assert_close::<T>(&(lower * factors.upper_triangle()), &swapped);
        assert_close::<T>(&(&a * &x), &b);
        if order > 0 {
            assert_close::<T>(&x, &a.lu().solve(&b).unwrap());
        }
    }
    Ok(())
}

fn cholesky<T: Number>(queue: &Queue) -> Result {
    for (order, triangle) in
        [0, 1, 19].into_iter().flat_map(|order| TRIANGLES.map(|triangle| (order, triangle)))
    {
        let (a, b) = (definite::<T>(order), random::<T>(order, 3, 2));
        let lower = a.clone().cholesky().unwrap().l();
        let expected = if triangle == Triangle::Lower { lower } else { lower.adjoint() };
        for (layout, out) in pairs() {
            let (mut held, mut x) = (
                Held::<T>::new(queue, &part(&a, triangle, 9.0), layout)?,
                Held::new(queue, &b, out)?,
            );
            lapack::cholesky(queue, triangle, held.output())?;
            lapack::cholesky_solve(queue, triangle, held.input(), x.output())?;
            assert_close::<T>(&held.download(queue)?, &part(&expected, triangle, 9.0));
            assert_close::<T>(&(&a * x.download(queue)?), &b);
        }
    }
    Ok(())
}

fn qr<T: Number>(queue: &Queue) -> Result {
    for ((m, n), (layout, out)) in [(17, 6), (5, 5), (4, 1), (3, 0)]
        .into_iter()
        .flat_map(|sides| pairs().map(move |pair| (sides, pair)))
    {
        let (a, b) = (random::<T>(m, n, 1), random::<T>(m, 2, 2));
        let (mut held, mut x, mut tau) = (
            Held::<T>::new(queue, &a, layout)?,
            Held::new(queue, &b, out)?,
            queue.alloc_filled(n, T::zeroed())?,
        );
        lapack::qr(queue, held.output(), &mut tau)?;
        lapack::qr_solve(queue, held.output(), &tau, x.output())?;
        let r = held.download(queue)?.rows(0, n).upper_triangle();
        lapack::qr_q(queue, held.output(), &tau)?;
        let q = held.download(queue)?;
        assert_close::<T>(&(&q * r), &a);
        assert_close::<T>(&(q.adjoint() * q), &Host::identity(n, n));
        if n > 0 {
            assert_close::<T>(
                &x.download(queue)?.rows(0, n).into_owned(),
                &a.svd(true, true).solve(&b, 0.0).unwrap(),
            );
        }
    }
    // A wide matrix can be factored too.
    let wide = random::<T>(3, 7, 3);
    let mut held = Held::<T>::new(queue, &wide, LAYOUTS[1])?;
    lapack::qr(queue, held.output(), &mut queue.alloc_filled(3, T::zeroed())?)?;
    let r = held.download(queue)?.upper_triangle();
    assert_close::<T>(&(r.adjoint() * r), &(wide.adjoint() * wide));
    Ok(())
}

fn sorted(values: &[f64]) -> Vec<Wide> {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values.into_iter().map(Wide::from).collect()
}

fn eigen<T: Number<Real: Number>>(queue: &Queue) -> Result {
    for (order, triangle) in
        [1, 21].into_iter().flat_map(|order| TRIANGLES.map(|triangle| (order, triangle)))
    {
        let a = random::<T>(order, order, 1);
        let a = &a + a.adjoint();
        let expected = Host::from_vec(order, 1, sorted(a.symmetric_eigenvalues().as_slice()));
        for layout in WRITTEN {
            let fresh = || Held::<T>::new(queue, &part(&a, triangle, f64::NAN), layout);
            let (mut held, mut values) = (fresh()?, queue.alloc_device::<T::Real>(order)?.wait()?);
            lapack::symmetric_eigenvalues(queue, triangle, fresh()?.output(), &mut values)?;
            assert_close::<T>(&column(queue, &values), &expected);
            queue.fill(&mut values, Zeroable::zeroed())?;
            lapack::symmetric_eigen(queue, triangle, held.output(), &mut values)?;
            let (vectors, values) = (held.download(queue)?, column(queue, &values));
            assert_close::<T>(&values, &expected);
            assert_close::<T>(
                &(&vectors * Host::from_diagonal(&values.column(0)) * vectors.adjoint()),
                &a,
            );
        }
    }
    Ok(())
}

fn svd<T: Number<Real: Number>>(queue: &Queue) -> Result {
    for ((m, n), (layout, out)) in [(13, 6), (6, 13), (1, 1)]
        .into_iter()
        .flat_map(|sides| pairs().map(move |pair| (sides, pair)))
    {
        let (a, k) = (random::<T>(m, n, 1), m.min(n));
        let expected =
            Host::from_iterator(k, 1, sorted(a.singular_values().as_slice()).into_iter().rev());
        let (mut u, mut vt) = (
            Held::<T>::new(queue, &Host::zeros(m, k), out)?,
            Held::new(queue, &Host::zeros(k, n), layout)?,
        );
        let mut values = queue.alloc_device::<T::Real>(k)?.wait()?;
        lapack::singular_values(queue, Held::<T>::new(queue, &a, layout)?.output(), &mut values)?;
        assert_close::<T>(&column(queue, &values), &expected);
        queue.fill(&mut values, Zeroable::zeroed())?;
        lapack::svd(
            queue,
            Held::new(queue, &a, layout)?.output(),
            &mut values,
            u.output(),
            vt.output(),
        )?;
        let (u, values, vt) = (u.download(queue)?, column(queue, &values), vt.download(queue)?);
        assert_close::<T>(&values, &expected);
        assert_close::<T>(&(&u * Host::from_diagonal(&values.column(0)) * vt), &a);
        assert_close::<T>(&(u.adjoint() * u), &Host::identity(k, k));
    }
    Ok(())
}

fn bad_matrices<T: Number>(queue: &Queue) -> Result {
    let (mut lacking, mut indefinite, b) =
        (random::<T>(6, 6, 1), definite::<T>(6), random::<T>(6, 1, 2));
    lacking.fill_column(4, 0.0.into());
    indefinite[(2, 2)] = (-1.0).into();
    for layout in WRITTEN {
        let (mut a, mut x, mut pivots) = (
            Held::<T>::new(queue, &lacking, layout)?,
            Held::new(queue, &b, layout)?,
            Pivots::new(queue, 6)?,
        );
        let factored = lapack::lu(queue, a.output(), &mut pivots)?;
        let solved = lapack::lu_solve(queue, a.input(), &pivots, x.output())?;
        // The failure follows the data until it has been reported.
        assert_eq!(singular_at(x.download(queue)), 4);
        assert_eq!(singular_at(factored.wait()), 4);
        // So a solve fails too, even then.
        assert_eq!(singular_at(solved.wait()), 4);

        let (mut a, mut tau) =
            (Held::<T>::new(queue, &lacking, layout)?, queue.alloc_filled(6, T::zeroed())?);
        lapack::qr(queue, a.output(), &mut tau)?.wait()?;
        assert_eq!(singular_at(lapack::qr_solve(queue, a.output(), &tau, x.output())?.wait()), 4);

        for triangle in TRIANGLES {
            let mut a = Held::<T>::new(queue, &indefinite, layout)?;
            assert_eq!(singular_at(lapack::cholesky(queue, triangle, a.output())?.wait()), 2);
        }
    }
    queue.wait()
}

fn not_finite<T: Number<Real: Number>>(queue: &Queue) -> Result {
    let is_finite = |matrix: &Host| matrix.iter().all(|value| value.is_finite());
    for (order, bad) in [(3, f64::NAN), (40, f64::NAN), (3, f64::INFINITY), (40, f64::INFINITY)] {
        let mut a = definite::<T>(order);
        (a[(2, 1)], a[(1, 2)]) = (bad.into(), bad.into());
        let (fresh, mut values) = (
            || Held::<T>::new(queue, &a, LAYOUTS[0]),
            queue.alloc_device::<T::Real>(order)?.wait()?,
        );
        let result =
            lapack::symmetric_eigen(queue, Triangle::Lower, fresh()?.output(), &mut values)?.wait();
        assert!(result.unwrap_err().to_string().contains(" 1 of `a` holds a NaN or an infinity"));
        let result = lapack::svd(
            queue,
            fresh()?.output(),
            &mut values,
            fresh()?.output(),
            fresh()?.output(),
        )?
        .wait();
        assert!(result.unwrap_err().to_string().contains(" 1 of `a` holds a NaN or an infinity"));
        let (mut held, mut pivots) = (fresh()?, Pivots::new(queue, order)?);
        let result = lapack::lu(queue, held.output(), &mut pivots)?.wait();
        assert!(result.is_err() || !is_finite(&held.download(queue)?));
        assert!(pivots.download(queue)?.wait()?.iter().all(|row| *row < order));
    }
    Ok(())
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn a_graph_factors_and_solves_at_each_replay() -> Result {
    for queue in queues() {
        let (mut a, mut b) = (queue.alloc_filled(4, 0.0_f64)?, queue.alloc_filled(2, 0.0)?);
        let graph = Graph::record(&queue, |recorder| {
            let mut pivots = Pivots::new(&queue, 2)?;
            recorder.fill(&mut b, 8.0)?;
            lapack::lu(recorder, Matrix::row_major(&mut a, 2, 2), &mut pivots)?;
            lapack::lu_solve(
                recorder,
                Matrix::row_major(&a, 2, 2),
                &pivots,
                Matrix::row_major(&mut b, 2, 1),
            )?;
            each!(recorder, (b in &mut b) { *b += 1.0 })
        })?;
        for (matrix, expected) in [
            ([0.0, 2.0, 4.0, 0.0], Some([3.0, 5.0])),
            ([1.0; 4], None),
            ([8.0, 0.0, 0.0, 1.0], Some([2.0, 9.0])),
        ] {
            queue.write(&matrix, &mut a)?;
            let result = queue.replay(&graph, (&mut a, &mut b))?.wait();
            match expected {
                Some(expected) => assert_eq!(result.map(|()| read(&queue, &b))?, expected),
                None => assert_eq!(singular_at(result), 1),
            }
        }
    }
    Ok(())
}
