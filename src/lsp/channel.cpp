#include "lsp/channel.h"

#include <fmt/format.h>
#include <strings.h>
#include <unistd.h>

#include <array>

#include "support/error.h"
#include "support/text.h"

namespace raido::lsp {
namespace {

constexpr std::size_t longest_header = 4096;
constexpr std::int64_t longest_message = std::int64_t{256} << 20;

std::size_t length_in(std::string_view header) {
  constexpr std::string_view field = "Content-Length:";
  for (const std::string_view line : lines_of(header)) {
    if (line.size() < field.size() || strncasecmp(line.data(), field.data(), field.size()) != 0) {
      continue;
    }
    const std::int64_t length =
        whole_number(std::string(trimmed(line.substr(field.size()))), "Content-Length", 0);
    if (length > longest_message) {
      throw UserError(fmt::format("a message may have at most {} MiB", longest_message >> 20));
    }
    return length;
  }
  throw UserError("a message has no Content-Length; `raido lsp` is for an editor to start");
}

}  // namespace

Channel::Channel() : output_(fdopen(dup(STDOUT_FILENO), "w")) {
  if (output_ == nullptr) {
    throw UserError("cannot write to standard output");
  }
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

bool Channel::receive() {
  received_.erase(0, std::exchange(taken_, 0));
  std::array<char, 65536> block;
  const ssize_t count = read(STDIN_FILENO, block.data(), block.size());
  received_.append(block.data(), std::max<ssize_t>(count, 0));
  return count > 0 || (count < 0 && errno == EINTR);
}

std::optional<std::string> Channel::take() {
  constexpr std::string_view header_end = "\r\n\r\n";
  const std::string_view rest = std::string_view(received_).substr(taken_);
  const std::size_t header = rest.substr(0, longest_header).find(header_end);
  if (header == std::string_view::npos) {
    if (rest.size() >= longest_header) {
      throw UserError("a message's header does not end; `raido lsp` is for an editor to start");
    }
    return std::nullopt;
  }
  const std::size_t start = header + header_end.size();
  const std::size_t length = length_in(rest.substr(0, header));
  if (rest.size() < start + length) {
    return std::nullopt;
  }
  taken_ += start + length;
  return std::string(rest.substr(start, length));
}

void Channel::notify(std::string_view method, Json parameters) const {
  send({{"method", method}, {"params", std::move(parameters)}});
}

void Channel::request(std::string_view method, Json parameters) {
  Json message = {{"id", ++requests_}, {"method", method}};
  if (!parameters.is_null()) {
    message["params"] = std::move(parameters);
  }
  send(std::move(message));
}

void Channel::answer(const Json& id, Json result) const {
  send({{"id", id}, {"result", std::move(result)}});
}

void Channel::refuse(const Json& id, ErrorCode code, std::string_view message) const {
  send({{"id", id}, {"error", {{"code", static_cast<int>(code)}, {"message", message}}}});
}

void Channel::send(Json message) const {
  message["jsonrpc"] = "2.0";
  const std::string text = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  fmt::print(output_, "Content-Length: {}\r\n\r\n{}", text.size(), text);
  std::fflush(output_);
}

}  // namespace raido::lsp
