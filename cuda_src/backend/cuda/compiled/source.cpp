#include "backend/cuda/compiled/source.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <vector>

#include "core/error.hpp"
#include "ops/formula.hpp"

namespace gpuarr::cuda {
namespace {

// With more copies than this of transcendental functions and the like, they are called instead.
constexpr int kMostInlined = 40;
constexpr int kInlinedCost = 8;  // up to which an operation always is; see `cost_of`

// Bools are moved as bytes, since a view can put any byte in one. Using one converts it.
const char* stored_type_name(DType dtype) {
  return cpp_name_of(dtype == DType::Bool ? DType::UInt8 : dtype);
}

const char* enumerator_of(Ufunc ufunc) {
#define GA_NAME(Name, ...) "Ufunc::" #Name,
  constexpr const char* kNames[] = {GA_FOR_EACH_UFUNC(GA_NAME)};
#undef GA_NAME
  return kNames[static_cast<int>(ufunc)];
}

const char* enumerator_of(Reading reading) {
  constexpr const char* kNames[] = {"Reading::Elements", "Reading::Vectors", "Reading::Staged"};
  return kNames[static_cast<int>(reading)];
}

const char* enumerator_of(Chunking chunking) {
  constexpr const char* kNames[] = {"Chunking::Scattered", "Chunking::Ragged", "Chunking::Whole"};
  return kNames[static_cast<int>(chunking)];
}

std::string name_of(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  if (name == nullptr) throw std::bad_alloc();
  return name.get();
}

std::string joined(const std::vector<std::string>& parts, const char* separator = ", ") {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : separator) + part;
  return text;
}

class Writer {
 public:
  explicit Writer(const Blueprint& blueprint)
      : blueprint_(blueprint),
        form_(blueprint.form),
        program_(blueprint.program),
        input_count_(program_.operand_dtypes.size() - program_.store_count) {}

  std::string text() const {
    const bool reduces = blueprint_.reducer != nullptr;
    return concat("#include \"backend/cuda/compiled/", reduces ? "loader" : "map", ".cuh\"\n\n",
                  formula_definitions(), "namespace gpuarr::cuda {\n\n", program_struct(),
                  reduces ? loader_alias() : "", "\n}\n");
  }

  std::string entry() const {
    constexpr const char* kReducing = "gpuarr::cuda::Reducer, gpuarr::cuda::Loader>";
    const int width = form_.width;
    const std::string mapping =
        concat("<gpuarr::cuda::Fused, ", width, ", ", int{form_.chunks}, '>');
    switch (form_.kind) {
      case KernelKind::Map:
        return "gpuarr::cuda::map" + mapping;
      case KernelKind::Squares:
        return "gpuarr::cuda::map_squares" + mapping;
      case KernelKind::Rows:
        return concat("gpuarr::cuda::reduce_rows<", kReducing);
      case KernelKind::Columns:
        return concat("gpuarr::cuda::reduce_columns<", kReducing);
      case KernelKind::Thin:
        return concat("gpuarr::cuda::reduce_thin_program<", width, ", ", kReducing);
    }
    __builtin_unreachable();
  }

 private:
  // Not by its number, which differs from process to process and would defeat the disk cache.
  size_t first_call_like(const Instruction& call) const {
    const auto* first = std::ranges::find_if(program_.instructions, [&](const Instruction& other) {
      return other.opcode == Opcode::Call && &formula_called_by(other) == &formula_called_by(call);
    });
    return first - program_.instructions.begin();
  }

  std::string formula_definitions() const {
    std::string text;
    for (size_t i = 0; i < program_.instructions.size(); ++i) {
      const Instruction& step = program_.instructions[i];
      if (step.opcode != Opcode::Call || first_call_like(step) != i) continue;
      text += formula_called_by(step).text.definition(concat("formula", i));
    }
    return text;
  }

  std::string program_struct() const {
    const size_t count = program_.operand_dtypes.size();
    std::ostringstream out;
    out << "struct Fused {\n"
        << "  using Index = " << (form_.is_narrow ? "uint32_t" : "uint64_t") << ";\n"
        << "  static constexpr int kRank = " << int{form_.rank} << ";\n"
        << "  static constexpr int kPointers = " << std::max<size_t>(blueprint_.layouts.size(), 1)
        << ";\n"
        << "  static constexpr int kWords = " << int{form_.word_count} << ";\n"
        << "  using Inputs = TypeList<" << operand_list(0, input_count_) << ">;\n"
        << "  using Outputs = TypeList<" << operand_list(input_count_, count) << ">;\n\n"
        << "  static __device__ __forceinline__ void run(" << signature() << ") {\n"
        << body() << "  }\n};\n";
    return out.str();
  }

