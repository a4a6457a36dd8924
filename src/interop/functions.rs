//! Calling the host functions of ordinary SYCL C++, which `oneapi-rs-build` has compiled.
//!
//! ```ignore
//! let smooth = include_functions!("signal").get_function("smooth")?;
//! // SAFETY: both buffers have `len` elements.
//! let event = unsafe { queue.call(&smooth, (&input, &mut output, len)) }?;
//! ```
//! `examples/existing_sycl` in the repository is a whole crate that does this.

#[cfg(doc)]
use crate::Error;
use crate::device::Device;
use crate::error::error;
use crate::event::{Event, Pending};
use crate::kernel::arguments::{Argument, Content};
use crate::kernel::build::{described, spirv};
use crate::kernel::signature::RustType;
use crate::kernel::{Indexing, KernelArgumentList, Parameter, Signature};
use crate::queue::{Queue, Submission};
use crate::sync::lock;
use crate::{Result, sys};
use bytemuck::Pod;
use oneapi_rs_toolchain::library;
use oneapi_rs_toolchain::spirv::{has_local_variables, repair_ids};
use std::ffi::c_void;
use std::fmt;
use std::sync::{Arc, Mutex};

/// Parts of the names that a library imports if its work may pass through the runtime's host tasks, behind
/// which no command can be watched.
const HOST_TASKS: [&str; 3] = ["HostTask", "4sycl3_V16stream", "libmkl"];

