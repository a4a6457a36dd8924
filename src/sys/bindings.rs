#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_platform {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_device {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_context {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_queue {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_event {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_bundle {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_kernel {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_program {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_opaque {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_draft {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_graph {
    _unused: [u8; 0],
}
pub const SYCL_SHIM_ERROR_OTHER: sycl_shim_error_kind = 0;
pub const SYCL_SHIM_ERROR_BUILD: sycl_shim_error_kind = 1;
pub const SYCL_SHIM_ERROR_UNSUPPORTED: sycl_shim_error_kind = 2;
pub const SYCL_SHIM_ERROR_OUT_OF_MEMORY: sycl_shim_error_kind = 3;
pub type sycl_shim_error_kind = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_error {
    pub kind: sycl_shim_error_kind,
    pub message: *const ::std::os::raw::c_char,
}
pub type sycl_shim_result = *const sycl_shim_error;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_sink {
    pub state: *mut ::std::os::raw::c_void,
    pub push: ::std::option::Option<
        unsafe extern "C" fn(
            state: *mut ::std::os::raw::c_void,
            item: *const ::std::os::raw::c_void,
            size: usize,
        ),
    >,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_strings {
    pub items: *const *const ::std::os::raw::c_char,
    pub count: usize,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_bytes {
    pub data: *const u8,
    pub size: usize,
}
pub const SYCL_SHIM_USM_DEVICE: sycl_shim_usm_kind = 0;
pub const SYCL_SHIM_USM_HOST: sycl_shim_usm_kind = 1;
pub const SYCL_SHIM_USM_SHARED: sycl_shim_usm_kind = 2;
pub type sycl_shim_usm_kind = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_order {
    pub queue: *mut sycl_shim_queue,
    pub draft: *mut sycl_shim_draft,
    pub after: *const *const sycl_shim_event,
    pub after_count: usize,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_range {
    pub dimensions: u32,
    pub global: [usize; 3usize],
    pub local: [usize; 3usize],
    pub offset: [usize; 3usize],
}
pub const SYCL_SHIM_ARGUMENT_VALUE: sycl_shim_argument_kind = 0;
pub const SYCL_SHIM_ARGUMENT_POINTER: sycl_shim_argument_kind = 1;
pub const SYCL_SHIM_ARGUMENT_LOCAL: sycl_shim_argument_kind = 2;
pub type sycl_shim_argument_kind = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_argument {
    pub kind: sycl_shim_argument_kind,
    pub data: *const ::std::os::raw::c_void,
    pub size: usize,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_queue_options {
    pub in_order: bool,
    pub profiling: bool,
    pub direct: bool,
    pub fills_for_barriers: bool,
    pub immortal: bool,
}
pub const SYCL_SHIM_HINT_PREFETCH: sycl_shim_hint = 0;
pub const SYCL_SHIM_HINT_READ_MOSTLY: sycl_shim_hint = 1;
pub const SYCL_SHIM_HINT_NOT_READ_MOSTLY: sycl_shim_hint = 2;
pub const SYCL_SHIM_HINT_PREFER_DEVICE: sycl_shim_hint = 3;
pub const SYCL_SHIM_HINT_NO_PREFERENCE: sycl_shim_hint = 4;
pub type sycl_shim_hint = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_gated {
    pub start: *mut sycl_shim_event,
    pub gate: *mut sycl_shim_event,
    pub end: *mut sycl_shim_event,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_natives {
    pub sycl_queue: *mut ::std::os::raw::c_void,
    pub opencl_context: *mut ::std::os::raw::c_void,
    pub opencl_device: *mut ::std::os::raw::c_void,
    pub opencl_queue: *mut ::std::os::raw::c_void,
}
pub const SYCL_SHIM_CHANNEL_UNORM8: sycl_shim_channel = 0;
pub const SYCL_SHIM_CHANNEL_UINT32: sycl_shim_channel = 1;
pub const SYCL_SHIM_CHANNEL_FLOAT32: sycl_shim_channel = 2;
pub type sycl_shim_channel = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_format {
    pub channels: u32,
    pub type_: sycl_shim_channel,
}
pub const SYCL_SHIM_ADDRESS_NONE: sycl_shim_addressing = 0;
pub const SYCL_SHIM_ADDRESS_CLAMP_TO_EDGE: sycl_shim_addressing = 1;
pub const SYCL_SHIM_ADDRESS_CLAMP: sycl_shim_addressing = 2;
pub const SYCL_SHIM_ADDRESS_REPEAT: sycl_shim_addressing = 3;
pub const SYCL_SHIM_ADDRESS_MIRRORED_REPEAT: sycl_shim_addressing = 4;
pub type sycl_shim_addressing = ::std::os::raw::c_uint;
pub const SYCL_SHIM_IMAGE_READ: sycl_shim_image_operation = 0;
pub const SYCL_SHIM_IMAGE_WRITE: sycl_shim_image_operation = 1;
pub const SYCL_SHIM_IMAGE_FILL: sycl_shim_image_operation = 2;
pub const SYCL_SHIM_IMAGE_COPY: sycl_shim_image_operation = 3;
pub type sycl_shim_image_operation = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_image_command {
    pub operation: sycl_shim_image_operation,
    pub image: *const sycl_shim_opaque,
    pub origin: [usize; 3usize],
    pub size: [usize; 3usize],
    pub host: *mut ::std::os::raw::c_void,
    pub target: *const sycl_shim_opaque,
    pub target_origin: [usize; 3usize],
}
pub const SYCL_SHIM_EVENT_SUBMITTED: sycl_shim_event_state = 0;
pub const SYCL_SHIM_EVENT_RUNNING: sycl_shim_event_state = 1;
pub const SYCL_SHIM_EVENT_COMPLETE: sycl_shim_event_state = 2;
pub type sycl_shim_event_state = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_times {
    pub submit: u64,
    pub start: u64,
    pub end: u64,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_source {
    pub text: *const ::std::os::raw::c_char,
    pub header_names: sycl_shim_strings,
    pub header_texts: sycl_shim_strings,
    pub options: sycl_shim_strings,
    pub registered_names: sycl_shim_strings,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct sycl_shim_kernel_limits {
    pub work_group_size: usize,
    pub preferred_work_group_size_multiple: usize,
    pub required_work_group_size: [usize; 3usize],
    pub sub_group_size: usize,
    pub local_memory: usize,
    pub private_memory: usize,
}
pub struct Api {
    __library: ::libloading::Library,
    pub sycl_shim_error_release: unsafe extern "C" fn(error: *const sycl_shim_error),
    pub sycl_shim_release: unsafe extern "C" fn(handle: *mut ::std::os::raw::c_void),
    pub sycl_shim_platforms: unsafe extern "C" fn(out: sycl_shim_sink) -> sycl_shim_result,
    pub sycl_shim_platform_backend: unsafe extern "C" fn(
        platform: *const sycl_shim_platform,
        out: sycl_shim_sink,
    ) -> sycl_shim_result,
    pub sycl_shim_platform_devices: unsafe extern "C" fn(
        platform: *const sycl_shim_platform,
        out: sycl_shim_sink,
    ) -> sycl_shim_result,
    pub sycl_shim_platform_info: unsafe extern "C" fn(
        platform: *const sycl_shim_platform,
        query: *const ::std::os::raw::c_char,
        out: sycl_shim_sink,
    ) -> sycl_shim_result,
    pub sycl_shim_platform_default_context: unsafe extern "C" fn(
        platform: *const sycl_shim_platform,
        out: *mut *mut sycl_shim_context,
    ) -> sycl_shim_result,
    pub sycl_shim_device_info: unsafe extern "C" fn(
        device: *const sycl_shim_device,
        query: *const ::std::os::raw::c_char,
        out: sycl_shim_sink,
    ) -> sycl_shim_result,
    pub sycl_shim_device_has: unsafe extern "C" fn(
        device: *const sycl_shim_device,
        aspect: *const ::std::os::raw::c_char,
        out: *mut bool,
    ) -> sycl_shim_result,
    pub sycl_shim_device_uuid: unsafe extern "C" fn(
        device: *const sycl_shim_device,
        out: sycl_shim_sink,
    ) -> sycl_shim_result,
    pub sycl_shim_device_partition_equally: unsafe extern "C" fn(
        device: *const sycl_shim_device,
        units: usize,
        out: sycl_shim_sink,
    ) -> sycl_shim_result,
    pub sycl_shim_device_partition_by_counts: unsafe extern "C" fn(
        device: *const sycl_shim_device,
        units: *const usize,
        count: usize,
        out: sycl_shim_sink,
    ) -> sycl_shim_result,
    pub sycl_shim_device_partition_by_domain: unsafe extern "C" fn(
        device: *const sycl_shim_device,
        domain: *const ::std::os::raw::c_char,
        out: sycl_shim_sink,
    ) -> sycl_shim_result,
    pub sycl_shim_device_can_access_peer: unsafe extern "C" fn(
        device: *mut sycl_shim_device,
        peer: *const sycl_shim_device,
        atomics: bool,
        out: *mut bool,
    ) -> sycl_shim_result,
    pub sycl_shim_context_create: unsafe extern "C" fn(
        devices: *const *const sycl_shim_device,
        count: usize,
        out: *mut *mut sycl_shim_context,
    ) -> sycl_shim_result,
    pub sycl_shim_usm_allocate: unsafe extern "C" fn(
        context: *const sycl_shim_context,
        device: *const sycl_shim_device,
        kind: sycl_shim_usm_kind,
        alignment: usize,
        size: usize,
        out: *mut *mut ::std::os::raw::c_void,
    ) -> sycl_shim_result,
    pub sycl_shim_usm_free: unsafe extern "C" fn(
        context: *const sycl_shim_context,
        pointer: *mut ::std::os::raw::c_void,
        at_once: bool,
    ) -> sycl_shim_result,
    pub sycl_shim_queue_create: unsafe extern "C" fn(
        context: *const sycl_shim_context,
        device: *const sycl_shim_device,
        options: sycl_shim_queue_options,
        out: *mut *mut sycl_shim_queue,
    ) -> sycl_shim_result,
    pub sycl_shim_queue_wait: unsafe extern "C" fn(queue: *mut sycl_shim_queue) -> sycl_shim_result,
    pub sycl_shim_queue_barrier: unsafe extern "C" fn(
        order: sycl_shim_order,
        out: *mut *mut sycl_shim_event,
    ) -> sycl_shim_result,
    pub sycl_shim_queue_memcpy: unsafe extern "C" fn(
        order: sycl_shim_order,
        destination: *mut ::std::os::raw::c_void,
        source: *const ::std::os::raw::c_void,
        size: usize,
        out: *mut *mut sycl_shim_event,
    ) -> sycl_shim_result,
    pub sycl_shim_queue_memset: unsafe extern "C" fn(
        order: sycl_shim_order,
        destination: *mut ::std::os::raw::c_void,
        byte: u8,
        size: usize,
        out: *mut *mut sycl_shim_event,
    ) -> sycl_shim_result,
    pub sycl_shim_queue_launch: unsafe extern "C" fn(
        order: sycl_shim_order,
        kernel: *const sycl_shim_kernel,
        range: *const sycl_shim_range,
        arguments: *const sycl_shim_argument,
        count: usize,
        out: *mut *mut sycl_shim_event,
    ) -> sycl_shim_result,
    pub sycl_shim_queue_hint: unsafe extern "C" fn(
        order: sycl_shim_order,
        start: *const ::std::os::raw::c_void,
        size: usize,
        hint: sycl_shim_hint,
        out: *mut *mut sycl_shim_event,
    ) -> sycl_shim_result,
    pub sycl_shim_queue_gate:
        unsafe extern "C" fn(order: sycl_shim_order, out: *mut sycl_shim_gated) -> sycl_shim_result,
    pub sycl_shim_gate_open: unsafe extern "C" fn(gate: *const sycl_shim_event) -> sycl_shim_result,
    pub sycl_shim_queue_call: unsafe extern "C" fn(
        queue: *mut sycl_shim_queue,
        function: ::std::option::Option<
            unsafe extern "C" fn(
                arg1: *const *mut ::std::os::raw::c_void,
                arg2: *mut ::std::os::raw::c_void,
            ),
        >,
        arguments: *mut *mut ::std::os::raw::c_void,
        queue_at: usize,
        result: *mut ::std::os::raw::c_void,
        wait: bool,
    ) -> sycl_shim_result,
    pub sycl_shim_queue_natives: unsafe extern "C" fn(
        queue: *mut sycl_shim_queue,
        out: *mut sycl_shim_natives,
    ) -> sycl_shim_result,
    pub sycl_shim_draft_create: unsafe extern "C" fn(
        queue: *const sycl_shim_queue,
        out: *mut *mut sycl_shim_draft,
    ) -> sycl_shim_result,
    pub sycl_shim_draft_finalize: unsafe extern "C" fn(
        draft: *const sycl_shim_draft,
        out: *mut *mut sycl_shim_graph,
    ) -> sycl_shim_result,
    pub sycl_shim_queue_graph: unsafe extern "C" fn(
        order: sycl_shim_order,
        graph: *const sycl_shim_graph,
        out: *mut *mut sycl_shim_event,
    ) -> sycl_shim_result,
    pub sycl_shim_image_supported: unsafe extern "C" fn(
        context: *const sycl_shim_context,
        dimensions: u32,
        format: sycl_shim_format,
        out: *mut bool,
    ) -> sycl_shim_result,
    pub sycl_shim_image_create: unsafe extern "C" fn(
        context: *const sycl_shim_context,
        dimensions: u32,
        size: *const usize,
        format: sycl_shim_format,
        out: *mut *mut sycl_shim_opaque,
    ) -> sycl_shim_result,
    pub sycl_shim_sampler_create: unsafe extern "C" fn(
        context: *const sycl_shim_context,
        normalized: bool,
        addressing: sycl_shim_addressing,
        linear: bool,
        out: *mut *mut sycl_shim_opaque,
    ) -> sycl_shim_result,
    pub sycl_shim_opaque_native:
        unsafe extern "C" fn(opaque: *const sycl_shim_opaque) -> *mut ::std::os::raw::c_void,
    pub sycl_shim_queue_image: unsafe extern "C" fn(
        queue: *mut sycl_shim_queue,
        command: *const sycl_shim_image_command,
        out: *mut *mut sycl_shim_event,
    ) -> sycl_shim_result,
    pub sycl_shim_bindless_supported: unsafe extern "C" fn(
        context: *const sycl_shim_context,
        device: *const sycl_shim_device,
        dimensions: u32,
        format: sycl_shim_format,
        out: *mut bool,
    ) -> sycl_shim_result,
    pub sycl_shim_bindless_create: unsafe extern "C" fn(
        context: *const sycl_shim_context,
        device: *const sycl_shim_device,
        dimensions: u32,
        size: *const usize,
        format: sycl_shim_format,
        out: *mut *mut sycl_shim_opaque,
    ) -> sycl_shim_result,
    pub sycl_shim_bindless_sample: unsafe extern "C" fn(
        image: *const sycl_shim_opaque,
        normalized: bool,
        addressing: sycl_shim_addressing,
        linear: bool,
        out: *mut *mut sycl_shim_opaque,
    ) -> sycl_shim_result,
    pub sycl_shim_queue_bindless: unsafe extern "C" fn(
        queue: *mut sycl_shim_queue,
        command: *const sycl_shim_image_command,
    ) -> sycl_shim_result,
    pub sycl_shim_event_wait: unsafe extern "C" fn(event: *mut sycl_shim_event) -> sycl_shim_result,
    pub sycl_shim_event_status: unsafe extern "C" fn(
        event: *const sycl_shim_event,
        ask_cuda: bool,
        out: *mut sycl_shim_event_state,
    ) -> sycl_shim_result,
    pub sycl_shim_event_outlasts: unsafe extern "C" fn(
        event: *const sycl_shim_event,
        nanoseconds: u64,
        out: *mut bool,
    ) -> sycl_shim_result,
    pub sycl_shim_event_times: unsafe extern "C" fn(
        event: *const sycl_shim_event,
        out: *mut sycl_shim_times,
    ) -> sycl_shim_result,
    pub sycl_shim_event_notify: unsafe extern "C" fn(
        event: *const sycl_shim_event,
        callback: ::std::option::Option<unsafe extern "C" fn(arg1: *mut ::std::os::raw::c_void)>,
        state: *mut ::std::os::raw::c_void,
        out: *mut bool,
    ) -> sycl_shim_result,
    pub sycl_shim_bundle_build: unsafe extern "C" fn(
        context: *const sycl_shim_context,
        source: *const sycl_shim_source,
        log: sycl_shim_sink,
        out: *mut *mut sycl_shim_bundle,
    ) -> sycl_shim_result,
    pub sycl_shim_bundle_build_spirv: unsafe extern "C" fn(
        context: *const sycl_shim_context,
        spirv: sycl_shim_bytes,
        options: sycl_shim_strings,
        log: sycl_shim_sink,
        out: *mut *mut sycl_shim_bundle,
    ) -> sycl_shim_result,
    pub sycl_shim_bundle_load: unsafe extern "C" fn(
        context: *const sycl_shim_context,
        syclbin: sycl_shim_bytes,
        out: *mut *mut sycl_shim_bundle,
    ) -> sycl_shim_result,
    pub sycl_shim_bundle_images: unsafe extern "C" fn(
        bundle: *const sycl_shim_bundle,
        out: sycl_shim_sink,
    ) -> sycl_shim_result,
    pub sycl_shim_bundle_symbol: unsafe extern "C" fn(
        bundle: *mut sycl_shim_bundle,
        name: *const ::std::os::raw::c_char,
        out: sycl_shim_sink,
    ) -> sycl_shim_result,
    pub sycl_shim_bundle_kernel: unsafe extern "C" fn(
        bundle: *mut sycl_shim_bundle,
        name: *const ::std::os::raw::c_char,
        out: *mut *mut sycl_shim_kernel,
    ) -> sycl_shim_result,
    pub sycl_shim_kernel_make_direct:
        unsafe extern "C" fn(kernel: *mut sycl_shim_kernel) -> sycl_shim_result,
    pub sycl_shim_kernel_query: unsafe extern "C" fn(
        kernel: *const sycl_shim_kernel,
        device: *const sycl_shim_device,
        out: *mut sycl_shim_kernel_limits,
    ) -> sycl_shim_result,
    pub sycl_shim_program_build: unsafe extern "C" fn(
        context: *const sycl_shim_context,
        source: *const sycl_shim_source,
        link_options: *const ::std::os::raw::c_char,
        log: sycl_shim_sink,
        out: *mut *mut sycl_shim_program,
    ) -> sycl_shim_result,
    pub sycl_shim_program_binaries: unsafe extern "C" fn(
        program: *const sycl_shim_program,
        out: sycl_shim_sink,
    ) -> sycl_shim_result,
    pub sycl_shim_program_load: unsafe extern "C" fn(
        context: *const sycl_shim_context,
        binaries: *const sycl_shim_bytes,
        count: usize,
        out: *mut *mut sycl_shim_program,
    ) -> sycl_shim_result,
    pub sycl_shim_program_of_kernel: unsafe extern "C" fn(
        kernel: *const sycl_shim_kernel,
        out: *mut *mut sycl_shim_program,
    ) -> sycl_shim_result,
    pub sycl_shim_program_symbols: unsafe extern "C" fn(
        program: *const sycl_shim_program,
        out: sycl_shim_sink,
    ) -> sycl_shim_result,
    pub sycl_shim_program_kernel: unsafe extern "C" fn(
        program: *const sycl_shim_program,
        symbol: *const ::std::os::raw::c_char,
        out: *mut *mut sycl_shim_kernel,
    ) -> sycl_shim_result,
    pub sycl_shim_kernel_parameters: unsafe extern "C" fn(
        kernel: *const sycl_shim_kernel,
        out: sycl_shim_sink,
    ) -> sycl_shim_result,
}
impl Api {
    pub unsafe fn new<P>(path: P) -> Result<Self, ::libloading::Error>
    where
        P: AsRef<::std::ffi::OsStr>,
    {
        let library = unsafe { ::libloading::Library::new(path) }?;
        unsafe { Self::from_library(library) }
    }
    pub unsafe fn from_library<L>(library: L) -> Result<Self, ::libloading::Error>
    where
        L: Into<::libloading::Library>,
    {
        let __library = library.into();
        let sycl_shim_error_release =
            unsafe { __library.get(b"sycl_shim_error_release\0") }.map(|sym| *sym)?;
        let sycl_shim_release = unsafe { __library.get(b"sycl_shim_release\0") }.map(|sym| *sym)?;
        let sycl_shim_platforms =
            unsafe { __library.get(b"sycl_shim_platforms\0") }.map(|sym| *sym)?;
        let sycl_shim_platform_backend =
            unsafe { __library.get(b"sycl_shim_platform_backend\0") }.map(|sym| *sym)?;
        let sycl_shim_platform_devices =
            unsafe { __library.get(b"sycl_shim_platform_devices\0") }.map(|sym| *sym)?;
        let sycl_shim_platform_info =
            unsafe { __library.get(b"sycl_shim_platform_info\0") }.map(|sym| *sym)?;
        let sycl_shim_platform_default_context =
            unsafe { __library.get(b"sycl_shim_platform_default_context\0") }.map(|sym| *sym)?;
        let sycl_shim_device_info =
            unsafe { __library.get(b"sycl_shim_device_info\0") }.map(|sym| *sym)?;
        let sycl_shim_device_has =
            unsafe { __library.get(b"sycl_shim_device_has\0") }.map(|sym| *sym)?;
        let sycl_shim_device_uuid =
            unsafe { __library.get(b"sycl_shim_device_uuid\0") }.map(|sym| *sym)?;
        let sycl_shim_device_partition_equally =
            unsafe { __library.get(b"sycl_shim_device_partition_equally\0") }.map(|sym| *sym)?;
        let sycl_shim_device_partition_by_counts =
            unsafe { __library.get(b"sycl_shim_device_partition_by_counts\0") }.map(|sym| *sym)?;
        let sycl_shim_device_partition_by_domain =
            unsafe { __library.get(b"sycl_shim_device_partition_by_domain\0") }.map(|sym| *sym)?;
        let sycl_shim_device_can_access_peer =
            unsafe { __library.get(b"sycl_shim_device_can_access_peer\0") }.map(|sym| *sym)?;
        let sycl_shim_context_create =
            unsafe { __library.get(b"sycl_shim_context_create\0") }.map(|sym| *sym)?;
        let sycl_shim_usm_allocate =
            unsafe { __library.get(b"sycl_shim_usm_allocate\0") }.map(|sym| *sym)?;
        let sycl_shim_usm_free =
            unsafe { __library.get(b"sycl_shim_usm_free\0") }.map(|sym| *sym)?;
        let sycl_shim_queue_create =
            unsafe { __library.get(b"sycl_shim_queue_create\0") }.map(|sym| *sym)?;
        let sycl_shim_queue_wait =
            unsafe { __library.get(b"sycl_shim_queue_wait\0") }.map(|sym| *sym)?;
        let sycl_shim_queue_barrier =
            unsafe { __library.get(b"sycl_shim_queue_barrier\0") }.map(|sym| *sym)?;
        let sycl_shim_queue_memcpy =
            unsafe { __library.get(b"sycl_shim_queue_memcpy\0") }.map(|sym| *sym)?;
        let sycl_shim_queue_memset =
            unsafe { __library.get(b"sycl_shim_queue_memset\0") }.map(|sym| *sym)?;
        let sycl_shim_queue_launch =
            unsafe { __library.get(b"sycl_shim_queue_launch\0") }.map(|sym| *sym)?;
        let sycl_shim_queue_hint =
            unsafe { __library.get(b"sycl_shim_queue_hint\0") }.map(|sym| *sym)?;
        let sycl_shim_queue_gate =
            unsafe { __library.get(b"sycl_shim_queue_gate\0") }.map(|sym| *sym)?;
        let sycl_shim_gate_open =
            unsafe { __library.get(b"sycl_shim_gate_open\0") }.map(|sym| *sym)?;
        let sycl_shim_queue_call =
            unsafe { __library.get(b"sycl_shim_queue_call\0") }.map(|sym| *sym)?;
        let sycl_shim_queue_natives =
            unsafe { __library.get(b"sycl_shim_queue_natives\0") }.map(|sym| *sym)?;
        let sycl_shim_draft_create =
            unsafe { __library.get(b"sycl_shim_draft_create\0") }.map(|sym| *sym)?;
        let sycl_shim_draft_finalize =
            unsafe { __library.get(b"sycl_shim_draft_finalize\0") }.map(|sym| *sym)?;
        let sycl_shim_queue_graph =
            unsafe { __library.get(b"sycl_shim_queue_graph\0") }.map(|sym| *sym)?;
        let sycl_shim_image_supported =
            unsafe { __library.get(b"sycl_shim_image_supported\0") }.map(|sym| *sym)?;
        let sycl_shim_image_create =
            unsafe { __library.get(b"sycl_shim_image_create\0") }.map(|sym| *sym)?;
        let sycl_shim_sampler_create =
            unsafe { __library.get(b"sycl_shim_sampler_create\0") }.map(|sym| *sym)?;
        let sycl_shim_opaque_native =
            unsafe { __library.get(b"sycl_shim_opaque_native\0") }.map(|sym| *sym)?;
        let sycl_shim_queue_image =
            unsafe { __library.get(b"sycl_shim_queue_image\0") }.map(|sym| *sym)?;
        let sycl_shim_bindless_supported =
            unsafe { __library.get(b"sycl_shim_bindless_supported\0") }.map(|sym| *sym)?;
        let sycl_shim_bindless_create =
            unsafe { __library.get(b"sycl_shim_bindless_create\0") }.map(|sym| *sym)?;
        let sycl_shim_bindless_sample =
            unsafe { __library.get(b"sycl_shim_bindless_sample\0") }.map(|sym| *sym)?;
        let sycl_shim_queue_bindless =
            unsafe { __library.get(b"sycl_shim_queue_bindless\0") }.map(|sym| *sym)?;
        let sycl_shim_event_wait =
            unsafe { __library.get(b"sycl_shim_event_wait\0") }.map(|sym| *sym)?;
        let sycl_shim_event_status =
            unsafe { __library.get(b"sycl_shim_event_status\0") }.map(|sym| *sym)?;
        let sycl_shim_event_outlasts =
            unsafe { __library.get(b"sycl_shim_event_outlasts\0") }.map(|sym| *sym)?;
        let sycl_shim_event_times =
            unsafe { __library.get(b"sycl_shim_event_times\0") }.map(|sym| *sym)?;
        let sycl_shim_event_notify =
            unsafe { __library.get(b"sycl_shim_event_notify\0") }.map(|sym| *sym)?;
        let sycl_shim_bundle_build =
            unsafe { __library.get(b"sycl_shim_bundle_build\0") }.map(|sym| *sym)?;
        let sycl_shim_bundle_build_spirv =
            unsafe { __library.get(b"sycl_shim_bundle_build_spirv\0") }.map(|sym| *sym)?;
        let sycl_shim_bundle_load =
            unsafe { __library.get(b"sycl_shim_bundle_load\0") }.map(|sym| *sym)?;
        let sycl_shim_bundle_images =
            unsafe { __library.get(b"sycl_shim_bundle_images\0") }.map(|sym| *sym)?;
        let sycl_shim_bundle_symbol =
            unsafe { __library.get(b"sycl_shim_bundle_symbol\0") }.map(|sym| *sym)?;
        let sycl_shim_bundle_kernel =
            unsafe { __library.get(b"sycl_shim_bundle_kernel\0") }.map(|sym| *sym)?;
        let sycl_shim_kernel_make_direct =
            unsafe { __library.get(b"sycl_shim_kernel_make_direct\0") }.map(|sym| *sym)?;
        let sycl_shim_kernel_query =
            unsafe { __library.get(b"sycl_shim_kernel_query\0") }.map(|sym| *sym)?;
        let sycl_shim_program_build =
            unsafe { __library.get(b"sycl_shim_program_build\0") }.map(|sym| *sym)?;
        let sycl_shim_program_binaries =
            unsafe { __library.get(b"sycl_shim_program_binaries\0") }.map(|sym| *sym)?;
        let sycl_shim_program_load =
            unsafe { __library.get(b"sycl_shim_program_load\0") }.map(|sym| *sym)?;
        let sycl_shim_program_of_kernel =
            unsafe { __library.get(b"sycl_shim_program_of_kernel\0") }.map(|sym| *sym)?;
        let sycl_shim_program_symbols =
            unsafe { __library.get(b"sycl_shim_program_symbols\0") }.map(|sym| *sym)?;
        let sycl_shim_program_kernel =
            unsafe { __library.get(b"sycl_shim_program_kernel\0") }.map(|sym| *sym)?;
        let sycl_shim_kernel_parameters =
            unsafe { __library.get(b"sycl_shim_kernel_parameters\0") }.map(|sym| *sym)?;
        Ok(Api {
            __library,
            sycl_shim_error_release,
            sycl_shim_release,
            sycl_shim_platforms,
            sycl_shim_platform_backend,
            sycl_shim_platform_devices,
            sycl_shim_platform_info,
            sycl_shim_platform_default_context,
            sycl_shim_device_info,
            sycl_shim_device_has,
            sycl_shim_device_uuid,
            sycl_shim_device_partition_equally,
            sycl_shim_device_partition_by_counts,
            sycl_shim_device_partition_by_domain,
            sycl_shim_device_can_access_peer,
            sycl_shim_context_create,
            sycl_shim_usm_allocate,
            sycl_shim_usm_free,
            sycl_shim_queue_create,
            sycl_shim_queue_wait,
            sycl_shim_queue_barrier,
            sycl_shim_queue_memcpy,
            sycl_shim_queue_memset,
            sycl_shim_queue_launch,
            sycl_shim_queue_hint,
            sycl_shim_queue_gate,
            sycl_shim_gate_open,
            sycl_shim_queue_call,
            sycl_shim_queue_natives,
            sycl_shim_draft_create,
            sycl_shim_draft_finalize,
            sycl_shim_queue_graph,
            sycl_shim_image_supported,
            sycl_shim_image_create,
            sycl_shim_sampler_create,
            sycl_shim_opaque_native,
            sycl_shim_queue_image,
            sycl_shim_bindless_supported,
            sycl_shim_bindless_create,
            sycl_shim_bindless_sample,
            sycl_shim_queue_bindless,
            sycl_shim_event_wait,
            sycl_shim_event_status,
            sycl_shim_event_outlasts,
            sycl_shim_event_times,
            sycl_shim_event_notify,
            sycl_shim_bundle_build,
            sycl_shim_bundle_build_spirv,
            sycl_shim_bundle_load,
            sycl_shim_bundle_images,
            sycl_shim_bundle_symbol,
            sycl_shim_bundle_kernel,
            sycl_shim_kernel_make_direct,
            sycl_shim_kernel_query,
            sycl_shim_program_build,
            sycl_shim_program_binaries,
            sycl_shim_program_load,
            sycl_shim_program_of_kernel,
            sycl_shim_program_symbols,
            sycl_shim_program_kernel,
            sycl_shim_kernel_parameters,
        })
    }
    pub unsafe fn sycl_shim_error_release(&self, error: *const sycl_shim_error) {
        unsafe { (self.sycl_shim_error_release)(error) }
    }
    pub unsafe fn sycl_shim_release(&self, handle: *mut ::std::os::raw::c_void) {
        unsafe { (self.sycl_shim_release)(handle) }
    }
    pub unsafe fn sycl_shim_platforms(&self, out: sycl_shim_sink) -> sycl_shim_result {
        unsafe { (self.sycl_shim_platforms)(out) }
    }
    pub unsafe fn sycl_shim_platform_backend(
        &self,
        platform: *const sycl_shim_platform,
        out: sycl_shim_sink,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_platform_backend)(platform, out) }
    }
    pub unsafe fn sycl_shim_platform_devices(
        &self,
        platform: *const sycl_shim_platform,
        out: sycl_shim_sink,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_platform_devices)(platform, out) }
    }
    pub unsafe fn sycl_shim_platform_info(
        &self,
        platform: *const sycl_shim_platform,
        query: *const ::std::os::raw::c_char,
        out: sycl_shim_sink,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_platform_info)(platform, query, out) }
    }
    pub unsafe fn sycl_shim_platform_default_context(
        &self,
        platform: *const sycl_shim_platform,
        out: *mut *mut sycl_shim_context,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_platform_default_context)(platform, out) }
    }
    pub unsafe fn sycl_shim_device_info(
        &self,
        device: *const sycl_shim_device,
        query: *const ::std::os::raw::c_char,
        out: sycl_shim_sink,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_device_info)(device, query, out) }
    }
    pub unsafe fn sycl_shim_device_has(
        &self,
        device: *const sycl_shim_device,
        aspect: *const ::std::os::raw::c_char,
        out: *mut bool,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_device_has)(device, aspect, out) }
    }
    pub unsafe fn sycl_shim_device_uuid(
        &self,
        device: *const sycl_shim_device,
        out: sycl_shim_sink,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_device_uuid)(device, out) }
    }
    pub unsafe fn sycl_shim_device_partition_equally(
        &self,
        device: *const sycl_shim_device,
        units: usize,
        out: sycl_shim_sink,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_device_partition_equally)(device, units, out) }
    }
    pub unsafe fn sycl_shim_device_partition_by_counts(
        &self,
        device: *const sycl_shim_device,
        units: *const usize,
        count: usize,
        out: sycl_shim_sink,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_device_partition_by_counts)(device, units, count, out) }
    }
    pub unsafe fn sycl_shim_device_partition_by_domain(
        &self,
        device: *const sycl_shim_device,
        domain: *const ::std::os::raw::c_char,
        out: sycl_shim_sink,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_device_partition_by_domain)(device, domain, out) }
    }
    pub unsafe fn sycl_shim_device_can_access_peer(
        &self,
        device: *mut sycl_shim_device,
        peer: *const sycl_shim_device,
        atomics: bool,
        out: *mut bool,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_device_can_access_peer)(device, peer, atomics, out) }
    }
    pub unsafe fn sycl_shim_context_create(
        &self,
        devices: *const *const sycl_shim_device,
        count: usize,
        out: *mut *mut sycl_shim_context,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_context_create)(devices, count, out) }
    }
    pub unsafe fn sycl_shim_usm_allocate(
        &self,
        context: *const sycl_shim_context,
        device: *const sycl_shim_device,
        kind: sycl_shim_usm_kind,
        alignment: usize,
        size: usize,
        out: *mut *mut ::std::os::raw::c_void,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_usm_allocate)(context, device, kind, alignment, size, out) }
    }
    pub unsafe fn sycl_shim_usm_free(
        &self,
        context: *const sycl_shim_context,
        pointer: *mut ::std::os::raw::c_void,
        at_once: bool,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_usm_free)(context, pointer, at_once) }
    }
    pub unsafe fn sycl_shim_queue_create(
        &self,
        context: *const sycl_shim_context,
        device: *const sycl_shim_device,
        options: sycl_shim_queue_options,
        out: *mut *mut sycl_shim_queue,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_queue_create)(context, device, options, out) }
    }
    pub unsafe fn sycl_shim_queue_wait(&self, queue: *mut sycl_shim_queue) -> sycl_shim_result {
        unsafe { (self.sycl_shim_queue_wait)(queue) }
    }
    pub unsafe fn sycl_shim_queue_barrier(
        &self,
        order: sycl_shim_order,
        out: *mut *mut sycl_shim_event,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_queue_barrier)(order, out) }
    }
    pub unsafe fn sycl_shim_queue_memcpy(
        &self,
        order: sycl_shim_order,
        destination: *mut ::std::os::raw::c_void,
        source: *const ::std::os::raw::c_void,
        size: usize,
        out: *mut *mut sycl_shim_event,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_queue_memcpy)(order, destination, source, size, out) }
    }
    pub unsafe fn sycl_shim_queue_memset(
        &self,
        order: sycl_shim_order,
        destination: *mut ::std::os::raw::c_void,
        byte: u8,
        size: usize,
        out: *mut *mut sycl_shim_event,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_queue_memset)(order, destination, byte, size, out) }
    }
    pub unsafe fn sycl_shim_queue_launch(
        &self,
        order: sycl_shim_order,
        kernel: *const sycl_shim_kernel,
        range: *const sycl_shim_range,
        arguments: *const sycl_shim_argument,
        count: usize,
        out: *mut *mut sycl_shim_event,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_queue_launch)(order, kernel, range, arguments, count, out) }
    }
    pub unsafe fn sycl_shim_queue_hint(
        &self,
        order: sycl_shim_order,
        start: *const ::std::os::raw::c_void,
        size: usize,
        hint: sycl_shim_hint,
        out: *mut *mut sycl_shim_event,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_queue_hint)(order, start, size, hint, out) }
    }
    pub unsafe fn sycl_shim_queue_gate(
        &self,
        order: sycl_shim_order,
        out: *mut sycl_shim_gated,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_queue_gate)(order, out) }
    }
    pub unsafe fn sycl_shim_gate_open(&self, gate: *const sycl_shim_event) -> sycl_shim_result {
        unsafe { (self.sycl_shim_gate_open)(gate) }
    }
    pub unsafe fn sycl_shim_queue_call(
        &self,
        queue: *mut sycl_shim_queue,
        function: ::std::option::Option<
            unsafe extern "C" fn(
                arg1: *const *mut ::std::os::raw::c_void,
                arg2: *mut ::std::os::raw::c_void,
            ),
        >,
        arguments: *mut *mut ::std::os::raw::c_void,
        queue_at: usize,
        result: *mut ::std::os::raw::c_void,
        wait: bool,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_queue_call)(queue, function, arguments, queue_at, result, wait) }
    }
    pub unsafe fn sycl_shim_queue_natives(
        &self,
        queue: *mut sycl_shim_queue,
        out: *mut sycl_shim_natives,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_queue_natives)(queue, out) }
    }
    pub unsafe fn sycl_shim_draft_create(
        &self,
        queue: *const sycl_shim_queue,
        out: *mut *mut sycl_shim_draft,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_draft_create)(queue, out) }
    }
    pub unsafe fn sycl_shim_draft_finalize(
        &self,
        draft: *const sycl_shim_draft,
        out: *mut *mut sycl_shim_graph,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_draft_finalize)(draft, out) }
    }
    pub unsafe fn sycl_shim_queue_graph(
        &self,
        order: sycl_shim_order,
        graph: *const sycl_shim_graph,
        out: *mut *mut sycl_shim_event,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_queue_graph)(order, graph, out) }
    }
    pub unsafe fn sycl_shim_image_supported(
        &self,
        context: *const sycl_shim_context,
        dimensions: u32,
        format: sycl_shim_format,
        out: *mut bool,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_image_supported)(context, dimensions, format, out) }
    }
    pub unsafe fn sycl_shim_image_create(
        &self,
        context: *const sycl_shim_context,
        dimensions: u32,
        size: *const usize,
        format: sycl_shim_format,
        out: *mut *mut sycl_shim_opaque,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_image_create)(context, dimensions, size, format, out) }
    }
    pub unsafe fn sycl_shim_sampler_create(
        &self,
        context: *const sycl_shim_context,
        normalized: bool,
        addressing: sycl_shim_addressing,
        linear: bool,
        out: *mut *mut sycl_shim_opaque,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_sampler_create)(context, normalized, addressing, linear, out) }
    }
    pub unsafe fn sycl_shim_opaque_native(
        &self,
        opaque: *const sycl_shim_opaque,
    ) -> *mut ::std::os::raw::c_void {
        unsafe { (self.sycl_shim_opaque_native)(opaque) }
    }
    pub unsafe fn sycl_shim_queue_image(
        &self,
        queue: *mut sycl_shim_queue,
        command: *const sycl_shim_image_command,
        out: *mut *mut sycl_shim_event,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_queue_image)(queue, command, out) }
    }
    pub unsafe fn sycl_shim_bindless_supported(
        &self,
        context: *const sycl_shim_context,
        device: *const sycl_shim_device,
        dimensions: u32,
        format: sycl_shim_format,
        out: *mut bool,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_bindless_supported)(context, device, dimensions, format, out) }
    }
    pub unsafe fn sycl_shim_bindless_create(
        &self,
        context: *const sycl_shim_context,
        device: *const sycl_shim_device,
        dimensions: u32,
        size: *const usize,
        format: sycl_shim_format,
        out: *mut *mut sycl_shim_opaque,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_bindless_create)(context, device, dimensions, size, format, out) }
    }
    pub unsafe fn sycl_shim_bindless_sample(
        &self,
        image: *const sycl_shim_opaque,
        normalized: bool,
        addressing: sycl_shim_addressing,
        linear: bool,
        out: *mut *mut sycl_shim_opaque,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_bindless_sample)(image, normalized, addressing, linear, out) }
    }
    pub unsafe fn sycl_shim_queue_bindless(
        &self,
        queue: *mut sycl_shim_queue,
        command: *const sycl_shim_image_command,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_queue_bindless)(queue, command) }
    }
    pub unsafe fn sycl_shim_event_wait(&self, event: *mut sycl_shim_event) -> sycl_shim_result {
        unsafe { (self.sycl_shim_event_wait)(event) }
    }
    pub unsafe fn sycl_shim_event_status(
        &self,
        event: *const sycl_shim_event,
        ask_cuda: bool,
        out: *mut sycl_shim_event_state,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_event_status)(event, ask_cuda, out) }
    }
    pub unsafe fn sycl_shim_event_outlasts(
        &self,
        event: *const sycl_shim_event,
        nanoseconds: u64,
        out: *mut bool,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_event_outlasts)(event, nanoseconds, out) }
    }
    pub unsafe fn sycl_shim_event_times(
        &self,
        event: *const sycl_shim_event,
        out: *mut sycl_shim_times,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_event_times)(event, out) }
    }
    pub unsafe fn sycl_shim_event_notify(
        &self,
        event: *const sycl_shim_event,
        callback: ::std::option::Option<unsafe extern "C" fn(arg1: *mut ::std::os::raw::c_void)>,
        state: *mut ::std::os::raw::c_void,
        out: *mut bool,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_event_notify)(event, callback, state, out) }
    }
    pub unsafe fn sycl_shim_bundle_build(
        &self,
        context: *const sycl_shim_context,
        source: *const sycl_shim_source,
        log: sycl_shim_sink,
        out: *mut *mut sycl_shim_bundle,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_bundle_build)(context, source, log, out) }
    }
    pub unsafe fn sycl_shim_bundle_build_spirv(
        &self,
        context: *const sycl_shim_context,
        spirv: sycl_shim_bytes,
        options: sycl_shim_strings,
        log: sycl_shim_sink,
        out: *mut *mut sycl_shim_bundle,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_bundle_build_spirv)(context, spirv, options, log, out) }
    }
    pub unsafe fn sycl_shim_bundle_load(
        &self,
        context: *const sycl_shim_context,
        syclbin: sycl_shim_bytes,
        out: *mut *mut sycl_shim_bundle,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_bundle_load)(context, syclbin, out) }
    }
    pub unsafe fn sycl_shim_bundle_images(
        &self,
        bundle: *const sycl_shim_bundle,
        out: sycl_shim_sink,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_bundle_images)(bundle, out) }
    }
    pub unsafe fn sycl_shim_bundle_symbol(
        &self,
        bundle: *mut sycl_shim_bundle,
        name: *const ::std::os::raw::c_char,
        out: sycl_shim_sink,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_bundle_symbol)(bundle, name, out) }
    }
    pub unsafe fn sycl_shim_bundle_kernel(
        &self,
        bundle: *mut sycl_shim_bundle,
        name: *const ::std::os::raw::c_char,
        out: *mut *mut sycl_shim_kernel,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_bundle_kernel)(bundle, name, out) }
    }
    pub unsafe fn sycl_shim_kernel_make_direct(
        &self,
        kernel: *mut sycl_shim_kernel,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_kernel_make_direct)(kernel) }
    }
    pub unsafe fn sycl_shim_kernel_query(
        &self,
        kernel: *const sycl_shim_kernel,
        device: *const sycl_shim_device,
        out: *mut sycl_shim_kernel_limits,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_kernel_query)(kernel, device, out) }
    }
    pub unsafe fn sycl_shim_program_build(
        &self,
        context: *const sycl_shim_context,
        source: *const sycl_shim_source,
        link_options: *const ::std::os::raw::c_char,
        log: sycl_shim_sink,
        out: *mut *mut sycl_shim_program,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_program_build)(context, source, link_options, log, out) }
    }
    pub unsafe fn sycl_shim_program_binaries(
        &self,
        program: *const sycl_shim_program,
        out: sycl_shim_sink,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_program_binaries)(program, out) }
    }
    pub unsafe fn sycl_shim_program_load(
        &self,
        context: *const sycl_shim_context,
        binaries: *const sycl_shim_bytes,
        count: usize,
        out: *mut *mut sycl_shim_program,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_program_load)(context, binaries, count, out) }
    }
    pub unsafe fn sycl_shim_program_of_kernel(
        &self,
        kernel: *const sycl_shim_kernel,
        out: *mut *mut sycl_shim_program,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_program_of_kernel)(kernel, out) }
    }
    pub unsafe fn sycl_shim_program_symbols(
        &self,
        program: *const sycl_shim_program,
        out: sycl_shim_sink,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_program_symbols)(program, out) }
    }
    pub unsafe fn sycl_shim_program_kernel(
        &self,
        program: *const sycl_shim_program,
        symbol: *const ::std::os::raw::c_char,
        out: *mut *mut sycl_shim_kernel,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_program_kernel)(program, symbol, out) }
    }
    pub unsafe fn sycl_shim_kernel_parameters(
        &self,
        kernel: *const sycl_shim_kernel,
        out: sycl_shim_sink,
    ) -> sycl_shim_result {
        unsafe { (self.sycl_shim_kernel_parameters)(kernel, out) }
    }
}
