#pragma once

// The driver's entry points, looked up at run time so that gpuarr imports without a driver.

#include <cuda.h>
#include <cudaTypedefs.h>

#include <string>

namespace gpuarr::cuda {

// Each is pinned to one version, since a later one may take other arguments.
#define GA_FOR_EACH_DRIVER_CALL(X)        \
  X(cuGetErrorString, 6000)               \
  X(cuDeviceGet, 2000)                    \
  X(cuDeviceGetAttribute, 2000)           \
  X(cuDevicePrimaryCtxRetain, 7000)       \
  X(cuCtxGetCurrent, 4000)                \
  X(cuCtxSetCurrent, 4000)                \
  X(cuPointerGetAttribute, 4000)          \
  X(cuMemGetAllocationGranularity, 10020) \
  X(cuMemAddressReserve, 10020)           \
  X(cuMemAddressFree, 10020)              \
  X(cuMemCreate, 10020)                   \
  X(cuMemRetainAllocationHandle, 11000)   \
  X(cuMemRelease, 10020)                  \
  X(cuMemMap, 10020)                      \
  X(cuMemUnmap, 10020)                    \
  X(cuMemSetAccess, 10020)

// Only loading and launching kernels needs these.
#define GA_FOR_EACH_MODULE_CALL(X) \
  X(cuModuleLoadData, 2000)        \
  X(cuModuleGetFunction, 2000)     \
  X(cuFuncSetAttribute, 9000)      \
  X(cuLaunchKernelEx, 11060)

#define GA_MEMBER(name, version) PFN_##name##_v##version name = nullptr;
struct Driver {
  GA_FOR_EACH_DRIVER_CALL(GA_MEMBER)
};

struct ModuleCalls {
  GA_FOR_EACH_MODULE_CALL(GA_MEMBER)
};
#undef GA_MEMBER

const Driver& driver();
const ModuleCalls& module_calls();
// Null if the driver lacks it.
void* find_driver_call(const char* name, int version);

// Into the current context, for good.
CUfunction load_function(const std::string& image, const std::string& symbol);

void check(CUresult status, const char* doing);

// Whether the driver belongs to a parent process. Then no call may reach it.
bool is_forked_child();

// The card's primary context, which PyTorch and CuPy share. Creates it if need be.
CUcontext retain_context(int index);

// Makes a context current on this thread and then puts back the one that was, so that other
// libraries' idea of the current device does not change. Refuses in a forked child.
class ContextScope {
 public:
  explicit ContextScope(CUcontext context);
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope();

 private:
  CUcontext context_;
  CUcontext previous_ = nullptr;
};

}  // namespace gpuarr::cuda
