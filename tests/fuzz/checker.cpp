// Any bytes are a well-formed program, or give a CompileError.

#include "check/check.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string text(data, size);
  // An import would read whatever file it names.
  if (text.find("import") != std::string::npos) {
    return -1;
  }
  try {
    for (const raido::Diagnostic& warning : raido::check::check_source("fuzz.fut", text).warnings) {
      raido::render(warning);
    }
  } catch (const raido::CompileError& error) {
    if (error.diagnostics().empty()) {
      std::abort();
    }
  }
  return 0;
}
