// The process's graphs, one for each device that has been used.

#include <pthread.h>

#include <array>
#include <ranges>

#include "array/graph.hpp"
#include "memory/pools.hpp"

namespace gpuarr {
namespace {

std::mutex graphs_mutex;
// Never destroyed, since arrays may die after static objects. The CPU's is last.
std::array<std::atomic<Graph*>, kDeviceSlots> graphs;

std::atomic<bool> fuses = true;

void before_fork() {
  graphs_mutex.lock();
  // The CPU's first, as a copy between devices takes them.
  for (const auto& entry : std::views::reverse(graphs)) {
    if (Graph* graph = entry) graph->before_fork();
  }
}

template <bool InChild>
void after_fork() {
  for (const auto& entry : graphs) {
    if (Graph* graph = entry) graph->after_fork(InChild);
  }
  graphs_mutex.unlock();
}

}  // namespace

Graph& graph_for(Device device) {
  std::atomic<Graph*>& entry = graphs[slot_of(device)];
  if (Graph* graph = entry) return *graph;
  Pool& pool = pool_for(device);
  // After the pools' handlers, so that a fork takes the graphs' locks before theirs.
  static std::once_flag guarded;
  std::call_once(guarded, pthread_atfork, before_fork, after_fork<false>, after_fork<true>);
  const std::lock_guard lock(graphs_mutex);
  if (entry == nullptr) entry = new Graph(device, pool);
  return *entry;
}

std::vector<Graph*> open_graphs() {
  std::vector<Graph*> open;
  for (const auto& entry : graphs) {
    if (Graph* graph = entry) open.push_back(graph);
  }
  return open;
}

void set_fusion(bool enabled) { fuses = enabled; }

bool is_fusion_enabled() { return fuses; }

}  // namespace gpuarr
