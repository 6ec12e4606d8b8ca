// The 16-bit floats. They only store a value: arithmetic on them is done in float.
#ifndef OPWRIGHT_HALF_H_
#define OPWRIGHT_HALF_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace opwright {
namespace detail {

inline std::uint32_t BitsOf(float value) {
  std::uint32_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

inline float FloatOf(std::uint32_t bits) {
  float value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

// An inexact result gets an odd last bit, so that a second rounding meets no false tie.
inline float RoundToOdd(double value) {
  const float nearest = static_cast<float>(value);
  const std::uint32_t bits = BitsOf(nearest);
  if (bits & 1 || !(nearest < value || nearest > value)) return nearest;
  return FloatOf((nearest > value) == (value > 0) ? bits - 1 : bits + 1);
}

struct HalfFormat {
  static constexpr int kFractionBits = 10;
  static constexpr std::uint32_t kBiasDifference = (127 - 15) << 23;

  static float Widen(std::uint32_t bits) {
    const std::uint32_t sign = (bits & 0x8000) << 16, rest = bits & 0x7fff;
    if (rest >= 0x7c00) return FloatOf(sign | 0x7f800000 | rest << 13);
    if (rest >= 0x0400) return FloatOf(sign | ((rest << 13) + kBiasDifference));
    return FloatOf(sign | BitsOf(static_cast<float>(rest) * 0x1p-24f));
  }

  static std::uint32_t Narrow(std::uint32_t bits) {
    const std::uint32_t sign = bits >> 16 & 0x8000, rest = bits & 0x7fffffff;
    if (rest > 0x7f800000) return sign | 0x7e00;
    if (rest >= BitsOf(65520.0f)) return sign | 0x7c00;
    // Floats near 0.5 are as far apart as subnormal halves, so the sum does the rounding.
    if (rest < BitsOf(0x1p-14f)) return sign | (BitsOf(FloatOf(rest) + 0.5f) - BitsOf(0.5f));
    return sign | (rest - kBiasDifference + 0x0fff + (rest >> 13 & 1)) >> 13;
  }
};

struct BFloat16Format {
  static constexpr int kFractionBits = 7;

  static float Widen(std::uint32_t bits) { return FloatOf(bits << 16); }

  static std::uint32_t Narrow(std::uint32_t bits) {
    if ((bits & 0x7fffffff) > 0x7f800000) return bits >> 16 | 0x0040;
    return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }
};

}  // namespace detail

/// Converts to float, and from any number by rounding to the nearest, ties to even.
template <class Format>
class Float16 {
 public:
  Float16() = default;

  template <class T, class = std::enable_if_t<std::is_convertible_v<T, float>>>
  Float16(T value) {
    const float wide = std::is_same_v<T, float> ? static_cast<float>(value)
                                                : detail::RoundToOdd(static_cast<double>(value));
    bits_ = static_cast<std::uint16_t>(Format::Narrow(detail::BitsOf(wide)));
  }

  static constexpr Float16 FromBits(int bits) { return Float16(bits, nullptr); }

  operator float() const { return Format::Widen(bits_); }

  Float16& operator+=(float other) { return *this = *this + other; }
  Float16& operator-=(float other) { return *this = *this - other; }
  Float16& operator*=(float other) { return *this = *this * other; }
  Float16& operator/=(float other) { return *this = *this / other; }

 private:
  constexpr Float16(int bits, std::nullptr_t) : bits_(static_cast<std::uint16_t>(bits)) {}

  std::uint16_t bits_;
};

using Half = Float16<detail::HalfFormat>;
using BFloat16 = Float16<detail::BFloat16Format>;

/// The type to compute in: float for the 16-bit floats, and T itself for any other.
template <class T>
using Wide = std::conditional_t<std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>, float, T>;

}  // namespace opwright

template <class Format>
struct std::numeric_limits<opwright::Float16<Format>> {
 private:
  using T = opwright::Float16<Format>;
  static constexpr int kUnit = 1 << Format::kFractionBits;  // of the exponent's field
  static constexpr int kInfinity = 0x8000 - kUnit;
  static constexpr int kOne = 0x4000 - kUnit;

 public:
  static constexpr bool is_specialized = true, is_signed = true, is_integer = false;
  static constexpr bool has_infinity = true, has_quiet_NaN = true;
  static constexpr int radix = 2, digits = Format::kFractionBits + 1;

  // The parentheses keep Windows' min and max macros away.
  static constexpr T(min)() { return T::FromBits(kUnit); }
  static constexpr T(max)() { return T::FromBits(kInfinity - 1); }
  static constexpr T lowest() { return T::FromBits(0x8000 | (kInfinity - 1)); }
  static constexpr T denorm_min() { return T::FromBits(1); }
  static constexpr T epsilon() { return T::FromBits(kOne - Format::kFractionBits * kUnit); }
  static constexpr T infinity() { return T::FromBits(kInfinity); }
  static constexpr T quiet_NaN() { return T::FromBits(kInfinity | kUnit / 2); }
};

#endif  // OPWRIGHT_HALF_H_
