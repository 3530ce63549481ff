#include "driver/c_compiler.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <deque>
#include <fstream>

#include "driver/c_flags.h"
#include "driver/units.h"
#include "runtime/threads/processors.h"
#include "support/error.h"
#include "support/file.h"
#include "support/process.h"

namespace raido::driver {
namespace {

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

Words without_native_flags(Words flags) {
  std::erase_if(flags, [](const std::string& flag) {
    return flag == "-march=native" || flag == "-mcpu=native";
  });
  return flags;
}

bool targets_x86_64(const Words& extra_flags) {
  const Words command = c_program() + without_native_flags(c_flags(extra_flags));
  return ask_compiler(command + Words{"-dumpmachine"}).starts_with("x86_64");
}

/// The level comes last, so that it overrides any other `-march`. On other architectures the
/// baseline is the C compiler's default.
Words flags_for(const COptions& options) {
  if (!options.level) {
    return c_flags(options.extra_flags);
  }
  Words flags = without_native_flags(c_flags(options.extra_flags));
  if (*options.level == Level::Avx512) {
    flags.emplace_back("-march=x86-64-v4");
  } else if (*options.level == Level::Avx2) {
    flags.emplace_back("-march=x86-64-v3");
  } else if (targets_x86_64(options.extra_flags)) {
    flags.emplace_back("-march=x86-64");
  }
  return flags;
}

}  // namespace

std::string as_argument(const std::string& path) {
  return path.starts_with('/') ? path : "./" + path;
}

std::string ask_compiler(const Words& command) {
  const ScratchFolder scratch;
  Redirections streams;
  streams.to_file(STDOUT_FILENO, scratch.path("answer"));
  if (!Process(command, streams).succeeds()) {
    throw UserError(fmt::format("the C compiler failed: {}", fmt::join(command, " ")));
  }
  return std::string(trimmed(read_file(scratch.path("answer"))));
}

CCompiler::CCompiler(const Words& command, std::string version, bool verbose)
    : output_(Output::Executable),
      verbose_(verbose),
      command_(command + Words{"-DRD_LINKED"}),
      cross_version_(std::move(version)) {}

CCompiler::CCompiler(Output output, const COptions& options)
    : output_(output),
      verbose_(options.verbose),
      command_(c_program() + flags_for(options) + Words{"-pthread", "-DRD_LINKED"} +
               (options.is_debugged ? Words{"-g"} : Words()) +
               (output == Output::SharedObject ? Words{"-fPIC", "-fvisibility=hidden"} : Words())) {
}

std::vector<Level> CCompiler::levels(const Words& extra_flags) {
  if (targets_x86_64(extra_flags)) {
    return {all_levels.begin(), all_levels.end()};
  }
  return {Level::Baseline};
}

std::string CCompiler::identity() const {
  static const std::string features = processor_features();
  return fmt::format("{}\n{}\n", fmt::join(command_, " "), cross_version_.value_or(features));
}

/// Gives the output its name only once it is complete.
void CCompiler::run(const Words& command, const std::string& output) const {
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

void CCompiler::run_linker(const Words& arguments, const std::string& output) const {
  // GPU programs load their drivers with `dlopen`, which glibc kept in libdl until 2.34.
  run(command_ + (output_ == Output::SharedObject ? Words{"-shared"} : Words()) + arguments +
          Words{"-lm", "-ldl"},
      output);
}

/// Native linkers pass over the checksum that ends a cached file. Others get a copy without it.
std::string CCompiler::hold_object(Inputs& inputs, const CacheEntry& entry,
                                   const std::string& path) const {
  inputs.entries.push_back(entry);
  if (!cross_version_) {
    return as_argument(path);
  }
  const std::string copy = inputs.scratch->path(fmt::format("cached{}.o", inputs.entries.size()));
  write_file(copy, entry.read().value());
  return copy;
}

void CCompiler::add_runtime(Inputs& inputs, const std::string& text) const {
  const CacheEntry entry("runtime", "o", identity() + text);
  const std::string object = entry.fetch([&](const std::string& path) {
    write_file(path + ".c", text);
    run(command_ + Words{"-c", path + ".c"}, path);
  });
  inputs.objects.push_back(hold_object(inputs, entry, object));
}

/// Parsing the interface would take a third of the time for a small program, so GCC finds it
/// precompiled. Other compilers read the text.
void CCompiler::add_interface(Inputs& inputs, const std::string& text) const {
  const std::string key = identity() + text;
  // The comment takes the checksum.
  const std::string header =
      inputs.entries.emplace_back("interface", "h", key).fetch([&](const std::string& path) {
        write_file(path, text + "// ");
      });
  if (!cross_version_) {
    inputs.entries.emplace_back("interface", "h.gch", key).fetch([&](const std::string& path) {
      run(command_ + Words{"-x", "c-header", as_argument(header)}, path);
    });
  }
  const std::size_t slash = header.rfind('/');
  inputs.options = {"-I" + header.substr(0, slash),
                    fmt::format("-DRD_INTERFACE=<{}>", header.substr(slash + 1))};
}

/// Adds the run-time system, and the program's own objects if it is worth compiling in parts.
void CCompiler::add_program(Inputs& inputs, const api::Generated& generated,
                            const std::string& output) const {
  const ScratchFolder& scratch = inputs.scratch.emplace(output);
  add_runtime(inputs, generated.runtime);
  if (!generated.sorting.empty()) {
    add_runtime(inputs, generated.sorting);
  }
  add_interface(inputs, generated.interface);
  const Division division = divide(generated, identity(), rd_available_processors());
  inputs.lacks_program = division.units.empty();
  if (inputs.lacks_program) {
    return;
  }
  Words objects = compile_units(command_ + inputs.options, division.units, scratch);
  for (const auto& [path, entry] : division.cached_objects) {
    objects.push_back(hold_object(inputs, entry, path));
  }
  inputs.objects = objects + inputs.objects;
}

void CCompiler::build(const api::Generated& generated, const std::string& source,
                      const std::string& output) const {
  Inputs inputs;
  add_program(inputs, generated, output);
  const Words whole = inputs.lacks_program ? inputs.options + Words{as_argument(source)} : Words();
  run_linker(whole + inputs.objects, output);
}

void CCompiler::with_objects(const api::Generated& generated, const std::string& source,
                             const std::function<void(const Words&)>& link) const {
  Inputs inputs;
  add_program(inputs, generated, source);
  if (inputs.lacks_program) {
    inputs.objects.insert(inputs.objects.begin(), inputs.scratch->path("program.o"));
    run(command_ + inputs.options + Words{"-c", as_argument(source)}, inputs.objects.front());
  }
  link(inputs.objects);
}

void CCompiler::build_object(const api::Generated& generated, const std::string& source,
                             const std::string& entry, const std::string& output) const {
  const ScratchFolder scratch(output);
  const std::string joined = scratch.path("joined.o");
  with_objects(generated, source, [&](const Words& objects) {
    // The flags are left out, since those for a final link, such as -s or -pie, would spoil this
    // one.
    run(c_program() + Words{"-r", "-nostdlib"} + objects, joined);
  });
  const Words hide = {ask_compiler(c_program() + Words{"-print-prog-name=objcopy"}),
                      "--redefine-sym=main=" + entry, "--keep-global-symbol=" + entry, joined};
  if (!Process(hide).succeeds() || std::rename(joined.c_str(), output.c_str()) != 0) {
    throw UserError(fmt::format("cannot make {} with {}", output, fmt::join(hide, " ")));
  }
}

void CCompiler::link(const Words& objects, const std::string& runtime,
                     const std::string& output) const {
  Inputs inputs;
  add_runtime(inputs, runtime);
  run_linker(objects + inputs.objects, output);
}

}  // namespace raido::driver
