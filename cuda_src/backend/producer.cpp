#include "backend/producer.hpp"

#include <array>

namespace gpuarr {
namespace {

// Cuts a tile into boxes. A range of flat indices over n axes is at most 2n - 1 of them.
class Cutter {
 public:
  Cutter(const Producer& producer, const Producer::Tile& tile,
         const std::function<void(const ElementwiseTask&)>& run)
      : producer_(producer),
        run_(run),
        ranges_{tile.outer, tile.length, tile.inner},
        bounds_{0, producer.first_reduced, producer.first_inner, producer.shape.size()},
        corner_(producer.shape.size()),
        lengths_(producer.shape.size()),
        tile_strides_(producer.shape.size()) {}

  // Goes through the boxes of `group` and of those after it. `pitch` is the bytes that one index of
  // the group before spans in the tile.
  void cut(size_t group, std::byte* destination, int64_t pitch) {
    if (group == ranges_.size()) return run_box(destination);
    const auto [first, count] = ranges_[group];
    pitch /= count;
    for (int64_t done = 0; done < count;) {
      const int64_t taken = take_box(group, first + done, count - done, pitch);
      cut(group + 1, destination + done * pitch, pitch);
      done += taken;
    }
  }

 private:
  // Chooses the largest box that starts at `index` and has at most `most` elements.
  int64_t take_box(size_t group, int64_t index, int64_t most, int64_t pitch) {
    int64_t size = 1;
    bool is_whole = true;  // along every faster axis
    for (size_t axis = bounds_[group + 1]; axis-- > bounds_[group];) {
      const int64_t length = producer_.shape[axis];
      corner_[axis] = index % length;
      index /= length;
      lengths_[axis] = is_whole ? std::min(length - corner_[axis], most / size) : 1;
      is_whole = is_whole && lengths_[axis] == length;
      tile_strides_[axis] = size * pitch;
      size *= lengths_[axis];
    }
    return size;
  }

  void run_box(std::byte* destination) const {
    StrideTable strides(lengths_.size());
    SmallVector<std::byte*, kMaxOperands> operands;
    Dims steps(lengths_.size());
    for (size_t input = 0; input < producer_.inputs.size(); ++input) {
      operands.push_back(producer_.inputs[input]);
      for (size_t axis = 0; axis < steps.size(); ++axis) {
        steps[axis] = producer_.strides.at(input, axis);
        operands.back() += corner_[axis] * steps[axis];
      }
      strides.add(lengths_, steps);
    }
    operands.push_back(destination);
    strides.add(lengths_, tile_strides_);
    const IterationPlan plan = plan_iteration(lengths_, strides, producer_.inputs.size());
    run_({producer_.program, plan, operands, producer_.arguments});
  }

  const Producer& producer_;
  const std::function<void(const ElementwiseTask&)>& run_;
  std::array<Producer::Range, 3> ranges_;
  std::array<size_t, 4> bounds_;  // where each group's axes begin
  Dims corner_;
  Dims lengths_;
  Dims tile_strides_;
};

}  // namespace

void Producer::produce(const Tile& tile, std::byte* destination,
                       const std::function<void(const ElementwiseTask&)>& run) const {
  const int64_t bytes = tile.size() * itemsize(program.operand_dtypes.back());
  Cutter(*this, tile, run).cut(0, destination, bytes);
}

}  // namespace gpuarr
