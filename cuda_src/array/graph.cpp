// Deferring and evaluating; see Note [Deferral].

#include "array/graph.hpp"

#include <array>

#include "array/access.hpp"
#include "array/reuse.hpp"
#include "backend/elementwise_task.hpp"
#include "core/embedding.hpp"
#include "core/trace.hpp"

namespace gpuarr {
namespace {

// A pending expression leaves room in the program for the call that absorbs it.
bool is_light(const Weight& weight) {
  return weight.steps <= kMaxInstructions - 8 && weight.loads < kMaxOperands &&
         weight.arguments <= kMaxArguments;
}

bool is_awake(const Expression& expression) {
  const auto is_held_back = [](const auto& operand) {
    return operand.array.storage()->is_held_back();
  };
  return std::ranges::none_of(expression.inputs, is_held_back) &&
         std::ranges::none_of(expression.outputs, is_held_back);
}

SmallVector<Storage*, kMaxOperands> loaded_storages(const Fusion& fusion) {
  SmallVector<Storage*, kMaxOperands> storages;
  for (const Fusion::Source& source : fusion.loaded()) storages.push_back(source.view.storage);
  return storages;
}

}  // namespace

Array Graph::allocate(const Dims& shape, DType dtype, const Dims& axis_order, Spared spared) {
  const size_t bytes = checked_byte_count(shape, itemsize(dtype));
  Array array(make_storage(bytes, current_tag()), dtype, shape,
              dense_strides(shape, itemsize(dtype), axis_order), 0);
  const Lock lock(mutex_);
  make_room(bytes, spared);
  with_room([&] {
    if (SpillPermit::is_granted()) spare(spared);
    give_bytes(*array.storage(), dtype, shape);
  });
  return array;
}

std::shared_ptr<Storage> Graph::make_storage(size_t bytes, Tag tag) {
  return Storage::make(*this, bytes, tag);
}

void Graph::give_bytes(Storage& storage, DType dtype, const Dims& shape) {
  storage.block_.dtype = dtype;
  storage.block_.shape = shape;
  pool_.allocate(storage.block_, storage.bytes());
}

bool Graph::defers() const { return is_usable_ && is_fusion_enabled(); }

Array Graph::defer(std::unique_ptr<Expression> expression) {
  const Tag tag = current_tag();
  if (const Lock lock(mutex_, std::try_to_lock); lock && defers() && !postponed_ && !is_crowded()) {
    expression->weight = expression->weigh();
    if (is_light(expression->weight) && is_awake(*expression) &&
        !expression->reads_shared_memory() && element_count(expression->shape) != 0) {
      return make_pending(std::move(expression), tag);
    }
  }
  Array result;
  without_gil([&] { result = defer_slowly(std::move(expression), tag); });
  return result;
}

Array Graph::defer_slowly(std::unique_ptr<Expression> given, Tag tag) {
  const Lock lock(mutex_);
  // A parameter would outlive the lock.
  std::unique_ptr<Expression> expression = std::move(given);
  const bool may_wait = defers() && !expression->reads_shared_memory();
  const size_t bytes = element_count(expression->shape) * itemsize(expression->value.dtype);
  check_operands(expression->input_storages());
  with_room([&] {
    finish_postponed_write(*expression);
    // Evaluating wakes stored inputs too, and only once the result has found room.
    if (may_wait || bytes == 0 || expression->heaviest_input() != nullptr) wake(*expression);
  });
  if (bytes == 0) {
    return {make_storage(0, tag), expression->value.dtype, expression->shape, expression->strides,
            0};
  }
  if (is_crowded()) thin_out();
  if (!may_wait || !is_light(expression->weigh())) make_room(bytes, expression->input_storages());
  with_room([&] { bound(*expression); });
  Array result = make_pending(std::move(expression), tag);
  if (!may_wait) with_room([&] { evaluate(*result.storage()); });
  return result;
}

// The expression must have been weighed.
Array Graph::make_pending(std::unique_ptr<Expression> expression, Tag tag) {
  const DType dtype = expression->value.dtype;
  const size_t bytes = element_count(expression->shape) * itemsize(dtype);
  expression->attach();
  Array result(make_storage(bytes, tag), dtype, expression->shape, expression->strides, 0);
  adopt(*result.storage(), std::move(expression));
  return result;
}

// In place of the one that the storage has, if any.
void Graph::adopt(Storage& storage, std::unique_ptr<Expression> expression) {
  expression->result = &storage;
  expression->serial = ++serial_;
  expression->stream = current_stream(device_);
  if (const Expression* replaced = storage.expression()) {
    expression->slot = replaced->slot;
    pending_[replaced->slot] = expression.get();
  } else {
    expression->slot = pending_.size();
    pending_.push_back(expression.get());
  }
  storage.expression_ = std::move(expression);
  storage.set_pending(true);
}

void Graph::forget(Storage& storage) noexcept {
  const Lock lock(mutex_);
  const std::unique_ptr<Expression> expression = std::move(storage.expression_);
  pending_[expression->slot] = pending_.back();
  pending_[expression->slot]->slot = expression->slot;
  pending_.pop_back();
  storage.set_pending(false);
}

// What lies beneath a pending operand was in order when that was made, and may be resumed.
void Graph::check_operands(std::span<Storage* const> storages) {
  for (const Storage* storage : storages) check_usable(storage->block_);
}

void Graph::wake(const Expression& expression) {
  if (is_awake(expression)) return;
  auto storages = expression.input_storages();
  for (Storage* storage : expression.output_storages()) storages.push_back(storage);
  wake(storages);
}

// Using a paused array resumes it, and using a discarded one is an error, pending or not. What was
// spilled stays away until its bytes are needed.
void Graph::wake(std::span<Storage* const> storages) {
  for (const Storage* storage : storages) refuse_if_discarded(storage->block_);
  SmallVector<Storage*, 6> absent;
  for (Storage* storage : storages) {
    if (!storage->is_held_back()) continue;
    if (storage->is_pending()) {
      storage->block_.residency = Residency::Resident;
    } else {
      absent.push_back(storage);
    }
  }
  if (absent.empty()) return;
  for (const Storage* storage : absent) make_room(storage->bytes(), storages);
  const Access resumes(pool_, absent, 0);
}

// Evaluates inputs until the expression, with all that is pending beneath it, fits one program.
void Graph::bound(Expression& expression) {
  while (!is_light(expression.weight = expression.weigh())) {
    const Fusion exact(expression);
    if (exact.obstacle() == nullptr && is_light(exact.weight())) {
      expression.weight = exact.weight();
      return;
    }
    evaluate(*expression.heaviest_input());
  }
}

void Graph::evaluate(Storage& storage) {
  if (!storage.is_pending()) return;
  wake(std::array{&storage});
  const Expression& expression = *storage.expression();
  const StreamScope scope(device_, expression.stream);
  while (true) {
    const Fusion fusion(expression);
    if (store_before(fusion)) continue;
    if (launch_or_split(fusion, [&] { store(fusion, storage); })) return forget(storage);
  }
}

// Gives a pending storage its bytes, or else leaves it without.
void Graph::store(const Fusion& fusion, Storage& storage) {
  const Expression& expression = *storage.expression();
  give_bytes(storage, expression.value.dtype, expression.shape);
  try {
    launch(fusion, std::array{FusedView{&storage, expression.value.dtype, 0, expression.strides}});
  } catch (...) {
    pool_.clear(storage.block_);
    throw;
  }
}

bool Graph::try_to_evaluate(Storage& storage, bool may_spill) {
  if (storage.residency() == Residency::Discarded) return false;
  try {
    const SpillPermit permit(may_spill);
    evaluate(storage);
    return true;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::OutOfMemory) throw;
    return false;
  }
}

