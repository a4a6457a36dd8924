//! Prints the SYCL devices and their limits, and why there are none or an NVIDIA card is missing.

use oneapi_rs::info::device as query;
use oneapi_rs::prelude::*;

fn main() -> oneapi_rs::Result<()> {
    // With no device at all, this error says why.
    let default = Device::select("")?;
    let devices = Device::get_devices()?;
    for (position, device) in devices.iter().enumerate() {
        let class = class_of(device)?;
        let earlier = devices[..position]
            .iter()
            .filter(|other| class_of(other).is_ok_and(|other| other == class));
        let note = if *device == default { "  (default)" } else { "" };
        println!("{class}:{}  {}{note}", earlier.count(), device.get_info::<query::Name>()?);
        for (label, value) in rows(device)? {
            println!("  {label:<20}{value}");
        }
        println!();
    }
    // If the machine has an NVIDIA card that is not listed, this error says why.
    if let Err(error) = Device::select("cuda")
        && error.to_string().contains("NVIDIA card")
    {
        println!("{error}");
    }
    Ok(())
}

/// The start of the filter that selects `device`.
fn class_of(device: &Device) -> oneapi_rs::Result<String> {
    Ok(format!("{}:{}", device.get_backend(), device.get_info::<query::DeviceType>()?))
}

fn rows(device: &Device) -> oneapi_rs::Result<Vec<(&'static str, String)>> {
    let aspects = |all: &[(Aspect, &str)]| {
        let present = all.iter().filter(|(aspect, _)| device.has(*aspect));
        present.map(|(_, name)| *name).collect::<Vec<_>>().join(", ")
    };
    Ok(vec![
        ("platform", device.get_platform().get_info::<info::platform::Name>()?),
        ("driver", device.get_info::<query::DriverVersion>()?),
        ("compute units", device.get_info::<query::MaxComputeUnits>()?.to_string()),
        ("global memory", bytes(device.get_info::<query::GlobalMemSize>()?)),
        ("largest allocation", bytes(device.get_info::<query::MaxMemAllocSize>()?)),
        ("local memory", bytes(device.get_info::<query::LocalMemSize>()?)),
        ("work-group size", device.get_info::<query::MaxWorkGroupSize>()?.to_string()),
        (
            "sub-group sizes",
            match &device.get_info::<query::SubGroupSizes>()?[..] {
                sizes @ [first, .., last] if sizes.len() > 16 => format!("{first} to {last}"),
                sizes => format!("{sizes:?}"),
            },
        ),
        ("sub-devices", device.get_info::<query::PartitionMaxSubDevices>()?.to_string()),
        (
            "arithmetic",
            aspects(&[
                (Aspect::Fp16, "f16"),
                (Aspect::Fp64, "f64"),
                (Aspect::Atomic64, "64-bit atomics"),
            ]),
        ),
        (
            "buffers",
            aspects(&[
                (Aspect::UsmDeviceAllocations, "device"),
                (Aspect::UsmHostAllocations, "host"),
                (Aspect::UsmSharedAllocations, "shared"),
            ]),
        ),
    ])
}

fn bytes(count: u64) -> String {
    let unit = (count.max(1).ilog2() / 10).min(4);
    let name = ["B", "KiB", "MiB", "GiB", "TiB"][unit as usize];
    format!("{:.1} {name}", count as f64 / f64::from(1024_u32).powi(unit as i32))
}
