//! Telling when two platforms list the same hardware.

use super::Device;
use crate::info::Backend;

/// `devices` in their order, with each piece of hardware once: under its native backend if it has one.
pub(crate) fn without_twins(devices: Vec<Device>) -> Vec<Device> {
    let mut preferred = devices.clone();
    preferred.sort_by_key(|device| device.get_backend() == Backend::OpenCl);
    // Each with the platforms that it has been seen on. Equal cards may share all that identifies them.
    let mut kept: Vec<(Device, Vec<_>)> = Vec::new();
    for device in preferred {
        let platform = device.get_platform();
        let twin = |(other, seen): &&mut (Device, Vec<_>)| {
            !seen.contains(&platform) && same_hardware(&device, other)
        };
        match kept.iter_mut().find(twin) {
            Some((_, seen)) => seen.push(platform),
            None => kept.push((device, vec![platform])),
        }
    }
    devices.into_iter().filter(|device| kept.iter().any(|(kept, _)| kept == device)).collect()
}

fn same_hardware(a: &Device, b: &Device) -> bool {
    match (a.handle().uuid(), b.handle().uuid()) {
        // All drivers of a CPU use the same cores.
        _ if a.is_cpu() || b.is_cpu() => a.is_cpu() && b.is_cpu(),
        (Some(a), Some(b)) => a == b,
        _ => a.get_backend() != b.get_backend() && a.0.name == b.0.name,
    }
}
