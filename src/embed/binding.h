#pragma once

#include "raido/detail/module.hpp"

struct raido::detail::Callable {
  /// The entry point's leaves that one slot of a C++ signature stands for.
  struct Route {
    std::size_t first;
    /// If the slot is opaque, its type, which the module owns. Otherwise it is one leaf.
    const Type* sealed = nullptr;
  };

  int entry = 0;
  /// Its checks name lines of C++, and its slots are its leaves, so it needs no routes.
  bool is_traced = false;
  std::size_t argument_slots = 0;
  std::size_t argument_leaves = 0;
  std::vector<Route> arguments;
  std::vector<Route> results;
};
