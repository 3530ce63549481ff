#pragma once

// The protocol's framing: each message follows a header that gives its length.

#include <optional>

#include "lsp/protocol.h"

namespace raido::lsp {

/// Talks over standard input and output. It takes the output for itself, so that whatever else is
/// printed goes to standard error.
class Channel {
 public:
  Channel();

  /// Reads what has arrived, or waits for some. False at the end of the input.
  bool receive();
  /// The next message that has arrived whole. Throws a UserError if its header is malformed, since
  /// nothing after that can be found.
  std::optional<std::string> take();

  void notify(std::string_view method, Json parameters) const;
  /// The answer is ignored.
  void request(std::string_view method, Json parameters);
  void answer(const Json& id, Json result) const;
  void refuse(const Json& id, ErrorCode code, std::string_view message) const;

 private:
  void send(Json message) const;

  std::FILE* output_;
  std::string received_;
  std::size_t taken_ = 0;  ///< How much of `received_` has been given out.
  int requests_ = 0;
};

}  // namespace raido::lsp
