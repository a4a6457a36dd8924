//! Sub-devices.

use super::Device;
#[cfg(doc)]
use crate::Error;
use crate::error::error;
use crate::info::PartitionAffinityDomain;
use crate::sync::lock;
use crate::{Result, fork};
use std::sync::OnceLock;

/// How [`Device::create_sub_devices`] splits a device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Partition {
    /// As many parts as fit, each with this many compute units.
    Equally(usize),
    /// One part for each number, with that many compute units.
    ByCounts(Vec<usize>),
    /// One part for each cache or NUMA node.
    ByAffinityDomain(PartitionAffinityDomain),
}

/// The sub-devices of one split.
pub(crate) struct Family {
    parent: Device,
    members: OnceLock<Vec<Device>>,
}

impl Family {
    pub(super) fn parent(&self) -> Device {
        self.parent.clone()
    }

    pub(super) fn position(&self, member: &Device) -> usize {
        self.members().iter().take_while(|other| *other != member).count()
    }

    pub(super) fn members(&self) -> &[Device] {
        self.members.get().map_or(&[], Vec::as_slice)
    }
}

impl Device {
    /// Splits the device. The same request gives the same sub-devices again.
    ///
    /// Queues on the sub-devices of one split share a context, which is not their parent's.
    ///
    /// ```
    /// use oneapi_rs::prelude::*;
    ///
    /// let device = Device::select("")?;
    /// if device.get_info::<info::device::PartitionMaxSubDevices>()? > 1 {
    ///     let parts = device.create_sub_devices(Partition::Equally(1))?;
    ///     assert_eq!(parts[0].get_parent(), Some(device));
    /// }
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// - [`Error::InvalidArgument`] if a part would have no compute unit, or the parts together
    ///   none or more than the device has.
    /// - [`Error::Unsupported`] if the device cannot be split in this way.
    pub fn create_sub_devices(&self, partition: Partition) -> Result<Vec<Device>> {
        fork::refuse_child()?;
        let mut splits = lock(&self.0.splits);
        if let Some((_, family)) = splits.iter().find(|(known, _)| *known == partition) {
            return Ok(family.members().to_vec());
        }
        let handles = match &partition {
            Partition::Equally(units) => {
                self.check_units(&[*units])?;
                self.handle().partition_equally(*units)
            }
            Partition::ByCounts(units) => {
                self.check_units(units)?;
                self.handle().partition_by_counts(units)
            }
            Partition::ByAffinityDomain(domain) => {
                self.handle().partition_by_domain(domain.sycl_name())
            }
        }?;
        let family = Family { parent: self.clone(), members: OnceLock::new() };
        let family: &'static Family = Box::leak(Box::new(family));
        let members = handles
            .into_iter()
            .map(|handle| Device::wrap(handle, &self.0.platform, Some(family)))
            .collect::<Result<Vec<_>>>()?;
        splits.push((partition, family));
        Ok(family.members.get_or_init(|| members).clone())
    }

    /// The runtime divides by a part's size and narrows it to 32 bits.
    fn check_units(&self, parts: &[usize]) -> Result<()> {
        let units = self.limits().compute_units;
        let total = parts.iter().fold(0, |total: usize, part| total.saturating_add(*part));
        if parts.contains(&0) || !(1..=units).contains(&total) {
            return Err(error!(
                InvalidArgument,
                "cannot split {self} into parts of {parts:?} compute units: each needs at least 1, and there are {units}"
            ));
        }
        Ok(())
    }
}
