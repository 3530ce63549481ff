#pragma once

#include <string>

#include "support/source.h"

namespace raido {

/// What the compiler did with a piece of the program, or why it did not.
struct Remark {
  Span location;
  std::string message;
};

}  // namespace raido
