#include "lsp/diagnostics.h"

namespace raido::lsp {
namespace {

void add_faulty_imports(const check::Unit& unit, std::vector<Diagnostic>& errors) {
  for (const check::Unit::Import& each : unit.imports) {
    if (each.unit == nullptr || each.unit->is_sound) {
      continue;
    }
    for (const check::Unit* cause : check::with_imports(*each.unit)) {
      if (!cause->errors.empty()) {
        const Diagnostic& first = cause->errors.front();
        errors.push_back({"faulty-import",
                          each.span,
                          fmt::format("{} has an error", cause->path),
                          {{first.span, first.message}}});
        break;
      }
    }
  }
}

}  // namespace

std::vector<Problem> problems_in(Project& project, const View& view) {
  const check::Unit& unit = *view.unit;
  std::vector<Diagnostic> errors = unit.errors;
  std::vector<Diagnostic> warnings = unit.warnings;
  check::entry_points_of(unit, {}, errors, warnings);
  add_faulty_imports(unit, errors);
  for (const Finding* each : project.findings_in(unit.path)) {
    if (!each->warning.empty()) {
      warnings.push_back(
          {each->warning, {unit.source.get(), each->begin, each->end}, each->message});
    }
  }
  std::vector<Problem> problems;
  for (const bool is_error : {true, false}) {
    for (Diagnostic& each : is_error ? errors : warnings) {
      // A fault that this file causes may be pinned on a size that an import wrote.
      if (each.span.file != unit.source.get()) {
        each.notes.push_back({each.span, "it arises here"});
        each.span = {unit.source.get(), 0, 0};
      }
      problems.push_back({std::move(each), is_error});
    }
  }
  return problems;
}

Json describe(Project& project, const View& view, const Problem& problem) {
  constexpr int error = 1;
  constexpr int warning = 2;
  constexpr int unnecessary = 1;
  const Diagnostic& diagnostic = problem.diagnostic;
  std::string message = diagnostic.message;
  Json related = Json::array();
  for (const Diagnostic::Note& note : diagnostic.notes) {
    if (note.span.file == nullptr) {
      message += "\n" + note.message;
    } else {
      related.push_back(
          {{"location", project.locations({note.span})[0]}, {"message", note.message}});
    }
  }
  Json result = {{"range", view.range(diagnostic.span)},
                 {"severity", problem.is_error ? error : warning},
                 {"source", "raido"},
                 {"code", diagnostic.name},
                 {"message", message},
                 {"relatedInformation", std::move(related)}};
  if (diagnostic.name == "unused-name") {
    result["tags"] = Json::array({unnecessary});
  }
  return result;
}

}  // namespace raido::lsp
