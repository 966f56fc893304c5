#include "backend/compiler/nvrtc.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>

#include "backend/compiler/signal_shield.hpp"
#include "core/error.hpp"

namespace gpuarr::compiler {
namespace {

constexpr int kOldestMajor = 12;  // the first with C++20

void* open_library(const std::string& name) { return dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL); }

template <class Function>
void look_up(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
  if (function == nullptr) fail(ErrorKind::Runtime, "lacks ", name);
}

// NVRTC opens this library by its bare name when it first compiles, which fails in a folder that
// the dynamic linker does not search, unless the library is loaded already.
void preload_builtins(const std::string& nvrtc_path, int major, int minor) {
  const std::string name = concat("libnvrtc-builtins.so.", major, '.', minor);
  const std::string folder = nvrtc_path.substr(0, nvrtc_path.rfind('/') + 1);
  if (open_library(folder + name) == nullptr && open_library(name) == nullptr) {
    fail(ErrorKind::Runtime, "has no ", name, " beside it");
  }
}

std::vector<int> supported_architectures(const NvrtcApi& api) {
  int count = 0;
  api.nvrtcGetNumSupportedArchs(&count);
  std::vector<int> architectures(count);
  api.nvrtcGetSupportedArchs(architectures.data());
  return architectures;
}

// Its errors complete a sentence that starts with the library's name.
Nvrtc adopt(void* library, int wanted_major) {
  Nvrtc nvrtc;
  int major = 0;
  int minor = 0;
  look_up(library, "nvrtcVersion", nvrtc.nvrtcVersion);
  nvrtc.nvrtcVersion(&major, &minor);
  if (wanted_major == 0 ? major < kOldestMajor : major != wanted_major) {
    fail(ErrorKind::Runtime, "is version ", major, '.', minor);
  }
#define GA_LOOK_UP(name, signature) look_up(library, #name, nvrtc.name);
  GA_FOR_EACH_NVRTC_FUNCTION(GA_LOOK_UP)
#undef GA_LOOK_UP

  link_map* mapping = nullptr;
  if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&mapping)) != 0) {
    fail(ErrorKind::Runtime, "cannot be inspected");
  }
  nvrtc.path = mapping->l_name;
  nvrtc.version = 1000 * major + 10 * minor;
  if (struct stat file{}; stat(mapping->l_name, &file) == 0) nvrtc.file_bytes = file.st_size;
  nvrtc.architectures = supported_architectures(nvrtc);
  preload_builtins(nvrtc.path, major, minor);
  SignalShield::install(*mapping);
  return nvrtc;
}

}  // namespace

std::string nvrtc_advice(int cuda_version) {
  const int major = cuda_version / 1000;
  if (major == 0) return "`pip install nvidia-cuda-nvrtc`";
  return concat("`pip install 'nvidia-cuda-nvrtc", major == 12 ? "-cu12" : "", "==", major, '.',
                cuda_version % 1000 / 10, ".*'`");
}

NvrtcSearch load_nvrtc(const std::vector<std::string>& candidates, int cuda_version) {
  const int major = cuda_version / 1000;
  std::string rejections;
  for (const std::string& candidate : candidates) {
    // Never closed, even if rejected: NVRTC is not known to survive being unloaded.
    void* library = open_library(candidate);
    if (library == nullptr) continue;
    try {
      return {adopt(library, major), {}};
    } catch (const Error& error) {
      rejections += concat(" (", candidate, ' ', error.what(), ')');
    }
  }
  const std::string wanted = major == 0 ? concat(kOldestMajor, " or later") : concat(major);
  return {std::nullopt, concat("NVRTC ", wanted, " was not found", rejections, "; get it with ",
                               nvrtc_advice(cuda_version))};
}

}  // namespace gpuarr::compiler
