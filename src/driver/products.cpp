#include "driver/products.h"

#include <fmt/format.h>
#include <unistd.h>
#include <xxhash.h>

#include <deque>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <sstream>
#include <thread>

#include "driver/process.h"
#include "support/error.h"
#include "support/file.h"

namespace raido::driver {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// Vector code is ours, so the C compiler need not spend time looking for more.
constexpr const char* default_flags =
    "-O2 -march=native -std=c99 -ffp-contract=fast -fno-math-errno -fno-tree-vectorize -pipe";

Words words_of(const char* variable, const char* otherwise) {
  const char* given = std::getenv(variable);
  std::istringstream text(given != nullptr && *given != '\0' ? given : otherwise);
  return {std::istream_iterator<std::string>(text), {}};
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Keeps a path from being taken for an option, or for a file of options.
std::string as_argument(const std::string& path) {
  return path.starts_with('/') ? path : "./" + path;
}

void refuse_to_replace(const std::string& path) {
  std::error_code ignored;
  std::string first_line;
  std::getline(std::ifstream(path), first_line);
  if (fs::exists(path, ignored) && first_line + '\n' != codegen::generated_mark) {
    throw UserError(fmt::format(
        "{} is in the way, and Raido did not write it; move it, or choose another name with -o",
        path));
  }
}

/// Runs the C compiler, and gives its output its name only once it is complete.
void compile(const Words& command, const std::string& output, bool verbose) {
  const std::string temporary = fmt::format("{}.{}.tmp", output, gettid());
  if (verbose) {
    fmt::print(stderr, "{} -o {}\n", fmt::join(command, " "), output);
  }
  const bool succeeded = Process(command + Words{"-o", as_argument(temporary)}).succeeds();
  std::error_code error;
  if (succeeded) {
    fs::rename(temporary, output, error);
  }
  if (!succeeded || error) {
    std::remove(temporary.c_str());
    throw UserError(error ? fmt::format("cannot write {}: {}", output, error.message())
                          : fmt::format("the C compiler failed: {}", fmt::join(command, " ")));
  }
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

/// The compiled run-time system, or nothing if there is nowhere to keep it.
std::optional<std::string> runtime_object(const std::string& source, const Words& compiler,
                                          bool verbose) {
  const char* cache_home = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  const fs::path folder = cache_home != nullptr && *cache_home == '/'
                              ? fs::path(cache_home) / "raido"
                          : home != nullptr ? fs::path(home) / ".cache/raido"
                                            : fs::path();

  const std::string key =
      fmt::format("{}\n{}\n{}", fmt::join(compiler, " "), processor_features(), source);
  const std::string stem =
      folder / fmt::format("runtime-{:016x}", XXH3_64bits(key.data(), key.size()));
  std::error_code ignored;
  if (folder.empty() || !fs::exists(stem + ".o", ignored)) {
    fs::create_directories(folder, ignored);
    if (access(folder.c_str(), W_OK) != 0) {
      return std::nullopt;
    }
    write_file(stem + ".c", source);
    compile(compiler + Words{"-DRD_LINKED", "-c", as_argument(stem + ".c")}, stem + ".o", verbose);
  }
  return as_argument(stem + ".o");
}

/// Deals the parts of a program to as many compilers as are worth starting, as values of RD_PARTS.
std::vector<std::uint32_t> share_parts(const std::vector<std::size_t>& sizes) {
  constexpr std::size_t least_share = 12000;
  const std::size_t compilers = std::min<std::size_t>(
      std::thread::hardware_concurrency(),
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

/// Object files that are removed at the end of the scope.
struct Objects {
  Words paths;

  ~Objects() {
    for (const std::string& path : paths) {
      std::remove(path.c_str());
    }
  }
};

void compile_parts(const Words& command, const std::vector<std::uint32_t>& shares,
                   const std::string& output, Objects& objects) {
  std::deque<Process> compilers;
  for (const std::uint32_t parts : shares) {
    objects.paths.push_back(as_argument(fmt::format("{}.{}.{:x}.o", output, gettid(), parts)));
    compilers.emplace_back(
        command + Words{fmt::format("-DRD_PARTS={:#x}", parts), "-c", "-o", objects.paths.back()});
  }
  if (!std::all_of(compilers.begin(), compilers.end(), std::mem_fn(&Process::succeeds))) {
    throw UserError(fmt::format("the C compiler failed: {}", fmt::join(command, " ")));
  }
}

}  // namespace

void write_product(const codegen::Generated& generated, codegen::Product product,
                   const std::string& output, bool verbose) {
  refuse_to_replace(output + ".c");
  if (product == codegen::Product::Library) {
    refuse_to_replace(output + ".h");
    write_file(output + ".c", generated.source);
    write_file(output + ".h", generated.header);
    write_file(output + ".json", generated.manifest);
    return;
  }
  write_file(output + ".c", generated.source);
  const Words compiler =
      words_of("CC", "cc") + words_of("CFLAGS", default_flags) + Words{"-pthread"};
  Words command = compiler + Words{as_argument(output + ".c")};
  Objects objects;
  if (const std::optional<std::string> runtime =
          runtime_object(generated.runtime, compiler, verbose)) {
    command.emplace_back("-DRD_LINKED");
    if (const std::vector<std::uint32_t> shares = share_parts(generated.part_sizes);
        shares.size() > 1) {
      compile_parts(command, shares, output, objects);
      command = compiler + objects.paths;
    }
    command.push_back(*runtime);
  }
  compile(command + Words{"-lm"}, output, verbose);
}

bool is_same_file(const std::string& first, const std::string& second) {
  std::error_code missing;
  return fs::equivalent(first, second, missing);
}

}  // namespace raido::driver
