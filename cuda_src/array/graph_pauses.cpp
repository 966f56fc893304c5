// Pausing and resuming with expressions pending; see Note [Deferral].

#include <array>

#include "array/graph.hpp"
#include "ops/scalar_cast.hpp"

namespace gpuarr {
namespace {

std::unique_ptr<Expression> zeros_like(const Expression& model) {
  auto zeros = std::make_unique<Expression>();
  zeros->value = zeros->read(cast_scalar(Scalar::strong(false), model.value.dtype));
  zeros->shape = model.shape;
  zeros->strides = model.strides;
  zeros->weight = zeros->weigh();
  return zeros;
}

}  // namespace

// Those that are selected, or that depend on something selected.
Graph::Storages Graph::live_pending_near(Selection selection) const {
  Storages storages = live_pending();
  const auto is_selected = [&](const Storage* storage) {
    return selects(selection, storage->tag());
  };
  std::erase_if(storages, [&](const auto& storage) {
    return !is_selected(storage.get()) &&
           std::ranges::none_of(storage->expression()->beneath(false), is_selected);
  });
  return storages;
}

// Before a pause. Otherwise using a small result would bring its large inputs back. What is much
// larger than its inputs, or does not fit, is better kept as an expression.
void Graph::store_unless_larger(const Storages& storages) {
  for (const auto& storage : storages) {
    if (is_at_hand(*storage) && !is_broadcast(*storage)) try_to_evaluate(*storage);
  }
}

PauseReport Graph::pause(Storage& storage, PauseTarget target) {
  const Lock lock(mutex_);
  with_room([&] {
    if (target == PauseTarget::Discard) {
      finish_postponed_write({}, std::array{&storage});
      detach_readers(storage, live_readers(storage));
    } else {
      catch_up();
      store_unless_larger({storage.share()});
      store_unless_larger(live_readers(storage));
    }
  });
  if (!storage.is_pending()) return pool_.pause(storage.block_, target);
  set_aside(storage, target);
  return {};
}

PauseReport Graph::pause(Selection selection, PauseTarget target) {
  const Lock lock(mutex_);
  if (target != PauseTarget::Discard) {
    release_inputs();
    store_unless_larger(live_pending_near(selection));
  } else if (selection) {
    // Discarding is a write, which other tags' arrays must not notice.
    with_room([&] {
      launch_postponed_write();
      for (const auto& storage : live_pending_near(selection)) {
        if (storage->tag() != *selection) evaluate_as_it_is(*storage);
      }
    });
  }
  const PauseReport report = pool_.pause(selection, target);
  if (target == PauseTarget::Discard) postponed_.reset();
  for (const auto& storage : live_pending()) {
    if (selects(selection, storage->tag())) set_aside(*storage, target);
  }
  return report;
}

PauseReport Graph::spill_all() {
  const Lock lock(mutex_);
  release_inputs();
  store_unless_larger(live_pending());
  return pool_.spill_all();
}

// Pauses a pending storage, which has no memory to give back.
void Graph::set_aside(Storage& storage, PauseTarget target) {
  if (target == PauseTarget::Discard) {
    adopt(storage, zeros_like(*storage.expression()));
    storage.block_.residency = Residency::Discarded;
  } else if (storage.residency() == Residency::Resident) {
    storage.block_.residency = Residency::Paused;
  }
}

void Graph::place(Storage& storage) {
  const Lock lock(mutex_);
  if (!storage.is_pending()) return;
  make_room(storage.bytes(), std::array{&storage});
  with_room([&] { evaluate_as_it_is(storage); });
}

// One that was paused or discarded still is afterwards.
void Graph::evaluate_as_it_is(Storage& storage) {
  if (!storage.is_pending()) return;
  const Residency residency = storage.block_.residency.exchange(Residency::Resident);
  try {
    evaluate(storage);
  } catch (...) {
    storage.block_.residency = residency;
    throw;
  }
  if (residency == Residency::Resident) return;
  pool_.pause(storage.block_,
              residency == Residency::Paused ? PauseTarget::Host : PauseTarget::Discard);
}

void Graph::resume(Storage& storage) {
  const Lock lock(mutex_);
  with_room([&] {
    if (storage.is_pending()) {
      storage.block_.residency = Residency::Resident;
    } else if (storage.residency() != Residency::Resident) {
      make_room(storage.bytes());
      pool_.resume(storage.block_);
    }
  });
}

void Graph::resume(Selection selection) {
  const Lock lock(mutex_);
  release_inputs_in_time();
  with_room([&] { pool_.resume(selection); });
  for (const Expression* expression : pending_) {
    Block& block = expression->result->block_;
    if (selects(selection, block.tag)) block.residency = Residency::Resident;
  }
}

}  // namespace gpuarr