// Evaluates something that the fusion cannot or should not compute. True if it must be made anew.
bool Graph::store_before(const Fusion& fusion) {
  if (Storage* obstacle = fusion.obstacle()) {
    evaluate(*obstacle);
    return true;
  }
  if (Storage* reused = SpillPermit::is_granted() ? smaller_stored(fusion) : nullptr) {
    if (!try_to_evaluate(*reused, /*may_spill=*/true)) reused->expression()->uses = 0;
    return true;
  }
  Storage* reused = better_stored(fusion);
  if (reused == nullptr) return false;
  if (!try_to_evaluate(*reused)) reused->expression()->may_be_stored_early = false;
  return true;
}

// Makes them the last to be spilled.
void Graph::spare(std::span<Storage* const> storages) {
  SmallVector<Block*, kMaxOperands> blocks;
  for (Storage* storage : storages) blocks.push_back(&storage->block_);
  pool_.touch(blocks);
}

void Graph::spare(const Fusion& fusion) { spare(loaded_storages(fusion)); }

// Step by step this comes to what would run without fusion.
bool Graph::store_part(const Fusion& fusion) {
  return SpillPermit::is_granted() && !fusion.computed().empty() &&
         try_to_evaluate(*fusion.computed().back().view.storage, /*may_spill=*/true);
}

