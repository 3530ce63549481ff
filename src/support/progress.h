#pragma once

#include <string>
#include <thread>

namespace raido {

/// While it exists, says on standard error what is being done and for how long, and then erases
/// that. It shows nothing for the first two seconds, nor if standard error is not a terminal.
class Progress {
 public:
  explicit Progress(std::string activity);

 private:
  std::jthread thread_;
};

}  // namespace raido
