// Entry points as operators of JAX and PyTorch.
#pragma once

#include <nanobind/nanobind.h>

#include <mutex>

#include "raido/detail/operator.hpp"

namespace raido::python {

/// It is compiled for a device when it first runs there. Any thread may use it, without the GIL.
class Operator {
 public:
  static constexpr int on_host = -1;

  Operator(const Device& host, detail::Source source, detail::Derivation derivation)
      : host_(host), source_(std::move(source)), derivation_(std::move(derivation)) {}

  /// `gpu` is the index of a CUDA device, or `on_host`.
  detail::Module& module_for(int gpu);

 private:
  Device host_;
  detail::Source source_;
  detail::Derivation derivation_;
  std::mutex mutex_;
  std::map<int, std::shared_ptr<detail::Module>> modules_;
};

void define_operators(nanobind::module_& module);

}  // namespace raido::python
