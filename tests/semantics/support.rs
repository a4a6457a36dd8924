//! What several of these tests use.

use oneapi_rs::prelude::*;

/// Asserts that a call gives this variant of `Error`, with each of these texts in its message.
macro_rules! assert_error {
    ($result:expr, $variant:ident $(, $text:expr)* $(,)?) => {
        match $result {
            Err(error @ Error::$variant { .. }) => {
                let _message = error.to_string();
                $(assert!(_message.contains(&*$text), "`{}` is not in: {error}", $text);)*
            }
            other => panic!("expected {}, got {other:?}", stringify!($variant)),
        }
    };
}
pub(crate) use assert_error;

pub fn read<T: Pod>(queue: &Queue, source: &impl Source<T>) -> Vec<T> {
    queue.download(source).unwrap().wait().unwrap()
}
