//! Matrices on the device in every layout, and nalgebra's on the host.

use crate::support::*;
use nalgebra::DMatrix;
use oneapi_rs::prelude::*;
use oneapi_rs_mkl::blas::{Matrix, Triangle};
use oneapi_rs_mkl::{Complex, Element};

pub type Wide = Complex<f64>;
pub type Host = DMatrix<Wide>;

pub trait Number: Element + PartialEq {
    const TOLERANCE: f64;
    /// Drops the imaginary part, if the type has none.
    fn narrow(value: Wide) -> Self;
    fn wide(self) -> Wide;
}

macro_rules! numbers {
    ($($real:ty: $tolerance:literal),*) => {$(
        impl Number for $real {
            const TOLERANCE: f64 = $tolerance;
            fn narrow(value: Wide) -> Self {
                value.re as $real
            }
            fn wide(self) -> Wide {
                Wide::new(self.into(), 0.0)
            }
        }

        impl Number for Complex<$real> {
            const TOLERANCE: f64 = $tolerance;
            fn narrow(value: Wide) -> Self {
                Self::new(value.re as $real, value.im as $real)
            }
            fn wide(self) -> Wide {
                Wide::new(self.re.into(), self.im.into())
            }
        }
    )*};
}
numbers!(f32: 1e-4, f64: 1e-12);

/// Makes a test of a function that is generic over a [`Number`] and takes a queue.
macro_rules! for_each_type {
    ($($name:ident: $function:ident;)*) => {$(
        #[test]
        #[cfg_attr(not(mkl), ignore = "needs oneMKL")]
        fn $name() -> Result {
            let [in_order, out_of_order] = queues();
            $function::<f32>(&in_order)?;
            $function::<f64>(&out_of_order)?;
            $function::<oneapi_rs_mkl::Complex<f32>>(&out_of_order)?;
            $function::<oneapi_rs_mkl::Complex<f64>>(&in_order)
        }
    )*};
}
pub(crate) use for_each_type;

/// With elements that `T` holds exactly.
pub fn random<T: Number>(rows: usize, columns: usize, seed: u64) -> Host {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut part = || f64::from(rng.i32(-256..256)) / 256.0;
    Host::from_fn(rows, columns, |_, _| T::narrow(Wide::new(part(), part())).wide())
}

/// `matrix` inside `triangle`, and `outside` elsewhere.
pub fn part(matrix: &Host, triangle: Triangle, outside: f64) -> Host {
    let is_inside =
        |row, column| if triangle == Triangle::Lower { row >= column } else { row <= column };
    matrix.map_with_location(
        |row, column, value| if is_inside(row, column) { value } else { outside.into() },
    )
}

#[track_caller]
pub fn assert_close<T: Number>(found: &Host, expected: &Host) {
    let error = (found - expected).norm();
    assert!(
        error <= T::TOLERANCE * expected.norm().max(1.0),
        "{} is off by {error}",
        std::any::type_name::<T>()
    );
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub by_rows: bool,
    /// Whether memory holds the adjoint.
    pub adjoint: bool,
}

/// The first two can be written.
pub const LAYOUTS: [Layout; 4] = [
    Layout { by_rows: false, adjoint: false },
    Layout { by_rows: true, adjoint: false },
    Layout { by_rows: false, adjoint: true },
    Layout { by_rows: true, adjoint: true },
];
pub const WRITTEN: [Layout; 2] = [LAYOUTS[0], LAYOUTS[1]];
pub const TRIANGLES: [Triangle; 2] = [Triangle::Lower, Triangle::Upper];

/// Fills the gap after each stored line.
const GUARD: Wide = Wide::new(77.0, 0.0);

pub struct Held<T: Pod> {
    buffer: DeviceBuffer<T>,
    /// Those of the stored matrix.
    sides: (usize, usize),
    layout: Layout,
}

impl<T: Number> Held<T> {
    pub fn new(queue: &Queue, matrix: &Host, layout: Layout) -> Result<Self> {
        let stored = if layout.adjoint { matrix.adjoint() } else { matrix.clone() };
        let lines = if layout.by_rows { stored.transpose() } else { stored.clone() };
        let padded = lines.clone().insert_row(lines.nrows(), GUARD);
        Ok(Self {
            buffer: queue.upload(padded.map(T::narrow).as_slice())?,
            sides: stored.shape(),
            layout,
        })
    }

    fn describe<M>(memory: M, (rows, columns): (usize, usize), layout: Layout) -> Matrix<M> {
        let stored = match layout.by_rows {
            true => Matrix::row_major(memory, rows, columns).leading_dimension(columns + 1),
            false => Matrix::column_major(memory, rows, columns).leading_dimension(rows + 1),
        };
        if layout.adjoint { stored.adjoint() } else { stored }
    }

    pub fn input(&self) -> Matrix<&DeviceBuffer<T>> {
        Self::describe(&self.buffer, self.sides, self.layout)
    }

    pub fn output(&mut self) -> Matrix<&mut DeviceBuffer<T>> {
        Self::describe(&mut self.buffer, self.sides, self.layout)
    }

    /// The stored matrix. The gaps must be as they were.
    pub fn download(&self, queue: &Queue) -> Result<Host> {
        let (line, lines) =
            if self.layout.by_rows { (self.sides.1, self.sides.0) } else { self.sides };
        let padded = Host::from_iterator(
            line + 1,
            lines,
            queue.download(&self.buffer)?.wait()?.into_iter().map(T::wide),
        );
        assert!(padded.row(line).iter().all(|value| *value == GUARD));
        let stored = padded.remove_row(line);
        Ok(if self.layout.by_rows { stored.transpose() } else { stored })
    }
}

pub fn upload_column<T: Number>(queue: &Queue, column: &Host) -> Result<DeviceBuffer<T>> {
    queue.upload(column.map(T::narrow).as_slice())
}

pub fn column<T: Number>(queue: &Queue, buffer: &DeviceBuffer<T>) -> Host {
    Host::from_iterator(buffer.len(), 1, read(queue, buffer).into_iter().map(T::wide))
}

/// Two factors that `T` holds exactly.
pub fn factors<T: Number>() -> [T; 2] {
    [Wide::new(2.0, -0.5), Wide::new(-1.5, 1.0)].map(T::narrow)
}

/// The index of the `Singular` that `result` must be.
#[track_caller]
pub fn singular_at<T: std::fmt::Debug>(result: Result<T>) -> usize {
    match result {
        Err(Error::Singular { index, message, .. }) if message.contains(&format!(" {index}")) => {
            index
        }
        other => panic!("{other:?}"),
    }
}
