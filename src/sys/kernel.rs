//! Kernel bundles and kernels.

use super::{Context, Device, Handle, Items, Strings, c_string, exit, ffi, get};
use crate::Result;

pub(crate) type Bundle = Handle<ffi::sycl_shim_bundle>;
pub(crate) type Kernel = Handle<ffi::sycl_shim_kernel>;
pub(crate) type KernelLimits = ffi::sycl_shim_kernel_limits;

/// What the run-time compiler is given.
pub(crate) struct Source<'a> {
    pub(crate) text: &'a str,
    pub(crate) headers: &'a [(String, String)],
    pub(crate) options: &'a [String],
    pub(crate) registered_names: &'a [String],
}

impl Bundle {
    /// Compiles SYCL source for every device of `context`, and returns the log as well.
    pub(crate) fn build(context: &Context, source: &Source<'_>) -> Result<(Self, String)> {
        let text = c_string("the kernel source", source.text)?;
        let header_names =
            Strings::new("a header's name", source.headers.iter().map(|header| &header.0))?;
        let header_texts = Strings::new("a header", source.headers.iter().map(|header| &header.1))?;
        let options = Strings::new("a build option", source.options)?;
        let registered_names = Strings::new("a kernel's name", source.registered_names)?;
        let source = ffi::sycl_shim_source {
            text: text.as_ptr(),
            header_names: header_names.raw(),
            header_texts: header_texts.raw(),
            options: options.raw(),
            registered_names: registered_names.raw(),
        };
        let mut log = Items::default();
        let bundle = Handle::create("build the kernel source", |api, out| {
            // SAFETY: the handle and all the strings are live.
            let result =
                unsafe { api.sycl_shim_bundle_build(context.raw(), &source, log.sink(), out) };
            exit::arm();
            result
        })?;
        Ok((bundle, log.texts().concat()))
    }

    /// The device images: SPIR-V or PTX.
    pub(crate) fn images(&self) -> Result<Vec<Vec<u8>>> {
        // SAFETY: the handle is live.
        Ok(Items::of("read a kernel bundle", |api, out| unsafe {
            api.sycl_shim_bundle_images(self.raw(), out)
        })?
        .0)
    }

    /// The symbol of the kernel called `name`, if there is one.
    pub(crate) fn symbol(&self, name: &str) -> Result<Option<String>> {
        let name = c_string("a kernel's name", name)?;
        // SAFETY: the handle and the string are live.
        let items = Items::of("look a kernel up", |api, out| unsafe {
            api.sycl_shim_bundle_symbol(self.raw(), name.as_ptr(), out)
        })?;
        Ok(items.texts().pop())
    }

    /// A new handle to a kernel. Make one for each name: two used on two threads crash the runtime.
    pub(crate) fn kernel(&self, name: &str) -> Result<Kernel> {
        let name = c_string("a kernel's name", name)?;
        // SAFETY: the handle and the string are live.
        Handle::create("get a kernel", |api, out| unsafe {
            api.sycl_shim_bundle_kernel(self.raw(), name.as_ptr(), out)
        })
    }
}

impl Kernel {
    pub(crate) fn limits(&self, device: &Device) -> Result<KernelLimits> {
        let limits = KernelLimits { work_group_size: 0, required_work_group_size: [0; 3] };
        // SAFETY: the handles are live.
        get("query a kernel", limits, |api, out| unsafe {
            api.sycl_shim_kernel_query(self.raw(), device.raw(), out)
        })
    }
}
