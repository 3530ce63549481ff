// Entry points as operators of a framework, which owns the memory of their arguments and results.
// src/derive/derive.h explains the terms.
#pragma once

#include <functional>
#include <span>

#include "raido/detail/module.hpp"

namespace raido::detail {

struct Step {
  enum class Kind : std::uint8_t { Forward, Reverse, Batched };

  Kind kind;
  std::vector<bool> arguments;
  std::vector<bool> results;
};

struct Derivation {
  std::string entry;
  std::vector<Step> steps;
  bool has_narrow_integers = false;
};

struct ShapeRule {
  std::vector<bool> is_size;
  std::vector<int> equal_inputs;
  Sizes constants;
  /// Gives the dimensions of the results for these inputs, or throws the check that they fail.
  std::function<Sizes(const Sizes& inputs)> dimensions;
};

/// A scalar or a row-major array in the caller's memory. An array is on the module's device.
struct Place {
  std::uint64_t address = 0;
  std::span<const std::int64_t> shape;
  bool is_on_gpu = false;
};

struct Invocation {
  std::span<const Place> arguments;  ///< The sizes come first.
  std::span<const Place> results;
  void* stream = nullptr;  ///< CUDA's.
  StopFlag stop = nullptr;
};

/// Throws if the shapes depend on the data. `source` must hold its imports.
RAIDO_EXPORT ShapeRule shape_rule(const Source& source, const std::string& entry,
                                  Location where = {});
RAIDO_EXPORT std::shared_ptr<Module> load_operator(const Device& device, const Source& source,
                                                   const Derivation& derivation,
                                                   Location where = {});
/// Runs an operator, and returns when its results are in their places.
RAIDO_EXPORT void fill(Module& module, const Invocation& invocation, Location where = {});

}  // namespace raido::detail
