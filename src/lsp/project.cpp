#include "lsp/project.h"

#include <filesystem>
#include <set>

#include "driver/cache.h"
#include "lsp/uri.h"
#include "support/embedded.h"
#include "support/file.h"

namespace raido::lsp {
namespace {

namespace fs = std::filesystem;

/// Its name depends on the files, so that two versions of Raido do not share it.
std::string folder_for_built_in_files() {
  std::string texts;
  for (const EmbeddedFile& file : embedded_files()) {
    texts += file.path.ends_with(".fut") ? file.text : "";
  }
  return check::normalised(driver::cache_folder() + "/sources-" + driver::fingerprint(texts));
}

/// Passes over hidden folders, and over any that cannot be read.
void add_programs(const fs::path& folder, bool is_recursive, std::set<std::string>& paths) {
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, ignored), end; entry != end; entry.increment(ignored)) {
    const fs::path& path = entry->path();
    if (path.filename().native().starts_with('.')) {
      continue;
    }
    if (path.extension() == ".fut" && entry->is_regular_file(ignored)) {
      paths.insert(check::normalised(path.native()));
    } else if (is_recursive && entry->is_directory(ignored) && !entry->is_symlink(ignored)) {
      add_programs(path, true, paths);
    }
  }
}

std::string path_in(const Json& parameters) {
  return path_of(parameters.at("textDocument").at("uri").get<std::string>());
}

}  // namespace

Span View::span(const Json& range) const {
  const std::uint32_t begin = coordinates.offset(range.at("start"));
  return {unit->source.get(), begin, std::max(begin, coordinates.offset(range.at("end")))};
}

Span View::whole() const {
  return {unit->source.get(), 0, static_cast<std::uint32_t>(unit->source->text().size())};
}

Project::Project(Client client)
    : client(std::move(client)),
      workspace({.is_strict = this->client.is_strict, .is_for_editor = true}),
      built_in_folder_(folder_for_built_in_files()) {}

void Project::open(const Json& parameters) {
  const Json& item = parameters.at("textDocument");
  const std::string path = path_in(parameters);
  documents[path] = {item.at("uri"), item.at("text"), item.at("version")};
  update(path);
}

void Project::change(const Json& parameters) {
  const std::string path = path_in(parameters);
  const auto found = documents.find(path);
  if (found == documents.end()) {
    throw UserError(fmt::format("{} is not open", path));
  }
  Document& document = found->second;
  for (const Json& each : parameters.at("contentChanges")) {
    const auto text = each.at("text").get<std::string>();
    const Json range = optional_member(each, "/range");
    if (range.is_null()) {
      document.text = text;
      continue;
    }
    const Coordinates places(document.text, client.counts_bytes);
    const std::uint32_t begin = places.offset(range.at("start"));
    document.text.replace(begin, std::max(begin, places.offset(range.at("end"))) - begin, text);
  }
  document.version = parameters.at("textDocument").at("version");
  document.published.reset();
  update(path);
}

void Project::close(const Json& parameters) {
  documents.erase(path_in(parameters));
  workspace.forget_text(path_in(parameters));
}

void Project::update(const std::string& path) {
  workspace.set_text(path, documents.at(path).text);
}

std::string Project::built_in_path(const std::string& path) const {
  return path.starts_with(built_in_folder_ + "/") ? path.substr(built_in_folder_.size()) : "";
}

std::shared_ptr<const check::Unit> Project::unit(const std::string& path) {
  const auto built_in = workspace.built_in(built_in_path(path));
  return built_in != nullptr ? built_in : workspace.check(path);
}

View Project::view(const std::string& path) {
  const auto checked = unit(path);
  return {checked, coordinates(*checked->source)};
}

View Project::view_for(const Json& parameters) {
  return view(path_in(parameters));
}

