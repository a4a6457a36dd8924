// Spells out the types of parameters at compile time. This file includes nothing, so that it costs
// no time and changes no configuration.
namespace oneapi_rs {

using size = decltype(sizeof 0);

// The text of a description, eight characters to a word. Past its end only the length counts.
template <size Words> struct text {
  unsigned long words[Words] = {};
  size length = 0;

  constexpr void put(char c) {
    if (length / 8 < Words)
      words[length / 8] |= static_cast<unsigned long>(static_cast<unsigned char>(c))
                           << length % 8 * 8;
    ++length;
  }
  constexpr void digits(size number) {
    if (number >= 10)
      digits(number / 10);
    put(static_cast<char>('0' + number % 10));
  }
  constexpr void field(size number) {
    digits(number);
    put('\n');
  }
  constexpr void field(const char *start) {
    while (*start)
      put(*start++);
    put('\n');
  }
};

// Ends in "[T = the type]".
template <class T> constexpr const char *named() { return __PRETTY_FUNCTION__; }

template <class T, class = void> struct layout { static constexpr size bytes = 0, alignment = 1; };
template <class T>
struct layout<T, decltype(void(sizeof(T)), void(static_cast<T (*)[1]>(nullptr)))> {
  static constexpr size bytes = sizeof(T), alignment = alignof(T);
};

// What a parameter holds: itself, what it points to, or its first template argument.
template <class T> struct inner { using type = T; };
template <class T> struct inner<T *> { using type = T; };
template <template <class...> class Wrapper, class T, class... Rest>
struct inner<Wrapper<T, Rest...>> {
  using type = T;
};

template <class T, class Text> constexpr void describe_type(Text &out) {
  out.field(named<T>());
  out.field(layout<T>::bytes);
  out.field(layout<T>::alignment);
}

template <class T, class Text> constexpr void describe_parameter(Text &out) {
  using held = typename inner<T>::type;
  out.field(__is_pointer(T) ? __is_const(held) ? "const" : "mutable" : "value");
  out.field(layout<held>::bytes);
  describe_type<T>(out);
  describe_type<__remove_cv(__remove_all_extents(held))>(out);
}

} // namespace oneapi_rs
