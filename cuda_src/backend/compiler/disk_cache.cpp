#include "backend/compiler/disk_cache.hpp"

#include <sys/random.h>
#include <unistd.h>

#include <algorithm>

#include "backend/compiler/private_folder.hpp"
#include "backend/compiler/sha256.hpp"

namespace gpuarr::compiler {
namespace {

constexpr size_t kMaxCacheBytes = 256 << 20;
// Trimming looks at every entry, which is slow on a network, so it is not done for every kernel.
constexpr size_t kBytesBetweenTrims = 4 << 20;
// Far longer than a write takes, and than the clocks of two hosts differ.
constexpr std::time_t kAbandonedAfterSeconds = 24 * 60 * 60;

constexpr const char* kEntrySuffix = ".kernel";
constexpr const char* kTemporarySuffix = ".partial";

bool is_digest_with(std::string_view suffix, std::string_view name) {
  return name.find_first_not_of("0123456789abcdef") == kDigestLength &&
         name.substr(kDigestLength) == suffix;
}

std::string checksum(const std::string& key, std::string_view payload) {
  return sha256(std::string(key).append(payload));
}

// Random, since process ids repeat among hosts and containers.
std::optional<std::string> temporary_name() {
  std::string noise(16, '\0');
  if (getrandom(noise.data(), noise.size(), 0) != std::ssize(noise)) return std::nullopt;
  return sha256(noise) + kTemporarySuffix;
}

void trim(const PrivateFolder& folder) {
  std::vector<PrivateFolder::File> files = folder.list();
  std::ranges::sort(files, std::ranges::greater{}, &PrivateFolder::File::last_used);
  const std::time_t now = std::time(nullptr);
  size_t bytes = 0;
  for (const PrivateFolder::File& file : files) {
    if (is_digest_with(kEntrySuffix, file.name)) {
      bytes += file.bytes;
      if (bytes > kMaxCacheBytes - kBytesBetweenTrims) folder.remove(file.name);
    } else if (is_digest_with(kTemporarySuffix, file.name)) {
      if (now - file.last_used > kAbandonedAfterSeconds) folder.remove(file.name);
    }
  }
}

}  // namespace

std::string DiskCache::folder_path() const {
  return root_ + "/kernels-" + std::to_string(geteuid());
}

std::optional<Kernel> DiskCache::load(const std::string& key) const {
  if (root_.empty()) return std::nullopt;
  const auto folder = PrivateFolder::open(folder_path());
  if (!folder) return std::nullopt;
  const auto contents = folder->read(key + kEntrySuffix, kMaxCacheBytes);
  if (!contents || contents->size() < kDigestLength) return std::nullopt;

  const std::string_view payload = std::string_view(*contents).substr(kDigestLength);
  const size_t line_break = payload.find('\n');
  if (line_break == std::string_view::npos || !contents->starts_with(checksum(key, payload))) {
    return std::nullopt;
  }
  return Kernel{.image = std::string(payload.substr(line_break + 1)),
                .symbol = std::string(payload.substr(0, line_break))};
}

void DiskCache::store(const std::string& key, const Kernel& kernel) {
  if (root_.empty()) return;
  const auto folder = PrivateFolder::create(folder_path());
  const auto temporary = temporary_name();
  if (!folder || !temporary) return;
  const std::string payload = kernel.symbol + '\n' + kernel.image;
  const std::string contents = checksum(key, payload) + payload;
  if (folder->replace(key + kEntrySuffix, *temporary, contents)) stored_bytes_ += contents.size();
}

void DiskCache::trim_if_due() {
  if (stored_bytes_ < next_trim_bytes_) return;
  next_trim_bytes_ = stored_bytes_ + kBytesBetweenTrims;
  if (const auto folder = PrivateFolder::open(folder_path())) trim(*folder);
}

}  // namespace gpuarr::compiler
