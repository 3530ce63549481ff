#include "cli/command.h"
#include "cli/report.h"
#include "driver/pipeline.h"
#include "interpret/streams.h"

namespace raido::cli {
namespace {

int run(int argc, char** argv) {
  std::string entry = "main";
  bool quiet = false;
  driver::PipelineOptions options;
  const std::string path = only_program(parse_options(
      argc, argv, "[options] PROGRAM < ARGUMENTS",
      {text('e', "entry-point", "NAME", "Run this entry point instead of `main`.", entry),
       flag('w', "no-warnings", "Print no warnings.", quiet), strict_option(options.is_strict)}));
  const driver::Compilation compilation = driver::compile(path, options);
  if (!quiet) {
    report(compilation.warnings, "warning");
  }
  interpret::run_on_streams(compilation.program, entry, stdin, stdout);
  return 0;
}

const Command run_command("run", "Interpret a program.", run);

}  // namespace
}  // namespace raido::cli
