//! Queries about platforms and devices, under their SYCL 2020 names.
//!
//! ```
//! use oneapi_rs::prelude::*;
//!
//! let device = Device::select("")?;
//! let bytes: u64 = device.get_info::<info::device::GlobalMemSize>()?;
//! println!("{} has {bytes} bytes", device.get_info::<info::device::Name>()?);
//! # Ok::<(), Error>(())
//! ```

use crate::{Error, Result};
use sealed::{Item, Value};

/// A question that `get_info` can ask an `Object`: a type in [`platform`] or [`device`].
pub trait Query<Object>: sealed::Named {
    /// The type of the answer.
    type Value: Value;
}

pub(crate) mod sealed {
    pub trait Named {
        /// SYCL's name for the query.
        const __NAME: &'static str;
    }

    /// One item of an answer, which the shim gives as text.
    pub trait Item: Sized {
        fn parse(text: &str) -> Option<Self>;
    }

    /// A whole answer.
    pub trait Value: Sized {
        fn from_items(items: &[String]) -> Option<Self>;
    }
}

macro_rules! table {
    (
        $(queries $object:ident {
            $($(#[$doc:meta])* $query:ident = $name:literal -> $value:ty;)*
        })*
        $($(#[$enum_doc:meta])* enum $enum:ident = $_native:literal {
            $($(#[$variant_doc:meta])* $variant:ident = $variant_name:literal,)*
        })*
    ) => {
        $(
            #[doc = concat!("Queries about a ", stringify!($object), ".")]
            pub mod $object {
                #[cfg(test)]
                pub(super) fn ask_all(object: &super::objects::$object) -> Vec<crate::Error> {
                    [$(object.get_info::<$query>().err()),*].into_iter().flatten().collect()
                }

                $(
                    $(#[$doc])*
                    #[derive(Debug)]
                    #[non_exhaustive]
                    pub struct $query;

                    impl super::sealed::Named for $query {
                        const __NAME: &'static str = $name;
                    }

                    impl super::Query<super::objects::$object> for $query {
                        type Value = $value;
                    }
                )*
            }
        )*
        $(
            $(#[$enum_doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            #[non_exhaustive]
            pub enum $enum {
                $($(#[$variant_doc])* $variant,)*
            }

            impl $enum {
                #[allow(dead_code, reason = "only some enumerations are passed to the shim")]
                pub(crate) fn sycl_name(self) -> &'static str {
                    match self {
                        $(Self::$variant => $variant_name,)*
                    }
                }
            }

            impl Item for $enum {
                fn parse(text: &str) -> Option<Self> {
                    match text {
                        $($variant_name => Some(Self::$variant),)*
                        _ => None,
                    }
                }
            }
        )*
    };
}

mod objects {
    pub(super) use crate::{device::Device as device, platform::Platform as platform};
}

include!("table.rs");

macro_rules! items_from_str {
    ($($type:ty),*) => {$(
        impl Item for $type {
            fn parse(text: &str) -> Option<Self> {
                text.parse().ok()
            }
        }
    )*};
}
items_from_str!(u32, u64, usize);

impl Item for String {
    fn parse(text: &str) -> Option<Self> {
        // Drivers pad their names.
        Some(text.trim_end_matches(['\0', ' ']).to_owned())
    }
}

impl Item for bool {
    fn parse(text: &str) -> Option<Self> {
        Some(u32::parse(text)? != 0)
    }
}

impl<T: Item> Value for T {
    fn from_items(items: &[String]) -> Option<Self> {
        T::parse(items.first()?)
    }
}

impl<T: Item> Value for Vec<T> {
    fn from_items(items: &[String]) -> Option<Self> {
        items.iter().map(|item| T::parse(item)).collect()
    }
}

impl Value for [usize; 3] {
    fn from_items(items: &[String]) -> Option<Self> {
        Vec::from_items(items)?.try_into().ok()
    }
}

/// Reads the shim's answer to the query `name`.
pub(crate) fn answer<V: Value>(name: &str, items: &[String]) -> Result<V> {
    V::from_items(items).ok_or_else(|| Error::Unsupported {
        message: format!(
            "the runtime answered `{name}` with a value that this crate does not know"
        ),
    })
}

/// The name that filters and `ONEAPI_DEVICE_SELECTOR` use, such as `level_zero`.
impl std::fmt::Display for Backend {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.sycl_name().trim_start_matches("ext_oneapi_"))
    }
}

/// The name that filters use, such as `gpu`.
impl std::fmt::Display for DeviceType {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.sycl_name())
    }
}

#[cfg(test)]
#[test]
fn every_query_in_the_table_is_answered() -> Result<()> {
    let default = crate::device::Device::select("")?;
    let failures = [device::ask_all(&default), platform::ask_all(&default.get_platform())].concat();
    assert!(failures.is_empty(), "{failures:#?}");
    Ok(())
}
