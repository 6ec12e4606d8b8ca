#include <algorithm>
#include <cmath>

#include "llm_ops/rms_norm.h"

template <class T>
opwright::Status llm_ops::RmsNorm::Compute(Args<T>& a, const Attrs& attrs) {
  const int64_t step = a.x.stride(-1);
  for (int64_t r = 0; r < a.B; r++) {
    const T* x = a.x.row(r);
    T* y = a.y.row(r);
    double squares = 0;  // a float would lose the end of a long row
    for (int64_t i = 0; i < a.D; i++) squares += double(x[i * step]) * x[i * step];
    const float rstd = 1 / std::sqrt(squares / std::max<int64_t>(a.D, 1) + attrs.epsilon_);
    for (int64_t i = 0; i < a.D; i++) {
      const float scaled = x[i * step] * rstd * a.weight(i);
      y[i] = a.bias ? scaled + (*a.bias)(i) : scaled;
    }
    a.rstd[r] = rstd;
  }
  return {};
}
