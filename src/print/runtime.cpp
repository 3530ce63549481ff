#include "print/runtime.h"

#include "print/c_text.h"
#include "support/embedded.h"

namespace raido::print {
namespace {

constexpr std::string_view usual_prefix = "futhark";

/// Renames the identifiers in a line of the run-time system that begin with `futhark_`. Its strings
/// stay as they are.
std::string with_prefix(std::string_view line, const std::string& prefix) {
  std::string renamed;
  for (bool in_string = false, in_comment = false; !line.empty();) {
    std::size_t length = line[0] == '\\' || line.starts_with("'\"'") ? 2 : 1;
    in_comment = in_comment || (!in_string && line.starts_with("//"));
    in_string ^= !in_comment && line[0] == '"';
    const bool starts_word = renamed.empty() || !is_identifier({&renamed.back(), 1});
    if (!in_string && starts_word && line.starts_with("futhark_")) {
      renamed += prefix;
      length = usual_prefix.size();
    } else {
      renamed += line.substr(0, length);
    }
    line.remove_prefix(std::min(length, line.size()));
  }
  return renamed;
}

}  // namespace

std::string RuntimePaster::paste(const std::string& name) {
  constexpr std::string_view include = "#include \"runtime/";
  std::string text;
  if (!pasted_.insert(name).second) {
    return text;
  }
  for (std::string_view rest = find_embedded_file("runtime/" + name).value(); !rest.empty();) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    rest.remove_prefix(line.size());
    if (line.starts_with(include)) {
      text += paste(std::string(line.substr(include.size(), line.rfind('"') - include.size())));
    } else if (!line.starts_with("#pragma once")) {
      text += prefix_ == usual_prefix ? std::string(line) : with_prefix(line, prefix_);
    }
  }
  return text + '\n';
}

}  // namespace raido::print
