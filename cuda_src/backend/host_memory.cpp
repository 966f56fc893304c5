#include "backend/host_memory.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <limits>
#include <map>

namespace gpuarr {
namespace {

using std::filesystem::path;

// Left for Python, and for the buffers of the transfer itself.
constexpr size_t kMarginBytes = size_t{128} << 20;

// What the two versions of control groups call things.
struct GroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* stat_prefix;
};
constexpr GroupFiles kUnified{"sys/fs/cgroup", "memory.max", "memory.current", ""};
constexpr GroupFiles kLegacy{"sys/fs/cgroup/memory", "memory.limit_in_bytes",
                             "memory.usage_in_bytes", "total_"};

std::atomic<const path*> pretended_root{nullptr};  // never freed, since a reader takes no lock

path system_root() {
  const path* root = pretended_root;
  return root != nullptr ? *root : "/";
}

// Of a file with a name and a number on each line.
std::map<std::string, size_t> read_fields(const path& file, size_t unit) {
  std::map<std::string, size_t> fields;
  std::ifstream lines(file);
  std::string name;
  for (size_t count = 0; lines >> name >> count;) {
    fields[name] = count * unit;
    lines.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return fields;
}

std::map<std::string, size_t> read_meminfo() {
  return read_fields(system_root() / "proc/meminfo", 1024);
}

// Nothing for a missing file, or for the word "max".
std::optional<size_t> read_number(const path& file) {
  size_t number = 0;
  return std::ifstream(file) >> number ? std::optional(number) : std::nullopt;
}

std::optional<size_t> least(std::optional<size_t> a, std::optional<size_t> b) {
  return a && b ? std::min(a, b) : a ? a : b;
}

std::optional<size_t> room_in_group(const path& folder, const GroupFiles& files) {
  const std::optional<size_t> limit = read_number(folder / files.limit);
  const std::optional<size_t> usage = read_number(folder / files.usage);
  if (!limit || !usage) return std::nullopt;
  // The kernel drops cached files before it kills.
  auto stat = read_fields(folder / "memory.stat", 1);
  const std::string prefix = files.stat_prefix;
  const size_t cached = stat[prefix + "active_file"] + stat[prefix + "inactive_file"];
  return *limit - std::min(*limit, *usage - std::min(*usage, cached));
}

// Every group above ours binds too. In a container, the mount itself may be our group.
std::optional<size_t> room_under(const path& group, const GroupFiles& files) {
  path folder = system_root() / files.mount;
  std::optional<size_t> room = room_in_group(folder, files);
  for (const path& part : group.relative_path()) {
    room = least(room, room_in_group(folder /= part, files));
  }
  return room;
}

std::optional<size_t> room_in_groups() {
  std::optional<size_t> room;
  std::ifstream lines(system_root() / "proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(lines, number, ':') &&
                                               std::getline(lines, controllers, ':') &&
                                               std::getline(lines, group);) {
    if (controllers.empty()) {
      room = least(room, room_under(group, kUnified));
    } else if ((',' + controllers + ',').find(",memory,") != std::string::npos) {
      room = least(room, room_under(group, kLegacy));
    }
  }
  return room;
}

}  // namespace

void set_system_root(const std::string& folder) { pretended_root = new path(folder); }

MemoryCount count_host_memory() {
  auto fields = read_meminfo();
  return {fields["MemAvailable:"], fields["MemTotal:"]};
}

std::optional<size_t> host_room() {
  std::optional<size_t> room = room_in_groups();
  if (auto fields = read_meminfo(); fields.contains("MemAvailable:")) {
    room = least(room, fields["MemAvailable:"] + fields["SwapFree:"]);
  }
  if (room) *room -= std::min(*room / 4, kMarginBytes);
  return room;
}

// Not from sysconf, which adds up the separate caches of AMD's chiplets. The file is in KiB.
size_t host_cache_bytes() {
  const path file = system_root() / "sys/devices/system/cpu/cpu0/cache/index3/size";
  return read_number(file).value_or(0) * 1024;
}

}  // namespace gpuarr
