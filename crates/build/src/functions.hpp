// Put after describe.hpp and ahead of a user's SYCL file, to give its host functions one C type.
// src/interop/functions.rs of oneapi-rs reads the table of `oneapi_rs_row`s.
namespace sycl {
inline namespace _V1 {
class queue;
class event;
} // namespace _V1
} // namespace sycl

namespace oneapi_rs {

struct function {
  const void *description;
  // An argument is the queue's address, a pointer itself, or the address of a value's bytes.
  void (*call)(void *const *arguments, void *result);
};

template <class T> using plain = __remove_cvref(T);
template <class T> constexpr bool is_queue = __is_same(plain<T>, sycl::queue);
template <class T> constexpr bool is_nothing = __is_void(T) || __is_same(T, sycl::event);

template <class T> decltype(auto) argument(void *given) {
  if constexpr (is_queue<T>) {
    return *static_cast<plain<T> *>(given);
  } else if constexpr (__is_pointer(plain<T>)) {
    return static_cast<plain<T>>(given);
  } else {
    static_assert(__is_trivially_copyable(plain<T>),
                  "Rust can pass only the queue, pointers and plain values; wrap the function in "
                  "one that takes a pointer and a length in place of a container or a buffer");
    struct bytes {
      char all[sizeof(T)];
    };
    return __builtin_bit_cast(plain<T>, *static_cast<const bytes *>(given));
  }
}

template <auto Function, class = decltype(Function)> struct wrapped;

template <auto Function, bool NoExcept, class Result, class... Parameters>
struct wrapped<Function, Result (*)(Parameters...) noexcept(NoExcept)> {
  static_assert((is_queue<Parameters> + ... + 0) == 1, "the function must take one sycl::queue");
  static_assert(
      ((is_queue<Parameters> || !__is_lvalue_reference(Parameters) ||
        __is_const(__remove_reference_t(Parameters))) &&
       ...),
      "Rust cannot pass a reference that is not const; take a pointer, or return the value");
  static_assert(is_nothing<Result> || (__is_trivially_copyable(Result) && !__is_pointer(Result)),
                "the function must return nothing, a sycl::event or a plain value");

  // As a kernel's description, with the result as one more parameter.
  template <size Words> static constexpr text<Words> describe(const char *heading) {
    text<Words> out;
    out.field(heading);
    out.field(size(0));
    (describe_parameter<plain<Parameters>>(out), ...);
    if constexpr (is_nothing<Result>)
      describe_parameter<void>(out);
    else
      describe_parameter<plain<Result>>(out);
    return out;
  }

  template <class, size... I> struct indexed {
    static void call(void *const *arguments, [[maybe_unused]] void *result) {
      if constexpr (is_nothing<Result>) {
        Function(argument<Parameters>(arguments[I])...);
      } else {
        const Result value = Function(argument<Parameters>(arguments[I])...);
        __builtin_memcpy(result, &value, sizeof value);
      }
    }
  };
  static constexpr auto call = __make_integer_seq<indexed, size, sizeof...(Parameters)>::call;
};

template <auto Function, const char *Heading> struct row {
  using own = wrapped<Function>;
  // One word more than it fills, for the terminator.
  static constexpr auto description =
      own::template describe<own::template describe<1>(Heading).length / 8 + 1>(Heading);
  static constexpr function value = {description.words, own::call};
};

} // namespace oneapi_rs

// These are used after the user's source, so they hold no name that a macro of theirs might have.
using oneapi_rs_function = oneapi_rs::function;
template <auto Function, const char *Heading>
constexpr auto oneapi_rs_row = oneapi_rs::row<Function, Heading>::value;
