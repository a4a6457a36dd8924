//! The `ndarray` crate's arrays, with the feature `ndarray`.
//!
//! A buffer has no shape. It holds an array's elements in their logical order, in which the last
//! axis runs fastest, whatever the array's layout in memory.

#[cfg(doc)]
use crate::Error;
use crate::Result;
use crate::buffer::{DeviceBuffer, Source};
use crate::error::error;
use crate::event::Pending;
use crate::queue::Queue;
use ::ndarray::{Array, ArrayView, AsArray, Dimension, IntoDimension};
use bytemuck::Pod;

#[cfg_attr(docsrs, doc(cfg(feature = "ndarray")))]
impl Queue {
    /// A new device buffer with the elements of any array or view, the last axis fastest. Blocks
    /// only as [`Queue::write`] does.
    ///
    /// Needs the feature `ndarray`.
    ///
    /// ```
    /// use oneapi_rs::prelude::*;
    ///
    /// let queue = Queue::try_new()?;
    /// let matrix = ndarray::array![[1, 2, 3], [4, 5, 6]];
    /// let transposed = queue.upload_array(matrix.t())?;
    /// assert_eq!(queue.download_array(&transposed, (3, 2))?.wait()?, matrix.t());
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] if the device has no room, or the host none to put the elements in
    /// order.
    pub fn upload_array<'a, T: Pod, D: Dimension>(
        &self,
        array: impl AsArray<'a, T, D>,
    ) -> Result<DeviceBuffer<T>> {
        let view: ArrayView<'a, T, D> = array.into();
        if let Some(elements) = view.as_slice() {
            return self.upload(elements);
        }
        // A broadcast view can have far more elements than memory.
        let mut elements = self.context().vector_for("upload", view.len())?;
        view.iter().for_each(|element| elements.push(*element));
        self.upload(&elements)
    }

    /// Copies `source` into a new array of `shape`, the last axis fastest.
    ///
    /// Needs the feature `ndarray`.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if `shape` has another number of elements than `source`, and
    /// those of [`Queue::download`].
    pub fn download_array<T: Pod, S: IntoDimension<Dim: 'static>>(
        &self,
        source: &impl Source<T>,
        shape: S,
    ) -> Result<Pending<Array<T, S::Dim>>> {
        let (shape, len) = (shape.into_dimension(), source.__region().len);
        let fits = shape.size_checked() == Some(len)
            && ArrayView::from_shape(shape.clone(), &vec![(); len]).is_ok();
        if !fits {
            return Err(error!(
                InvalidArgument,
                "cannot download {len} elements into an array of shape {:?}; the product of its sides must be {len}, and that of all but zeros must fit an `isize`",
                shape.slice()
            ));
        }
        Ok(self.download(source)?.map(|elements| {
            Array::from_shape_vec(shape, elements).expect("the shape was checked for this length")
        }))
    }
}
