#pragma once

#include <fmt/format.h>

#include <functional>
#include <set>

#include "codegen/c/code.h"

namespace raido::codegen {

/// Writes the statements of C functions, and names their variables. Every name is unique and ends
/// in its serial number, which tells what a piece of text takes from outside itself.
class Writer {
 public:
  struct Variable {
    std::string type;
    Code name;
  };

  /// A function body, and the variables it uses that were named before it began.
  struct Outline {
    std::string text;
    std::vector<Variable> captured;
  };

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    put(fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  /// `header { contents }`
  void block(const std::string& header, const std::function<void()>& contents);
  /// Writes only the branch that is taken if the condition is a literal. `otherwise` may be null.
  void branch(const Code& condition, const std::function<void()>& then,
              const std::function<void()>& otherwise = nullptr);
  /// Counts from `begin` below `end` in an `rd_i64`.
  void count(const Code& begin, const Code& end, const std::function<void(const Code&)>& contents,
             bool unrolled = false);

  /// A new name for something outside functions.
  Code global_name(std::string_view hint);
  /// A new name. One without a type is never captured.
  Code name(std::string_view hint, std::string type = "");
  Code constant(const std::string& type, std::string_view hint, const Code& value);
  Code variable(const std::string& type, std::string_view hint, const Code& value);

  /// Gives what `contents` writes, instead of adding it to the current function.
  Outline outline(const std::function<void()>& contents);
  /// The variables that the text uses.
  std::vector<Variable> variables_in(std::string_view text, std::size_t named_before = -1) const;
  /// The text with its strings taken out and its variables numbered by first use, which is the
  /// same for code that was inlined in several places.
  struct Shape {
    std::string key;
    std::string text;  ///< With its own names, and `string0` and so on for the strings.
    Codes strings;
    std::vector<Variable> captured;  ///< In order of first use.
  };
  Shape shape_of(const Outline& outline) const;
  /// Whether the name was made in the current outline.
  bool is_local(const Code& name) const;

  /// Appends to the text that stands outside functions.
  void define(std::string_view text) { definitions_ += text; }
  const std::string& definitions() const { return definitions_; }

 private:
  void put(std::string_view line);
  /// The serial number of a name, or -1 for any other word.
  std::size_t find(std::string_view word) const;

  std::vector<Variable> names_;
  std::set<Code> globals_;
  std::string definitions_;
  std::string text_;
  int depth_ = 0;
  std::size_t first_local_ = 0;
};

}  // namespace raido::codegen
