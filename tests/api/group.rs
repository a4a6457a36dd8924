//! Several devices.
#![forbid(unsafe_code)]

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;

/// On the device's two halves, or twice on a device that cannot be split.
fn pair() -> Result<QueueGroup> {
    let device = Device::select("")?;
    if device.get_info::<info::device::PartitionMaxSubDevices>()? < 2 {
        return QueueGroup::new(&[device.clone(), device]);
    }
    QueueGroup::new(&device.create_sub_devices(Partition::ByCounts(vec![1, 1]))?)
}

#[test]
fn a_slice_is_split_computed_on_each_device_and_gathered() -> Result<()> {
    let group = pair()?;
    assert_eq!(group.split(7), [0..4, 4..7]);
    for len in [0, 1, 7, 100_003] {
        let mut parts = group.scatter(&counting(len))?;
        for ((queue, part), share) in group.queues().iter().zip(&mut parts).zip(group.split(len)) {
            each!(queue, (index i, x in part) { *x += (share.start + i) as u32 })?;
        }
        group.wait()?;
        assert!(group.gather(&parts)?.into_iter().eq((0..len as u32).map(|i| 2 * i + 1)), "{len}");
        assert_error!(group.gather(&parts[1..]), InvalidArgument, "1 parts from 2 queues");
    }
    Ok(())
}

#[test]
fn waiting_reports_a_fault_on_any_device() -> Result<()> {
    let group = pair()?;
    let mut parts = group.scatter(&[1, 0])?;
    for (queue, part) in group.queues().iter().zip(&mut parts) {
        each!(queue, (x in part) { *x = 10 / *x })?;
    }
    assert_error!(group.wait(), KernelFault, "divisor");
    assert_eq!(group.gather(&parts)?[0], 10);
    Ok(())
}

#[test]
fn groups_are_made_of_all_devices_or_those_of_a_type() -> Result<()> {
    let devices =
        |group: QueueGroup| group.queues().iter().map(Queue::get_device).collect::<Vec<_>>();
    assert_eq!(devices(QueueGroup::all()?), Device::get_devices()?);
    let device = Device::select("")?;
    assert!(
        devices(QueueGroup::of_type(device.get_info::<info::device::DeviceType>()?)?)
            .contains(&device)
    );
    assert_error!(QueueGroup::of_type(DeviceType::Custom), NoDevice, "custom");
    assert_error!(QueueGroup::new(&[]), NoDevice);
    Ok(())
}
