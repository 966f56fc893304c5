#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backend/algorithm_task.hpp"
#include "backend/compiler/compiler.hpp"
#include "backend/streams.hpp"
#include "core/device.hpp"
#include "core/scratch.hpp"

namespace gpuarr {

class LoadedKernel;
class PeerSums;
class Progress;
struct ElementwiseTask;
struct ReductionTask;

namespace vendor {
class Handles;
}

struct MemoryCount {
  size_t free_bytes = 0;
  size_t total_bytes = 0;
};

// What is behind a range of a device's addresses.
enum class Backing : uint8_t { None, Device, Host };

// A device's virtual memory. Addresses and sizes are multiples of `granularity`.
class Pages {
 public:
  virtual size_t granularity() const = 0;

  // Addresses with nothing behind them, or null if none are left.
  virtual std::byte* reserve(size_t bytes) = 0;
  virtual void release(std::byte* address, size_t bytes) noexcept = 0;

  // Backs a whole reservation with memory of unspecified contents; false if there is no room.
  virtual bool map(std::byte* address, size_t bytes) = 0;
  // Does not wait: no queued work may still use the range.
  virtual void unmap(std::byte* address, size_t bytes) noexcept = 0;

  // Whether host memory can stand behind the device's addresses.
  virtual bool can_use_host_pages() = 0;
  // Waits for the device, and puts other memory with the same contents behind a mapped reservation.
  // For a moment there is nothing behind it. Returns false, and changes nothing, if there is no
  // room.
  virtual bool move(std::byte* address, size_t bytes, Backing to) = 0;

  // The driver's or the operating system's own count, for all processes.
  virtual MemoryCount count() = 0;

 protected:
  ~Pages() = default;
};

enum class Direction : uint8_t { ToDevice, ToHost };

struct CopyRange {
  std::byte* device;
  std::byte* host;
  size_t bytes;
};

// Lets the caller map or unmap memory while other ranges are being copied. Both hooks run on the
// calling thread, for each range in turn. If one throws, the copy stops before the error goes on.
struct CopyHooks {
  std::function<void(size_t range)> before;
  std::function<void(size_t range)> after;
  const Progress* progress = nullptr;
};

// What a device can do. Every method is safe from any thread. Work goes on the `launch_stream`,
// and may still be queued when they return. Device pointers must come from an Access.
class Backend {
 public:
  virtual Pages& pages() = 0;
  virtual Streams& streams() = 0;

  virtual void run(const ElementwiseTask& task, Scratch& scratch) = 0;
  virtual void reduce(const ReductionTask& task, Scratch& scratch) = 0;
  virtual void perform(const AlgorithmTask& task, Scratch& scratch) = 0;

  // Only GPUs have these two. The first waits for NVRTC, whatever the compiler's mode, and throws
  // with its log. It may run Python code, so hold no lock.
  virtual const LoadedKernel& load_kernel(const compiler::Source& source) = 0;
  virtual std::unique_ptr<PeerSums> open_peer_sums() = 0;

  // Runs `work` with the device current and its handles to itself; see Note [Vendor libraries].
  virtual void use_vendors(const std::function<void(vendor::Handles&)>& work) = 0;

  virtual void zero(std::byte* address, size_t bytes) = 0;

  // Copies after the stream's work. The host's side is ordinary memory, done with on return.
  virtual void copy(Direction direction, std::span<const CopyRange> ranges,
                    const CopyHooks& hooks = {}) = 0;

  // Waits for all work on the device, other libraries' included.
  virtual void synchronize() = 0;

 protected:
  ~Backend() = default;
};

// Opens the device on first use, or says why it cannot. Back ends live as long as the process.
// May warn, so make the first call with no lock held.
Backend& backend_for(Device device);

struct GpuStatus {
  std::string name;
  std::string uuid;  // 16 bytes
  int major = 0;
  int minor = 0;
  size_t total_bytes = 0;
  bool runs_from_ptx = false;
  std::string problem;  // why this card cannot be used; empty if it can
};

// The command that builds machine code for a card of this compute capability.
std::string rebuild_advice(int major, int minor);

struct CudaStatus {
  std::string problem;  // why no card at all can be used; empty otherwise
  int driver_version = 0;
  int runtime_version = 0;
  std::vector<GpuStatus> gpus;
};

// Loads the driver but creates no context.
const CudaStatus& cuda_status();

// The GPU whose kernels can use the address, if the driver knows of one.
std::optional<Device> gpu_holding(const std::byte* address);

// Why `backend_for` would refuse the device; empty if it would not.
std::string problem_with(Device device);
void check_usable(Device device);

}  // namespace gpuarr