void Graph::launch(const Fusion& fusion, std::span<const FusedView> outputs) {
  auto storages = loaded_storages(fusion);
  for (const FusedView& output : outputs) storages.push_back(output.storage);
  Access access(pool_, storages, outputs.size());
  const TraceRange range("evaluate");

  auto operands = access.operands_of(fusion);
  for (const FusedView& output : outputs) operands.push_back(access.address_of(output));
  const auto run = [&](const Dims& shape, std::span<std::byte* const> firsts) {
    StrideTable strides = fusion.strides(shape);
    for (const FusedView& output : outputs) strides.add(shape, output.strides);
    const IterationPlan plan = plan_iteration(shape, strides, fusion.loaded().size());
    access.backend().run({fusion.program(), plan, firsts, fusion.arguments()}, access);
  };
  if (const Rolls& rolls = fusion.rolls(); rolls.has_cuts()) {
    rolls.for_each_box([&](const Rolls::Box& box) {
      auto firsts = operands;
      std::byte** first = firsts.data();
      const auto shift = [&](const FusedView& view) {
        *first++ += rolls.offset_in(box, view.strides, view.roll);
      };
      for (const Fusion::Source& source : fusion.loaded()) shift(source.view);
      std::ranges::for_each(outputs, shift);
      run(box.shape, firsts);
    });
  } else {
    run(fusion.shape(), operands);
  }
  charge_for_recomputing(fusion, device_.type);
}

bool Graph::absorb(const Array& array, const Array& result,
                   const std::function<void(const Fusion&, Access&)>& consume) {
  const Lock lock(mutex_);
  const std::array operand{array.storage().get()};
  check_operands(operand);
  finish_postponed_write(operand, {});
  wake(operand);
  while (array.storage()->is_pending()) {
    const Fusion fusion(array);
    if (store_before(fusion)) continue;
    if (fusion.rolls().has_cuts()) {
      evaluate(*fusion.computed_roll());
      continue;
    }
    auto storages = loaded_storages(fusion);
    storages.push_back(result.storage().get());
    const auto hand_over = [&] {
      Access access(pool_, storages, 1);
      consume(fusion, access);
      charge_for_recomputing(fusion, device_.type);
    };
    if (launch_or_split(fusion, hand_over)) return true;
  }
  return false;
}

Graph::Lock Graph::settle(std::span<Storage* const> reads, std::span<Storage* const> writes) {
  Lock lock(mutex_);
  check_operands(reads);
  check_operands(writes);
  finish_postponed_write(reads, writes);
  for (const auto storages : {reads, writes}) {
    for (Storage* storage : storages) {
      if (storage->is_pending() || storage->residency() != Residency::Resident) {
        make_room(storage->bytes(), std::array{storage});
      }
      evaluate(*storage);
    }
  }
  for (Storage* storage : writes) detach_readers(*storage, live_readers(*storage));
  return lock;
}

Graph::Storages Graph::live_pending() const {
  Storages storages;
  for (const Expression* expression : pending_) {
    if (!expression->result->is_live()) continue;
    if (auto held = expression->result->share()) storages.push_back(std::move(held));
  }
  sort_by_age(storages);
  return storages;
}

// Evaluated in this order, later ones load what earlier ones have stored.
void Graph::sort_by_age(Storages& storages) {
  std::ranges::sort(storages, {},
                    [](const auto& storage) { return storage->expression()->serial; });
}

void Graph::after_fork(bool in_child) {
  if (!in_child) return mutex_.unlock();
  std::construct_at(&mutex_);  // it knows its owner by a thread id that the child does not have
  // The child cannot use the GPU, and must learn that at the call.
  is_usable_ = device_.type == DeviceType::Cpu;
}

}  // namespace gpuarr
