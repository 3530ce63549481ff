// The requests that offer to change the code.

#include <filesystem>

#include "editor/examples.h"
#include "editor/type_hints.h"
#include "format/format.h"
#include "lsp/diagnostics.h"
#include "lsp/requests.h"
#include "support/file.h"
#include "tools/manifest.h"

namespace raido::lsp {
namespace {

/// Each annotation is tried by checking the file, so a large selection gets only its first few.
constexpr std::size_t most_annotations = 4;

std::string title_of(const Edit& fix) {
  constexpr std::size_t longest_quoted = 60;
  if (fix.text.empty()) {
    return fmt::format("Remove `{}`", fix.span.text());
  }
  const bool is_short =
      fix.text.size() <= longest_quoted && fix.text.find('\n') == std::string::npos;
  return is_short ? fmt::format("Write `{}`", fix.text) : "Rewrite it as the note says";
}

std::vector<Edit> fixes_for(const check::Unit& unit, const Diagnostic& diagnostic) {
  std::vector<Edit> fixes;
  for (const Diagnostic::Note& note : diagnostic.notes) {
    fixes.insert(fixes.end(), note.fixes.begin(), note.fixes.end());
  }
  const check::Occurrence* name = unit.index.occurrence_at(diagnostic.span.begin);
  if (diagnostic.name == "unused-name" && name != nullptr && name->is_binder &&
      name->span == diagnostic.span) {
    fixes.push_back(editor::renamed({&unit, name}, "_" + name->name.str()));
  }
  std::erase_if(fixes, [&](const Edit& each) { return each.span.file != unit.source.get(); });
  return fixes;
}

void add_fixes(Project& project, const View& view, Span range, Json& actions) {
  for (const Problem& problem : problems_in(project, view)) {
    const Span span = problem.diagnostic.span;
    if (span.end < range.begin || span.begin > range.end) {
      continue;
    }
    const std::vector<Edit> fixes = fixes_for(*view.unit, problem.diagnostic);
    for (const Edit& fix : fixes) {
      actions.push_back({{"title", title_of(fix)},
                         {"kind", "quickfix"},
                         {"diagnostics", Json::array({describe(project, view, problem)})},
                         {"isPreferred", fixes.size() == 1},
                         {"edit", project.workspace_edit({fix})}});
    }
  }
}

void add_annotations(Project& project, const View& view, Span range, Json& actions) {
  std::vector<editor::TypeHint> hints = editor::type_hints(*view.unit, range);
  hints.resize(std::min(hints.size(), most_annotations));
  for (const editor::TypeHint& hint : hints) {
    const std::vector<Edit> edits = editor::annotation(project.workspace, *view.unit, hint);
    if (!edits.empty()) {
      actions.push_back(
          {{"title", fmt::format("Write the {} of `{}`", hint.is_result ? "result type" : "type",
                                 hint.name.text())},
           {"kind", "refactor.rewrite"},
           {"edit", project.workspace_edit(edits)}});
    }
  }
}

/// Whether the request asks for actions of this kind, or for all.
bool wants(const Json& parameters, std::string_view kind) {
  const Json only = optional_member(parameters, "/context/only");
  return only.is_null() || std::any_of(only.begin(), only.end(), [&](const Json& each) {
           return kind.starts_with(each.get<std::string>());
         });
}

/// `raido pkg sync` would undo an edit of a file under `lib/`, unless it is of the package itself.
void refuse_installed_package(const std::string& path) {
  const std::size_t library = path.rfind("/lib/");
  const std::string manifest = path.substr(0, library) + "/futhark.pkg";
  if (library == std::string::npos || !std::filesystem::exists(manifest)) {
    return;
  }
  const std::string own = tools::Manifest::parse(read_file(manifest), manifest).path;
  if (!path.substr(library).starts_with("/lib/" + own + "/")) {
    throw UserError(fmt::format("this would edit {}, which is of an installed package", path));
  }
}

}  // namespace

Json prepare_rename(Project& project, const Json& parameters) {
  const View view = project.view_for(parameters);
  const check::Occurrence* name =
      view.unit->index.occurrence_at(view.coordinates.offset(parameters.at("position")));
  if (name == nullptr) {
    return nullptr;
  }
  editor::require_renamable(*view.unit, *name);
  return view.range(name->span);
}

Json rename(Project& project, const Json& parameters) {
  const Search search = project.search_for(parameters);
  if (search.name == nullptr) {
    throw UserError("only a value, a type, a module or a module type can be renamed");
  }
  const std::vector<Edit> edits =
      editor::rename(project.workspace, search.units, *search.name, parameters.at("newName"));
  for (const Edit& each : edits) {
    // Whoever has the file itself open means to edit it.
    if (each.span.file != search.view.unit->source.get()) {
      refuse_installed_package(each.span.file->path());
    }
  }
  return project.workspace_edit(edits);
}

Json formatting(Project& project, const Json& parameters) {
  const View view = project.view_for(parameters);
  std::string text;
  try {
    text = format::formatted(*view.unit->source);
  } catch (const CompileError&) {
    // The editor shows the syntax error already, and may be formatting on each save.
    return nullptr;
  }
  if (text == view.unit->source->text()) {
    return Json::array();
  }
  const Json edit = {{"range", view.range(view.whole())}, {"newText", text}};
  return Json::array({edit});
}

Json code_actions(Project& project, const Json& parameters) {
  const View view = project.view_for(parameters);
  const Span range = view.span(parameters.at("range"));
  Json actions = Json::array();
  if (view.unit->origin != check::Origin::User) {
    return actions;
  }
  if (wants(parameters, "quickfix")) {
    add_fixes(project, view, range, actions);
  }
  if (wants(parameters, "refactor.rewrite")) {
    add_annotations(project, view, range, actions);
  }
  return actions;
}

Json code_lenses(Project& project, const Json& parameters) {
  const View view = project.view_for(parameters);
  Json lenses = Json::array();
  if (view.unit->origin != check::Origin::User) {
    return lenses;
  }
  for (const editor::Example& each : editor::examples(*view.unit)) {
    const Json arguments = Json::array({project.uri(*view.unit->source), lenses.size()});
    lenses.push_back(
        {{"range", view.range(each.span)},
         {"command",
          {{"title", "Evaluate"}, {"command", evaluate_command}, {"arguments", arguments}}}});
  }
  return lenses;
}

}  // namespace raido::lsp
