// Checks structure tests. It knows every name that can be counted, since a test that expects 0 of a
// misspelt name would otherwise always pass.

#include "tools/structure.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/operations.h"
#include "support/error.h"
#include "support/text.h"
#include "target/target.h"

namespace raido::tools {
namespace {

using Names = std::set<std::string_view>;

#define RAIDO_NAME(name) #name,
const Names kinds = {RAIDO_OPERATIONS(RAIDO_NAME)};
#undef RAIDO_NAME

/// The other names under which `ir::count_operations` counts a SOAC.
const Names soac_names = {"Map",    "Stream", "Parallel",    "Sequential", "Block", "Collect",
                          "Reduce", "Filter", "Concatenate", "Scatter",    "Hist"};

/// What the back ends count as they plan and lower the program.
const Names cpu_names = {"Threaded",     "Vectorised", "Scalar", "Interior", "Staged",
                         "Interchanged", "Tiled",      "Check",  "Refused",  "Paired"};
const Names gpu_names = {"SegMap",    "SegRed", "SegScan",        "Tiled",          "Transposed",
                         "Coalesced", "Packed", "LookBack",       "BlockHistogram", "GpuBody",
                         "Grouped",   "Lifted", "SequentialLevel"};

/// The stages that are back ends, some under Futhark's names.
const std::map<std::string, std::string> backends = {
    {"", "multicore"}, {"multicore", "multicore"}, {"mc-mem", "multicore"}, {"c", "c"},
    {"seq-mem", "c"},  {"gpu", "opencl"},          {"gpu-mem", "opencl"},   {"cuda", "cuda"},
    {"hip", "hip"},    {"vulkan", "vulkan"}};

bool is_operation(std::string_view name) {
  return kinds.contains(name) || soac_names.contains(name) || ir::op_named(name).has_value();
}

/// Whether it has the form of `/Loop/Soac/Index`.
bool is_path(std::string_view name) {
  while (name.starts_with('/')) {
    name.remove_prefix(1);
    const std::string_view part = name.substr(0, name.find('/'));
    if (part == name) {
      return is_operation(part);
    }
    if (!kinds.contains(part)) {
      return false;
    }
    name.remove_prefix(part.size());
  }
  return false;
}

bool can_count(const std::string& stage, std::string_view name) {
  if (is_operation(name) || is_path(name)) {
    return true;
  }
  if (!backends.contains(stage)) {
    return false;
  }
  const bool is_gpu = target::target_named(backends.at(stage))->gpu.has_value();
  return (is_gpu ? gpu_names : cpu_names).contains(name);
}

}  // namespace

Words stage_options(const std::string& stage) {
  if (backends.contains(stage)) {
    return {"--backend=" + backends.at(stage)};
  }
  return {"--after=" + (stage == "internalised" ? "lower" : stage)};
}

void check_counts(const StructureTest& test, const std::string& printed) {
  const Words words = words_of(printed);
  std::map<std::string, int> counts;
  for (std::size_t at = 0; at + 1 < words.size(); at += 2) {
    counts[words[at]] = std::stoi(words[at + 1]);
  }
  Words wrong;
  for (const auto& [name, expected] : test.counts) {
    if (!counts.contains(name) && !can_count(test.stage, name)) {
      wrong.push_back(fmt::format(
          "Raido counts nothing called `{}` at this stage (see `raido dev --counts`)", name));
    } else if (counts[name] != expected) {
      wrong.push_back(
          fmt::format("expected {} of {}, but there are {}", expected, name, counts[name]));
    }
  }
  if (!wrong.empty()) {
    throw UserError(fmt::format("{}", fmt::join(wrong, "; ")));
  }
}

}  // namespace raido::tools
