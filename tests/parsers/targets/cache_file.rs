//! What holds for any file in the cache's folder.

use super::Target;
use super::cost::in_linear_memory;
use oneapi_rs::__parsers::{checksum, unseal};

const KEY: u128 = 0xfeed;

/// The checksum around a cache entry.
pub const CACHE_FILE: Target =
    Target { generate: |choices| sealed(&choices.bytes(0..100)), accepts };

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
    use crate::cases::for_each_case;
    use crate::targets::cost::peak_memory;
    use oneapi_rs::__parsers::{admits, get, path_of, put};
    use oneapi_rs::kernel::KernelCache;
    use std::fs::{self, File};
    use std::time::UNIX_EPOCH;

    #[test]
    fn a_file_gives_what_was_put_or_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let cache = KernelCache::at(folder.path());
        let path = path_of(&cache, KEY).unwrap();
        for_each_case(|choices| {
            let contents = choices.bytes(0..100);
            put(&cache, KEY, &contents);
            assert_eq!(get(&cache, KEY), Some(contents));
            let whole = fs::read(&path).unwrap();
            let (mut flipped, place) = (whole.clone(), choices.within(0..whole.len()));
            flipped[place] ^= 1 << choices.within(0..8);
            for damaged in
                [&flipped, &whole[..place], &[whole.clone(), choices.bytes(1..20)].concat()]
            {
                fs::write(&path, damaged).unwrap();
                assert_eq!(get(&cache, KEY), None);
            }
        });
    }

    #[test]
    fn a_file_over_either_limit_is_not_read() {
        let folder = tempfile::tempdir().unwrap();
        let cache = |limit| KernelCache::at(folder.path()).with_limit(limit);
        put(&cache(116), KEY, &[7; 100]);
        assert_eq!((get(&cache(116), KEY), get(&cache(115), KEY)), (Some(vec![7; 100]), None));

        let unlimited = cache(u64::MAX);
        assert!(admits(&unlimited, 1 << 30));
        let file = File::options().write(true).open(path_of(&unlimited, KEY).unwrap()).unwrap();
        file.set_len((1 << 30) + 1).unwrap();
        let (found, peak) = peak_memory(|| get(&unlimited, KEY));
        assert!(found.is_none() && peak < 1 << 16, "{peak} bytes were allocated");
    }

    #[test]
    fn only_a_whole_file_counts_as_used() {
        let folder = tempfile::tempdir().unwrap();
        let cache = KernelCache::at(folder.path());
        for (len, is_whole) in [(116, true), (115, false)] {
            put(&cache, KEY, &[7; 100]);
            let file = File::options().write(true).open(path_of(&cache, KEY).unwrap()).unwrap();
            file.set_len(len).and_then(|()| file.set_modified(UNIX_EPOCH)).unwrap();
            assert_eq!(get(&cache, KEY).is_some(), is_whole);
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
