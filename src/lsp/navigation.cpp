// The requests that find definitions, uses and symbols.

#include "editor/complete.h"
#include "editor/hover.h"
#include "lsp/requests.h"

namespace raido::lsp {
namespace {

constexpr std::size_t most_symbols = 500;

/// The protocol's `SymbolKind`.
int symbol_kind(const syntax::Heading& heading) {
  constexpr int module = 2;
  constexpr int interface = 11;
  constexpr int function = 12;
  constexpr int constant = 14;
  constexpr int structure = 23;
  switch (heading.kind) {
    case syntax::NameKind::Module: return module;
    case syntax::NameKind::Signature: return interface;
    case syntax::NameKind::Type: return structure;
    case syntax::NameKind::Value: break;
  }
  const bool is_function =
      heading.spec != nullptr
          ? heading.spec->as<syntax::ValueSpec>().type->is<syntax::FunctionType>()
          : !heading.declaration->as<syntax::ValueDeclaration>().function.parameters.empty();
  return is_function ? function : constant;
}

Json nested_symbols(const View& view, const std::vector<syntax::Heading>& outline) {
  Json symbols = Json::array();
  for (const syntax::Heading& heading : outline) {
    symbols.push_back({{"name", heading.name.name.text()},
                       {"kind", symbol_kind(heading)},
                       {"range", view.range(heading.span)},
                       {"selectionRange", view.range(heading.name.span)},
                       {"children", nested_symbols(view, heading.members)}});
  }
  return symbols;
}

/// Gathers the protocol's `SymbolInformation` for the headings that match a query.
class FlatSymbols {
 public:
  FlatSymbols(std::string query, std::size_t limit) : query_(std::move(query)), limit_(limit) {}

  void add(const std::vector<syntax::Heading>& outline, const std::string& container = "") {
    for (const syntax::Heading& heading : outline) {
      const std::string name = heading.name.name.str();
      const std::string qualified = container.empty() ? name : container + "." + name;
      const bool is_qualified_query = query_.find('.') != std::string::npos;
      if (editor::has_letters_of(is_qualified_query ? qualified : name, query_)) {
        found_.push_back({&heading, container});
      }
      add(heading.members, qualified);
    }
  }

  Json result(Project& project) {
    // The shortest names are the nearest to the query.
    if (found_.size() > limit_) {
      std::ranges::stable_sort(
          found_, {}, [](const Found& each) { return each.heading->name.name.text().size(); });
      found_.resize(limit_);
    }
    std::vector<Span> spans;
    spans.reserve(found_.size());
    for (const Found& each : found_) {
      spans.push_back(each.heading->name.span);
    }
    Json symbols = Json::array();
    for (Json& location : project.locations(spans)) {
      const auto& [heading, container] = found_[symbols.size()];
      symbols.push_back({{"name", heading->name.name.text()},
                         {"kind", symbol_kind(*heading)},
                         {"containerName", container},
                         {"location", std::move(location)}});
    }
    return symbols;
  }

 private:
  struct Found {
    const syntax::Heading* heading;
    std::string container;
  };

  std::string query_;
  std::size_t limit_;
  std::vector<Found> found_;
};

}  // namespace

Json definition(Project& project, const Json& parameters) {
  const View view = project.view_for(parameters);
  const std::uint32_t offset = view.coordinates.offset(parameters.at("position"));
  if (const check::Occurrence* name = view.unit->index.occurrence_at(offset)) {
    const Span place = name->meaning.definition();
    return place.file != nullptr ? project.locations({place}) : Json();
  }
  const check::Unit::Import* import = editor::import_at(*view.unit, offset);
  return import != nullptr ? project.locations({{import->unit->source.get(), 0, 0}}) : Json();
}

Json implementation(Project& project, const Json& parameters) {
  const Search search = project.search_for(parameters);
  return search.name != nullptr
             ? project.locations(editor::implementations(search.units, *search.name))
             : Json();
}

Json references(Project& project, const Json& parameters) {
  const Search search = project.search_for(parameters);
  if (search.name == nullptr) {
    return nullptr;
  }
  const bool wants_binders = optional_member(parameters, "/context/includeDeclaration") != false;
  const bool is_in_own_file = search.view.unit->origin == check::Origin::User;
  std::vector<Span> spans;
  for (const auto& [unit, name] : editor::references(search.units, *search.name)) {
    // The uses inside the prelude and the library would crowd out the user's.
    const bool is_noise = is_in_own_file && unit->origin != check::Origin::User && !name->is_binder;
    if (!is_noise && (wants_binders || !name->is_binder)) {
      spans.push_back(name->span);
    }
  }
  return project.locations(spans);
}

Json document_highlight(Project& project, const Json& parameters) {
  constexpr int read = 2;
  constexpr int write = 3;
  const View view = project.view_for(parameters);
  const check::Occurrence* name =
      view.unit->index.occurrence_at(view.coordinates.offset(parameters.at("position")));
  if (name == nullptr) {
    return nullptr;
  }
  Json marks = Json::array();
  for (const auto& [unit, each] : editor::references({view.unit}, *name)) {
    if (unit == view.unit.get()) {
      marks.push_back(
          {{"range", view.range(each->span)}, {"kind", each->is_binder ? write : read}});
    }
  }
  return marks;
}

Json document_symbols(Project& project, const Json& parameters) {
  const View view = project.view_for(parameters);
  if (project.client.nests_symbols) {
    return nested_symbols(view, view.unit->outline);
  }
  FlatSymbols symbols("", SIZE_MAX);
  symbols.add(view.unit->outline);
  return symbols.result(project);
}

Json workspace_symbols(Project& project, const Json& parameters) {
  FlatSymbols symbols(parameters.at("query"), most_symbols);
  project.workspace.refresh();
  const editor::Units units = project.all_units();
  for (const auto& unit : units) {
    symbols.add(unit->outline);
  }
  return symbols.result(project);
}

}  // namespace raido::lsp
