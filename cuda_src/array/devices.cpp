#include "array/devices.hpp"

#include <atomic>
#include <exception>
#include <mutex>
#include <utility>

#include "array/graph.hpp"
#include "core/error.hpp"
#include "memory/pools.hpp"

namespace gpuarr {
namespace {

std::mutex choice_mutex;
std::optional<Device> chosen_device;
thread_local std::optional<Device> thread_device;

// One device's failure does not keep the others from their turn.
template <class Action>
void for_each_graph(const Action& action) {
  std::exception_ptr first_error;
  for (Graph* graph : open_graphs()) {
    if (!graph->is_usable() && default_device().type == DeviceType::Cpu) continue;
    try {
      action(*graph);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Interrupted) throw;
      if (!first_error) first_error = std::current_exception();
    }
  }
  if (first_error) std::rethrow_exception(first_error);
}

}  // namespace

Device default_device() {
  if (thread_device) return *thread_device;
  {
    const std::lock_guard lock(choice_mutex);
    if (chosen_device) return *chosen_device;
  }
  constexpr Device first_gpu{DeviceType::Cuda, 0};
  static const std::string problem = problem_with(first_gpu);
  if (problem.empty()) return first_gpu;
  if (static std::atomic<bool> warned{false}; !warned.exchange(true)) {
    warn(WarningKind::User, concat("gpuarr is using the CPU because ", problem,
                                   ". Set GPUARR_DEVICE=cpu to choose it without this warning."));
  }
  return {};
}

void choose_default_device(std::optional<Device> device) {
  const std::lock_guard lock(choice_mutex);
  chosen_device = device;
}

std::optional<Device> exchange_thread_device(std::optional<Device> device) {
  if (device) check_usable(*device);
  return std::exchange(thread_device, device);
}

std::vector<Device> open_devices() {
  std::vector<Device> devices;
  for (const Graph* graph : open_graphs()) {
    if (graph->is_usable()) devices.push_back(graph->device());
  }
  return devices;
}

void synchronize_all(bool with_shelved) {
  for_each_graph([&](Graph& graph) {
    graph.evaluate_all(with_shelved);
    graph.pool().backend().synchronize();
  });
  issue_late_warning();
}

void shelve_broadcasts() {
  for_each_graph([](Graph& graph) { graph.shelve_broadcasts(); });
}

PauseReport pause_all(Selection selection, PauseTarget target) {
  PauseReport report;
  for_each_graph([&](Graph& graph) { report += graph.pause(selection, target); });
  return report;
}

void resume_all(Selection selection) {
  for_each_graph([&](Graph& graph) { graph.resume(selection); });
  issue_late_warning();
}

size_t trim_all() {
  size_t bytes = 0;
  for_each_graph([&](Graph& graph) {
    graph.release_inputs();
    graph.pool().release_vendors();
    bytes += graph.pool().trim();
  });
  return bytes;
}

MemoryInfo memory_info(Device device) {
  graph_for(device).catch_up();  // or arrays that were deleted since would still count
  return pool_for(device).info();
}

void reset_peak(Device device) { pool_for(device).reset_peak(); }

std::vector<Allocation> list_allocations(Device device) {
  graph_for(device).catch_up();
  return pool_for(device).describe_all();
}

PauseReport spill_all(Device device) { return graph_for(device).spill_all(); }

void* lend_with_room(Device device, size_t bytes, LoanTerms terms, bool uses_other_streams) {
  return graph_for(device).with_room(
      [&] { return lend(device, bytes, terms, uses_other_streams); });
}

void set_memory_limit(std::optional<Device> device, std::optional<size_t> bytes) {
  for (Graph* graph : open_graphs()) {
    if (bytes && device.value_or(graph->device()) == graph->device()) {
      graph->release_inputs_in_time();
    }
  }
  limit_pools(device, bytes);
  for (Graph* graph : open_graphs()) {
    if (graph->is_usable()) graph->pool().spill_to_limit();
  }
}

}  // namespace gpuarr
