//! Has `proptest` supply the bytes that choices are made from, and shrink those that fail.

use crate::targets::Choices;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

/// Enough for the largest input that a target generates.
pub fn entropy() -> impl Strategy<Value = Vec<u8>> {
    vec(any::<u8>(), Choices::ENOUGH_BYTES)
}

/// Runs `property` for 200 values of `strategy`, the same ones in every run.
#[track_caller]
pub fn for_each<S: Strategy>(strategy: S, property: impl Fn(S::Value)) {
    let config = ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let outcome = TestRunner::new(config).run(&strategy, |value| {
        property(value);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// Runs `property` for 200 sequences of choices.
#[track_caller]
pub fn for_each_case(property: impl Fn(&mut Choices<'_>)) {
    for_each(entropy(), |bytes| property(&mut Choices::new(&bytes)));
}
