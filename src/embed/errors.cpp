// Implements `raido::Error`, and chooses the kind of error for each of the compiler's exceptions.

#include "embed/errors.h"

#include <fmt/format.h>

#include <system_error>

#include "support/error.h"

namespace raido {

Error::Error(Kind kind, std::string message, Location where)
    : std::runtime_error(where.file != nullptr
                             ? fmt::format("{}:{}: {}", where.file, where.line, message)
                             : message),
      kind_(kind),
      message_(std::move(message)),
      file_(where.file != nullptr ? where.file : ""),
      line_(where.line) {}

Error::~Error() = default;

namespace {

/// Removes a leading `Error: ` and trailing newlines, which only some sources of messages add.
std::string without_frame(std::string_view text) {
  constexpr std::string_view prefix = "Error: ";
  text.remove_prefix(text.starts_with(prefix) ? prefix.size() : 0);
  return std::string(text.substr(0, text.find_last_not_of('\n') + 1));
}

}  // namespace

void embed::rethrow_as_error(Location where) {
  using Kind = Error::Kind;
  try {
    throw;
  } catch (const CompileError& error) {
    throw Error(Kind::Compile, without_frame(error.what()), where);
  } catch (const Cancelled& error) {
    throw Error(Kind::Cancelled, error.what(), where);
  } catch (const RunError& error) {
    std::string message = without_frame(error.what());
    const Kind kind = message.starts_with("out of memory") ? Kind::OutOfMemory : Kind::Run;
    throw Error(kind, std::move(message), where);
  } catch (const OutOfMemory& error) {
    throw Error(Kind::OutOfMemory, without_frame(error.what()), where);
  } catch (const UserError& error) {
    throw Error(Kind::Environment, without_frame(error.what()), where);
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::system_error& error) {
    throw Error(Kind::Environment, error.what(), where);
  } catch (const std::exception& error) {
    throw Error(Kind::Internal, fmt::format("internal compiler error: {}", error.what()), where);
  }
}

}  // namespace raido
