//! What holds for any file in the cache's folder.

use super::{checksum, unseal};
use crate::fuzzing::Target;
use crate::fuzzing::cost::in_linear_memory;

const KEY: u128 = 0xfeed;

/// The checksum around a cache entry.
pub const CACHE_FILE: Target = Target { generate: |random| sealed(&random.bytes(0..100)), accepts };

fn sealed(contents: &[u8]) -> Vec<u8> {
    [contents, &checksum(KEY, contents)].concat()
}

fn accepts(input: &[u8]) -> bool {
    // No fuzzer guesses a checksum, so the input also serves as contents.
    assert_eq!(unseal(KEY, sealed(input)).as_deref(), Some(input));
    assert_eq!(unseal(KEY + 1, sealed(input)), None);
    let contents = in_linear_memory(input, || unseal(KEY, input.to_vec()));
    contents.inspect(|contents| assert_eq!(sealed(contents), input)).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cache::KernelCache;
    use crate::fuzzing::cost::peak_memory;
    use crate::fuzzing::for_each_seed;
    use std::fs::{self, File};
    use std::time::UNIX_EPOCH;

    #[test]
    fn a_file_gives_what_was_put_or_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let cache = KernelCache::at(folder.path());
        let path = cache.path(KEY).unwrap();
        for_each_seed(|random| {
            let contents = random.bytes(0..100);
            cache.put(KEY, &contents);
            assert_eq!(cache.get(KEY), Some(contents));
            let whole = fs::read(&path).unwrap();
            let (mut flipped, place) = (whole.clone(), random.within(0..whole.len()));
            flipped[place] ^= 1 << random.within(0..8);
            for damaged in
                [&flipped, &whole[..place], &[whole.clone(), random.bytes(1..20)].concat()]
            {
                fs::write(&path, damaged).unwrap();
                assert_eq!(cache.get(KEY), None);
            }
        });
    }

    #[test]
    fn a_file_over_either_limit_is_not_read() {
        let folder = tempfile::tempdir().unwrap();
        let cache = |limit| KernelCache::at(folder.path()).with_limit(limit);
        cache(116).put(KEY, &[7; 100]);
        assert_eq!((cache(116).get(KEY), cache(115).get(KEY)), (Some(vec![7; 100]), None));

        let unlimited = cache(u64::MAX);
        assert!(unlimited.admits(1 << 30));
        let file = File::options().write(true).open(unlimited.path(KEY).unwrap()).unwrap();
        file.set_len((1 << 30) + 1).unwrap();
        let (found, peak) = peak_memory(|| unlimited.get(KEY));
        assert!(found.is_none() && peak < 1 << 16, "{peak} bytes were allocated");
    }

    #[test]
    fn only_a_whole_file_counts_as_used() {
        let folder = tempfile::tempdir().unwrap();
        let cache = KernelCache::at(folder.path());
        for (len, is_whole) in [(116, true), (115, false)] {
            cache.put(KEY, &[7; 100]);
            let file = File::options().write(true).open(cache.path(KEY).unwrap()).unwrap();
            file.set_len(len).and_then(|()| file.set_modified(UNIX_EPOCH)).unwrap();
            assert_eq!(cache.get(KEY).is_some(), is_whole);
            assert_eq!(file.metadata().unwrap().modified().unwrap() > UNIX_EPOCH, is_whole);
        }
    }

    #[test]
    fn clearing_spares_names_that_no_key_has() {
        let folder = tempfile::tempdir().unwrap();
        let paths =
            ['a', '+', 'A'].map(|first| folder.path().join(format!("{first}{:031}.kernels", 0)));
        paths.iter().for_each(|path| fs::write(path, "text").unwrap());
        KernelCache::at(folder.path()).clear().unwrap();
        assert_eq!(paths.map(|path| path.exists()), [false, true, true]);
    }
}
