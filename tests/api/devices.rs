//! Platforms, devices, contexts and making queues.
#![forbid(unsafe_code)]

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::device::PeerAccess;
use oneapi_rs::info::device as query;
use oneapi_rs::prelude::*;

#[test]
fn filters_and_types_find_each_device() -> Result<()> {
    let device = Device::select("")?;
    let (backend, kind) = (device.get_backend(), device.get_info::<query::DeviceType>()?);
    for filter in [
        format!("{kind}"),
        format!("{backend}:{kind}:0"),
        format!("*:{kind}"),
        format!("custom,{backend}"),
    ] {
        assert_eq!(Device::select(&filter)?, device, "{filter}");
    }
    assert!(Device::get_devices_of_type(kind)?.contains(&device));
    assert_eq!(Device::get_devices_of_type(DeviceType::Custom)?, []);
    assert!(Platform::get_platforms()?.contains(&device.get_platform()));
    assert_error!(Device::select("custom:7"), NoDevice, "`custom:7`", device.to_string());
    assert_error!(Device::select("gpu:opencl"), InvalidSelector, "backend:type:index");
    Ok(())
}

#[test]
fn answers_of_each_type_meet_the_specifications_minimums() -> Result<()> {
    let device = Device::select("")?;
    assert!(!device.get_platform().get_info::<info::platform::Vendor>()?.is_empty());
    assert!(device.to_string().starts_with(&device.get_info::<query::Name>()?));
    assert!(device.get_info::<query::IsAvailable>()?);
    assert_eq!(device.get_info::<query::AddressBits>()?, 64);
    assert!(device.get_info::<query::LocalMemSize>()? >= 32 << 10);
    let group = device.get_info::<query::MaxWorkGroupSize>()?;
    assert!(
        device.get_info::<query::MaxWorkItemSizes>()?.iter().all(|size| (1..=group).contains(size))
    );
    assert!(device.get_info::<query::SubGroupSizes>()?.contains(&32));
    assert!(device.get_info::<query::SingleFpConfig>()?.contains(&info::FpConfig::InfNan));
    assert!(
        device
            .get_info::<query::AtomicMemoryScopeCapabilities>()?
            .contains(&info::MemoryScope::WorkGroup)
    );
    Ok(())
}

#[test]
fn aspects_agree_with_the_queries() -> Result<()> {
    let device = Device::select("")?;
    let (kind, listed) =
        (device.get_info::<query::DeviceType>()?, device.get_info::<query::Aspects>()?);
    assert_eq!(device.has(Aspect::Cpu), kind == DeviceType::Cpu);
    assert_eq!(device.has(Aspect::Gpu), kind == DeviceType::Gpu);
    // Its number differs between the runtime's releases.
    assert!(listed.contains(&Aspect::Atomic64) && listed.iter().all(|aspect| device.has(*aspect)));
    Ok(())
}

#[test]
fn queues_share_the_default_context_unless_given_another() -> Result<()> {
    let queue = Queue::new();
    let device = queue.get_device();
    assert_eq!(queue.get_context(), Queue::builder().device(&device).build()?.get_context());
    assert_eq!(queue.get_context(), device.get_platform().get_default_context()?);
    assert_ne!(queue.get_context(), private_queue().get_context());
    assert_error!(Context::new(&[]), InvalidArgument, "at least one");
    assert_error!(Context::new(&[device.clone(), device]), InvalidArgument, "twice");
    Ok(())
}

#[test]
fn sub_devices_share_a_context_and_exchange_data_through_the_host() -> Result<()> {
    let device = Device::select("")?;
    if device.get_info::<query::PartitionMaxSubDevices>()? < 2 {
        assert_error!(device.create_sub_devices(Partition::Equally(1)), Unsupported);
        return Ok(());
    }
    for wrong in [Partition::Equally(0), Partition::Equally(1 << 32), Partition::ByCounts(vec![])] {
        assert_error!(device.create_sub_devices(wrong), InvalidArgument, "compute units");
    }
    let parts = device.create_sub_devices(Partition::Equally(1))?;
    assert_eq!(parts.len(), device.get_info::<query::MaxComputeUnits>()? as usize);
    assert_eq!(parts, device.create_sub_devices(Partition::Equally(1))?);
    assert_eq!(parts[1].get_info::<query::MaxComputeUnits>()?, 1);
    assert_eq!(parts[1].get_parent(), Some(device));

    assert!(parts[0].can_access_peer(&parts[0], PeerAccess::Atomics)?);
    assert!(!parts[0].can_access_peer(&parts[1], PeerAccess::Memory)?);

    let [first, second] = [0, 1].map(|i| Queue::builder().device(&parts[i]).build().unwrap());
    let (mut on_first, mut on_second) = (first.upload(&[1, 2])?, second.upload(&[0, 0])?);
    assert_error!(second.fill(&mut on_first, 0), WrongDevice, "part 0 of", "part 1 of");
    assert_error!(second.copy(&on_first, &mut on_second), WrongDevice, "host buffer");
    let mut host = first.alloc_host(2)?.wait()?;
    first.copy(&on_first, &mut host)?;
    second.copy(&host, &mut on_second)?;
    assert_eq!(contents(&second, &on_second), [1, 2]);
    // As a slice, another device's shared buffer cannot be told from ordinary memory.
    let mut shared = first.alloc_shared::<u32>(LARGE)?.wait()?;
    shared[LARGE - 1] = 5;
    second.read(&second.upload(&shared)?.view(LARGE - 2..), &mut shared[..2])?;
    assert_eq!(shared[..2], [0, 5]);
    assert_error!(
        Queue::builder().device(&parts[0]).context(&Queue::new().get_context()).build(),
        WrongContext
    );
    Ok(())
}
