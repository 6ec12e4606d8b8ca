#include <cmath>

#include "llm_ops/swiglu.h"

template <class T>
opwright::Status llm_ops::SwiGlu::Compute(Args<T>& a, const Attrs&) {
  const int64_t step = a.x.stride(-1);
  for (int64_t r = 0; r < a.B; r++) {
    const T* x = a.x.row(r);
    T* y = a.y.row(r);
    for (int64_t i = 0; i < a.D; i++) {
      const opwright::Wide<T> gate = x[i * step], value = x[(a.D + i) * step];
      y[i] = gate / (1 + std::exp(-gate)) * value;
    }
  }
  return {};
}
