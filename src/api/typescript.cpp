#include "api/typescript.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "api/library.h"
#include "support/embedded.h"

namespace raido::api {
namespace {

using print::comma_separated;

std::string quoted_for_script(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

/// A doc comment that editors show, or nothing.
std::string script_documentation(std::string_view text) {
  std::string comment;
  for (const char each : text) {
    // The text may not end the comment.
    comment += each == '/' && comment.ends_with('*') ? "\\" : "";
    comment += each;
  }
  return comment.empty() ? "" : fmt::format("  /** {} */\n", comment);
}

class Declarer {
 public:
  explicit Declarer(const ApiTypes& types) : types_(types) {}

  std::string declare(const ir::Program& program) const {
    std::string text(find_embedded_file("runtime/javascript/library.d.mts").value());
    text += "\nexport interface FutharkEntries {\n";
    for (const ir::EntryPoint& entry : program.entry_points) {
      text += entry_point(entry);
    }
    std::string by_name;
    std::string arrays;
    std::string older;
    for (const ApiType& type : types_.all()) {
      if (!type.is_scalar()) {
        by_name += fmt::format("  readonly {}: {};\n", quoted_for_script(type.name), maker(type));
        older += older_methods(type);
      }
      if (is_array(type)) {
        arrays += fmt::format("  readonly {}: {};\n", type.c_name, maker(type));
      }
    }
    return fmt::format(
        "{}}}\n\nexport interface FutharkTypes {{\n{}}}\n\nexport interface FutharkModule "
        "{{\n{}{}}}\n",
        text, by_name, arrays, older);
  }

 private:
  static bool is_array(const ApiType& type) {
    return type.kind == ApiType::Kind::Primitive && type.rank > 0;
  }

  std::string array_parameters(const ApiType& type) const {
    return fmt::format("<\"{}\", {}>", types_[type.element_type].name, type.rank);
  }

  std::string result(const ApiType& type) const {
    if (type.is_scalar()) {
      return fmt::format("Scalar<\"{}\">", type.name);
    }
    if (is_array(type)) {
      return "FutharkArray" + array_parameters(type);
    }
    std::string fields;
    for (const ApiType::Member& field : type.members) {
      if (type.kind != ApiType::Kind::Sum) {
        fields +=
            fmt::format(" {}: {};", quoted_for_script(field.label), result(types_[field.type]));
      }
    }
    return fmt::format("FutharkOpaque<{}, {{{} }}>", quoted_for_script(type.name), fields);
  }

  std::string argument(const ApiType& type) const {
    return type.is_scalar() ? fmt::format("Argument<\"{}\">", type.name) : result(type);
  }

  /// The type of the object that makes values of this type.
  std::string maker(const ApiType& type) const {
    if (is_array(type)) {
      return "FutharkArrayType" + array_parameters(type);
    }
    if (type.kind == ApiType::Kind::Sum ||
        (type.kind != ApiType::Kind::Record && type.members.empty())) {
      return "FutharkType";
    }
    Codes fields;
    for (const ApiType::Member& field : type.members) {
      fields.push_back(argument(types_[field.type]));
    }
    return fmt::format("FutharkRecordType<{}, [{}]>", result(type), comma_separated(fields));
  }

  std::string older_methods(const ApiType& type) const {
    if (is_array(type)) {
      return fmt::format("  new_{}: {}[\"from_data\"];\n", type.c_name, maker(type));
    }
    std::string methods;
    for (const ApiType::Member& field : type.members) {
      if (type.kind != ApiType::Kind::Sum) {
        const std::string name = api_function("project", type, field.label);
        methods += fmt::format("  {}(value: {}): {};\n", name.substr(type.prefix.size() + 1),
                               result(type), result(types_[field.type]));
      }
    }
    return methods;
  }

  std::string entry_point(const ir::EntryPoint& entry) const {
    Codes parameters;
    for (const ir::EntryValue& parameter : entry.parameters) {
      // The number keeps a name apart from the other parameters, and from reserved words.
      const std::string name = print::is_identifier(parameter.name) ? parameter.name : "";
      parameters.push_back(fmt::format("{}_{}: {}", name, parameters.size() + 1,
                                       argument(types_[types_.index_of(parameter.type)])));
    }
    const ApiType& given = types_[types_.index_of(entry.result.type)];
    Codes fields;
    for (const ApiType::Member& field : given.members) {
      fields.push_back(result(types_[field.type]));
    }
    return fmt::format(
        "{}  {}: ({}) => {};\n", script_documentation(entry.documentation),
        quoted_for_script(entry.name.text()), comma_separated(parameters),
        is_written_tuple(given) ? fmt::format("[{}]", comma_separated(fields)) : result(given));
  }

  const ApiTypes& types_;
};

}  // namespace

std::string typescript_declarations(const ir::Program& program, const ApiTypes& types) {
  return Declarer(types).declare(program);
}

}  // namespace raido::api
