#pragma once

// Note [Deferral]
// An elementwise result stays *pending* until something needs its bytes: its storage holds the
// expression instead. Reductions, writes and evaluations absorb all that is pending beneath their
// operands into one program. Only the clock and the memory accounts may notice, so
//   - shapes, dtypes and layouts are fixed, and errors raised, at the call;
//   - before a storage is written, whatever live expression reads it is evaluated, or is given a
//     copy of the old bytes if that is smaller;
//   - memory that another library can see is never read late;
//   - expressions are bounded in size, in number, and in the memory that only they keep alive.
//
// A storage is *live* while anything but an expression refers to it. Those that are not are the
// intermediates that fusion saves.

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "array/access.hpp"
#include "array/fusion.hpp"
#include "array/storage.hpp"
#include "core/error.hpp"
#include "memory/pool.hpp"

namespace gpuarr {

// One device's pending expressions. Every public method is safe from any thread and may wait, so
// call them without the GIL and never inside an Access. None runs Python code under the lock.
class Graph {
 public:
  using Spared = std::span<Storage* const>;
  using Lock = std::unique_lock<std::recursive_mutex>;

  Graph(Device device, Pool& pool) : device_(device), pool_(pool) {}

  Device device() const { return device_; }
  Pool& pool() const { return pool_; }
  // Not so for a GPU that a parent process opened.
  bool is_usable() const { return is_usable_; }

  // Uninitialised and dense. What is `spared` is about to be used, and stays as it is if it can.
  Array allocate(const Dims& shape, DType dtype, const Dims& axis_order, Spared spared = {});
  // A new array that stands for the expression's value. This alone may be called with the GIL,
  // since releasing it would be much of the cost; it does so itself before it waits.
  Array defer(std::unique_ptr<Expression> expression);
  // The outputs get what they would if every input had been copied first.
  void write(std::unique_ptr<Expression> given);

  // Calls `consume` with the program that computes a pending array, and with an access to all that
  // it loads and to `result`. Returns false instead if the array is stored, or has to be.
  bool absorb(const Array& array, const Array& result,
              const std::function<void(const Fusion&, Access&)>& consume);

  // Makes the storages' bytes what they stand for, and lets nothing pending depend on `writes`.
  // That holds for as long as the lock is held.
  [[nodiscard]] Lock settle(std::span<Storage* const> reads, std::span<Storage* const> writes);
  // Gives a pending storage its address. One that was paused or discarded still is afterwards.
  void place(Storage& storage);
  // All that is live, unless it would resume something that was paused on request.
  void evaluate_all(bool with_shelved, std::optional<StreamId> only_of = std::nullopt);
  // Marks the broadcasts that are pending, which a timing of other work must not store.
  void shelve_broadcasts();

  // Runs `action`. If memory runs out, releases what only expressions hold and runs it once more,
  // alone on the device and under the lock; see Note [Spilling]. So it must create no array.
  template <class Action>
  decltype(auto) with_room(const Action& action) {
    try {
      return action();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::OutOfMemory || SpillPermit::is_granted()) throw;
    }
    const Lock lock(mutex_);
    pool_.wait_until_unused();
    release_inputs();
    release_inputs_by_spilling();
    const SpillPermit permit(true);
    return action();
  }

  // Evaluates the expressions that keep more memory alive than they need.
  void release_inputs() { release_inputs(1, {}); }
  // The same before memory becomes scarcer, when there may be no room later for both the inputs and
  // the result. So it includes results that are wider than their inputs.
  void release_inputs_in_time(Spared spared = {});
  // Launches a postponed write, if there is room for it.
  void catch_up();

  // As the pool's, which know nothing of what is pending.
  PauseReport pause(Storage& storage, PauseTarget target);
  PauseReport pause(Selection selection, PauseTarget target);
  PauseReport spill_all();
  void resume(Storage& storage);
  void resume(Selection selection);

  // For looking at expressions. Nothing is evaluated.
  [[nodiscard]] Lock lock() { return Lock(mutex_); }

  // Drops the expression of a storage that is dying or has got its bytes.
  void forget(Storage& storage) noexcept;

