// The one table of queries and enumerations. `info` expands it into Rust types, and `build.rs`
// into the shim's dispatch, so a new row needs no other change. Each literal is SYCL's spelling.
table! {
    queries platform {
        /// The platform's name.
        Name = "name" -> String;
        /// Who provides the platform.
        Vendor = "vendor" -> String;
        /// The backend's version, in a form that it defines.
        Version = "version" -> String;
    }

    queries device {
        /// The device's name.
        Name = "name" -> String;
        /// Who makes the device.
        Vendor = "vendor" -> String;
        /// A number that identifies the vendor.
        VendorId = "vendor_id" -> u32;
        /// The device's version, in a form that the backend defines.
        Version = "version" -> String;
        /// The version of the driver.
        DriverVersion = "driver_version" -> String;
        /// The version of the backend that serves the device.
        BackendVersion = "backend_version" -> String;
        /// What kind of device it is.
        DeviceType = "device_type" -> super::DeviceType;
        /// The optional features that the device has, of those that [`Aspect`](super::Aspect) names.
        Aspects = "aspects" -> Vec<super::Aspect>;
        /// Whether the device can take commands.
        IsAvailable = "is_available" -> bool;
        /// The number of parallel compute units.
        MaxComputeUnits = "max_compute_units" -> u32;
        /// The highest clock frequency, in MHz.
        MaxClockFrequency = "max_clock_frequency" -> u32;
        /// The width of a device address, in bits.
        AddressBits = "address_bits" -> u32;
        /// The most dimensions that a range can have.
        MaxWorkItemDimensions = "max_work_item_dimensions" -> u32;
        /// The most work-items along each dimension of a 3-D work-group, in SYCL's order.
        MaxWorkItemSizes = "max_work_item_sizes<3>" -> [usize; 3];
        /// The most work-items in a work-group.
        MaxWorkGroupSize = "max_work_group_size" -> usize;
        /// The most sub-groups in a work-group.
        MaxNumSubGroups = "max_num_sub_groups" -> u32;
        /// The sub-group sizes that the device supports.
        SubGroupSizes = "sub_group_sizes" -> Vec<usize>;
        /// The most bytes that a kernel's arguments can take together.
        MaxParameterSize = "max_parameter_size" -> usize;
        /// The best vector length for `char`.
        PreferredVectorWidthChar = "preferred_vector_width_char" -> u32;
        /// The best vector length for `short`.
        PreferredVectorWidthShort = "preferred_vector_width_short" -> u32;
        /// The best vector length for `int`.
        PreferredVectorWidthInt = "preferred_vector_width_int" -> u32;
        /// The best vector length for `long`.
        PreferredVectorWidthLong = "preferred_vector_width_long" -> u32;
        /// The best vector length for `float`.
        PreferredVectorWidthFloat = "preferred_vector_width_float" -> u32;
        /// The best vector length for `double`.
        PreferredVectorWidthDouble = "preferred_vector_width_double" -> u32;
        /// The best vector length for `half`.
        PreferredVectorWidthHalf = "preferred_vector_width_half" -> u32;
        /// The hardware's vector length for `char`.
        NativeVectorWidthChar = "native_vector_width_char" -> u32;
        /// The hardware's vector length for `short`.
        NativeVectorWidthShort = "native_vector_width_short" -> u32;
        /// The hardware's vector length for `int`.
        NativeVectorWidthInt = "native_vector_width_int" -> u32;
        /// The hardware's vector length for `long`.
        NativeVectorWidthLong = "native_vector_width_long" -> u32;
        /// The hardware's vector length for `float`.
        NativeVectorWidthFloat = "native_vector_width_float" -> u32;
        /// The hardware's vector length for `double`.
        NativeVectorWidthDouble = "native_vector_width_double" -> u32;
        /// The hardware's vector length for `half`.
        NativeVectorWidthHalf = "native_vector_width_half" -> u32;
        /// What `half` arithmetic supports.
        HalfFpConfig = "half_fp_config" -> Vec<super::FpConfig>;
        /// What `float` arithmetic supports.
        SingleFpConfig = "single_fp_config" -> Vec<super::FpConfig>;
        /// What `double` arithmetic supports.
        DoubleFpConfig = "double_fp_config" -> Vec<super::FpConfig>;
        /// The size of global memory, in bytes.
        GlobalMemSize = "global_mem_size" -> u64;
        /// The size of the largest allocation, in bytes.
        MaxMemAllocSize = "max_mem_alloc_size" -> u64;
        /// The alignment of the largest built-in type, in bits.
        MemBaseAddrAlign = "mem_base_addr_align" -> u32;
        /// What the cache of global memory holds.
        GlobalMemCacheType = "global_mem_cache_type" -> super::GlobalMemCacheType;
        /// The size of a cache line of global memory, in bytes.
        GlobalMemCacheLineSize = "global_mem_cache_line_size" -> u32;
        /// The size of the cache of global memory, in bytes.
        GlobalMemCacheSize = "global_mem_cache_size" -> u64;
        /// Where local memory lies.
        LocalMemType = "local_mem_type" -> super::LocalMemType;
        /// The local memory of a work-group, in bytes.
        LocalMemSize = "local_mem_size" -> u64;
        /// Whether memory accesses are error-corrected.
        ErrorCorrectionSupport = "error_correction_support" -> bool;
        /// The orderings that atomic operations support.
        AtomicMemoryOrderCapabilities = "atomic_memory_order_capabilities" -> Vec<super::MemoryOrder>;
        /// The orderings that fences support.
        AtomicFenceOrderCapabilities = "atomic_fence_order_capabilities" -> Vec<super::MemoryOrder>;
        /// The scopes that atomic operations support.
        AtomicMemoryScopeCapabilities = "atomic_memory_scope_capabilities" -> Vec<super::MemoryScope>;
        /// The scopes that fences support.
        AtomicFenceScopeCapabilities = "atomic_fence_scope_capabilities" -> Vec<super::MemoryScope>;
        /// The most images that a kernel can read.
        MaxReadImageArgs = "max_read_image_args" -> u32;
        /// The most images that a kernel can write.
        MaxWriteImageArgs = "max_write_image_args" -> u32;
        /// The most samplers that a kernel can use.
        MaxSamplers = "max_samplers" -> u32;
        /// The greatest width of a 2-D image, and on OpenCL of a 1-D one, in pixels.
        Image2dMaxWidth = "image2d_max_width" -> usize;
        /// The greatest height of a 2-D image, in pixels.
        Image2dMaxHeight = "image2d_max_height" -> usize;
        /// The greatest width of a 3-D image, in pixels.
        Image3dMaxWidth = "image3d_max_width" -> usize;
        /// The greatest height of a 3-D image, in pixels.
        Image3dMaxHeight = "image3d_max_height" -> usize;
        /// The greatest depth of a 3-D image, in pixels.
        Image3dMaxDepth = "image3d_max_depth" -> usize;
        /// The most pixels in a 1-D image made from a buffer, and on CUDA in any 1-D image.
        ImageMaxBufferSize = "image_max_buffer_size" -> usize;
        /// The resolution of profiling times, in nanoseconds.
        ProfilingTimerResolution = "profiling_timer_resolution" -> usize;
        /// The names of the kernels built into the device.
        BuiltInKernelIds = "built_in_kernel_ids" -> Vec<String>;
        /// The most sub-devices that the device can be split into.
        PartitionMaxSubDevices = "partition_max_sub_devices" -> u32;
        /// The ways in which the device can be split.
        PartitionProperties = "partition_properties" -> Vec<super::PartitionProperty>;
        /// The affinity domains along which the device can be split.
        PartitionAffinityDomains = "partition_affinity_domains" -> Vec<super::PartitionAffinityDomain>;
        /// How this sub-device was split off.
        PartitionTypeProperty = "partition_type_property" -> super::PartitionProperty;
        /// The affinity domain along which this sub-device was split off.
        PartitionTypeAffinityDomain = "partition_type_affinity_domain" -> super::PartitionAffinityDomain;
    }

    /// The driver interface behind a platform.
    enum Backend = "backend" {
        /// OpenCL.
        OpenCl = "opencl",
        /// Intel's Level Zero.
        LevelZero = "ext_oneapi_level_zero",
        /// NVIDIA's CUDA.
        Cuda = "ext_oneapi_cuda",
        /// AMD's HIP.
        Hip = "ext_oneapi_hip",
        /// DPC++'s native CPU backend.
        NativeCpu = "ext_oneapi_native_cpu",
    }

    /// A kind of device.
    enum DeviceType = "info::device_type" {
        /// A processor like the host's.
        Cpu = "cpu",
        /// A graphics processor.
        Gpu = "gpu",
        /// A dedicated accelerator, such as an FPGA.
        Accelerator = "accelerator",
        /// A device that runs only built-in kernels.
        Custom = "custom",
    }

    /// An optional feature of a device.
    enum Aspect = "aspect" {
        /// The device is a CPU.
        Cpu = "cpu",
        /// The device is a GPU.
        Gpu = "gpu",
        /// The device is an accelerator.
        Accelerator = "accelerator",
        /// The device runs only built-in kernels.
        Custom = "custom",
        /// The device is emulated, and so slow.
        Emulated = "emulated",
        /// A host debugger can step through kernels.
        HostDebuggable = "host_debuggable",
        /// Kernels can use `half`.
        Fp16 = "fp16",
        /// Kernels can use `double`.
        Fp64 = "fp64",
        /// Kernels can use 64-bit atomics.
        Atomic64 = "atomic64",
        /// The device has SYCL 2020 images.
        Image = "image",
        /// Device code can be compiled at run time.
        OnlineCompiler = "online_compiler",
        /// Device code can be linked at run time.
        OnlineLinker = "online_linker",
        /// Queues can record the times of their commands.
        QueueProfiling = "queue_profiling",
        /// Device buffers can be allocated.
        UsmDeviceAllocations = "usm_device_allocations",
        /// Host buffers can be allocated.
        UsmHostAllocations = "usm_host_allocations",
        /// The host and the device can use atomics on one host allocation at once.
        UsmAtomicHostAllocations = "usm_atomic_host_allocations",
        /// Shared buffers can be allocated.
        UsmSharedAllocations = "usm_shared_allocations",
        /// The host and the device can use atomics on one shared allocation at once.
        UsmAtomicSharedAllocations = "usm_atomic_shared_allocations",
        /// Kernels can reach memory from the system's allocator.
        UsmSystemAllocations = "usm_system_allocations",
        /// The device has SYCL 1.2.1 images.
        ExtIntelLegacyImage = "ext_intel_legacy_image",
        /// The device has bindless images.
        ExtOneapiBindlessImages = "ext_oneapi_bindless_images",
        /// The device can replay and update command graphs.
        ExtOneapiGraph = "ext_oneapi_graph",
        /// The device can replay command graphs.
        ExtOneapiLimitedGraph = "ext_oneapi_limited_graph",
    }

    /// A capability of floating-point arithmetic.
    enum FpConfig = "info::fp_config" {
        /// Subnormal numbers.
        Denorm = "denorm",
        /// Infinities and quiet NaNs.
        InfNan = "inf_nan",
        /// Rounding to the nearest even value.
        RoundToNearest = "round_to_nearest",
        /// Rounding towards zero.
        RoundToZero = "round_to_zero",
        /// Rounding towards either infinity.
        RoundToInf = "round_to_inf",
        /// Fused multiply-add.
        Fma = "fma",
        /// Correctly rounded division and square root.
        CorrectlyRoundedDivideSqrt = "correctly_rounded_divide_sqrt",
        /// Basic operations run in software.
        SoftFloat = "soft_float",
    }

    /// What the cache of global memory holds.
    enum GlobalMemCacheType = "info::global_mem_cache_type" {
        /// There is no cache.
        None = "none",
        /// Reads.
        ReadOnly = "read_only",
        /// Reads and writes.
        ReadWrite = "read_write",
    }

    /// Where local memory lies.
    enum LocalMemType = "info::local_mem_type" {
        /// There is no local memory.
        None = "none",
        /// In storage of its own.
        Local = "local",
        /// In global memory.
        Global = "global",
    }

    /// The ordering of an atomic operation in a kernel.
    enum MemoryOrder = "memory_order" {
        /// No ordering.
        Relaxed = "relaxed",
        /// Acquire.
        Acquire = "acquire",
        /// Release.
        Release = "release",
        /// Acquire and release.
        AcqRel = "acq_rel",
        /// Sequential consistency.
        SeqCst = "seq_cst",
    }

    /// The work-items that an atomic operation orders.
    enum MemoryScope = "memory_scope" {
        /// One work-item.
        WorkItem = "work_item",
        /// One sub-group.
        SubGroup = "sub_group",
        /// One work-group.
        WorkGroup = "work_group",
        /// All on the device.
        Device = "device",
        /// All on every device, and the host.
        System = "system",
    }

    /// A way to split a device.
    enum PartitionProperty = "info::partition_property" {
        /// The device is whole.
        NoPartition = "no_partition",
        /// Into equal parts.
        Equally = "partition_equally",
        /// Into parts of given sizes.
        ByCounts = "partition_by_counts",
        /// Along caches or NUMA nodes.
        ByAffinityDomain = "partition_by_affinity_domain",
    }

    /// What the compute units of a sub-device have in common.
    enum PartitionAffinityDomain = "info::partition_affinity_domain" {
        /// The device was not split by affinity.
        NotApplicable = "not_applicable",
        /// A NUMA node.
        Numa = "numa",
        /// A level 4 cache.
        L4Cache = "L4_cache",
        /// A level 3 cache.
        L3Cache = "L3_cache",
        /// A level 2 cache.
        L2Cache = "L2_cache",
        /// A level 1 cache.
        L1Cache = "L1_cache",
        /// The outermost of these along which the device can be split.
        NextPartitionable = "next_partitionable",
    }
}
