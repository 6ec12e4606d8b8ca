/* The C ABI of a library's kernels. It knows no Python, and checks no rule: the caller
 * holds each call to its spec, and allocates the outputs. */
#ifndef OPWRIGHT_ABI_H_
#define OPWRIGHT_ABI_H_

#include <stdint.h>

/* DLPack's structs. A file that also needs dlpack.h must include that first. */
#ifndef DLPACK_DLPACK_H_
enum { kDLCPU = 1 };
enum { kDLInt = 0, kDLUInt = 1, kDLFloat = 2, kDLBfloat = 4, kDLComplex = 5, kDLBool = 6 };

typedef struct {
  int32_t device_type;
  int32_t device_id;
} DLDevice;

typedef struct {
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;
} DLDataType;

typedef struct {
  void* data;
  DLDevice device;
  int32_t ndim;
  DLDataType dtype;
  int64_t* shape;
  int64_t* strides; /* in elements; never null unless ndim is 0 */
  uint64_t byte_offset;
} DLTensor;
#endif

/* One input or output of the spec. */
typedef struct {
  DLTensor* tensors;
  int64_t count; /* 1 unless it is a list; -1 if it is absent, or the kernel drops it */
} OpwrightArgument;

enum {
  kOpwrightNone,
  kOpwrightInteger, /* a bool too */
  kOpwrightReal,    /* a complex number too */
  kOpwrightText,    /* a dtype's name too */
  kOpwrightList     /* a shape too, with None for an unknown size */
};

/* An attr's value. */
typedef struct OpwrightValue {
  int32_t kind;
  int64_t integer; /* for text or a list, its length */
  double real, imag;
  const char* text;
  const struct OpwrightValue* items;
} OpwrightValue;

typedef struct {
  OpwrightArgument* inputs; /* in the spec's order */
  OpwrightArgument* outputs;
  const DLDataType* dtypes; /* these three in the order of the entry's names */
  const OpwrightValue* attrs;
  int64_t* sizes; /* a run's is its product; the kernel sets the dynamic ones */
  uint64_t seed;
  DLDevice device;
  void* stream;
  char message[1024]; /* why it failed */
} OpwrightCall;

/* A library exports NAME_entries(), which gives a list of pointers to these. */
typedef struct {
  const char* op;
  const char* digest;        /* of the spec that it was compiled for */
  const char* const* dtypes; /* each list, that of entries too, ends with a null */
  const char* const* attrs;
  const char* const* sizes;
  int32_t (*run)(OpwrightCall* call); /* gives an opwright::Code, and never throws */
} OpwrightEntry;

#ifdef _WIN32
#define OPWRIGHT_EXPORT __declspec(dllexport)
#else
#define OPWRIGHT_EXPORT __attribute__((visibility("default")))
#endif

#endif /* OPWRIGHT_ABI_H_ */
