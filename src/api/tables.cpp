#include "api/tables.h"

#include <fmt/format.h>

namespace raido::api {

using namespace print;

namespace {

/// An array that lasts as long as the program, or null if there are no items.
Code array(std::string_view type, const Codes& items) {
  return items.empty() ? "NULL" : fmt::format("({}[]){{{}}}", type, comma_separated(items));
}

std::string type_row(const ApiType& type) {
  constexpr std::array kinds = {"RD_PRIMITIVE", "RD_RECORD", "RD_SUM", "RD_ARRAY", "RD_ABSTRACT"};
  Codes leaves;
  for (const auto [element, rank] : type.leaves) {
    leaves.push_back(fmt::format("{{{}, {}}}", element_enumerator(element), rank));
  }
  Codes members;
  for (const auto& [label, member_type, first_leaf, variant] : type.members) {
    members.push_back(
        fmt::format("{{{}, {}, {}, {}}}", string_literal(label), member_type, first_leaf, variant));
  }
  Codes variants;
  for (const std::string& variant : type.variants) {
    variants.push_back(string_literal(variant));
  }
  if (!variants.empty()) {
    variants.emplace_back("NULL");
  }
  return fmt::format("  {{{}, {}, {}, {}, {}, {}, {}, {}, {}}},\n", string_literal(type.name),
                     kinds[static_cast<int>(type.kind)], type.rank, type.element_type,
                     leaves.size(), array("const rd_leaf_type", leaves), members.size(),
                     array("const rd_member", members), array("const char* const", variants));
}

std::string entry_row(const ir::EntryPoint& entry, const Code& function, const ApiTypes& types) {
  Codes parameters;
  const auto add = [&](const ir::EntryValue& value) {
    parameters.push_back(fmt::format("{{{}, {}, {}}}", types.index_of(value.type), value.unique,
                                     string_literal(value.name)));
  };
  std::for_each(entry.parameters.begin(), entry.parameters.end(), add);
  add(entry.result);
  std::string attributes;
  for (const std::string& attribute : entry.attributes) {
    attributes += attribute + '\n';
  }
  return fmt::format("  {{{}, {}, {}, {}, {}}},\n", string_literal(entry.name.text()), function,
                     entry.parameters.size(), array("const rd_parameter", parameters),
                     string_literal(attributes));
}

}  // namespace

std::string program_tables(const ir::Program& program, const ApiTypes& types,
                           const loops::Program& lowered, const PrintedProgram& code) {
  std::string text = "static const rd_type rd_types[] = {\n";
  for (const ApiType& type : types.all()) {
    text += type_row(type);
  }
  text += "  {0}\n};\n\nstatic const rd_entry rd_entries[] = {\n";
  for (std::size_t position = 0; position < program.entry_points.size(); ++position) {
    text += entry_row(program.entry_points[position], code.entry_points[position], types);
  }
  Codes tuning_names;
  for (const Name name : lowered.tuning_names) {
    tuning_names.push_back(string_literal(name.text()));
  }
  tuning_names.emplace_back("NULL");
  return text + fmt::format(
                    "  {{0}}\n}};\n\nRD_DATA const rd_program rd_the_program = {{\n"
                    "  {}, {}, sizeof(struct rd_constants), {}, rd_types, rd_entries,\n "
                    " {}\n}};\n",
                    lowered.target->has_threads, lowered.is_recursive, code.initialiser,
                    array("const char* const", tuning_names));
}

}  // namespace raido::api
