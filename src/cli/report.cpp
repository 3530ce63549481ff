#include "cli/report.h"

#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "support/render.h"

namespace raido::cli {
namespace {

using Json = nlohmann::ordered_json;

enum class Format : std::uint8_t { Plain, Colour, Json };

Format usual_format() {
  const auto variable = [](const char* name) {
    return std::string_view(std::getenv(name) != nullptr ? std::getenv(name) : "");
  };
  return isatty(STDERR_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb"
             ? Format::Colour
             : Format::Plain;
}

/// It outlives the command, since `main` reports what the command throws.
Format chosen_format = usual_format();

Json location(Span span) {
  if (span.file == nullptr) {
    return nullptr;
  }
  const auto position = [&](std::uint32_t offset) {
    const auto [line, column] = span.file->position(offset);
    return Json{{"line", line}, {"column", column}};
  };
  return {
      {"file", span.file->path()}, {"start", position(span.begin)}, {"end", position(span.end)}};
}

std::string json_line(const Diagnostic& diagnostic, std::string_view severity) {
  Json notes = Json::array();
  for (const Diagnostic::Note& note : diagnostic.notes) {
    notes.push_back({{"message", note.message}, {"location", location(note.span)}});
  }
  const Json whole = {{"severity", severity},
                      {"name", diagnostic.name},
                      {"message", diagnostic.message},
                      {"location", location(diagnostic.span)},
                      {"notes", notes}};
  return whole.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

Option error_format_option() {
  return {0, "error-format", "FORMAT", "auto (the default), plain, colour or json.",
          [](const std::string& name) {
            const std::map<std::string_view, Format> formats = {{"auto", usual_format()},
                                                                {"plain", Format::Plain},
                                                                {"colour", Format::Colour},
                                                                {"color", Format::Colour},
                                                                {"json", Format::Json}};
            if (!formats.contains(name)) {
              throw UserError(fmt::format(
                  "there is no error format `{}`; choose auto, plain, colour or json", name));
            }
            chosen_format = formats.at(name);
          }};
}

void report(const std::vector<Diagnostic>& diagnostics, std::string_view severity) {
  std::set<std::string> shown;
  for (const Diagnostic& diagnostic : diagnostics) {
    const std::string text = chosen_format == Format::Json ? json_line(diagnostic, severity)
                             : chosen_format == Format::Colour
                                 ? render_in_colour(diagnostic, severity)
                                 : render(diagnostic, severity);
    if (shown.insert(text).second) {
      fmt::print(stderr, "{}", text);
    }
  }
}

void report(std::string_view name, std::string_view message) {
  if (chosen_format == Format::Json) {
    report({Diagnostic{name, {}, std::string(message)}}, "error");
  } else {
    fmt::print(stderr, "raido: {}\n", message);
  }
}

}  // namespace raido::cli
