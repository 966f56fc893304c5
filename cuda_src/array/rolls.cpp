#include "array/rolls.hpp"

#include <algorithm>

namespace gpuarr {
namespace {

// Both are below `length`, but their sum might not be an int64.
int64_t wrapped_sum(int64_t first, int64_t second, int64_t length) {
  return first >= length - second ? first - (length - second) : first + second;
}

}  // namespace

Rolls::Id Rolls::add(const Dims& shape, const Dims& strides, Id outer,
                     std::span<const int64_t> own) {
  Dims starts(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (strides[axis] == 0) continue;
    const size_t back = shape.size() - axis;
    starts[axis] = wrapped_sum(outer == 0 ? 0 : starts_[outer - 1][axis],
                               back <= own.size() ? own[own.size() - back] : 0, shape[axis]);
  }
  if (starts == Dims(shape.size())) return 0;
  const auto known = std::ranges::find(starts_, starts);
  if (known != starts_.end()) return known - starts_.begin() + 1;
  starts_.push_back(starts);
  return starts_.size();
}

void Rolls::cut(const Dims& shape, Id id) {
  if (id == 0) return;
  for (size_t axis = cuts_.size(); axis < shape.size(); ++axis) cuts_.push_back({0, shape[axis]});
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t place = shape[axis] - starts_[id - 1][axis];
    const auto next = std::ranges::lower_bound(cuts_[axis], place);
    if (*next != place) cuts_[axis].insert(next, place);
  }
}

int64_t Rolls::box_count() const {
  int64_t count = 1;
  for (const auto& cuts : cuts_) count *= std::ssize(cuts) - 1;
  return count;
}

void Rolls::for_each_box(const std::function<void(const Box&)>& visit) const {
  Box box{Dims(cuts_.size()), Dims(cuts_.size())};
  for (int64_t number = 0, count = box_count(); number < count; ++number) {
    int64_t rest = number;
    for (size_t axis = cuts_.size(); axis-- > 0;) {
      const std::vector<int64_t>& cuts = cuts_[axis];
      const int64_t part = rest % (std::ssize(cuts) - 1);
      rest /= std::ssize(cuts) - 1;
      box.first[axis] = cuts[part];
      box.shape[axis] = cuts[part + 1] - cuts[part];
    }
    visit(box);
  }
}

int64_t Rolls::offset_in(const Box& box, const Dims& strides, Id id) const {
  int64_t offset = 0;
  for (size_t axis = 0; axis < cuts_.size(); ++axis) {
    const int64_t start = id == 0 ? 0 : starts_[id - 1][axis];
    offset += wrapped_sum(box.first[axis], start, cuts_[axis].back()) * strides[axis];
  }
  return offset;
}

}  // namespace gpuarr
