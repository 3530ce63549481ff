#pragma once

// JSON-RPC, as the Language Server Protocol uses it.

#include <cstdint>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>

namespace raido::lsp {

using Json = nlohmann::json;

enum class ErrorCode : std::int32_t {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  InternalError = -32603,
  ServerNotInitialized = -32002,
  RequestFailed = -32803,
};

/// Becomes the error in the answer to a request.
class RequestError : public std::runtime_error {
 public:
  RequestError(ErrorCode code, const std::string& message)
      : std::runtime_error(message), code(code) {}

  ErrorCode code;
};

/// The member that a JSON pointer such as `/a/b` leads to, or null where there is none.
inline Json optional_member(const Json& object, const char* pointer) {
  const Json::json_pointer path(pointer);
  return object.contains(path) ? object.at(path) : Json();
}

/// What the client said that it can do, and what its user asked for.
struct Client {
  bool counts_bytes = false;  ///< Positions are in UTF-8, and not in UTF-16.
  bool shows_markdown = false;
  bool nests_symbols = false;
  bool refreshes_hints = false;
  bool watches_files = false;

  bool is_strict = false;
  bool wants_type_hints = true;
  std::string explained_back_end = "multicore";  ///< Empty if the user wants no explanations.
};

}  // namespace raido::lsp
