#pragma once

#include <string>

#include "support/source.h"

namespace raido {

/// What the compiler did with a piece of the program, or why it did not.
struct Remark {
  Span location;
  std::string message;  ///< For `--explain`. If it is empty, the remark is only counted.
  /// The name under which `structure` tests count it, if they do.
  std::string_view counted_as;
};

}  // namespace raido
