// The command `cache`, which shows and clears the cache of compiled code.

#include "driver/cache.h"

#include <fmt/format.h>

#include "cli/command.h"
#include "cli/options.h"
#include "driver/cache_space.h"
#include "support/error.h"

namespace raido::cli {
namespace {

constexpr std::string_view cache_actions = R"([ACTION]

Actions:
  show    Print the folder, its limit, and what it holds (the default).
  trim    Remove the entries that were used longest ago, down to the limit.
  clear   Remove every entry that is not in use.)";

std::string readable_size(std::uint64_t bytes) {
  auto size = static_cast<double>(bytes) / 1024;
  for (const char* unit : {"KiB", "MiB"}) {
    if (size < 1024) {
      return fmt::format("{:.1f} {}", size, unit);
    }
    size /= 1024;
  }
  return fmt::format("{:.1f} GiB", size);
}

std::string describe_usage(const driver::CacheUsage& usage) {
  return fmt::format("{} in {} {}", readable_size(usage.bytes), usage.entries,
                     usage.entries == 1 ? "entry" : "entries");
}

driver::CacheUsage total_usage(const std::map<std::string, driver::CacheUsage>& kinds) {
  driver::CacheUsage total;
  for (const auto& [kind, usage] : kinds) {
    total.entries += usage.entries;
    total.bytes += usage.bytes;
  }
  return total;
}

void show_cache(const std::string& folder) {
  const std::uint64_t limit = driver::cache_limit();
  const auto kinds = driver::cache_usage(folder);
  fmt::print("Folder: {}\nLimit:  {}\nUsed:   {}\n", folder,
             limit == driver::no_cache_limit ? "none" : readable_size(limit),
             describe_usage(total_usage(kinds)));
  for (const auto& [kind, usage] : kinds) {
    fmt::print("  {:<12}{}\n", kind, describe_usage(usage));
  }
}

void shrink_and_report(const std::string& folder, std::uint64_t bytes) {
  fmt::print("Removed {}.\n", describe_usage(driver::shrink_cache(folder, bytes)));
  if (const driver::CacheUsage left = total_usage(driver::cache_usage(folder));
      left.bytes > bytes) {
    fmt::print("Kept {}: in use, or not yours to remove.\n", describe_usage(left));
  }
}

int cache(int argc, char** argv) {
  const std::vector<std::string> words = parse_options(argc, argv, cache_actions, {});
  const std::string action = words.empty() ? "show" : fmt::format("{}", fmt::join(words, " "));
  const std::string folder = driver::shared_cache_folder();
  if (folder.empty()) {
    throw UserError("there is no cache, since neither XDG_CACHE_HOME nor HOME is an absolute path");
  }
  if (action == "show") {
    show_cache(folder);
  } else if (action == "trim") {
    shrink_and_report(folder, driver::cache_limit());
  } else if (action == "clear") {
    shrink_and_report(folder, 0);
  } else {
    throw UserError(fmt::format("`{}` is not an action; see `raido cache --help`", action));
  }
  return 0;
}

const Command cache_command("cache", "Show or clear the cache of compiled code.", cache);

}  // namespace
}  // namespace raido::cli
