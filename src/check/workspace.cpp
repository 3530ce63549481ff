// Each file is checked in an arena of its own, against the finished units of its imports. So a unit
// is current for as long as its text is the same and its imports give the same units.

#include "check/workspace.h"

#include <unistd.h>

#include <mutex>

#include "check/modules/built_ins.h"
#include "check/modules/modules.h"
#include "support/embedded.h"
#include "support/file.h"
#include "support/temporarily.h"
#include "syntax/parse.h"

namespace raido::check {
namespace {

/// Keeps a source file for the life of the process, since diagnostics point into it and outlive the
/// program that they are about. A file that is read again unchanged, as the prelude is, takes no
/// more memory.
const SourceFile* keep_source(const std::string& path, std::string text) {
  static std::mutex mutex;
  static auto& latest = *new std::unordered_map<std::string, const SourceFile*>();
  const std::lock_guard lock(mutex);
  const SourceFile*& kept = latest[path];
  if (kept == nullptr || kept->text() != text) {
    kept = keep_for_good({path, std::move(text)});
  }
  return kept;
}

/// Warns of text in a comment that looks like code on a line of its own. Many editors start a new
/// line at a carriage return, but a comment goes on to the line feed.
void warn_of_hidden_lines(Context& context, Span comment) {
  const std::string_view text = comment.text();
  for (std::size_t end = text.find('\r'); end != std::string_view::npos;) {
    const std::size_t next = text.find_first_not_of(" \t\r", end);
    if (next != std::string_view::npos && !text.substr(next).starts_with("--")) {
      const auto begin = static_cast<std::uint32_t>(comment.begin + next);
      context.warn(hidden_line, {comment.file, begin, comment.end},
                   "this is part of a comment, since only a carriage return comes before it",
                   {{{}, "save the file with one kind of line ending"}});
      return;
    }
    end = text.find('\r', next);
  }
}

std::optional<std::string_view> built_in_text(const std::string& path) {
  if (path.starts_with(library_folder)) {
    return find_embedded_file("library/" + path.substr(library_folder.size()));
  }
  return path.starts_with(prelude_folder) ? find_embedded_file(path.substr(1)) : std::nullopt;
}

}  // namespace

std::string normalised(std::string_view path) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0, end = 0; start <= path.size(); start = end + 1) {
    end = std::min(path.find('/', start), path.size());
    const std::string_view part = path.substr(start, end - start);
    if (part == ".." && !parts.empty() && parts.back() != "..") {
      parts.pop_back();
    } else if (!part.empty() && part != ".") {
      parts.push_back(part);
    }
  }
  return fmt::format("{}{}", path.starts_with('/') ? "/" : "", fmt::join(parts, "/"));
}

std::string imported_path(std::string_view importer, std::string_view written) {
  const std::size_t folder = written.starts_with('/') ? 0 : importer.rfind('/') + 1;
  return normalised(fmt::format("{}{}.fut", importer.substr(0, folder), written));
}

std::vector<std::string> library_modules() {
  std::vector<std::string> modules;
  for (const EmbeddedFile& file : embedded_files()) {
    const std::size_t name = file.path.rfind('/') + 1;
    // Those in its folders are private.
    if (file.path.substr(0, name) == "library/") {
      modules.push_back(
          fmt::format("{}{}", library_folder, file.path.substr(name, file.path.rfind('.') - name)));
    }
  }
  return modules;
}

/// What every file sees, even the prelude: primitive types, operators and `intrinsics`.
struct Workspace::Primitives {
  Arena arena;
  Context context{arena};
  Environment* names = primitives(context);
};

Workspace::Workspace(Settings settings)
    : settings_(settings), primitives_(std::make_shared<Primitives>()) {
  primitives_->context.is_strict = settings.is_strict;
  load_prelude();
}

void Workspace::load_prelude() {
  Context& context = primitives_->context;
  intrinsics_ = built_in("/prelude/intrinsics.fut");
  add_intrinsics(context, *primitives_->names,
                 **intrinsics_->module.module->members->signatures.find(Name("intrinsics")));
  prelude_ = built_in("/prelude/prelude.fut");
  for (const Unit* unit : with_imports(*prelude_)) {
    if (!unit->errors.empty()) {
      throw InternalError("the prelude has an error:\n" + render(unit->errors.front()));
    }
  }
  // `satisfies` in unify_types.cpp lets these two take some size-lifted types.
  for (const char* name : {"copy", "manifest"}) {
    const Term* term = prelude_->module.module->members->terms.find(Name(name));
    context.overloads[term->scheme->parameters.front()] = {
        .limit = Liftedness::Unlifted, .limit_reason = "a copy", .is_only_copied = true};
  }
}

