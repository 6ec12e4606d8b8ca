#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "llm_ops/nms.h"

namespace detection {

struct Box {
  double x1, y1, x2, y2;

  double Area() const { return std::max(x2 - x1, 0.0) * std::max(y2 - y1, 0.0); }
};

inline bool Overlap(const Box& a, const Box& b, double iou_threshold) {
  const Box both = {std::max(a.x1, b.x1), std::max(a.y1, b.y1), std::min(a.x2, b.x2),
                    std::min(a.y2, b.y2)};
  return both.Area() > iou_threshold * (a.Area() + b.Area() - both.Area());
}

}  // namespace detection

template <class T>
opwright::Status llm_ops::Nms::Compute(Args<T>& a, const Attrs& attrs) {
  std::vector<int64_t> order(a.N);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int64_t i, int64_t j) {
    const double first = a.scores(i), second = a.scores(j);
    return first > second || (std::isnan(second) && !std::isnan(first));  // NaN goes last
  });

  std::vector<detection::Box> kept;
  for (const int64_t i : order) {
    const detection::Box box = {a.boxes(i, 0), a.boxes(i, 1), a.boxes(i, 2), a.boxes(i, 3)};
    const auto hides = [&](const detection::Box& better) {
      return detection::Overlap(better, box, attrs.iou_threshold_);
    };
    if (std::none_of(kept.begin(), kept.end(), hides)) {
      a.kept(kept.size()) = i;
      kept.push_back(box);
    }
  }
  a.K = kept.size();
  return {};
}
