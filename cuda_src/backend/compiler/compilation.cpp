#include "backend/compiler/compilation.hpp"

#include <algorithm>
#include <cstdlib>

#include "backend/compiler/embedded_headers.hpp"
#include "backend/compiler/sha256.hpp"
#include "backend/compiler/signal_shield.hpp"
#include "core/counters.hpp"
#include "core/error.hpp"

namespace gpuarr::compiler {
namespace {

using Result = NvrtcApi::Result;

constexpr int kFirstVersionWithOwnCache = 12090;

bool has_option(const std::vector<std::string>& options,
                std::initializer_list<const char*> starts) {
  return std::ranges::find_first_of(options, starts,
                                    [](const std::string& option, const char* start) {
                                      return option.starts_with(start);
                                    }) != options.end();
}

std::vector<std::string> options_for(const Source& source, int nvrtc_version) {
  // Round at every step, as the interpreter does.
  const std::vector<std::string> own = source.options.value_or(std::vector<std::string>{
      "--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true"});
  std::vector<std::string> options{
      // Otherwise NVRTC takes generic lambdas for host code, which nvcc does not.
      "--device-as-default-execution-space",
      // Files in the working directory are not part of the key.
      "--no-source-include",
      // The limit is the whole process's, and programs started meanwhile would inherit it.
      "--modify-stack-limit=false",
  };
  if (!has_option(own, {"--std", "-std"})) options.emplace_back("--std=c++20");
  options.insert(options.end(), own.begin(), own.end());
  // That cache would start the driver, and keep a second copy of every kernel.
  if (nvrtc_version >= kFirstVersionWithOwnCache) options.emplace_back("--no-cache");
  return options;
}

// With its length, so that no two lists of fields read the same.
void append_field(std::string& fields, std::string_view field) {
  fields.append(std::to_string(field.size())).append(":").append(field);
}

std::string digest_of_headers() {
  std::string fields;
  for (const EmbeddedHeader& header : embedded_headers()) {
    append_field(fields, header.name);
    append_field(fields, header.text);
  }
  return sha256(fields);
}

class NvrtcProgram {
 public:
  NvrtcProgram(const NvrtcApi& api, const std::string& text) : api_(api) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const EmbeddedHeader& header : embedded_headers()) {
      names.push_back(header.name);
      texts.push_back(header.text);
    }
    check(api_.nvrtcCreateProgram(&handle_, text.c_str(), "kernel.cu",
                                  static_cast<int>(names.size()), texts.data(), names.data()));
  }
  NvrtcProgram(const NvrtcProgram&) = delete;
  NvrtcProgram& operator=(const NvrtcProgram&) = delete;
  ~NvrtcProgram() { api_.nvrtcDestroyProgram(&handle_); }

  // Returns the entry's symbol.
  std::string compile(const std::string& entry, const std::vector<std::string>& options) {
    check(api_.nvrtcAddNameExpression(handle_, entry.c_str()));
    std::vector<const char*> words(options.size());
    std::ranges::transform(options, words.begin(), [](const auto& word) { return word.c_str(); });
    const Result result =
        api_.nvrtcCompileProgram(handle_, static_cast<int>(words.size()), words.data());
    if (result != Result::Success) {
      fail(ErrorKind::Runtime, "cannot compile ", entry, ": ", api_.nvrtcGetErrorString(result),
           '\n', read_text(api_.nvrtcGetProgramLogSize, api_.nvrtcGetProgramLog));
    }
    const char* symbol = nullptr;
    check(api_.nvrtcGetLoweredName(handle_, entry.c_str(), &symbol));
    return symbol;
  }

  std::string cubin() const { return read(api_.nvrtcGetCUBINSize, api_.nvrtcGetCUBIN); }
  std::string ptx() const { return read_text(api_.nvrtcGetPTXSize, api_.nvrtcGetPTX); }

 private:
  using GetSize = Result (*)(NvrtcApi::Program, size_t*);
  using GetBytes = Result (*)(NvrtcApi::Program, char*);

  void check(Result result) const {
    if (result == Result::Success) return;
    fail(ErrorKind::Runtime, "cannot compile a kernel: ", api_.nvrtcGetErrorString(result));
  }

  std::string read(GetSize get_size, GetBytes get_bytes) const {
    size_t size = 0;
    check(get_size(handle_, &size));
    std::string bytes(size, '\0');
    check(get_bytes(handle_, bytes.data()));
    return bytes;
  }

  std::string read_text(GetSize get_size, GetBytes get_bytes) const {
    std::string text = read(get_size, get_bytes);
    if (text.ends_with('\0')) text.pop_back();
    return text;
  }

  const NvrtcApi& api_;
  NvrtcApi::Program handle_ = nullptr;
};

}  // namespace

Compilation::Compilation(const Nvrtc& nvrtc, Source source, int architecture)
    : nvrtc_(nvrtc), source_(std::move(source)), options_(options_for(source_, nvrtc.version)) {
  const auto first_newer = std::ranges::upper_bound(nvrtc.architectures, architecture);
  if (first_newer == nvrtc.architectures.begin()) {
    fail(ErrorKind::Runtime, "sm_", architecture, " is too old for ", nvrtc.path);
  }
  // For a card that NVRTC does not know, the driver finishes the job.
  const int target = *std::prev(first_newer);
  gives_ptx_ = target != architecture;
  options_.push_back(
      concat("--gpu-architecture=", gives_ptx_ ? "compute_" : "sm_", std::to_string(target)));
}

bool Compilation::reads_files() const {
  return has_option(options_, {"-I", "--include-path", "-include", "--pre-include"}) ||
         source_.text.find("include \"/") != std::string::npos;
}

std::string Compilation::key() const {
  static const std::string headers = digest_of_headers();
  const char* further_options = std::getenv("NVRTC_APPEND_FLAGS");
  std::string fields;
  append_field(fields, source_.text);
  append_field(fields, source_.entry);
  append_field(fields, headers);
  append_field(fields, std::to_string(nvrtc_.version));
  append_field(fields, std::to_string(nvrtc_.file_bytes));
  append_field(fields, further_options != nullptr ? further_options : "");
  for (const std::string& option : options_) append_field(fields, option);
  return sha256(fields);
}

Kernel Compilation::run() const {
  increment(Counter::Compilations);
  const SignalShield shield;
  NvrtcProgram program(nvrtc_, source_.text);
  std::string symbol = program.compile(source_.entry, options_);
  return {gives_ptx_ ? program.ptx() : program.cubin(), std::move(symbol)};
}

}  // namespace gpuarr::compiler
