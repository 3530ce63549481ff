// Stands in for hiprtc. An image's architecture is the width of its wavefronts.

#include <cstring>

#include "compiler.h"

namespace simulator {
namespace {

struct Program {
  std::string source, log, image;
};

}  // namespace

extern "C" {

int hiprtcCompileProgram(Program* program, int count, const char** given) {
  constexpr std::string_view flag = "--offload-arch=gfx";
  std::vector<const char*> options(given, given + count);
  const auto architecture =
      std::ranges::find_if(options, [&](std::string_view each) { return each.starts_with(flag); });
  if (architecture == options.end()) {
    program->log = "there is no architecture";
    return invalid_option;
  }
  const bool is_wide = (*architecture)[flag.size()] == '9';
  options.push_back(is_wide ? "-D__GFX9__" : "-D__GFX11__");
  options.push_back("-D__HIP_DEVICE_COMPILE__");
  const std::string library = compile_kernels(program->source, options);
  program->image = header_for(false, 0, is_wide ? 64 : 32, library) + library;
  return library.empty() ? compilation_failed : 0;
}

// clang-format off
int hiprtcCreateProgram(Program** program, const char* source, const char*, int, const char**, const char**) { return give(program, new Program{source}); }
int hiprtcDestroyProgram(Program** program) { delete *program; return 0; }
int hiprtcGetProgramLogSize(Program* program, std::size_t* size) { return give(size, program->log.size()); }
int hiprtcGetProgramLog(Program* program, char* log) { return copy_out(program->log, log); }
int hiprtcGetCodeSize(Program* program, std::size_t* size) { return give(size, program->image.size()); }
int hiprtcGetCode(Program* program, char* image) { return copy_out(program->image, image); }
// clang-format on
}

}  // namespace simulator
