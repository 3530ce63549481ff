#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/command.h"
#include "cli/options.h"
#include "support/error.h"
#include "support/file.h"
#include "tools/measurements.h"

namespace raido::cli {
namespace {

/// A name from the JSON file, made fit to be part of a file's name.
std::string file_name(std::string name) {
  constexpr std::size_t longest = 100;
  std::replace_if(
      name.begin(), name.end(),
      [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; }, '_');
  return name.substr(name.size() - std::min(name.size(), longest));
}

std::string summary(const tools::Profile& profile) {
  std::string text;
  for (const auto& [space, bytes] : profile.peak_bytes) {
    text += fmt::format("Peak memory in {}: {} bytes\n", space, bytes);
  }
  std::map<std::string, std::pair<double, int>> totals;
  for (const auto& [name, provenance, microseconds] : profile.events) {
    auto& [time, count] = totals[provenance.empty() ? name : name + " at " + provenance];
    time += microseconds;
    ++count;
  }
  std::vector<std::pair<std::string, std::pair<double, int>>> sorted(totals.begin(), totals.end());
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](auto& left, auto& right) { return left.second > right.second; });
  text += fmt::format("\n{:>14} {:>8}  {}\n", "microseconds", "count", "cost centre");
  for (const auto& [name, total] : sorted) {
    text += fmt::format("{:>14.1f} {:>8}  {}\n", total.first, total.second, name);
  }
  return text;
}

std::string timeline(const tools::Profile& profile) {
  std::string text;
  for (const auto& [name, provenance, microseconds] : profile.events) {
    text += fmt::format("{:>14.1f} {} {}\n", microseconds, name, provenance);
  }
  return text;
}

void write_profiles(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::path(path).replace_extension(".prof");
  std::map<std::string, std::string> files;
  for (const auto& [program, datasets] : tools::read_measurements(path)) {
    for (const auto& [dataset, measured] : datasets) {
      if (!measured.report.empty()) {
        std::string stem = (program.empty() ? "" : file_name(program) + "-") + file_name(dataset);
        while (files.contains(stem + ".log")) {
          stem += "_";
        }
        const tools::Profile profile = tools::read_profile(measured.report);
        files[stem + ".summary"] = summary(profile);
        files[stem + ".timeline"] = timeline(profile);
        files[stem + ".log"] = measured.log;
      }
    }
  }
  if (files.empty()) {
    throw UserError(
        fmt::format("{} has no profiles; make it with `raido bench --profile --json`", path));
  }
  if (std::error_code error; !std::filesystem::create_directory(folder, error) && error) {
    throw UserError(fmt::format("cannot make {}: {}", folder.string(), error.message()));
  }
  for (const auto& [name, text] : files) {
    write_file(folder / name, text);
  }
  fmt::print("Wrote {}/\n", folder.string());
}

int profile(int argc, char** argv) {
  const std::vector<std::string> paths = parse_options(argc, argv, "JSON FILES", {});
  if (paths.empty()) {
    throw UserError("expected a file from `raido bench --profile --json`");
  }
  std::for_each(paths.begin(), paths.end(), write_profiles);
  return 0;
}

const Command command("profile", "Summarise the result of `bench --profile`.", profile);

}  // namespace
}  // namespace raido::cli