void Workspace::set_text(const std::string& path, std::string text) {
  texts_[normalised(path)] = {new_source(path, std::move(text)),
                              settings_.is_for_editor ? real_path(path) : ""};
  refresh();
}

void Workspace::forget_text(const std::string& path) {
  texts_.erase(normalised(path));
  refresh();
}

std::shared_ptr<const Unit> Workspace::check(const std::string& path) {
  return load({Origin::User, normalised(path)});
}

std::shared_ptr<const Unit> Workspace::built_in(const std::string& path) {
  if (!built_in_text(path)) {
    return nullptr;
  }
  return load({path.starts_with(prelude_folder) ? Origin::Prelude : Origin::Library, path});
}

std::shared_ptr<const Unit> Workspace::load(const Key& key) {
  Slot& slot = slots_[key];
  if (slot.is_loading) {
    return nullptr;
  }
  if (slot.unit != nullptr && (slot.revision == revision_ || key.first != Origin::User)) {
    return slot.unit;
  }
  const Temporarily loading(slot.is_loading, true);
  const std::shared_ptr<const Unit> last = std::move(slot.unit);
  std::shared_ptr<const SourceFile> source = source_of(key);
  if (last != nullptr && is_current(*last, *source)) {
    slot.unit = last;
  } else {
    slot.unit = check_file(key, std::move(source));
    if (last != nullptr) {
      drop_importers(*last);
    }
  }
  slot.revision = revision_;
  return slot.unit;
}

std::shared_ptr<const SourceFile> Workspace::source_of(const Key& key) const {
  const auto& [origin, path] = key;
  if (origin != Origin::User) {
    return new_source(path, std::string(built_in_text(path).value_or("")));
  }
  if (const auto unsaved = texts_.find(path); unsaved != texts_.end()) {
    return unsaved->second.source;
  }
  if (settings_.is_for_editor) {
    const std::string real = real_path(path);
    for (const auto& [other_path, unsaved] : texts_) {
      if (unsaved.real_path == real) {
        return new_source(path, std::string(unsaved.source->text()));
      }
    }
  }
  return new_source(path, read_file(path));
}

std::shared_ptr<const SourceFile> Workspace::new_source(const std::string& path,
                                                        std::string text) const {
  if (settings_.is_for_editor) {
    return std::make_shared<SourceFile>(path, std::move(text));
  }
  return {keep_source(path, std::move(text)), [](const SourceFile*) {}};
}

bool Workspace::is_current(const Unit& unit, const SourceFile& source) {
  const auto is_unchanged = [&](const Unit::Import& each) {
    try {
      return import(unit, each.path, each.span) == each.unit;
    } catch (const CompileError& error) {
      return each.failure == error.diagnostics().front().message;
    }
  };
  return unit.source->text() == source.text() && std::ranges::all_of(unit.imports, is_unchanged);
}

void Workspace::drop_importers(const Unit& replaced) {
  const auto is_replaced = [&](const Unit::Import& each) { return each.unit.get() == &replaced; };
  for (auto& [key, slot] : slots_) {
    if (slot.unit != nullptr && std::ranges::any_of(slot.unit->imports, is_replaced)) {
      const std::shared_ptr<const Unit> importer = std::move(slot.unit);
      drop_importers(*importer);
    }
  }
}

