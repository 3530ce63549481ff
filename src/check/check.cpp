// Loads a program's files, and checks each after those that it imports.

#include "check/check.h"

#include <unistd.h>

#include <mutex>

#include "check/entry_points.h"
#include "check/modules/built_ins.h"
#include "check/modules/modules.h"
#include "support/embedded.h"
#include "support/file.h"
#include "syntax/parse.h"

namespace raido::check {
namespace {

constexpr std::string_view prelude_folder = "/prelude/";
/// Where programs find the standard library, which is `library/` among the embedded files.
constexpr std::string_view library_folder = "/raido/";
/// The name of the warning that `warn_of_hidden_lines` gives.
constexpr std::string_view hidden_line = "carriage-return";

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

/// The path without `.`, doubled slashes, or `..` after a name, so that each file is loaded once.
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

/// The imports that the standard library offers, in backticks. Those in its folders are private.
std::vector<std::string> library_modules() {
  std::vector<std::string> modules;
  for (const EmbeddedFile& file : embedded_files()) {
    const std::size_t name = file.path.rfind('/') + 1;
    if (file.path.substr(0, name) == "library/") {
      modules.push_back(fmt::format("`{}{}`", library_folder,
                                    file.path.substr(name, file.path.rfind('.') - name)));
    }
  }
  return modules;
}

/// Loads and checks the files of one program, each once, and gathers their errors.
class Loader {
 public:
  explicit Loader(const Options& options) : options_(options) {
    context_.is_strict = options.is_strict;
  }

  Program run(const std::string& path, std::string text) {
    try {
      load_prelude();
      load(normalised(path), *keep_source(path, std::move(text)), Role::Root);
    } catch (const CompileError& error) {
      errors_.insert(errors_.end(), error.diagnostics().begin(), error.diagnostics().end());
    } catch (const FollowOnError&) {
      // Its cause is among the errors.
    }
    if (!errors_.empty()) {
      // Warnings are not shown beside errors, but this one is their likely cause.
      const auto hidden = std::ranges::find(context_.warnings, hidden_line, &Diagnostic::name);
      if (hidden != context_.warnings.end()) {
        errors_.front().notes.push_back({hidden->span, hidden->message});
      }
      throw CompileError(std::move(errors_));
    }
    program_.warnings = std::move(context_.warnings);
    return std::move(program_);
  }

 private:
  enum class Role : std::uint8_t { Prelude, Library, Import, Root };

  void load_prelude() {
    const Term specs = import("/prelude/intrinsics.fut", {});
    add_intrinsics(context_, *base_, **specs.module->members->signatures.find(Name("intrinsics")));
    prelude_ = import("/prelude/prelude.fut", {}).module->members;
    // `satisfies` in unify_types.cpp lets these two take some size-lifted types.
    for (const char* name : {"copy", "manifest"}) {
      const Symbol* parameter = prelude_->terms.find(Name(name))->scheme->parameters.front();
      context_.overloads[parameter] = {
          .limit = Liftedness::Unlifted, .limit_reason = "a copy", .is_only_copied = true};
    }
  }

  /// The module of the file at `path`, which is loaded if this is its first import.
  Term import(const std::string& path, Span span) {
    if (const auto found = loaded_.find(path); found != loaded_.end()) {
      if (found->second.is_faulty) {
        throw FollowOnError();
      }
      if (found->second.symbol == nullptr) {
        fail("import-cycle", span,
             fmt::format("`{}` would import itself by way of this file", path));
      }
      return found->second;
    }
    if (path.starts_with(prelude_folder)) {
      if (const auto text = find_embedded_file(std::string_view(path).substr(1))) {
        return load(path, *keep_source(path, std::string(*text)), Role::Prelude);
      }
    }
    // A file of the user's own at that path comes first, as it would for any other compiler.
    if (path.starts_with(library_folder) && !options_.imports.contains(path) &&
        access(path.c_str(), F_OK) != 0) {
      return import_library(path, span);
    }
    std::string text;
    try {
      const auto given = options_.imports.find(path);
      text = given != options_.imports.end() ? given->second : read_file(path);
    } catch (const UserError& error) {
      std::vector<Diagnostic::Note> notes;
      if (path.ends_with(".fut.fut")) {
        notes.push_back({{}, "leave out the `.fut`"});
      }
      fail("missing-import", span, error.what(), std::move(notes));
    }
    return load(path, *keep_source(path, std::move(text)), Role::Import);
  }

