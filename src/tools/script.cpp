// Evaluates FutharkScript by walking its syntax tree. Values stay in the server until they are
// needed here.

#include "tools/script.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "support/file.h"
#include "tools/picture.h"
#include "tools/script_call.h"
#include "tools/script_syntax.h"
#include "tools/sound.h"

namespace raido::tools {
namespace {

ScriptValue of_bytes(std::string bytes) {
  const auto size = static_cast<std::int64_t>(bytes.size());
  return ScriptValue::of(Value{Scalar::U8, {size}, std::move(bytes)});
}

/// The only value, or else a tuple of them all.
ScriptValue of_values(std::vector<Value> data) {
  std::vector<ScriptValue> values;
  for (Value& value : data) {
    values.push_back(ScriptValue::of(std::move(value)));
  }
  return values.size() == 1 ? std::move(values.front()) : ScriptValue::tuple(std::move(values));
}

/// The array that has these rows, of which there is at least one.
Value stack_rows(std::vector<Value> rows) {
  // Numbers without a suffix take the type of the other rows.
  Scalar element = Scalar::I32;
  for (const Value& row : rows) {
    if (element == Scalar::I32 || (element == Scalar::F64 && row.element != Scalar::I32)) {
      element = row.element;
    }
  }
  Value array{element, {static_cast<std::int64_t>(rows.size())}, {}};
  array.shape.insert(array.shape.end(), rows[0].shape.begin(), rows[0].shape.end());
  for (Value& row : rows) {
    adapt_numbers(row, element);
  }
  for (const Value& row : rows) {
    if (row.type() != rows[0].type()) {
      throw UserError(fmt::format("an array cannot have elements of both {} and {}", rows[0].type(),
                                  row.type()));
    }
    array.bytes += row.bytes;
  }
  return array;
}

/// Whether it is an array whose first number is an integer without a suffix. Read as data, all of
/// `[1, 0.5]` would have to be `i32`, so such an array is evaluated one element at a time.
bool starts_with_plain_integer(const syntax::Expression& expression) {
  const syntax::Expression* first = &expression;
  while (first->is<syntax::Array>() && !first->as<syntax::Array>().elements.empty()) {
    first = first->as<syntax::Array>().elements.front();
  }
  if (const auto* negation = first->try_as<syntax::Prefix>()) {
    first = negation->operand;
  }
  const auto* literal = first->try_as<syntax::Literal>();
  return expression.is<syntax::Array>() && literal != nullptr && !literal->value.type &&
         !literal->value.is_decimal;
}

Value row_of(const Value& array, std::int64_t index) {
  if (index < 0 || index >= array.shape[0]) {
    throw CommandFailure(fmt::format("the index {} is out of bounds for {}", index, array.type()));
  }
  const std::size_t size = array.bytes.size() / array.shape[0];
  return {array.element,
          {array.shape.begin() + 1, array.shape.end()},
          array.bytes.substr(index * size, size)};
}

class Evaluator {
 public:
  Evaluator(Server& server, std::string folder, std::FILE* log)
      : server_(server), folder_(std::move(folder)), log_(log) {}

  ScriptValue evaluate(const syntax::Expression& expression) {
    if (is_written_as_data(expression) && !starts_with_plain_integer(expression)) {
      const std::string_view text = expression.span.text();
      return of_values(read_values(text, fmt::format("`{}` in a script", text)));
    }
    if (const std::optional<std::string> name = procedure_named_by(expression)) {
      return procedure(*name, {});
    }
    if (const auto* inner = expression.try_as<syntax::Parenthesised>()) {
      return evaluate(*inner->inner);
    }
    if (const auto* variable = expression.try_as<syntax::Variable>()) {
      return look_up(variable->path);
    }
    if (const auto* tuple = expression.try_as<syntax::Tuple>()) {
      return ScriptValue::tuple(evaluate_all(tuple->elements));
    }
    if (const auto* written = expression.try_as<syntax::Array>()) {
      return array(*written);
    }
    if (const auto* written = expression.try_as<syntax::Record>()) {
      return record(*written);
    }
    if (const auto* binding = expression.try_as<syntax::Let>()) {
      const std::size_t outer = variables_.size();
      bind(*binding->pattern, evaluate(*binding->value));
      ScriptValue result = evaluate(*binding->body);
      variables_.resize(outer);
      return result;
    }
    if (const auto* access = expression.try_as<syntax::Access>()) {
      const ScriptValue source = evaluate(*access->source);
      return access->step.field.empty() ? index(source, access->step)
                                        : project(source, access->step.field.str());
    }
    if (const auto* call = expression.try_as<syntax::Apply>()) {
      if (const std::optional<std::string> name = procedure_named_by(*call->function)) {
        return procedure(*name, evaluate_all(call->arguments));
      }
      ScriptValue function = evaluate(*call->function);
      return apply_function(server_, std::move(function), evaluate_all(call->arguments), log_);
    }
    return of_bytes(expression.as<syntax::String>().bytes);
  }

