// What a kernel works with: tensors, and the status that it returns.
#ifndef OPWRIGHT_KERNEL_H_
#define OPWRIGHT_KERNEL_H_

#include <cassert>
#include <cstdint>
#include <string>
#include <utility>

#include "half.h"

// With this, a Compute that nobody defined fails the build, and not the first call.
#ifdef _WIN32
#define OPWRIGHT_LOCAL
#else
#define OPWRIGHT_LOCAL __attribute__((visibility("hidden")))
#endif

namespace opwright {

/// Each but kOk stands for the OpError of the same name. The C ABI returns these numbers.
enum class Code : std::int32_t {
  kOk = 0,
  kInvalidArgument = 1,
  kUnimplemented = 2,
  kOutOfRange = 3,
  kFailedPrecondition = 4,
  kNotFound = 5,
  kResourceExhausted = 6,
  kInternal = 7,
};

/// What Compute returns: `{}` for success, or the result of a function below.
struct [[nodiscard]] Status {
  bool ok() const { return code == Code::kOk; }

  Code code = Code::kOk;
  std::string message;
};

inline Status InvalidArgument(std::string why) { return {Code::kInvalidArgument, std::move(why)}; }
inline Status Unimplemented(std::string why) { return {Code::kUnimplemented, std::move(why)}; }
inline Status OutOfRange(std::string why) { return {Code::kOutOfRange, std::move(why)}; }
inline Status FailedPrecondition(std::string why) {
  return {Code::kFailedPrecondition, std::move(why)};
}
inline Status NotFound(std::string why) { return {Code::kNotFound, std::move(why)}; }
inline Status ResourceExhausted(std::string why) {
  return {Code::kResourceExhausted, std::move(why)};
}
inline Status Internal(std::string why) { return {Code::kInternal, std::move(why)}; }

/// A view of the caller's memory, which is valid until Compute returns.
///
/// Strides count elements, and may be zero or negative. A negative axis counts from the end.
template <class T>
class Tensor {
 public:
  Tensor() = default;

  Tensor(T* data, int rank, const std::int64_t* shape, const std::int64_t* strides)
      : data_(data), rank_(rank), shape_(shape), strides_(strides) {
    for (int axis = rank - 1; axis >= 0; axis--) {
      is_contiguous_ &= shape[axis] == 1 || strides[axis] == size_;
      size_ *= shape[axis];
    }
  }

  T* data() const { return data_; }
  int rank() const { return rank_; }
  /// The number of elements.
  std::int64_t size() const { return size_; }
  std::int64_t size(int axis) const { return shape_[FromFront(axis)]; }
  std::int64_t stride(int axis) const { return strides_[FromFront(axis)]; }
  /// Whether data() has the elements in row-major order, with no gaps.
  bool is_contiguous() const { return is_contiguous_; }

  /// The element at one index for each axis.
  template <class... Index>
  T& operator()(Index... index) const {
    assert(static_cast<int>(sizeof...(index)) == rank_);
    [[maybe_unused]] const std::int64_t* stride = strides_;
    std::int64_t offset = 0;
    ((offset += static_cast<std::int64_t>(index) * *stride++), ...);
    return data_[offset];
  }

  /// The element at a position in row-major order, whatever the strides.
  T& operator[](std::int64_t position) const {
    return data_[is_contiguous_ ? position : Offset(position, rank_)];
  }

  /// The start of a row of the last axis, with all the other axes counted as one.
  T* row(std::int64_t position) const {
    if (rank_ == 0 || size_ == 0) return data_;
    return data_ + (is_contiguous_ ? position * size(-1) : Offset(position, rank_ - 1));
  }

  /// The element that meets `like[position]` when this is broadcast to the shape of `like`.
  template <class U>
  T& broadcast(std::int64_t position, const Tensor<U>& like) const {
    std::int64_t offset = 0;
    for (int axis = -1; axis >= -rank_; axis--) {
      if (size(axis) != 1) offset += position % like.size(axis) * stride(axis);
      position /= like.size(axis);
    }
    return data_[offset];
  }

 private:
  int FromFront(int axis) const {
    assert(-rank_ <= axis && axis < rank_);
    return axis < 0 ? axis + rank_ : axis;
  }

  // Of a row-major position within the first `axes` axes.
  std::int64_t Offset(std::int64_t position, int axes) const {
    std::int64_t offset = 0;
    for (int axis = axes - 1; axis > 0; axis--) {
      offset += position % shape_[axis] * strides_[axis];
      position /= shape_[axis];
    }
    return axes > 0 ? offset + position * strides_[0] : 0;
  }

  T* data_ = nullptr;
  int rank_ = 0;
  const std::int64_t* shape_ = nullptr;
  const std::int64_t* strides_ = nullptr;
  std::int64_t size_ = 1;
  bool is_contiguous_ = true;
};

}  // namespace opwright

#endif  // OPWRIGHT_KERNEL_H_
