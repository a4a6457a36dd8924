//! Repeatable choices. The fuzzers cannot use the crate's dev-dependencies, so a hash makes them.

use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub(crate) struct Random {
    seed: u64,
    drawn: u64,
}

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self { seed, drawn: 0 }
    }

    pub(crate) fn within(&mut self, range: Range<usize>) -> usize {
        self.drawn += 1;
        range.start + xxh3_64_with_seed(&self.drawn.to_le_bytes(), self.seed) as usize % range.len()
    }

    pub(crate) fn flip(&mut self) -> bool {
        self.within(0..2) == 1
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.within(0..choices.len())]
    }

    pub(crate) fn list<T>(
        &mut self,
        len: Range<usize>,
        mut item: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        (0..self.within(len)).map(|_| item(self)).collect()
    }

    pub(crate) fn bytes(&mut self, len: Range<usize>) -> Vec<u8> {
        self.list(len, |random| random.within(0..256) as u8)
    }

    /// One that is no keyword, and that no other call gives.
    pub(crate) fn identifier(&mut self) -> String {
        let letters = self.list(1..7, |random| random.pick(&['a', 'E', 'I', 'L', 'm', 'N', 'x']));
        format!("{}_{}", String::from_iter(letters), self.drawn)
    }
}
