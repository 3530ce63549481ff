// The commands that compile: one for each back end.

#include <fmt/format.h>

#include <algorithm>

#include "check/check.h"
#include "cli/c_flags.h"
#include "cli/command.h"
#include "cli/report.h"
#include "driver/generate.h"
#include "driver/products.h"
#include "print/c_text.h"
#include "support/error.h"
#include "support/file.h"
#include "support/progress.h"

namespace raido::cli {
namespace {

using api::Product;

bool spreads_tuples(const std::string& version) {
  if (version != "0.25" && version != "0.27") {
    throw UserError(fmt::format("there is no API version `{}`; choose 0.25 or 0.27", version));
  }
  return version == "0.25";
}

std::string default_output(const std::string& path) {
  if (!path.ends_with(".fut")) {
    throw UserError(fmt::format("{} does not end in .fut, so name the output with -o", path));
  }
  return path.substr(0, path.size() - 4);
}

std::string make_word(std::string_view path) {
  std::string word;
  for (const char each : path) {
    word += each == ' ' || each == '#' || each == ':' ? "\\" : each == '$' ? "$" : "";
    word += each;
  }
  return word;
}

std::string make_rule(const std::string& target, const check::Program& source) {
  std::string rule = make_word(target) + ":";
  for (const check::File& file : source.files) {
    rule += file.is_built_in ? "" : " " + make_word(file.source->path());
  }
  return rule + "\n";
}

int compile(int argc, char** argv, target::Target target) {
  driver::PipelineOptions pipeline{&target};
  api::Options options;
  const char* api_variable = std::getenv("RAIDO_API");
  std::string version = api_variable != nullptr && *api_variable != '\0' ? api_variable : "0.27";
  std::string output;
  bool is_quiet = false;
  std::string depfile;
  driver::BuildOptions build;
  bool is_portable = false;
  const auto product = [&](const char* name, std::string_view help, Product chosen) {
    return Option{0, name, nullptr, help,
                  [&options, chosen](const std::string&) { options.product = chosen; }};
  };
  const std::string path = only_program(parse_options(
      argc, argv, "[options] PROGRAM",
      {text('o', nullptr, "PATH", "Name the output; by default, the program without .fut.", output),
       product("executable", "Make an executable (the default).", Product::Executable),
       product("server", "Make an executable that speaks the server protocol.", Product::Server),
       product("library",
               target.is_webassembly
                   ? "Write a JavaScript module: PATH.mjs, PATH.wasm and PATH.d.mts."
                   : "Write a C library: PATH.c, PATH.h and PATH.json.",
               Product::Library),
       {0, "entry-point", "NAME", "Treat this function as an entry point too.",
        [&](const std::string& name) { pipeline.extra_entry_points.push_back(name); }},
       text(0, "api", "VERSION", "A library's convention for tuples: 0.27 or 0.25.", version),
       owning_abbreviations(text(
           0, "prefix", "NAME", "Begin a library's names with this, not futhark.", options.prefix)),
       flag(0, "portable", "Make an executable for other processors too, not only this one.",
            is_portable),
       {0, "extra-cflags", "FLAGS", "Add these to the C compiler's flags.",
        [&](const std::string& flags) { build.extra_flags = build.extra_flags + words_of(flags); }},
       flag(0, "safe", "Keep the checks that #[unsafe] would remove.", pipeline.safe),
       flag(0, "trap-nan", "Fail where an operation makes a NaN, and name the line.",
            pipeline.traps_nans),
       strict_option(pipeline.is_strict),
       {0, "no-vectorise", nullptr, "Make no vector code for the CPU.",
        [&](const std::string&) { target.processor.has_vectors = false; }},
       owning_abbreviations(flag(0, "time-lines",
                                 "Give profiles of CPU code the time of each line.",
                                 options.times_lines)),
       flag('g', "debug", "Let debuggers and profilers show the program's own lines.",
            options.is_debugged),
       owning_abbreviations(
           text(0, "depfile", "FILE", "Write a Make rule that names the imported files.", depfile)),
       error_format_option(),
       flag(0, "explain", "Say what is fused, threaded, vectorised or tiled, or why not.",
            pipeline.explains),
       flag('v', "verbose", "Time the passes and show the C compiler's command.", pipeline.verbose),
       flag('w', nullptr, "Print no warnings.", is_quiet),
       flag('W', nullptr, "The same as -w.", is_quiet),
       flag(0, "Werror", "Treat warnings as errors.", pipeline.warnings_are_errors)}));

  // JavaScript has one convention for tuples.
  options.spreads_tuples = spreads_tuples(version) && !target.is_webassembly;
  if (!print::is_identifier(options.prefix) || std::isdigit(options.prefix[0]) != 0) {
    throw UserError(fmt::format("the prefix `{}` is not a C identifier", options.prefix));
  }
  const bool runs_c_compiler = options.product != Product::Library || target.is_webassembly;
  if (!runs_c_compiler && (is_portable || !build.extra_flags.empty())) {
    throw UserError(
        "--portable and --extra-cflags do not apply to --library, whose C you compile yourself; it "
        "runs on any processor if you give your C compiler no -march");
  }
  const check::Program source = check::check_program(
      path, {.extra_entry_points = pipeline.extra_entry_points, .is_strict = pipeline.is_strict});
  const driver::Compilation compilation = driver::compile(source, pipeline);
  if (!is_quiet) {
    report(compilation.warnings, "warning");
  }
  output = output.empty() ? default_output(path) : output;
  for (const check::File& file : source.files) {
    const std::string& input = file.source->path();
    if (driver::is_same_file(output, input) || driver::is_same_file(depfile, input)) {
      throw UserError(fmt::format("the output would replace the program {}", input));
    }
  }
  const api::Generated generated = driver::generate(compilation, pipeline, options);
  if (pipeline.explains) {
    fmt::print("{}", driver::explanation(compilation, generated));
  }
  if (!depfile.empty()) {
    write_file(depfile, make_rule(output + ".c", source));
  }
  if (!is_quiet && runs_c_compiler) {
    warn_of_c_flags(build.extra_flags);
  }
  build.verbose = pipeline.verbose;
  build.is_debugged = options.is_debugged;
  // A GPU's host has no vector code, so it would gain nothing from the higher levels.
  build.is_portable = is_portable && !target.gpu;
  if (is_portable && target.gpu) {
    build.level = driver::Level::Baseline;
  }
  const Progress progress("Compiling the generated C");
  driver::write_product(generated, options, output, build);
  return 0;
}

template <const target::Target& target>
int compile_for(int argc, char** argv) {
  return compile(argc, argv, target);
}

const Command c("c", "Compile to vectorised code for one thread.", compile_for<target::c>);
const Command multicore("multicore", "Compile to vectorised code for every core.",
                        compile_for<target::multicore>);
const Command wasm("wasm", "Compile to WebAssembly for one thread.", compile_for<target::wasm>);
const Command wasm_multicore("wasm-multicore", "Compile to WebAssembly for every core.",
                             compile_for<target::wasm_multicore>);
const Command opencl("opencl", "Compile for a GPU, through OpenCL.", compile_for<target::opencl>);
const Command cuda("cuda", "Compile for an NVIDIA GPU, through CUDA.", compile_for<target::cuda>);
const Command hip("hip", "Compile for an AMD GPU, through HIP.", compile_for<target::hip>);
const Command vulkan("vulkan", "Compile for any GPU, through Vulkan.", compile_for<target::vulkan>);

}  // namespace
}  // namespace raido::cli
