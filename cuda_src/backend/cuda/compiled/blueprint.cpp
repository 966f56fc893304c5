#include "backend/cuda/compiled/blueprint.hpp"

#include <bit>
#include <cstdlib>
#include <cstring>

namespace gpuarr::cuda {
namespace {

// With these, `a+b`, `exp(a)`, `a-row` and `a+b.T` take at most 1.04 times the floor on an H200.

constexpr int64_t kVectorBytes = 16;
// Of the widest operand, for each thread. An H200's bus needs about 25 KiB in flight on each
// multiprocessor, which 800 threads then have.
constexpr int64_t kBytesInFlight = 32;
// Loaded values beyond this would cost more in occupancy than they gain.
constexpr int64_t kRegisterBytes = 160;
// The rows of a square are whole cache lines, and several blocks fit on a multiprocessor.
constexpr int64_t kLargeSide = 64;
constexpr int64_t kSmallSide = 32;
constexpr int64_t kMostStagedBytes = 40 << 10;
// A square that is less than half full does no better than the cache.
constexpr int64_t kShortestSquare = kSmallSide / 2;

// The operands of a task in elements, with the fastest axis first.
struct Walk {
  struct Operand {
    std::byte* pointer;
    int64_t itemsize;
    std::array<int64_t, kMaxCompiledRank> strides;
  };

  Walk(const IterationPlan& plan, const Program& program, std::span<std::byte* const> pointers)
      : lengths(std::reverse_iterator(plan.shape.end()), std::reverse_iterator(plan.shape.begin())),
        input_count(program.operand_dtypes.size() - program.store_count) {
    for (size_t i = 0; i < pointers.size(); ++i) {
      Operand operand{pointers[i], itemsize(program.operand_dtypes[i]), {}};
      for (size_t axis = 0; axis < rank(); ++axis) {
        operand.strides[axis] = plan.strides.at(i, rank() - 1 - axis) / operand.itemsize;
      }
      operands.push_back(operand);
    }
  }

  size_t rank() const { return lengths.size(); }
  std::span<const Operand> inputs() const { return {operands.data(), input_count}; }

  // Whether chunks of `width` that start at its multiples stay within the fastest axis.
  bool has_runs_of(int64_t width) const { return rank() == 1 || lengths[0] % width == 0; }

  bool has_vectors(const Operand& operand, int64_t width) const {
    const int64_t bytes = std::min(kVectorBytes, width * operand.itemsize);
    bool is_aligned = reinterpret_cast<int64_t>(operand.pointer) % bytes == 0;
    for (size_t axis = 1; axis < rank(); ++axis) {
      is_aligned = is_aligned && operand.strides[axis] * operand.itemsize % bytes == 0;
    }
    return operand.strides[0] == 1 && is_aligned;
  }

  bool is_dense(const Operand& operand) const {
    int64_t stride = 1;
    for (size_t axis = 0; axis < rank(); ++axis) {
      if (operand.strides[axis] != stride) return false;
      stride *= lengths[axis];
    }
    return true;
  }

  bool fits_32_bits() const {
    for (const Operand& operand : operands) {
      int64_t reach = 0;
      for (size_t axis = 0; axis < rank(); ++axis) {
        reach += (lengths[axis] - 1) * std::abs(operand.strides[axis]);
      }
      if (reach > INT32_MAX) return false;
    }
    return element_count(lengths) <= INT32_MAX;
  }

