#include "cuda/driver.h"

#include <dlfcn.h>

#include "base/error.h"

namespace verbeam::cuda {
namespace {

// A function of cuda.h, which a build without CUDA lacks.
template <class... Arguments>
class Function {
 public:
  Function(void* library, const char* name)
      : name_(name), function_(reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name))) {
    if (!function_) fail("the driver lacks ", name);
  }

  int unchecked(Arguments... arguments) const { return function_(arguments...); }
  void operator()(Arguments... arguments) const {
    if (const int error = unchecked(arguments...)) fail(name_, " gave CUDA error ", error);
  }

  template <class... Parts>
  [[noreturn]] static void fail(const Parts&... parts) {
    throw Unusable(concatenate("the emissions cannot be copied from their GPU: ", parts...));
  }

 private:
  const char* name_;
  int (*function_)(Arguments...);
};

void* open_library() {
  void* library = dlopen("libcuda.so.1", RTLD_LAZY);
  if (!library) Function<>::fail("there is no NVIDIA driver");
  return library;
}

struct Driver {
  void* library = open_library();
  Function<unsigned> start{library, "cuInit"};
  Function<int*, int> get_device{library, "cuDeviceGet"};
  Function<void**, int> retain_context{library, "cuDevicePrimaryCtxRetain"};
  Function<void*> push_context{library, "cuCtxPushCurrent_v2"};
  Function<void**> pop_context{library, "cuCtxPopCurrent_v2"};
  Function<int> release_context{library, "cuDevicePrimaryCtxRelease"};
  Function<void*, const void*, size_t> copy{library, "cuMemcpyDtoH_v2"};
  Function<StreamHandle> wait{library, "cuStreamSynchronize"};
};

template <class Undo>
struct AtExit {
  Undo undo;
  ~AtExit() { undo(); }
};
template <class Undo>
AtExit(Undo) -> AtExit<Undo>;

}  // namespace

void download_by_driver(int number, StreamHandle stream, std::span<const Transfer> transfers) {
  static const Driver driver;
  driver.start(0);
  int device;
  driver.get_device(&device, number);
  void* context;
  driver.retain_context(&context, device);
  const AtExit release{[&] { driver.release_context.unchecked(device); }};
  driver.push_context(context);
  const AtExit pop{[&] { driver.pop_context.unchecked(&context); }};
  driver.wait(stream);
  for (const auto& [to, from, bytes] : transfers) driver.copy(to, from, bytes);
}

}  // namespace verbeam::cuda
