#pragma once

// Note [The disk cache]
// Kernels lie in `kernels-<user id>` under the folder that the user names, which may therefore be
// shared, or hold other things. An entry is the file `<key>.kernel`: a checksum, the symbol, a line
// break and the image. The checksum covers the key too, so an entry is of no use under another's
// name, and it makes up for never syncing. There are no locks, which network file systems do badly:
// entries appear by renaming, and two processes that race write equally good ones.

#include <optional>
#include <string>

#include "backend/compiler/kernel.hpp"
#include "core/portable.hpp"

namespace gpuarr::compiler {

// For one thread. Whatever goes wrong on the disk is only a miss.
class DiskCache {
 public:
  // An empty `root` makes a cache that keeps nothing.
  explicit DiskCache(std::string root = {}) : root_(std::move(root)) {}

  const std::string& root() const { return root_; }

  std::optional<Kernel> load(const std::string& key) const;
  void store(const std::string& key, const Kernel& kernel);

  // Keeps to the size limit, and removes what killed processes left half written.
  void trim_if_due();

 private:
  std::string folder_path() const;

  std::string root_;
  size_t stored_bytes_ = 0;
  size_t next_trim_bytes_ = 1;  // a process may never store a second kernel
};

}  // namespace gpuarr::compiler
