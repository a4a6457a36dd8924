//! Allocation, transfers, fills and views.
#![forbid(unsafe_code)]

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;

#[test]
fn every_kind_starts_zeroed_and_like_keeps_kind_and_length() -> Result<()> {
    let queue = Queue::new();
    assert_eq!(contents(&queue, &queue.alloc_device::<f64>(3)?.wait()?), [0.0; 3]);
    assert_eq!(queue.alloc_host::<i8>(5)?.wait()?[..], [0; 5]);
    let mut shared = queue.alloc_shared::<u16>(4)?.wait()?;
    shared.fill(9);
    let like: SharedBuffer<u16> = queue.alloc_like(&shared)?.wait()?;
    assert_eq!(like[..], [0; 4]);
    Ok(())
}

#[test]
fn data_survives_every_transfer_at_staged_and_direct_sizes() -> Result<()> {
    for (queue, len) in both_orders()
        .iter()
        .flat_map(|queue| [1, 1009, 1 << 20, (1 << 20) + 1].map(|len| (queue, len)))
    {
        let mut data = counting(len);
        let mut buffer = queue.upload(&data)?;
        assert!(contents(queue, &buffer) == data);
        data.reverse();
        queue.write(&data, &mut buffer)?;
        data.fill(0);
        queue.read(&buffer, &mut data)?;
        assert!(data.iter().rev().eq(&counting(len)));
    }
    Ok(())
}

#[test]
fn fill_sets_exactly_its_view_for_any_pattern() -> Result<()> {
    fn check<T: Pod + PartialEq>(queue: &Queue, value: T, len: usize) -> Result<()> {
        let mut buffer = queue.alloc_device::<T>(len + 2)?.wait()?;
        queue.fill(&mut buffer.view_mut(1..=len), value)?;
        let mut expected = vec![T::zeroed(); len + 2];
        expected[1..=len].fill(value);
        assert!(contents(queue, &buffer) == expected, "{len} of {}", std::any::type_name::<T>());
        Ok(())
    }
    for (queue, len) in
        both_orders().iter().flat_map(|queue| [0, 1, 7, 16_385, 1_000_003].map(|len| (queue, len)))
    {
        check(queue, 0xab_u8, len)?;
        check(queue, -1_i32, len)?;
        check(queue, 1.5_f64, len)?;
        check(queue, [1_u32, 2, 3], len)?;
    }
    check(&Queue::new(), std::array::from_fn::<u8, 70_001, _>(|i| i as u8), 3)
}

#[test]
fn views_split_nest_and_cast() -> Result<()> {
    let queue = Queue::new();
    let mut buffer = queue.upload(&counting(8))?;
    let (left, mut right) = buffer.view_mut(1..).split_at(3);
    queue.copy(&left, &mut right.view_mut(1..))?;
    queue.fill(&mut left.cast::<u8>()?.view_mut(..4), 1)?;
    assert_eq!(contents(&queue, &buffer), [1, 0x0101_0101, 3, 4, 5, 2, 3, 4]);
    let (_, tail) = buffer.view(..).split_at(6);
    assert_eq!(contents(&queue, &tail.cast::<u64>()?), [3 + (4 << 32)]);
    assert_error!(buffer.view(1..3).cast::<u64>(), InvalidArgument, "not aligned to 8");
    assert_error!(buffer.view(..3).cast::<u64>(), InvalidArgument, "12 bytes");
    assert_error!(buffer.view(..).cast::<()>(), InvalidArgument, "no multiple of 0");
    Ok(())
}

#[test]
#[should_panic(expected = "the view 1..18446744073709551616 is out of range for length 2")]
fn a_view_out_of_range_panics_like_slicing() {
    Queue::new().upload(&[0_u8; 2]).unwrap().view(1..=usize::MAX);
}

#[test]
fn length_zero_and_zero_sized_elements_work_everywhere() -> Result<()> {
    for queue in both_orders() {
        let mut host = queue.alloc_host::<u64>(0)?.wait()?;
        let device = queue.upload::<u64>(&[])?;
        queue.copy(&device, &mut host)?.wait()?;
        queue.read(&device, &mut [])?;
        assert!(host.iter_mut().next().is_none() && contents(&queue, &device).is_empty());
        let mut units = queue.upload(&[(); 5])?;
        queue.fill(&mut units, ())?;
        assert_eq!(contents(&queue, &units), [(); 5]);
    }
    Ok(())
}

#[test]
fn elements_with_a_large_alignment_get_it() -> Result<()> {
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C, align(8192))]
    struct Page([u8; 8192]);
    let queue = Queue::new();
    let buffers =
        (0..5).map(|len| queue.alloc_shared::<Page>(len)?.wait()).collect::<Result<Vec<_>>>()?;
    for buffer in &buffers {
        assert_eq!(buffer.as_ptr().addr() % 8192, 0);
        assert!(contents(&queue, buffer).iter().all(|page| page.0 == [0; 8192]));
    }
    Ok(())
}

#[test]
fn impossible_allocations_are_errors_and_the_queue_works_on() -> Result<()> {
    let queue = private_queue();
    assert_error!(queue.alloc_device::<u64>(usize::MAX / 8 + 2), OutOfMemory, "overflows");
    for len in [1 << 50, isize::MAX as usize] {
        assert_error!(
            queue.alloc_device::<u8>(len),
            OutOfMemory,
            format!("{len} bytes of device memory")
        );
        assert_error!(queue.alloc_host::<u8>(len), OutOfMemory, "host memory");
        assert_error!(queue.alloc_shared::<u8>(len), OutOfMemory, "shared memory");
    }
    assert_eq!(contents(&queue, &queue.upload(&[4, 2])?), [4, 2]);
    queue.wait()
}

