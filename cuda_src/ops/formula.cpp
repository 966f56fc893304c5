#include "ops/formula.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "core/error.hpp"

namespace gpuarr {
namespace {

// A Call has two bytes for the number.
std::array<std::atomic<const Formula*>, size_t{1} << 16> formulas;

std::string element_type(DType dtype) {
  const bool is_keyword =
      dtype == DType::Bool || dtype == DType::Float32 || dtype == DType::Float64;
  return concat(is_keyword ? "" : "gpuarr::", cpp_name_of(dtype));
}

std::string computed_type(DType dtype) {
  return element_type(dtype == DType::Float16 ? DType::Float32 : dtype);
}

template <class Write>
std::string listed(const FormulaText& text, const Write& write) {
  std::string list;
  for (size_t i = 0; i < text.parameters.size(); ++i) {
    list += (i == 0 ? "" : ", ") + write(text.parameters[i], i);
  }
  return list;
}

// A fused kernel holds several preambles and then generated code, which must not see their macros.
std::string undefining(std::string preamble) {
  std::ranges::replace(preamble, '(', ' ');
  std::istringstream lines(preamble);
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    char mark = 0;
    std::string directive;
    std::string name;
    if (std::istringstream(line) >> mark >> directive >> name && mark == '#' &&
        directive == "define") {
      text += concat("#undef ", name, '\n');
    }
  }
  return text;
}

}  // namespace

std::string FormulaText::definition(const std::string& space) const {
  const std::string named = listed(*this, [](const Parameter& parameter, size_t /*i*/) {
    return concat("[[maybe_unused]] ", computed_type(parameter.dtype), ' ', parameter.name);
  });
  const std::string held = listed(*this, [](const Parameter& parameter, size_t i) {
    return concat(element_type(parameter.dtype), " x", i);
  });
  const std::string passed = listed(*this, [](const Parameter& parameter, size_t i) {
    return concat("gpuarr::cast<", computed_type(parameter.dtype), ">(x", i, ')');
  });
  std::ostringstream out;
  out << "#include \"ops/formula_prelude.hpp\"\n"
      << "namespace " << space << " {\n"
      << "namespace user {\n"
      << "using namespace gpuarr::prelude;\n"
      << "using T = " << computed_type(common) << ";\n"
      << "#line 1 \"preamble\"\n"
      << preamble << '\n'
      << "#line 1 \"arguments\"\n"
      << "inline auto gpuarr_value(" << named << ") { return (\n"
      << "#line 1 \"expression\"\n"
      << expression << '\n'
      << "); }\n}\n"
      << undefining(preamble) << "#line 1 \"generated\"\n"
      << "inline auto call(" << held << ") {\n"
      << "  return gpuarr::formula_result<" << element_type(result) << ">(user::gpuarr_value("
      << passed << "));\n}\n}\n";
  return out.str();
}

std::string FormulaText::host_source() const {
  const std::string elements = listed(*this, [](const Parameter& parameter, size_t i) {
    // A view can put any byte in a bool.
    const DType read = parameter.dtype == DType::Bool ? DType::UInt8 : parameter.dtype;
    return concat("static_cast<const ", element_type(read), "*>(inputs[", i, "])[i]");
  });
  return concat("#define __device__\n#define __host__\n#define __forceinline__ inline\n",
                definition("formula"), "extern \"C\" void gpuarr_loop(const void* const* inputs, ",
                element_type(result), "* __restrict results, int count) {\n",
                "  for (int i = 0; i < count; ++i) results[i] = formula::call(", elements,
                ");\n}\n");
}

std::string FormulaText::checking_source() const {
  return definition("formula") + "__global__ void check() {}\n";
}

Formula& formula_for(const FormulaText& text) {
  static std::mutex mutex;
  static auto& known = *new std::map<std::string, Formula*>;
  std::string key = text.name + '\n' + text.definition("formula");
  const std::lock_guard lock(mutex);
  if (const auto found = known.find(key); found != known.end()) return *found->second;
  if (known.size() == formulas.size()) {
    fail(ErrorKind::Runtime, "a process can have at most ", formulas.size(),
         " different elementwise functions: pass numbers as arguments, not in the text");
  }
  auto* formula = new Formula{text, static_cast<uint16_t>(known.size())};
  formulas[formula->number] = formula;
  return *known.emplace(std::move(key), formula).first->second;
}

Instruction call_of(const Formula& formula, uint8_t last_pass) {
  return {Opcode::Call,
          formula.text.result,
          static_cast<Ufunc>(formula.number >> 8U),
          static_cast<uint8_t>(formula.number),
          0,
          {last_pass}};
}

const Formula& formula_called_by(const Instruction& call) {
  return *formulas[static_cast<size_t>(call.ufunc) << 8U | call.detail];
}

}  // namespace gpuarr
