//! What holds for any filter string.

use super::cost::in_linear_memory;
use super::{Choices, Target};
use oneapi_rs::__parsers::{Filter, parse_fallbacks};
use oneapi_rs::Error;
use oneapi_rs::info::{Backend, DeviceType};

/// The documented limit of a filter.
const MAX_BYTES: usize = 4096;

/// Device filters.
pub const FILTER: Target = Target { generate: |choices| generate(choices).0.into(), accepts };

fn generate(choices: &mut Choices<'_>) -> (String, Vec<Filter>) {
    let fallbacks = choices.list(1..4, |choices| {
        let backend = choices.pick(&[
            ("", None),
            ("*", None),
            ("opencl", Some(Backend::OpenCl)),
            ("Level_Zero", Some(Backend::LevelZero)),
            ("CUDA", Some(Backend::Cuda)),
            ("hip", Some(Backend::Hip)),
            ("native_cpu", Some(Backend::NativeCpu)),
        ]);
        let kind = choices.pick(&[
            ("", None),
            ("*", None),
            ("GPU", Some(DeviceType::Gpu)),
            ("cpu", Some(DeviceType::Cpu)),
            ("accelerator", Some(DeviceType::Accelerator)),
            ("custom", Some(DeviceType::Custom)),
        ]);
        let index = choices.pick(&[None, Some(0), Some(17), Some(usize::MAX)]);
        let digits = index.map(|index| index.to_string()).unwrap_or_default();
        let parts = [backend.0, kind.0, &digits].into_iter().filter(|part| !part.is_empty());
        // A wildcard has no name to tell its place, so it needs the places before it.
        let parts = if kind.0 == "*" || choices.flip() {
            vec![backend.0, kind.0, &digits]
        } else {
            parts.collect()
        };
        (
            parts.join(choices.pick(&[":", " : "])),
            Filter { backend: backend.1, kind: kind.1, index },
        )
    });
    let (texts, filters): (Vec<_>, _) = fallbacks.into_iter().unzip();
    (texts.join(","), filters)
}

fn accepts(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let filters = match in_linear_memory(input, || parse_fallbacks(&text)) {
        Ok(filters) => filters,
        Err(error) => {
            assert!(matches!(error, Error::InvalidSelector { .. }), "{error}");
            assert!(error.to_string().len() < MAX_BYTES + 200);
            return false;
        }
    };
    assert_eq!(filters.len(), text.split(',').count());
    // Each part that was written is in the filter, in order, and nothing else is.
    for (Filter { backend, kind, index }, text) in filters.iter().zip(text.split(',')) {
        let written = text.split(':').map(str::trim).filter(|part| !["", "*"].contains(part));
        let written: Vec<_> =
            written.map(|part| part.trim_start_matches('0').to_lowercase()).collect();
        let read = [
            backend.map(|backend| backend.to_string()),
            kind.map(|kind| kind.to_string()),
            index.map(|index| index.to_string().trim_start_matches('0').to_owned()),
        ];
        assert_eq!(Vec::from_iter(read.into_iter().flatten()), written);
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::for_each_case;

    #[test]
    fn a_filter_means_what_was_written() {
        for_each_case(|choices| {
            let (text, filters) = generate(choices);
            assert_eq!(parse_fallbacks(&text).unwrap(), filters, "{text}");
        });
    }

    #[test]
    fn the_limit_is_4096_bytes() {
        assert_eq!(parse_fallbacks(&"gpu,".repeat(1024)).unwrap().len(), 1025);
        let error = parse_fallbacks(&" ".repeat(4097)).unwrap_err().to_string();
        assert!(error.contains("4097 bytes is over the limit of 4096"), "{error}");
    }
}
