/* The C ABI over SYCL. It translates and holds no policy.
 *
 * Every function that can fail returns NULL on success, or an error that the caller passes to
 * sycl_shim_error_release. Nothing throws. Arguments are borrowed for the call. A handle written
 * through `out` or pushed to a sink belongs to the caller, who passes it to sycl_shim_release.
 * Handles may be used from several threads at once. SYCL's enums cross by name, because their
 * numbers differ between releases. */
#ifndef SYCL_SHIM_H
#define SYCL_SHIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define SYCL_SHIM_NOEXCEPT noexcept
extern "C" {
#else
#define SYCL_SHIM_NOEXCEPT
#endif
#pragma GCC visibility push(default)

typedef struct sycl_shim_platform sycl_shim_platform;
typedef struct sycl_shim_device sycl_shim_device;
typedef struct sycl_shim_context sycl_shim_context;
typedef struct sycl_shim_queue sycl_shim_queue;
typedef struct sycl_shim_event sycl_shim_event;
typedef struct sycl_shim_bundle sycl_shim_bundle;
typedef struct sycl_shim_kernel sycl_shim_kernel;
typedef struct sycl_shim_program sycl_shim_program;
typedef struct sycl_shim_opaque sycl_shim_opaque; /* an image or a sampler */
typedef struct sycl_shim_draft sycl_shim_draft;   /* a command graph being built */
typedef struct sycl_shim_graph sycl_shim_graph;

/* Errors and handles */

typedef enum {
  SYCL_SHIM_ERROR_OTHER,
  SYCL_SHIM_ERROR_BUILD,
  SYCL_SHIM_ERROR_UNSUPPORTED,
  SYCL_SHIM_ERROR_OUT_OF_MEMORY,
} sycl_shim_error_kind;

typedef struct {
  sycl_shim_error_kind kind;
  const char *message;
} sycl_shim_error;

typedef const sycl_shim_error *sycl_shim_result;

void sycl_shim_error_release(const sycl_shim_error *error) SYCL_SHIM_NOEXCEPT;
void sycl_shim_release(void *handle) SYCL_SHIM_NOEXCEPT;

/* Receives a result of unknown size, one item a call. An item is text with no terminator (numbers
 * in decimal), raw bytes, or the bytes of a handle; it is valid only during the call. */
typedef struct {
  void *state;
  void (*push)(void *state, const void *item, size_t size);
} sycl_shim_sink;

typedef struct {
  const char *const *items;
  size_t count;
} sycl_shim_strings;

typedef struct {
  const uint8_t *data;
  size_t size;
} sycl_shim_bytes;

/* Platforms */

sycl_shim_result sycl_shim_platforms(sycl_shim_sink out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_platform_backend(const sycl_shim_platform *platform,
                                            sycl_shim_sink out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_platform_devices(const sycl_shim_platform *platform,
                                            sycl_shim_sink out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_platform_info(const sycl_shim_platform *platform, const char *query,
                                         sycl_shim_sink out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_platform_default_context(const sycl_shim_platform *platform,
                                                    sycl_shim_context **out) SYCL_SHIM_NOEXCEPT;

/* Devices */

sycl_shim_result sycl_shim_device_info(const sycl_shim_device *device, const char *query,
                                       sycl_shim_sink out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_device_has(const sycl_shim_device *device, const char *aspect,
                                      bool *out) SYCL_SHIM_NOEXCEPT;
/* Pushes its bytes, or nothing if the driver does not tell. */
sycl_shim_result sycl_shim_device_uuid(const sycl_shim_device *device,
                                       sycl_shim_sink out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_device_partition_equally(const sycl_shim_device *device, size_t units,
                                                    sycl_shim_sink out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_device_partition_by_counts(const sycl_shim_device *device,
                                                      const size_t *units, size_t count,
                                                      sycl_shim_sink out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_device_partition_by_domain(const sycl_shim_device *device,
                                                      const char *domain,
                                                      sycl_shim_sink out) SYCL_SHIM_NOEXCEPT;

/* OpenCL's adapter cannot be asked this. */
sycl_shim_result sycl_shim_device_can_access_peer(sycl_shim_device *device,
                                                  const sycl_shim_device *peer, bool atomics,
                                                  bool *out) SYCL_SHIM_NOEXCEPT;

/* Contexts */

sycl_shim_result sycl_shim_context_create(const sycl_shim_device *const *devices, size_t count,
                                          sycl_shim_context **out) SYCL_SHIM_NOEXCEPT;

/* USM */

typedef enum {
  SYCL_SHIM_USM_DEVICE,
  SYCL_SHIM_USM_HOST,
  SYCL_SHIM_USM_SHARED,
} sycl_shim_usm_kind;

/* Writes NULL if there is no room. */
sycl_shim_result sycl_shim_usm_allocate(const sycl_shim_context *context,
                                        const sycl_shim_device *device, sycl_shim_usm_kind kind,
                                        size_t alignment, size_t size,
                                        void **out) SYCL_SHIM_NOEXCEPT;
/* With `at_once`, which is only for OpenCL, the driver waits for no command first. */
sycl_shim_result sycl_shim_usm_free(const sycl_shim_context *context, void *pointer,
                                    bool at_once) SYCL_SHIM_NOEXCEPT;

/* Queues. A command whose call fails was not enqueued. */

/* Where a command goes: its queue, and the events that it follows. If `draft` is not NULL, a
 * memcpy, memset or launch is appended to that instead, and gives no event. */
typedef struct {
  sycl_shim_queue *queue;
  sycl_shim_draft *draft;
  const sycl_shim_event *const *after;
  size_t after_count;
} sycl_shim_order;

typedef struct {
  uint32_t dimensions;
  size_t global[3];
  size_t local[3];
  size_t offset[3];
} sycl_shim_range;

typedef enum {
  SYCL_SHIM_ARGUMENT_VALUE,   /* `size` bytes at `data` */
  SYCL_SHIM_ARGUMENT_POINTER, /* `data` itself */
  SYCL_SHIM_ARGUMENT_LOCAL,   /* `size` bytes of work-group memory */
} sycl_shim_argument_kind;

typedef struct {
  sycl_shim_argument_kind kind;
  const void *data;
  size_t size;
} sycl_shim_argument;

typedef struct {
  bool in_order;
  bool profiling;
  bool direct; /* launches may bypass SYCL; only for an in-order queue of OpenCL or CUDA */
  bool fills_for_barriers; /* a barrier is a command of its own; only for an in-order queue */
  bool immortal;           /* the driver's queue is never released; only for OpenCL */
} sycl_shim_queue_options;

sycl_shim_result sycl_shim_queue_create(const sycl_shim_context *context,
                                        const sycl_shim_device *device,
                                        sycl_shim_queue_options options,
                                        sycl_shim_queue **out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_queue_wait(sycl_shim_queue *queue) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_queue_barrier(sycl_shim_order order,
                                         sycl_shim_event **out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_queue_memcpy(sycl_shim_order order, void *destination,
                                        const void *source, size_t size,
                                        sycl_shim_event **out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_queue_memset(sycl_shim_order order, void *destination, uint8_t byte,
                                        size_t size, sycl_shim_event **out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_queue_launch(sycl_shim_order order, const sycl_shim_kernel *kernel,
                                        const sycl_shim_range *range,
                                        const sycl_shim_argument *arguments, size_t count,
                                        sycl_shim_event **out) SYCL_SHIM_NOEXCEPT;

typedef enum {
  SYCL_SHIM_HINT_PREFETCH,
  SYCL_SHIM_HINT_READ_MOSTLY,
  SYCL_SHIM_HINT_NOT_READ_MOSTLY,
  SYCL_SHIM_HINT_PREFER_DEVICE,
  SYCL_SHIM_HINT_NO_PREFERENCE,
} sycl_shim_hint;

sycl_shim_result sycl_shim_queue_hint(sycl_shim_order order, const void *start, size_t size,
                                      sycl_shim_hint hint,
                                      sycl_shim_event **out) SYCL_SHIM_NOEXCEPT;

/* For OpenCL: enqueues a step that the host carries out. `start` completes when its turn has come.
 * `end` completes, and later commands run, once `gate` has been opened. */
typedef struct {
  sycl_shim_event *start;
  sycl_shim_event *gate;
  sycl_shim_event *end;
} sycl_shim_gated;

sycl_shim_result sycl_shim_queue_gate(sycl_shim_order order,
                                      sycl_shim_gated *out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_gate_open(const sycl_shim_event *gate) SYCL_SHIM_NOEXCEPT;

/* Calls a function of the user's that works on `queue`, and catches what it throws. The
 * address of a copy of the queue is put in `arguments[queue_at]`. With `wait`,
 * also waits for the queue, and takes the errors of its host tasks. */
sycl_shim_result sycl_shim_queue_call(sycl_shim_queue *queue,
                                      void (*function)(void *const *, void *), void **arguments,
                                      size_t queue_at, void *result, bool wait) SYCL_SHIM_NOEXCEPT;

/* These live as long as the queue. OpenCL's are NULL on other backends. */
typedef struct {
  void *sycl_queue;
  void *opencl_context;
  void *opencl_device;
  void *opencl_queue;
} sycl_shim_natives;

sycl_shim_result sycl_shim_queue_natives(sycl_shim_queue *queue,
                                         sycl_shim_natives *out) SYCL_SHIM_NOEXCEPT;

/* Command graphs. A draft is not to be used from two threads at once, nor to outlive its
 * kernels. */

sycl_shim_result sycl_shim_draft_create(const sycl_shim_queue *queue,
                                        sycl_shim_draft **out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_draft_finalize(const sycl_shim_draft *draft,
                                          sycl_shim_graph **out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_queue_graph(sycl_shim_order order, const sycl_shim_graph *graph,
                                       sycl_shim_event **out) SYCL_SHIM_NOEXCEPT;

/* Images and samplers of OpenCL. Sizes and origins have three numbers, x first. */

typedef enum {
  SYCL_SHIM_CHANNEL_UNORM8,
  SYCL_SHIM_CHANNEL_UINT32,
  SYCL_SHIM_CHANNEL_FLOAT32,
} sycl_shim_channel;

typedef struct {
  uint32_t channels; /* 1 or 4 */
  sycl_shim_channel type;
} sycl_shim_format;

typedef enum {
  SYCL_SHIM_ADDRESS_NONE,
  SYCL_SHIM_ADDRESS_CLAMP_TO_EDGE,
  SYCL_SHIM_ADDRESS_CLAMP,
  SYCL_SHIM_ADDRESS_REPEAT,
  SYCL_SHIM_ADDRESS_MIRRORED_REPEAT,
} sycl_shim_addressing;

typedef enum {
  SYCL_SHIM_IMAGE_READ,  /* into `host` */
  SYCL_SHIM_IMAGE_WRITE, /* from `host` */
  SYCL_SHIM_IMAGE_FILL,  /* with the four words at `host`, which are copied */
  SYCL_SHIM_IMAGE_COPY,  /* into `target` */
} sycl_shim_image_operation;

typedef struct {
  sycl_shim_image_operation operation;
  const sycl_shim_opaque *image;
  size_t origin[3];
  size_t size[3];
  void *host;
  const sycl_shim_opaque *target;
  size_t target_origin[3];
} sycl_shim_image_command;

sycl_shim_result sycl_shim_image_supported(const sycl_shim_context *context, uint32_t dimensions,
                                           sycl_shim_format format, bool *out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_image_create(const sycl_shim_context *context, uint32_t dimensions,
                                        const size_t *size, sycl_shim_format format,
                                        sycl_shim_opaque **out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_sampler_create(const sycl_shim_context *context, bool normalized,
                                          sycl_shim_addressing addressing, bool linear,
                                          sycl_shim_opaque **out) SYCL_SHIM_NOEXCEPT;
/* The cl_mem or cl_sampler, not retained, or the bits of a bindless handle. */
void *sycl_shim_opaque_native(const sycl_shim_opaque *opaque) SYCL_SHIM_NOEXCEPT;
/* Goes straight to the OpenCL queue, so the caller puts barriers around it. */
sycl_shim_result sycl_shim_queue_image(sycl_shim_queue *queue,
                                       const sycl_shim_image_command *command,
                                       sycl_shim_event **out) SYCL_SHIM_NOEXCEPT;

/* Bindless images. These take only images that sycl_shim_bindless_create made. Releasing one, or
 * a sampled handle, frees it at once and may block, so no command may be using it. */

sycl_shim_result sycl_shim_bindless_supported(const sycl_shim_context *context,
                                              const sycl_shim_device *device, uint32_t dimensions,
                                              sycl_shim_format format,
                                              bool *out) SYCL_SHIM_NOEXCEPT;
/* Makes the memory and its unsampled_image_handle. */
sycl_shim_result sycl_shim_bindless_create(const sycl_shim_context *context,
                                           const sycl_shim_device *device, uint32_t dimensions,
                                           const size_t *size, sycl_shim_format format,
                                           sycl_shim_opaque **out) SYCL_SHIM_NOEXCEPT;
/* Makes a sampled_image_handle, which shares the image's memory. */
sycl_shim_result sycl_shim_bindless_sample(const sycl_shim_opaque *image, bool normalized,
                                           sycl_shim_addressing addressing, bool linear,
                                           sycl_shim_opaque **out) SYCL_SHIM_NOEXCEPT;
/* Does not fill. It takes and gives no events, so the caller puts barriers around it. */
sycl_shim_result
sycl_shim_queue_bindless(sycl_shim_queue *queue,
                         const sycl_shim_image_command *command) SYCL_SHIM_NOEXCEPT;

/* Events */

typedef enum {
  SYCL_SHIM_EVENT_SUBMITTED,
  SYCL_SHIM_EVENT_RUNNING,
  SYCL_SHIM_EVENT_COMPLETE,
} sycl_shim_event_state;

typedef struct {
  uint64_t submit;
  uint64_t start;
  uint64_t end;
} sycl_shim_times;

sycl_shim_result sycl_shim_event_wait(sycl_shim_event *event) SYCL_SHIM_NOEXCEPT;
/* With `ask_cuda`, a CUDA event that reads unfinished gives an error if the GPU has failed. */
sycl_shim_result sycl_shim_event_status(const sycl_shim_event *event, bool ask_cuda,
                                        sycl_shim_event_state *out) SYCL_SHIM_NOEXCEPT;
/* Only for Level Zero. Writes whether a wait of this length in the driver times out. Unlike the
 * runtime's wait, it holds no lock that a submission needs. */
sycl_shim_result sycl_shim_event_outlasts(const sycl_shim_event *event, uint64_t nanoseconds,
                                          bool *out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_event_times(const sycl_shim_event *event,
                                       sycl_shim_times *out) SYCL_SHIM_NOEXCEPT;
/* Writes whether the backend took the callback. If it did, the callback runs once, on any thread,
 * perhaps before this call returns. */
sycl_shim_result sycl_shim_event_notify(const sycl_shim_event *event, void (*callback)(void *),
                                        void *state, bool *out) SYCL_SHIM_NOEXCEPT;

/* Kernel bundles and kernels */

typedef struct {
  const char *text;
  sycl_shim_strings header_names;
  sycl_shim_strings header_texts;
  sycl_shim_strings options;
  sycl_shim_strings registered_names;
} sycl_shim_source;

/* A failed compilation is SYCL_SHIM_ERROR_BUILD with the log as its message. */
sycl_shim_result sycl_shim_bundle_build(const sycl_shim_context *context,
                                        const sycl_shim_source *source, sycl_shim_sink log,
                                        sycl_shim_bundle **out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_bundle_build_spirv(const sycl_shim_context *context,
                                              sycl_shim_bytes spirv, sycl_shim_strings options,
                                              sycl_shim_sink log,
                                              sycl_shim_bundle **out) SYCL_SHIM_NOEXCEPT;
/* Loads an executable SYCLBIN file that this release's compiler wrote. */
sycl_shim_result sycl_shim_bundle_load(const sycl_shim_context *context, sycl_shim_bytes syclbin,
                                       sycl_shim_bundle **out) SYCL_SHIM_NOEXCEPT;
/* Pushes the bytes of each device image: SPIR-V or PTX. */
sycl_shim_result sycl_shim_bundle_images(const sycl_shim_bundle *bundle,
                                         sycl_shim_sink out) SYCL_SHIM_NOEXCEPT;
/* Pushes the kernel's symbol, or nothing if the bundle has no such kernel. */
sycl_shim_result sycl_shim_bundle_symbol(sycl_shim_bundle *bundle, const char *name,
                                         sycl_shim_sink out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_bundle_kernel(sycl_shim_bundle *bundle, const char *name,
                                         sycl_shim_kernel **out) SYCL_SHIM_NOEXCEPT;

/* Lets launches bypass SYCL where the driver allows it, so the kernel must have no device_global.
 * Not to be called while another thread uses the kernel. */
sycl_shim_result sycl_shim_kernel_make_direct(sycl_shim_kernel *kernel) SYCL_SHIM_NOEXCEPT;

typedef struct {
  size_t work_group_size;
  size_t preferred_work_group_size_multiple;
  size_t required_work_group_size[3]; /* fastest first; zeros if the kernel requires none */
  size_t sub_group_size;
  size_t local_memory; /* SIZE_MAX if the backend does not tell */
  size_t private_memory;
} sycl_shim_kernel_limits;

sycl_shim_result sycl_shim_kernel_query(const sycl_shim_kernel *kernel,
                                        const sycl_shim_device *device,
                                        sycl_shim_kernel_limits *out) SYCL_SHIM_NOEXCEPT;

/* A driver's programs. These take only contexts and kernels of OpenCL and Level Zero. */

/* Compiles OpenCL C, on OpenCL. The options are joined with spaces; `registered_names` is ignored.
 */
sycl_shim_result sycl_shim_program_build(const sycl_shim_context *context,
                                         const sycl_shim_source *source, const char *link_options,
                                         sycl_shim_sink log,
                                         sycl_shim_program **out) SYCL_SHIM_NOEXCEPT;
/* Pushes one binary for each device of the context, as sycl_shim_program_load takes them. On Level
 * Zero all are the first device's. */
sycl_shim_result sycl_shim_program_binaries(const sycl_shim_program *program,
                                            sycl_shim_sink out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_program_load(const sycl_shim_context *context,
                                        const sycl_shim_bytes *binaries, size_t count,
                                        sycl_shim_program **out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_program_of_kernel(const sycl_shim_kernel *kernel,
                                             sycl_shim_program **out) SYCL_SHIM_NOEXCEPT;
/* Pushes the symbols of all kernels as one item, separated by semicolons. */
sycl_shim_result sycl_shim_program_symbols(const sycl_shim_program *program,
                                           sycl_shim_sink out) SYCL_SHIM_NOEXCEPT;
sycl_shim_result sycl_shim_program_kernel(const sycl_shim_program *program, const char *symbol,
                                          sycl_shim_kernel **out) SYCL_SHIM_NOEXCEPT;
/* Pushes three items for each parameter of an OpenCL C kernel: its name, its type, and one of
 * "value", "mutable", "const" and "local". */
sycl_shim_result sycl_shim_kernel_parameters(const sycl_shim_kernel *kernel,
                                             sycl_shim_sink out) SYCL_SHIM_NOEXCEPT;

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