  void before_fork() { mutex_.lock(); }
  void after_fork(bool in_child);

 private:
  using Storages = std::vector<std::shared_ptr<Storage>>;

  // A cast can widen by this much. What is larger still than its inputs is a broadcast.
  static constexpr size_t kWidening = sizeof(WideWord);
  // Results of up to this size are not worth leaving pending.
  static constexpr size_t kSmallBytes = size_t{64} << 10;

  // The rest needs the lock. Evaluating may free any storage that is not live, so inputs are
  // released only while no Fusion exists.
  std::shared_ptr<Storage> make_storage(size_t bytes, Tag tag);
  void give_bytes(Storage& storage, DType dtype, const Dims& shape);
  bool defers() const;
  Array defer_slowly(std::unique_ptr<Expression> given, Tag tag);
  Array make_pending(std::unique_ptr<Expression> expression, Tag tag);
  void adopt(Storage& storage, std::unique_ptr<Expression> expression);
  static void check_operands(std::span<Storage* const> storages);
  void wake(const Expression& expression);
  void wake(std::span<Storage* const> storages);
  void bound(Expression& expression);
  void evaluate(Storage& storage);
  void store(const Fusion& fusion, Storage& storage);
  bool try_to_evaluate(Storage& storage, bool may_spill = false);
  bool store_before(const Fusion& fusion);
  template <class Launch>
  bool launch_or_split(const Fusion& fusion, const Launch& launch);
  void spare(std::span<Storage* const> storages);
  void spare(const Fusion& fusion);
  bool store_part(const Fusion& fusion);
  void launch(const Fusion& fusion, std::span<const FusedView> outputs);
  Storages live_pending() const;
  static void sort_by_age(Storages& storages);

  // In graph_writes.cpp.
  bool redefine(std::unique_ptr<Expression>& expression);
  bool try_to_write(Expression& expression, bool may_postpone);
  void finish_postponed_write(std::span<Storage* const> reads, std::span<Storage* const> writes);
  void finish_postponed_write(const Expression& next);
  void launch_postponed_write();
  bool must_follow_postponed_write(const Storage& storage, bool is_written) const;
  static Storages live_readers(const Storage& storage);
  void detach_readers(Storage& storage, const Storages& readers);
  Array stored_copy(const Array& array);

  // In graph_memory.cpp.
  void release_inputs(size_t widening, Spared spared);
  void make_room(size_t bytes, Spared spared = {});
  bool is_crowded() const;
  void release_inputs_by_spilling();
  bool is_all_resident(const Expression& expression) const;
  bool is_at_hand(const Storage& storage) const;
  static bool is_broadcast(const Storage& pending);
  void thin_out();

  // In graph_pauses.cpp.
  Storages live_pending_near(Selection selection) const;
  void store_unless_larger(const Storages& storages);
  void evaluate_as_it_is(Storage& storage);
  void set_aside(Storage& storage, PauseTarget target);

  Device device_;
  Pool& pool_;
  std::recursive_mutex mutex_;  // dropping an expression drops the storages beneath it
  std::vector<Expression*> pending_;
  std::unique_ptr<Expression> postponed_;  // see Note [Postponed writes]
  uint64_t serial_ = 0;
  size_t allocated_bytes_ = 0;  // since inputs were last released
  size_t kept_pending_ = 0;     // after the last thinning
  bool is_usable_ = true;
};

// Calls `launch` and returns true. Or, if not even spilling makes room for all of the fusion's
// operands at once, stores a part of it and returns false: it must then be made anew.
template <class Launch>
bool Graph::launch_or_split(const Fusion& fusion, const Launch& launch) {
  if (SpillPermit::is_granted()) spare(fusion);
  try {
    launch();
    return true;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::OutOfMemory || !store_part(fusion)) throw;
    return false;
  }
}

// Opens the device on first use, which may warn: make that call with no lock held.
Graph& graph_for(Device device);

// Of the devices that have been used. The GPUs' come first.
std::vector<Graph*> open_graphs();

// Whether new elementwise results are left pending.
void set_fusion(bool enabled);
bool is_fusion_enabled();

}  // namespace gpuarr
