//! The contents of cache entries.

use super::arguments::assert_sane;
use super::cost::in_linear_memory;
use super::signature;
use super::{Choices, Target};
use oneapi_rs::__parsers::{self as parsers, CachedKernel, Contents, Hidden, Indexing, Program};

/// What is inside the checksum of a cache entry.
pub const CACHE_ENTRY: Target =
    Target { generate: |choices| generate(choices).encode().unwrap(), accepts };

fn generate(choices: &mut Choices<'_>) -> Contents {
    let programs = choices.list(0..3, |choices| Program {
        binaries: choices.list(1..3, |choices| choices.bytes(1..30)),
        kernels: choices.list(1..3, |choices| {
            let described = signature::generate(choices).1;
            let indexing =
                choices.pick(&[Indexing::Sycl(described.dimensions()), Indexing::OpenCl]);
            let hidden = choices.pick(&[None, Some(Hidden::ScratchMemory), Some(Hidden::Other)]);
            let signature = parsers::signature(described.parameters().to_vec(), indexing, hidden);
            CachedKernel { name: choices.identifier(), symbol: choices.identifier(), signature }
        }),
    });
    Contents { log: choices.pick(&["", "warning: ‘x’\n"]).to_owned(), programs }
}

fn accepts(input: &[u8]) -> bool {
    let Some(contents) = in_linear_memory(input, || Contents::decode(input)) else { return false };
    for Program { binaries, kernels } in &contents.programs {
        assert!(!binaries.is_empty() && !kernels.is_empty());
        kernels.iter().for_each(|kernel| assert_sane(&kernel.signature));
    }
    let rewritten = contents.encode().unwrap();
    assert_eq!(rewritten.len(), input.len());
    assert_eq!(Contents::decode(&rewritten), Some(contents));
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::for_each_case;

    #[test]
    fn an_entry_gives_what_was_stored_unless_it_is_cut_or_extended() {
        for_each_case(|choices| {
            let contents = generate(choices);
            let bytes = contents.encode().unwrap();
            assert_eq!(Contents::decode(&bytes), Some(contents));
            assert_eq!(Contents::decode(&bytes[..choices.within(0..bytes.len())]), None);
            assert_eq!(Contents::decode(&[bytes, choices.bytes(1..9)].concat()), None);
        });
    }

    #[test]
    fn a_huge_length_is_refused_without_allocating_it() {
        // Of the log, the programs, the binaries, a binary, the kernels and a name.
        for before in [&[][..], &[0], &[0, 1], &[0, 1, 1], &[0, 1, 1, 0], &[0, 1, 1, 0, 1]] {
            assert!(!accepts(bytemuck::cast_slice(&[before, &[u32::MAX]].concat())));
        }
    }

    #[test]
    fn a_number_out_of_range_is_refused() {
        let is_read = |[indexing, hidden, kind, size, alignment]: [usize; 5]| {
            let kernel =
                ("k", "k", indexing, hidden, vec![("p", kind, "T", size, alignment, 0_usize)]);
            accepts(&borsh::to_vec(&("", vec![(vec![vec![1_u8]], vec![kernel])])).unwrap())
        };
        assert!(is_read([5, 2, 7, 8, 4]));
        for numbers in [
            [6, 2, 7, 8, 4],
            [5, 3, 7, 8, 4],
            [5, 2, 8, 8, 4],
            [5, 2, 7, usize::MAX, 4],
            [5, 2, 7, 8, 3],
            [5, 2, 7, 8, 0],
        ] {
            assert!(!is_read(numbers), "{numbers:?}");
        }
    }
}
