// The library's entry points as a Python module, which the runtime's `native` package calls.
// It uses only the stable ABI and the buffer protocol, so it serves every Python from 3.11.
#ifndef Py_LIMITED_API
#define Py_LIMITED_API 0x030B0000
#endif
#include <Python.h>

#include <cstdint>
#include <memory>
#include <new>
#include <vector>

#include "opwright/abi.h"

extern "C" OPWRIGHT_EXPORT const OpwrightEntry* const* OPWRIGHT_ENTRIES();

namespace {

constexpr std::int32_t kUnaligned = -1;
constexpr DLDevice kCpu = {kDLCPU, 0};

struct PythonError {};  // thrown once Python's own exception is set

struct Release {
  void operator()(PyObject* object) const { Py_DecRef(object); }
};
using Owned = std::unique_ptr<PyObject, Release>;

Owned Own(PyObject* object) {
  if (object == nullptr) throw PythonError();
  return Owned(object);
}

void Require(bool holds, const char* message) {
  if (holds) return;
  PyErr_SetString(PyExc_TypeError, message);
  throw PythonError();
}

struct Items {
  explicit Items(const OpwrightValue& list)
      : first(list.items), count(list.kind == kOpwrightList ? list.integer : 0) {}
  const OpwrightValue* begin() const { return first; }
  const OpwrightValue* end() const { return first + count; }

  const OpwrightValue* first;
  std::int64_t count;
};

DLDataType DataType(const OpwrightValue& pair) {
  return {static_cast<std::uint8_t>(pair.items[0].integer),
          static_cast<std::uint8_t>(pair.items[1].integer), 1};
}

// All of a checked call but its arrays. It never changes, so threads may share it.
struct Plan {
  struct Argument {
    std::int64_t count = -1;
    bool is_list = false, is_written = false;
  };

  // `description` is (inputs, outputs, dtypes, attrs, sizes, whether to report success).
  Plan(const OpwrightEntry* entry, PyObject* description)
      : entry(entry), source(Py_NewRef(description)) {
    const OpwrightValue* parts = Convert(description).items;
    for (const OpwrightValue& input : Items(parts[0])) AddArgument(input);
    input_count = arguments.size();
    for (const OpwrightValue& output : Items(parts[1])) AddArgument(output);
    for (const OpwrightValue& dtype : Items(parts[2])) dtypes.push_back(DataType(dtype));
    attrs = parts[3].items;
    for (const OpwrightValue& size : Items(parts[4])) sizes.push_back(size.integer);
    reports_success = parts[5].integer != 0;
  }

  // None, or (is a list, is written, dtype, the shape of each tensor).
  void AddArgument(const OpwrightValue& value) {
    Argument& argument = arguments.emplace_back();
    if (value.kind == kOpwrightNone) return;
    const OpwrightValue* parts = value.items;
    argument = {parts[3].integer, parts[0].integer != 0, parts[1].integer != 0};
    for (const OpwrightValue& shape : Items(parts[3])) {
      std::vector<std::int64_t>& kept = shapes.emplace_back();
      for (const OpwrightValue& size : Items(shape)) kept.push_back(size.integer);
      const auto rank = static_cast<std::int32_t>(kept.size());
      tensors.push_back({nullptr, kCpu, rank, DataType(parts[2]), kept.data(), nullptr, 0});
      axis_count += kept.size();
    }
  }

  OpwrightValue Convert(PyObject* object) {
    OpwrightValue value{};
    if (PyLong_Check(object)) {
      value.kind = kOpwrightInteger;
      value.integer = PyLong_AsLongLong(object);
    } else if (PyFloat_Check(object) || PyComplex_Check(object)) {
      value.kind = kOpwrightReal;
      value.real = PyComplex_RealAsDouble(object);
      value.imag = PyComplex_ImagAsDouble(object);
    } else if (PyBytes_Check(object)) {
      value.kind = kOpwrightText;
      value.integer = PyBytes_Size(object);
      value.text = PyBytes_AsString(object);
    } else if (PyTuple_Check(object)) {
      std::vector<OpwrightValue> items;
      value.kind = kOpwrightList;
      value.integer = PyTuple_Size(object);
      for (Py_ssize_t i = 0; i < value.integer; i++) {
        items.push_back(Convert(PyTuple_GetItem(object, i)));
      }
      value.items = lists.emplace_back(std::move(items)).data();
    } else {
      Require(object == Py_None, "a plan holds only None, numbers, bytes and tuples");
    }
    if (PyErr_Occurred()) throw PythonError();
    return value;
  }

