#include "cli/harness_options.h"

#include "support/text.h"

namespace raido::cli {

Option list(const char* name, const char* argument, std::string_view help, Words& target) {
  return {0, name, argument, help, [&target](const std::string& word) { target.push_back(word); }};
}

std::vector<Option> with_harness_options(tools::HarnessOptions& options, std::vector<Option> own) {
  own.insert(
      own.end(),
      {text(0, "backend", "NAME",
            options.backend == "c" ? "Compile with this back end (default: c)."
                                   : "Compile with this back end (default: opencl).",
            options.backend),
       text(0, "futhark", "PROGRAM", "Use this compiler instead of this executable.",
            options.compiler),
       text(0, "entry-point", "NAME", "Run only this entry point.", options.entry),
       {'j', "concurrency", "NUMBER", "Work on this many programs at once (default: one a core).",
        [&](const std::string& number) {
          options.threads = whole_number(number, "the concurrency", 1);
        }},
       list("pass-option", "OPTION", "Give this option to the programs.", options.program_options),
       list("pass-compiler-option", "OPTION", "Give this option to the compiler.",
            options.compiler_options),
       strict_option(options.is_strict),
       text(0, "runner", "PROGRAM", "Run the programs through this one.", options.runner),
       text(0, "tuning", "EXTENSION", "Use PROGRAM.fut.EXTENSION if it exists (default: tuning).",
            options.tuning_extension),
       {0, "no-tuning", nullptr, "Use no tuning files.",
        [&](const std::string&) { options.tuning_extension.clear(); }},
       text(0, "cache-extension", "EXTENSION", "Cache kernels in PROGRAM.fut.EXTENSION.",
            options.cache_extension)});
  return own;
}

}  // namespace raido::cli
