#include "literate/literate.h"

#include "cli/c_flags.h"
#include "cli/command.h"
#include "cli/harness_options.h"
#include "cli/report.h"

namespace raido::cli {
namespace {

int write_literate_document(int argc, char** argv) {
  literate::Options options;
  tools::HarnessOptions& harness = options.harness;
  options.program = only_program(parse_options(
      argc, argv, "[options] PROGRAM",
      {text('o', "output", "FILE", "Write this file; by default, the program's name with .md.",
            options.output),
       text(0, "backend", "NAME", "Compile with this back end (default: c).", harness.backend),
       text(0, "futhark", "PROGRAM", "Use this compiler instead of this executable.",
            harness.compiler),
       list("pass-option", "OPTION", "Give this option to the program.", harness.program_options),
       list("pass-compiler-option", "OPTION", "Give this option to the compiler.",
            harness.compiler_options),
       strict_option(harness.is_strict), error_format_option(),
       flag(0, "skip-compilation", "Use the server that is beside the program.",
            options.is_compiled),
       flag(0, "stop-on-error", "Write nothing if a directive fails.", options.stops_on_error),
       flag('v', "verbose", "Show each directive, and what the program logs and traces.",
            options.is_verbose)}));
  options.on_failure = [](const Diagnostic& failure) { report({failure}, "error"); };
  if (!options.is_compiled) {
    warn_of_c_flags(harness);
  }
  return literate::write_document(options) ? 0 : 1;
}

const Command literate_command("literate",
                               "Turn a program into Markdown, with its results and pictures.",
                               write_literate_document);

}  // namespace
}  // namespace raido::cli
