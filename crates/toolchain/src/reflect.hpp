// Put after describe.hpp and ahead of a user's SYCL source, so that the compiler itself describes
// each kernel.
//
// No runtime reports a kernel's parameter types. So a description is spelled out at compile time
// and becomes the template arguments of an empty kernel, whose symbol is then read from the device
// image.
namespace oneapi_rs {

constexpr bool equal(const char *a, const char *b) {
  return *a == *b && (!*a || equal(a + 1, b + 1));
}

// C++ cannot read a function's attributes, except for its alignment. So each kernel gets an
// alignment that encodes its kind: 256 for a single task, and 256 << D for D dimensions.
template <class... T> constexpr size mark(T...) { return 1; }
constexpr size mark(const char *property, int value) {
  return equal(property, "sycl-nd-range-kernel")      ? 256 << value
         : equal(property, "sycl-single-task-kernel") ? 256
                                                      : 1;
}
#define add_ir_attributes_function(...)                                                            \
  add_ir_attributes_function(__VA_ARGS__),                                                         \
      gnu::aligned(::oneapi_rs::mark(__VA_ARGS__)) ONEAPI_RS_NEEDS

// A kernel that claims to need no optional feature gets a warning for each that it uses.
#ifdef ONEAPI_RS_TELL_NEEDS
#define ONEAPI_RS_NEEDS , sycl::device_has()
#else
#define ONEAPI_RS_NEEDS
#endif

template <size Words, class Result, class... Parameters>
constexpr text<Words> oneapi_rs_describe(const char *heading, size marks,
                                         Result (*)(Parameters...)) {
  text<Words> out;
  out.field(heading);
  out.field(marks);
  (describe_parameter<Parameters>(out), ...);
  return out;
}

template <unsigned long...> struct words {};

template <class Kernel> struct encoded {
  static constexpr size count = (Kernel::template oneapi_rs_get<1>().length + 7) / 8;
#ifndef __NVPTX__
  // A word takes up to 23 characters of the symbol, and SPIR-V's writer ends the process at one of
  // 256 KiB.
  static_assert(count <= 88 * 1024 / 8,
                "the kernel's description is over the limit of 88 KiB; give it fewer parameters "
                "(600 numbers fit), or types with shorter names");
#endif
  static constexpr text<count> all = Kernel::template oneapi_rs_get<count>();
  template <class, size... I> struct expand { using type = words<all.words[I]...>; };
  using type = typename __make_integer_seq<expand, size, count>::type;
};

} // namespace oneapi_rs

using oneapi_rs::oneapi_rs_describe;
template <class Kernel> using oneapi_rs_encoded = typename oneapi_rs::encoded<Kernel>::type;

template <class Words>
[[__sycl_detail__::add_ir_attributes_function("sycl-single-task-kernel", 0)]] void
oneapi_rs_description(int *) {}

// `alignof` takes no function, but this folds to a constant exactly when the alignment is known.
#define ONEAPI_RS_ALIGNED(bytes, ...)                                                              \
  __builtin_constant_p(__builtin_is_aligned((const char *)&__VA_ARGS__, bytes))
// 0 for a function that is no kernel, else 1 more than its dimensions.
#define ONEAPI_RS_MARKS(...)                                                                       \
  (ONEAPI_RS_ALIGNED(256, __VA_ARGS__) + ONEAPI_RS_ALIGNED(512, __VA_ARGS__) +                     \
   ONEAPI_RS_ALIGNED(1024, __VA_ARGS__) + ONEAPI_RS_ALIGNED(2048, __VA_ARGS__))

// This expands after the user's source, so it holds no name that a macro of theirs might have.
#define ONEAPI_RS_DESCRIBE(id, heading, ...)                                                       \
  struct oneapi_rs_kernel_##id {                                                                   \
    template <unsigned long oneapi_rs_words> static constexpr auto oneapi_rs_get() {               \
      return oneapi_rs_describe<oneapi_rs_words>(heading, ONEAPI_RS_MARKS(__VA_ARGS__),            \
                                                 static_cast<decltype(&__VA_ARGS__)>(nullptr));    \
    }                                                                                              \
  };                                                                                               \
  template void oneapi_rs_description<oneapi_rs_encoded<oneapi_rs_kernel_##id>>(int *);
