#include "check/unit.h"

#include <unordered_set>

#include "check/entry_points.h"

namespace raido::check {
namespace {

void add_with_imports(const Unit& unit, std::unordered_set<const Unit*>& seen,
                      std::vector<const Unit*>& units) {
  if (!seen.insert(&unit).second) {
    return;
  }
  for (const Unit::Import& each : unit.imports) {
    if (each.unit != nullptr) {
      add_with_imports(*each.unit, seen, units);
    }
  }
  units.push_back(&unit);
}

void append_up_to_limit(std::vector<Diagnostic>& all, const std::vector<Diagnostic>& more) {
  if (all.size() < most_diagnostics) {
    all.insert(all.end(), more.begin(), more.end());
  }
}

}  // namespace

std::vector<const Unit*> with_imports(const Unit& root) {
  std::unordered_set<const Unit*> seen;
  std::vector<const Unit*> units;
  add_with_imports(root, seen, units);
  return units;
}

std::vector<EntryPoint> entry_points_of(const Unit& unit, const std::vector<std::string>& extra,
                                        std::vector<Diagnostic>& errors,
                                        std::vector<Diagnostic>& warnings) {
  Arena arena;
  Context context(arena);
  context.warnings = std::move(warnings);
  std::vector<EntryPoint> entry_points;
  for (const auto& [written, function] : unit.definitions) {
    const std::string_view name = function->symbol->name.text();
    if (written->is_entry || name == "main" || std::ranges::find(extra, name) != extra.end()) {
      try {
        entry_points.push_back(make_entry_point(context, *function));
      } catch (const CompileError& error) {
        errors.push_back(error.diagnostics().front());
      }
    }
  }
  warnings = std::move(context.warnings);
  return entry_points;
}

Program program_of(const std::shared_ptr<const Unit>& root,
                   const std::vector<std::string>& extra_entry_points) {
  Program program{.arena = std::make_unique<Arena>(), .root = root};
  std::vector<Diagnostic> errors;
  for (const Unit* unit : with_imports(*root)) {
    append_up_to_limit(errors, unit->errors);
    append_up_to_limit(program.warnings, unit->warnings);
    program.files.push_back(
        {unit->source.get(), unit->module.symbol, unit->structure, unit->origin != Origin::User});
  }
  program.entry_points = entry_points_of(*root, extra_entry_points, errors, program.warnings);
  if (errors.empty()) {
    return program;
  }
  // Warnings are not shown beside errors, but this one is their likely cause.
  const auto hidden = std::ranges::find(program.warnings, hidden_line, &Diagnostic::name);
  if (hidden != program.warnings.end()) {
    errors.front().notes.push_back({hidden->span, hidden->message});
  }
  throw CompileError(std::move(errors));
}

}  // namespace raido::check
