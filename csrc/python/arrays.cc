#include "python/arrays.h"

#include <pybind11/numpy.h>

#include <string_view>
#include <utility>

#include "base/for_item.h"
#include "base/host_device.h"
#include "emissions/placement.h"
#include "python/dlpack.h"

namespace verbeam::python {
namespace {

constexpr size_t kCacheLine = 64, kHeadBytes = 1024;

// `strides` are in units of `unit` bytes.
template <class Array, class Size>
Array describe(const void* data, DType dtype, int axes, const Size* shape, const Size* strides,
               ptrdiff_t unit) {
  Array array{{static_cast<const char*>(data)}, axes, 0, 0};
  if (axes != 2 && axes != 3) return array;
  Emissions& matrix = array.last_axes;
  matrix.dtype = dtype;
  matrix.frames = shape[axes - 2];
  matrix.tokens = shape[axes - 1];
  matrix.token_stride = strides ? strides[axes - 1] * unit : size_of(dtype);
  matrix.frame_stride = strides ? strides[axes - 2] * unit : shape[axes - 1] * matrix.token_stride;
  array.items = shape[0];
  array.item_stride = strides ? strides[0] * unit : shape[axes - 2] * matrix.frame_stride;
  return array;
}

const py::object& arrays_module() {
  PYBIND11_CONSTINIT static py::gil_safe_call_once_and_store<py::object> storage;
  const auto find = [] { return py::module_::import("verbeam.decoding.arrays"); };
  return storage.call_once_and_store_result(find).get_stored();
}

// Any iterable that is not itself an array.
bool holds_matrices(py::handle batch) {
  if (PyList_Check(batch.ptr())) return true;
  if (PyObject_CheckBuffer(batch.ptr())) return false;
  return !py::hasattr(batch, "__dlpack__") && !py::hasattr(batch, "__array__") &&
         py::isinstance<py::iterable>(batch);
}

}  // namespace

Borrower::~Borrower() {
  for (Py_buffer& buffer : buffers_) PyBuffer_Release(&buffer);
}

void Borrower::keep(py::handle array) {
  (first_kept_ ? kept_.emplace_back() : first_kept_) = py::reinterpret_borrow<py::object>(array);
}

// NumPy takes longer to describe a buffer than a short chunk takes to search. Its type is told by
// name, so that it is never imported.
std::optional<Borrower::Array> Borrower::from_numpy(py::handle array) {
  PyTypeObject* type = Py_TYPE(array.ptr());
  if (PyType_HasFeature(type, Py_TPFLAGS_HEAPTYPE) ||
      std::string_view(type->tp_name) != "numpy.ndarray") {
    return {};
  }
  const auto& fields = *py::detail::array_proxy(array.ptr());
  const auto& element = *py::detail::array_descriptor_proxy(fields.descr);
  if (element.byteorder != '=' || (element.type != 'f' && element.type != 'e')) return {};
  keep(array);
  const DType dtype = element.type == 'f' ? DType::kFloat32 : DType::kFloat16;
  return describe<Array>(fields.data, dtype, fields.nd, fields.dimensions, fields.strides, 1);
}

std::optional<Borrower::Array> Borrower::from_buffer(py::handle array) {
  if (!PyObject_CheckBuffer(array.ptr())) return {};
  Py_buffer& buffer = buffers_.emplace_front();
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    buffers_.pop_front();
    return {};
  }
  std::string_view format = buffer.format;
  if (format.starts_with('=') || format.starts_with('<')) format.remove_prefix(1);
  if (format != "f" && format != "e") return {};
  const DType dtype = format == "f" ? DType::kFloat32 : DType::kFloat16;
  return describe<Array>(buffer.buf, dtype, buffer.ndim, buffer.shape, buffer.strides, 1);
}

