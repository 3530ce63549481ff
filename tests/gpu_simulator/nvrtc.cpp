// Stands in for NVRTC. It is built once for each SIMULATED_MAJOR version, and knows the
// architectures that that version did. SIMULATED_NVRTC_MINOR, in the environment, is its minor
// version.

#include <dlfcn.h>

#include <cstring>

#include "compiler.h"

namespace simulator {
namespace {

constexpr int builtins_failed = 7;

int minor_version() {
  return setting("SIMULATED_NVRTC_MINOR", 0);
}

std::vector<int> architectures() {
  if (SIMULATED_MAJOR == 12) {
    return {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90};
  }
  return {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};
}

struct Program {
  std::string source, log, library;
  int architecture = architectures()[0];
  bool has_machine_code = false;

  std::string header(bool is_ptx) const {
    return header_for(is_ptx, 1000 * SIMULATED_MAJOR + 10 * minor_version(), architecture, library);
  }

  std::string cubin() const { return has_machine_code ? header(false) + library : ""; }

  std::string ptx() const {
    std::string text = header(true);
    for (const unsigned char byte : library) {
      text += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    }
    return text + '\0';
  }
};

}  // namespace

extern "C" {

int nvrtcCompileProgram(Program* program, int count, const char** options) {
  // The real one also asks for this by its name alone, wherever NVRTC itself was found.
  const std::string builtins = "libnvrtc-builtins.so." + std::to_string(SIMULATED_MAJOR) + ".0";
  if (dlopen(builtins.c_str(), RTLD_NOW) == nullptr) {
    program->log = "failed to open " + builtins;
    return builtins_failed;
  }
  std::vector<const char*> all(options, options + count);
  for (const char* option : all) {
    if (std::strncmp(option, "-arch=", 6) == 0) {
      program->has_machine_code = std::strncmp(option, "-arch=sm_", 9) == 0;
      program->architecture = std::atoi(option + std::strcspn(option, "0123456789"));
    }
  }
  if (std::ranges::count(architectures(), program->architecture) == 0) {
    program->log = "invalid value for -arch";
    return invalid_option;
  }
  const std::string architecture = "-D__CUDA_ARCH__=" + std::to_string(10 * program->architecture);
  all.push_back(architecture.c_str());
  program->library = compile_kernels(program->source, all);
  return program->library.empty() ? compilation_failed : 0;
}

// clang-format off
int nvrtcVersion(int* major, int* minor) { return give(major, SIMULATED_MAJOR) + give(minor, minor_version()); }
int nvrtcGetNumSupportedArchs(int* count) { return give(count, static_cast<int>(architectures().size())); }
int nvrtcGetSupportedArchs(int* all) { return copy_out(architectures(), all); }
int nvrtcCreateProgram(Program** program, const char* source, const char*, int, const char**, const char**) { return give(program, new Program{source}); }
int nvrtcDestroyProgram(Program** program) { delete *program; return 0; }
int nvrtcGetProgramLogSize(Program* program, std::size_t* size) { return give(size, program->log.size() + 1); }
int nvrtcGetProgramLog(Program* program, char* log) { return copy_out(program->log + '\0', log); }
int nvrtcGetCUBINSize(Program* program, std::size_t* size) { return give(size, program->cubin().size()); }
int nvrtcGetCUBIN(Program* program, char* image) { return copy_out(program->cubin(), image); }
int nvrtcGetPTXSize(Program* program, std::size_t* size) { return give(size, program->ptx().size()); }
int nvrtcGetPTX(Program* program, char* text) { return copy_out(program->ptx(), text); }
// clang-format on
}

}  // namespace simulator
