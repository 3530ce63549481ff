// Scans source text into tokens, choosing the kind of each token by its first character.

#include "syntax/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace raido::syntax {
namespace {

constexpr int first_keyword = static_cast<int>(TokenKind::True);
constexpr int first_punctuation = static_cast<int>(TokenKind::Hole);
constexpr int first_reserved_operator = static_cast<int>(TokenKind::Equals);

constexpr std::array<std::string_view, static_cast<int>(TokenKind::Arrow) - first_keyword + 1>
    spellings = {"true",   "false", "if",    "then",   "else",  "def",    "let",   "loop",
                 "in",     "val",   "for",   "do",     "with",  "local",  "open",  "include",
                 "import", "type",  "entry", "module", "while", "assert", "match", "case",
                 "_",      "???",   "...",   "..<",    "..>",   "..",     ":>",    "#[",
                 "(",      ")",     "[",     "]",      "{",     "}",      ",",     ":",
                 ".",      "\\",    "`",     "'",      "~",     "?",      "=",     "->"};

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_hex_digit(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
}

bool is_ascii_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

bool is_continuation_byte(char c) {
  return (static_cast<unsigned char>(c) & 0xC0) == 0x80;
}

bool starts_operator(char c) {
  return std::string_view("+-*/%=!><|&^").find(c) != std::string_view::npos;
}

class Lexer {
 public:
  explicit Lexer(const SourceFile& source) : source_(source), text_(source.text()) {}

  Tokens run() {
    result_.tokens.reserve(text_.size() / 4);
    while (true) {
      const std::uint32_t previous_end = position_;
      skip_space();
      start_ = position_;
      const bool is_attached = start_ == previous_end;
      if (position_ >= text_.size()) {
        const Span end{&source_, previous_end, previous_end};
        result_.tokens.push_back({TokenKind::End, false, end, Name()});
        return std::move(result_);
      }
      name_ = Name();
      const TokenKind kind = scan();
      result_.tokens.push_back({kind, is_attached, span(), name_});
    }
  }

 private:
  char peek(std::size_t ahead = 0) const {
    return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0';
  }

  Span span() const { return {&source_, start_, position_}; }

  /// Whether a letter of a name comes next. Characters outside ASCII count as letters, apart from
  /// U+0080 to U+00BF and U+2000 to U+2FFF. Those ranges hold the spaces, dashes, quotes and
  /// symbols that come along with text pasted from a document.
  bool at_letter(std::size_t ahead = 0) const {
    const auto byte = static_cast<unsigned char>(peek(ahead));
    return is_ascii_letter(peek(ahead)) ||
           (byte > 0xC2 && byte < 0xF5 && byte != 0xE2 && is_continuation_byte(peek(ahead + 1)));
  }

  /// Skips all the bytes of one UTF-8 character.
  void skip_character() {
    do {
      ++position_;
    } while (is_continuation_byte(peek()));
  }

  void skip_space() {
    while (true) {
      const char c = peek();
      if (c == ' ' || (c >= '\t' && c <= '\r')) {
        ++position_;
      } else if (c == '-' && peek(1) == '-') {
        start_ = position_;
        position_ = std::min(text_.find('\n', position_), text_.size());
        result_.comments.push_back(span());
      } else {
        return;
      }
    }
  }

  TokenKind scan() {
    const char c = peek();
    if (at_letter()) {
      return scan_word();
    }
    if (is_digit(c)) {
      return scan_number();
    }
    if (starts_operator(c)) {
      return scan_operator();
    }
    if (c == '#' && at_letter(1)) {
      ++position_;
      skip_word();
      name_ = Name(span().text().substr(1));
      return TokenKind::Constructor;
    }
    if (c == '"') {
      return scan_quoted(TokenKind::String);
    }
    if (c == '\'' && at_character_literal()) {
      return scan_quoted(TokenKind::Character);
    }
    return scan_punctuation();
  }

  void skip_word() {
    while (at_letter() || is_digit(peek()) || peek() == '\'') {
      skip_character();
    }
  }

  /// The kind from `first` up to but excluding `last` that is spelt like the text just scanned. If
  /// there is none, the text becomes the token's name and its kind is `otherwise`.
  TokenKind keyword_or(TokenKind otherwise, int first, int last) {
    const std::string_view word = text_.substr(start_, position_ - start_);
    for (int kind = first; kind < last; ++kind) {
      const std::string_view keyword = spellings[kind - first_keyword];
      if (keyword[0] == word[0] && keyword == word) {
        return static_cast<TokenKind>(kind);
      }
    }
    name_ = Name(word);
    return otherwise;
  }

