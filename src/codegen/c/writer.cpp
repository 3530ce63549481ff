#include "codegen/c/writer.h"

#include <algorithm>
#include <map>
#include <utility>

namespace raido::codegen {
namespace {

bool is_word_character(unsigned char character) {
  return std::isalnum(character) != 0 || character == '_';
}

std::optional<std::int64_t> serial_of(std::string_view word) {
  const std::size_t underscore = word.rfind('_');
  return underscore == std::string_view::npos ? std::nullopt
                                              : number_in(Code(word.substr(underscore + 1)));
}

/// Takes a word, a string literal or one other character from the start of the text.
std::string_view take_token(std::string_view& text) {
  std::size_t end = 1;
  if (text[0] == '"') {
    while (text[end] != '"') {
      end += text[end] == '\\' ? 2 : 1;
    }
    ++end;
  }
  while (is_word_character(text[0]) && end < text.size() && is_word_character(text[end])) {
    ++end;
  }
  return std::exchange(text, text.substr(end)).substr(0, end);
}

}  // namespace

void Writer::put(std::string_view line) {
  text_.append(2 * static_cast<std::size_t>(std::min(depth_, 40)), ' ').append(line) += '\n';
}

void Writer::block(const std::string& header, const std::function<void()>& contents) {
  put(header.empty() ? "{" : header + " {");
  ++depth_;
  contents();
  --depth_;
  put("}");
}

void Writer::branch(const Code& condition, const std::function<void()>& then,
                    const std::function<void()>& otherwise) {
  if (condition == "1") {
    block("", then);
    return;
  }
  if (condition != "0") {
    block(fmt::format("if ({})", condition), then);
  }
  if (otherwise) {
    block(condition == "0" ? "" : "else", otherwise);
  }
}

void Writer::count(const Code& begin, const Code& end,
                   const std::function<void(const Code&)>& contents, bool unrolled) {
  if (number_in(minus(end, begin)).value_or(2) <= 1 && unrolled) {
    branch(minus(end, begin), [&] { contents(begin); });
    return;
  }
  const Code index = name("i", "rd_i64");
  block(fmt::format("{0}for (rd_i64 {1} = {2}; {1} < {3}; {1}++)", unrolled ? "RD_UNROLL " : "",
                    index, begin, end),
        [&] { contents(index); });
}

Code Writer::name(std::string_view hint, std::string type) {
  std::string stem;
  for (const unsigned char character : hint.substr(0, 40)) {
    if (std::isalpha(character) != 0 || (!stem.empty() && is_word_character(character))) {
      stem += static_cast<char>(std::tolower(character));  // `M_PI_2` is a macro.
    }
  }
  names_.push_back(
      {std::move(type), fmt::format("{}_{}", stem.empty() ? "t" : stem, names_.size())});
  return names_.back().name;
}

Code Writer::constant(const std::string& type, std::string_view hint, const Code& value) {
  Code made = name(hint, type);
  line("{} const {} = {};", type, made, value);
  return made;
}

Code Writer::variable(const std::string& type, std::string_view hint, const Code& value) {
  Code made = name(hint, type);
  line("{} {} = {};", type, made, value);
  return made;
}

Writer::Outline Writer::outline(const std::function<void()>& contents) {
  std::string outer_text = std::exchange(text_, "");
  const int outer_depth = std::exchange(depth_, 1);
  const std::size_t outer_first = std::exchange(first_local_, names_.size());
  contents();
  Outline made{std::exchange(text_, std::move(outer_text))};
  made.captured = variables_in(made.text, std::exchange(first_local_, outer_first));
  depth_ = outer_depth;
  return made;
}

Code Writer::global_name(std::string_view hint) {
  return *globals_.insert(name(hint)).first;
}

std::size_t Writer::find(std::string_view word) const {
  const std::size_t serial = serial_of(word).value_or(-1);
  return serial < names_.size() && names_[serial].name == word ? serial : -1;
}

std::vector<Writer::Variable> Writer::variables_in(std::string_view text,
                                                   std::size_t named_before) const {
  std::set<std::size_t> serials;
  while (!text.empty()) {
    const std::size_t serial = find(take_token(text));
    if (serial < named_before && !names_[serial].type.empty()) {
      serials.insert(serial);
    }
  }
  std::vector<Variable> variables;
  for (const std::size_t serial : serials) {
    variables.push_back(names_[serial]);
  }
  return variables;
}

Writer::Shape Writer::shape_of(const Outline& outline) const {
  Shape shape;
  std::map<std::string_view, std::size_t> numbers;
  for (std::string_view rest = outline.text; !rest.empty();) {
    const std::string_view token = take_token(rest);
    if (token[0] == '"') {
      shape.key += '"';
      shape.text += fmt::format("captured->string{}", shape.strings.size());
      shape.strings.emplace_back(token);
      continue;
    }
    shape.text += token;
    if (find(token) >= names_.size() || globals_.contains(Code(token))) {
      shape.key += token;
      continue;
    }
    const auto [entry, is_new] = numbers.try_emplace(token, numbers.size());
    shape.key += fmt::format("@{}", entry->second);
    const auto is_token = [&](const Variable& variable) { return variable.name == token; };
    if (is_new && std::any_of(outline.captured.begin(), outline.captured.end(), is_token)) {
      shape.captured.push_back(names_[find(token)]);
      shape.key += ':' + shape.captured.back().type;
    }
  }
  return shape;
}

bool Writer::is_local(const Code& name) const {
  return serial_of(name).value_or(-1) >= static_cast<std::int64_t>(first_local_);
}

}  // namespace raido::codegen
