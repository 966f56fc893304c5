#include "array/reuse.hpp"

#include <array>
#include <ranges>

#include "array/storage.hpp"

namespace gpuarr {
namespace {

// Below this a launch costs more than any arithmetic, and storing a value takes one more.
constexpr int64_t kFewestElements = int64_t{1} << 15;
// One division; see `cost_of`.
constexpr int kCostly = 8;
// An H100 does about eight float32 additions while it moves a byte, and half as many in float64.
constexpr double kGpuBytesPerAddition = 0.25;
// A core of an EPYC takes 6 ns for a float64 exponential, and reads 60 bytes or more in that time.
constexpr double kCpuBytesPerAddition = 4;
// Writing a value and reading it back takes about as long as computing this much again.
constexpr int kCostOfStoring = 3 * kCostly;
// Fusing a few operations this often takes about as many instructions as one more launch.
constexpr int64_t kManyUses = 8;
constexpr size_t kSmallBytes = size_t{1} << 20;
constexpr size_t kLargestStoredBroadcast = size_t{1} << 30;

// What it takes to compute one of a fusion's pending views.
struct Effort {
  double read_bytes = 0;
  double own_bytes = 0;
  int cost = 0;  // for each element of the fusion
};

class Appraisal {
 public:
  explicit Appraisal(const Fusion& fusion) : fusion_(fusion) {
    const std::span<const Instruction> steps = fusion.steps();
    for (size_t i = 0; i < steps.size(); ++i) {
      needs_[i] = uint64_t{1} << i;
      for (size_t k = 0; k < source_count(steps[i]); ++k) needs_[i] |= needs_[steps[i].sources[k]];
    }
  }

  Effort effort_of(const Fusion::Source& source) const {
    Effort effort{.own_bytes = bytes_of(source.view)};
    const std::span<const Instruction> steps = fusion_.steps();
    for (size_t i = 0; i < steps.size(); ++i) {
      if (((needs_[source.term.instruction] >> i) & 1U) == 0) continue;
      effort.cost += cost_of(steps[i]);
      if (steps[i].opcode == Opcode::Load) {
        effort.read_bytes += bytes_of(fusion_.loaded()[steps[i].detail].view);
      }
    }
    return effort;
  }

 private:
  double bytes_of(const FusedView& view) const {
    return static_cast<double>(fusion_.distinct_elements(view) * itemsize(view.dtype));
  }

  const Fusion& fusion_;
  std::array<uint64_t, kMaxInstructions> needs_{};  // a bit for each step that a step depends on
};

bool is_large(const Fusion& fusion) { return element_count(fusion.shape()) >= kFewestElements; }

bool is_much_used(const Storage& storage) {
  return storage.expression()->uses >= kManyUses && storage.is_live();
}

bool matters(const Fusion& fusion) {
  return std::ranges::any_of(fusion.computed(), [&](const Fusion::Source& source) {
    return is_large(fusion) || is_much_used(*source.view.storage);
  });
}

bool is_worth_storing(const Fusion& fusion, const Storage& storage, const Effort& effort) {
  const Expression& expression = *storage.expression();
  if (is_much_used(storage) && storage.bytes() <= kSmallBytes) return true;
  const int64_t repeats = element_count(fusion.shape()) / element_count(expression.shape) - 1;
  if (is_large(fusion) && effort.cost >= kCostly &&
      repeats >= ceil_div(kCostOfStoring, effort.cost)) {
    return true;
  }
  // Many values are used just twice, as the exponentials of a softmax are.
  if (expression.uses < 2 || expression.regret <= 2.0 * static_cast<double>(storage.bytes())) {
    return false;
  }
  const bool is_made_by_broadcast = 2 * effort.read_bytes < effort.own_bytes;
  return !is_made_by_broadcast ||
         (is_much_used(storage) && storage.bytes() <= kLargestStoredBroadcast);
}

}  // namespace

Storage* better_stored(const Fusion& fusion) {
  if (!matters(fusion)) return nullptr;
  const Appraisal appraisal(fusion);
  for (const Fusion::Source& source : std::views::reverse(fusion.computed())) {
    Storage& storage = *source.view.storage;
    if (storage.expression()->may_be_stored_early &&
        is_worth_storing(fusion, storage, appraisal.effort_of(source))) {
      return &storage;
    }
  }
  return nullptr;
}

Storage* smaller_stored(const Fusion& fusion) {
  for (const Fusion::Source& source : std::views::reverse(fusion.computed())) {
    Storage& storage = *source.view.storage;
    const Expression& expression = *storage.expression();
    if (expression.uses >= 2 && storage.is_live() &&
        expression.stored_bytes_beneath(false) > storage.bytes()) {
      return &storage;
    }
  }
  return nullptr;
}

void charge_for_recomputing(const Fusion& fusion, DeviceType device) {
  for (const Fusion::Source& source : fusion.computed()) ++source.view.storage->expression()->uses;
  if (!matters(fusion)) return;
  const Appraisal appraisal(fusion);
  const double rate = device == DeviceType::Cpu ? kCpuBytesPerAddition : kGpuBytesPerAddition;
  const auto elements = static_cast<double>(element_count(fusion.shape()));
  for (const Fusion::Source& source : fusion.computed()) {
    const Effort effort = appraisal.effort_of(source);
    const double arithmetic = effort.cost < kCostly ? 0 : elements * effort.cost * rate;
    source.view.storage->expression()->regret +=
        std::max(0.0, effort.read_bytes - effort.own_bytes + arithmetic);
  }
}

}  // namespace gpuarr
