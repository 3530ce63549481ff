#pragma once

#include <stdexcept>
#include <string>

#define RAIDO_EXPORT __attribute__((visibility("default")))

namespace raido {

/// A line of the caller's source. As a default argument, it is the line of the call.
struct Location {
  const char* file;
  int line;

  // Clang before 15 has no std::source_location.
  constexpr Location(const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : file(file), line(line) {}
};

/// All that Raido throws, besides `std::bad_alloc`.
class RAIDO_EXPORT Error : public std::runtime_error {
 public:
  enum class Kind {
    Usage,        ///< The API was misused.
    Compile,      ///< The program is at fault.
    Run,          ///< A check failed while the program ran.
    OutOfMemory,  ///< On the host or on the device.
    Environment,  ///< A file, a device, a driver or the C compiler is missing or failed.
    Internal,     ///< Raido is at fault.
    Cancelled,    ///< A `Cancellation` stopped the call.
  };

  Error(Kind kind, std::string message, Location where);
  ~Error() override;

  Kind kind() const { return kind_; }
  /// `what()` without the location.
  const std::string& message() const { return message_; }
  /// The traced operation that failed, if there is one, or else the call into Raido.
  const std::string& file() const { return file_; }
  int line() const { return line_; }

 private:
  Kind kind_;
  std::string message_;
  std::string file_;
  int line_;
};

}  // namespace raido
