#include "in_cpp/accumulate.h"
#include "in_cpp/affine.h"
#include "in_cpp/convert.h"

template <class T>
opwright::Status in_cpp::Affine::Compute(Args<T>& a, const Attrs&) {
  for (int64_t r = 0; r < a.B; r++) {
    const T* x = a.x.row(r);
    int64_t negatives = 0;
    for (int64_t i = 0; i < a.D; i++) {
      const opwright::Wide<T> value = x[i * a.x.stride(-1)];
      const auto product = value * a.weight(i);
      a.y.row(r)[i] = a.bias ? product + a.bias->broadcast(r * a.D + i, a.y) : product;
      negatives += value < 0;
    }
    if (a.negatives) (*a.negatives)[r] = negatives;
  }
  return {};
}

template <class T>
opwright::Status in_cpp::Accumulate::Compute(Args<T>& a, const Attrs& attrs) {
  for (size_t n = 0; n < a.terms.size(); n++) {
    for (int64_t i = 0; i < a.S; i++) {
      a.partial_sums[n][i] = a.total[i] += a.terms[n][i] + attrs.step_.As<T>();
    }
  }
  return {};
}

template <class From, class To>
opwright::Status in_cpp::Convert::Compute(Args<From, To>& a, const Attrs&) {
  for (int64_t i = 0; i < a.x.size(); i++) a.y[i] = static_cast<To>(a.x[i]);
  using L = std::numeric_limits<To>;
  To* next = a.limits.data();
  for (To limit : {L::lowest(), L::max(), L::min(), L::denorm_min(), L::epsilon(), L::infinity(),
                   L::quiet_NaN()}) {
    *next++ = limit;
  }
  return {};
}