std::shared_ptr<const Unit> Workspace::check_file(const Key& key,
                                                  std::shared_ptr<const SourceFile> source) {
  const auto unit = std::make_shared<Unit>();
  std::tie(unit->origin, unit->path) = key;
  unit->source = std::move(source);
  const bool may_be_linked = settings_.is_for_editor && unit->origin == Origin::User;
  unit->real_path = may_be_linked ? real_path(unit->path) : unit->path;
  unit->primitives = primitives_;
  Context context(unit->arena, primitives_->context);
  if (const auto& implied = unit->origin == Origin::Prelude ? intrinsics_ : prelude_) {
    unit->imports.push_back({implied->path, {}, implied});
    context.catch_up(implied->end_time);
  }

  syntax::ParseResult parsed = syntax::parse(*unit->source, unit->arena);
  unit->syntax = std::move(parsed.file);
  unit->errors = std::move(parsed.errors);
  for (const Span comment : unit->syntax.comments) {
    warn_of_hidden_lines(context, comment);
  }
  if (settings_.is_for_editor) {
    context.index = &unit->index;
    unit->outline = syntax::outline(unit->syntax);
  }
  if (unit->errors.empty() || settings_.is_for_editor) {
    check_declarations(*unit, context);
  }
  unit->index.finish();
  unit->warnings = std::move(context.warnings);
  unit->end_time = context.tick();
  unit->is_sound = unit->errors.empty() && std::ranges::all_of(unit->imports, [](auto& each) {
                     return each.unit != nullptr && each.unit->is_sound;
                   });
  return unit;
}

void Workspace::check_declarations(Unit& unit, Context& context) {
  const Span whole{unit.source.get(), 0, static_cast<std::uint32_t>(unit.source->text().size())};
  Scope scope(context);
  const Scope::Block block(scope, whole);
  scope.open(*primitives_->names);
  if (unit.origin != Origin::Prelude) {
    scope.open(*prelude_->module.module->members);
  }
  const auto importer = [&](const syntax::ImportModule& written) {
    Unit::Import& added = unit.imports.emplace_back();
    added = {imported_path(unit.path, written.path), written.span};
    try {
      added.unit = import(unit, added.path, written.span);
    } catch (const CompileError& error) {
      added.failure = error.diagnostics().front().message;
      throw;
    }
    context.catch_up(added.unit->end_time);
    return added.unit->structure != nullptr ? added.unit->module : throw FollowOnError();
  };
  std::vector<Diagnostic> errors;
  ModuleChecker checker(context, scope, importer, errors);
  const CheckedModule checked = checker.file(unit.syntax, whole);
  unit.errors.insert(unit.errors.end(), errors.begin(), errors.end());
  unit.definitions = checker.definitions();
  unit.structure = &checked.code->as<Structure>();
  unit.module = {context.symbol(SymbolKind::Module, Name(unit.path), {}), nullptr, checked.type};
}

Origin Workspace::origin_of(const Unit& importer, const std::string& path) const {
  if (path.starts_with(prelude_folder) && built_in_text(path)) {
    return Origin::Prelude;
  }
  if (!path.starts_with(library_folder)) {
    return Origin::User;
  }
  // A file of the user's own at that path comes first, as it would for any other compiler.
  const bool is_users =
      importer.origin == Origin::User && (texts_.contains(path) || access(path.c_str(), F_OK) == 0);
  return is_users ? Origin::User : Origin::Library;
}

std::shared_ptr<const Unit> Workspace::import(const Unit& importer, const std::string& path,
                                              Span span) {
  const Origin origin = origin_of(importer, path);
  if (origin == Origin::Library && settings_.is_strict) {
    fail("strict-import", span,
         fmt::format("`--strict` does not allow `{}`, since only Raido has `{}`", path,
                     library_folder),
         {{{}, "copy what you need into the package, or leave out `--strict`"}});
  }
  if (origin == Origin::Library && !built_in_text(path)) {
    fail("missing-import", span, fmt::format("the standard library has no `{}`", path),
         {{{}, fmt::format("it has `{}`", fmt::join(library_modules(), "`, `"))}});
  }
  std::shared_ptr<const Unit> unit;
  try {
    unit = load({origin, path});
  } catch (const UserError& error) {
    slots_.erase({origin, path});
    std::vector<Diagnostic::Note> notes;
    if (span.text().ends_with(".fut\"")) {
      notes.push_back(
          {{}, "leave out the `.fut`", {{{span.file, span.end - 5, span.end - 1}, ""}}});
    }
    fail("missing-import", span, error.what(), std::move(notes));
  }
  if (unit == nullptr) {
    fail("import-cycle", span, fmt::format("`{}` would import itself by way of this file", path));
  }
  return unit;
}

}  // namespace raido::check
