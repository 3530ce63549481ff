#pragma once

#include "syntax/lexer.h"
#include "syntax/parse.h"

namespace raido::syntax {

/// The lowest layer of the parser: a place among the tokens, syntax errors, and the pieces of the
/// grammar that hold no others, such as names and constants. The `at` methods only look ahead,
/// `accept` takes a token if it is the one wanted, and `expect` insists on it.
///
/// A missing token is reported, and parsing goes on as if it were there. A missing name, pattern or
/// type is thrown by `fail`, and caught by the nearest expression, module or declaration.
class Cursor {
 public:
  Cursor(const SourceFile& source, Arena& arena)
      : arena_(arena), input_(tokenise(source)), has_bad_tokens_(!input_.errors.empty()) {}

 protected:
  using enum TokenKind;

  /// Adds `weight` to the depth of the tree until the end of the scope, and throws if the tree gets
  /// too deep. The limit lets later passes recurse over the tree without running out of stack. A
  /// level of nesting weighs `links_per_level`, and a link of a chain weighs 1.
  class Depth {
   public:
    explicit Depth(Cursor& cursor, int weight = links_per_level);
    Depth(const Depth&) = delete;
    Depth& operator=(const Depth&) = delete;
    ~Depth() { cursor_.depth_ = outer_; }
    void add(int weight = 1);

   private:
    Cursor& cursor_;
    int outer_;
  };

  const Token& peek(std::size_t ahead = 0) const;
  bool at(TokenKind kind, std::size_t ahead = 0) const { return peek(ahead).kind == kind; }
  /// As `at`, but only if no space comes before the token.
  bool at_attached(TokenKind kind, std::size_t ahead = 0) const;
  bool at_operator(std::string_view text) const { return at(Operator) && peek().name == text; }
  const Token& advance();
  bool accept(TokenKind kind);
  bool accept_operator(std::string_view text);
  void expect(TokenKind kind);
  /// Expects the closing bracket. If it is missing, the error also points at `opening`.
  void close(const Token& opening, TokenKind closing);
  Diagnostic error_here(std::string_view expected, std::vector<Diagnostic::Note> notes = {}) const;
  [[noreturn]] void fail(std::string_view expected, std::vector<Diagnostic::Note> notes = {}) const;
  std::optional<Diagnostic::Note> advice_here() const;
  /// Records the error, unless it is likely to follow from another.
  void report(Diagnostic error);
  /// Reports the error, and skips to `wanted` or to where an enclosing construct may go on.
  void recover(Diagnostic error, TokenKind wanted = End);
  bool at_declaration_keyword() const;
  /// The span from `start` to the last token taken.
  Span since(Span start) const;

  Identifier identifier(std::string_view what);
  bool at_infix_binder(std::size_t ahead = 0) const;
  Identifier infix_binder();
  Identifier binder();
  Identifier field_name();
  Path path(std::string_view what);
  Attribute attribute();
  Attribute attribute_body();
  std::vector<Attribute> attributes();
  std::vector<TypeParameter> type_parameters();
  Identifier size_binder();
  bool at_constant(std::size_t ahead = 0) const;
  Constant constant();

  template <class T>
  T* make() {
    return arena_.make<T>();
  }

  /// Gives `node` the span from `start` to the last token taken.
  template <class T>
  T* finish(T* node, Span start) {
    node->span = since(start);
    return node;
  }

  /// Runs `parse`, and recovers if it fails. Says whether it succeeded.
  template <class Parse>
  bool attempt(Parse parse) {
    try {
      parse();
      return true;
    } catch (const CompileError& error) {
      recover(error.diagnostics().front());
      return false;
    }
  }

  /// What `parse` gives, or a node of the class `Broken` if it fails.
  template <class Broken, class Parse>
  auto or_broken(Parse parse) {
    const Span start = peek().span;
    decltype(parse()) node = nullptr;
    return attempt([&] { node = parse(); }) ? node : finish(make<Broken>(), start);
  }

  /// Items separated by commas, with an optional last comma, and then the closing bracket.
  template <class Item>
  void list(const Token& opening, TokenKind closing, Item item) {
    while (!at(closing)) {
      item();
      if (!accept(TokenKind::Comma)) {
        break;
      }
    }
    close(opening, closing);
  }

  Arena& arena_;
  Tokens input_;
  std::size_t next_ = 0;
  int depth_ = 0;
  bool has_bad_tokens_;
  bool is_recovering_ = false;  ///< There has been an error in this declaration.
};

}  // namespace raido::syntax
