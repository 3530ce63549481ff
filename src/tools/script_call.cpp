#include "tools/script_call.h"

#include <fmt/format.h>

namespace raido::tools {
namespace {

bool holds(Scalar type, std::int64_t number) {
  return (number >= 0 || is_signed(type)) &&
         static_cast<std::int64_t>(Value::of_integer(type, number).integer()) == number;
}

/// Adapts the numbers in an argument to a parameter's type, and tells whether it then has that
/// type. Records are compared by their fields, since one type may have several names.
bool conform(Server& server, ScriptValue& argument, const std::string& type) {
  if (argument.kind == ScriptValue::Kind::Data) {
    const std::size_t brackets = std::min(type.size(), 2 * argument.data.shape.size());
    if (const std::optional<Scalar> wanted = scalar_named(type.substr(brackets))) {
      adapt_numbers(argument.data, *wanted);
    }
  }
  if (type_of(server, argument) == type) {
    return true;
  }
  if (argument.kind == ScriptValue::Kind::Remote) {
    std::optional<ScriptValue> record = as_record(server, argument);
    return record && conform(server, *record, type);
  }
  if (argument.kind != ScriptValue::Kind::Record || server.ask({"kind", type}).at(0) != "record") {
    return false;
  }
  const std::vector<Server::Field> fields = server.fields(type);
  if (argument.fields.size() != fields.size()) {
    return false;
  }
  bool conforms = true;
  for (std::size_t position = 0; position < fields.size(); ++position) {
    conforms &= conform(server, argument.fields[position], fields[position].type);
  }
  return conforms;
}

/// Whether the arguments have the first of the types.
bool conform_all(Server& server, std::vector<ScriptValue>& arguments, const Words& types) {
  if (arguments.size() > types.size()) {
    return false;
  }
  bool conforms = true;
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    conforms &= conform(server, arguments[position], types[position]);
  }
  return conforms;
}

/// Replaces a lone tuple by its fields, if they are all the arguments that are needed.
void uncurry(Server& server, std::vector<ScriptValue>& arguments, const Words& types) {
  if (arguments.size() != 1 || arguments[0].kind != ScriptValue::Kind::Record || types.size() < 2 ||
      arguments[0].fields.size() != types.size()) {
    return;
  }
  std::vector<ScriptValue> fields = arguments[0].fields;
  if (conform_all(server, fields, types)) {
    arguments = std::move(fields);
  }
}

/// Moves data to the server, so that a function that is called many times sends it only once.
void send_data(Server& server, ScriptValue& value) {
  if (value.kind == ScriptValue::Kind::Data) {
    value = ScriptValue::of(server.load(value.data));
  }
  for (ScriptValue& field : value.fields) {
    send_data(server, field);
  }
}

std::string list_types(const Words& types) {
  return types.empty() ? "no arguments" : fmt::format("`{}`", fmt::join(types, "`, `"));
}

std::vector<Server::Variable> prepare_arguments(Server& server, const ScriptValue& function) {
  const std::vector<Server::Variable> given =
      variables_of(server, ScriptValue::tuple(function.fields));
  try {
    return server.arguments_for(function.entry, given);
  } catch (const CommandFailure& failure) {
    Words types;
    for (const ScriptValue& argument : function.fields) {
      types.push_back(type_of(server, argument));
    }
    throw CommandFailure(fmt::format("{}\n`{}` takes {}, but is given {}", failure.what(),
                                     function.entry, list_types(server.input_types(function.entry)),
                                     list_types(types)));
  }
}

}  // namespace

void adapt_numbers(Value& given, Scalar wanted) {
  const bool is_whole = given.element == Scalar::I32;
  if ((!is_whole && given.element != Scalar::F64) || wanted == given.element ||
      wanted == Scalar::Bool) {
    return;
  }
  Value converted{wanted, given.shape, {}};
  for (std::size_t position = 0; position < given.count(); ++position) {
    const Value number = given.at(position);
    const auto whole = static_cast<std::int64_t>(number.integer());
    if (is_float(wanted)) {
      converted.bytes +=
          Value::of_float(wanted, is_whole ? static_cast<double>(whole) : number.number()).bytes;
    } else if (is_whole && holds(wanted, whole)) {
      converted.bytes += Value::of_integer(wanted, whole).bytes;
    } else {
      return;
    }
  }
  given = std::move(converted);
}

ScriptValue apply_function(Server& server, ScriptValue function, std::vector<ScriptValue> arguments,
                           std::FILE* log) {
  if (function.kind != ScriptValue::Kind::Function) {
    throw CommandFailure(fmt::format("a value of type {} is given arguments, but is no function",
                                     type_of(server, function)));
  }
  const Words types = server.input_types(function.entry);
  for (ScriptValue& argument : arguments) {
    function.fields.push_back(std::move(argument));
  }
  uncurry(server, function.fields, types);
  const bool conforms = conform_all(server, function.fields, types);
  send_data(server, function);
  if (conforms && function.fields.size() < types.size()) {
    return function;
  }
  const Server::Variable result = server.call(function.entry, prepare_arguments(server, function));
  if (log != nullptr && !server.log.empty()) {
    fmt::print(log, "{}\n", fmt::join(server.log, "\n"));
    std::fflush(log);
  }
  return ScriptValue::of(result);
}

}  // namespace raido::tools
