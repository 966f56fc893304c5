// Bounding the memory that pending expressions hold; see Note [Deferral].

#include "array/graph.hpp"

namespace gpuarr {
namespace {

// Looking for inputs to release takes time for each pending expression, so it is done only after
// this much has been allocated, and for each about what a GPU would fill in that time.
constexpr size_t kBytesBetweenSearches = size_t{1} << 20;
constexpr size_t kSearchBytesPerExpression = size_t{128} << 10;

// An expression takes about a kilobyte of host memory, which a small result does not repay. Once
// they outgrow the processor's cache, a call takes twice as long.
constexpr size_t kMostPending = 256;
// The latest expressions may be a statement's temporaries, which are about to be absorbed.
constexpr uint64_t kRecentExpressions = 128;

bool needs_only_what_was_spilled(const Storage& storage) {
  return storage.is_pending() && !storage.is_held_back() &&
         std::ranges::none_of(storage.expression()->beneath(false), [](const Storage* beneath) {
           return !beneath->is_pending() && beneath->is_held_back();
         });
}

bool is_within(const Storage& storage, std::span<Storage* const> roots) {
  return std::ranges::any_of(roots, [&](const Storage* root) {
    const Expression* expression = root->expression();
    return root == &storage ||
           (expression != nullptr && std::ranges::count(expression->beneath(false), &storage) > 0);
  });
}

}  // namespace

// Whether running it would resume nothing.
bool Graph::is_all_resident(const Expression& expression) const {
  const auto is_there = [](const Storage* storage) {
    return storage->is_pending() || storage->residency() == Residency::Resident;
  };
  return pool_.is_all_resident() || (std::ranges::all_of(expression.beneath(false), is_there) &&
                                     std::ranges::all_of(expression.output_storages(), is_there));
}

bool Graph::is_at_hand(const Storage& storage) const {
  return storage.is_pending() && storage.residency() == Residency::Resident &&
         is_all_resident(*storage.expression());
}

bool Graph::is_broadcast(const Storage& pending) {
  const size_t read = pending.expression()->stored_bytes_beneath(false);
  return pending.bytes() > std::max(kSmallBytes, kWidening * read);
}

// Before `bytes` are allocated or resumed.
void Graph::make_room(size_t bytes, Spared spared) {
  allocated_bytes_ += bytes;
  if (allocated_bytes_ >= kBytesBetweenSearches + kSearchBytesPerExpression * pending_.size()) {
    release_inputs_in_time(spared);
  }
}

void Graph::release_inputs_in_time(Spared spared) { release_inputs(kWidening / 2, spared); }

void Graph::release_inputs(size_t widening, Spared spared) {
  const Lock lock(mutex_);
  allocated_bytes_ = 0;
  catch_up();
  for (const auto& storage : live_pending()) {
    if (!is_at_hand(*storage) || is_within(*storage, spared)) continue;
    const size_t kept_alive = storage->expression()->stored_bytes_beneath(true);
    if (widening * kept_alive >= storage->bytes()) try_to_evaluate(*storage);
  }
}

// Otherwise inputs that nobody else wants would pile up in the host's memory.
void Graph::release_inputs_by_spilling() {
  for (const auto& storage : live_pending()) {
    if (needs_only_what_was_spilled(*storage) &&
        storage->expression()->stored_bytes_beneath(true) > storage->bytes()) {
      try_to_evaluate(*storage, /*may_spill=*/true);
    }
  }
}

void Graph::catch_up() {
  const Lock lock(mutex_);
  finish_postponed_write({}, {});
}

void Graph::evaluate_all(bool with_shelved, std::optional<StreamId> only_of) {
  const Lock lock(mutex_);
  with_room([&] {
    launch_postponed_write();
    for (const auto& storage : live_pending()) {
      if (!is_at_hand(*storage) && !needs_only_what_was_spilled(*storage)) continue;
      if (only_of && storage->expression()->stream != *only_of) continue;
      if (with_shelved || !storage->expression()->is_shelved) evaluate(*storage);
    }
  });
}

void Graph::shelve_broadcasts() {
  const Lock lock(mutex_);
  for (const auto& storage : live_pending()) {
    storage->expression()->is_shelved = is_broadcast(*storage);
  }
}

bool Graph::is_crowded() const { return pending_.size() >= kMostPending + 2 * kept_pending_; }

void Graph::thin_out() {
  for (const auto& storage : live_pending()) {
    if (storage->bytes() > kSmallBytes || !is_at_hand(*storage)) continue;
    if (serial_ - storage->expression()->serial >= kRecentExpressions) try_to_evaluate(*storage);
  }
  kept_pending_ = pending_.size();
}

}  // namespace gpuarr
