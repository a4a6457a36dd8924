//! Checking arguments against a signature. The runtime checks next to nothing: it reuses the last
//! launch's arguments for missing ones, and reinterprets those of a wrong type.

use super::{Hidden, Indexing, Parameter, ParameterKind, Signature};
use crate::error::error;
use crate::kernel::arguments::{Argument, Arguments, Content};
use crate::sys::ImageBackend;
use crate::usm::Access;
use crate::{Error, Result};

impl Signature {
    fn noun(&self) -> &'static str {
        if self.indexing == Indexing::Host { "function" } else { "kernel" }
    }

    /// Refuses a kernel that no arguments can satisfy.
    pub(crate) fn check_launchable(&self, kernel: &str) -> Result<()> {
        let problem = match self.hidden {
            None => return Ok(()),
            Some(Hidden::ScratchMemory) => {
                "it calls `get_work_group_scratch_memory`, whose size a launch cannot set; declare \
                 a `work_group_memory<T[]>` parameter instead, and pass a `Local`"
            }
            Some(Hidden::Other) => {
                "the compiler gave it hidden parameters, as it does for a struct that holds a \
                 `work_group_memory` or an accessor; make each such member a parameter of its own"
            }
        };
        Err(error!(Unsupported, "kernel `{kernel}` cannot be launched: {problem}"))
    }

    /// Puts named arguments in their parameters' places. Unnamed ones fill the rest, in order.
    pub(crate) fn arrange(&self, kernel: &str, arguments: &mut Arguments<'_>) -> Result<()> {
        let count = self.parameters.len();
        if arguments.len() == count && arguments.iter().all(|argument| argument.name.is_none()) {
            return Ok(());
        }
        let given = arguments.len();
        let mut slots: smallvec::SmallVec<[Option<Argument<'_>>; 8]> =
            (0..count).map(|_| None).collect();
        let mut unnamed = Arguments::new();
        for argument in arguments.drain(..) {
            let Some(name) = argument.name else {
                unnamed.push(argument);
                continue;
            };
            let index = self.position(kernel, name)?;
            if slots[index].replace(argument).is_some() {
                return Err(self.mistake(kernel, index, "it is given twice"));
            }
        }
        let mut unnamed = unnamed.into_iter();
        let takes =
            || format!("the {} takes {count} arguments {self}, and got {given}", self.noun());
        for (index, slot) in slots.into_iter().enumerate() {
            let missing =
                || self.mistake(kernel, index, &format!("it has no argument; {}", takes()));
            arguments.push(slot.or_else(|| unnamed.next()).ok_or_else(missing)?);
        }
        unnamed.next().map_or(Ok(()), |_| {
            Err(error!(
                InvalidArgument,
                "{} `{kernel}` has too many arguments: {}",
                self.noun(),
                takes()
            ))
        })
    }

    pub(crate) fn position(&self, kernel: &str, name: &str) -> Result<usize> {
        self.parameters.iter().position(|parameter| parameter.name() == Some(name)).ok_or_else(
            || {
                error!(
                    InvalidArgument,
                    "{} `{kernel}` has no parameter named `{name}`; it takes {self}",
                    self.noun()
                )
            },
        )
    }

    /// Checks arguments that are in place. Their local memory must fit in `local_room` bytes.
    pub(crate) fn check(
        &self,
        kernel: &str,
        arguments: &[Argument<'_>],
        mut local_room: usize,
    ) -> Result<()> {
        let mut arguments = arguments.iter().enumerate();
        arguments.try_for_each(|(index, argument)| {
            self.check_one(kernel, index, &argument.content, &mut local_room)
        })
    }

    pub(crate) fn check_one(
        &self,
        kernel: &str,
        index: usize,
        given: &Content<'_>,
        local_room: &mut usize,
    ) -> Result<()> {
        self.parameters[index]
            .check(given, local_room)
            .map_err(|problem| self.mistake(kernel, index, &problem))
    }

    pub(crate) fn mistake(&self, kernel: &str, index: usize, problem: &str) -> Error {
        error!(InvalidArgument, "{}: {problem}", self.locate(kernel, index))
    }

    pub(crate) fn locate(&self, kernel: &str, index: usize) -> String {
        let name = self.parameters[index].name().map(|name| format!(" (`{name}`)"));
        format!("{} `{kernel}`, parameter {index}{}", self.noun(), name.unwrap_or_default())
    }
}

impl Parameter {
    fn check(&self, given: &Content<'_>, local_room: &mut usize) -> Result<(), String> {
        use ParameterKind::{ConstImage, ConstPointer, Image, Local, Pointer, Sampler, Value};
        let wanted = &self.element;
        if let Some(object) = given.object()
            && self.image_backend().is_some_and(|backend| backend != object.backend)
        {
            return Err(self.wrong_backend(object.backend));
        }
        match (self.kind, given) {
            (Value, Content::Value { ty, .. }) if wanted.accepts_value(ty) => Ok(()),
            (Pointer | ConstPointer, Content::Null) => Ok(()),
            (Pointer | ConstPointer, Content::Memory { ty, .. }) if wanted.accepts_elements(ty) => {
                let alignment = wanted.alignment();
                match given.pointer().addr().is_multiple_of(alignment) {
                    true => Ok(()),
                    false => Err(format!(
                        "{} must be aligned to {alignment} bytes, and this view's start is not",
                        self.declared_type()
                    )),
                }
            }
            (Local, Content::Local { ty, len }) if wanted.accepts_elements(ty) => {
                let (least, bytes) = (self.fixed_bytes.max(1), len.saturating_mul(ty.size));
                if !(least..=*local_room).contains(&bytes) {
                    return Err(format!(
                        "Local::<{}>::new({len}) is {bytes} bytes; it must be at least {least}, and the device has {local_room} left",
                        ty.name
                    ));
                }
                *local_room -= bytes;
                Ok(())
            }
            (Image, Content::Image { .. }) | (ConstImage, Content::Sampled { .. })
                if self.image_backend() == Some(ImageBackend::Bindless) =>
            {
                Ok(())
            }
            (ConstImage, Content::Image { dimensions, .. })
            | (Image, Content::Image { dimensions, access: Access::Write, .. })
                if wanted.name().as_bytes().get("image".len())
                    == Some(&(b'0' + *dimensions as u8)) =>
            {
                Ok(())
            }
            (Sampler, Content::Sampler(_)) => Ok(()),
            _ => Err(self.mismatch(given)),
        }
    }

    #[cold]
    fn wrong_backend(&self, available: ImageBackend) -> String {
        let declared = self.declared_type();
        match available {
            ImageBackend::OpenCl => format!(
                "{declared} needs bindless images, and this device has OpenCL's; declare an image accessor, and a `sycl::sampler` to sample it"
            ),
            ImageBackend::Bindless => format!(
                "{declared} needs OpenCL's images, and this device has bindless ones; declare an `unsampled_image_handle` or a `sampled_image_handle`"
            ),
        }
    }

    #[cold]
    fn mismatch(&self, given: &Content<'_>) -> String {
        let (mut expected, element) = (self.declared_type(), self.element.rust_name());
        let (mut got, size) = match given {
            Content::Value { ty, .. } => (ty.name.to_owned(), ty.size),
            Content::Memory { ty, .. } => (format!("a buffer of {}", ty.name), ty.size),
            Content::Local { ty, .. } => (format!("Local<{}>", ty.name), ty.size),
            Content::Image { dimensions, access: Access::Read, .. } => {
                (format!("a {dimensions}-D image by `&`"), 0)
            }
            Content::Image { dimensions, .. } => (format!("a {dimensions}-D image"), 0),
            Content::Sampler(_) => ("a sampler".to_owned(), 0),
            Content::Sampled { .. } => ("a sampled image".to_owned(), 0),
            Content::Null => ("Null".to_owned(), self.element.size()),
        };
        // Names say nothing of a struct's size.
        if self.size().is_some_and(|wanted| wanted != size && size > 0)
            && (element.is_none() || got.contains("::"))
        {
            expected += &format!(" ({} bytes)", self.element.size());
            got += &format!(" ({size} bytes)");
        }
        let element =
            element.unwrap_or_else(|| "a `#[repr(C)]` type of the same layout".to_owned());
        let bindless = self.image_backend() == Some(ImageBackend::Bindless);
        let advice = match (self.kind, given) {
            (ParameterKind::Value, Content::Value { ty, bytes }) => match self.element.literal_for(ty, bytes) {
                Some(literal) => format!("write {literal}"),
                None => format!("pass {element}"),
            },
            (ParameterKind::Value, _) => format!("pass {element} by value"),
            (ParameterKind::Pointer | ParameterKind::ConstPointer, _) => format!("pass a buffer of {element}"),
            (ParameterKind::Image, _) if bindless => "pass `&image` to read it, or `&mut image` to write".to_owned(),
            (ParameterKind::ConstImage, _) if bindless => "pass `image.sampled(&sampler)?`".to_owned(),
            (ParameterKind::Image, _) => "pass such an image by `&mut`".to_owned(),
            (ParameterKind::ConstImage, _) => "pass a reference to such an image".to_owned(),
            (ParameterKind::Sampler, _) => "pass a reference to a `Sampler`".to_owned(),
            (ParameterKind::Local, _) => format!("pass a `Local` of {element}"),
            (ParameterKind::Unsupported, _) => "that type cannot be passed; declare a pointer, `work_group_memory` or a plain image".to_owned(),
        };
        format!("expected {expected}, got {got}; {advice}")
    }
}