#[test]
fn unequal_lengths_are_refused_and_change_nothing() -> Result<()> {
    let queue = Queue::new();
    let (short, mut long) = (queue.upload(&[1, 2])?, queue.upload(&[3, 4, 5])?);
    assert_error!(queue.copy(&short, &mut long), LengthMismatch, "2 elements into 3");
    assert_error!(queue.write(&[0; 4], &mut long), LengthMismatch, "4 elements into 3");
    let mut slice = [9];
    assert_error!(queue.read(&long, &mut slice), LengthMismatch, "3 elements into 1");
    assert_eq!((contents(&queue, &long), slice), (vec![3, 4, 5], [9]));
    queue.wait()
}

#[test]
fn another_contexts_buffer_is_refused() -> Result<()> {
    let (queue, other) = (Queue::new(), private_queue());
    let (mut ours, mut theirs) = (queue.upload(&[1])?, other.upload(&[2])?);
    assert_error!(queue.copy(&theirs, &mut ours), WrongContext, "another context");
    assert_error!(queue.copy(&ours, &mut theirs), WrongContext);
    assert_error!(queue.fill(&mut theirs, 7), WrongContext);
    assert_error!(queue.write(&[7], &mut theirs), WrongContext);
    assert_error!(queue.download(&theirs), WrongContext);
    assert_eq!((contents(&queue, &ours), contents(&other, &theirs)), (vec![1], vec![2]));
    Ok(())
}

#[test]
fn handles_cross_threads_and_print() {
    fn handle<T: Send + Sync + std::fmt::Debug>() {}
    handle::<(Platform, Device, Context, Queue, Event, Kernel, KernelBundle, SourceBundle, Error)>(
    );
    handle::<(Pending<HostBuffer<u8>>, View<'_, u8>, ViewMut<'_, u8>)>();
    assert_eq!(
        format!("{:?}", Queue::new().upload(&[0_f32; 3]).unwrap()),
        "DeviceBuffer<f32>(len 3)"
    );
}

#[test]
fn hints_take_shared_memory_and_change_no_value() -> Result<()> {
    use oneapi_rs::usm::MemoryAdvice::*;
    for queue in both_orders() {
        let mut shared = queue.alloc_shared::<u32>(LARGE)?.wait()?;
        queue.fill(&mut shared, 7)?;
        for advice in [ReadMostly, NotReadMostly, PreferDevice, NoPreference] {
            queue.mem_advise(&shared.view(1..), advice)?;
        }
        queue.prefetch(&shared.view(..0))?;
        queue.prefetch(&shared)?;
        shared[LARGE - 1] = 8;
        assert_error!(queue.prefetch(&queue.upload(&[1])?), InvalidArgument, "shared buffer");
        queue.wait()?;
        assert_eq!(shared[LARGE - 2..], [7, 8]);
    }
    Ok(())
}

#[test]
fn a_large_fill_keeps_inside_its_view() -> Result<()> {
    fn check<T: Pod + PartialEq>(queue: &Queue, skipped: usize, value: T) -> Result<()> {
        let size = (32 << 20) + 5 * size_of::<T>();
        let mut bytes = queue.alloc_device::<u8>(skipped + size + 1)?.wait()?;
        queue.fill(&mut bytes.view_mut(skipped..skipped + size).cast::<T>()?, value)?;
        let filled = bytemuck::bytes_of(&value).repeat(size / size_of::<T>());
        assert!(contents(queue, &bytes) == [vec![0; skipped], filled, vec![0]].concat());
        Ok(())
    }
    let queue = Queue::new();
    check(&queue, 2, 0x0102_u16)?;
    check(&queue, 4, 1.1_f32)?;
    check(&queue, 8, 1.1_f64)?;
    check(&queue, 7, std::array::from_fn::<u8, 16, _>(|i| i as u8))?;
    check(&queue, 1, [1_u8, 2, 3, 4])
}

#[test]
fn host_buffers_own_a_slice_as_a_vector_does() -> Result<()> {
    let queue = Queue::new();
    let mut host = queue.alloc_host::<u8>(3)?.wait()?;
    let mut shared = queue.alloc_shared::<u8>(3)?.wait()?;
    keep_busy(&queue);
    queue.write(&[1, 2, 3], &mut host)?;
    queue.copy(&host, &mut shared)?;
    assert_eq!(host, shared);
    for element in &mut host {
        *element *= 2;
    }
    std::io::Read::read_exact(&mut &[9_u8, 8, 7][..], shared.as_mut()).unwrap();
    assert!(host == [2, 4, 6] && host == vec![2, 4, 6] && host != shared);
    assert_eq!((&shared).into_iter().sum::<u8>(), 24);
    assert_eq!(shared.into_iter().rev().collect::<Vec<_>>(), [7, 8, 9]);
    let zeros = queue.alloc_host(3)?.wait()?;
    assert!(zeros < host);
    #[expect(clippy::mutable_key_type, reason = "only the record is mutable")]
    let set = std::collections::HashSet::from([host, zeros]);
    assert!(set.contains(&[2, 4, 6][..]) && !set.contains(&[1, 2, 3][..]));
    Ok(())
}