/// The functions that a build script compiled under one name; see
/// [`include_functions!`](crate::include_functions).
#[derive(Clone, Copy)]
pub struct Functions(&'static [u8]);

/// A host function of SYCL C++, for [`Queue::call`] on any queue.
#[derive(Clone)]
pub struct Function(Arc<Inner>);

struct Inner {
    name: String,
    /// Without the queue.
    signature: Signature,
    /// The place of the queue among the parameters.
    queue_at: usize,
    /// `None` if it returns nothing, or an event.
    result: Option<Parameter>,
    entry: sys::Entry,
    file: Traps,
}

/// What in a file needs care.
#[derive(Clone, Copy)]
struct Traps {
    host_tasks: bool,
    cast_ids: bool,
    local_variables: bool,
}

/// Embeds the functions that this crate's build script compiled under `name`, as
/// [`Functions`](crate::interop::functions::Functions).
///
/// The program does not link against them or against SYCL, and so starts without either.
#[macro_export]
macro_rules! include_functions {
    ($name:literal) => {{
        let library = ::core::include_bytes!(::core::concat!(
            ::core::env!("OUT_DIR"),
            "/",
            $name,
            ".oneapi-rs-functions.so"
        ));
        // SAFETY: only `oneapi-rs-build` gives a file this ending.
        unsafe { $crate::interop::functions::Functions::__new(library) }
    }};
}

impl Functions {
    /// # Safety
    /// It must be what `oneapi-rs-build` wrote.
    #[doc(hidden)]
    pub const unsafe fn __new(library: &'static [u8]) -> Self {
        Self(library)
    }

    /// The function called `name`, as the build script spelled it. The first call loads them all, for good.
    ///
    /// # Errors
    /// - [`Error::RuntimeUnavailable`] if the runtime is missing, or of another year than the compiler.
    /// - [`Error::InvalidArgument`] if there is no such function.
    pub fn get_function(self, name: &str) -> Result<Function> {
        static LOADED: Mutex<Vec<(&[u8], Vec<Function>)>> = Mutex::new(Vec::new());
        sys::runtime_prefix()?;
        let mut loaded = lock(&LOADED);
        // Each use of the macro may have a copy of its own.
        let index = match loaded.iter().position(|(library, _)| *library == self.0) {
            Some(index) => index,
            None => {
                loaded.push((self.0, self.load()?));
                loaded.len() - 1
            }
        };
        let all = &loaded[index].1;
        all.iter().find(|function| function.name() == name).cloned().ok_or_else(|| {
            let names = Vec::from_iter(all.iter().map(Function::name)).join("`, `");
            error!(InvalidArgument, "no function is named `{name}`; build.rs names `{names}`")
        })
    }

    fn load(self) -> Result<Vec<Function>> {
        let names = library::dynamic_names(self.0);
        // Loading it would bring a second runtime into the process.
        if let Some(other) =
            names.iter().find(|name| name.starts_with("libsycl.so") && **name != sys::soname())
        {
            return Err(error!(
                RuntimeUnavailable,
                "these SYCL functions were compiled for {other}, and the runtime is {} (DPC++ {}); run the \
                 program on the runtime of their compiler (see ONEAPI_RS_ROOT), or compile them with the icpx of this one",
                sys::soname(),
                sys::release()
            ));
        }
        // All devices share one copy.
        let mut bytes = self.0.to_vec();
        let repairs =
            Device::get_devices()?.iter().any(|device| device.quirks().crashes_on_cast_ids);
        let file = Traps {
            host_tasks: names.iter().any(|name| HOST_TASKS.iter().any(|part| name.contains(part))),
            cast_ids: repairs && !repair_ids(&mut bytes),
            local_variables: has_local_variables(self.0),
        };
        let function = |(description, entry): (String, _)| {
            let lines = Vec::from_iter(description.lines().map(str::to_owned));
            let (name, lines) = lines
                .split_first()
                .map_or((String::new(), &[][..]), |(name, rest)| (name.clone(), rest));
            let (parameters, result) = described::function(&name, lines)?;
            let mut signature = Signature::new(parameters, Indexing::Host);
            let queue_at =
                signature.parameters.iter().position(|it| it.type_name() == "sycl::queue");
            let queue_at =
                queue_at.ok_or_else(|| error!(Runtime, "function `{name}` takes no queue"))?;
            signature.parameters.remove(queue_at);
            let result = result.filter(|result| result.type_name() != "void");
            Ok(Function(Arc::new(Inner { name, signature, queue_at, result, entry, file })))
        };
        // SAFETY: `oneapi-rs-build` wrote it, for this runtime.
        unsafe { sys::load_functions(&bytes) }?.into_iter().map(function).collect()
    }
}

impl Function {
    /// The name that the build script gave.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The parameters that calls are checked against. The queue is not among them.
    pub fn signature(&self) -> &Signature {
        &self.0.signature
    }
}

impl Queue {
    /// Calls `function` with this queue and a tuple of `arguments`, and makes one command of all that it
    /// submits.
    ///
    /// The arguments are checked and ordered as those of [`Queue::launch`] are. The call returns when the
    /// function does, so it blocks if that waits. It also blocks
    /// - until earlier commands on its buffers and on this queue have ended, if it is given a host or
    ///   shared buffer, which the function may read and write itself;
    /// - until those and its own work have ended, if the queue is out of order, or if the file uses `host_task`,
    ///   `sycl::stream` or oneMKL.
    ///
    /// # Errors
    /// - [`Error::InvalidArgument`] for a wrong argument, or for a function that returns a value.
    /// - [`Error::Unsupported`] if a kernel needs a feature that the device lacks, or the file has one
    ///   that this driver would get wrong.
    /// - [`Error::Runtime`] for most C++ exceptions, with their text. What the function had submitted by
    ///   then still runs, in order.
    ///
    /// # Safety
    /// - The function and its kernels must meet the duties of [`Queue::launch`], and keep no pointer.
    /// - Work that it leaves unfinished must be on the queue that it is given, and not wait for a host task
    ///   of another library.
    /// - As in one C++ program, kernels of different files must not share a name.
    pub unsafe fn call(
        &self,
        function: &Function,
        arguments: impl KernelArgumentList,
    ) -> Result<Event> {
        if let Some(result) = &function.0.result {
            return Err(error!(
                InvalidArgument,
                "function `{}` returns {}; take that with `call_returning`",
                function.name(),
                result.type_name()
            ));
        }
        // SAFETY: it has no result, and the caller vouches for the rest.
        unsafe { self.call_into(function, &arguments, &mut []) }
    }

    /// [`Queue::call`] for a function that returns a `T`, which is ready when the command has ended.
    ///
    /// # Errors
    /// Those of [`Queue::call`], except that [`Error::InvalidArgument`] is for a function that does
    /// not return a `T`.
    ///
    /// # Safety
    /// As for [`Queue::call`].
    pub unsafe fn call_returning<T: Pod + Send + Sync>(
        &self,
        function: &Function,
        arguments: impl KernelArgumentList,
    ) -> Result<Pending<T>> {
        let (result, ty) = (function.0.result.as_ref(), RustType::of::<T>());
        if !result.is_some_and(|result| {
            result.size() == Some(ty.size()) && result.element.accepts_value(&ty)
        }) {
            return Err(error!(
                InvalidArgument,
                "function `{}` returns {}, and not {}",
                function.name(),
                result.map_or("no value", Parameter::type_name),
                std::any::type_name::<T>()
            ));
        }
        let mut value = T::zeroed();
        // SAFETY: the result has this size, and the caller vouches for the rest.
        let event =
            unsafe { self.call_into(function, &arguments, bytemuck::bytes_of_mut(&mut value)) }?;
        Ok(Pending::new(event, move || value))
    }

    /// # Safety
    /// As for [`Queue::call`], and `result` must have room for what the function returns.
    unsafe fn call_into(
        &self,
        function: &Function,
        list: &impl KernelArgumentList,
        result: &mut [u8],
    ) -> Result<Event> {
        let Inner { name, signature, queue_at, entry, file, .. } = &*function.0;
        if file.cast_ids && self.device().quirks().crashes_on_cast_ids {
            return Err(spirv::would_crash(
                &format!("the kernels in the file of `{name}`"),
                self.device(),
            ));
        }
        if file.local_variables && self.device().quirks().shares_local_variables {
            return Err(error!(
                Unsupported,
                "a kernel in the file of `{name}` declares local memory, which {} would share between work-groups; \
                 use a `local_accessor`",
                self.device()
            ));
        }
        let mut arguments = list.__describe_all();
        signature.arrange(name, &mut arguments)?;
        self.check_against(signature, name, &arguments, 0)?;
        let submission = Submission::named(name).passing(signature, &arguments);

        // A wait on an out-of-order queue can deadlock, and code that never says what follows what would race.
        let stand_in = if self.is_in_order() { None } else { Some(self.stand_in()?) };
        let queue = stand_in.unwrap_or(self);
        let address = |(index, argument): (usize, &Argument<'_>)| match &argument.content {
            Content::Value { bytes, .. } => Ok(bytes.as_ptr().cast_mut().cast::<c_void>()),
            Content::Memory { .. } | Content::Null => {
                Ok(argument.content.pointer().cast_mut().cast())
            }
            _ => Err(signature.mistake(name, index, "a function takes only buffers and values")),
        };
        let mut addresses =
            arguments.iter().enumerate().map(address).collect::<Result<Vec<_>>>()?;
        addresses.insert(*queue_at, std::ptr::null_mut());

        let waits = file.host_tasks || stand_in.is_some();
        let mut allocations = arguments.iter().filter_map(|argument| argument.content.allocation());
        // A host task that waited for earlier commands would keep its thread from oneMKL's calls among them.
        let when_idle = || waits || allocations.any(|memory| memory.kind() != sys::Kind::Device);
        // SAFETY: the addresses are what the signature asks for, and the submission names their buffers.
        let (event, outcome) = self.submit_around(submission, when_idle, || unsafe {
            queue.native().call(
                &format!("call `{name}`"),
                *entry,
                (&mut addresses, *queue_at),
                result,
                waits,
            )
        })?;
        outcome.map(|()| event)
    }
}

impl fmt::Debug for Functions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Functions({} bytes)", self.0.len())
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Function({}{})", self.name(), self.signature())
    }
}
