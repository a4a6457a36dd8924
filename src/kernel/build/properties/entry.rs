//! The contents of cache entries.

use super::super::entry::{CachedKernel, Contents, Program};
use super::arguments::assert_sane;
use super::signature;
use crate::fuzzing::cost::in_linear_memory;
use crate::fuzzing::{Random, Target};
use crate::kernel::Indexing;

/// What is inside the checksum of a cache entry.
pub const CACHE_ENTRY: Target =
    Target { generate: |random| generate(random).encode().unwrap(), accepts };

fn generate(random: &mut Random) -> Contents {
    let programs = random.list(0..3, |random| Program {
        binaries: random.list(1..3, |random| random.bytes(1..30)),
        kernels: random.list(1..3, |random| {
            let mut signature = signature::generate(random).1;
            signature.indexing = random.pick(&[signature.indexing, Indexing::OpenCl]);
            CachedKernel { name: random.identifier(), symbol: random.identifier(), signature }
        }),
    });
    Contents { log: random.pick(&["", "warning: ‘x’\n"]).to_owned(), programs }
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
    use crate::fuzzing::for_each_seed;

    #[test]
    fn an_entry_gives_what_was_stored_unless_it_is_cut_or_extended() {
        for_each_seed(|random| {
            let contents = generate(random);
            let bytes = contents.encode().unwrap();
            assert_eq!(Contents::decode(&bytes), Some(contents));
            assert_eq!(Contents::decode(&bytes[..random.within(0..bytes.len())]), None);
            assert_eq!(Contents::decode(&[bytes, random.bytes(1..9)].concat()), None);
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
        let is_read = |[indexing, kind, size, alignment]: [usize; 4]| {
            let kernel =
                ("k", "k", indexing, 0_usize, vec![("p", kind, "T", size, alignment, 0_usize)]);
            accepts(&borsh::to_vec(&("", vec![(vec![vec![1_u8]], vec![kernel])])).unwrap())
        };
        assert!(is_read([5, 7, 8, 4]));
        for numbers in
            [[6, 7, 8, 4], [5, 8, 8, 4], [5, 7, usize::MAX, 4], [5, 7, 8, 3], [5, 7, 8, 0]]
        {
            assert!(!is_read(numbers), "{numbers:?}");
        }
    }
}
