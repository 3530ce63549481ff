#pragma once

// One file, parsed and checked as far as it can be.

#include <memory>

#include "check/tree/program.h"
#include "check/types/source_index.h"
#include "syntax/outline.h"

namespace raido::check {

enum class Origin : std::uint8_t { Prelude, Library, User };

/// A unit never changes once it is checked, so any number of programs may share it. It keeps alive
/// the units that it imports, and its nodes may point into theirs.
struct Unit {
  struct Import {
    std::string path;                  ///< Normalised, with its extension.
    Span span;                         ///< Empty for the prelude.
    std::shared_ptr<const Unit> unit;  ///< Null if it is missing, or would make a cycle.
    std::string failure;               ///< The message that then says why.
  };

  std::string path;  ///< Normalised. That of the source is as the user wrote it.
  /// For an editor, the same without symbolic links. A file has a unit for each path to it.
  std::string real_path;
  Origin origin = Origin::User;
  std::shared_ptr<const SourceFile> source;
  std::shared_ptr<const void> primitives;  ///< Owns the built-in types and operators.
  std::vector<Import> imports;
  Arena arena;

  syntax::File syntax;
  std::vector<syntax::Heading> outline;  ///< Empty unless the workspace is for an editor.
  SourceIndex index;                     ///< Likewise.

  Term module;  ///< What an import of it gives.
  const Structure* structure = nullptr;
  /// The top-level values that have no errors.
  std::vector<std::pair<const syntax::ValueDeclaration*, const Function*>> definitions;
  std::vector<Diagnostic> errors;
  std::vector<Diagnostic> warnings;
  bool is_sound = false;       ///< Neither it nor anything that it imports has an error.
  std::uint32_t end_time = 0;  ///< By the checker's clock.
};

/// The unit and all that it imports, each after its own imports.
std::vector<const Unit*> with_imports(const Unit& root);

/// The entry points that a program has if this is its own file. `extra` names definitions to treat
/// as entry points too. Adds to the errors and the warnings.
std::vector<EntryPoint> entry_points_of(const Unit& unit, const std::vector<std::string>& extra,
                                        std::vector<Diagnostic>& errors,
                                        std::vector<Diagnostic>& warnings);

/// The program whose own file is `root`. Throws a CompileError with the errors of all its files.
Program program_of(const std::shared_ptr<const Unit>& root,
                   const std::vector<std::string>& extra_entry_points = {});

/// The name of the warning about code that a comment hides.
constexpr std::string_view hidden_line = "carriage-return";

}  // namespace raido::check