  const OpwrightEntry* entry;
  Owned source;  // owns the attrs' text
  std::vector<std::vector<OpwrightValue>> lists;
  std::vector<std::vector<std::int64_t>> shapes;
  std::vector<Argument> arguments;  // the inputs, and then the outputs
  std::vector<DLTensor> tensors;    // without their data and strides
  std::vector<DLDataType> dtypes;
  std::vector<std::int64_t> sizes;
  const OpwrightValue* attrs = nullptr;
  std::size_t input_count = 0, axis_count = 0;
  bool reports_success = false;
};

// Holds the memory of one call's arrays, and describes it as DLTensors.
class Buffers {
 public:
  explicit Buffers(const Plan& plan) : tensors_(plan.tensors), strides_(plan.axis_count) {
    views_.reserve(tensors_.size());
  }

  ~Buffers() {
    for (Py_buffer& view : views_) PyBuffer_Release(&view);
  }

  // `entry` is None, an array or a list of arrays.
  OpwrightArgument Take(const Plan::Argument& argument, PyObject* entry) {
    const OpwrightArgument taken = {tensors_.data() + views_.size(), argument.count};
    for (Py_ssize_t i = 0; i < argument.count; i++) {
      const Owned item = argument.is_list ? Own(PySequence_GetItem(entry, i)) : nullptr;
      TakeArray(item ? item.get() : entry, argument.is_written);
    }
    return taken;
  }

  bool are_aligned() const { return are_aligned_; }

 private:
  void TakeArray(PyObject* array, bool is_written) {
    DLTensor& tensor = tensors_[views_.size()];
    Py_buffer& view = views_.emplace_back();
    // numpy has no format for bfloat16, so none is asked for.
    if (PyObject_GetBuffer(array, &view, is_written ? PyBUF_STRIDED : PyBUF_STRIDES) != 0) {
      throw PythonError();
    }
    const Py_ssize_t bytes = tensor.dtype.bits / 8;
    const char* mismatch = "an array differs from the call that was checked";
    Require(view.ndim == tensor.ndim && view.itemsize == bytes, mismatch);
    tensor.data = view.buf;
    tensor.strides = strides_.data() + axes_taken_;
    axes_taken_ += tensor.ndim;
    const Py_ssize_t alignment = tensor.dtype.code == kDLComplex ? bytes / 2 : bytes;
    bool is_aligned = reinterpret_cast<std::uintptr_t>(view.buf) % alignment == 0;
    for (int axis = 0; axis < view.ndim; axis++) {
      Require(view.shape[axis] == tensor.shape[axis], mismatch);
      tensor.strides[axis] = view.strides[axis] / bytes;
      is_aligned &= view.shape[axis] == 1 || view.strides[axis] % bytes == 0;
    }
    are_aligned_ &= is_aligned || view.len == 0;
  }

