#include "cli/absent.h"

#include <fmt/format.h>

#include <map>

namespace raido::cli {

std::string explain_absence(std::string_view name) {
  constexpr std::string_view python = "; call a `--library` through futhark-ffi instead";
  static const std::map<std::string_view, std::string_view> advice = {
      {"ispc", "; use `multicore`, which vectorises as well"},
      {"python", python},
      {"pyopencl", python},
      {"webgpu", "; use `vulkan` for a GPU, or `wasm-multicore` in a browser"},
      {"thanks", ""}};
  const auto found = advice.find(name);
  return found == advice.end()
             ? fmt::format("there is no command `{}`; see `raido --help`", name)
             : fmt::format("Raido does not have Futhark's `{}` command{}", name, found->second);
}

}  // namespace raido::cli
