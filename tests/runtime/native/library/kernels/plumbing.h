#include <chrono>
#include <sstream>
#include <stdexcept>

#include "in_cpp/echo.h"
#include "in_cpp/perform.h"

struct Printer {
  template <class T>
  void operator()(const T& value) { stream << value << ' '; }
  void operator()(const opwright::Number& n) {
    n.is_integer ? (*this)(n.integer) : (*this)(std::to_string(n.real) + "+" + std::to_string(n.imag));
  }
  template <class T>
  void operator()(const std::optional<T>& value) { value ? (*this)(*value) : (*this)("none"); }
  template <class T>
  void operator()(const std::vector<T>& items) {
    stream << "[ ";
    for (const T& item : items) (*this)(item);
    stream << "] ";
  }

  std::ostringstream stream;
};

// Both rows of the output get the sizes and attrs as text.
opwright::Status in_cpp::Echo::Compute(Args& a, const Attrs& attrs) {
  Printer printer;
  const auto print = [&](const auto&... values) { (printer(values), ...); };
  print(a.errno_.has_value(), a.EOF_, a.R, attrs.new_, attrs.NULL_, attrs.flag_, attrs.text_,
        attrs.number_, attrs.shape_, attrs.absent_, attrs.ints_, attrs.flags_, attrs.texts_,
        attrs.dtypes_, attrs.shapes_, attrs.axis_);
  const std::string text = printer.stream.str();
  a.K = text.size();
  for (int64_t i = 0; i < a.K; i++) a.union_(0, i) = a.union_(1, i) = text[i];
  return {};
}

opwright::Status in_cpp::Perform::Compute(Args& a, const Attrs& attrs) {
  const std::string& act = attrs.act_;
  if (act == "refuse") return opwright::InvalidArgument("no \xff");
  if (act == "run out") return opwright::OutOfRange(std::string(5000, 'x'));
  if (act == "throw a status") throw opwright::NotFound("thrown");
  if (act == "throw invalid_argument") throw std::invalid_argument("thrown");
  if (act == "throw runtime_error") throw std::runtime_error("thrown");
  if (act == "throw bad_alloc") throw std::bad_alloc();
  if (act == "throw an int") throw 1;
  if (act == "forget K") return {};
  if (act == "drop") {
    a.seeds.reset();
    return {};
  }
  if (act == "wait") {
    volatile int32_t* signals = a.signals.data();
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    for (signals[0] = 1; !signals[1];) {
      if (std::chrono::steady_clock::now() > end) return opwright::Internal("nobody answered");
    }
  }
  a.K = act == "exceed K" ? 3 : 1;
  (*a.seeds)(0) = a.seed;
  return {};
}