  std::vector<DLTensor> tensors_;
  std::vector<std::int64_t> strides_;
  std::vector<Py_buffer> views_;
  std::size_t axes_taken_ = 0;
  bool are_aligned_ = true;
};

void Append(const Owned& list, PyObject* item) {
  if (PyList_Append(list.get(), Own(item).get()) != 0) throw PythonError();
}

Owned Names(const char* const* name) {
  Owned names = Own(PyList_New(0));
  for (; *name != nullptr; name++) Append(names, PyUnicode_FromString(*name));
  return names;
}

// entries() gives (digest, names of dtypes, of attrs, of sizes) for each.
PyObject* Entries(PyObject* const*, Py_ssize_t) {
  Owned found = Own(PyList_New(0));
  for (auto each = OPWRIGHT_ENTRIES(); *each != nullptr; each++) {
    const OpwrightEntry& entry = **each;
    Append(found, Py_BuildValue("sOOO", entry.digest, Names(entry.dtypes).get(),
                                Names(entry.attrs).get(), Names(entry.sizes).get()));
  }
  return found.release();
}

void DeletePlan(PyObject* capsule) {
  delete static_cast<Plan*>(PyCapsule_GetPointer(capsule, nullptr));
}

// plan(the entry's position, description)
PyObject* MakePlan(PyObject* const* args, Py_ssize_t count) {
  Require(count == 2, "plan takes 2 arguments");
  auto plan = std::make_unique<Plan>(OPWRIGHT_ENTRIES()[PyLong_AsSize_t(args[0])], args[1]);
  Owned capsule = Own(PyCapsule_New(plan.get(), nullptr, DeletePlan));
  static_cast<void>(plan.release());
  return capsule.release();
}

// run(plan, seed, a tuple of inputs, a list of outputs) gives None if there is nothing to
// tell, and else (code, message, sizes, whether each output exists).
PyObject* Run(PyObject* const* args, Py_ssize_t count) {
  Require(count == 4, "run takes 4 arguments");
  const auto* plan = static_cast<const Plan*>(PyCapsule_GetPointer(args[0], nullptr));
  OpwrightCall call;
  call.seed = PyLong_AsUnsignedLongLong(args[1]);
  if (PyErr_Occurred()) throw PythonError();

  Buffers buffers(*plan);
  std::vector<OpwrightArgument> arguments(plan->arguments.size());
  const std::size_t inputs = plan->input_count;
  for (std::size_t i = 0; i < arguments.size(); i++) {
    PyObject* entry =
        i < inputs ? PyTuple_GetItem(args[2], i) : PyList_GetItem(args[3], i - inputs);
    if (entry == nullptr) throw PythonError();
    arguments[i] = buffers.Take(plan->arguments[i], entry);
  }
  std::vector<std::int64_t> sizes = plan->sizes;
  call.inputs = arguments.data();
  call.outputs = arguments.data() + inputs;
  call.dtypes = plan->dtypes.data();
  call.attrs = plan->attrs;
  call.sizes = sizes.data();
  call.device = kCpu;
  call.stream = nullptr;
  call.message[0] = '\0';

  std::int32_t code = kUnaligned;
  if (buffers.are_aligned()) {
    PyThreadState* state = PyEval_SaveThread();
    code = plan->entry->run(&call);
    PyEval_RestoreThread(state);
  }
  if (code == 0 && !plan->reports_success) return Py_NewRef(Py_None);

  const Owned found = Own(PyList_New(0)), exist = Own(PyList_New(0));
  for (const std::int64_t size : sizes) Append(found, PyLong_FromLongLong(size));
  for (std::size_t i = inputs; i < arguments.size(); i++) {
    Append(exist, PyBool_FromLong(arguments[i].count >= 0));
  }
  return Py_BuildValue("iyOO", code, call.message, found.get(), exist.get());
}

template <PyObject* (*kFunction)(PyObject* const*, Py_ssize_t)>
PyObject* Guarded(PyObject*, PyObject* const* args, Py_ssize_t count) {
  try {
    return kFunction(args, count);
  } catch (const PythonError&) {
    return nullptr;
  } catch (const std::bad_alloc&) {
    return PyErr_NoMemory();
  }
}

template <PyObject* (*kFunction)(PyObject* const*, Py_ssize_t)>
PyMethodDef Method(const char* name) {
  const auto untyped = reinterpret_cast<void (*)()>(&Guarded<kFunction>);
  return {name, reinterpret_cast<PyCFunction>(untyped), METH_FASTCALL, nullptr};
}

PyMethodDef methods[] = {Method<Entries>("entries"), Method<MakePlan>("plan"), Method<Run>("run"), {}};
PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "__native", nullptr, 0, methods, nullptr, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC PyInit___native() { return PyModuleDef_Init(&definition); }