  Dims lengths;
  size_t input_count;
  SmallVector<Operand, 6> operands;
};

// Fills in the rest of the blueprint and the parameter. `divisors` turn an index into coordinates.
template <class ChooseReading>
void pack(CompiledLaunch& launch, const Walk& walk, std::array<int64_t, kSizeWords> sizes,
          const Dims& divisors, std::span<const Scalar> arguments, ChooseReading choose_reading) {
  auto& [program, reducer, form, layouts] = launch.blueprint;
  auto& parameter = launch.parameter;
  const auto append = [&]<class T>(const T& value) {
    for (const uint64_t word : std::bit_cast<std::array<uint64_t, sizeof(T) / 8>>(value)) {
      parameter.push_back(word);
    }
  };
  for (const Walk::Operand& operand : walk.operands) append(operand.pointer);
  if (parameter.empty()) parameter.push_back(0);  // C++ has no arrays of length zero
  const size_t first_word = parameter.size();
  const auto next_word = [&] { return static_cast<uint8_t>(parameter.size() - first_word); };

  append(sizes);
  for (size_t axis = 0; axis + 1 < walk.rank(); ++axis) append(Divisor(divisors[axis]));
  for (const Walk::Operand& operand : walk.operands) {
    Blueprint::Layout layout{
        choose_reading(operand), form.kind != KernelKind::Squares && walk.is_dense(operand), {}};
    // Operands with equal strides share their words, and so the arithmetic of their offsets.
    const auto* twin = std::ranges::find(walk.operands, operand.strides, &Walk::Operand::strides);
    if (twin != &operand) {
      layout.strides = layouts[twin - walk.operands.begin()].strides;
    } else if (!layout.is_dense) {
      for (size_t axis = 0; axis < walk.rank(); ++axis) {
        const int64_t stride = operand.strides[axis];
        const bool is_known = stride == kZeroStride || stride == kUnitStride;
        layout.strides[axis] = is_known ? stride : next_word();
        if (!is_known) append(stride);
      }
    }
    layouts.push_back(layout);
  }
  form.first_argument = next_word();
  for (const Scalar& argument : arguments) append(argument.get<std::array<uint64_t, 2>>());
  form.word_count = next_word();
  form.rank = walk.rank();
  form.is_narrow = walk.fits_32_bits();
  launch.elements = element_count(walk.lengths);
}

bool has(const Program& program, Opcode opcode) {
  return std::ranges::count(program.instructions, opcode, &Instruction::opcode) > 0;
}

// Of the operands that move along the fastest axis.
int64_t widest_itemsize(const Walk& walk) {
  int64_t widest = 1;
  for (const Walk::Operand& operand : walk.operands) {
    if (operand.strides[0] != 0) widest = std::max(widest, operand.itemsize);
  }
  return widest;
}

int64_t choose_chunks(const Walk& walk, int64_t width, int64_t most) {
  int64_t held_bytes = 4;
  for (const Walk::Operand& input : walk.inputs()) {
    held_bytes += std::max<int64_t>(4, (input.strides[0] == 0 ? 1 : width) * input.itemsize);
  }
  const int64_t wanted = kBytesInFlight / (width * widest_itemsize(walk));
  const int64_t chunks = std::min({wanted, kRegisterBytes / held_bytes, most});
  return static_cast<int64_t>(std::bit_floor<uint64_t>(std::max<int64_t>(chunks, 1)));
}

bool plan_map(CompiledLaunch& launch, const Walk& walk, const ElementwiseTask& task) {
  // Unless every operand can take vectors, single elements keep neighbouring threads adjacent.
  int64_t width = has(task.program, Opcode::StoreWhere) ? 1 : kVectorBytes / widest_itemsize(walk);
  const auto suits = [&](const Walk::Operand& operand) {
    return operand.strides[0] == 0 || walk.has_vectors(operand, width);
  };
  while (width > 1 && !(walk.has_runs_of(width) && std::ranges::all_of(walk.operands, suits))) {
    width /= 2;
  }
  const int64_t chunks = choose_chunks(walk, width, 8);
  const int64_t size = element_count(walk.lengths);
  const int64_t block = kMapThreads * width * chunks;
  const int64_t blocks = size / block + ceil_div<int64_t>(size % block, kMapThreads);

  Blueprint::Form& form = launch.blueprint.form;
  form.kind = KernelKind::Map;
  form.width = width;
  form.chunks = chunks;
  launch.grid.blocks = blocks;
  pack(launch, walk, {size, 0}, walk.lengths, task.arguments, [&](const Walk::Operand& operand) {
    return width > 1 && operand.strides[0] != 0 ? Reading::Vectors : Reading::Elements;
  });
  return blocks <= INT32_MAX;
}

// Whether neighbours along `axis` share a sector of memory, and those along the fastest do not.
bool is_transposed(const Walk::Operand& input, size_t axis) {
  constexpr int64_t kSectorBytes = 32;
  const auto step_bytes = [&](size_t along) {
    return std::abs(input.strides[along]) * input.itemsize;
  };
  return step_bytes(0) >= kSectorBytes && step_bytes(axis) > 0 && step_bytes(axis) < kSectorBytes;
}

int64_t staged_itemsizes(const Walk& walk, size_t axis) {
  int64_t total = 0;
  for (const Walk::Operand& input : walk.inputs()) {
    if (is_transposed(input, axis)) total += input.itemsize;
  }
  return total;
}

// The axis that makes squares with the fastest; 0 if they would not help.
size_t choose_second_axis(const Walk& walk) {
  size_t best = 0;
  for (size_t axis = 1; axis < walk.rank() && walk.lengths[0] >= kShortestSquare; ++axis) {
    const int64_t staged = staged_itemsizes(walk, axis);
    const bool fits = staged * kSmallSide * (kSmallSide + 1) <= kMostStagedBytes;
    if (walk.lengths[axis] >= kShortestSquare && fits && staged > staged_itemsizes(walk, best)) {
      best = axis;
    }
  }
  return best;
}

bool plan_squares(CompiledLaunch& launch, Walk& walk, size_t second, const ElementwiseTask& task) {
  std::swap(walk.lengths[1], walk.lengths[second]);
  for (Walk::Operand& operand : walk.operands) {
    std::swap(operand.strides[1], operand.strides[second]);
  }
  const bool is_large = std::min(walk.lengths[0], walk.lengths[1]) > kSmallSide &&
                        staged_itemsizes(walk, 1) * kLargeSide * kLargeSide <= kMostStagedBytes / 2;
  const int64_t side = is_large ? kLargeSide : kSmallSide;
  Dims squares = walk.lengths;
  for (const size_t axis : {0, 1}) squares[axis] = ceil_div(squares[axis], side);

  Blueprint::Form& form = launch.blueprint.form;
  form.kind = KernelKind::Squares;
  form.width = side;
  form.chunks = choose_chunks(walk, 1, side * side / kMapThreads);
  launch.grid.blocks = element_count(squares);
  pack(launch, walk, {walk.lengths[0], walk.lengths[1]}, squares, task.arguments,
       [&](const Walk::Operand& operand) {
         const bool is_input = &operand < walk.operands.begin() + walk.input_count;
         return is_input && is_transposed(operand, 1) ? Reading::Staged : Reading::Elements;
       });
  return element_count(squares) <= INT32_MAX;
}

// Chooses the kernel that the strategy is for, and says how its chunks lie in the walk.
void describe_chunks(Blueprint::Form& form, const Walk& walk, const Batching& batching,
                     const Strategy& strategy) {
  bool has_runs = false;
  bool is_whole = false;
  if (const auto* thin = std::get_if<ThinGeometry>(&strategy.geometry)) {
    form.kind = KernelKind::Thin;
    form.width = thin->depth;
    form.chunks = batching.thin_elements / thin->depth;
    has_runs = thin->inner.value() == 1 && walk.has_runs_of(thin->length);
    is_whole = thin->length % thin->depth == 0;
  } else {
    const bool is_rows = std::holds_alternative<RowGeometry>(strategy.geometry);
    form.kind = is_rows ? KernelKind::Rows : KernelKind::Columns;
    form.width = strategy.chunk;
    form.chunks = is_rows ? batching.row_chunks : batching.column_rows;
    has_runs = strategy.pitch == strategy.chunk && walk.has_runs_of(strategy.chunk);
    is_whole = element_count(walk.lengths) % strategy.chunk == 0;
  }
  form.chunking = !has_runs ? Chunking::Scattered : is_whole ? Chunking::Whole : Chunking::Ragged;
}

}  // namespace

void Blueprint::write_key(std::string& key) const {
  const std::array<uint64_t, 2> head{reinterpret_cast<uintptr_t>(reducer), layouts.size()};
  key.clear();
  const auto append = [&]<class T>(const T* values, size_t count) {
    static_assert(std::has_unique_object_representations_v<T>);
    key.append(reinterpret_cast<const char*>(values), count * sizeof(T));
  };
  append(&form, 1);
  append(head.data(), head.size());
  append(layouts.data(), layouts.size());
  append(program.instructions.data(), program.instructions.size());
}

std::optional<CompiledLaunch> plan_launch(const ElementwiseTask& task) {
  if (task.plan.shape.size() > kMaxCompiledRank) return std::nullopt;
  Walk walk(task.plan, task.program, task.operands);
  CompiledLaunch launch(task.program);
  const size_t second = has(task.program, Opcode::Position) ? 0 : choose_second_axis(walk);
  if (second == 0 ? plan_map(launch, walk, task) : plan_squares(launch, walk, second, task)) {
    return launch;
  }
  return std::nullopt;
}

std::optional<CompiledLaunch> plan_launch(const Producer& producer, const ReducerInfo& reducer,
                                          const Strategy& strategy) {
  // The store, which has no operand, leads so that the axes keep their order.
  StrideTable strides = producer.strides;
  strides.add(producer.shape,
              dense_strides(producer.shape, 1, c_axis_order(producer.shape.size())));
  const IterationPlan plan = plan_iteration(producer.shape, strides, producer.inputs.size());
  if (plan.shape.size() > kMaxCompiledRank) return std::nullopt;
  const Walk walk(plan, producer.program, producer.inputs);

  CompiledLaunch launch(producer.program, &reducer.type);
  launch.grid = strategy.grid;
  Blueprint::Form& form = launch.blueprint.form;
  describe_chunks(form, walk, reducer.batching, strategy);
  // Only the thin kernel's ragged chunks start anywhere.
  const bool starts_evenly = form.chunking == Chunking::Whole ||
                             (form.chunking == Chunking::Ragged && form.kind != KernelKind::Thin);
  pack(launch, walk, {element_count(walk.lengths), strategy.step}, walk.lengths, producer.arguments,
       [&](const Walk::Operand& operand) {
         return starts_evenly && walk.has_vectors(operand, form.width) ? Reading::Vectors
                                                                       : Reading::Elements;
       });
  return launch;
}

}  // namespace gpuarr::cuda
