#include "driver/c_compiler.h"

#include <fmt/format.h>

#include <cstring>
#include <deque>
#include <fstream>
#include <numeric>

#include "driver/cache.h"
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

/// Deals the parts of a program to as many compilers as are worth starting, as values of RD_PARTS.
std::vector<std::uint32_t> share_parts(const std::vector<std::size_t>& sizes) {
  constexpr std::size_t least_share = 12000;
  const std::size_t compilers = std::min<std::size_t>(
      rd_available_processors(),
      std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}) / least_share);
  std::vector<std::size_t> largest_first(sizes.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::stable_sort(
      largest_first.begin(), largest_first.end(),
      [&](std::size_t first, std::size_t second) { return sizes[first] > sizes[second]; });
  std::vector<std::size_t> loads(std::max<std::size_t>(compilers, 1));
  std::vector<std::uint32_t> shares(loads.size());
  for (const std::size_t part : largest_first) {
    const auto idlest = std::min_element(loads.begin(), loads.end());
    *idlest += sizes[part] + 1;
    shares[idlest - loads.begin()] |= 1U << part;
  }
  std::erase(shares, 0);
  return shares;
}

/// Gives the paths of the objects.
Words compile_parts(const Words& command, const std::vector<std::uint32_t>& shares,
                    const ScratchFolder& scratch) {
  Words objects;
  std::deque<Process> compilers;
  for (const std::uint32_t parts : shares) {
    objects.push_back(scratch.path(fmt::format("{:x}.o", parts)));
    compilers.emplace_back(
        command + Words{fmt::format("-DRD_PARTS={:#x}", parts), "-c", "-o", objects.back()});
  }
  if (!std::all_of(compilers.begin(), compilers.end(), std::mem_fn(&Process::succeeds))) {
    throw UserError(fmt::format("the C compiler failed: {}", fmt::join(command, " ")));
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
  const std::string runtime = as_argument(runtime_object(generated.runtime));
  Words inputs = interface_options(generated.interface) + Words{as_argument(source)};
  std::optional<ScratchFolder> scratch;
  if (const std::vector<std::uint32_t> shares = share_parts(generated.part_sizes);
      shares.size() > 1) {
    inputs = compile_parts(command_ + inputs, shares, scratch.emplace(output));
  }
  // GPU programs load their drivers with `dlopen`, which glibc kept in libdl until 2.34.
  run((output_ == Output::SharedObject ? Words{"-shared"} : Words()) + inputs +
          Words{runtime, "-lm", "-ldl"},
      output);
}

}  // namespace raido::driver
