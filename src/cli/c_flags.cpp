#include "cli/c_flags.h"

#include <cstdlib>

#include "cli/report.h"
#include "driver/c_flags.h"

namespace raido::cli {
namespace {

constexpr const char* checked_variable = "RAIDO_CFLAGS_CHECKED";

}  // namespace

void warn_of_c_flags(const Words& extra_flags) {
  const std::optional<std::string> warning = driver::c_flags_warning(extra_flags);
  if (warning && std::getenv(checked_variable) == nullptr) {
    report({Diagnostic{"unoptimised-c", {}, *warning}}, "warning");
  }
  setenv(checked_variable, "1", 1);
}

void warn_of_c_flags(const tools::HarnessOptions& options) {
  // The value of `--extra-cflags` follows an equals sign, or is an option of its own.
  Words given;
  for (const std::string& option : options.compiler_options) {
    given =
        given + words_of(option.starts_with("--") ? option.substr(option.find('=') + 1) : option);
  }
  warn_of_c_flags(given);
}

}  // namespace raido::cli
