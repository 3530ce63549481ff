#pragma once

#include <set>
#include <string>

namespace raido::print {

/// Pastes files of `runtime/` into one C file, each after those it includes and at most once.
class RuntimePaster {
 public:
  /// The names of the C API in the files begin with `prefix`, in place of `futhark`.
  explicit RuntimePaster(std::string prefix = "futhark") : prefix_(std::move(prefix)) {}

  /// `name` is a path within `runtime/`.
  std::string paste(const std::string& name);

 private:
  std::string prefix_;
  std::set<std::string> pasted_;
};

}  // namespace raido::print