Search Project::search_for(const Json& parameters) {
  // Not every editor tells of files that have changed on the disk.
  workspace.refresh();
  Search search{view_for(parameters)};
  const check::Unit& own = *search.view.unit;
  search.name = own.index.occurrence_at(search.view.coordinates.offset(parameters.at("position")));
  if (search.name != nullptr && !editor::is_private_to_file(own, *search.name)) {
    search.units = all_units();
  }
  search.units.push_back(search.view.unit);
  return search;
}

Coordinates Project::coordinates(const SourceFile& source) const {
  const auto open = documents.find(source.path());
  if (open == documents.end()) {
    return {source.text(), client.counts_bytes};
  }
  const std::string& text = open->second.text;
  return {text, client.counts_bytes,
          static_cast<std::uint32_t>(text.size() - source.text().size())};
}

std::vector<const Finding*> Project::findings_in(const std::string& path) {
  std::vector<const Finding*> found;
  for (const auto& [program, document] : documents) {
    if (document.findings.empty() || document.compiled.lock() != unit(program)) {
      continue;
    }
    for (const Finding& each : document.findings) {
      if (each.path == path) {
        found.push_back(&each);
      }
    }
  }
  return found;
}

editor::Units Project::all_units() {
  std::set<std::string> paths;
  for (const std::string& root : roots) {
    add_programs(root, true, paths);
  }
  for (const auto& [path, document] : documents) {
    if (!paths.contains(path) && built_in_path(path).empty()) {
      paths.insert(path);
      add_programs(fs::path(path).parent_path(), false, paths);
    }
  }
  editor::Units units;
  for (const std::string& path : paths) {
    try {
      units.push_back(unit(path));
    } catch (const UserError&) {
      // A file that cannot be read has no names to find.
    }
  }
  return units;
}

std::string Project::uri(const SourceFile& source) {
  const std::string& path = source.path();
  if (const auto open = documents.find(path); open != documents.end()) {
    return open->second.uri;
  }
  const auto built_in = workspace.built_in(path);
  if (built_in == nullptr || built_in->source.get() != &source) {
    return file_uri(path);
  }
  const fs::path copy = built_in_folder_ + path;
  if (!fs::exists(copy)) {
    fs::create_directories(copy.parent_path());
    write_file(copy, source.text());
    fs::permissions(copy, fs::perms::owner_read | fs::perms::group_read | fs::perms::others_read);
  }
  return file_uri(copy.native());
}

Json Project::locations(const std::vector<Span>& spans) {
  std::map<const SourceFile*, std::pair<std::string, Coordinates>> files;
  Json result = Json::array();
  for (const Span span : spans) {
    if (!files.contains(span.file)) {
      files.try_emplace(span.file, uri(*span.file), coordinates(*span.file));
    }
    const auto& [address, places] = files.at(span.file);
    result.push_back({{"uri", address}, {"range", places.range(span.begin, span.end)}});
  }
  return result;
}

std::vector<Edit> Project::once_for_each_file(std::vector<Edit> edits) const {
  std::map<const SourceFile*, std::string> real_paths;
  std::map<std::string, const SourceFile*> chosen;
  for (const Edit& each : edits) {
    const SourceFile* file = each.span.file;
    if (!real_paths.contains(file)) {
      const SourceFile*& choice = chosen[real_paths[file] = real_path(file->path())];
      if (choice == nullptr || documents.contains(file->path())) {
        choice = file;
      }
    }
  }
  std::erase_if(edits, [&](const Edit& each) {
    return chosen.at(real_paths.at(each.span.file)) != each.span.file;
  });
  return edits;
}

Json Project::workspace_edit(const std::vector<Edit>& all_edits) {
  const std::vector<Edit> edits = once_for_each_file(all_edits);
  std::vector<Span> spans;
  spans.reserve(edits.size());
  for (const Edit& each : edits) {
    spans.push_back(each.span);
  }
  const Json places = locations(spans);
  Json changes = Json::object();
  for (std::size_t index = 0; index < edits.size(); ++index) {
    changes[places[index].at("uri").get<std::string>()].push_back(
        {{"range", places[index].at("range")}, {"newText", edits[index].text}});
  }
  return {{"changes", std::move(changes)}};
}

}  // namespace raido::lsp
