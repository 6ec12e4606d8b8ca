// What the generated entry points use to turn a call of the C ABI into one of Compute.
#ifndef OPWRIGHT_ENTRY_H_
#define OPWRIGHT_ENTRY_H_

#include <cstdio>
#include <new>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "abi.h"
#include "kernel.h"
#include "number.h"

namespace opwright::entry {

template <class T>
constexpr int TypeCode() {
  if (std::is_same_v<T, bool>) return kDLBool;
  if (std::is_integral_v<T>) return std::is_signed_v<T> ? kDLInt : kDLUInt;
  if (std::is_same_v<T, BFloat16>) return kDLBfloat;
  return std::is_floating_point_v<Wide<T>> ? kDLFloat : kDLComplex;
}

/// Whether the call's dtype attrs stand for these types.
template <class... Types>
bool Has(const OpwrightCall& call) {
  [[maybe_unused]] const DLDataType* dtype = call.dtypes;
  return ((dtype->code == TypeCode<Types>() && dtype++->bits == 8 * sizeof(Types)) && ...);
}

template <class T>
void Read(const OpwrightArgument& from, Tensor<T>& to) {
  const DLTensor& tensor = *from.tensors;
  void* data = static_cast<char*>(tensor.data) + tensor.byte_offset;
  to = Tensor<T>(static_cast<T*>(data), tensor.ndim, tensor.shape, tensor.strides);
}

template <class T>
void Read(const OpwrightArgument& from, std::vector<T>& to) {
  for (std::int64_t i = 0; i < from.count; i++) {
    Read(OpwrightArgument{from.tensors + i, 1}, to.emplace_back());
  }
}

template <class T>
void Read(const OpwrightArgument& from, std::optional<T>& to) {
  if (from.count >= 0) Read(from, to.emplace());
}

inline void Read(const OpwrightValue& from, bool& to) { to = from.integer != 0; }
inline void Read(const OpwrightValue& from, double& to) { to = from.real; }

inline void Read(const OpwrightValue& from, std::int64_t& to) {
  to = from.kind == kOpwrightNone ? -1 : from.integer;
}

inline void Read(const OpwrightValue& from, std::string& to) {
  to.assign(from.text, static_cast<std::size_t>(from.integer));
}

inline void Read(const OpwrightValue& from, Number& to) {
  to = from.kind == kOpwrightInteger ? Number(from.integer) : Number(from.real);
  to.imag = from.imag;
}

template <class T>
void Read(const OpwrightValue& from, std::optional<T>& to);

template <class T>
void Read(const OpwrightValue& from, std::vector<T>& to) {
  to.clear();
  for (std::int64_t i = 0; i < from.integer; i++) {
    T item{};
    Read(from.items[i], item);
    to.push_back(std::move(item));
  }
}

template <class T>
void Read(const OpwrightValue& from, std::optional<T>& to) {
  to.reset();
  if (from.kind != kOpwrightNone) Read(from, to.emplace());
}

inline std::int32_t Report(OpwrightCall* call, Code code, const char* message) {
  if (code != Code::kOk) std::snprintf(call->message, sizeof call->message, "%s", message);
  return static_cast<std::int32_t>(code);
}

/// Lets no exception cross the C ABI.
template <Status (*kRun)(OpwrightCall&)>
std::int32_t Guarded(OpwrightCall* call) {
  if (call->device.device_type != kDLCPU) {
    return Report(call, Code::kUnimplemented, "the kernel runs only on the CPU");
  }
  try {
    const Status status = kRun(*call);
    return Report(call, status.code, status.message.c_str());
  } catch (const Status& status) {
    return Report(call, status.ok() ? Code::kInternal : status.code, status.message.c_str());
  } catch (const std::bad_alloc&) {
    return Report(call, Code::kResourceExhausted, "there is not enough memory");
  } catch (const std::invalid_argument& error) {
    return Report(call, Code::kInvalidArgument, error.what());
  } catch (const std::exception& error) {
    return Report(call, Code::kInternal, error.what());
  } catch (...) {
    return Report(call, Code::kInternal, "the kernel threw what is no std::exception");
  }
}

}  // namespace opwright::entry

#endif  // OPWRIGHT_ENTRY_H_
