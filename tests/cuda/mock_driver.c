/* A libcuda.so.1 too old for any CUDA runtime, whose GPU 0 has the host's memory. */
#include <string.h>

enum { kInvalidDevice = 101, kInvalidContext = 201, kNotReady = 600 };

int retained;
static _Thread_local int pushed, waited;

int cuInit(unsigned flags) { return flags; }
int cuDriverGetVersion(int* version) { return *version = 10020, 0; }
int cuDeviceGet(int* device, int number) { return *device = number, number ? kInvalidDevice : 0; }
int cuDevicePrimaryCtxRetain(void** context, int device) {
  return *context = &retained, ++retained, device;
}
int cuDevicePrimaryCtxRelease(int device) { return --retained, device; }
int cuCtxPushCurrent_v2(void* context) {
  return context == &retained ? ++pushed, 0 : kInvalidContext;
}
int cuCtxPopCurrent_v2(void** context) { return *context = &retained, --pushed, waited = 0; }
int cuStreamSynchronize(void* stream) {
  return waited = !stream, pushed == 1 ? 0 : kInvalidContext;
}
int cuMemcpyDtoH_v2(void* to, const void* from, size_t bytes) {
  if (!waited) return kNotReady;
  memcpy(to, from, bytes);
  return 0;
}