  std::string loader_alias() const {
    return concat("\nusing Reducer = ", name_of(*blueprint_.reducer), ";\n",
                  "using Loader = ProgramLoader<Fused, Reducer::Input, ",
                  enumerator_of(form_.chunking), ">;\n");
  }

  std::string operand_list(size_t first, size_t end) const {
    std::vector<std::string> operands;
    for (size_t i = first; i < end; ++i) {
      const bool has_pointer = i < blueprint_.layouts.size();
      const Blueprint::Layout layout =
          has_pointer ? blueprint_.layouts[i] : Blueprint::Layout{Reading::Elements, true, {}};
      std::string text = concat("Operand<", i, ", ", stored_type_name(program_.operand_dtypes[i]),
                                ", ", enumerator_of(layout.reading));
      for (size_t axis = 0; axis < form_.rank && !layout.is_dense; ++axis) {
        text += concat(", ", int{layout.strides[axis]});
      }
      operands.push_back(text + '>');
    }
    return joined(operands);
  }

  std::string signature() const {
    std::vector<std::string> parameters{"const Parameters<Fused>& parameters", "Index position"};
    for (size_t i = 0; i < program_.operand_dtypes.size(); ++i) {
      const char* type = stored_type_name(program_.operand_dtypes[i]);
      parameters.push_back(i < input_count_ ? concat(type, " x", i)
                                            : concat("Result<", type, ">& x", i));
    }
    return joined(parameters);
  }

  std::string body() const {
    std::array<std::string, kMaxRegisters> names;  // of the value in each register
    std::string text;
    int count = 0;
    for (const Instruction& instruction : program_.instructions) {
      std::vector<std::string> sources(source_count(instruction));
      for (size_t k = 0; k < sources.size(); ++k) sources[k] = names[instruction.sources[k]];
      if (instruction.opcode == Opcode::Load) {
        names[instruction.target] = concat('x', int{instruction.detail});
      } else if (instruction.opcode == Opcode::Pass) {
        std::ranges::reverse(sources);
        names[instruction.target] = joined(sources);
      } else if (instruction.opcode == Opcode::Store || instruction.opcode == Opcode::StoreWhere) {
        text += concat("    x", int{instruction.detail}, " = {", sources[0], ", ",
                       sources.size() == 1 ? "true" : sources[1] + " != 0", "};\n");
      } else {
        names[instruction.target] = concat('t', count++);
        text += concat("    const auto ", names[instruction.target], " = ",
                       expression(instruction, joined(sources)), ";\n");
      }
    }
    return text;
  }

  std::string expression(const Instruction& instruction, const std::string& sources) const {
    const char* type = cpp_name_of(instruction.dtype);
    const int detail = instruction.detail;
    switch (instruction.opcode) {
      case Opcode::Argument:
        return concat("parameters.get<", type, ">(", form_.first_argument + 2 * detail, ')');
      case Opcode::Position:
        return "static_cast<int64_t>(position)";
      case Opcode::Cast:
        return concat("cast<", type, ", ", cpp_name_of(static_cast<DType>(detail)), ">(", sources,
                      ')');
      case Opcode::Call:
        return concat("::formula", first_call_like(instruction), "::call(", sources, ')');
      default:
        const std::string operation =
            concat("Operation<", enumerator_of(instruction.ufunc), ", ", type, '>');
        return is_called(instruction)
                   ? concat("evaluate_apart<", operation, ", ", detail, ">(", sources, ')')
                   : concat(operation, "::evaluate<", detail, ">(", sources, ')');
    }
  }

  bool is_called(const Instruction& instruction) const {
    const auto is_costly = [](const Instruction& step) { return cost_of(step) > kInlinedCost; };
    const int at_once = form_.chunks * (form_.kind == KernelKind::Squares ? 1 : form_.width);
    // A reduction has two loops.
    const int copies = blueprint_.reducer == nullptr ? at_once : 2 * at_once;
    return is_costly(instruction) &&
           copies * std::ranges::count_if(program_.instructions, is_costly) > kMostInlined;
  }

  const Blueprint& blueprint_;
  const Blueprint::Form& form_;
  const Program& program_;
  size_t input_count_;
};

}  // namespace

compiler::Source write_source(const Blueprint& blueprint) {
  const Writer writer(blueprint);
  return {writer.text(), writer.entry()};
}

}  // namespace gpuarr::cuda
