//! Rectangular copies.
#![forbid(unsafe_code)]

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;

#[test]
fn random_boxes_move_exactly_their_elements_in_every_direction() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(5);
    for (round, queue) in both_orders().iter().cycle().take(40).enumerate() {
        let size = if round == 0 { [2, 30, 20] } else { [5, 4, 3].map(|most| rng.usize(..=most)) };
        let [(from, source_at, source_len), (to, destination_at, destination_len)] =
            [(); 2].map(|()| {
                // Often with no gaps, so that rows merge.
                let mut gap = || if round % 3 == 1 { 0 } else { rng.usize(..3) };
                let origin = [gap(), gap(), gap()];
                let row = origin[0] + size[0] + gap();
                let slice = row * (origin[1] + size[1]) + gap();
                let at =
                    move |x, y, z| (origin[2] + z) * slice + (origin[1] + y) * row + origin[0] + x;
                (Rect::new_3d(origin, size, row, slice), at, slice * (origin[2] + size[2]))
            });
        let (source, mut expected) = (counting(source_len), vec![0; destination_len]);
        for i in 0..size.iter().product() {
            let (x, y, z) = (i % size[0], i / size[0] % size[1], i / size[0] / size[1]);
            expected[destination_at(x, y, z)] = source[source_at(x, y, z)];
        }
        let (buffer, mut read) = (queue.upload(&source)?, vec![0; destination_len]);
        let (mut copied, mut written) = (queue.upload(&read)?, queue.upload(&read)?);
        queue.copy_rect(&buffer, from, &mut copied, to)?;
        queue.write_rect(&source, from, &mut written, to)?;
        queue.read_rect(&buffer, from, &mut read, to)?;
        assert_eq!(
            [&contents(queue, &copied), &contents(queue, &written), &read],
            [&expected; 3],
            "{from:?} to {to:?}"
        );
    }
    Ok(())
}

#[test]
fn bad_rectangles_are_refused_on_either_side_and_change_nothing() -> Result<()> {
    let queue = Queue::new();
    let (source, mut destination, mut slice) =
        (buffer![&queue; 1; 8]?, buffer![&queue; 2; 8]?, [3; 8]);
    let good = Rect::new_2d([2, 0], [2, 2], 4);
    for (bad, problem) in [
        (Rect::new_2d([0, 0], [2, 1], 4), "size"),
        (Rect::new_2d([3, 0], [2, 2], 4), "row pitch"),
        (Rect::new_2d([0, 0], [2, 2], 0), "row pitch"),
        (Rect::new_2d([0, 1], [2, 2], 4), "needs 10 elements"),
        (Rect::new_3d([0, 0, 0], [2, 2, 1], 4, 5), "slice pitch"),
        (Rect::new_2d([0, usize::MAX], [2, 2], 4), "needs"),
        (Rect::new_2d([usize::MAX, 0], [2, 2], usize::MAX), "needs"),
        (Rect::new_3d([0, 0, 1 << 32], [2, 2, 1], 4, 1 << 32), "needs"),
    ] {
        for (from, to) in [(bad, good), (good, bad)] {
            assert_error!(
                queue.copy_rect(&source, from, &mut destination, to),
                InvalidRange,
                problem
            );
            assert_error!(
                queue.write_rect(&slice, from, &mut destination, to),
                InvalidRange,
                problem
            );
            assert_error!(queue.read_rect(&source, from, &mut slice, to), InvalidRange, problem);
        }
    }
    assert_eq!((contents(&queue, &destination), slice), (vec![2; 8], [3; 8]));
    Ok(())
}
