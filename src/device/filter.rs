//! Filter strings: `backend:type:index`.

use super::discovery::device_selector;
use super::{Device, misfit, nvidia};
use crate::error::error;
use crate::info::{Backend, DeviceType};
use crate::{Error, Result, sys};

/// Of a filter with all its fallbacks.
const MAX_BYTES: usize = 4096;
const BACKENDS: [Backend; 5] =
    [Backend::OpenCl, Backend::LevelZero, Backend::Cuda, Backend::Hip, Backend::NativeCpu];
/// In order of preference.
const TYPES: [DeviceType; 4] =
    [DeviceType::Gpu, DeviceType::Cpu, DeviceType::Accelerator, DeviceType::Custom];

/// One `backend:type:index`. A part that is `None` admits any device.
#[derive(Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "the fields are those parts")]
pub struct Filter {
    pub backend: Option<Backend>,
    pub kind: Option<DeviceType>,
    pub index: Option<usize>,
}

impl Filter {
    fn parse(text: &str) -> Option<Self> {
        fn named<T: ToString + Copy>(all: &[T], part: &str) -> Option<T> {
            all.iter().copied().find(|value| value.to_string().eq_ignore_ascii_case(part))
        }
        let mut filter = Self::default();
        // The parts come in order, so each must fill a later slot than the one before.
        let mut next_slot = 0;
        for part in text.split(':').map(str::trim) {
            let slot = if part.is_empty() || part == "*" {
                next_slot
            } else if let Some(backend) = named(&BACKENDS, part) {
                filter.backend = Some(backend);
                0
            } else if let Some(kind) = named(&TYPES, part) {
                filter.kind = Some(kind);
                1
            } else {
                filter.index = Some(part.parse().ok().filter(|_| !part.starts_with('+'))?);
                2
            };
            if !(next_slot..3).contains(&slot) {
                return None;
            }
            next_slot = slot + 1;
        }
        Some(filter)
    }

    fn admits_nvidia(&self) -> bool {
        self.backend.is_none_or(|backend| backend == Backend::Cuda)
            && self.kind.is_none_or(|kind| kind == DeviceType::Gpu)
    }

    fn pick<'a>(&self, devices: &'a [Device]) -> Option<&'a Device> {
        let mut matches = devices.iter().filter(|device| {
            self.backend.is_none_or(|backend| backend == device.get_backend())
                && self.kind.is_none_or(|kind| kind == device.0.kind)
        });
        match self.index {
            Some(index) => matches.nth(index),
            None => matches.min_by_key(|device| {
                (
                    TYPES.iter().position(|kind| *kind == device.0.kind),
                    device.get_backend() == Backend::OpenCl,
                )
            }),
        }
    }
}

/// The filters between the commas of `text`, in order of preference.
///
/// # Errors
/// [`Error::InvalidSelector`] if one is malformed, or `text` is too long.
pub fn parse_fallbacks(text: &str) -> Result<Vec<Filter>> {
    if text.len() > MAX_BYTES {
        return Err(error!(
            InvalidSelector,
            "a device filter of {} bytes is over the limit of {MAX_BYTES}; write backend:type:index",
            text.len()
        ));
    }
    let filters: Option<Vec<_>> = text.split(',').map(Filter::parse).collect();
    filters.ok_or_else(|| {
        error!(
            InvalidSelector,
            "`{text}` is not a device filter; write backend:type:index, each part optional, \
             with a backend of {} and a type of {}",
            BACKENDS.map(|backend| backend.to_string()).join("|"),
            TYPES.map(|kind| kind.to_string()).join("|")
        )
    })
}

pub(super) fn select(text: &str) -> Result<Device> {
    let filters = parse_fallbacks(text)?;
    let devices = Device::get_devices()?;
    filters
        .iter()
        .find_map(|filter| filter.pick(&devices))
        .cloned()
        .ok_or_else(|| no_match(text, &filters, &devices))
}

fn no_match(text: &str, filters: &[Filter], devices: &[Device]) -> Error {
    let mut message = if devices.is_empty() {
        let cause = sys::driver_problem().map(|problem| format!("; {problem}"));
        format!("no SYCL device was found{}", cause.unwrap_or_default())
    } else {
        let names: Vec<_> = devices.iter().map(Device::to_string).collect();
        format!("no device matches `{text}`; the devices are: {}", names.join(", "))
    };
    if let Some(selector) = device_selector() {
        message += &format!("; ONEAPI_DEVICE_SELECTOR is `{selector}`, which hides all others");
    }
    if filters.iter().any(Filter::admits_nvidia)
        && devices.iter().all(|device| device.get_backend() != Backend::Cuda)
        && let Some(explanation) = nvidia::explain_absence()
    {
        message += &format!("\n{explanation}");
    }
    message.extend(misfit::explain_old_loader().map(|explanation| format!("\n{explanation}")));
    Error::NoDevice { message }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_is_optional() {
        let (cuda, gpu) = (Some(Backend::Cuda), Some(DeviceType::Gpu));
        for (text, backend, kind, index) in [
            ("", None, None, None),
            ("cuda:gpu:1", cuda, gpu, Some(1)),
            ("CUDA:2", cuda, None, Some(2)),
            ("*:gpu", None, gpu, None),
            ("::3", None, None, Some(3)),
            (" gpu : 0 ", None, gpu, Some(0)),
            ("level_zero:*", Some(Backend::LevelZero), None, None),
        ] {
            assert_eq!(Filter::parse(text), Some(Filter { backend, kind, index }), "{text}");
        }
    }

    #[test]
    fn unknown_repeated_and_misplaced_parts_are_refused() {
        for text in
            ["gpus", "gpu:cuda", "cpu:gpu", "0:gpu", "cuda:gpu:0:", "-1", "+1", "*:cuda", "1:2"]
        {
            assert_eq!(Filter::parse(text), None, "{text}");
        }
    }
}
