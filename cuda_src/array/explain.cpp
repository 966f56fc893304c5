#include "array/explain.hpp"

#include "array/graph.hpp"
#include "array/reuse.hpp"
#include "ops/formula.hpp"
#include "ops/scalar_cast.hpp"

namespace gpuarr {
namespace {

std::string text_of(const Scalar& scalar) {
  if (scalar.dtype() == DType::Bool) return scalar.get<bool>() ? "True" : "False";
  if (scalar.dtype() == DType::UInt64) return concat(scalar.get<uint64_t>());
  if (is_integer(scalar.dtype())) return concat(cast_scalar(scalar, DType::Int64).get<int64_t>());
  const auto [real, imag] = cast_scalar(scalar, DType::Complex128).get<Complex<double>>();
  if (!is_complex(scalar.dtype())) return concat(real);
  return concat('(', real, std::showpos, imag, "j)");
}

std::string describe_load(const Fusion& fusion, const FusedView& view) {
  Dims shape = fusion.shape();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (view.strides[axis] == 0) shape[axis] = 1;
  }
  return concat(name_of(view.dtype), ' ', shape,
                view.storage->is_pending() ? ", computed and stored first" : "");
}

std::string describe_step(const Instruction& step, const std::vector<std::string>& names) {
  if (step.opcode == Opcode::Cast) {
    return concat(names[step.sources[0]], ".astype(", name_of(step.dtype), ')');
  }
  if (step.opcode == Opcode::Call) {
    return concat(formula_called_by(step).text.name, '(', names[step.sources[0]], ')');
  }
  std::string text = concat(info_of(step.ufunc).name, '(');
  for (size_t k = 0; k < source_count(step); ++k) {
    text += concat(k == 0 ? "" : ", ", names[step.sources[k]]);
  }
  return text + ')';
}

std::string list_steps(const Fusion& fusion) {
  std::string loads;
  std::string operations;
  std::vector<std::string> names;
  int operation_count = 0;
  for (const Instruction& step : fusion.steps()) {
    if (step.opcode == Opcode::Argument) {
      names.push_back(text_of(fusion.arguments()[step.detail]));
    } else if (step.opcode == Opcode::Load) {
      names.push_back(concat('x', int{step.detail}));
      loads += concat("\n  ", names.back(), ": ",
                      describe_load(fusion, fusion.loaded()[step.detail].view));
    } else if (step.opcode == Opcode::Pass) {
      const std::string earlier = step.detail == 0 ? "" : names[step.sources[1]] + ", ";
      names.push_back(earlier + names[step.sources[0]]);
    } else {
      names.push_back(concat('t', operation_count++));
      operations += concat("\n  ", names.back(), " = ", describe_step(step, names));
    }
  }
  return loads + operations;
}

size_t bytes_loaded(const Fusion& fusion) {
  size_t bytes = 0;
  for (const Fusion::Source& source : fusion.loaded()) {
    bytes += fusion.distinct_elements(source.view) * itemsize(source.view.dtype);
  }
  return bytes;
}

}  // namespace

std::string explain(const Array& array) {
  const std::string subject =
      concat(name_of(array.dtype()), ' ', array.shape(), " on ", array.device(), ": ");
  const Graph::Lock lock = array.storage()->graph().lock();
  if (!array.storage()->is_pending() || array.size() == 0) return subject + "stored";
  std::vector<Storage*> stored_first;
  while (true) {
    const Fusion fusion(array, stored_first);
    Storage* next = fusion.obstacle() != nullptr ? fusion.obstacle() : better_stored(fusion);
    if (next == nullptr) {
      return concat(subject, "pending, one pass that reads ", format_bytes(bytes_loaded(fusion)),
                    list_steps(fusion));
    }
    stored_first.push_back(next);
  }
}

}  // namespace gpuarr
