//! What a kernel takes, as its compiler reported it.

mod check;
mod types;

pub use types::ForeignType;
pub(crate) use types::RustType;

use crate::sys::ImageBackend;
use std::fmt;

/// The types of bindless images, which tell neither dimensions nor format.
const UNSAMPLED_HANDLE: &str = "unsampled_image_handle";
const SAMPLED_HANDLE: &str = "sampled_image_handle";

/// A kernel's parameters and dimensions. Every launch is checked against it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) indexing: Indexing,
    pub(crate) hidden: Option<Hidden>,
}

/// Why the compiler gave a kernel parameters that its source does not show. Nothing can be passed
/// for those, so the kernel cannot be launched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hidden {
    /// It calls `get_work_group_scratch_memory`.
    ScratchMemory,
    /// Any other reason, such as a struct that holds a `work_group_memory`.
    Other,
}

/// How a kernel sees its range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indexing {
    /// The last dimension is the fastest. Holds their number if it is known; 0 is a single task.
    Sycl(Option<usize>),
    /// The first dimension is the fastest, and there may be an offset.
    OpenCl,
    /// It is a host function, which has no range.
    Host,
}

/// One parameter of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Empty if it is not known.
    pub(crate) name: String,
    pub(crate) kind: ParameterKind,
    /// Of the value, or of one element of the memory.
    pub(crate) element: ForeignType,
    /// The size of local memory whose type fixes it; otherwise 0.
    pub(crate) fixed_bytes: usize,
}

/// What a parameter must be given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ParameterKind {
    /// A `Pod` value.
    Value,
    /// A buffer or view that the kernel may write, or [`Null`](super::Null).
    Pointer,
    /// A buffer or view that the kernel only reads, or [`Null`](super::Null).
    ConstPointer,
    /// [`Local`](super::Local) memory.
    Local,
    /// An image that the kernel may write, such as an `unsampled_image_handle`.
    Image,
    /// An image that the kernel only reads, such as a `sampled_image_handle`.
    ConstImage,
    /// A sampler.
    Sampler,
    /// Something that this crate cannot pass, such as a buffer accessor.
    Unsupported,
}

impl Signature {
    pub(crate) fn new(parameters: Vec<Parameter>, indexing: Indexing) -> Self {
        Self { parameters, indexing, hidden: None }
    }

    /// The parameters, in order.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The dimensions that a SYCL kernel declares, where a single task has 0. `None` for a kernel
    /// that declares none, as in OpenCL C.
    pub fn dimensions(&self) -> Option<usize> {
        match self.indexing {
            Indexing::Sycl(dimensions) => dimensions,
            Indexing::OpenCl | Indexing::Host => None,
        }
    }
}

impl Parameter {
    pub(crate) fn new(name: &str, kind: ParameterKind, element: ForeignType) -> Self {
        Self { name: name.to_owned(), kind, element, fixed_bytes: 0 }
    }

    pub(crate) fn image(name: &str, dimensions: usize, read_only: bool) -> Self {
        let kind = if read_only { ParameterKind::ConstImage } else { ParameterKind::Image };
        Self::new(name, kind, ForeignType::new(&format!("image{dimensions}d_t"), 0, 1))
    }

    /// A bindless image, if `ty` is the unqualified name of a handle for one.
    pub(crate) fn image_handle(ty: &str) -> Option<Self> {
        let kind = match ty {
            UNSAMPLED_HANDLE => ParameterKind::Image,
            SAMPLED_HANDLE => ParameterKind::ConstImage,
            _ => return None,
        };
        Some(Self::new("", kind, ForeignType::new(ty, 0, 1)))
    }

    pub(crate) fn sampler(name: &str) -> Self {
        Self::new(name, ParameterKind::Sampler, ForeignType::new("sampler_t", 0, 1))
    }

    /// The name in the source, if it survived compilation.
    pub fn name(&self) -> Option<&str> {
        Some(self.name.as_str()).filter(|name| !name.is_empty())
    }

    /// What it must be given.
    pub fn kind(&self) -> ParameterKind {
        self.kind
    }

    /// The type of the value or of one element, in the kernel's language. The spelling may vary.
    pub fn type_name(&self) -> &str {
        self.element.name()
    }

    /// The size of the value or of one element, if it is known.
    pub fn size(&self) -> Option<usize> {
        Some(self.element.size()).filter(|size| *size > 0)
    }

    /// Whose images or samplers it takes, if it takes any.
    fn image_backend(&self) -> Option<ImageBackend> {
        use ParameterKind::{ConstImage, Image, Sampler};
        matches!(self.kind, Image | ConstImage | Sampler).then(|| match self.type_name() {
            UNSAMPLED_HANDLE | SAMPLED_HANDLE => ImageBackend::Bindless,
            _ => ImageBackend::OpenCl,
        })
    }

    fn declared_type(&self) -> String {
        let name = self.type_name();
        match self.kind {
            _ if self.image_backend() == Some(ImageBackend::Bindless) => name.to_owned(),
            ParameterKind::Value | ParameterKind::Sampler | ParameterKind::Unsupported => {
                name.to_owned()
            }
            ParameterKind::Image => format!("writable {name}"),
            ParameterKind::ConstImage => format!("read_only {name}"),
            ParameterKind::Pointer => format!("{name}*"),
            ParameterKind::ConstPointer => format!("const {name}*"),
            ParameterKind::Local => format!("local {name}*"),
        }
    }
}

/// Like a C declaration: `const float* input`.
impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{} {}", self.declared_type(), self.name).trim_end())
    }
}

/// The parameter list: `(float start, float* out)`.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(Parameter::to_string).collect();
        write!(f, "({})", parameters.join(", "))
    }
}
