#pragma once

// The values of FutharkScript, which are held partly here and partly by a server.

#include "tools/server.h"

namespace raido::tools {

struct ScriptValue {
  enum class Kind : std::uint8_t {
    Data,     ///< Held here, in `data`.
    Remote,   ///< A variable of the server.
    Record,   ///< A record or a tuple, with `names` and `fields`.
    Function  ///< The entry point `entry`. Its `fields` are the arguments that it has so far.
  };
  Kind kind = Kind::Record;
  Value data;
  Server::Variable remote;
  Words names;
  std::vector<ScriptValue> fields;
  std::string entry;

  static ScriptValue of(Value data);
  static ScriptValue of(Server::Variable remote);
  static ScriptValue tuple(std::vector<ScriptValue> fields);
};

/// The value as a `Record`, if it is a record or a tuple, wherever it is held.
std::optional<ScriptValue> as_record(Server& server, const ScriptValue& value);

/// The value, if it is a scalar or an array of scalars, wherever it is held.
std::optional<Value> as_data(Server& server, const ScriptValue& value);

/// The value's type, without sizes.
std::string type_of(Server& server, const ScriptValue& value);

/// The value, or each field of a `Record`, as a variable of the server. Fails for a function.
std::vector<Server::Variable> variables_of(Server& server, const ScriptValue& value);

/// The value in the syntax of source programs. Fails for a function.
std::string text_of(Server& server, const ScriptValue& value);

}  // namespace raido::tools
