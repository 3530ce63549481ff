#pragma once

// A directive is a comment that asks for a result to be shown:
//
//     -- > :brief :video frames 60;
//     -- fps: 20

#include <optional>
#include <string>
#include <vector>

#include "support/source.h"
#include "support/text.h"

namespace raido::literate {

struct Directive {
  enum class Kind : std::uint8_t { Value, Image, Video, Audio, Plot, Gnuplot };

  Kind kind = Kind::Value;
  Span span;          ///< Its first line.
  std::string shown;  ///< How the document repeats it; empty if it is covert.
  std::string expression;
  Words functions;  ///< The names in the expression that must be entry points.

  std::string file;       ///< The name that the user chose for the result, if any.
  std::string extension;  ///< In lower case and without a dot. It says what format to write.
  std::int64_t frames_a_second = 30;
  std::optional<bool> repeats;
  bool starts_at_once = false;
  std::int64_t sampling_frequency = 44100;
  std::int64_t width = 500;
  std::int64_t height = 500;
  std::string gnuplot_script;
};

/// Parses the lines of a comment, given without their `-- `. The first starts with `>`. Throws a
/// CompileError.
Directive parse_directive(const std::vector<Span>& lines);

}  // namespace raido::literate
