#ifndef OPWRIGHT_NUMBER_H_
#define OPWRIGHT_NUMBER_H_

#include <cstdint>
#include <type_traits>

namespace opwright {

/// The value of a `number` attr: a bool, an integer, a real or a complex number.
struct Number {
  Number() = default;

  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  Number(T value) : is_integer(std::is_integral_v<T>), real(static_cast<double>(value)) {
    if constexpr (std::is_integral_v<T>) integer = static_cast<std::int64_t>(value);
  }

  /// As an element of a tensor. An integer keeps all of its 64 bits.
  template <class T>
  T As() const {
    if constexpr (std::is_constructible_v<T, double, double>) {
      return T(real, imag);
    } else {
      return is_integer ? static_cast<T>(integer) : static_cast<T>(real);
    }
  }

  bool is_integer = true;
  std::int64_t integer = 0;
  double real = 0;
  double imag = 0;
};

}  // namespace opwright

#endif  // OPWRIGHT_NUMBER_H_