  Term import_library(const std::string& path, Span span) {
    if (options_.is_strict) {
      fail("strict-import", span,
           fmt::format("`--strict` does not allow `{}`, since only Raido has `{}`", path,
                       library_folder),
           {{{}, "copy what you need into the package, or leave out `--strict`"}});
    }
    const std::string file = "library/" + path.substr(library_folder.size());
    if (const auto found = library_.find(file); found != library_.end()) {
      return found->second;
    }
    const auto text = find_embedded_file(file);
    if (!text) {
      fail("missing-import", span, fmt::format("the standard library has no `{}`", path),
           {{{}, fmt::format("it has {}", fmt::join(library_modules(), ", "))}});
    }
    const Term checked = check_file(path, *keep_source(path, std::string(*text)), Role::Library);
    return library_[file] = checked;
  }

  Term load(const std::string& path, const SourceFile& source, Role role) {
    loaded_[path] = {};
    try {
      const Term checked = check_file(path, source, role);
      return loaded_[path] = checked;
    } catch (...) {
      loaded_[path].is_faulty = true;
      throw;
    }
  }

  Term check_file(const std::string& path, const SourceFile& source, Role role) {
    syntax::ParseResult parsed = syntax::parse(source, *program_.arena);
    for (const Span comment : parsed.file.comments) {
      warn_of_hidden_lines(context_, comment);
    }
    if (!parsed.errors.empty()) {
      throw CompileError(std::move(parsed.errors));
    }
    Scope scope;
    scope.open(*base_);
    if (role != Role::Prelude) {
      scope.open(*prelude_);
    }
    const std::string folder = path.substr(0, path.rfind('/') + 1);
    const auto importer = [&](const syntax::ImportModule& written) {
      const std::string start = written.path.starts_with('/') ? "" : folder;
      const std::string target = normalised(start + written.path + ".fut");
      return role == Role::Library ? import_library(target, written.span)
                                   : import(target, written.span);
    };
    ModuleChecker checker(context_, scope, importer, errors_);
    const CheckedModule checked = checker.file(parsed.file);
    if (role == Role::Root) {
      add_entry_points(checker);
    }
    Symbol* symbol = context_.symbol(SymbolKind::Module, Name(path), {});
    const bool is_built_in = role == Role::Prelude || role == Role::Library;
    program_.files.push_back({&source, symbol, &checked.code->as<Structure>(), is_built_in});
    return {symbol, nullptr, checked.type};
  }

  void add_entry_points(const ModuleChecker& checker) {
    const std::vector<std::string>& extra = options_.extra_entry_points;
    for (const auto& [written, function] : checker.definitions()) {
      const std::string_view name = function->symbol->name.text();
      if (written->is_entry || name == "main" ||
          std::find(extra.begin(), extra.end(), name) != extra.end()) {
        try {
          program_.entry_points.push_back(make_entry_point(context_, *function));
        } catch (const CompileError& error) {
          errors_.push_back(error.diagnostics().front());
        }
      }
    }
  }

  const Options& options_;
  Program program_{.arena = std::make_unique<Arena>()};
  Context context_{*program_.arena};
  /// What every file sees, even the prelude: primitive types, operators and `intrinsics`.
  Environment* base_ = primitives(context_);
  const Environment* prelude_ = nullptr;
  /// The files met so far, by path. One that is still being checked has no symbol yet, which is how
  /// a cycle of imports is found.
  std::unordered_map<std::string, Term> loaded_;
  std::unordered_map<std::string, Term> library_;  ///< Likewise, of the standard library.
  std::vector<Diagnostic> errors_;
};

}  // namespace

Program check_program(const std::string& path, const Options& options) {
  return check_source(path, read_file(path), options);
}

Program check_source(const std::string& path, std::string text, const Options& options) {
  return Loader(options).run(path, std::move(text));
}

}  // namespace raido::check
