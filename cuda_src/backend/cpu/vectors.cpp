#include "backend/cpu/vectors.hpp"

#include <cstdlib>
#include <string_view>

namespace gpuarr::cpu {

#ifdef GA_AVX2
namespace {

// Settled as the library is loaded, when no other thread is changing the environment.
const bool avx2_is_usable = [] {
  const char* setting = std::getenv("_GPUARR_AVX2");
  if (setting != nullptr && std::string_view(setting) == "0") return false;
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt");
}();

}  // namespace

bool has_avx2() { return avx2_is_usable; }
#endif

}  // namespace gpuarr::cpu
