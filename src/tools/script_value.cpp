#include "tools/script_value.h"

#include <fmt/format.h>

#include "tools/records.h"

namespace raido::tools {
namespace {

Words missing_arguments(Server& server, const ScriptValue& function) {
  const Words types = server.input_types(function.entry);
  return {types.begin() + static_cast<std::ptrdiff_t>(function.fields.size()), types.end()};
}

CommandFailure not_a_value(Server& server, const ScriptValue& function) {
  return CommandFailure(fmt::format("an argument of type {} is missing for `{}`",
                                    missing_arguments(server, function).front(), function.entry));
}

}  // namespace

ScriptValue ScriptValue::of(Value data) {
  return {.kind = Kind::Data, .data = std::move(data)};
}

ScriptValue ScriptValue::of(Server::Variable remote) {
  return {.kind = Kind::Remote, .remote = std::move(remote)};
}

ScriptValue ScriptValue::tuple(std::vector<ScriptValue> fields) {
  ScriptValue result{.fields = std::move(fields)};
  while (result.names.size() < result.fields.size()) {
    result.names.push_back(std::to_string(result.names.size()));
  }
  return result;
}

std::optional<ScriptValue> as_record(Server& server, const ScriptValue& value) {
  if (value.kind == ScriptValue::Kind::Record) {
    return value;
  }
  if (value.kind != ScriptValue::Kind::Remote) {
    return std::nullopt;
  }
  ScriptValue record;
  for (const auto& [name, type] : server.fields(value.remote.type)) {
    record.names.push_back(name);
    record.fields.push_back(
        ScriptValue::of(server.define("project", type, {value.remote.name, name})));
  }
  return record.fields.empty() ? std::nullopt : std::optional(std::move(record));
}

std::optional<Value> as_data(Server& server, const ScriptValue& value) {
  if (value.kind == ScriptValue::Kind::Data) {
    return value.data;
  }
  const std::string_view type = value.remote.type;
  if (value.kind != ScriptValue::Kind::Remote ||
      !scalar_named(type.substr(std::min(type.find_first_not_of("[]"), type.size())))) {
    return std::nullopt;
  }
  return std::move(server.values_of(value.remote).at(0));
}

std::string type_of(Server& server, const ScriptValue& value) {
  if (value.kind == ScriptValue::Kind::Remote) {
    return value.remote.type;
  }
  if (value.kind == ScriptValue::Kind::Data) {
    return fmt::format("{}{}", fmt::join(Words(value.data.shape.size(), "[]"), ""),
                       name_of(value.data.element));
  }
  if (value.kind == ScriptValue::Kind::Function) {
    const std::string result = server.ask({"output", value.entry}).at(0);
    return fmt::format("{} -> {}", fmt::join(missing_arguments(server, value), " -> "), result);
  }
  Words types;
  for (const ScriptValue& field : value.fields) {
    types.push_back(type_of(server, field));
  }
  std::string type = show_record(value.names, types);
  for (std::size_t sign = 0; (sign = type.find(" = ", sign)) != std::string::npos;) {
    type.replace(sign, 3, ": ");
  }
  return type;
}

std::vector<Server::Variable> variables_of(Server& server, const ScriptValue& value) {
  switch (value.kind) {
    case ScriptValue::Kind::Data: return {server.load(value.data)};
    case ScriptValue::Kind::Remote: return {value.remote};
    case ScriptValue::Kind::Function: throw not_a_value(server, value);
    case ScriptValue::Kind::Record: break;
  }
  std::vector<Server::Variable> variables;
  for (const ScriptValue& field : value.fields) {
    for (Server::Variable& variable : variables_of(server, field)) {
      variables.push_back(std::move(variable));
    }
  }
  return variables;
}

std::string text_of(Server& server, const ScriptValue& value) {
  switch (value.kind) {
    case ScriptValue::Kind::Data: return value.data.text();
    case ScriptValue::Kind::Remote: return server.text_of(value.remote);
    case ScriptValue::Kind::Function: throw not_a_value(server, value);
    case ScriptValue::Kind::Record: break;
  }
  Words parts;
  for (const ScriptValue& field : value.fields) {
    parts.push_back(text_of(server, field));
  }
  return show_record(value.names, parts);
}

}  // namespace raido::tools
