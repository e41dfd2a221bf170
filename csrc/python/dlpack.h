#pragma once

#include <cstdint>

// The part of DLPack's stable binary layout that an unversioned "dltensor" capsule starts with.
namespace verbeam::python::dlpack {

enum DeviceType : int32_t { kCpu = 1, kCuda = 2, kCudaHost = 3, kCudaManaged = 13 };
enum TypeCode : uint8_t { kFloat = 2, kBFloat = 4 };

struct Tensor {
  void* data;
  DeviceType device_type;
  int32_t device_id;
  int32_t ndim;
  TypeCode code;
  uint8_t bits;
  uint16_t lanes;
  const int64_t* shape;
  const int64_t* strides;  // in elements; null if contiguous
  uint64_t byte_offset;
};

}  // namespace verbeam::python::dlpack
