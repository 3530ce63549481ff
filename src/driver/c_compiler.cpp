#include "driver/c_compiler.h"

#include <fmt/format.h>

#include <cstring>
#include <deque>
#include <fstream>

#include "driver/cache.h"
#include "driver/units.h"
#include "runtime/threads/processors.h"
#include "support/error.h"
#include "support/file.h"
#include "support/process.h"
#include "support/scratch.h"

namespace raido::driver {
namespace {

// Vector code is ours, so the C compiler need not spend time looking for more.
constexpr const char* default_flags =
    "-O2 -march=native -std=c99 -ffp-contract=fast -fno-math-errno -fno-tree-vectorize -pipe";

Words words_in_variable(const char* variable, const char* otherwise) {
  const char* given = std::getenv(variable);
  return words_of(given != nullptr && *given != '\0' ? given : otherwise);
}

/// Keeps a path from being taken for an option, or for a file of options.
std::string as_argument(const std::string& path) {
  return path.starts_with('/') ? path : "./" + path;
}

/// What `-march=native` means here, since machines may share a cache.
std::string processor_features() {
  std::ifstream information("/proc/cpuinfo");
  std::string line;
  while (std::getline(information, line) && !line.starts_with("flags") &&
         !line.starts_with("Features")) {
  }
  return line;
}

/// Gives the paths of the objects.
Words compile_units(const Words& command, const std::vector<Unit>& units,
                    const ScratchFolder& scratch) {
  Words objects;
  std::deque<Process> compilers;
  for (const Unit& unit : units) {
    const std::string source = scratch.path(fmt::format("{}.c", objects.size()));
    write_file(source, unit.text);
    objects.push_back(source + ".o");
    compilers.emplace_back(command + Words{"-c", source, "-o", objects.back()});
  }
  if (!std::all_of(compilers.begin(), compilers.end(), std::mem_fn(&Process::succeeds))) {
    throw UserError(fmt::format("the C compiler failed: {}", fmt::join(command, " ")));
  }
  for (std::size_t position = 0; position < units.size(); ++position) {
    remember(units[position], objects[position]);
  }
  return objects;
}

}  // namespace

CCompiler::CCompiler(Output output, bool verbose, bool is_debugged)
    : output_(output),
      verbose_(verbose),
      command_(words_in_variable("CC", "cc") + words_in_variable("CFLAGS", default_flags) +
               Words{"-pthread", "-DRD_LINKED"} + (is_debugged ? Words{"-g"} : Words()) +
               (output == Output::SharedObject ? Words{"-fPIC", "-fvisibility=hidden"} : Words())) {
}

std::string CCompiler::identity() const {
  static const std::string features = processor_features();
  return fmt::format("{}\n{}\n", fmt::join(command_, " "), features);
}

/// Gives the output its name only once it is complete.
void CCompiler::run(const Words& arguments, const std::string& output) const {
  const Words command = command_ + arguments;
  const ScratchFolder scratch(output);
  const std::string draft = scratch.path("draft");
  if (verbose_) {
    fmt::print(stderr, "{} -o {}\n", fmt::join(command, " "), output);
  }
  if (!Process(command + Words{"-o", draft}).succeeds()) {
    throw UserError(fmt::format("the C compiler failed: {}", fmt::join(command, " ")));
  }
  if (std::rename(draft.c_str(), output.c_str()) != 0) {
    throw UserError(fmt::format("cannot write {}: {}", output, std::strerror(errno)));
  }
}

std::string CCompiler::runtime_object(const std::string& text) const {
  return CacheEntry("runtime", "o", identity() + text).fetch([&](const std::string& path) {
    write_file(path + ".c", text);
    run({"-c", path + ".c"}, path);
  });
}

/// Parsing the interface would take a third of the time for a small program, so GCC finds it
/// precompiled. Other compilers read the text.
Words CCompiler::interface_options(const std::string& text) const {
  const std::string key = identity() + text;
  // The comment takes the checksum.
  const std::string header = CacheEntry("interface", "h", key).fetch([&](const std::string& path) {
    write_file(path, text + "// ");
  });
  CacheEntry("interface", "h.gch", key).fetch([&](const std::string& path) {
    run({"-x", "c-header", as_argument(header)}, path);
  });
  const std::size_t slash = header.rfind('/');
  return {"-I" + header.substr(0, slash),
          fmt::format("-DRD_INTERFACE=<{}>", header.substr(slash + 1))};
}

void CCompiler::build(const api::Generated& generated, const std::string& source,
                      const std::string& output) const {
  Words runtime = {as_argument(runtime_object(generated.runtime))};
  if (!generated.sorting.empty()) {
    runtime.push_back(as_argument(runtime_object(generated.sorting)));
  }
  const Words options = interface_options(generated.interface);
  Words inputs = options + Words{as_argument(source)};
  std::optional<ScratchFolder> scratch;
  if (const Division division = divide(generated, identity(), rd_available_processors());
      !division.units.empty()) {
    inputs = compile_units(command_ + options, division.units, scratch.emplace(output));
    inputs.insert(inputs.end(), division.cached_objects.begin(), division.cached_objects.end());
  }
  // GPU programs load their drivers with `dlopen`, which glibc kept in libdl until 2.34.
  run((output_ == Output::SharedObject ? Words{"-shared"} : Words()) + inputs + runtime +
          Words{"-lm", "-ldl"},
      output);
}

}  // namespace raido::driver
