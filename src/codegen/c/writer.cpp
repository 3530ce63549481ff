#include "codegen/c/writer.h"

#include <algorithm>
#include <set>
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
  const Code index = name("i", "rd_i64");
  block(fmt::format("{0}for (rd_i64 {1} = {2}; {1} < {3}; {1}++)", unrolled ? "RD_UNROLL " : "",
                    index, begin, end),
        [&] { contents(index); });
}

Code Writer::name(std::string_view hint, std::string type) {
  std::string stem;
  for (const unsigned char character : hint.substr(0, 40)) {
    if (std::isalpha(character) != 0 || (!stem.empty() && is_word_character(character))) {
      stem += static_cast<char>(character);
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

std::vector<Writer::Variable> Writer::variables_in(std::string_view text,
                                                   std::size_t named_before) const {
  std::set<std::size_t> serials;
  for (std::size_t start = 0, end = 1; start < text.size(); start = end++) {
    if (text[start] == '"') {
      while (text[end] != '"') {
        end += text[end] == '\\' ? 2 : 1;
      }
      ++end;
    } else if (is_word_character(text[start])) {
      while (end < text.size() && is_word_character(text[end])) {
        ++end;
      }
      const std::string_view word = text.substr(start, end - start);
      const std::size_t serial = serial_of(word).value_or(-1);
      if (serial < std::min(named_before, names_.size()) && names_[serial].name == word &&
          !names_[serial].type.empty()) {
        serials.insert(serial);
      }
    }
  }
  std::vector<Variable> variables;
  for (const std::size_t serial : serials) {
    variables.push_back(names_[serial]);
  }
  return variables;
}

bool Writer::is_local(const Code& name) const {
  return serial_of(name).value_or(-1) >= static_cast<std::int64_t>(first_local_);
}

}  // namespace raido::codegen
