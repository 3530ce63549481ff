#pragma once

#include "raido/function.hpp"

namespace raido {

/// A Futhark program, loaded at run time. Its functions and their results may outlive it.
class Program {
 public:
  explicit Program(std::shared_ptr<detail::Module> module) : module_(std::move(module)) {}

  std::vector<std::string> entry_names() const {
    std::vector<std::string> names;
    for (const detail::EntryPoint& each : detail::entry_points(*module_)) {
      names.push_back(each.name);
    }
    return names;
  }

  /// An entry point, as in `entry<float(Array<float>, std::int64_t)>("main")`. Throws unless the
  /// signature fits. Structs stand for records with the same field names, and `Opaque` for any
  /// type.
  template <class Signature>
  Function<Signature> entry(const std::string& name, Location where = {}) const {
    return Function<Signature>(
        detail::bind_entry(module_, name, slots(static_cast<Signature*>(nullptr)), where));
  }

 private:
  template <class Result, class... Parameters>
  static std::vector<detail::Slots> slots(Result (* /*signature*/)(Parameters...)) {
    return {detail::slots_of<Parameters>()..., detail::slots_of<Result>()};
  }

  std::shared_ptr<detail::Module> module_;
};

/// Checks a program's text. `path` names it in messages, and its imports are found from there.
inline Program load_source(const Device& device, std::string text, std::string path = "program.fut",
                           Location where = {}) {
  detail::Source source{std::move(path), std::move(text), {}, {}};
  return Program(detail::load_module(device, source, where));
}

/// Reads and checks a `.fut` file.
inline Program load(const Device& device, const std::string& path, Location where = {}) {
  return load_source(device, detail::read_source(path, where), path, where);
}

}  // namespace raido