 private:
  std::vector<ScriptValue> evaluate_all(const std::vector<const syntax::Expression*>& expressions) {
    std::vector<ScriptValue> values;
    for (const syntax::Expression* expression : expressions) {
      values.push_back(evaluate(*expression));
    }
    return values;
  }

  /// Evaluates a name, with any fields after it.
  ScriptValue look_up(const syntax::Path& path) {
    ScriptValue value = look_up(path.front().name.str());
    for (auto field = path.begin() + 1; field != path.end(); ++field) {
      value = project(value, field->name.str());
    }
    return value;
  }

  /// A name that `let` did not bind is an entry point, which is called at once if it is a constant.
  ScriptValue look_up(const std::string& name) {
    for (auto variable = variables_.rbegin(); variable != variables_.rend(); ++variable) {
      if (variable->first == name) {
        return variable->second;
      }
    }
    return apply_function(server_, {.kind = ScriptValue::Kind::Function, .entry = name}, {}, log_);
  }

  ScriptValue array(const syntax::Array& written) {
    std::vector<Value> rows;
    for (const syntax::Expression* element : written.elements) {
      rows.push_back(data_of(evaluate(*element), "an element of an array"));
    }
    return ScriptValue::of(stack_rows(std::move(rows)));
  }

  ScriptValue record(const syntax::Record& written) {
    std::map<std::string, ScriptValue> sorted;
    for (const auto& [field, value] : written.fields) {
      if (!sorted.emplace(field.name.str(), evaluate(*value)).second) {
        throw UserError(fmt::format("a record has the field `{}` twice", field.name.str()));
      }
    }
    ScriptValue result;
    for (auto& [field, value] : sorted) {
      result.names.push_back(field);
      result.fields.push_back(std::move(value));
    }
    return result;
  }

  void bind(const syntax::Pattern& pattern, ScriptValue value) {
    if (const auto* variable = pattern.try_as<syntax::NamePattern>()) {
      variables_.emplace_back(variable->name.str(), std::move(value));
    } else if (const auto* inner = pattern.try_as<syntax::ParenthesisedPattern>()) {
      bind(*inner->inner, std::move(value));
    } else if (const auto* tuple = pattern.try_as<syntax::TuplePattern>()) {
      for (std::size_t position = 0; position < tuple->elements.size(); ++position) {
        bind(*tuple->elements[position], project(value, std::to_string(position)));
      }
    }
  }

  ScriptValue project(const ScriptValue& source, const std::string& field) {
    if (const auto found = std::ranges::find(source.names, field); found != source.names.end()) {
      return source.fields[found - source.names.begin()];
    }
    if (source.kind == ScriptValue::Kind::Remote) {
      for (const auto& [name, type] : server_.fields(source.remote.type)) {
        if (name == field) {
          return ScriptValue::of(server_.define("project", type, {source.remote.name, field}));
        }
      }
    }
    throw UserError(
        fmt::format("a value of type {} has no field `{}`", type_of(server_, source), field));
  }

  Server::Variable only_variable(const ScriptValue& value) {
    if (value.kind == ScriptValue::Kind::Record) {
      throw UserError("the script gives a tuple or a record where a single value is needed");
    }
    return variables_of(server_, value).front();
  }

