#pragma once

#include <string>
#include <vector>

#include "backend/compiler/compiler.hpp"
#include "backend/compiler/kernel.hpp"
#include "backend/compiler/nvrtc.hpp"

namespace gpuarr::compiler {

// One source, with everything else that decides what NVRTC makes of it.
class Compilation {
 public:
  // Throws if the card is older than any that NVRTC knows.
  Compilation(const Nvrtc& nvrtc, Source source, int architecture);

  // A digest that is equal only for compilations that give the same kernel.
  std::string key() const;

  // Whether it may include files, which the key does not cover.
  bool reads_files() const;

  // Throws an Error that holds NVRTC's log.
  Kernel run() const;

 private:
  const Nvrtc& nvrtc_;
  Source source_;
  bool gives_ptx_ = false;
  std::vector<std::string> options_;
};

}  // namespace gpuarr::compiler
