#include "array/user_ufunc.hpp"

#include <bit>

#include "array/computation.hpp"
#include "backend/backend.hpp"
#include "core/embedding.hpp"
#include "core/error.hpp"
#include "ops/loop_selection.hpp"

namespace gpuarr {
namespace {

std::atomic<HostCompiler> host_compiler{nullptr};

// So that a mistake in the text is an error of the call, not of whatever evaluates its result.
void compile(Formula& formula, Device device) {
  if (device.type == DeviceType::Cuda) {
    if (formula.compiles_for_gpus) return;
    backend_for(device).load_kernel({formula.text.checking_source(), "check"});
    formula.compiles_for_gpus = true;
  } else if (formula.host_loop == nullptr) {
    const std::string source = formula.text.host_source();
    const uint64_t address = call_python([&] { return host_compiler.load()(source); });
    if (address == 0) throw Error(ErrorKind::AlreadyRaised, "the host's compiler failed");
    formula.host_loop = std::bit_cast<HostLoop>(address);
  }
}

}  // namespace

UserUfunc::UserUfunc(std::string name, std::vector<Parameter> parameters,
                     std::optional<DType> result, std::string preamble, std::string expression)
    : name_(std::move(name)),
      parameters_(std::move(parameters)),
      result_(result),
      preamble_(std::move(preamble)),
      expression_(std::move(expression)) {
  if (parameters_.empty() || parameters_.size() > kMaxFormulaInputs) {
    fail(ErrorKind::Value, "an elementwise function takes from 1 to ", kMaxFormulaInputs,
         " arguments, not ", parameters_.size());
  }
}

DType UserUfunc::common_dtype(std::span<const Operand> inputs) const {
  SmallVector<OperandType, kMaxFormulaInputs> open;
  SmallVector<OperandType, kMaxFormulaInputs> declared;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::optional<DType> dtype = parameters_[i].dtype;
    dtype ? declared.push_back({*dtype}) : open.push_back(type_of(inputs[i]));
  }
  return result_type(open.empty() ? declared : open);
}

Formula& UserUfunc::formula(DType common) const {
  std::atomic<Formula*>& known = formulas_[static_cast<size_t>(common)];
  if (known == nullptr) {
    FormulaText text{name_, {}, common, result_.value_or(common), preamble_, expression_};
    for (const auto& [name, dtype] : parameters_) {
      text.parameters.push_back({name, dtype.value_or(common)});
    }
    known = &formula_for(text);
  }
  return *known;
}

void UserUfunc::check_casts(const FormulaText& text, std::span<const Operand> inputs,
                            const UfuncOptions& options) const {
  for (size_t i = 0; i < inputs.size(); ++i) {
    const OperandType from = type_of(inputs[i]);
    const auto& [name, to] = text.parameters[i];
    if (!(from.weak && weakly_fits(from.dtype, to)) && !can_cast(from.dtype, to, options.casting)) {
      fail(ErrorKind::Type, name_, "() cannot cast its argument ", name, " from ",
           name_of(from.dtype), " to ", name_of(to), " under the rule '", name_of(options.casting),
           "'");
    }
    warn_of_complex_cast(from.dtype, to);
  }
  if (const Array* out = options.out[0]) {
    check_output_cast(name_.c_str(), text.result, out->dtype(), options.casting);
    warn_of_complex_cast(text.result, out->dtype());
  }
}

Array UserUfunc::operator()(std::span<const Operand> inputs, const UfuncOptions& options) const {
  if (inputs.size() != parameters_.size()) {
    fail(ErrorKind::Type, name_, "() takes ", parameters_.size(), " inputs, not ", inputs.size());
  }
  Formula& chosen = formula(options.dtype ? *options.dtype : common_dtype(inputs));
  check_casts(chosen.text, inputs, options);
  return call_as_ufunc(inputs, options, [&](Computation& computation, Device device) {
    compile(chosen, device);
    SmallVector<Term, kMaxFormulaInputs> terms;
    for (size_t i = 0; i < inputs.size(); ++i) {
      terms.push_back(computation.read(inputs[i], chosen.text.parameters[i].dtype));
    }
    return computation.call(chosen, terms);
  });
}

void set_host_compiler(HostCompiler compiler) { host_compiler = compiler; }

}  // namespace gpuarr
