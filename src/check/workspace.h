#pragma once

// The files that a compiler or an editor has checked, and the texts that are not saved yet.

#include <map>
#include <optional>

#include "check/unit.h"

namespace raido::check {

/// Where programs find the prelude and the standard library.
constexpr std::string_view prelude_folder = "/prelude/";
constexpr std::string_view library_folder = "/raido/";

/// The path without `.`, doubled slashes, or `..` after a name, so that each file is loaded once.
std::string normalised(std::string_view path);

/// The normalised path of the file that `import "written"` names in the file at `importer`.
std::string imported_path(std::string_view importer, std::string_view written);

/// The files of the standard library that programs may import, as `/raido/sort`.
std::vector<std::string> library_modules();

/// Checks a file when it is asked for, unless neither it nor anything that it imports has changed.
/// A copy shares the checked files, so an edit can be tried out on one. Needs `run_on_large_stack`.
class Workspace {
 public:
  struct Settings {
    bool is_strict = false;  ///< See `Options`.
    /// Files are indexed, and are checked even if they have syntax errors. A source file is freed
    /// with its unit, so its diagnostics must not outlive that.
    bool is_for_editor = false;
  };

  explicit Workspace(Settings settings);

  /// From now on the file holds `text`, whatever the disk has. For an editor, so do links to it.
  void set_text(const std::string& path, std::string text);
  /// Undoes `set_text`.
  void forget_text(const std::string& path);
  /// Makes the next checks read the disk again. Setting or forgetting a text does so too.
  void refresh() { ++revision_; }

  /// One of the user's files. Throws a UserError if it cannot be read.
  std::shared_ptr<const Unit> check(const std::string& path);
  /// A file of the prelude or the library, by a path such as `/raido/sort.fut`; or null.
  std::shared_ptr<const Unit> built_in(const std::string& path);

 private:
  struct Primitives;
  struct Slot {
    std::shared_ptr<const Unit> unit;
    std::uint64_t revision = 0;  ///< When it was last found to be current.
    bool is_loading = false;     ///< Meeting it again then shows a cycle of imports.
  };
  struct Unsaved {
    std::shared_ptr<const SourceFile> source;
    std::string real_path;  ///< Empty unless the workspace is for an editor.
  };
  using Key = std::pair<Origin, std::string>;

  void load_prelude();
  /// Null while the file is being loaded. Throws a UserError if it cannot be read.
  std::shared_ptr<const Unit> load(const Key& key);
  std::shared_ptr<const SourceFile> source_of(const Key& key) const;
  std::shared_ptr<const SourceFile> new_source(const std::string& path, std::string text) const;
  bool is_current(const Unit& unit, const SourceFile& source);
  /// Lets go of the units that point into one that has been replaced.
  void drop_importers(const Unit& replaced);
  std::shared_ptr<const Unit> check_file(const Key& key, std::shared_ptr<const SourceFile> source);
  void check_declarations(Unit& unit, Context& context);
  /// The unit that an import of `path` gives to `importer`. Throws a CompileError at `span`.
  std::shared_ptr<const Unit> import(const Unit& importer, const std::string& path, Span span);
  Origin origin_of(const Unit& importer, const std::string& path) const;

  Settings settings_;
  std::shared_ptr<Primitives> primitives_;
  std::shared_ptr<const Unit> intrinsics_;
  std::shared_ptr<const Unit> prelude_;
  std::map<std::string, Unsaved> texts_;
  std::map<Key, Slot> slots_;
  std::uint64_t revision_ = 1;
};

}  // namespace raido::check