  TokenKind scan_word() {
    skip_word();
    return keyword_or(TokenKind::Name, first_keyword, first_punctuation);
  }

  TokenKind scan_operator() {
    while (starts_operator(peek()) || peek() == '.') {
      ++position_;
    }
    return keyword_or(TokenKind::Operator, first_reserved_operator, first_reserved_operator + 2);
  }

  /// Takes everything that looks like part of a number, and leaves `read_number` to reject what is
  /// malformed. A number after a dot takes no decimal point, so that `t.0.1` selects two fields.
  TokenKind scan_number() {
    const bool is_field = !result_.tokens.empty() && result_.tokens.back().kind == TokenKind::Dot;
    const bool is_hex = peek() == '0' && (peek(1) == 'x' || peek(1) == 'X');
    const std::string_view exponent = is_hex ? "pP" : "eE";
    bool has_point = is_field;
    while (true) {
      const char c = peek();
      if (c == '.' && !has_point && (is_hex ? is_hex_digit(peek(1)) : is_digit(peek(1)))) {
        has_point = true;
      } else if (exponent.find(c) != std::string_view::npos && (peek(1) == '-' || peek(1) == '+')) {
        ++position_;
      } else if (!is_digit(c) && !is_ascii_letter(c)) {
        return TokenKind::Number;
      }
      ++position_;
    }
  }

  /// Tells `'a'` from the type parameter `'a`.
  bool at_character_literal() const {
    std::size_t closing = 2;
    while (is_continuation_byte(peek(closing))) {
      ++closing;
    }
    return peek(1) == '\\' || peek(closing) == '\'';
  }

  TokenKind scan_quoted(TokenKind kind) {
    const char quote = text_[position_++];
    while (peek() != quote) {
      if (position_ >= text_.size() || peek() == '\n') {
        return fail("unclosed-literal", fmt::format("this line has no closing {}", quote));
      }
      position_ += peek() == '\\' && peek(1) != '\n' && peek(1) != '\0' ? 2 : 1;
    }
    ++position_;
    return kind;
  }

  TokenKind scan_punctuation() {
    const std::string_view rest = text_.substr(position_);
    for (int kind = first_punctuation; kind < first_reserved_operator; ++kind) {
      const std::string_view mark = spellings[kind - first_keyword];
      if (mark[0] == rest[0] && rest.starts_with(mark)) {
        position_ += mark.size();
        return static_cast<TokenKind>(kind);
      }
    }
    const auto byte = static_cast<unsigned char>(rest[0]);
    skip_character();
    if (byte == ';') {
      return fail("unexpected-character",
                  "there are no semicolons; a `let` goes on with `in` or another `let`");
    }
    const bool is_text = byte >= ' ' && byte < 0xF5 && (byte < 0x7F || position_ - start_ > 1);
    return fail("unexpected-character",
                is_text ? fmt::format("the character `{}` has no meaning here", span().text())
                        : fmt::format("unexpected byte 0x{:02X}; programs are UTF-8 text", byte));
  }

  TokenKind fail(std::string_view name, std::string message) {
    // A file that is not a program at all would otherwise give an error for each byte.
    constexpr std::size_t most_errors = 5;
    if (result_.errors.size() < most_errors) {
      result_.errors.push_back({name, span(), std::move(message)});
    }
    return TokenKind::Invalid;
  }

  const SourceFile& source_;
  std::string_view text_;
  std::uint32_t start_ = 0;
  std::uint32_t position_ = 0;
  Name name_;
  Tokens result_;
};

}  // namespace

Tokens tokenise(const SourceFile& source) {
  return Lexer(source).run();
}

bool opens_bracket(TokenKind kind) {
  using enum TokenKind;
  return kind == LeftParenthesis || kind == LeftBracket || kind == LeftBrace ||
         kind == AttributeStart;
}

bool closes_bracket(TokenKind kind) {
  using enum TokenKind;
  return kind == RightParenthesis || kind == RightBracket || kind == RightBrace;
}

bool is_keyword(TokenKind kind) {
  return kind >= TokenKind::True && kind < TokenKind::Underscore;
}

std::string_view spelling(TokenKind kind) {
  return spellings[static_cast<int>(kind) - first_keyword];
}

}  // namespace raido::syntax
