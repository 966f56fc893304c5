#include <bit>

#include "backend/cpu/algorithms/algorithms.hpp"

namespace gpuarr::cpu {
namespace {

constexpr int kWordBits = PackedMask::kWordBits;

uint32_t word_of(const uint8_t* flags, int64_t count) {
  uint32_t word = 0;
  for (int bit = 0; bit < count; ++bit) word |= static_cast<uint32_t>(flags[bit] != 0) << bit;
  return word;
}

template <class Visit>
void for_each_set(const PackedMask& mask, const Visit& visit) {
  for (int64_t i = 0; i < mask.stretches * PackedMask::kStretchWords; ++i) {
    for (uint32_t word = mask.words[i]; word != 0; word &= word - 1) {
      visit(i * kWordBits + std::countr_zero(word));
    }
  }
}

template <class Element, class Read>
void compact(const CompactTask& task, const Read& read) {
  auto* output = reinterpret_cast<Element*>(task.output);
  for_each_set(task.mask, [&](int64_t i) { *output++ = read(i); });
}

}  // namespace

void perform(const PackMaskTask& task, Scratch& /*scratch*/) {
  int64_t kept = 0;
  for (int64_t i = 0; i < task.mask.stretches * PackedMask::kStretchWords; ++i) {
    const int64_t first = lesser(i * kWordBits, task.count);
    const uint32_t word =
        word_of(task.flags + first, lesser<int64_t>(kWordBits, task.count - first));
    kept += std::popcount(word);
    task.mask.words[i] = word;
    task.mask.ends[i / PackedMask::kStretchWords] = kept;
  }
}

void perform(const CompactTask& task, Scratch& /*scratch*/) {
  if (task.input == nullptr) return compact<int64_t>(task, [](int64_t i) { return i; });
  visit_size(task.itemsize, [&]<class Element>(Element) {
    const auto* input = reinterpret_cast<const Element*>(task.input);
    compact<Element>(task, [input](int64_t i) { return input[i]; });
  });
}

void perform(const SpreadTask& task, Scratch& /*scratch*/) {
  visit_size(task.itemsize, [&]<class Element>(Element) {
    const auto* input = reinterpret_cast<const Element*>(task.input);
    auto* output = reinterpret_cast<Element*>(task.output);
    for_each_set(task.mask, [&](int64_t i) { output[i] = *input++; });
  });
}

}  // namespace gpuarr::cpu
