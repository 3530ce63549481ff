#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace raido {

/// Text to put in place of a span.
struct Edit {
  Span span;
  std::string text;
};

/// Something to tell the user about a place in their program.
struct Diagnostic {
  struct Note {
    Span span;  ///< May be empty, for advice that belongs to no place.
    std::string message;
    std::vector<Edit> fixes;  ///< Each is one way to follow the advice.
  };

  std::string_view name;  ///< Stable and kebab-case, such as `unknown-name`.
  Span span;
  std::string message;
  std::vector<Note> notes;
};

/// `file:line:column: severity: message [name]`, then the source line with the span marked.
std::string render(const Diagnostic& diagnostic, std::string_view severity = "error");

/// The program is at fault. Exit status 2.
class CompileError : public std::runtime_error {
 public:
  explicit CompileError(Diagnostic diagnostic);
  explicit CompileError(std::vector<Diagnostic> diagnostics);
  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

/// The command, its files or its surroundings are at fault. Exit status 2.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The program or its input failed while running. Exit status 1.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller has asked for a running program to stop.
class Cancelled : public RunError {
 public:
  Cancelled() : RunError("The call was cancelled.") {}
};

/// The compiler is at fault. Exit status 3.
class InternalError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

}  // namespace raido
