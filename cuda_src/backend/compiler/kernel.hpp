#pragma once

#include <string>

namespace gpuarr::compiler {

// What a compilation yields and the disk cache keeps; see the members of Job.
struct Kernel {
  std::string image;
  std::string symbol;
};

}  // namespace gpuarr::compiler
