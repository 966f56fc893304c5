#include "backend/cuda/driver.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>

#include "backend/cuda/gpu.hpp"
#include "core/error.hpp"

namespace gpuarr::cuda {
namespace {

std::atomic<bool> in_forked_child{false};

void* look_up(const char* name, int version) {
  void* function = find_driver_call(name, version);
  if (function == nullptr) fail(ErrorKind::Runtime, "the NVIDIA driver lacks ", name);
  return function;
}

#define GA_LOOK_UP(name, version) \
  loaded.name = reinterpret_cast<decltype(loaded.name)>(look_up(#name, version));

Driver load_driver() {
  Driver loaded;
  GA_FOR_EACH_DRIVER_CALL(GA_LOOK_UP)
  pthread_atfork(nullptr, nullptr, [] { in_forked_child = true; });
  return loaded;
}

ModuleCalls load_module_calls() {
  ModuleCalls loaded;
  GA_FOR_EACH_MODULE_CALL(GA_LOOK_UP)
  return loaded;
}

#undef GA_LOOK_UP

[[noreturn]] void report(bool out_of_memory, const char* doing, const char* reason) {
  fail(out_of_memory ? ErrorKind::OutOfMemory : ErrorKind::Runtime, "CUDA failed while ", doing,
       ": ", reason);
}

void refuse_forked_child() {
  if (in_forked_child) {
    fail(ErrorKind::Runtime,
         "a forked process cannot use the GPU that its parent has opened: start it with "
         "multiprocessing's 'spawn' or 'forkserver' method, or use device='cpu'");
  }
}

}  // namespace

// Through the driver itself: the runtime's versioned look-up is only in CUDA 12.5 and later.
void* find_driver_call(const char* name, int version) {
  static const auto get_address = [] {
    void* library = dlopen("libcuda.so.1", RTLD_NOW);
    return reinterpret_cast<PFN_cuGetProcAddress_v12000>(
        library == nullptr ? nullptr : dlsym(library, "cuGetProcAddress_v2"));
  }();
  // A missing name is reported as a success.
  void* function = nullptr;
  if (get_address != nullptr) {
    get_address(name, &function, version, CU_GET_PROC_ADDRESS_DEFAULT, nullptr);
  }
  return function;
}

CUfunction load_function(const std::string& image, const std::string& symbol) {
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  check(module_calls().cuModuleLoadData(&module, image.c_str()), "loading a kernel");
  check(module_calls().cuModuleGetFunction(&function, module, symbol.c_str()), "loading a kernel");
  return function;
}

const Driver& driver() {
  static const Driver loaded = load_driver();
  return loaded;
}

const ModuleCalls& module_calls() {
  static const ModuleCalls loaded = load_module_calls();
  return loaded;
}

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed for it
  report(status == cudaErrorMemoryAllocation, doing, cudaGetErrorString(status));
}

void check(CUresult status, const char* doing) {
  if (status == CUDA_SUCCESS) return;
  const char* reason = nullptr;
  driver().cuGetErrorString(status, &reason);
  report(status == CUDA_ERROR_OUT_OF_MEMORY, doing, reason != nullptr ? reason : "unknown error");
}

bool is_forked_child() { return in_forked_child; }

CUcontext retain_context(int index) {
  refuse_forked_child();
  CUdevice device = 0;
  CUcontext context = nullptr;
  check(driver().cuDeviceGet(&device, index), "opening the GPU");
  check(driver().cuDevicePrimaryCtxRetain(&context, device), "creating a context");
  return context;
}

ContextScope::ContextScope(CUcontext context) : context_(context) {
  refuse_forked_child();
  check(driver().cuCtxGetCurrent(&previous_), "selecting the GPU");
  if (previous_ != context_) check(driver().cuCtxSetCurrent(context_), "selecting the GPU");
}

ContextScope::~ContextScope() {
  if (previous_ != context_) driver().cuCtxSetCurrent(previous_);
}

}  // namespace gpuarr::cuda
