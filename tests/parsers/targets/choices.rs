//! The choices that make an input, which `arbitrary` reads from bytes.

use arbitrary::Unstructured;
use std::ops::Range;

pub struct Choices<'a> {
    bytes: Unstructured<'a>,
    identifiers: usize,
}

impl<'a> Choices<'a> {
    /// Once the bytes run out, every choice is the first. No target needs more than these.
    pub const ENOUGH_BYTES: usize = 1024;

    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes: Unstructured::new(bytes), identifiers: 0 }
    }

    pub fn within(&mut self, range: Range<usize>) -> usize {
        self.bytes.int_in_range(range.start..=range.end - 1).unwrap()
    }

    pub fn flip(&mut self) -> bool {
        self.bytes.arbitrary().unwrap()
    }

    pub fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        *self.bytes.choose(all).unwrap()
    }

    pub fn list<T>(&mut self, len: Range<usize>, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.within(len)).map(|_| item(self)).collect()
    }

    pub fn bytes(&mut self, len: Range<usize>) -> Vec<u8> {
        self.list(len, |choices| choices.bytes.arbitrary().unwrap())
    }

    /// One that is no keyword, and that no other call gives.
    pub fn identifier(&mut self) -> String {
        let letters = self.list(1..7, |choices| choices.pick(&['a', 'E', 'I', 'L', 'm', 'N', 'x']));
        self.identifiers += 1;
        format!("{}_{}", String::from_iter(letters), self.identifiers)
    }
}
