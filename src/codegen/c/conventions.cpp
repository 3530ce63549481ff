#include "codegen/c/conventions.h"

#include <fmt/format.h>

namespace raido::codegen {
namespace {

std::string without_formats(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    escaped.append(character == '%' ? 2 : 1, character);
  }
  return escaped;
}

}  // namespace

std::vector<Argument> arguments_of(const ir::EntryPoint& entry, const ir::Function& function) {
  std::vector<Argument> arguments;
  const auto add = [&](const Code& text, const Codes& shape) {
    arguments.push_back({function.parameters[arguments.size()], text, shape});
  };
  for (std::size_t position = 0; position < entry.parameters.size(); ++position) {
    int number = 0;
    for (const auto [element, rank] : entry.parameters[position].type.leaves) {
      const Code leaf = fmt::format("in[{}]->leaves[{}]", position, number++);
      Codes shape;
      for (int dimension = 0; dimension < rank; ++dimension) {
        add(shape.emplace_back(fmt::format("{}.shape[{}]", leaf, dimension)), {});
      }
      add(rank > 0 ? leaf : fmt::format("{}.scalar.as_{}", leaf, name_of(element)), shape);
    }
  }
  return arguments;
}

std::string failure_format(const ir::Assert& check,
                           const std::function<std::string(ir::Operand)>& placeholder) {
  std::string format;
  for (const ir::Message::Part& part : check.message.parts) {
    format += without_formats(part.text);
    if (part.value != nullptr) {
      format += part.value->element() == Scalar::Unit ? "()" : placeholder(part.value);
    }
  }
  format += "\n\nBacktrace:\n";
  int depth = 0;
  for (const Span& place : check.backtrace) {
    if (place.file != nullptr) {
      format += fmt::format("{} #{}  {}\n", depth == 0 ? "->" : "  ", depth,
                            without_formats(place.describe()));
      ++depth;
    }
  }
  return format;
}

}  // namespace raido::codegen
