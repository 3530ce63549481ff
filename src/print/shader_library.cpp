#include "print/shader_library.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "support/embedded.h"
#include "support/error.h"
#include "support/text.h"

namespace raido::print {
namespace {

/// Gives the text with each word replaced by what `replace` gives for it.
Code with_words(std::string_view text, const std::function<Code(const Code&)>& replace) {
  const auto is_in_word = [](char each) { return is_identifier({&each, 1}); };
  Code replaced;
  for (const auto* start = text.begin(); start != text.end();) {
    const auto* end = std::find_if_not(start, text.end(), is_in_word);
    replaced += end == start ? Code(1, *start) : replace({start, end});
    start = std::max(end, start + 1);
  }
  return replaced;
}

Codes library_names_in(std::string_view text) {
  Codes names;
  with_words(text, [&](const Code& word) {
    if (word.starts_with("rd_")) {
      names.push_back(word);
    }
    return word;
  });
  return names;
}

/// By the names that they define, and without their comments.
std::map<Code, Code> read_paragraphs() {
  std::map<Code, Code> paragraphs;
  for (const char* file : {"kernels", "scalars", "maths"}) {
    const Code text =
        Code(find_embedded_file(fmt::format("runtime/shaders/{}.glsl", file)).value()) + "\n\n";
    Code paragraph;
    for (const std::string_view line : lines_of(text)) {
      if (line.empty() && !paragraph.empty()) {
        paragraphs[library_names_in(paragraph).at(0)] = paragraph;
        paragraph.clear();
      } else if (!line.empty() && !line.starts_with("//")) {
        paragraph.append(line) += '\n';
      }
    }
  }
  return paragraphs;
}

Codes classes_of(Scalar type) {
  Codes classes;
  if (size_in_bytes(type) < 4) {
    classes.emplace_back("narrow");
  }
  if (is_integer(type)) {
    classes.insert(classes.end(), {is_signed(type) ? "signed" : "unsigned", "integer"});
  } else if (is_float(type)) {
    classes.emplace_back("float");
  }
  classes.emplace_back("any");
  return classes;
}

Code instance_of(const Code& paragraph, const Code& generic_name, const Code& name, Scalar type) {
  const std::map<Code, Code> meanings = {{generic_name, name},
                                         {"T", Code(shader_type(type))},
                                         {"U", Code(shader_type(unsigned_of(type)))},
                                         {"BITS", std::to_string(size_in_bits(type))},
                                         {"BYTES", std::to_string(size_in_bytes(type))},
                                         {"FRACTION", type == Scalar::F32 ? "23" : "52"},
                                         {"BIAS", type == Scalar::F32 ? "127" : "1023"}};
  return with_words(paragraph, [&](const Code& word) {
    if (word.ends_with("_T") || word.ends_with("_U")) {
      return word.substr(0, word.size() - 1)
          .append(name_of(word.back() == 'T' ? type : unsigned_of(type)));
    }
    return meanings.contains(word) ? meanings.at(word) : word;
  });
}

Code definition_of(const Code& name) {
  static const std::map<Code, Code> paragraphs = read_paragraphs();
  if (paragraphs.contains(name)) {
    return paragraphs.at(name);
  }
  const Code stem = name.substr(0, name.rfind('_') + 1);
  const std::optional<Scalar> type = scalar_named(name.substr(stem.size()));
  for (const Code& each : type ? classes_of(*type) : Codes()) {
    if (paragraphs.contains(stem + each)) {
      return instance_of(paragraphs.at(stem + each), stem + each, name, *type);
    }
  }
  throw InternalError(fmt::format("shaders have no `{}`", name));
}

void add_definitions(std::string_view code, std::set<Code>& defined, Code& definitions) {
  for (const Code& name : library_names_in(code)) {
    if (defined.insert(name).second) {
      const Code definition = definition_of(name);
      add_definitions(definition, defined, definitions);
      definitions += definition;
    }
  }
}

}  // namespace

std::string_view shader_type(Scalar type) {
  switch (type) {
    case Scalar::Bool: return "bool";
    case Scalar::I64: return "int64_t";
    case Scalar::U64: return "uint64_t";
    case Scalar::F32: return "float";
    case Scalar::F64: return "double";
    default: return is_signed(type) ? "int" : "uint";
  }
}

Code shader_definitions(std::string_view code) {
  std::set<Code> defined;
  Code definitions;
  add_definitions(code, defined, definitions);
  return definitions;
}

}  // namespace raido::print