  ScriptValue index(const ScriptValue& source, const syntax::Step& step) {
    std::vector<std::int64_t> indices;
    for (const syntax::Subscript& subscript : step.subscripts) {
      const Value position = data_of(evaluate(*subscript.start), "an index");
      if (!position.shape.empty() || !is_integer(position.element)) {
        throw UserError("an index in a script must be an integer");
      }
      indices.push_back(static_cast<std::int64_t>(position.integer()));
    }
    // The server can give an element, but not a row.
    if (source.kind == ScriptValue::Kind::Remote && rank_of(source.remote) == indices.size()) {
      Words arguments = {source.remote.name};
      for (const std::int64_t position : indices) {
        arguments.push_back(std::to_string(position));
      }
      const std::string type = server_.ask({"elemtype", source.remote.type}).at(0);
      return ScriptValue::of(server_.define("index", type, arguments));
    }
    Value part = data_of(source, "an array whose row is taken");
    if (indices.size() > part.shape.size()) {
      throw UserError(
          fmt::format("there are too many indices for a value of type {}", part.type()));
    }
    for (const std::int64_t position : indices) {
      part = row_of(part, position);
    }
    return ScriptValue::of(std::move(part));
  }

  std::size_t rank_of(const Server::Variable& variable) {
    const bool is_array = server_.ask({"kind", variable.type}).at(0) == "array";
    return is_array ? std::stoull(server_.ask({"rank", variable.type}).at(0)) : 0;
  }

  Value data_of(const ScriptValue& value, std::string_view role) {
    std::optional<Value> data = as_data(server_, value);
    if (!data) {
      throw UserError(
          fmt::format("in a script, {} cannot have the type {}", role, type_of(server_, value)));
    }
    return std::move(*data);
  }

  std::string string_of(const ScriptValue& value) {
    if (const std::string type = type_of(server_, value); type != "[]u8") {
      throw UserError(fmt::format("a procedure needs a string, but is given a {}", type));
    }
    return data_of(value, "a string").bytes;
  }

  std::string path_of(const ScriptValue& value) {
    const std::string written = string_of(value);
    return written.starts_with('/') ? written : folder_ + written;
  }

  ScriptValue procedure(const std::string& name, const std::vector<ScriptValue>& arguments) {
    const auto is = [&](std::string_view wanted, std::size_t count) {
      return name == wanted && arguments.size() == count;
    };
    if (is("value", 1)) {
      return of_values(read_values(string_of(arguments[0]), "a script"));
    }
    if (is("loaddata", 1)) {
      return of_values(load_values(path_of(arguments[0])));
    }
    if (is("loadbytes", 1)) {
      return of_bytes(read_file(path_of(arguments[0])));
    }
    if (is("loadimg", 1)) {
      return ScriptValue::of(load_picture(path_of(arguments[0])));
    }
    if (is("loadaudio", 1)) {
      return ScriptValue::of(load_sound(path_of(arguments[0])));
    }
    if (is("restore", 2)) {
      return ScriptValue::of(server_.restore(path_of(arguments[1]), string_of(arguments[0])));
    }
    if (is("store", 2)) {
      write_file(path_of(arguments[0]), arguments[1].kind == ScriptValue::Kind::Data
                                            ? arguments[1].data.binary()
                                            : server_.store(only_variable(arguments[1])));
      return {};
    }
    throw UserError(fmt::format(
        "there is no ${} with {} arguments; a script has $loaddata FILE, $loadbytes FILE, "
        "$loadimg FILE, $loadaudio FILE, $restore TYPE FILE and $store FILE VALUE",
        name, arguments.size()));
  }

  Server& server_;
  std::string folder_;
  std::FILE* log_;
  std::vector<std::pair<std::string, ScriptValue>> variables_;  ///< The innermost is last.
};

std::unique_ptr<Script> parse_script(std::string_view text, const std::string& source) {
  try {
    return std::make_unique<Script>(text);
  } catch (const UserError& error) {
    throw UserError(fmt::format("{}: {}", source, error.what()));
  }
}

}  // namespace

ScriptValue evaluate_script(Server& server, std::string_view text, const std::string& source,
                            const std::string& folder, std::FILE* log) {
  return Evaluator(server, folder, log).evaluate(parse_script(text, source)->expression());
}

Words functions_in_script(std::string_view text, const std::string& source) {
  return parse_script(text, source)->functions();
}

}  // namespace raido::tools