// The capsule is not consumed: it frees the tensor itself when the borrower lets go.
Borrower::Array Borrower::from_capsule(py::handle capsule) {
  const auto* tensor =
      static_cast<dlpack::Tensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
  if (!tensor) throw py::error_already_set();
  DType dtype = tensor->bits == 32 ? DType::kFloat32 : DType::kFloat16;
  if (tensor->code == dlpack::kBFloat && tensor->bits == 16) {
    dtype = DType::kBFloat16;
  } else if (tensor->code != dlpack::kFloat || tensor->bits != 8 * size_of(dtype)) {
    reject("emissions must be float32, float16 or bfloat16");
  }
  const char* data = static_cast<const char*>(tensor->data) + tensor->byte_offset;
  Array array =
      describe<Array>(data, dtype, tensor->ndim, tensor->shape, tensor->strides, size_of(dtype));
  if (tensor->device_type == dlpack::kCuda || tensor->device_type == dlpack::kCudaManaged) {
    array.last_axes.device = tensor->device_id;
    check_alignment(array.last_axes);
  } else if (tensor->device_type != dlpack::kCpu && tensor->device_type != dlpack::kCudaHost) {
    reject("emissions must be on the CPU or on an NVIDIA GPU");
  }
  return array;
}

uintptr_t Borrower::stream_of(py::handle array, int device) {
  if (const std::pair kind(Py_TYPE(array.ptr()), device); std::exchange(asked_, kind) != kind) {
    stream_ = arrays_module().attr("stream_of")(array).cast<uintptr_t>();
  }
  return stream_;
}

Borrower::Array Borrower::borrow(py::handle array) {
  if (const auto viewed = from_numpy(array)) return *viewed;
  if (const auto viewed = from_buffer(array)) return *viewed;
  const py::object exported = arrays_module().attr("export")(array);
  keep(exported);
  if (!PyCapsule_CheckExact(exported.ptr())) return from_buffer(exported).value();
  Array borrowed = from_capsule(exported);
  Emissions& matrix = borrowed.last_axes;
  if (matrix.device != kHost) matrix.stream = stream_of(array, matrix.device);
  return borrowed;
}

Emissions Borrower::matrix(py::handle array) {
  const Array borrowed = borrow(array);
  if (borrowed.axes != 2) {
    reject("emissions must have two axes, [frames, tokens], not ", borrowed.axes,
           borrowed.axes == 3 ? "; a batch goes to decode_batch or feed_batch" : "");
  }
  // The first frames can be on their way from memory while the call is set up.
  const Emissions& matrix = borrowed.last_axes;
  if (matrix.device == kHost && matrix.frames) {
    for (size_t at = 0; at < kHeadBytes; at += kCacheLine) prefetch(matrix.data + at);
  }
  return matrix;
}

std::vector<Emissions> Borrower::batch(py::handle arrays, py::handle lengths) {
  std::vector<Emissions> items;
  if (holds_matrices(arrays)) {
    items.reserve(py::len_hint(arrays));
    for (const py::handle array : arrays) {
      for_item(items.size(), [&] {
        const Emissions& added = items.emplace_back(matrix(array));
        check_same_place(added, items.front());
      });
    }
  } else {
    const Array padded = borrow(arrays);
    if (padded.axes != 3) {
      reject("a batch is a list of matrices or has three axes, [batch, frames, tokens], not ",
             padded.axes);
    }
    items.assign(padded.items, padded.last_axes);
    for (size_t item = 0; item < items.size(); ++item) {
      items[item].data += static_cast<ptrdiff_t>(item) * padded.item_stride;
    }
  }
  if (lengths.is_none()) return items;
  const py::list counts(py::hasattr(lengths, "tolist")
                            ? lengths.attr("tolist")()
                            : py::reinterpret_borrow<py::object>(lengths));
  if (counts.size() != items.size()) {
    reject("there are ", items.size(), " items but ", counts.size(), " lengths");
  }
  for (size_t item = 0; item < items.size(); ++item) {
    const py::handle count = counts[item];
    const Py_ssize_t frames =
        PyIndex_Check(count.ptr()) ? PyNumber_AsSsize_t(count.ptr(), nullptr) : -1;
    if (PyErr_Occurred()) throw py::error_already_set();
    if (frames < 0 || static_cast<size_t>(frames) > items[item].frames) {
      reject("item ", item, ": its length is ", std::string(py::str(count)),
             ", but must be a whole number of frames from 0 to ", items[item].frames);
    }
    items[item].frames = frames;
  }
  return items;
}

}  // namespace verbeam::python
